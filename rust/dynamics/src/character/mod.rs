//! Motion tests: how far a body could move, and what would stop it. Characters are built on them.
//!
//! A test gathers the shapes near the path once. It then pushes the body out of any overlap, casts it, and
//! lists the contacts where it stops. Both the push and the cast leave the same small gap, the *skin*, so a
//! character at rest needs no push and does not tremble. All the work is in a frame with world axes at the
//! start of the motion.

mod brace;
mod cast;
mod feel;
mod gather;
mod ghosts;
mod mover;
mod one_way;
mod recover;
mod report;
mod rims;
mod shove;

use std::cell::RefCell;

use impetus_geometry::{D2, D3, Linear, WorldPoint, WorldTransform};

pub(crate) use self::brace::Press;
pub use self::brace::{Brace, Foothold, Jostle};
use self::gather::{MoverTouch, Obstacle};
use self::mover::Mover;
use self::recover::Recovery;
use crate::body::Body;
use crate::core::{BodyId, InputError, Mechanics};
use crate::query::{Fractions, Queries, ShapeRef};

#[derive(Clone, Copy)]
pub struct MotionQuery<'a, D: Mechanics> {
    pub body: BodyId,
    /// Where the body starts, wherever the world has it.
    pub from: WorldTransform<D>,
    pub motion: D::Vector,
    /// Anything this near touches the body.
    pub margin: f32,
    /// Whether separation rays stop the motion, rather than only push the body back afterwards.
    pub rays_block: bool,
    /// Whether contacts that do not stop the motion count as a collision, if the body started in touch.
    pub reports_touching: bool,
    /// Whether another body counts. Asked only about those near the path, since asking the host is slow.
    pub accept: &'a dyn Fn(&Body<D>) -> bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MotionResult<D: Mechanics> {
    /// The push out of any overlap, and the part of the motion that was made.
    pub travel: D::Vector,
    pub remainder: D::Vector,
    pub fractions: Fractions,
    pub collided: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MotionContact<D: Mechanics> {
    pub target: ShapeRef,
    pub own_shape: u32,
    /// On the target, in the world.
    pub point: WorldPoint<D>,
    /// Out of the target.
    pub normal: D::Vector,
    /// Of the body grown by the margin.
    pub depth: f32,
}

/// Gives each dimension one compiled copy of the test, with scratch for each thread.
pub trait MotionTests: Mechanics {
    /// Changes nothing. `emit` gets the contact that stopped the body, and then the others, deepest first.
    fn test_motion(
        queries: Queries<Self>,
        query: &MotionQuery<Self>,
        emit: &mut dyn FnMut(&MotionContact<Self>),
    ) -> Result<MotionResult<Self>, InputError>;
}

macro_rules! motion_tests {
    ($($dimension:ty),*) => {$(
        impl MotionTests for $dimension {
            #[inline(never)]
            fn test_motion(
                queries: Queries<Self>,
                query: &MotionQuery<Self>,
                emit: &mut dyn FnMut(&MotionContact<Self>),
            ) -> Result<MotionResult<Self>, InputError> {
                thread_local!(static SCRATCH: RefCell<MotionScratch<$dimension>> = RefCell::default());
                SCRATCH.with_borrow_mut(|scratch| run(queries, query, scratch, emit))
            }
        }
    )*};
}

motion_tests!(D2, D3);

#[derive(Default)]
struct MotionScratch<D: Mechanics> {
    /// In their order of entry.
    obstacles: Vec<Obstacle<D>>,
    /// What is near the body at the last place searched, deepest first.
    touches: Vec<MoverTouch<D>>,
    /// The surfaces that the body has run along, which hide the ghost contacts ahead.
    covers: Vec<MoverTouch<D>>,
}

fn run<D: Mechanics>(
    queries: Queries<D>,
    query: &MotionQuery<D>,
    scratch: &mut MotionScratch<D>,
    emit: &mut dyn FnMut(&MotionContact<D>),
) -> Result<MotionResult<D>, InputError> {
    let mover = Mover::new(queries.as_stepped(), query)?;
    let Recovery { offset: start, was_touching, deep_in } = mover.recover(scratch);
    let motion = query.motion;

    if let Some(stop) = mover.cast(start, scratch) {
        let remainder = motion * (1.0 - stop.fractions.safe);
        mover.report_stop(&stop.touch, remainder, scratch, emit);
        let travel = start + motion * stop.fractions.safe;
        return Ok(MotionResult { travel, remainder, fractions: stop.fractions, collided: true });
    }
    let travel = start + motion;
    let touches = query.reports_touching && was_touching && {
        mover.find_touches_unless_there(travel, scratch);
        mover.report_touching(scratch, emit)
    };
    let collided = touches || deep_in.inspect(|contact| emit(contact)).is_some();
    Ok(MotionResult { travel, remainder: D::Vector::ZERO, fractions: Fractions::MISS, collided })
}
