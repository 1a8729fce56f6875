//! `SpringAnchor2D` and `SpringAnchor3D`.

use std::f32::consts::TAU;

use godot::classes::notify::{CanvasItemNotification, Node3DNotification};
use godot::classes::{RigidBody2D, RigidBody3D};
use godot::prelude::*;
use impetus_dynamics::{Drive, DriveSpring, InputError};
use impetus_gameplay::record::{put_flag, put_point, take_flag, take_point};
use impetus_gameplay::trail::Trail;
use impetus_geometry::{D2, D3, Dimension, Pose, WorldPoint, WorldTransform};

use super::connection::Connection;
use super::link::{Link, Pull};
use crate::bridge::Bridge;
use crate::nodes::outlines::{draw_spring, is_outlined};
use crate::nodes::scene::{BodyDimension, SceneDimension};
use crate::nodes::step_hooks::{self, Memory, StepHooks};
use crate::nodes::support::{
    LIMIT, NOT_NEGATIVE, Shell, assign, in_editor, instance, reported, require, warnings,
};
use crate::report::{ApiError, Result};

/// An anchor's hold on its body.
#[derive(Default)]
struct Hold<D: Dimension> {
    body: Option<(InstanceId, Rid)>,
    link: Link<D>,
    trail: Trail<D>,
    /// To the body's `tree_exited`, while the anchor acts.
    leaving: Option<Connection>,
}

impl<D: SceneDimension> Hold<D> {
    fn body<T: GodotClass>(&self) -> Option<Gd<T>> {
        Gd::try_from_instance_id(self.body?.0).ok()
    }

    fn pause(&mut self) {
        self.link.release();
        (self.trail, self.leaving) = Default::default();
    }

    fn pull(&mut self, anchor: &Gd<D::Spatial>, drive: Drive<D>, dt: f32) -> Result {
        let Some((_, body)) = self.body else { return Ok(()) };
        let transform = D::global_transform(anchor);
        let origin = InputError::check_point("its position", transform.origin)?;
        let target = transform.split().map_or(Pose::at(origin), |(pose, _)| pose);
        let course = self.trail.advance(target, dt, f32::INFINITY);
        if drive.linear.frequency == 0.0 && drive.angular.frequency == 0.0 {
            self.link.release();
            return Ok(());
        }
        self.link.pull(Pull { body, base: None, drive, course }, dt)
    }
}

/// The frequency and damping ratio of a spring on a mass. The ratio is `None` if there is no spring.
fn tune(stiffness: f32, damping: f32, mass: Option<f32>) -> Result<(f32, Option<f32>)> {
    let stiffness = InputError::check_not_negative("the stiffness", stiffness)?;
    let damping = InputError::check_not_negative("the damping", damping)?;
    let mass = mass.ok_or_else(|| ApiError::new("it needs a body, whose mass it converts with"))?;
    require(stiffness > 0.0 || damping == 0.0, "there is no damping without stiffness")?;
    let omega = (stiffness / mass).sqrt();
    let ratio = (omega > 0.0).then(|| InputError::check("the damping ratio", damping / (2.0 * mass * omega)));
    Ok((omega / TAU, ratio.transpose()?))
}

macro_rules! spring_anchor {
    ($Class:ident, $D:ident {
        base: $Base:ident, $IBase:ident, $Notification:ident, $Body:ident, $Vector:ident, $redraw:ident;
        units: $metre:tt, $length_unit:tt, $force_unit:tt, $torque_unit:tt;
        $(draws_on: $DRAW:ident;)?
    }) => {
        /// A spring and damper that pulls a rigid body to this node, with no joint.
        ///
        /// It is tuned by frequency, so it feels the same for any mass, and is stable at any setting. Damping
        /// is relative to the anchor's own motion. The body sags by gravity / (2π × `frequency`)², and may
        /// sleep until the anchor moves. On Impetus the spring is solved together with the contacts.
        ///
        /// ```gdscript
        /// if Input.is_action_just_pressed("grab"):
        ///     $Hand.attach($Ray.get_collider(), $Ray.get_collision_point())
        /// elif Input.is_action_just_released("grab"):
        ///     $Hand.release()
        /// ```
        ///
        /// The anchor is read just before each step, after all scripts, tweens and animations of the tick.
        #[derive(GodotClass)]
        #[class(base = $Base, init, tool)]
        pub struct $Class {
            /// The body that is held, or `null`. Replacing one emits `released`.
            #[export]
            #[var(get, set)]
            body: PhantomVar<Option<Gd<$Body>>>,
            /// Where the spring is attached, in the body's own coordinates.
            #[export]
            #[var(set)]
            body_offset: $Vector,
            /// How often a second the body would swing without damping. Zero switches the pull off.
            #[export(range = (0.0, 30.0, 0.001, or_greater, suffix = "Hz"))]
            #[var(set)]
            #[init(val = 2.0)]
            frequency: f32,
            /// At 1 the body settles fastest without overshooting. Lower values swing, and higher ones creep.
            #[export(range = (0.0, 2.0, 0.001, or_greater))]
            #[var(set)]
            #[init(val = 1.0)]
            damping_ratio: f32,
            /// Above zero, a second spring with this frequency turns the body to the anchor's rotation.
            #[export(range = (0.0, 30.0, 0.001, or_greater, suffix = "Hz"))]
            #[var(set)]
            angular_frequency: f32,
            /// The distance from the anchor at which the spring neither pulls nor pushes.
            #[export(range = (0.0, 10.0 * $metre, 0.001, or_greater, suffix = $length_unit))]
            #[var(set)]
            rest_length: f32,
            /// The greatest force that it exerts.
            #[export(range = (0.0, 10000.0 * $metre, 0.001, or_greater, hide_slider, suffix = $force_unit))]
            #[var(set)]
            #[init(val = f32::INFINITY)]
            max_force: f32,
            /// The greatest torque that the angular spring exerts.
            #[export(range = (0.0, 10000.0 * $metre, 0.001, or_greater, hide_slider, suffix = $torque_unit))]
            #[var(set)]
            #[init(val = f32::INFINITY)]
            max_torque: f32,
            hold: Hold<$D>,
            /// The anchor's transform and the held point, as they were last drawn.
            drawn: Option<(WorldTransform<$D>, Option<$Vector>)>,
            base: Base<$Base>,
        }

        #[godot_api]
        impl $IBase for $Class {
            fn on_notification(&mut self, what: $Notification) {
                match what {
                    $Notification::ENTER_TREE => {
                        let is_outlined = is_outlined(&self.base());
                        self.base_mut().set_process_internal(is_outlined);
                        if !in_editor() {
                            step_hooks::register::<$D, Self>(&self.base().clone().upcast());
                        }
                        self.resume();
                    }
                    $Notification::EXIT_TREE => {
                        step_hooks::unregister::<$D>(self.base().instance_id());
                        self.hold.pause();
                    }
                    $Notification::INTERNAL_PROCESS => {
                        let now = Some(($D::global_transform(&self.base()), self.held_point()));
                        if std::mem::replace(&mut self.drawn, now) != now {
                            self.base_mut().$redraw();
                        }
                    }
                    $($Notification::$DRAW => {
                        let (end, rest_length) = (self.held_point(), self.rest_length);
                        draw_spring(&mut self.base_mut(), end, rest_length);
                    })?
                    _ => {}
                }
            }

            fn get_configuration_warnings(&self) -> PackedStringArray {
                let (body, anchor) = (self.get_body(), self.base().clone());
                warnings([
                    require(!body.as_ref().is_some_and(|body| body.is_ancestor_of(&anchor)), "it moves with its own body, which will chase it for ever"),
                    require(!body.is_some_and(|body| body.is_freeze_enabled()), "its body is frozen, so the spring cannot move it"),
                ])
            }
        }

        impl StepHooks for $Class {
            fn before_step(mut this: Gd<Self>, dt: f32) {
                let anchor = this.clone().upcast();
                let result = {
                    let mut this = this.bind_mut();
                    let drive = this.drive();
                    this.hold.pull(&anchor, drive, dt)
                };
                reported::<Self, _>(Some(this.instance_id()), "body", result);
            }

            fn while_vanished(mut this: Gd<Self>) {
                this.bind_mut().hold.link.release();
            }

            fn save(this: Gd<Self>) -> Memory {
                let (this, mut numbers) = (this.bind(), Vec::new());
                put_point::<$D>(&mut numbers, Bridge::import(this.body_offset));
                put_flag(&mut numbers, this.hold.link.is_pulling());
                this.hold.trail.write(&mut numbers);
                Memory { numbers, bodies: this.hold.body.iter().map(|&(_, body)| body).collect() }
            }

            fn restore(mut this: Gd<Self>, memory: &Memory) {
                this.bind_mut().recall(memory);
            }
        }

        #[godot_api]
        impl $Class {
            /// Emitted when it lets go of a body: on `release()`, when `body` is replaced, and when the body
            /// leaves the tree without it.
            #[signal]
            fn released();

            /// Grabs `body` at a global `position`, which sets `body` and `body_offset`.
            #[func]
            fn attach(&mut self, body: Option<Gd<$Body>>, position: $Vector) {
                let offset = || {
                    let position = WorldPoint::<$D>::import(position);
                    let position = InputError::check_point("the position", position)?.export();
                    let body = body.as_ref().filter(|body| body.is_inside_tree());
                    Ok(body.ok_or_else(|| ApiError::new("the body is null or not in the scene tree"))?.to_local(position))
                };
                if let Some(offset) = self.reported("attach", offset()) {
                    self.set_body_offset(offset);
                    self.set_body(body);
                }
            }

            /// Lets go of the body. It keeps its velocity, so it can be thrown.
            #[func]
            fn release(&mut self) {
                self.set_body(None);
            }

            /// Call this after teleporting the anchor, so that the jump does not count as its velocity.
            #[func]
            fn reset_motion(&mut self) {
                self.hold.trail = Trail::default();
            }

            /// The mean force on the body in the last step that it was awake for.
            #[func]
            fn get_force(&self) -> $Vector {
                self.hold.link.force().export()
            }

            /// Sets `frequency` and `damping_ratio` from a `stiffness` in N/m and a `damping` in N·s/m, which
            /// have the same values in pixels. It uses the mass that the body has now.
            #[func]
            fn set_stiffness(&mut self, stiffness: f32, damping: f32) {
                let tuning = tune(stiffness, damping, self.get_body().map(|body| body.get_mass()));
                if let Some((frequency, ratio)) = self.reported("set_stiffness", tuning) {
                    (self.frequency, self.damping_ratio) = (frequency, ratio.unwrap_or(self.damping_ratio));
                }
            }

            #[func]
            fn get_body(&self) -> Option<Gd<$Body>> {
                self.hold.body()
            }

            #[func]
            fn set_body(&mut self, body: Option<Gd<$Body>>) {
                let had_body = self.hold.body.is_some();
                if self.replace_body(body) && had_body {
                    self.base_mut().emit_signal("released", &[]);
                }
            }

            #[func]
            fn set_body_offset(&mut self, offset: $Vector) {
                let checked = InputError::check_position("the value", <$D as Dimension>::Vector::import(offset));
                if self.reported("body_offset", checked.map_err(ApiError::from)).is_some() {
                    self.body_offset = offset;
                }
            }

            #[func]
            fn set_frequency(&mut self, frequency: f32) {
                assign!(self.frequency = frequency, NOT_NEGATIVE);
            }

            #[func]
            fn set_damping_ratio(&mut self, ratio: f32) {
                assign!(self.damping_ratio = ratio, NOT_NEGATIVE);
            }

            #[func]
            fn set_angular_frequency(&mut self, frequency: f32) {
                assign!(self.angular_frequency = frequency, NOT_NEGATIVE);
            }

            #[func]
            fn set_rest_length(&mut self, length: f32) {
                assign!(self.rest_length = length, NOT_NEGATIVE => self.base_mut().$redraw());
            }

            #[func]
            fn set_max_force(&mut self, force: f32) {
                assign!(self.max_force = force, LIMIT);
            }

            #[func]
            fn set_max_torque(&mut self, torque: f32) {
                assign!(self.max_torque = torque, LIMIT);
            }
        }

        impl $Class {
            /// Returns whether it is another one.
            fn replace_body(&mut self, body: Option<Gd<$Body>>) -> bool {
                let new = body.map(|body| (body.instance_id(), body.get_rid()));
                let is_other = std::mem::replace(&mut self.hold.body, new) != new;
                if is_other {
                    self.hold.pause();
                    self.resume();
                    self.base_mut().update_configuration_warnings();
                }
                is_other
            }

            fn recall(&mut self, memory: &Memory) -> Option<()> {
                let numbers = &mut &memory.numbers[..];
                let offset = take_point::<$D>(numbers)?;
                let (is_pulling, trail) = (take_flag(numbers)?, Trail::read(numbers)?);
                let body = memory.bodies.first().and_then(|&body| instance($D::view(body)?.tag.instance));
                self.replace_body(body);
                (self.body_offset, self.hold.trail) = (offset.export(), trail);
                self.hold.link.restore(self.hold.body.filter(|_| is_pulling).map(|(_, body)| (body, None)));
                Some(())
            }

            /// Watches for its body to leave, if it has one and is in a running tree.
            fn resume(&mut self) {
                let anchor = self.base().clone().upcast::<Node>();
                if let Some(body) = self.hold.body().filter(|_| anchor.is_inside_tree() && !in_editor()) {
                    let let_go = |mut this: Gd<Self>| this.bind_mut().release();
                    self.hold.leaving = Some(Connection::new(body, "tree_exited", anchor.instance_id(), let_go));
                }
            }

            fn drive(&self) -> Drive<$D> {
                let spring = |frequency, most| DriveSpring { frequency, damping_ratio: self.damping_ratio, most };
                Drive {
                    offset: Bridge::import(self.body_offset),
                    linear: spring(self.frequency, self.max_force),
                    angular: spring(self.angular_frequency, self.max_torque),
                    rest_length: self.rest_length,
                    ..Drive::default()
                }
            }

            fn held_point(&self) -> Option<$Vector> {
                Some(self.get_body().filter(|body| body.is_inside_tree())?.to_global(self.body_offset))
            }
        }
    };
}

spring_anchor!(SpringAnchor2D, D2 {
    base: Node2D, INode2D, CanvasItemNotification, RigidBody2D, Vector2, queue_redraw;
    units: 100.0, "px", "kg·px/s²", "kg·px²/s²";
    draws_on: DRAW;
});

spring_anchor!(SpringAnchor3D, D3 {
    base: Node3D, INode3D, Node3DNotification, RigidBody3D, Vector3, update_gizmos;
    units: 1.0, "m", "N", "N·m";
});
