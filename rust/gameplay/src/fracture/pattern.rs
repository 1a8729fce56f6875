//! The pieces of a body, and which of them hold on to each other.

use std::ops::ControlFlow;

use impetus_geometry::{Aabb, Dimension, Linear, Placed, Pose, Ray, Reach, Rotation, Shape, StaticTree};

/// Of the smaller one's diagonal: the widest gap between two parts that are joined. Modelled pieces have gaps.
const JOINT: f32 = 0.03;

/// A convex shape, in the frame of the whole body.
#[derive(Clone, Debug)]
pub struct Part<D: Dimension> {
    pub shape: D::Shape,
    pub pose: Pose<D>,
}

impl<D: Dimension> Part<D> {
    pub fn placed(&self) -> Placed<'_, D> {
        Placed { shape: &self.shape, pose: self.pose }
    }

    pub fn bounds(&self) -> Aabb<D> {
        self.shape.bounds(&self.pose)
    }
}

/// What becomes one body.
#[derive(Clone, Debug)]
pub struct Piece<D: Dimension> {
    pub parts: Vec<Part<D>>,
    pub volume: f32,
    pub centre: D::Vector,
    pub bounds: Aabb<D>,
    /// The pieces that it touches.
    pub bonds: Vec<usize>,
}

impl<D: Dimension> Piece<D> {
    /// Zero inside.
    pub fn distance_to(&self, point: D::Vector) -> f32 {
        let nearest = |part: &Part<D>| part.shape.nearest_point(part.pose.untransform_point(point), f32::MAX);
        self.parts.iter().filter_map(nearest).map(|nearest| nearest.distance).fold(f32::INFINITY, f32::min)
    }

    /// How far it reaches along a unit vector.
    pub fn extent(&self, direction: D::Vector) -> f32 {
        let furthest = |part: &Part<D>| {
            let point = part.shape.support(0, part.pose.rotation.unrotate(direction))?;
            Some(part.pose.transform_point(point).dot(direction))
        };
        self.parts.iter().filter_map(furthest).fold(f32::NEG_INFINITY, f32::max)
    }

    pub(super) fn blocks(&self, origin: D::Vector, motion: D::Vector) -> bool {
        self.bounds.overlaps(&Aabb::new(origin, origin).swept(motion))
            && self.parts.iter().any(|Part { shape, pose }| {
                let (origin, motion) = (pose.untransform_point(origin), pose.rotation.unrotate(motion));
                shape.cast_ray(&Ray { origin, motion, max_fraction: 1.0, hit_back_faces: false }).is_some()
            })
    }
}

#[derive(Clone, Debug)]
pub struct Pattern<D: Dimension> {
    pub pieces: Vec<Piece<D>>,
}

impl<D: Dimension> Pattern<D> {
    /// Each part comes with the index of its piece. Every piece must have a volume.
    pub fn of(parts: Vec<(usize, Part<D>)>) -> Self {
        let touching = touching(&parts.iter().map(|(_, part)| part).collect::<Vec<_>>(), |_, _| None);
        Self::bonded(parts, &touching)
    }

    pub(super) fn bonded(parts: Vec<(usize, Part<D>)>, touching: &[[usize; 2]]) -> Self {
        let count = parts.iter().map(|&(piece, _)| piece + 1).max().unwrap_or(0);
        let blank = Piece {
            parts: Vec::new(),
            volume: 0.0,
            centre: D::Vector::ZERO,
            bounds: Aabb::empty(),
            bonds: Vec::new(),
        };
        let mut pieces: Vec<Piece<D>> = vec![blank; count];
        for [a, b] in touching.iter().map(|pair| pair.map(|part| parts[part].0)) {
            if a != b && !pieces[a].bonds.contains(&b) {
                pieces[a].bonds.push(b);
                pieces[b].bonds.push(a);
            }
        }
        for (piece, part) in parts {
            let (piece, mass) = (&mut pieces[piece], part.shape.mass_properties());
            piece.volume += mass.volume;
            if piece.volume > 0.0 {
                piece.centre +=
                    (part.pose.transform_point(mass.centre) - piece.centre) * (mass.volume / piece.volume);
            }
            piece.bounds = piece.bounds.union(&part.bounds());
            piece.parts.push(part);
        }
        Self { pieces }
    }

    pub fn bounds(&self) -> Aabb<D> {
        self.pieces.iter().fold(Aabb::empty(), |all, piece| all.union(&piece.bounds))
    }

    pub fn volume(&self) -> f32 {
        self.pieces.iter().map(|piece| piece.volume).sum()
    }

    /// Of the pieces that are held; `None` if there are none.
    pub fn volume_and_centre(&self, held: &[bool]) -> Option<(f32, D::Vector)> {
        let held = self.pieces.iter().zip(held).filter(|(_, held)| **held);
        let (volume, moment) = held.fold((0.0, D::Vector::ZERO), |(volume, moment), (piece, _)| {
            (volume + piece.volume, moment + piece.centre * piece.volume)
        });
        (volume > 0.0).then(|| (volume, moment / volume))
    }
}

/// The pairs of parts that touch or all but touch, in order. `known` may spare the test of two.
pub(super) fn touching<D: Dimension>(
    parts: &[&Part<D>],
    known: impl Fn(usize, usize) -> Option<bool>,
) -> Vec<[usize; 2]> {
    let bounds: Vec<Aabb<D>> = parts.iter().map(|part| part.bounds()).collect();
    let gap = |part: usize| 2.0 * JOINT * bounds[part].half_extents().length();
    let (tree, mut pairs) = (StaticTree::new(&bounds), Vec::new());
    for a in 0..parts.len() {
        tree.query(&bounds[a].grown(gap(a)), |b| {
            let b = b as usize;
            let margin = gap(a).min(gap(b));
            let reach = Reach { margin, slop: 0.1 * margin };
            if a < b
                && known(a, b)
                    .unwrap_or_else(|| D::Shape::overlaps(&parts[a].placed(), &parts[b].placed(), reach))
            {
                pairs.push([a, b]);
            }
            ControlFlow::Continue(())
        });
    }
    pairs.sort_unstable();
    pairs
}
