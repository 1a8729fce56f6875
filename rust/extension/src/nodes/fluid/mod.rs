//! `ImpetusFluidVolume2D` and `ImpetusFluidVolume3D`.

mod mirror;
mod waves;

use godot::classes::notify::NodeNotification;
use godot::classes::{Area2D, Area3D};
use godot::prelude::*;
use impetus_dynamics::{Density, Fluid, InputError, Splash};
use impetus_geometry::{D2, D3, Dimension};
use impetus_server::Handle;

use super::scene::SceneDimension;
use super::step_hooks::{self, Memory, StepHooks};
use super::support::{NOT_NEGATIVE, Shell, assign, in_editor, instance, parent_as, require, warnings};
use crate::backend::GodotDimension;
use crate::bridge::Bridge;
use crate::report::{ApiError, Result};

/// A node's fluid, with the area that holds it.
struct Volume<D: Dimension> {
    node: Gd<Node>,
    area: Gd<Node>,
    rid: Rid,
    /// `None` while there is none.
    fluid: Option<Fluid<D>>,
}

impl<D: SceneDimension> Volume<D> {
    fn owner(&self) -> u64 {
        self.node.instance_id().to_i64() as u64
    }

    fn space(&self) -> Option<Rid> {
        D::space_of(&self.area.clone().try_cast().ok()?)
    }

    fn publish(&self) -> Result {
        if !D::is_selected() {
            return Ok(());
        }
        let (area, owner) = (Handle::import(self.rid), self.owner());
        let held = D::server().locate(area).map(|(world, area)| world.fluid(area))?;
        match held {
            _ if held == self.fluid.map(|fluid| (owner, fluid)) => Ok(()),
            Some((other, _)) if other != owner => {
                require(self.fluid.is_none(), "its area holds another fluid")
            }
            _ => Ok(D::server_mut()
                .locate_mut(area)
                .map(|(world, area)| world.set_fluid(area, owner, self.fluid))??),
        }
    }

    fn make_waves(&self) -> Result {
        let area = Handle::import(self.rid);
        let (ids, points) = D::server_mut().locate_mut(area).map(|(world, area)| world.wave_samples(area))?;
        let heights = waves::ask::<D>(&self.node, &points)?;
        // The script may have freed the area.
        if let Ok((world, area)) = D::server_mut().locate_mut(area) {
            world.set_waves(area, &ids, &heights);
        }
        Ok(())
    }

    fn submerged_share(&self, body: Gd<Node>) -> Result<f32> {
        let fault = |_| ApiError::new(format_args!("the body is not a PhysicsBody{}", D::SUFFIX));
        let rid = D::rid_of(&body.clone().try_cast().map_err(fault)?);
        super::tree_watcher::place_newcomers::<D>();
        if !D::is_selected() {
            return Ok(mirror::submerged_share(self, &body, rid));
        }
        let mut server = D::server_mut();
        let (area, body) = (server.object(Bridge::import(self.rid))?, server.object(Bridge::import(rid))?);
        let (space, [area, id], is_near) =
            (area.space(), [area.id(), body.id()], area.space() == body.space());
        Ok(server
            .space_mut(space)
            .ok()
            .filter(|_| is_near)
            .map_or(0.0, |own| own.world_mut().submerged_share(area, id)))
    }

    /// Those of all the volumes in its space.
    fn take_splashes(&self) -> Vec<Splash<D>> {
        if !D::is_selected() {
            return mirror::take_splashes();
        }
        let (mut server, space) = (D::server_mut(), Handle::import(self.rid));
        let space = server.object(space).map_or(Handle::NONE, |area| area.space());
        server.space_mut(space).map(|space| space.world_mut().take_splashes().collect()).unwrap_or_default()
    }
}

fn announce<D: SceneDimension>(splashes: Vec<Splash<D>>) {
    for Splash { owner, body, position, speed } in splashes {
        if let (Some(mut node), Some(body)) = (instance::<Node>(owner), instance::<Node>(body.instance)) {
            node.emit_signal("splashed", vslice![body, position.export_variant(), speed]);
        }
    }
}

macro_rules! fluid_volume {
    ($Class:ident, $D:ident, $Area:ident, $Spatial:ident, $Vector:ident, $Points:ident, $density_unit:tt, $speed_unit:tt) => {
        /// Fills its parent, an area, with water or air.
        ///
        /// The rigid bodies and bones that the area's mask scans float in it, are braked by it and drift with it. Its
        /// surface is the top of the area's shapes, against gravity. Where volumes overlap, the area with the higher
        /// priority has the part of a body that is in it. It works on any physics engine.
        ///
        /// ```gdscript
        /// func _get_heights(positions):
        ///     var heights := PackedFloat32Array()
        ///     for position in positions:
        ///         heights.append(0.3 * sin(position.x - Engine.get_physics_frames() / 30.0))
        ///     return heights
        /// ```
        ///
        /// Buoyancy follows the body's own gravity, `gravity_scale` included. A body with `custom_integrator`
        /// is left alone.
        #[derive(GodotClass)]
        #[class(base = Node, init, tool)]
        pub struct $Class {
            /// Whether it acts. Changing this or any other property wakes the bodies in it.
            #[export]
            #[var(set)]
            #[init(val = true)]
            enabled: bool,
            /// Makes the fluid `buoyancy` times as dense as each body. Otherwise it has `density`.
            #[export]
            #[var(set)]
            #[init(val = true)]
            ignore_mass: bool,
            /// With `ignore_mass`: at 2 everything floats half under, at 1 it hovers, and at 0 there is no fluid.
            #[export(range = (0.0, 10.0, 0.001, or_greater))]
            #[var(set)]
            #[init(val = 2.0)]
            buoyancy: f32,
            /// Without `ignore_mass`. Water has 1000 and air 1.2. In 2D a metre is `pixels_per_metre`.
            #[export(range = (0.0, 2000.0, 0.001, or_greater, suffix = $density_unit))]
            #[var(set)]
            #[init(val = 1000.0)]
            density: f32,
            /// The coefficient C of the drag ½ ρ C A v², where A is the wet area that faces the flow.
            #[export(range = (0.0, 2.0, 0.001, or_greater))]
            #[var(set)]
            #[init(val = 1.0)]
            drag: f32,
            /// Damps the wet share of a body against the flow, so that floaters settle. Use 0 for air.
            #[export(range = (0.0, 10.0, 0.001, or_greater, suffix = "1/s"))]
            #[var(set)]
            #[init(val = 1.0)]
            viscous_drag: f32,
            /// The coefficient of lift of a plate at 45° to the flow: for sails, wings and leaves.
            #[export(range = (0.0, 2.0, 0.001, or_greater))]
            #[var(set)]
            lift: f32,
            /// The global velocity of the fluid: a current, or wind.
            #[export]
            #[var(set, hint = NONE, hint_string = $speed_unit)]
            flow_velocity: $Vector,
            /// Whether it is in the tree of a running game.
            is_live: bool,
            base: Base<Node>,
        }

        #[godot_api]
        impl INode for $Class {
            fn on_notification(&mut self, what: NodeNotification) {
                match what {
                    NodeNotification::ENTER_TREE if !in_editor() => {
                        let result = parent_as::<$Area>(&self.base());
                        self.is_live = self.reported("_enter_tree", result).is_some();
                        if self.is_live {
                            step_hooks::register::<$D, Self>(&self.base());
                            self.publish();
                        }
                    }
                    NodeNotification::EXIT_TREE => {
                        step_hooks::unregister::<$D>(self.base().instance_id());
                        if let Some(volume) = self.volume() {
                            self.reported("_exit_tree", Volume { fluid: None, ..volume }.publish());
                            mirror::withdraw::<$D>(self.owner_id());
                        }
                        self.is_live = false;
                    }
                    _ => {}
                }
            }

            fn get_configuration_warnings(&self) -> PackedStringArray {
                let area = parent_as::<$Area>(&self.base());
                let scans = area.as_ref().is_ok_and(|area| area.get_collision_mask() != 0);
                warnings([area.and_then(|_| require(scans, "its area's collision mask is empty, so it acts on nothing"))])
            }
        }

        #[godot_api]
        impl $Class {
            /// Emitted when a body has gone in through the surface at `speed`.
            #[signal]
            fn splashed(body: Gd<$Spatial>, position: $Vector, speed: f32);

            /// Override it for waves. It is called once a tick with global positions on the still surface, and
            /// returns the height of the waves above each.
            ///
            /// Each body feels them as one plane, fitted to two points in 2D and four in 3D. They may rise up
            /// to 100 m above the area, or 10 m on another engine.
            #[func(virtual)]
            #[allow(dead_code, reason = "it is called by name, with no borrow of the node")]
            fn get_heights(&self, positions: $Points) -> PackedFloat32Array {
                std::iter::repeat_n(0.0, positions.len()).collect()
            }

            /// The share of a body's volume that is under the surface, from 0 to 1.
            #[func]
            fn get_submerged_share(&self, body: Option<Gd<$Spatial>>) -> f32 {
                let share = |body: Gd<$Spatial>| self.volume().map_or(Ok(0.0), |own| own.submerged_share(body.upcast()));
                let result = body.ok_or_else(|| ApiError::new("the body is null")).and_then(share);
                self.reported("get_submerged_share", result).unwrap_or(0.0)
            }

            #[func]
            fn set_enabled(&mut self, enabled: bool) {
                self.enabled = enabled;
                self.publish();
            }

            #[func]
            fn set_ignore_mass(&mut self, ignore_mass: bool) {
                self.ignore_mass = ignore_mass;
                self.publish();
            }

            #[func]
            fn set_buoyancy(&mut self, buoyancy: f32) {
                assign!(self.buoyancy = buoyancy, NOT_NEGATIVE => self.publish());
            }

            #[func]
            fn set_density(&mut self, density: f32) {
                assign!(self.density = density, NOT_NEGATIVE => self.publish());
            }

            #[func]
            fn set_drag(&mut self, drag: f32) {
                assign!(self.drag = drag, NOT_NEGATIVE => self.publish());
            }

            #[func]
            fn set_viscous_drag(&mut self, viscous_drag: f32) {
                assign!(self.viscous_drag = viscous_drag, NOT_NEGATIVE => self.publish());
            }

            #[func]
            fn set_lift(&mut self, lift: f32) {
                assign!(self.lift = lift, NOT_NEGATIVE => self.publish());
            }

            #[func]
            fn set_flow_velocity(&mut self, velocity: $Vector) {
                let result = InputError::check("the value", <$D as Dimension>::Vector::import(velocity));
                if self.reported("flow_velocity", result.map_err(Into::into)).is_some() {
                    self.flow_velocity = velocity;
                    self.publish();
                }
            }
        }

        impl $Class {
            fn volume(&self) -> Option<Volume<$D>> {
                let (node, area) = (self.base().clone(), parent_as::<$Area>(&self.base()).ok().filter(|_| self.is_live)?);
                let density = match self.ignore_mass {
                    true => Density::Relative(self.buoyancy),
                    false => Density::Absolute((0..$D::AXES).fold(self.density, |own, _| own / $D::length_unit())),
                };
                let Self { drag, viscous_drag, lift, .. } = *self;
                let (flow, has_waves) = (Bridge::import(self.flow_velocity), node.has_method(waves::METHOD));
                let fluid = self.enabled.then_some(Fluid { density, drag, viscous_drag, lift, flow, has_waves });
                Some(Volume { node, rid: area.get_rid(), area: area.upcast(), fluid })
            }

            fn publish(&self) {
                self.reported("enabled", self.volume().map_or(Ok(()), |volume| volume.publish()));
            }
        }

        impl StepHooks for $Class {
            fn before_step(this: Gd<Self>, dt: f32) {
                // A script with waves may have been attached since.
                this.bind().publish();
                let (id, Some(volume)) = (this.instance_id(), this.bind().volume()) else { return };
                let report = |node, result| _ = super::support::reported::<Self, ()>(Some(node), waves::METHOD, result);
                if !$D::is_selected() {
                    let of_node = |node| Gd::<Self>::try_from_instance_id(node).ok()?.bind().volume();
                    mirror::step(&volume, of_node, report, dt);
                } else if volume.fluid.is_some_and(|fluid| fluid.has_waves) {
                    report(id, volume.make_waves());
                }
            }

            fn after_sync(this: Gd<Self>) {
                let splashes = this.bind().volume().map(|volume| volume.take_splashes());
                announce(splashes.unwrap_or_default());
            }

            /// All that a step changes is in the bodies.
            fn save(_this: Gd<Self>) -> Memory {
                Memory::default()
            }

            fn restore(_this: Gd<Self>, _memory: &Memory) {}
        }
    };
}

fluid_volume!(ImpetusFluidVolume2D, D2, Area2D, Node2D, Vector2, PackedVector2Array, "kg/m²", "suffix:px/s");
fluid_volume!(ImpetusFluidVolume3D, D3, Area3D, Node3D, Vector3, PackedVector3Array, "kg/m³", "suffix:m/s");
