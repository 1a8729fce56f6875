//! GJK that carries on into shallow overlap.
//!
//! The depth along an axis is the support height of the Minkowski difference; the search looks for the axis
//! of least depth. While the cores are apart, it is plain GJK towards the origin. Once it knows an axis of
//! small depth, it aims just outside that axis's support plane instead. This target is never inside the
//! difference, and each direction to it is an axis at least as good, so the same steps descend to a local
//! minimum of depth. Only deep overlaps need EPA.

use glam::Vec3;

use super::simplex::{Simplex, Vertex};
use super::{Gap, Search, epa};
use crate::d3::convex::{Convex, Posed};
use crate::d3::precise::Precise;

/// Polyhedra need a handful; curved surfaces gain about a bit of angle in each.
const MAX_STEPS: usize = 48;

/// A direction, and how far the cores overlap along it.
#[derive(Clone, Copy)]
pub struct Axis {
    pub normal: Precise,
    pub depth: f64,
}

impl Axis {
    /// With the point of `simplex` that is nearest to `target`.
    pub fn outcome(&self, simplex: &Simplex, target: Precise) -> Outcome {
        let gap = Gap {
            normal: self.normal.rounded(),
            separation: -self.depth as f32,
            point: simplex.witness(target),
        };
        Outcome { gap, corners: [simplex.numbers(0), simplex.numbers(1)] }
    }
}

pub struct Outcome {
    pub gap: Gap,
    /// The numbers of those that span the nearest feature of each piece.
    pub corners: [[u16; 3]; 2],
}

/// Starts from the unit vector `axis`, and leaves the best one found there.
pub fn search(a: &Posed, b: &Convex, search: &Search, axis: &mut Vec3) -> Option<Outcome> {
    let first = Vertex::support(a, b, *axis);
    let mut best = Axis { normal: (*axis).into(), depth: first.point.dot((*axis).into()) };
    let (margin, tolerance) = (f64::from(search.margin), f64::from(search.tolerance));
    if -best.depth > margin {
        return None;
    }
    // The target, and the least that its distance from the difference can be.
    let aim = |best: &Axis| {
        if best.depth > -tolerance && best.depth <= f64::from(search.shallow) {
            (best.normal * (best.depth + tolerance), tolerance)
        } else {
            (Precise::ZERO, -best.depth)
        }
    };
    let (mut target, mut least) = aim(&best);
    let mut simplex = Simplex::new(first);
    let mut previous = f64::INFINITY;
    for step in 0.. {
        let offset = simplex.shrink_towards(target);
        let distance = offset.map_or(0.0, Precise::length);
        let Some(offset) = offset.filter(|_| distance > 1e-3 * tolerance) else {
            let outcome = epa::expand(a, b, simplex, best, tolerance);
            *axis = outcome.gap.normal;
            return Some(outcome);
        };
        if distance >= previous || step == MAX_STEPS {
            break;
        }
        previous = distance;
        let normal = offset * (-1.0 / distance);
        if distance - least <= tolerance {
            break;
        }
        let vertex = Vertex::support(a, b, normal.rounded());
        let depth = vertex.point.dot(normal);
        if depth < best.depth {
            best = Axis { normal, depth };
            if -depth > margin {
                *axis = normal.rounded();
                return None;
            }
            let old_target = target;
            (target, least) = aim(&best);
            if target != old_target {
                previous = f64::INFINITY;
            } else if distance - least <= tolerance {
                break;
            }
        }
        // A vertex that is no further out than the simplex is in it already.
        if depth > simplex.vertices[0].point.dot(normal) + 1e-3 * tolerance {
            simplex.push(vertex);
        }
    }
    *axis = best.normal.rounded();
    Some(best.outcome(&simplex, target))
}
