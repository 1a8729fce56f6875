//! `ImpactSensor2D` and `ImpactSensor3D`.

use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use impetus_dynamics::{Impact, Sensor, SensorSettings};
use impetus_geometry::{D2, D3};

use super::contact::{ImpetusContact2D, ImpetusContact3D, loudest};
use super::impact::{ImpetusImpact2D, ImpetusImpact3D, latest};
use super::{ImpactDimension, put_sensor, read_sensor, take_sensor};
use crate::backend::GodotDimension;
use crate::nodes::scene::SceneDimension;
use crate::nodes::support::{
    LIMIT, NOT_NEGATIVE, Shell, assign, in_editor, layer_bits, parent_as, require, warnings,
};
use crate::report::Result;

/// Where a node's sensor is.
enum Mount<D: ImpactDimension> {
    /// With the node, which is out of the tree or has no body.
    Loose(Sensor<D>),
    OnBody {
        body: Rid,
        owner: u64,
    },
}

impl<D: ImpactDimension> Default for Mount<D> {
    fn default() -> Self {
        Self::Loose(Sensor::new(0, SensorSettings::new(1.0)))
    }
}

impl<D: ImpactDimension> Mount<D> {
    fn attach(&mut self, node: &Gd<Node>, settings: SensorSettings) -> Result {
        let (body, owner) = (D::rid_of(&parent_as(node)?), node.instance_id().to_i64() as u64);
        super::start::<D>(Some(node));
        if let Self::Loose(mut sensor) = std::mem::replace(self, Self::OnBody { body, owner }) {
            sensor.owner = owner;
            sensor.configure(settings);
            put_sensor(body, sensor);
        }
        Ok(())
    }

    fn detach(&mut self) {
        if let Self::OnBody { body, owner } = *self {
            *self = take_sensor(body, owner).map_or_else(Self::default, |mut sensor| {
                sensor.take_events().for_each(drop);
                Self::Loose(sensor)
            });
        }
    }

    fn edit(&mut self, edit: impl FnOnce(&mut Sensor<D>)) {
        match self {
            Self::Loose(sensor) => edit(sensor),
            Self::OnBody { body, owner } => {
                if let Some(mut sensor) = read_sensor(*body, *owner, Sensor::clone) {
                    edit(&mut sensor);
                    put_sensor(*body, sensor);
                }
            }
        }
    }

    fn latest(&self) -> (Impact<D>, u64) {
        match self {
            Self::Loose(sensor) => latest(sensor),
            Self::OnBody { body, owner } => read_sensor(*body, *owner, latest).unwrap_or_default(),
        }
    }
}

macro_rules! sensor {
    ($Class:ident, $Impact:ident, $Contact:ident, $D:ident, $layers:ident, $metre:tt, $impulse_unit:tt, $speed_unit:tt) => {
        /// Reports how hard its parent, a physics body, is hit.
        ///
        /// An impact is the first step in which a new contact with a solid body pushes while closing at
        /// `min_speed` or more. Resting, sliding, rolling over seams, waking and spawning in overlap never
        /// count. The body needs no `contact_monitor`, and no contact limit applies.
        ///
        /// A character body also reports its own new slide collisions, on the next tick, as if it weighed
        /// 1 kg. A sensor on the body that it ran into gets the mirrored impact.
        ///
        /// ```gdscript
        /// $Sensor.min_speed = harmless_speed
        /// $Sensor.impacted.connect(func(impact): health -= impact.value / mass)
        /// ```
        ///
        /// A contact is new if the pair had none with a similar normal in the step before, so a wall in the
        /// floor's own mesh counts. A glancing touch of the next static body along a rail does not, unless
        /// that has a sensor too. For a character, no floor is new while it is on one, and no surface with
        /// the normal of one that it touches.
        #[derive(GodotClass)]
        #[class(base = Node, init, tool)]
        pub struct $Class {
            /// Whether it reports impacts. Changing it clears the stored impact and its sequence.
            #[export]
            #[var(set)]
            #[init(val = true)]
            enabled: bool,
            /// Impacts whose `value` is lower are ignored.
            #[export(range = (0.0, 100.0 * $metre, 0.001, or_greater, suffix = $impulse_unit))]
            #[var(set)]
            min_value: f32,
            /// Impacts whose closing speed is lower are ignored.
            #[export(range = (0.0, 10.0 * $metre, 0.001, or_greater, suffix = $speed_unit))]
            #[var(set)]
            #[init(val = SensorSettings::new($metre).min_speed)]
            min_speed: f32,
            /// Only bodies on these layers count.
            #[export($layers)]
            #[var(set)]
            #[init(val = u32::MAX.into())]
            collision_mask: i64,
            /// Also reports a body that already touches, when its closing speed rises through `min_speed`
            /// after a step below it: the slam of a toppling plank. Use a `min_speed` near 0.5 m/s (50 px/s).
            #[export]
            #[var(set)]
            include_touching: bool,
            /// The most impulse that a blow can exchange with this body. Past it the body gives way: the striker
            /// goes on, and is ignored until they part. Resting loads do not count. Needs Impetus.
            ///
            /// The impact's `value` is still the whole blow. A change of the body's shapes or mode also ends
            /// the ignoring. A body that itself hits something static or kinematic emits `gave_way`, but is
            /// still stopped.
            #[export(range = (0.0, 1000.0 * $metre, 0.001, or_greater, suffix = $impulse_unit))]
            #[var(set)]
            #[init(val = f32::INFINITY)]
            break_impulse: f32,
            mount: Mount<$D>,
            base: Base<Node>,
        }

        #[godot_api]
        impl INode for $Class {
            fn on_notification(&mut self, what: NodeNotification) {
                match what {
                    NodeNotification::ENTER_TREE if !in_editor() => {
                        let (node, settings) = (self.base().clone(), self.settings());
                        let result = self.mount.attach(&node, settings).and_then(|()| self.check_engine());
                        self.reported("_enter_tree", result);
                    }
                    NodeNotification::EXIT_TREE => self.mount.detach(),
                    _ => {}
                }
            }

            fn get_configuration_warnings(&self) -> PackedStringArray {
                warnings([
                    parent_as::<<$D as SceneDimension>::PhysicsBody>(&self.base()).map(drop),
                    require(self.collision_mask != 0, "its collision mask is empty, so it reports nothing"),
                ])
            }
        }

        #[godot_api]
        impl $Class {
            /// Emitted once for each other body that hit in a step, strongest first. It comes after all
            /// bodies have synced and before any `_physics_process`, so nodes may be added and freed here.
            #[signal]
            fn impacted(impact: Gd<$Impact>);

            /// Emitted after `impacted` for a blow beyond `break_impulse`. Free the body, unfreeze it or let it go
            /// limp here.
            #[signal]
            fn gave_way(impact: Gd<$Impact>);

            /// The loudest lasting contact of the last step: that with the most load times speed. It is never
            /// `null`: in the air its `touching` is `false`. Needs Impetus.
            #[func]
            fn get_contact(&self) -> Gd<$Contact> {
                let body = if let Mount::OnBody { body, .. } = self.mount { Some(body) } else { None };
                let result = loudest::<$D>(body.filter(|_| self.enabled), self.collision_mask as u32);
                $Contact::create(self.reported("get_contact", result).flatten())
            }

            /// The strongest impact of the latest step that had one. It is never `null`: before the first
            /// impact its `hit` is `false`.
            #[func]
            fn get_impact(&self) -> Gd<$Impact> {
                $Impact::create(self.mount.latest())
            }

            /// Clears the stored impact and its sequence.
            #[func]
            fn reset(&mut self) {
                self.mount.edit(Sensor::reset);
            }

            #[func]
            fn set_enabled(&mut self, enabled: bool) {
                self.enabled = enabled;
                self.configure();
            }

            #[func]
            fn set_min_value(&mut self, value: f32) {
                assign!(self.min_value = value, NOT_NEGATIVE => self.configure());
            }

            #[func]
            fn set_min_speed(&mut self, speed: f32) {
                assign!(self.min_speed = speed, NOT_NEGATIVE => self.configure());
            }

            #[func]
            fn set_collision_mask(&mut self, mask: i64) {
                self.collision_mask = layer_bits(mask);
                self.configure();
                self.base_mut().update_configuration_warnings();
            }

            #[func]
            fn set_break_impulse(&mut self, impulse: f32) {
                assign!(self.break_impulse = impulse, LIMIT => {
                    self.configure();
                    if let Mount::OnBody { .. } = self.mount {
                        self.reported("break_impulse", self.check_engine());
                    }
                });
            }

            #[func]
            fn set_include_touching(&mut self, include: bool) {
                self.include_touching = include;
                self.configure();
            }
        }

        impl $Class {
            fn settings(&self) -> SensorSettings {
                let Self { enabled, min_value, min_speed, include_touching, break_impulse, .. } = *self;
                let mask = self.collision_mask as u32;
                SensorSettings { enabled, min_value, min_speed, mask, include_touching, break_impulse }
            }

            fn check_engine(&self) -> Result {
                require(self.break_impulse.is_infinite() || $D::is_selected(), "break_impulse needs Impetus as the physics engine")
            }

            fn configure(&mut self) {
                let settings = self.settings();
                self.mount.edit(|sensor| sensor.configure(settings));
            }
        }
    };
}

sensor!(ImpactSensor2D, ImpetusImpact2D, ImpetusContact2D, D2, flags_2d_physics, 100.0, "kg·px/s", "px/s");
sensor!(ImpactSensor3D, ImpetusImpact3D, ImpetusContact3D, D3, flags_3d_physics, 1.0, "N·s", "m/s");
