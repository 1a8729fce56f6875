//! The records that a batch of joints is made from, and that its results go to.
#![allow(unsafe_code)]

use impetus_base::{Isa, LANES, Lanes};
use impetus_geometry::{HAS_DOUBLES, Linear, Locale, WorldPoint};

use super::row::Row;
use crate::body::State;
use crate::core::{Mechanics, Twist, Twists, WideLinear, from_quad, to_quad};
use crate::joint::{Detail, JointState, Parts, ROWS, Spec};
use crate::solver::batch::Records;
use crate::solver::group::Lane;

/// What stands in for empty lanes, and for the world.
pub(super) struct Blanks<D: Mechanics>(Spec<D>, JointState<D>, State<D>);

impl<D: Mechanics> Blanks<D> {
    #[inline(always)]
    pub fn new() -> Self {
        Self(Spec::idle(), JointState::default(), State::default())
    }
}

pub(super) struct Sources<'a, D: Mechanics> {
    pub specs: [&'a Spec<D>; LANES],
    pub states: [&'a JointState<D>; LANES],
    ends: [[&'a State<D>; LANES]; 2],
    world: &'a State<D>,
}

impl<'a, D: Mechanics> Sources<'a, D> {
    /// Only in the pass that prepares.
    #[inline(always)]
    pub fn gather(
        Blanks(idle, unloaded, world): &'a Blanks<D>,
        lanes: &[Lane; LANES],
        records: &'a Records<D>,
    ) -> Self {
        let (mut specs, mut states, mut ends) = ([idle; LANES], [unloaded; LANES], [[world; LANES]; 2]);
        for (index, lane) in lanes.iter().enumerate().filter(|(_, lane)| !lane.is_empty()) {
            let id = lane.source as usize;
            // SAFETY: no state is written in this pass.
            (specs[index], states[index]) = (&records.specs[id], unsafe { records.states.get(id) });
            for side in 0..2 {
                if let Some(body) = records.bodies.records().get(records.headers[id].bodies[side].index()) {
                    ends[side][index] = &body.state;
                }
            }
        }
        Self { specs, states, ends, world }
    }

    #[inline(always)]
    fn centre(&self, side: usize, lane: usize) -> WorldPoint<D> {
        let end = self.ends[side][lane];
        let is_world = HAS_DOUBLES && std::ptr::eq(end, self.world);
        if is_world { self.specs[lane].locale.world(D::Vector::ZERO) } else { end.centre }
    }

    /// One point for each lane, in a frame near that lane's joint.
    #[inline(always)]
    pub fn locals<I: Isa>(&self, point: impl Fn(usize) -> WorldPoint<D>) -> D::Vectors<I> {
        let lanes: [&usize; LANES] = [&0, &1, &2, &3, &4, &5, &6, &7];
        WideLinear::gather(&lanes, |&lane| Locale::<D>::near(self.centre(1, lane)).local(point(lane)))
    }

    /// One body's centre, what rounding took from that, and its arm in world axes; and its rotation.
    #[inline(always)]
    pub fn end<I: Isa>(&self, side: usize) -> ([D::Vectors<I>; 3], D::Rotations<I>) {
        let bodies = &self.ends[side];
        let rotation = gather_rotations::<D, I, _>(bodies, |body| &body.rotation);
        let arm = D::wide_rotate(rotation, WideLinear::gather(&self.specs, |spec| spec.arms[side]));
        let (centre, error) = (
            self.locals::<I>(|lane| self.centre(side, lane)),
            WideLinear::gather(bodies, |body| body.centre_error),
        );
        ([centre, error, arm], rotation)
    }

    /// In its body's axes.
    #[inline(always)]
    pub fn frame<I: Isa>(&self, side: usize) -> D::Rotations<I> {
        gather_rotations::<D, I, _>(&self.specs, |spec| &spec.rotations[side])
    }
}

#[inline(always)]
fn gather_rotations<D: Mechanics, I: Isa, T>(
    records: &[&T; LANES],
    field: impl Fn(&T) -> &D::Rotation,
) -> D::Rotations<I> {
    let quad = |record: &T| to_quad(bytemuck::cast_slice(std::slice::from_ref(field(record))));
    WideLinear::from_columns(Lanes::gather(records, quad))
}

/// What `own` finds in each lane's detail. Only in the pass that prepares.
#[inline(always)]
pub(super) fn gather_details<'a, D: Mechanics, T>(
    (lanes, records): (&[Lane; LANES], &'a Records<D>),
    blank: &'a T,
    own: impl Fn(&'a Detail<D>) -> Option<&'a T>,
) -> [&'a T; LANES] {
    let mut details = [blank; LANES];
    for (index, lane) in lanes.iter().enumerate().filter(|(_, lane)| !lane.is_empty()) {
        // SAFETY: no detail is written in this pass.
        details[index] = own(unsafe { records.details.get(lane.source as usize) }).unwrap_or(blank);
    }
    details
}

/// Lets `write` change each lane's detail. Only in the pass that stores.
#[inline(always)]
pub(super) fn store_details<D: Mechanics>(
    (lanes, records): (&[Lane; LANES], &Records<D>),
    write: impl Fn(usize, &mut Detail<D>),
) {
    for (index, lane) in lanes.iter().enumerate().filter(|(_, lane)| !lane.is_empty()) {
        // SAFETY: no other lane names the joint.
        write(index, unsafe { records.details.get_mut(lane.source as usize) });
    }
}

/// Stores each lane's rows, load and tension, the last two given as impulses. `write` adds the rest, of which
/// `size` must be finite only if all of it is. Only in the pass that stores.
#[inline(always)]
pub(super) fn store_states<D: Mechanics, I: Isa>(
    (lanes, records): (&[Lane; LANES], &Records<D>),
    (rows, parts): (&[Row<I>], Parts),
    (load, tension, mut size): (Twists<D, I>, Lanes<I>, Lanes<I>),
    write: impl Fn(usize, &mut JointState<D>),
) {
    let to_force = Lanes::splat(records.context.inverse_dt);
    let (forces, torques) = ((load.linear * to_force).to_quads(), (load.angular * to_force).to_quads());
    let (tension, mut results) = (tension * to_force, [[[0.0; 4]; LANES]; ROWS]);
    for index in parts.rows() {
        let own;
        (results[index], own) = rows[index].results(to_force);
        size += own;
    }
    for (index, lane) in lanes.iter().enumerate().filter(|(_, lane)| !lane.is_empty()) {
        // SAFETY: no other lane names the joint.
        let state = unsafe { records.states.get_mut(lane.source as usize) };
        state.load = Twist::new(from_quad(&forces[index]), from_quad(&torques[index]));
        state.tension = state.tension.followed_by(tension.lane(index));
        for row in parts.rows() {
            state.rows[row] = from_quad(&results[row][index]);
        }
        write(index, state);
        // A NaN must not outlive its step.
        let squared = state.load.linear.length_squared() + state.load.angular.length_squared();
        if !(squared + state.tension.last + size.lane(index)).is_finite() {
            *state = JointState::default();
        }
    }
}
