//! Questions about what is where. They see every edit made so far.

mod nearest;
mod overlap;
mod ray;

use impetus_geometry::{DynamicTree, Matrix, Placed, Pose, Shape, Transform};

pub use ray::RayResult;

use crate::broad_phase::Partition;
use crate::{Body, BodyId, InputError, Mechanics, World};

/// A world whose trees are up to date. Many threads may share it.
#[derive(Clone, Copy)]
pub struct Queries<'a, D: Mechanics> {
    pub world: &'a World<D>,
}

#[derive(Clone, Copy)]
pub struct QueryFilter<'a, D: Mechanics> {
    pub mask: u32,
    pub bodies: bool,
    pub areas: bool,
    /// Asked only about bodies that are really hit, since asking the host is slow.
    pub accept: &'a dyn Fn(&Body<D>) -> bool,
}

impl<D: Mechanics> QueryFilter<'_, D> {
    /// Every body on these layers, and no area.
    pub fn bodies_in(mask: u32) -> Self {
        Self { mask, bodies: true, areas: false, accept: &|_| true }
    }
}

/// One shape of one body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ShapeRef {
    pub body: BodyId,
    pub shape: u32,
}

/// A shape to query with.
#[derive(Clone, Debug)]
pub struct QueryShape<D: Mechanics> {
    shape: D::Shape,
    pose: Pose<D>,
    margin: f32,
}

impl<D: Mechanics> QueryShape<D> {
    pub fn new(shape: D::Shape, transform: &Transform<D>, margin: f32) -> Result<Self, InputError> {
        let (pose, stretch) = InputError::check_transform(transform)?;
        let margin = InputError::check_position("the margin", margin)?;
        let shape = if stretch == D::Matrix::IDENTITY { shape } else { shape.stretched(&stretch) };
        Ok(Self { shape, pose, margin })
    }

    /// At the origin of a frame with world axes, which keeps precision far from the world's origin.
    fn centred(&self) -> Placed<'_, D> {
        Placed { shape: &self.shape, pose: self.pose.translated(-self.pose.position) }
    }
}

impl<D: Mechanics> World<D> {
    #[inline]
    pub fn queries(&mut self) -> Queries<'_, D> {
        self.commit_edits();
        Queries { world: self }
    }
}

impl<'a, D: Mechanics> Queries<'a, D> {
    fn trees(self, filter: &QueryFilter<D>) -> impl Iterator<Item = &'a DynamicTree<D>> + use<'a, D> {
        [
            (Partition::Static, filter.bodies),
            (Partition::Movable, filter.bodies),
            (Partition::Area, filter.areas),
        ]
        .into_iter()
        .filter(|&(_, wanted)| wanted)
        .map(move |(partition, _)| self.world.broad_phase.tree(partition))
    }
}
