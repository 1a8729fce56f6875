//! A shape as a closed surface of flat faces.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

use super::D3;
use super::concave::Concave;
use super::convex::{Convex, Core, cuboid_faces};
use super::mass::Moments;
use crate::dimension::sin_cos;
use crate::{Face, MassProperties, Outline};

/// Around a round shape.
const SIDES: usize = 16;

pub(super) fn of_convex(convex: &Convex) -> Vec<Face<D3>> {
    let around = |step: usize| sin_cos(TAU * (step % SIDES) as f32 / SIDES as f32);
    let capsule = |half_height: f32| {
        let dome = (0..=SIDES / 4).map(around).map(|(sin, cos)| Vec2::new(sin, cos) * convex.radius);
        Vec::from_iter(dome.map(|point| point + Vec2::Y * half_height))
    };
    let upper_half = match convex.core {
        Core::Cuboid(half) => return cuboid_faces(half).filter_map(Face::new).collect(),
        Core::Hull(hull) => {
            return hull.outlines().filter_map(|own| Face::new(own.iter().copied())).collect();
        }
        Core::Oval(oval) => {
            let stretched = |face: &Face<D3>| Face::new(face.corners().iter().map(|&at| oval.matrix * at));
            return of_convex(&oval.base).iter().filter_map(stretched).collect();
        }
        Core::Triangle(_) => return Vec::new(),
        Core::Point => capsule(0.0),
        Core::Segment { half_height } => capsule(half_height),
        Core::Cylinder { half_height, radius } => vec![Vec2::Y * half_height, Vec2::new(radius, half_height)],
    };
    let mut profile = upper_half.clone();
    profile.extend(upper_half.iter().rev().map(|point| point.with_y(-point.y)));
    profile.dedup_by(|a, b| a.distance(*b) < 1e-4 * a.length());
    let revolve = |width: f32| {
        let corner = |(point, step): (Vec2, usize)| {
            let (sin, cos) = around(step);
            Vec3::new(point.x * width * sin, point.y, point.x * width * cos)
        };
        let bands = profile.windows(2).flat_map(|band| (0..SIDES).map(move |step| (band[0], band[1], step)));
        let quads =
            bands.map(|(upper, lower, at)| [(upper, at), (lower, at), (lower, at + 1), (upper, at + 1)]);
        Vec::from_iter(quads.filter_map(|quad| Face::new(quad.map(corner))))
    };
    // It stands out at the sides by as much as gives it the true volume.
    let volume = MassProperties::<D3>::from(Moments::of(convex)).volume;
    revolve((volume / Face::volume(&revolve(1.0), Vec3::ZERO)).sqrt())
}

/// Each hole gets a lid, so an open hull displaces what a decked one would.
pub(super) fn of_mesh(mesh: &Concave) -> Outline<D3> {
    let key = |point: Vec3| (point + 0.0).to_array().map(f32::to_bits);
    let triangles = (0..mesh.face_count() as u32).filter_map(|index| mesh.piece(index));
    let mut uses = BTreeMap::<_, i32>::new();
    for [from, to] in triangles.clone().flat_map(|triangle| triangle.edges()).map(|edge| edge.map(key)) {
        *uses.entry([from.min(to), from.max(to)]).or_default() += if from < to { 1 } else { -1 };
    }
    // The edges that no neighbour runs back along, turned round.
    let mut rims = BTreeMap::<_, Vec<_>>::new();
    for ([low, high], count) in uses {
        let [from, to] = if count > 0 { [high, low] } else { [low, high] };
        (0..count.abs()).for_each(|_| rims.entry(from).or_default().push(to));
    }
    let mut lids = Vec::new();
    while let Some(&start) = rims.keys().next() {
        let next = |from: &[u32; 3]| {
            let mut ways = rims.remove(from)?;
            let to = ways.pop();
            rims.extend((!ways.is_empty()).then_some((*from, ways)));
            to
        };
        let rim =
            Vec::from_iter(std::iter::successors(Some(start), next).map(|at| at.map(f32::from_bits).into()));
        let middle = rim[1..].iter().sum::<Vec3>() / (rim.len() - 1) as f32;
        lids.extend(rim.windows(2).filter_map(|edge| Face::new([middle, edge[0], edge[1]])));
    }
    Outline { faces: triangles.filter_map(|triangle| Face::new(triangle.corners)).collect(), lids }
}
