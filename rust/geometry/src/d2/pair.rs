//! Sends each pair of shapes to the routine for their forms.

use std::ops::ControlFlow;

use glam::Vec2;

use super::concave_pair::Surroundings;
use super::distance::{self, Gap};
use super::manifold::{self, Patch, Shortcut};
use super::shape::Form;
use super::{D2, cast};
use crate::{CastHit, CastQuery, Manifold, Placed, Reach, Rotation, Shape};

pub(super) fn contacts(
    a: &Placed<D2>,
    b: &Placed<D2>,
    reach: Reach,
    cache: &mut u32,
    emit: &mut dyn FnMut(&Manifold<D2>),
) {
    let patch = match shortcut(a, b, reach, cache) {
        Shortcut::Apart => None,
        Shortcut::Touching(patch) => Some(patch),
        Shortcut::Undecided if is_solid(a) && is_solid(b) => general_patch(a, b, reach, cache),
        Shortcut::Undecided => return thin_contacts(a, b, reach, emit),
    };
    if let Some(patch) = patch {
        emit(&patch.manifold([0; 2]));
    }
}

pub(super) fn overlaps(a: &Placed<D2>, b: &Placed<D2>, margin: f32) -> bool {
    let mut found = dips_into(b, a);
    if !found {
        gaps(a, b, margin, &mut |_, _| {
            found = true;
            ControlFlow::Break(())
        });
    }
    found
}

/// Settles the commonest case, a body in a large zone, with one support point.
#[inline]
fn dips_into(own: &Placed<D2>, zone: &Placed<D2>) -> bool {
    /// Inner radii of the shape that the zone must reach from its middle.
    const LARGE: f32 = 4.0;
    let Form::Rectangle { half } = zone.shape.0 else { return false };
    if !is_solid(own) || half.min_element() < LARGE * own.shape.inner_radius() {
        return false;
    }
    let pose = own.pose.relative_to(&zone.pose);
    let excess = pose.position.abs() - half;
    let inward = if excess.x > excess.y { Vec2::X } else { Vec2::Y }.copysign(-pose.position);
    let deepest = own.shape.support(0, pose.rotation.unrotate(inward));
    deepest.is_some_and(|point| pose.transform_point(point).abs().cmplt(half).all())
}

/// Whether the shape is one piece with an exact distance: neither concave nor a separation ray.
#[inline(always)]
fn is_solid(placed: &Placed<D2>) -> bool {
    !matches!(placed.shape.0, Form::Concave(_) | Form::SeparationRay(_))
}

#[inline(never)]
fn thin_contacts(a: &Placed<D2>, b: &Placed<D2>, reach: Reach, emit: &mut dyn FnMut(&Manifold<D2>)) {
    if let Some(around) = Surroundings::new(a, b) {
        around.contacts(reach, &mut |patch, child| emit(&patch.manifold([child, 0])));
    } else if let Some(around) = Surroundings::new(b, a) {
        around.contacts(reach, &mut |patch, child| emit(&patch.reversed_if(true).manifold([0, child])));
    } else if let Some((gap, children)) = ray_gap(a, b, reach.margin) {
        emit(&Patch::from(gap).manifold(children));
    }
}

/// `None` also if neither shape is a separation ray.
fn ray_gap(a: &Placed<D2>, b: &Placed<D2>, margin: f32) -> Option<(Gap, [u32; 2])> {
    match (&a.shape.0, &b.shape.0) {
        (Form::SeparationRay(ray), _) => ray.gap(&a.pose, b, margin).map(|(gap, child)| (gap, [0, child])),
        (_, Form::SeparationRay(ray)) => {
            ray.gap(&b.pose, a, margin).map(|(gap, child)| (gap.reversed(), [child, 0]))
        }
        _ => None,
    }
}

#[inline(always)]
fn shortcut(a: &Placed<D2>, b: &Placed<D2>, reach: Reach, cache: &mut u32) -> Shortcut {
    match (&a.shape.0, &b.shape.0) {
        (_, &Form::Circle { radius }) => against_circle(a, b.pose.position, radius, reach.margin, false),
        (&Form::Circle { radius }, _) => against_circle(b, a.pose.position, radius, reach.margin, true),
        (&Form::Rectangle { half: first }, &Form::Rectangle { half: second }) => {
            manifold::rectangles([first, second], [&a.pose, &b.pose], reach, cache)
        }
        (Form::Capsule(first), Form::Capsule(second)) => {
            manifold::capsules(&first.placed(&a.pose), &second.placed(&b.pose), reach.margin)
        }
        _ => Shortcut::Undecided,
    }
}

#[inline(always)]
fn against_circle(other: &Placed<D2>, centre: Vec2, radius: f32, margin: f32, reverse: bool) -> Shortcut {
    let pose = &other.pose;
    let patch = match &other.shape.0 {
        Form::Circle { radius: own } => {
            distance::circles([pose.position, centre], [*own, radius], margin).map(Patch::from)
        }
        Form::Rectangle { half } => {
            distance::rectangle_circle(*half, pose, centre, radius, margin).map(Patch::from)
        }
        Form::Capsule(capsule) => manifold::capsule_circle(&capsule.placed(pose), centre, radius, margin),
        Form::Polygon(polygon) => {
            distance::polygon_circle(&polygon.convex().at(pose), centre, radius, margin).map(Patch::from)
        }
        _ => return Shortcut::Undecided,
    };
    patch.map(|patch| patch.reversed_if(reverse)).into()
}

#[inline(never)]
fn general_patch(a: &Placed<D2>, b: &Placed<D2>, reach: Reach, cache: &mut u32) -> Option<Patch> {
    let (mut room_a, mut room_b) = (None, None);
    match (a.shape.convex(&mut room_a), b.shape.convex(&mut room_b), &a.shape.0, &b.shape.0) {
        (Some(first), Some(second), ..) => {
            manifold::between(&first.at(&a.pose), &second.at(&b.pose), reach, cache)
        }
        (_, Some(second), Form::Boundary(plane), _) => {
            manifold::half_plane(&plane.placed(&a.pose), &second.at(&b.pose), reach)
        }
        (Some(first), _, _, Form::Boundary(plane)) => {
            Some(manifold::half_plane(&plane.placed(&b.pose), &first.at(&a.pose), reach)?.reversed_if(true))
        }
        _ => None,
    }
}

pub(super) fn gaps(
    a: &Placed<D2>,
    b: &Placed<D2>,
    margin: f32,
    emit: &mut dyn FnMut(Gap, [u32; 2]) -> ControlFlow<()>,
) {
    let mut report =
        |gap: Option<Gap>, children| gap.map_or(ControlFlow::Continue(()), |gap| emit(gap, children));
    if is_solid(a) && is_solid(b) {
        _ = report(solid_gap(a, b, margin), [0; 2]);
    } else if let Some(around) = Surroundings::new(a, b) {
        around.each_segment(margin, |child, segment| report(solid_gap(segment, b, margin), [child, 0]));
    } else if let Some(around) = Surroundings::new(b, a) {
        around.each_segment(margin, |child, segment| report(solid_gap(a, segment, margin), [0, child]));
    } else if let Some((gap, children)) = ray_gap(a, b, margin) {
        _ = emit(gap, children);
    }
}

fn solid_gap(a: &Placed<D2>, b: &Placed<D2>, margin: f32) -> Option<Gap> {
    match (&a.shape.0, &b.shape.0) {
        (&Form::Rectangle { half }, &Form::Circle { radius }) => {
            return distance::rectangle_circle(half, &a.pose, b.pose.position, radius, margin);
        }
        (&Form::Circle { radius }, &Form::Rectangle { half }) => {
            return distance::rectangle_circle(half, &b.pose, a.pose.position, radius, margin)
                .map(Gap::reversed);
        }
        _ => {}
    }
    let (mut room_a, mut room_b) = (None, None);
    match (a.shape.convex(&mut room_a), b.shape.convex(&mut room_b), &a.shape.0, &b.shape.0) {
        (Some(first), Some(second), ..) => distance::between(&first.at(&a.pose), &second.at(&b.pose), margin),
        (_, Some(second), Form::Boundary(plane), _) => {
            distance::half_plane(&plane.placed(&a.pose), &second.at(&b.pose), margin)
        }
        (Some(first), _, _, Form::Boundary(plane)) => {
            distance::half_plane(&plane.placed(&b.pose), &first.at(&a.pose), margin).map(Gap::reversed)
        }
        _ => None,
    }
}

pub(super) fn cast(
    a: &Placed<D2>,
    b: &Placed<D2>,
    query: &CastQuery<D2>,
    emit: &mut dyn FnMut(&CastHit<D2>) -> f32,
) {
    let mut report = |a: &Placed<D2>, b: &Placed<D2>, children, max_fraction| {
        let hit = solid_cast(a, b, &CastQuery { max_fraction, ..*query });
        hit.map_or(max_fraction, |(fraction, gap)| {
            emit(&CastHit { fraction, closest: gap.closest(children) })
        })
    };
    let backward = CastQuery { motion: -query.motion, ..*query };
    if is_solid(a) && is_solid(b) {
        report(a, b, [0; 2], query.max_fraction);
    } else if let Some(around) = Surroundings::new(a, b) {
        around.each_segment_along(&backward, |child, segment, limit| report(segment, b, [child, 0], limit));
    } else if let Some(around) = Surroundings::new(b, a) {
        around.each_segment_along(query, |child, segment, limit| report(a, segment, [0, child], limit));
    } else if let Form::SeparationRay(ray) = &a.shape.0 {
        if let Some((fraction, gap, child)) = ray.cast(&a.pose, b, query) {
            emit(&CastHit { fraction, closest: gap.closest([0, child]) });
        }
    } else if let Form::SeparationRay(ray) = &b.shape.0
        && let Some((fraction, gap, child)) = ray.cast(&b.pose, a, &backward)
    {
        let gap = Gap { point: gap.point + query.motion * fraction, ..gap };
        emit(&CastHit { fraction, closest: gap.reversed().closest([child, 0]) });
    }
}

fn solid_cast(a: &Placed<D2>, b: &Placed<D2>, query: &CastQuery<D2>) -> Option<(f32, Gap)> {
    let (mut room_a, mut room_b) = (None, None);
    match (a.shape.convex(&mut room_a), b.shape.convex(&mut room_b), &a.shape.0, &b.shape.0) {
        (Some(first), Some(second), ..) => cast::pieces(&first.at(&a.pose), &second.at(&b.pose), query),
        (_, Some(second), Form::Boundary(plane), _) => cast::advance(query, |offset, margin| {
            distance::half_plane(&plane.placed(&a.pose.translated(offset)), &second.at(&b.pose), margin)
        }),
        (Some(first), _, _, Form::Boundary(plane)) => cast::advance(query, |offset, margin| {
            distance::half_plane(&plane.placed(&b.pose), &first.at(&a.pose.translated(offset)), margin)
                .map(Gap::reversed)
        }),
        _ => None,
    }
}
