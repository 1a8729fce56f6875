//! Which pieces a blow frees, and how they leave. All is in the frame of the whole body.

use impetus_geometry::{CastHit, CastQuery, Dimension, Linear, Placed, Shape};

use super::{Part, Pattern};

/// Of the speed at the middle of a hole, what a piece at its edge has.
const EDGE_SPEED: f32 = 0.5;
/// Seconds for which a piece may pass through the side of its hole. In more, it would visibly fall into it.
const LONGEST_PASSAGE: f32 = 0.25;
/// The cosine above which two pieces leave by the same hole.
const SAME_WAY: f32 = 0.9;

#[derive(Clone, Debug)]
pub struct Blow<D: Dimension> {
    pub point: D::Vector,
    /// The impulse over the strength.
    pub overload: f32,
    /// It frees nothing further from the point.
    pub reach: f32,
    /// The pieces in the striker's way.
    pub path: Vec<usize>,
}

/// What keeps pieces from falling.
#[derive(Clone, Debug)]
pub struct Hold {
    /// By piece; empty if the body has no use for anchors.
    pub anchored: Vec<bool>,
    /// Whether the body can move, so that nothing but a bond keeps two pieces together.
    pub is_loose: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Release {
    /// By the blow itself, nearest first.
    pub struck: Vec<usize>,
    /// For want of a hold.
    pub fallen: Vec<usize>,
}

/// A piece's motion for each unit of speed at the middle of the blow.
#[derive(Clone, Copy, Debug)]
pub struct Throw<D: Dimension> {
    pub speed: f32,
    /// It spins by the cross product of the direction of flight and this.
    pub lean: D::Vector,
}

impl<D: Dimension> Pattern<D> {
    /// Frees pieces among those that are `held`. Without a blow, only those that have no hold.
    pub fn release(&self, held: &[bool], blow: Option<&Blow<D>>, hold: &Hold) -> Release {
        let struck = blow.map_or(Vec::new(), |blow| self.struck(held, blow, hold));
        let mut left = held.to_vec();
        struck.iter().for_each(|&piece| left[piece] = false);

        let mut islands = self.islands(left);
        let is_anchored = |island: &Vec<usize>| island.iter().any(|&piece| hold.anchors(piece));
        let volume = |island: &Vec<usize>| island.iter().map(|&piece| self.pieces[piece].volume).sum::<f32>();
        if hold.is_loose || hold.anchored.is_empty() {
            islands.sort_by(|a, b| is_anchored(a).cmp(&is_anchored(b)).then(volume(a).total_cmp(&volume(b))));
            islands.pop();
        } else {
            islands.retain(|island| !is_anchored(island));
        }
        Release { struck, fallen: islands.concat() }
    }

    fn struck(&self, held: &[bool], blow: &Blow<D>, hold: &Hold) -> Vec<usize> {
        // Some of a hard blow goes into speed, so the count grows more slowly than the impulse: as its power 3/4.
        let count = (blow.overload * blow.overload.sqrt()).sqrt().round() as usize;
        let candidates = (0..held.len()).filter(|&piece| held[piece]);
        let mut by_distance: Vec<_> =
            candidates.map(|piece| (self.pieces[piece].distance_to(blow.point), piece)).collect();
        by_distance.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut struck = Vec::new();
        for (rank, (distance, piece)) in by_distance.into_iter().enumerate() {
            let is_met = rank == 0 || blow.path.contains(&piece);
            if is_met || rank < count && distance <= blow.reach && !hold.anchors(piece) {
                struck.push(piece);
            }
        }
        struck
    }

    /// The pieces that a shape runs into as it moves, or that come within `slop` of one that stands still.
    pub fn path_of(&self, striker: &Placed<D>, motion: D::Vector, slop: f32) -> impl Iterator<Item = usize> {
        let reach = striker.shape.bounds(&striker.pose).swept(motion).grown(slop);
        let is_still = motion == D::Vector::ZERO;
        // The piece is the one that is cast, since the striker may be concave.
        let clearance = if is_still { slop } else { 0.0 };
        let query = CastQuery { motion: -motion, max_fraction: 1.0, clearance, tolerance: 0.25 * slop };
        let is_met = move |part: &Part<D>| {
            let mut is_met = false;
            D::Shape::cast(&part.placed(), striker, &query, &mut |hit: &CastHit<D>| {
                // What it only slides along is not in its way.
                is_met |= is_still || -hit.closest.normal.dot(motion) * (1.0 - hit.fraction) > slop;
                1.0
            });
            is_met
        };
        (0..self.pieces.len()).filter(move |&piece| {
            self.pieces[piece].bounds.overlaps(&reach) && self.pieces[piece].parts.iter().any(is_met)
        })
    }

    /// The sets of pieces that bonds join.
    fn islands(&self, mut left: Vec<bool>) -> Vec<Vec<usize>> {
        let mut islands = Vec::new();
        for first in 0..left.len() {
            let mut island = Vec::from_iter(std::mem::take(&mut left[first]).then_some(first));
            let mut visited = 0;
            while let Some(&piece) = island.get(visited) {
                island
                    .extend(self.pieces[piece].bonds.iter().filter(|&&next| std::mem::take(&mut left[next])));
                visited += 1;
            }
            islands.extend((visited > 0).then_some(island));
        }
        islands
    }

    /// How struck pieces fly: the middle ones lead, and those around turn outward.
    pub fn throws(&self, struck: &[usize], blow: &Blow<D>) -> Vec<Throw<D>> {
        let arm = |piece: usize| self.pieces[piece].centre - blow.point;
        let size = |piece: usize| self.pieces[piece].bounds.half_extents().length();
        let radius = struck.iter().map(|&piece| arm(piece).length() + size(piece)).fold(0.0, f32::max);
        let slope = (1.0 - EDGE_SPEED) / radius;
        let throw = |&piece: &usize| {
            let distance =
                if blow.path.contains(&piece) { 0.0 } else { self.pieces[piece].distance_to(blow.point) };
            Throw { speed: 1.0 - slope * distance, lean: arm(piece) * (slope / radius) }
        };
        struck.iter().map(throw).collect()
    }

    /// For struck pieces at their velocities, the seconds for which each should pass through the held ones.
    ///
    /// Cut faces fit without a gap and are seldom parallel, so pieces would jam in a hole where real stuff crumbles.
    /// They pass if the hole goes right through in their direction, and if they are quick about it.
    pub fn passages(&self, held: &[bool], struck: &[(usize, D::Vector)]) -> Vec<f32> {
        let length = 2.0 * self.bounds().half_extents().length();
        let fly = |&(piece, velocity): &(usize, D::Vector)| {
            let (own, direction) = (&self.pieces[piece], velocity.normalize_or_zero());
            let is_crossed = |&other: &usize| self.pieces[other].blocks(own.centre, direction * length);
            let crossed: Vec<usize> =
                (0..held.len()).filter(|_| direction != D::Vector::ZERO).filter(is_crossed).collect();
            let walls = crossed.iter().flat_map(|&other| &self.pieces[other].bonds);
            let far_side = walls.map(|&wall| self.pieces[wall].extent(direction)).reduce(f32::max);
            let time =
                far_side.map_or(f32::INFINITY, |far| (far + own.extent(-direction)) / velocity.length());
            (direction, time, crossed.iter().all(|&other| !held[other]))
        };
        let flights: Vec<_> = struck.iter().map(fly).collect();
        let passage = |&(direction, time, _): &(D::Vector, f32, bool)| {
            let is_through =
                flights.iter().any(|&(other, _, is_clear)| is_clear && other.dot(direction) > SAME_WAY);
            // One that is half way out is pushed out from there.
            if is_through && time <= 2.0 * LONGEST_PASSAGE { time.min(LONGEST_PASSAGE) } else { 0.0 }
        };
        flights.iter().map(passage).collect()
    }
}

impl Hold {
    fn anchors(&self, piece: usize) -> bool {
        self.anchored.get(piece) == Some(&true)
    }
}
