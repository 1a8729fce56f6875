//! Manifolds in a snapshot. Most have one point, so the others take no room.

use impetus_geometry::Linear;

use super::{ContactManifold, Touch};
use crate::core::{Archive, Mechanics, flip};

/// A [`ContactManifold`] without its points.
#[derive(Clone, Copy, Debug)]
struct Head<D: Mechanics> {
    normal: D::Vector,
    point_count: u8,
    touch: Touch,
    passing: bool,
    ghost: bool,
    slop: f32,
    offset: D::Vector,
    friction_impulse: D::Vector,
    shapes: [u32; 2],
    children: [u32; 2],
    rolling_load: D::Angular,
}

#[derive(Clone, Copy, Debug)]
struct Point<D: Mechanics> {
    anchor: D::Vector,
    separation: f32,
    first_separation: f32,
    load: f32,
    impulse: f32,
    friction_load: D::Vector,
}

#[derive(Clone, Debug, Default)]
pub(super) struct SavedManifolds<D: Mechanics> {
    heads: Vec<Head<D>>,
    /// Those of the first, then those of the next.
    points: Vec<Point<D>>,
}

impl<D: Mechanics> SavedManifolds<D> {
    pub fn with_capacity(count: usize) -> Self {
        Self { heads: Vec::with_capacity(count), points: Vec::with_capacity(2 * count) }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.heads[..]) + size_of_val(&self.points[..])
    }

    #[inline]
    pub fn push(&mut self, contact: &ContactManifold<D>) {
        let &ContactManifold { normal, point_count, touch, passing, ghost, slop, offset, .. } = contact;
        let &ContactManifold { friction_impulse, shapes, children, rolling_load, .. } = contact;
        self.heads.push(Head {
            normal,
            point_count,
            touch,
            passing,
            ghost,
            slop,
            offset,
            friction_impulse,
            shapes,
            children,
            rolling_load,
        });
        self.points.extend(contact.points().map(|point| Point {
            anchor: contact.anchors[point],
            separation: contact.separations[point],
            first_separation: contact.first_separations[point],
            load: contact.loads[point],
            impulse: contact.impulses[point],
            friction_load: contact.friction_loads[point],
        }));
    }

    pub fn iter(&self) -> impl Iterator<Item = ContactManifold<D>> {
        let mut points = self.points.iter();
        self.heads.iter().map(move |&head| {
            let Head { normal, point_count, touch, passing, ghost, slop, offset, .. } = head;
            let Head { friction_impulse, shapes, children, rolling_load, .. } = head;
            let mut contact = ContactManifold::<D> {
                normal,
                point_count,
                touch,
                passing,
                ghost,
                slop,
                offset,
                friction_impulse,
                shapes,
                children,
                rolling_load,
                ..ContactManifold::empty()
            };
            for (index, point) in contact.points().zip(points.by_ref()) {
                (contact.anchors[index], contact.friction_loads[index]) = (point.anchor, point.friction_load);
                (contact.separations[index], contact.first_separations[index]) =
                    (point.separation, point.first_separation);
                (contact.loads[index], contact.impulses[index]) = (point.load, point.impulse);
            }
            contact
        })
    }

    /// Returns how many there are.
    pub fn describe(&mut self, archive: &mut Archive) -> usize {
        let mut all = Vec::from_iter(std::mem::take(self).iter());
        archive.list(&mut all, ContactManifold::empty(), |archive, contact| contact.describe(archive));
        all.iter().for_each(|contact| self.push(contact));
        all.len()
    }
}

impl<D: Mechanics> ContactManifold<D> {
    /// For a verbatim archive, after a step of `dt`. What mostly follows from other fields is kept as its difference
    /// from that.
    #[inline]
    pub(super) fn describe_briefly(&mut self, archive: &mut Archive, dt: f32) {
        let flip_derived = |contact: &mut Self| {
            flip(&mut contact.separations, contact.first_separations);
            let mut friction = D::Vector::ZERO;
            for point in 0..D::MAX_POINTS {
                flip(&mut contact.impulses[point], contact.loads[point] * dt);
                friction += contact.friction_loads[point] * dt;
            }
            flip(&mut contact.friction_impulse, friction);
        };
        if !archive.is_reading() {
            flip_derived(self);
        }
        self.describe(archive);
        flip_derived(self);
    }

    pub(super) fn describe(&mut self, archive: &mut Archive) {
        let Self {
            normal,
            point_count,
            offset,
            touch,
            passing,
            slop,
            anchors,
            separations,
            first_separations,
            loads,
            impulses,
            friction_loads,
            friction_impulse,
            ghost,
            shapes,
            children,
            rolling_load,
        } = self;
        archive.unit(normal);
        archive.at_most(point_count, D::MAX_POINTS as u8);
        archive.check(*point_count > 0, "a manifold has no points");
        archive.position(offset);
        archive.choice(touch, &[Touch::Apart, Touch::Began, Touch::Held]);
        [passing, ghost].into_iter().for_each(|flag| archive.flag(flag));
        archive.position(slop);
        archive.check(*slop > 0.0, "a manifold's tolerance is not positive");
        for point in 0..usize::from(*point_count).min(D::MAX_POINTS) {
            archive.position(&mut anchors[point]);
            [&mut separations[point], &mut first_separations[point]]
                .into_iter()
                .for_each(|length| archive.position(length));
            [&mut loads[point], &mut impulses[point]].into_iter().for_each(|impulse| archive.floats(impulse));
            archive.floats(&mut friction_loads[point]);
        }
        archive.floats(friction_impulse);
        archive.floats(rolling_load);
        [shapes, children].into_iter().for_each(|indices| archive.bits(indices));
    }
}
