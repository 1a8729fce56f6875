//! A shape as closed loops of segments.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use glam::Vec2;

use super::D2;
use super::convex::Convex;
use crate::dimension::sin_cos;
use crate::{Face, Outline};

/// Around a circle, whose area they then miss by a sixth of a percent.
const SIDES: f32 = 64.0;

fn segments(points: &[Vec2]) -> impl Iterator<Item = Face<D2>> {
    points.windows(2).filter_map(|ends| Face::new([ends[0], ends[1]]))
}

pub(super) fn of_convex(convex: &Convex) -> Vec<Face<D2>> {
    let mut points = Vec::new();
    for (index, &vertex) in convex.vertices.iter().enumerate() {
        let (from, span) = if convex.is_circle() {
            (Vec2::X, TAU)
        } else {
            let [from, to] = [convex.previous(index), index].map(|face| convex.normals[face]);
            (from, libm::atan2f(from.perp_dot(to), from.dot(to)).abs())
        };
        let steps = if convex.radius > 0.0 { (span * SIDES / TAU).ceil().max(1.0) } else { 1.0 };
        let turns = (0..=steps as usize).map(|step| sin_cos(span * step as f32 / steps));
        points.extend(turns.map(|(sin, cos)| vertex + (from * cos + from.perp() * sin) * convex.radius));
    }
    points.extend(points.first().copied());
    segments(&points).collect()
}

/// Segments that share an end are chained, whichever way each runs. At a fork the earliest goes on, so loops that were
/// given one after another stay apart. A chain that is open gets a lid.
pub(super) fn of_segments(all: &[[Vec2; 2]]) -> Outline<D2> {
    let key = |point: Vec2| (point + 0.0).to_array().map(f32::to_bits);
    let (mut ways, mut is_used) = (BTreeMap::<_, Vec<_>>::new(), vec![false; all.len()]);
    for (index, &[one, other]) in all.iter().enumerate().rev() {
        ways.entry(key(one)).or_default().push((other, index));
        ways.entry(key(other)).or_default().push((one, index));
    }
    let mut next = |from: Vec2| {
        let mut ways = std::iter::from_fn(|| ways.get_mut(&key(from))?.pop());
        ways.find(|&(_, segment)| !std::mem::replace(&mut is_used[segment], true)).map(|(to, _)| to)
    };
    let mut outline = Outline::default();
    for &[start, _] in all {
        let Some(second) = next(start) else { continue };
        let mut points = vec![start, second];
        for _both_ways in 0..2 {
            while let Some(to) = points.last().filter(|&&end| end != points[0]).and_then(|&end| next(end)) {
                points.push(to);
            }
            points.reverse();
        }
        if Face::volume(&Vec::from_iter(segments(&points)), points[0]) < 0.0 {
            points.reverse();
        }
        outline.faces.extend(segments(&points));
        outline.lids.extend(Face::new([points[points.len() - 1], points[0]]));
    }
    outline
}
