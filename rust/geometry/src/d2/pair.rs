//! Sends each pair of shapes to the routine for their forms.

use std::ops::ControlFlow;

use glam::Vec2;

use super::distance::{self, Gap};
use super::manifold::{self, Patch, Shortcut};
use super::shape::Form;
use super::{D2, cast};
use crate::{CastHit, CastQuery, Manifold, Placed, Reach};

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
        Shortcut::Undecided => general_patch(a, b, reach, cache),
    };
    if let Some(patch) = patch {
        emit(&patch.manifold([0; 2]));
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
    let (mut room_a, mut room_b) = (None, None);
    let gap = match (a.shape.convex(&mut room_a), b.shape.convex(&mut room_b), &a.shape.0, &b.shape.0) {
        (Some(first), Some(second), ..) => distance::between(&first.at(&a.pose), &second.at(&b.pose), margin),
        (_, Some(second), Form::Boundary(plane), _) => {
            distance::half_plane(&plane.placed(&a.pose), &second.at(&b.pose), margin)
        }
        (Some(first), _, _, Form::Boundary(plane)) => {
            distance::half_plane(&plane.placed(&b.pose), &first.at(&a.pose), margin).map(Gap::reversed)
        }
        _ => None,
    };
    if let Some(gap) = gap {
        let _ = emit(gap, [0; 2]);
    }
}

pub(super) fn cast(
    a: &Placed<D2>,
    b: &Placed<D2>,
    query: &CastQuery<D2>,
    emit: &mut dyn FnMut(&CastHit<D2>) -> f32,
) {
    let (mut room_a, mut room_b) = (None, None);
    let hit = match (a.shape.convex(&mut room_a), b.shape.convex(&mut room_b), &a.shape.0, &b.shape.0) {
        (Some(first), Some(second), ..) => cast::pieces(&first.at(&a.pose), &second.at(&b.pose), query),
        (_, Some(second), Form::Boundary(plane), _) => cast::advance(query, |offset, margin| {
            distance::half_plane(&plane.placed(&a.pose.translated(offset)), &second.at(&b.pose), margin)
        }),
        (Some(first), _, _, Form::Boundary(plane)) => cast::advance(query, |offset, margin| {
            distance::half_plane(&plane.placed(&b.pose), &first.at(&a.pose.translated(offset)), margin)
                .map(Gap::reversed)
        }),
        _ => None,
    };
    if let Some((fraction, gap)) = hit {
        emit(&CastHit { fraction, closest: gap.closest([0; 2]) });
    }
}
