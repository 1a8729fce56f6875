//! Who is in control of a body or a skeleton: its animation, or physics.
//!
//! A weight runs from 0, animated, to 1, limp. A part turns dynamic as soon as it or anything that it hangs
//! from has a weight, and stays so until it is back on its target.

use impetus_geometry::{Dimension, Linear, Rotation, WorldPose};

use crate::trail::Trail;

/// Radians within which a part counts as back.
const SNAP_ANGLE: f32 = 2.0 * std::f32::consts::PI / 180.0;
/// Seconds after the end of the ramps at which a part that is still away is reported.
const PATIENCE: f32 = 1.0;
/// Seconds. Summed step lengths fall just short of the time that they add up to.
const ROUNDING: f32 = 1e-4;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Weight {
    pub value: f32,
    pub ramp: Option<Ramp>,
}

/// A steady fall to zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ramp {
    pub from: f32,
    pub elapsed: f32,
}

impl Weight {
    pub fn steady(value: f32) -> Self {
        Self { value, ramp: None }
    }

    fn fall_from_at_least(&mut self, least: f32) {
        let from = self.value.max(least);
        *self = Self { value: from, ramp: Some(Ramp { from, elapsed: 0.0 }) };
    }

    fn advance(&mut self, dt: f32, recovery_time: f32) {
        if let Some(ramp) = &mut self.ramp {
            ramp.elapsed += dt;
            if ramp.elapsed + ROUNDING < recovery_time {
                self.value = ramp.from * (1.0 - ramp.elapsed / recovery_time);
            } else {
                *self = Self::default();
            }
        }
    }
}

/// A body, or a bone with or without one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BlendPart<D: Dimension> {
    /// The part with a body that it hangs from.
    pub parent: Option<usize>,
    pub weight: Weight,
    pub is_dynamic: bool,
    pub trail: Trail<D>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Recovered,
    Blocked,
}

/// All that steps change.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Blend<D: Dimension> {
    /// The least weight of every part.
    pub weight: Weight,
    pub parts: Vec<BlendPart<D>>,
    /// Whether hits start no recovery.
    pub is_limp: bool,
    /// Whether a recovery has yet to be announced.
    pub is_recovering: bool,
    /// Seconds for which parts have been away with nothing to keep them there.
    pub waited: f32,
    pub is_blocked: bool,
}

impl<D: Dimension> Blend<D> {
    pub fn set_weight(&mut self, weight: f32) {
        self.weight = Weight::steady(weight);
        self.is_limp &= weight == 1.0;
        self.loosen();
    }

    pub fn set_part_weights(&mut self, parts: &[usize], weight: f32) {
        parts.iter().for_each(|&part| self.parts[part].weight = Weight::steady(weight));
        self.loosen();
    }

    pub fn go_limp(&mut self) {
        self.is_limp = true;
        self.set_weight(1.0);
    }

    pub fn recover(&mut self) {
        (self.is_limp, self.is_recovering, self.is_blocked) = (false, true, false);
        self.weights_mut()
            .filter(|weight| weight.value > 0.0)
            .for_each(|weight| weight.fall_from_at_least(0.0));
        self.waited = 0.0;
    }

    /// Raises the weights of a whole subtree, or else the common one, and lets them fall again.
    pub fn hit(&mut self, subtree: Option<&[usize]>, weight: f32) {
        if self.is_limp {
            return;
        }
        match subtree {
            Some(parts) => parts.iter().for_each(|&part| self.parts[part].weight.fall_from_at_least(weight)),
            None => self.weight.fall_from_at_least(weight),
        }
        (self.is_recovering, self.is_blocked, self.waited) = (true, false, 0.0);
        self.loosen();
    }

    /// Whether physics has no say, so that a step has nothing to do here.
    pub fn is_idle(&self) -> bool {
        !self.is_recovering && self.parts.iter().all(|part| !part.is_dynamic)
    }

    pub fn weight_of(&self, part: usize) -> f32 {
        self.weight.value.max(self.parts[part].weight.value)
    }

    /// The greatest weight between a part and the root: it is held in place no more firmly than that.
    pub fn looseness(&self, part: usize) -> f32 {
        self.path_to_root(part).map(|part| self.weight_of(part)).fold(0.0, f32::max)
    }

    /// A part and all that it hangs from.
    pub fn path_to_root(&self, part: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(part), |&part| self.parts[part].parent)
    }

    /// Before a step.
    pub fn advance(&mut self, dt: f32, recovery_time: f32) {
        let is_waiting = !self.is_ramping() && self.returning().next().is_some();
        (self.waited, self.is_blocked) =
            if is_waiting { (self.waited + dt, self.is_blocked) } else { (0.0, false) };
        self.weights_mut().for_each(|weight| weight.advance(dt, recovery_time));
    }

    /// After a step: hands the returning parts to the animation, once all of them are back. `pose_of` is
    /// `None` for a part without a body.
    pub fn settle(
        &mut self,
        snap_distance: f32,
        pose_of: impl Fn(usize) -> Option<WorldPose<D>>,
    ) -> Option<Event> {
        let is_back = |part: usize| {
            pose_of(part).is_none_or(|pose| {
                self.parts[part].trail.pose.is_some_and(|target| {
                    (pose.position - target.position).length() <= snap_distance
                        && (pose.rotation * target.rotation.inverse()).to_turn().length() <= SNAP_ANGLE
                })
            })
        };
        if !self.returning().all(is_back) {
            let is_news =
                self.waited + ROUNDING >= PATIENCE && !std::mem::replace(&mut self.is_blocked, true);
            return is_news.then_some(Event::Blocked);
        }
        while let Some(part) = { self.returning().next() } {
            (self.parts[part].is_dynamic, self.is_recovering) = (false, true);
        }
        let is_over = !self.is_ramping() && self.weight.value == 0.0;
        (is_over && std::mem::take(&mut self.is_recovering)).then_some(Event::Recovered)
    }

    /// Marks the parts that a weight or a ramp has just set free.
    pub fn loosen(&mut self) {
        for part in 0..self.parts.len() {
            self.parts[part].is_dynamic |= self.is_kept_loose(part);
        }
    }

    fn is_kept_loose(&self, part: usize) -> bool {
        let keeps = |weight: &Weight| weight.value > 0.0 || weight.ramp.is_some();
        keeps(&self.weight) || self.path_to_root(part).any(|part| keeps(&self.parts[part].weight))
    }

    fn returning(&self) -> impl Iterator<Item = usize> {
        (0..self.parts.len()).filter(|&part| self.parts[part].is_dynamic && !self.is_kept_loose(part))
    }

    fn is_ramping(&self) -> bool {
        self.weight.ramp.is_some() || self.parts.iter().any(|part| part.weight.ramp.is_some())
    }

    fn weights_mut(&mut self) -> impl Iterator<Item = &mut Weight> {
        std::iter::once(&mut self.weight).chain(self.parts.iter_mut().map(|part| &mut part.weight))
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec2;
    use impetus_geometry::D2;

    use super::*;

    /// A root, its child and its grandchild, whose targets are at the origin.
    fn chain() -> Blend<D2> {
        let trail = Trail { pose: Some(WorldPose::IDENTITY), ..Trail::default() };
        let parts =
            [None, Some(0), Some(1)].map(|parent| BlendPart { parent, trail, ..BlendPart::default() });
        Blend { parts: parts.into(), ..Blend::default() }
    }

    /// The events of some steps of 0.1 s, each with its step's number, while all parts are at `x`.
    fn run(blend: &mut Blend<D2>, steps: u32, x: f32) -> Vec<(u32, Event)> {
        let step = |step| {
            blend.advance(0.1, 0.5);
            Some((step, blend.settle(0.02, |_| Some(WorldPose::at(Vec2::X * x)))?))
        };
        (1..=steps).filter_map(step).collect()
    }

    #[test]
    fn a_part_that_stays_away_is_reported_once_a_second_after_its_ramp() {
        let mut blend = chain();
        blend.hit(Some(&[1, 2]), 0.7);
        assert_eq!(run(&mut blend, 40, 1.0), [(15, Event::Blocked)]);
        assert_eq!(run(&mut blend, 5, 0.0), [(1, Event::Recovered)]);
        assert!(blend.is_idle());
    }

    #[test]
    fn a_weight_frees_all_that_hangs_below_it() {
        let mut blend = chain();
        blend.set_part_weights(&[1], 0.4);
        assert_eq!(run(&mut blend, 20, 0.0), []);
        assert_eq!(blend.parts.iter().map(|part| part.is_dynamic).collect::<Vec<_>>(), [false, true, true]);
        assert_eq!((blend.weight_of(2), blend.looseness(2)), (0.0, 0.4));
    }

    #[test]
    fn a_copy_repeats_its_future() {
        let mut blend = chain();
        blend.go_limp();
        blend.recover();
        run(&mut blend, 2, 0.0);
        let mut copy = blend.clone();
        assert_eq!(run(&mut blend, 9, 0.0), [(3, Event::Recovered)]);
        assert_eq!((run(&mut copy, 9, 0.0), copy), (vec![(3, Event::Recovered)], blend));
    }
}
