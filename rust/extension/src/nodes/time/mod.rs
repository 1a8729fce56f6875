//! Stepping by hand, saving, restoring and predicting, as static functions of `Impetus2D` and `Impetus3D`.

mod history;
mod names;
mod notes;
mod placement;
mod restore;
mod snapshot;
mod stance;

use godot::classes::Engine;
use godot::global::Error;
use godot::prelude::*;
use impetus_dynamics::{InputError, Snapshot, Throw};
use impetus_geometry::{D2, D3, WorldPoint, WorldTransform};
use impetus_server::{Handle, Kind, LONGEST_STEP};

use self::restore::Restored;
use self::snapshot::ImpetusSnapshot;
use self::stance::CharacterDimension;
use super::scene::SceneDimension;
use super::statics::{Impetus2D, Impetus3D, require_impetus};
use super::support::{reported, require};
use crate::backend::executor;
use crate::bridge::Bridge;
use crate::report::{ApiError, Result};
use crate::servers::{flush_space, step_space};

/// Almost half an hour at 60 ticks a second. More is a mistake, and would stall the game.
const MAX_PREDICTED_STEPS: i64 = 100_000;

/// Seconds. With steps no longer than this, a game has stopped its time.
const STOPPED_TIME: f32 = 1e-6;

/// An error, with the code that the caller gets for it.
struct Failure(Error, ApiError);

trait WithCode<T> {
    fn or_code(self, code: Error) -> Result<T, Failure>;
}

impl<T, E: Into<ApiError>> WithCode<T> for Result<T, E> {
    fn or_code(self, code: Error) -> Result<T, Failure> {
        self.map_err(|cause| Failure(code, cause.into()))
    }
}

fn code_of<C: GodotClass>(member: &str, result: Result<(), Failure>) -> Error {
    let Err(Failure(code, error)) = result else { return Error::OK };
    reported::<C, ()>(None, member, Err(error));
    code
}

/// What a call needs before it may run the server's callbacks.
fn require_turn<D: SceneDimension>(space: Handle) -> Result<(), Failure> {
    require_impetus::<D>().or_code(Error::ERR_UNAVAILABLE)?;
    D::server().space(space).map(drop).or_code(Error::ERR_INVALID_PARAMETER)?;
    require(!D::backend().is_flushing(), "it was called from a physics callback or signal")
        .or_code(Error::ERR_BUSY)
}

/// What a step needs. It shows the last one first, if the space was made inactive before that was done.
fn begin_step<D: SceneDimension>(space: Handle, delta: f32) -> Result<(), Failure> {
    require_turn::<D>(space)?;
    InputError::check_range("the delta", delta, 0.0..=LONGEST_STEP).or_code(Error::ERR_INVALID_PARAMETER)?;
    let is_active = D::server().active_spaces().contains(&space);
    require(!is_active, "the space is active; call space_set_active(space, false) first")
        .or_code(Error::ERR_UNCONFIGURED)?;
    if D::server().space(space).is_ok_and(|space| !space.world().is_synced()) {
        flush_space::<D>(space);
    }
    Ok(())
}

/// `stepped` runs before the nodes learn of the step.
fn finish_step<D: SceneDimension>(space: Handle, delta: f32, stepped: impl FnOnce()) -> Result<(), Failure> {
    // A crowded space is stepped in spite of the error.
    let result = step_space::<D>(space, delta).or_code(Error::ERR_INVALID_PARAMETER);
    stepped();
    flush_space::<D>(space);
    placement::send_moves::<D>(space);
    result
}

fn step<D: SceneDimension>(space: Handle, delta: f32) -> Result<(), Failure> {
    begin_step::<D>(space, delta)?;
    placement::send_moves::<D>(space);
    finish_step::<D>(space, delta, || {})
}

fn save<D: CharacterDimension>(space: Handle) -> Result<Snapshot<D>> {
    require_impetus::<D>()?;
    save_placed(space, &placement::send_moves::<D>(space))
}

fn save_placed<D: CharacterDimension>(space: Handle, steered: &[placement::Steered]) -> Result<Snapshot<D>> {
    names::remember_departures::<D>();
    let notes = notes::take::<D>(space, steered);
    let mut snapshot = D::server_mut().space_mut(space)?.world_mut().save_on(&executor());
    snapshot.user_data = notes;
    Ok(snapshot)
}

fn restore<D: CharacterDimension>(
    space: Handle,
    snapshot: Option<Gd<ImpetusSnapshot>>,
    strict: bool,
) -> Result<(), Failure> {
    require_turn::<D>(space)?;
    let snapshot = ImpetusSnapshot::contents::<D>(snapshot).or_code(Error::ERR_INVALID_PARAMETER)?;
    // From here on scripts may run, and none of them may step or restore.
    let _flushing = D::backend().begin_flush();
    Restored::new(space, &snapshot, strict).or_code(Error::ERR_DOES_NOT_EXIST).map(Restored::show)
}

fn set_dormant<D: SceneDimension>(body: Handle, dormant: bool) -> Result {
    require_impetus::<D>()?;
    Ok(D::server_mut().set_dormant(body, dormant)?)
}

fn is_dormant<D: SceneDimension>(body: Handle) -> Result<bool> {
    require_impetus::<D>()?;
    Ok(D::server().get(body)?.is_dormant())
}

fn hash<D: SceneDimension>(space: Handle) -> Result<i64> {
    require_impetus::<D>()?;
    placement::send_moves::<D>(space);
    let mut server = D::server_mut();
    let space = server.space_mut(space)?;
    // A soft body's pose follows its points only when edits are caught up with.
    space.settle();
    Ok(space.world().state_hash() as i64)
}

fn predict<D: SceneDimension>(
    body: Handle,
    from: WorldTransform<D>,
    velocity: D::Vector,
    steps: i64,
) -> Result<Vec<WorldPoint<D>>> {
    require_impetus::<D>()?;
    InputError::check_range("the number of steps", steps as f32, 0.0..=MAX_PREDICTED_STEPS as f32)?;
    let (engine, executor) = (Engine::singleton(), executor());
    let tick = 1.0 / f64::from(engine.get_physics_ticks_per_second());
    let scaled_tick = (tick * engine.get_time_scale()) as f32;

    let mut server = D::server_mut();
    let object = server.object(body.of_kind(Kind::Body)?)?;
    let (space, id) = (object.space(), object.id());
    require(!space.is_none(), "the body is in no space")?;
    let is_active = server.active_spaces().contains(&space);
    let space = server.space_mut(space)?;
    space.settle();
    // A game that has stopped time to let its player aim wants the path at the usual pace.
    let dt = if is_active { scaled_tick } else { space.world().last_dt() };
    let throw =
        Throw { from, velocity, steps: steps as usize, dt: if dt > STOPPED_TIME { dt } else { tick as f32 } };
    Ok(space.world().predict_path(id, &throw, &executor)?)
}

macro_rules! functions {
    ($Class:ident, $D:ident, $Transform:ident, $Vector:ident, $Vectors:ident) => {
        #[godot_api(secondary)]
        impl $Class {
            /// Runs one whole physics tick of an inactive space: bodies move, nodes sync, `_integrate_forces`
            /// runs and signals fire. `_physics_process` does not run. Returns `ERR_UNCONFIGURED` for an
            /// active space, `ERR_BUSY` from inside a physics callback, and `ERR_INVALID_PARAMETER` for a
            /// negative or NaN `delta`. Needs Impetus.
            #[func]
            fn space_step(space: Rid, delta: f32) -> Error {
                code_of::<Self>("space_step", step::<$D>(Bridge::import(space), delta))
            }

            /// Saves all that decides a space's future, but no shapes or parameters such as mass. Returns
            /// `null` after an error. Needs Impetus.
            #[func]
            fn space_save(space: Rid) -> Option<Gd<ImpetusSnapshot>> {
                reported::<Self, _>(None, "space_save", save::<$D>(Bridge::import(space)))
                    .map(ImpetusSnapshot::create::<$D>)
            }

            /// Puts a space and its nodes back as they were, so that the same steps give the same bits.
            /// If bodies, areas or joints were added or freed since the save, a `strict` restore returns
            /// `ERR_DOES_NOT_EXIST`, names them and changes nothing. Otherwise freed ones are skipped, and new ones go on
            /// as they are. Needs Impetus.
            #[func]
            fn space_restore(
                space: Rid,
                snapshot: Option<Gd<ImpetusSnapshot>>,
                #[opt(default = true)] strict: bool,
            ) -> Error {
                code_of::<Self>("space_restore", restore::<$D>(Bridge::import(space), snapshot, strict))
            }

            /// A digest of every pose, velocity, sleep state and broken joint in a space, to the bit. Peers
            /// compare it to notice a desync. Needs Impetus.
            #[func]
            fn space_get_hash(space: Rid) -> i64 {
                reported::<Self, _>(None, "space_get_hash", hash::<$D>(Bridge::import(space)))
                    .unwrap_or_default()
            }

            /// Makes a body or an area dormant, or brings it back awake. A dormant one stays in its space and in
            /// snapshots, but meets nothing, does not move and is no part of the hash. Its joints do nothing
            /// meanwhile. Needs Impetus.
            #[func]
            fn body_set_dormant(body: Rid, dormant: bool) {
                reported::<Self, _>(
                    None,
                    "body_set_dormant",
                    set_dormant::<$D>(Bridge::import(body), dormant),
                );
            }

            /// Whether a body or an area is dormant. Needs Impetus.
            #[func]
            fn body_is_dormant(body: Rid) -> bool {
                reported::<Self, _>(None, "body_is_dormant", is_dormant::<$D>(Bridge::import(body)))
                    .unwrap_or_default()
            }

            /// Throws a copy of a body from `from` through a world held still, with gravity, damping,
            /// attractors and bounces, and returns its origin after each of `steps` ticks. It fires no
            /// callback and changes nothing. The body may be frozen. Needs Impetus.
            #[func]
            fn body_predict_path(body: Rid, from: $Transform, velocity: $Vector, steps: i64) -> $Vectors {
                let path = predict::<$D>(
                    Bridge::import(body),
                    Bridge::import(from),
                    Bridge::import(velocity),
                    steps,
                );
                reported::<Self, _>(None, "body_predict_path", path)
                    .into_iter()
                    .flatten()
                    .map(Bridge::export)
                    .collect()
            }
        }
    };
}

functions!(Impetus2D, D2, Transform2D, Vector2, PackedVector2Array);
functions!(Impetus3D, D3, Transform3D, Vector3, PackedVector3Array);
