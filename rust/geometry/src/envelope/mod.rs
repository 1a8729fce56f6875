//! The outer surface of a group of shapes, which is all that a fluid meets of them.
//!
//! Each face is cut where another solid crosses it, and the pieces that are buried are dropped. What is left is closed.

mod columns;
mod face;
mod solid;

use std::ops::ControlFlow;

pub use self::face::Face;
use self::solid::{Effort, Solid};
use crate::{
    Aabb, Dimension, FacetSink, Immersion, Linear, Placed, Pose, Shape, ShapeKind, StaticTree, Vector,
    Waterline,
};

/// Of the group's size: the distance within which two faces count as one. Faces that are just so far apart may be judged
/// unlike, which leaves a hole, and then the next is tried.
const TOLERANCES: [f32; 3] = [1e-5, 1e-4, 1e-6];
/// The share of the surface that a hole may have.
const MOST_LEAK: f32 = 2e-4;

/// Comparisons of two faces, beyond those that each face brings. Faces that all cross each other make pieces by the cube.
const EFFORT: usize = 1 << 21;

/// The closed surface of one shape.
#[derive(Clone, Debug, Default)]
pub struct Outline<D: Dimension> {
    pub faces: Vec<Face<D>>,
    /// What closes the gaps of a concave shape.
    pub lids: Vec<Face<D>>,
}

#[derive(Debug)]
pub struct Envelope<D: Dimension> {
    /// The convex shapes of which nothing is buried. They stay exact, where faces would make a round one angular.
    whole: Vec<(D::Shape, Pose<D>)>,
    /// Of all the others.
    faces: Vec<Face<D>>,
    bounds: Aabb<D>,
    volume: f32,
}

impl<D: Dimension> Envelope<D> {
    /// `None` if the shapes are convex and apart, and so their own envelope.
    pub fn of(shapes: &[Placed<D>]) -> Option<Self> {
        let has_inside =
            |own: &&Placed<D>| matches!(own.shape.kind(), ShapeKind::Convex | ShapeKind::Concave);
        let shapes = Vec::from_iter(shapes.iter().filter(has_inside).cloned());
        let bounds = shapes.iter().fold(Aabb::empty(), |all, own| all.union(&own.shape.bounds(&own.pose)));
        let size = bounds.min.abs().max(bounds.max.abs()).max_element();
        let mut best = None::<(f32, Self)>;
        for tolerance in TOLERANCES {
            let effort = Effort { tolerance: tolerance * size, left: EFFORT.into() };
            let Some(envelope) = Self::merged(&shapes, bounds, &effort) else { break };
            let leak = envelope.leak();
            best = best.filter(|best| best.0 <= leak).or(Some((leak, envelope)));
            if leak <= MOST_LEAK {
                break;
            }
        }
        let envelope = best
            .map_or_else(|| Self::sampled(&shapes, bounds, TOLERANCES[0] * size), |(_, envelope)| envelope);
        (envelope.whole.len() < shapes.len()).then_some(envelope)
    }

    /// `None` if the effort does not suffice.
    fn merged(shapes: &[Placed<D>], bounds: Aabb<D>, effort: &Effort) -> Option<Self> {
        let solids = Vec::from_iter(shapes.iter().map(|own| Solid::of(own, effort)));
        let tree = StaticTree::new(&Vec::from_iter(solids.iter().map(Solid::bounds)));
        let (mut whole, mut faces) = (Vec::new(), Vec::new());
        for (index, (solid, placed)) in (0..).zip(solids.iter().zip(shapes)) {
            let (first, mut is_whole) = (faces.len(), placed.shape.kind() == ShapeKind::Convex);
            for face in solid.faces() {
                let mut pieces = vec![face.clone()];
                tree.query(&face.bounds().grown(effort.tolerance), |other| {
                    if other != index {
                        is_whole &= !solids[other as usize].bury(&mut pieces, other < index);
                    }
                    if pieces.is_empty() || !effort.spend(1) {
                        ControlFlow::Break(())
                    } else {
                        ControlFlow::Continue(())
                    }
                });
                faces.extend(pieces.iter().flat_map(Face::in_small_pieces));
            }
            if is_whole {
                faces.truncate(first);
                whole.push((placed.shape.clone(), placed.pose));
            }
        }
        effort.spend(0).then(|| Self::new(whole, faces, bounds, effort.tolerance))
    }

    fn sampled(shapes: &[Placed<D>], bounds: Aabb<D>, tolerance: f32) -> Self {
        Self::new(Vec::new(), columns::faces_of(shapes, bounds, tolerance), bounds, tolerance)
    }

    fn new(whole: Vec<(D::Shape, Pose<D>)>, faces: Vec<Face<D>>, bounds: Aabb<D>, tolerance: f32) -> Self {
        let enclosed = Face::volume(&faces, bounds.centre());
        let skin = tolerance * faces.iter().map(|face| face.area().length()).sum::<f32>();
        let volume = whole.iter().map(|(shape, _)| shape.mass_properties().volume).sum::<f32>()
            + if enclosed > skin { enclosed } else { 0.0 };
        Self { whole, faces, bounds, volume }
    }

    /// The areas of a closed surface sum to zero.
    fn leak(&self) -> f32 {
        let areas = self.faces.iter().map(Face::area);
        let (sum, size) =
            areas.fold((D::Vector::ZERO, 0.0), |(sum, size), area| (sum + area, size + area.length()));
        sum.length() / size.max(f32::MIN_POSITIVE)
    }

    pub fn volume(&self) -> f32 {
        self.volume
    }

    /// Those of all but its whole shapes.
    pub fn corners(&self) -> impl Iterator<Item = D::Vector> {
        self.faces.iter().flat_map(|face| face.corners().iter().copied())
    }

    /// As [`Shape::immerse`].
    pub fn immerse(&self, pose: &Pose<D>, line: &Waterline<D>, facets: &mut FacetSink<D>) -> Immersion<D> {
        let wet = D::Shape::immerse_faces((&self.faces, &self.bounds), pose, line, facets);
        self.whole.iter().fold(wet, |wet, (shape, own)| wet + shape.immerse(&(*pose * *own), line, facets))
    }
}
