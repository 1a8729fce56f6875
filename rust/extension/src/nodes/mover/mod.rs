//! `ImpetusMover2D` and `ImpetusMover3D`.

mod character;
mod enact;
mod handle;
mod pushing;
mod senses;
mod state;
mod stride;
mod walker;
mod yielding;

use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use impetus_dynamics::{InputError, MAX_COORDINATE};
use impetus_geometry::{D2, D3, Dimension};

use self::character::MoverDimension;
use self::state::{Settings, State};
use self::walker::SharedWalker;
use super::scene::{ContactDimension, SceneDimension};
use super::step_hooks::{self, Memory, Moment, StepHooks};
use super::support::{LIMIT, Shell, assign, in_editor, parent_as, reported, require, warnings};
use crate::backend::GodotDimension;
use crate::bridge::Bridge;
use crate::report::{ApiError, Result};

/// Kilograms.
const MASS: std::ops::RangeInclusive<f32> = 1e-6..=1e12;

macro_rules! mover {
    ($Class:ident, $D:ident, $Spatial:ident, $Vector:ident, $metre:tt, $length:tt, $force:tt) => {
        /// Gives its parent, a character body, feet and weight.
        ///
        /// Call `move()` in place of the parent's `move_and_slide()`. The character then walks up and down stairs,
        /// pushes rigid bodies and weighs on what it stands on. On Impetus, rigid bodies also push and crush it.
        ///
        /// ```gdscript
        /// func _physics_process(delta: float) -> void:
        ///     if not is_on_floor():
        ///         velocity += get_gravity() * delta
        ///     velocity.x = Input.get_axis("ui_left", "ui_right") * speed
        ///     $Mover.move()
        /// ```
        #[derive(GodotClass)]
        #[class(base = Node, init, tool)]
        pub struct $Class {
            /// The highest ledge that the character steps up or down. Zero is no climbing.
            #[export(range = (0.0, 1.0 * $metre, 0.001, or_greater, suffix = $length))]
            #[var(set)]
            #[init(val = $D::DEFAULTS[1])]
            step_height: f32,
            /// What its floor carries, and what rigid bodies meet.
            #[export(range = (0.001, 1000.0, 0.001, or_greater, exp, suffix = "kg"))]
            #[var(set)]
            #[init(val = 70.0)]
            mass: f32,
            /// The most force with which it pushes the rigid bodies that it walks into.
            #[export(range = (0.0, 5000.0 * $metre, 0.001, or_greater, suffix = $force))]
            #[var(set)]
            #[init(val = $D::DEFAULTS[0])]
            max_push_force: f32,
            /// Whether rigid bodies move it. If not, it stops them as a wall does. Needs Impetus.
            #[export]
            #[var(set)]
            #[init(val = true)]
            pushable: bool,
            /// The velocity that pushes have given it, on top of the parent's own. The floor brakes it. Set it for
            /// a knock-back, or to zero after a respawn. Needs Impetus.
            #[var(get, set)]
            push_velocity: PhantomVar<$Vector>,
            walker: SharedWalker<$D>,
            base: Base<Node>,
        }

        #[godot_api]
        impl INode for $Class {
            fn on_notification(&mut self, what: NodeNotification) {
                match what {
                    NodeNotification::ENTER_TREE if !in_editor() => {
                        let parent = parent_as::<<$D as ContactDimension>::Character>(&self.base());
                        if let Some(character) = self.reported("_enter_tree", parent) {
                            walker::enter(self.base().instance_id(), &self.walker, character);
                        }
                        self.share_settings();
                        step_hooks::register::<$D, Self>(&self.base().clone());
                    }
                    NodeNotification::EXIT_TREE => {
                        step_hooks::unregister::<$D>(self.base().instance_id());
                        walker::leave(self.base().instance_id(), &self.walker);
                    }
                    _ => {}
                }
            }

            fn get_configuration_warnings(&self) -> PackedStringArray {
                warnings([parent_as::<<$D as ContactDimension>::Character>(&self.base()).map(drop)])
            }
        }

        impl StepHooks for $Class {
            fn act<D: SceneDimension>(node: InstanceId, space: Option<Rid>, moment: Moment) {
                walker::act::<$D>(node, space, moment);
            }

            fn save(this: Gd<Self>) -> Memory {
                let this = this.bind();
                let mut walker = this.walker.lock();
                walker.absorb_step();
                walker.state.save()
            }

            fn restore(this: Gd<Self>, memory: &Memory) {
                let this = this.bind();
                let mut walker = this.walker.lock();
                walker.absorb_step();
                walker.state = State::read(memory).unwrap_or_default();
            }
        }

        #[godot_api]
        impl $Class {
            /// Emitted by `move()` for each step that the character takes. `height` is negative going down.
            #[signal]
            fn stepped(height: f32);

            /// Emitted in each tick in which the character pushes a rigid body, or is pushed by one. `impulse` is
            /// what the pushed one gets.
            #[signal]
            fn pushed(collider: Option<Gd<$Spatial>>, impulse: $Vector);

            /// Emitted once when `collider` squeezes the character against something solid. Needs Impetus.
            #[signal]
            fn crushed(collider: Option<Gd<$Spatial>>);

            /// Moves the parent by its `velocity`, and returns whether it collided. Afterwards the parent's floor,
            /// walls, slide collisions and velocity read as after `move_and_slide()`.
            #[func(gd_self, rename = move)]
            fn move_parent(this: Gd<Self>) -> bool {
                let (node, suffix) = (this.instance_id(), $D::SUFFIX);
                let cause = || ApiError::new(format_args!("it must be in the tree, under a CharacterBody{suffix}"));
                reported::<Self, _>(Some(node), "move", walker::walk::<$D>(node).ok_or_else(cause)) == Some(true)
            }

            /// What to add to a camera's height, along the parent's `up_direction`, to hide the steps. It fades in
            /// a tenth of a second.
            #[func]
            fn get_step_offset(&self) -> f32 {
                self.walker.lock().state.offset.height
            }

            #[func]
            fn set_step_height(&mut self, height: f32) {
                assign!(self.step_height = height, 0.0..=MAX_COORDINATE => self.share_settings());
            }

            #[func]
            fn set_mass(&mut self, mass: f32) {
                assign!(self.mass = mass, MASS => self.share_settings());
            }

            #[func]
            fn set_max_push_force(&mut self, force: f32) {
                assign!(self.max_push_force = force, LIMIT => self.share_settings());
            }

            #[func]
            fn set_pushable(&mut self, pushable: bool) {
                self.pushable = pushable;
                self.share_settings();
            }

            #[func]
            fn get_push_velocity(&self) -> $Vector {
                self.walker.lock().state.drift.export()
            }

            #[func]
            fn set_push_velocity(&mut self, velocity: $Vector) {
                let check = || -> Result<<$D as Dimension>::Vector> {
                    require(
                        $D::is_selected() || velocity == $Vector::ZERO,
                        "it needs Impetus as the physics engine",
                    )?;
                    Ok(InputError::check_position("the value", Bridge::import(velocity))?)
                };
                if let Some(velocity) = self.reported("push_velocity", check()) {
                    let mut walker = self.walker.lock();
                    walker.absorb_step();
                    walker.state.drift = velocity;
                }
            }
        }

        impl $Class {
            fn share_settings(&self) {
                let Self { step_height, mass, max_push_force, pushable, .. } = *self;
                self.walker.lock().settings = Settings { step_height, mass, max_push_force, pushable };
            }
        }
    };
}

mover!(ImpetusMover2D, D2, Node2D, Vector2, 100.0, "px", "kg·px/s²");
mover!(ImpetusMover3D, D3, Node3D, Vector3, 1.0, "m", "N");
