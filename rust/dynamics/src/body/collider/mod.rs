//! The shapes of one body.

mod ledger;
mod moments;
mod slot;
mod slots;

use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};

use impetus_geometry::{
    Aabb, Dimension, Envelope, Linear, Matrix, Placed, Pose, Position, Shape, ShapeKind, Vector, WorldAabb,
    WorldPose,
};

pub(super) use self::slot::Weighing;
pub use self::slot::{OneWay, ShapeSlot};
use self::slots::Slots;

#[derive(Clone, Debug)]
#[repr(C)]
pub struct Collider<D: Dimension> {
    /// The scale, shear and mirroring of the body's transform; `None` if it has none.
    pub(crate) stretch: Option<Box<D::Matrix>>,
    /// Tells a restore whether the shapes have changed since the save.
    pub(crate) digest: u32,
    has_one_way: bool,
    /// Whether the shapes have changed since `summarize`.
    pub(crate) stale: bool,
    /// A dormant body takes no room, so nothing finds it.
    pub(crate) dormant: bool,
    pub(crate) slots: Slots<D>,
    /// In the body's frame.
    bounds: Aabb<D>,
    /// It is made when a fluid first meets the shapes.
    envelope: OnceLock<Option<Arc<Envelope<D>>>>,
    /// What is added to each side of a shape without thickness.
    pub(crate) skin: f32,
}

impl<D: Dimension> Default for Collider<D> {
    fn default() -> Self {
        Self {
            stretch: None,
            slots: Slots::default(),
            bounds: Aabb::empty(),
            digest: 0,
            has_one_way: false,
            stale: true,
            dormant: false,
            envelope: OnceLock::new(),
            skin: 0.0,
        }
    }
}

impl<D: Dimension> Collider<D> {
    /// By Godot's shape index, disabled ones included.
    #[inline]
    pub fn slots(&self) -> &Slots<D> {
        &self.slots
    }

    /// The slots that are neither disabled nor hollow.
    #[inline]
    pub fn enabled(&self) -> impl Iterator<Item = &ShapeSlot<D>> + Clone {
        self.slots.enabled()
    }

    /// The shapes that take room in a fluid, of a body at `pose`.
    #[inline]
    pub(crate) fn bulk(&self, pose: Pose<D>) -> impl Iterator<Item = Placed<'_, D>> + Clone {
        let bulky = self.enabled().filter(|slot| !slot.is_fender);
        bulky.map(move |slot| Placed { shape: slot.bare(), pose: slot.pose_on(&pose) })
    }

    /// The outer surface of its bulk, unless that is of convex shapes that are apart.
    #[inline]
    pub(crate) fn envelope(&self) -> Option<&Envelope<D>> {
        if self.slots.single().is_some_and(|only| only.shape().kind() != ShapeKind::Concave) {
            return None;
        }
        let shapes = || Vec::from_iter(self.bulk(Pose::IDENTITY));
        self.envelope.get_or_init(|| Envelope::of(&shapes()).map(Arc::new)).as_deref()
    }

    /// Saves making the envelope again, for a collider whose shapes have the same data as another's.
    pub fn share_envelope(&self, other: &Self) {
        let placements =
            |own: &Self| (own.stretch(), Vec::from_iter(own.slots.iter().map(|slot| slot.transform)));
        if let Some(envelope) = other.envelope.get().filter(|_| placements(self) == placements(other)) {
            self.envelope.get_or_init(|| envelope.clone());
        }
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
        impetus_base::prefetch_bytes(self, std::mem::offset_of!(Self, slots.places) + slot);
        // The number of shapes lies just before these.
        impetus_base::prefetch(&self.bounds.min[0]);
    }

    /// Around the enabled shapes of a body at `pose`.
    #[inline]
    pub fn bounds(&self, pose: &WorldPose<D>) -> WorldAabb<D> {
        if self.dormant {
            Aabb::empty()
        } else if !self.slots.are_many() || self.stale {
            self.enabled()
                .fold(Aabb::empty(), |all, slot| all.union(&slot.baked.world_bounds(&slot.pose_on(pose))))
        } else if self.bounds.is_unbounded() || self.bounds.is_empty() {
            Aabb::new(Position::from_origin(self.bounds.min), Position::from_origin(self.bounds.max))
        } else {
            self.bounds.placed(pose)
        }
    }

    /// Visits, in their order, the enabled shapes that may overlap `bounds`, which are in the body's frame.
    #[inline]
    pub fn query(&self, bounds: &Aabb<D>, visit: impl FnMut(u32, &ShapeSlot<D>) -> ControlFlow<()>) {
        let _ = self.slots.query(bounds, !self.stale, visit);
    }

    /// Visits each enabled shape that `bounds`, in the body's frame, may meet along `motion`.
    /// `visit` returns the new `max_fraction`.
    #[inline]
    pub fn cast(
        &self,
        bounds: &Aabb<D>,
        motion: D::Vector,
        max_fraction: f32,
        visit: impl FnMut(u32, &ShapeSlot<D>) -> f32,
    ) {
        self.slots.cast((bounds, motion), max_fraction, !self.stale, visit);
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
        if let (Some(own), Some(theirs)) = (self.slots.single(), other.slots.single()) {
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
        match self.slots.single() {
            Some(only) if only.is_enabled() => drop(against_other(0, only)),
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
        self.slots.edit_all(|slot| slot.bake(stretch, self.skin));
        self.invalidate();
        true
    }

    pub(crate) fn set_skin(&mut self, skin: f32) {
        let thickest = skin.max(std::mem::replace(&mut self.skin, skin));
        if self.slots.iter().any(|slot| slot.bare().thickened(thickest).is_some()) {
            let stretch = self.stretch();
            self.slots.edit_all(|slot| slot.bake(&stretch, skin));
            self.invalidate();
        }
    }

    /// Changes the one shape of a soft body in place.
    pub(crate) fn deform(&mut self, deform: impl FnOnce(&mut D::Shape)) {
        if let [slot] = &mut self.slots.places[..] {
            // It is never baked again, and a second owner would make the change a copy.
            slot.source = D::Shape::hollow();
            deform(&mut slot.baked);
            slot.bounds = slot.baked.bounds(slot.pose());
            self.bounds = slot.bounds;
        }
    }

    /// A collider with one of these shapes.
    pub(crate) fn only(&self, index: usize) -> Self {
        let mut slots = Slots::default();
        slots.push(self.slots[index].clone());
        Self { stretch: self.stretch.clone(), slots, skin: self.skin, ..Self::default() }
    }

    pub(crate) fn invalidate(&mut self) {
        (self.stale, self.envelope) = (true, OnceLock::new());
    }

    /// Catches up with the edits. It waits for the next step or query, since a level adds its shapes one at a time.
    pub(crate) fn summarize(&mut self) {
        let (bounds, digest, has_one_way) = self.slots.commit();
        (self.bounds, self.digest, self.has_one_way, self.stale) =
            (bounds, digest as u32, has_one_way, false);
    }

    /// Of the thinnest shape that has an inside; infinite if none has.
    pub(crate) fn inner_radius(&self) -> f32 {
        self.slots.inner_radius().unwrap_or(f32::INFINITY)
    }

    /// At least the distance from `centre`, in the body's frame, to the furthest point.
    pub(crate) fn outer_radius(&self, centre: D::Vector) -> f32 {
        let reach = |bounds: &Aabb<D>| (bounds.max - centre).max(centre - bounds.min).length();
        if self.bounds.is_empty() {
            0.0
        } else if self.slots.are_many() {
            reach(&self.bounds)
        } else {
            self.enabled().map(|slot| reach(&slot.bounds)).fold(0.0, f32::max)
        }
    }
}
