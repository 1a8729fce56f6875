//! Answers a character's motion tests in the world's stead. Godot has no setter for `is_on_floor()` and its kin,
//! so this is the way to give them values: the node works them out from whatever its tests return.

use std::any::Any;
use std::cell::Cell;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use impetus_base::FastMap;
use impetus_geometry::{Dimension, Position, Vector};
use impetus_server::Handle;
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::motion::{Collision, MotionCall};
use crate::bridge::Exact;

/// The outcome of a motion test. Without collisions it is a miss.
#[derive(Clone, Default)]
pub struct Answer<D: Dimension> {
    pub travel: Exact<D>,
    pub remainder: Exact<D>,
    pub collisions: SmallVec<[Collision<D>; 2]>,
}

type Script<D> = Box<dyn FnMut(&MotionCall<D>) -> Option<Answer<D>>>;

/// How many threads have a script, which spares all other tests a look.
static SCRIPTED: AtomicU64 = AtomicU64::new(0);

thread_local!(static SCRIPT: Cell<Option<Box<dyn Any>>> = const { Cell::new(None) });

/// While `run` lasts, `script` gets this thread's motion tests first. It leaves one to the world by returning
/// `None`. No lock is held meanwhile, so it may call anything.
pub fn with_answers<D: Dimension, R>(
    script: impl FnMut(&MotionCall<D>) -> Option<Answer<D>> + 'static,
    run: impl FnOnce() -> R,
) -> R {
    struct Outer(Option<Box<dyn Any>>);
    impl Drop for Outer {
        fn drop(&mut self) {
            SCRIPT.set(self.0.take());
            SCRIPTED.fetch_sub(1, Ordering::Relaxed);
        }
    }
    SCRIPTED.fetch_add(1, Ordering::Relaxed);
    let _outer = Outer(SCRIPT.replace(Some(Box::new(Box::new(script) as Script<D>))));
    run()
}

#[inline]
pub(super) fn answer<D: Dimension>(call: &MotionCall<D>) -> Option<Answer<D>> {
    if SCRIPTED.load(Ordering::Relaxed) == 0 {
        return None;
    }
    let mut script = SCRIPT.take()?;
    let answer = script.downcast_mut::<Script<D>>().and_then(|script| script(call));
    SCRIPT.set(Some(script));
    answer
}

thread_local!(static PAST_MASK: Cell<Option<u32>> = const { Cell::new(None) });

/// While `run` lasts, a character with this `mask` meets colliders of the past. They may since have left their space
/// or its layers, and it must take them for its platform all the same.
pub fn with_past_colliders<R>(mask: u32, run: impl FnOnce() -> R) -> R {
    struct Outer(Option<u32>);
    impl Drop for Outer {
        fn drop(&mut self) {
            PAST_MASK.set(self.0);
        }
    }
    let _outer = Outer(PAST_MASK.replace(Some(mask)));
    run()
}

pub(super) fn meets_past_colliders() -> bool {
    PAST_MASK.get().is_some()
}

/// The layers of a body, as a character that has just met it must see them.
pub(super) fn layers_when_met(now: u32) -> u32 {
    now | PAST_MASK.get().filter(|mask| now & mask == 0).unwrap_or_default()
}

/// A snap finds at most four collisions, and a move may try a snap before it makes one.
const REMEMBERED_FLOORS: usize = 8;

/// A floor that a character has snapped to. The node rides it, but does not tell which it is.
#[derive(Clone, Copy, Default)]
struct Floor {
    collider: Handle,
    normal: [f64; 3],
    velocity: [f64; 3],
    /// The point of the last collision before the snap.
    after: [f64; 3],
}

#[derive(Default)]
struct Floors {
    /// Newest first.
    by_body: FastMap<Handle, [Floor; REMEMBERED_FLOORS]>,
    /// The size at which freed bodies are cleared out.
    limit: usize,
}

static FLOORS: LazyLock<Mutex<Floors>> = LazyLock::new(Mutex::default);

thread_local!(static LAST_POINT: Cell<[f64; 3]> = const { Cell::new([0.0; 3]) });

/// For each collision of a motion test, with its index. `exists` is asked only about bodies of this dimension.
#[inline]
pub(super) fn note<D: Dimension>(
    call: &MotionCall<D>,
    index: usize,
    hit: &Collision<D>,
    exists: impl Fn(Handle) -> bool,
) {
    if call.rays_block && call.reports_touching {
        note_floor(call.body, hit, exists);
    } else if index == 0 {
        LAST_POINT.set(hit.point.coordinates());
    }
}

fn note_floor<D: Dimension>(body: Handle, floor: &Collision<D>, exists: impl Fn(Handle) -> bool) {
    let Floors { by_body, limit } = &mut *FLOORS.lock();
    if by_body.len() > *limit {
        by_body.retain(|&other, _| other.axes() != D::AXES || exists(other));
        *limit = 2 * by_body.len() + 1;
    }
    let floors = by_body.entry(body).or_default();
    floors.rotate_right(1);
    floors[0] = Floor {
        collider: Handle(floor.collider),
        normal: floor.normal.coordinates(),
        velocity: floor.velocity.coordinates(),
        after: LAST_POINT.get(),
    };
}

/// The body that a character last snapped to with this normal. The snap came after so many of the collisions at
/// `points`. Also tells whether that body had this `velocity` there.
pub fn floor_of<V: Vector>(
    body: Handle,
    [normal, velocity]: [V; 2],
    points: &[impl Position<V>],
) -> Option<(Handle, usize, bool)> {
    let floors = *FLOORS.lock().by_body.get(&body)?;
    let floor = floors.into_iter().find(|floor| floor.normal == normal.coordinates())?;
    let last = points.iter().rposition(|&point| point.coordinates() == floor.after);
    Some((
        floor.collider,
        last.map_or(points.len(), |last| last + 1),
        floor.velocity == velocity.coordinates(),
    ))
}
