//! Questions about what is where. They see every edit made so far.

mod cast;
mod contacts;
mod nearest;
mod overlap;
mod ray;
mod ray_all;
mod targets;

use std::cmp::Ordering;
use std::ops::ControlFlow;

use impetus_geometry::{
    Aabb, DynamicTree, HAS_DOUBLES, Linear, Matrix, Placed, Pose, Position, Reach, Rotation, Shape, Vector,
    WorldAabb, WorldPoint, WorldPose, WorldTransform,
};

pub use cast::Fractions;
pub use contacts::RestInfo;
pub use ray::RayResult;
pub(crate) use targets::Targets;

use self::targets::AT_TARGET;
use crate::body::{Bodies, Body};
use crate::broad_phase::{BroadPhase, Partition};
use crate::core::tuning::{QUERY_TOLERANCE, SLOP};
use crate::core::{BodyId, InputError, Mechanics};
use crate::view::View;

/// A world whose trees are up to date. Many threads may share it.
#[derive(Clone, Copy)]
pub struct Queries<'a, D: Mechanics> {
    bodies: &'a Bodies<D>,
    broad_phase: &'a BroadPhase<D>,
    /// `None` if every body is to be found where the last step left it.
    targets: Option<&'a Targets<D>>,
    length_unit: f32,
    last_dt: f32,
    step: u64,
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShapeRef {
    pub body: BodyId,
    pub shape: u32,
}

/// A shape to query with.
#[derive(Clone, Debug)]
pub struct QueryShape<D: Mechanics> {
    shape: D::Shape,
    pub(crate) pose: WorldPose<D>,
    margin: f32,
    pub(crate) motion: D::Vector,
}

impl<D: Mechanics> QueryShape<D> {
    pub fn new(shape: D::Shape, transform: &WorldTransform<D>, margin: f32) -> Result<Self, InputError> {
        let (pose, stretch) = InputError::check_transform(transform)?;
        let margin = InputError::check_position("the margin", margin)?;
        let shape = if stretch == D::Matrix::IDENTITY { shape } else { shape.stretched(&stretch) };
        Ok(Self { shape, pose, margin, motion: D::Vector::ZERO })
    }

    /// Makes a query also find what the shape meets along `motion`.
    pub fn moving(self, motion: D::Vector) -> Result<Self, InputError> {
        Ok(Self { motion: InputError::check_position("the motion", motion)?, ..self })
    }

    /// At the origin of a frame with world axes, which keeps precision far from the world's origin.
    fn centred(&self) -> Placed<'_, D> {
        Placed { shape: &self.shape, pose: Pose::new(D::Vector::ZERO, self.pose.rotation) }
    }

    /// How far the host's rounding can displace the shape, anywhere on its way.
    fn rounding(&self) -> f32 {
        rounding_along::<D>(self.pose.position, self.motion).length()
    }
}

/// Along each axis, the most that rounding moves a position between `start` and `start + motion`.
#[inline]
pub(crate) fn rounding_along<D: Mechanics>(start: WorldPoint<D>, motion: D::Vector) -> D::Vector {
    const EXPONENT: u32 = 0x7f80_0000;
    /// With doubles, what gets rounded is only the offset from another body's origin, which is seldom longer than this.
    const FURTHEST: f32 = if HAS_DOUBLES { 1000.0 } else { f32::INFINITY };
    let start = start.rounded().min(D::Vector::splat(FURTHEST)).max(D::Vector::splat(-FURTHEST));
    let mut furthest = start.abs().max((start + motion).abs());
    for coordinate in furthest.components_mut() {
        *coordinate = f32::from_bits(coordinate.to_bits() & EXPONENT);
    }
    furthest * (0.5 * f32::EPSILON)
}

impl<'a, D: Mechanics> Queries<'a, D> {
    /// `last_dt` is the length of the last step.
    #[inline]
    pub(crate) fn new(view: View<'a, D>, targets: &'a Targets<D>, last_dt: f32) -> Self {
        let View { bodies, broad_phase, settings, step, .. } = view;
        let targets = Some(targets).filter(|targets| !targets.tree.is_empty());
        Self { bodies, broad_phase, targets, length_unit: settings.length_unit, last_dt, step }
    }

    /// With kinematic bodies where the last step left them, which is where their velocities hold.
    #[inline]
    pub(crate) fn as_stepped(self) -> Self {
        Self { targets: None, ..self }
    }

    /// Whether a body was in the world during the last step.
    #[inline]
    pub(crate) fn has_stepped(self, body: &Body<D>) -> bool {
        body.state.first_step <= self.step
    }

    /// The body of an item in a tree, unless it is to be found through another tree.
    #[inline]
    fn body_of_item(self, item: u32) -> Option<BodyId> {
        let id = BodyId(item & !AT_TARGET);
        (item & AT_TARGET != 0 || self.target_of(id).is_none()).then_some(id)
    }

    #[inline]
    fn target_of(self, id: BodyId) -> Option<WorldPose<D>> {
        self.targets?.pose(id)
    }

    #[inline]
    pub(crate) fn pose_of(self, id: BodyId) -> WorldPose<D> {
        self.target_of(id).unwrap_or_else(|| self.bodies[id].pose())
    }

    /// In a frame with world axes at `origin`.
    #[inline]
    pub(crate) fn shape_from(self, target: ShapeRef, origin: WorldPoint<D>) -> Placed<'a, D> {
        let slot = &self.bodies[target.body].collider.slots()[target.shape as usize];
        slot.placed(&self.pose_of(target.body).seen_from(origin))
    }

    #[inline]
    pub fn body(self, id: BodyId) -> &'a Body<D> {
        debug_assert!(self.bodies.contains(id));
        &self.bodies[id]
    }

    #[inline]
    pub(crate) fn length_unit(self) -> f32 {
        self.length_unit
    }

    #[inline]
    pub(crate) fn last_dt(self) -> f32 {
        self.last_dt
    }

    /// Orders lists and settles ties, so that neither the shape of a tree nor the reuse of ids shows.
    #[inline]
    pub(crate) fn rank(self, target: ShapeRef) -> (u64, u32) {
        (self.bodies.serial(target.body), target.shape)
    }

    /// Orders two hits, each given with its fraction.
    #[inline]
    fn compare_hits(self, a: (f32, ShapeRef), b: (f32, ShapeRef)) -> Ordering {
        a.0.partial_cmp(&b.0).unwrap_or(Ordering::Equal).then_with(|| self.rank(a.1).cmp(&self.rank(b.1)))
    }

    fn trees(self, filter: &QueryFilter<D>) -> impl Iterator<Item = &'a DynamicTree<D>> + use<'a, D> {
        [
            (Partition::Static, filter.bodies),
            (Partition::Movable, filter.bodies),
            (Partition::Soft, filter.bodies),
            (Partition::MonitorableArea, filter.areas),
            (Partition::HiddenArea, filter.areas),
        ]
        .into_iter()
        .filter(|&(_, wanted)| wanted)
        .map(move |(partition, _)| self.broad_phase.tree(partition))
        .filter(|tree| !tree.is_empty())
        .chain(self.targets.filter(|_| filter.bodies).map(|targets| &targets.tree))
    }

    #[inline]
    fn tolerance(self) -> f32 {
        QUERY_TOLERANCE * self.length_unit
    }

    #[inline]
    pub(crate) fn reach(self, margin: f32) -> Reach {
        Reach { margin, slop: SLOP * self.length_unit }
    }

    /// Visits each shape whose box `bounds` may meet along `motion`, without asking `filter.accept`.
    /// `trail_of` gives a move that a body has made, all along which it counts. `visit` returns the share of the motion that still matters.
    #[inline]
    pub(crate) fn shapes_along(
        self,
        bounds: &WorldAabb<D>,
        motion: D::Vector,
        filter: &QueryFilter<D>,
        trail_of: impl Fn(&Body<D>) -> D::Vector,
        mut visit: impl FnMut(ShapeRef, &'a Body<D>) -> f32,
    ) {
        if bounds.is_empty() {
            return;
        }
        // A box query is the quicker walk, and for a short motion it finds little more.
        let is_short = motion.abs().all_at_most(bounds.max - bounds.min);
        let swept = bounds.swept(motion);
        let mut reach = 1.0;
        for tree in self.trees(filter) {
            let first_reach = reach;
            let mut visit_body = |item| {
                let Some(id) = self.body_of_item(item) else { return reach };
                let body = &self.bodies[id];
                let is_near = item & AT_TARGET != 0 || body.state.bounds.overlaps(&swept);
                if !is_near && !body.state.bounds.overlaps(&swept.swept(trail_of(body))) {
                    return reach;
                }
                if body.collider.slots().len() == 1 {
                    reach = visit(ShapeRef { body: id, shape: 0 }, body);
                } else {
                    let pose = self.pose_of(id);
                    let local = bounds.swept(trail_of(body)).relative_to(&pose);
                    body.collider.cast(&local, pose.rotation.unrotate(motion), reach, |shape, _| {
                        reach = visit(ShapeRef { body: id, shape }, body);
                        reach
                    });
                }
                reach
            };
            if is_short {
                tree.query(&swept, Some(filter.mask), |item| {
                    visit_body(item);
                    ControlFlow::Continue(())
                });
            } else {
                tree.cast(bounds, motion, first_reach, Some(filter.mask), visit_body);
            }
        }
    }

    /// Around all that a query's shape can meet where it starts.
    #[inline]
    pub(crate) fn bounds_of(self, query: &QueryShape<D>) -> WorldAabb<D> {
        let room = query.margin.max(0.0) + 2.0 * (self.tolerance() + query.rounding());
        query.shape.world_bounds(&query.pose).grown(room)
    }

    /// Like `shapes_along` for a query's shape, in whose centred frame it places the others.
    #[inline]
    fn shapes_near(
        self,
        query: &QueryShape<D>,
        filter: &QueryFilter<D>,
        mut visit: impl FnMut(ShapeRef, &'a Body<D>, &Placed<'a, D>) -> f32,
    ) {
        self.shapes_along(
            &self.bounds_of(query),
            query.motion,
            filter,
            |_| D::Vector::ZERO,
            |target, body| visit(target, body, &self.shape_from(target, query.pose.position)),
        );
    }
}

impl<D: Mechanics> Body<D> {
    /// Requests what a query reads, so that the loads overlap.
    #[inline(always)]
    fn prefetch_for_query(&self) {
        impetus_base::prefetch(&raw const self.state.rotation);
        impetus_base::prefetch(&raw const self.state.transform.origin);
        impetus_base::prefetch(&raw const self.tag);
        impetus_base::prefetch_bytes(
            &raw const self.collider,
            2 * size_of::<D::Shape>() + size_of::<Aabb<D>>(),
        );
    }
}
