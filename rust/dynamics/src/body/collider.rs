//! The shapes of one body.

use std::ops::ControlFlow;
use std::sync::Arc;

use impetus_geometry::{
    Aabb, Dimension, Linear, Matrix, Placed, Pose, Shape, ShapeKind, StaticTree, Transform,
};
use smallvec::SmallVec;

use crate::core::Digest;

/// Up to this many shapes, testing each is as quick as a tree, and their exact bounds are affordable.
const MAX_LISTED_SHAPES: usize = 6;

/// Makes a shape stop only what moves along `direction`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OneWay<D: Dimension> {
    /// In the shape's own coordinates.
    pub direction: D::Vector,
    /// How deep a character may be and still get pushed back out.
    pub margin: f32,
}

/// One shape of a body.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct ShapeSlot<D: Dimension> {
    /// With the scale of the body and of the slot applied.
    baked: D::Shape,
    pose: Pose<D>,
    /// In the body's frame; empty if disabled.
    bounds: Aabb<D>,
    pub disabled: bool,
    pub one_way: Option<OneWay<D>>,
    /// How the host knows the shape.
    pub handle: u64,
    pub transform: Transform<D>,
    pub(crate) source: D::Shape,
}

impl<D: Dimension> ShapeSlot<D> {
    pub(crate) fn new(source: D::Shape, handle: u64, transform: Transform<D>, disabled: bool) -> Self {
        let (baked, pose, bounds) = (D::Shape::hollow(), Pose::IDENTITY, Aabb::empty());
        Self { baked, pose, bounds, disabled, one_way: None, handle, transform, source }
    }

    /// With all scale applied.
    #[inline]
    pub fn shape(&self) -> &D::Shape {
        &self.baked
    }

    /// In the body's frame.
    #[inline]
    pub fn pose(&self) -> &Pose<D> {
        &self.pose
    }

    /// The shape of a body at `body_pose`.
    #[inline]
    pub fn placed(&self, body_pose: &Pose<D>) -> Placed<'_, D> {
        let pose = if self.pose == Pose::IDENTITY { *body_pose } else { *body_pose * self.pose };
        Placed { shape: &self.baked, pose }
    }

    /// The unit direction in the world along which a one-way shape stops things.
    pub fn one_way_direction(&self, body: &Transform<D>) -> Option<D::Vector> {
        self.one_way
            .map(|one_way| (body.basis * self.transform.basis).apply(one_way.direction).normalize_or_zero())
    }

    /// Two scales that are each sound can still multiply to a singular one, which leaves the slot hollow.
    pub(crate) fn bake(&mut self, body_stretch: &D::Matrix) {
        let placement = Transform { basis: *body_stretch, origin: D::Vector::ZERO } * self.transform;
        (self.baked, self.pose) = match placement.split() {
            Some((pose, stretch)) if stretch == D::Matrix::IDENTITY => (self.source.clone(), pose),
            Some((pose, stretch)) => (self.source.stretched(&stretch), pose),
            None => (D::Shape::hollow(), Pose::IDENTITY),
        };
        self.bounds = if self.disabled { Aabb::empty() } else { self.baked.bounds(&self.pose) };
    }

    #[inline]
    fn is_enabled(&self) -> bool {
        !self.bounds.is_empty()
    }
}

#[derive(Clone, Debug)]
#[repr(C)]
pub struct Collider<D: Dimension> {
    /// The scale, shear and mirroring of the body's transform; `None` if it has none.
    pub(crate) stretch: Option<Box<D::Matrix>>,
    /// Built for many shapes, once they have stopped changing.
    tree: Option<Arc<StaticTree<D>>>,
    pub(crate) slots: SmallVec<[ShapeSlot<D>; 1]>,
    /// In the body's frame.
    bounds: Aabb<D>,
    /// Tells a restore whether the shapes have changed since the save.
    pub(crate) digest: u32,
    has_one_way: bool,
    /// Whether the shapes have changed since `summarize`.
    pub(crate) stale: bool,
}

impl<D: Dimension> Default for Collider<D> {
    fn default() -> Self {
        let slots = SmallVec::new();
        Self {
            stretch: None,
            tree: None,
            slots,
            bounds: Aabb::empty(),
            digest: 0,
            has_one_way: false,
            stale: true,
        }
    }
}

impl<D: Dimension> Collider<D> {
    /// By Godot's shape index, disabled ones included.
    #[inline]
    pub fn slots(&self) -> &[ShapeSlot<D>] {
        &self.slots
    }

    /// The slots that are neither disabled nor hollow.
    #[inline]
    pub fn enabled(&self) -> impl Iterator<Item = &ShapeSlot<D>> + Clone {
        self.slots.iter().filter(|slot| slot.is_enabled())
    }

    #[inline]
    pub fn stretch(&self) -> D::Matrix {
        self.stretch.as_deref().copied().unwrap_or(D::Matrix::IDENTITY)
    }

    #[inline]
    pub fn has_one_way(&self) -> bool {
        self.has_one_way
    }

    /// Whether all that depends on the shapes has caught up with their edits.
    #[inline]
    pub(crate) fn is_summarized(&self) -> bool {
        !self.stale
    }

    /// Requests what `bounds` reads of a collider with one shape.
    #[inline(always)]
    pub(crate) fn prefetch(&self) {
        let slot = std::mem::offset_of!(ShapeSlot<D>, disabled);
        impetus_base::prefetch_bytes(self, std::mem::offset_of!(Self, slots) + slot);
        impetus_base::prefetch(&self.stale);
    }

    /// Around the enabled shapes of a body at `pose`.
    #[inline]
    pub fn bounds(&self, pose: &Pose<D>) -> Aabb<D> {
        if self.tree.is_none() {
            self.enabled()
                .fold(Aabb::empty(), |all, slot| all.union(&slot.baked.bounds(&slot.placed(pose).pose)))
        } else if self.bounds.is_unbounded() || self.bounds.is_empty() {
            self.bounds
        } else {
            self.bounds.placed(pose)
        }
    }

    /// Visits each enabled shape that may overlap `bounds`, which are in the body's frame.
    #[inline]
    pub fn query(&self, bounds: &Aabb<D>, mut visit: impl FnMut(u32, &ShapeSlot<D>) -> ControlFlow<()>) {
        if let Some(tree) = &self.tree {
            return tree.query(bounds, |index| visit(index, &self.slots[index as usize]));
        }
        let mut near = (0..).zip(&self.slots).filter(|(_, slot)| slot.bounds.overlaps(bounds));
        let _ = near.try_for_each(|(index, slot)| visit(index, slot));
    }

    /// Visits each enabled shape that `bounds`, in the body's frame, may meet along `motion`.
    /// `visit` returns the new `max_fraction`.
    #[inline]
    pub fn cast(
        &self,
        bounds: &Aabb<D>,
        motion: D::Vector,
        mut max_fraction: f32,
        mut visit: impl FnMut(u32, &ShapeSlot<D>) -> f32,
    ) {
        if let Some(tree) = &self.tree {
            return tree
                .cast(bounds, motion, max_fraction, |index| visit(index, &self.slots[index as usize]));
        }
        for (index, slot) in (0..).zip(&self.slots) {
            if slot.bounds.overlaps(&bounds.swept(motion * max_fraction)) {
                max_fraction = visit(index, slot);
            }
        }
    }

    /// Visits each two enabled shapes, with their indices, that may come within `margin` while this
    /// collider moves by `motion`. The poses are in any one frame.
    #[inline]
    pub fn for_each_pair(
        &self,
        other: &Self,
        [pose, other_pose]: [&Pose<D>; 2],
        motion: D::Vector,
        margin: f32,
        mut visit: impl FnMut([u32; 2], [&Placed<D>; 2]),
    ) {
        if let ([own], [theirs]) = (&self.slots[..], &other.slots[..]) {
            if own.is_enabled() && theirs.is_enabled() {
                visit([0, 0], [&own.placed(pose), &theirs.placed(other_pose)]);
            }
            return;
        }
        if other.bounds.is_empty() {
            return;
        }
        let local_motion = Pose::<D>::new(D::Vector::ZERO, other_pose.rotation).untransform_point(motion);
        let mut against_other = |index, slot: &ShapeSlot<D>| {
            let own = slot.placed(pose);
            let reach = own.shape.bounds(&own.pose.relative_to(other_pose)).swept(local_motion).grown(margin);
            other.query(&reach, |other_index, theirs| {
                visit([index, other_index], [&own, &theirs.placed(other_pose)]);
                ControlFlow::Continue(())
            });
            ControlFlow::Continue(())
        };
        match &self.slots[..] {
            [only] if only.is_enabled() => drop(against_other(0, only)),
            _ if other.bounds.is_unbounded() => self.query(&Aabb::everything(), against_other),
            _ => {
                let reach = other.bounds.swept(-local_motion).grown(margin);
                self.query(&reach.placed(&other_pose.relative_to(pose)), against_other);
            }
        }
    }

    /// Applies a new stretch to every shape. Returns false if it is the old one but for rounding.
    pub(crate) fn restretch(&mut self, stretch: &D::Matrix) -> bool {
        if self.stretch().same_stretch(stretch) {
            return false;
        }
        self.stretch = (*stretch != D::Matrix::IDENTITY).then(|| Box::new(*stretch));
        self.slots.iter_mut().for_each(|slot| slot.bake(stretch));
        true
    }

    /// Changes the one shape of a soft body in place.
    pub(crate) fn deform(&mut self, deform: impl FnOnce(&mut D::Shape)) {
        if let [slot] = &mut self.slots[..] {
            // It is never baked again, and a second owner would make the change a copy.
            slot.source = D::Shape::hollow();
            deform(&mut slot.baked);
            slot.bounds = slot.baked.bounds(&slot.pose);
            self.bounds = slot.bounds;
        }
    }

    /// A collider with one of these shapes.
    pub(crate) fn only(&self, index: usize) -> Self {
        let slots = SmallVec::from_buf([self.slots[index].clone()]);
        Self { stretch: self.stretch.clone(), slots, ..Self::default() }
    }

    pub(crate) fn invalidate(&mut self) {
        (self.tree, self.stale) = (None, true);
    }

    /// Rebuilds what depends on all the shapes. It waits for the next step or query, since a level
    /// adds its shapes one at a time.
    pub(crate) fn summarize(&mut self) {
        self.bounds = self.slots.iter().fold(Aabb::empty(), |all, slot| all.union(&slot.bounds));
        self.has_one_way = self.slots.iter().any(|slot| slot.one_way.is_some());
        self.tree = (self.slots.len() > MAX_LISTED_SHAPES).then(|| {
            Arc::new(StaticTree::new(&self.slots.iter().map(|slot| slot.bounds).collect::<Vec<_>>()))
        });
        let mut digest = Digest::new();
        for slot in &self.slots {
            digest.add(&[slot.bounds.min, slot.bounds.max]);
            digest.add(&slot.pose.rotation);
            digest.add(&slot.one_way.map_or(-1.0, |one_way| one_way.margin));
        }
        (self.digest, self.stale) = (digest.finish() as u32, false);
    }

    /// Of the thinnest shape that has an inside; infinite if none has.
    pub(crate) fn inner_radius(&self) -> f32 {
        let convex = self.enabled().filter(|slot| slot.baked.kind() == ShapeKind::Convex);
        convex
            .map(|slot| slot.baked.inner_radius())
            .filter(|&radius| radius > 0.0)
            .fold(f32::INFINITY, f32::min)
    }

    /// At least the distance from `centre`, in the body's frame, to the furthest point.
    pub(crate) fn outer_radius(&self, centre: D::Vector) -> f32 {
        use impetus_geometry::Vector;
        let reach = |slot: &ShapeSlot<D>| (slot.bounds.max - centre).max(centre - slot.bounds.min).length();
        self.enabled().map(reach).fold(0.0, f32::max)
    }
}
