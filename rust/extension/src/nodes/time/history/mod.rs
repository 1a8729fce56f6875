//! `ImpetusHistory2D` and `ImpetusHistory3D`. [`timeline`] is the place to start.
//!
//! A tick is a snapshot of the space. What snapshots leave out changes seldom, so it is kept as changes: of
//! settings in [`watch`], and of which nodes exist in [`lives`]. A rewind undoes those, and then restores.

mod birth;
mod classes;
mod edits;
mod exits;
mod frames;
mod ledger;
mod lives;
mod nodes;
mod queries;
mod tiles;
mod timeline;
mod watch;

use std::rc::Rc;

use godot::classes::notify::NodeNotification;
use godot::classes::{
    PhysicsRayQueryParameters2D, PhysicsRayQueryParameters3D, PhysicsShapeQueryParameters2D,
    PhysicsShapeQueryParameters3D,
};
use godot::global::Error;
use godot::prelude::*;
use impetus_geometry::{D2, D3};

use self::timeline::Timeline;
use super::snapshot::ImpetusSnapshot;
use super::{Failure, WithCode};
use crate::nodes::statics::require_impetus;
use crate::nodes::support::{Shell, in_editor, reported, require, warnings};
use crate::nodes::vanishing;
use crate::report::{ApiError, Result};

/// Ten minutes at 120 ticks a second.
const MAX_LENGTH: i64 = 72_000;

fn given(node: Option<Gd<Node>>) -> Result<Gd<Node>> {
    node.filter(Gd::is_instance_valid).ok_or_else(|| ApiError::new("the node is null or freed"))
}

macro_rules! history {
    ($Class:ident, $D:ident, $RayQuery:ident, $ShapeQuery:ident) => {
        /// Rollback for a game in which things are born and die. Needs Impetus.
        ///
        /// It takes over the stepping of its world's space while it is in the tree. A rewind brings back all that a
        /// snapshot holds, which nodes exist, the properties of physics nodes, tiles and pixel nodes. Spawn with
        /// `add_child()`, and call `despawn()` in place of `queue_free()`.
        ///
        /// ```gdscript
        /// func _physics_process(delta):
        ///     play(history.tick, delta)
        ///
        /// func correct(wrong_tick, delta):
        ///     var now = history.tick
        ///     history.rewind(wrong_tick)
        ///     for tick in range(wrong_tick, now):
        ///         play(tick, delta)
        ///
        /// func play(tick, delta):
        ///     history.save()
        ///     apply_inputs(tick)
        ///     history.step(delta)
        /// ```
        #[derive(GodotClass)]
        #[class(base = Node, init, tool)]
        pub struct $Class {
            /// How many ticks are kept.
            #[export(range = (1.0, 256.0, 1.0, or_greater, suffix = "ticks"))]
            #[var(set)]
            #[init(val = 64)]
            length: i64,
            /// If `true`, an unspawned node is not freed, but comes back by itself when the replay reaches its tick.
            /// That suits games that spawn a node once, and not again in each replay.
            #[export]
            #[var(set)]
            keep_spawns: bool,
            /// The number of steps taken since it entered the tree. Read-only.
            #[var(get, no_set)]
            tick: PhantomVar<i64>,
            timeline: Option<Rc<Timeline<$D>>>,
            base: Base<Node>,
        }

        #[godot_api]
        impl INode for $Class {
            fn on_notification(&mut self, what: NodeNotification) {
                match what {
                    NodeNotification::ENTER_TREE if !in_editor() => {
                        let timeline =
                            require_impetus::<$D>().and_then(|()| Timeline::begin(&self.base().clone()));
                        self.timeline = self.reported("_enter_tree", timeline);
                        self.configure();
                    }
                    NodeNotification::EXIT_TREE => {
                        if let Some(timeline) = self.timeline.take() {
                            let _reentrant = self.base_mut();
                            timeline.end();
                        }
                    }
                    _ => {}
                }
            }

            fn get_configuration_warnings(&self) -> PackedStringArray {
                let siblings =
                    self.base().get_parent().map(|parent| parent.get_children()).unwrap_or_default();
                let histories =
                    siblings.iter_shared().filter(|node| node.is_class(stringify!($Class))).count();
                warnings([
                    require_impetus::<$D>(),
                    require(histories <= 1, "a world can have only one history"),
                ])
            }
        }

        #[godot_api]
        impl $Class {
            /// Emitted when a node is despawned, and when a rewind goes back to before it was spawned.
            #[signal]
            fn vanished(node: Gd<Node>);

            /// Emitted when a rewind goes back to before a node was despawned, and when an unspawned one is kept.
            #[signal]
            fn returned(node: Gd<Node>);

            /// Saves the present tick, unless `save()` has, and runs one whole physics tick. It has the errors of
            /// `space_step`.
            #[func(gd_self)]
            fn step(this: Gd<Self>, delta: f32) -> Error {
                Self::run(this, "step", |timeline| timeline.step(delta))
            }

            /// Saves the present tick now, and not at its step. Call it before applying the tick's inputs, so that a
            /// rewind goes back to before those.
            #[func(gd_self)]
            fn save(this: Gd<Self>) -> Error {
                Self::run(this, "save", Timeline::save)
            }

            /// Goes back to when `tick` was saved, just before its step, and forgets all later ticks. Returns
            /// `ERR_PARAMETER_RANGE_ERROR` if it is not kept, and `ERR_BUSY` from inside a physics callback.
            #[func(gd_self)]
            fn rewind(this: Gd<Self>, tick: i64) -> Error {
                Self::run(this, "rewind", |timeline| timeline.rewind(tick))
            }

            /// Whether a rewind is running. Areas and contact monitors then signal what brings them in line, which
            /// is no event in the game.
            #[func]
            fn is_rewinding(&self) -> bool {
                self.timeline.as_ref().is_some_and(|timeline| timeline.is_rewinding.get())
            }

            /// In place of `queue_free()`. The node and all below it are hidden, stop processing, leave their groups
            /// and meet nothing from now on. It is freed once no kept tick has it. It is safe in a physics signal,
            /// and does nothing in one that a rewind emits.
            #[func(gd_self)]
            fn despawn(this: Gd<Self>, node: Option<Gd<Node>>) {
                Self::ask(this, "despawn", |timeline| timeline.despawn(&given(node)?));
            }

            /// In place of `add_child()`, for a node that a rewind has unspawned in this frame. It comes back as it
            /// first entered, and is not freed.
            #[func(gd_self)]
            fn keep(this: Gd<Self>, node: Option<Gd<Node>>) {
                Self::ask(this, "keep", |timeline| timeline.keep(&given(node)?));
            }

            /// Whether a node, or one above it, is despawned or unspawned.
            #[func]
            fn is_vanished(&self, node: Option<Gd<Node>>) -> bool {
                self.reported("is_vanished", given(node))
                    .is_some_and(|node| vanishing::is_vanished::<$D>(node.instance_id()))
            }

            /// The hash of the space and of the pixel nodes in a kept tick, or in the present one. Peers compare it
            /// to notice a desync.
            #[func(gd_self)]
            fn get_hash(this: Gd<Self>, tick: i64) -> i64 {
                Self::ask(this, "get_hash", |timeline| timeline.hash(tick)).unwrap_or_default() as i64
            }

            /// The snapshot of a kept tick, or of the present one. Its `find_difference` tells where a desync began.
            #[func(gd_self)]
            fn get_snapshot(this: Gd<Self>, tick: i64) -> Option<Gd<ImpetusSnapshot>> {
                Self::ask(this, "get_snapshot", |timeline| timeline.snapshot(tick))
                    .map(ImpetusSnapshot::create::<$D>)
            }

            /// As `intersect_ray` of the space's direct state, in the world as it was in `tick`. Between two ticks,
            /// bodies are on their way, unless they were teleported. It changes nothing, and sees no soft bodies.
            #[func(gd_self)]
            fn intersect_ray_at(this: Gd<Self>, tick: f64, query: Option<Gd<$RayQuery>>) -> VarDictionary {
                Self::ask(this, "intersect_ray_at", |timeline| timeline.intersect_ray(tick, query))
                    .unwrap_or_default()
            }

            /// As `intersect_shape` of the space's direct state, on the terms of `intersect_ray_at`.
            #[func(gd_self)]
            fn intersect_shape_at(
                this: Gd<Self>,
                tick: f64,
                query: Option<Gd<$ShapeQuery>>,
                #[opt(default = 32)] max_results: i64,
            ) -> Array<VarDictionary> {
                Self::ask(this, "intersect_shape_at", |timeline| {
                    timeline.intersect_shape(tick, query, max_results)
                })
                .unwrap_or_default()
            }

            #[func]
            fn get_tick(&self) -> i64 {
                self.timeline.as_ref().map_or(0, |timeline| timeline.tick.get())
            }

            #[func]
            fn set_length(&mut self, length: i64) {
                let result = require((1..=MAX_LENGTH).contains(&length), "the length is outside 1 to 72,000");
                if self.reported("length", result).is_some() {
                    self.length = length;
                    self.configure();
                }
            }

            #[func]
            fn set_keep_spawns(&mut self, keep_spawns: bool) {
                self.keep_spawns = keep_spawns;
                self.configure();
            }
        }

        impl $Class {
            fn configure(&self) {
                if let Some(timeline) = &self.timeline {
                    timeline.length.set(self.length);
                    timeline.keeps_spawns.set(self.keep_spawns);
                }
            }

            /// The node is not bound while `action` runs, since scripts may then call it or free it.
            fn run(
                this: Gd<Self>,
                member: &str,
                action: impl FnOnce(&Rc<Timeline<$D>>) -> Result<(), Failure>,
            ) -> Error {
                let owner = this.instance_id();
                let result = require_impetus::<$D>()
                    .and(require(godot::init::is_main_thread(), "it only works on the main thread"))
                    .or_code(Error::ERR_UNAVAILABLE)
                    .and_then(|()| {
                        let timeline = this.bind().timeline.clone();
                        timeline
                            .ok_or_else(|| {
                                ApiError::new("it is not in the scene tree, or is its world's second")
                            })
                            .or_code(Error::ERR_UNCONFIGURED)
                    });
                let Err(Failure(code, error)) = result.and_then(|timeline| action(&timeline)) else {
                    return Error::OK;
                };
                reported::<Self, ()>(Some(owner), member, Err(error));
                code
            }

            fn ask<T>(
                this: Gd<Self>,
                member: &str,
                question: impl FnOnce(&Rc<Timeline<$D>>) -> Result<T>,
            ) -> Option<T> {
                let mut answer = None;
                Self::run(this, member, |timeline| {
                    question(timeline).map(|found| answer = Some(found)).or_code(Error::FAILED)
                });
                answer
            }
        }
    };
}

history!(ImpetusHistory2D, D2, PhysicsRayQueryParameters2D, PhysicsShapeQueryParameters2D);
history!(ImpetusHistory3D, D3, PhysicsRayQueryParameters3D, PhysicsShapeQueryParameters3D);
