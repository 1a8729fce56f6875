//! The loops over all points, springs and faces of a substep, eight at a time.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use impetus_base::{Isa, LANES, Lanes, Quad};

use super::mesh::Batch;
use crate::core::{Wide, WideLinear};

/// A vector for one point, as the kernels gather it.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(16))]
pub(super) struct Slot {
    pub vector: Vec3,
    /// Zero, except beside a point's move.
    pub inverse_mass: f32,
}

impl From<Vec3> for Slot {
    #[inline(always)]
    fn from(vector: Vec3) -> Self {
        Self { vector, inverse_mass: 0.0 }
    }
}

/// From the first end of eight springs to the second when the step began, axis by axis.
pub(super) type Spans = [[f32; LANES]; 3];

#[inline(always)]
fn floats(slots: &[Slot]) -> &[f32] {
    bytemuck::cast_slice(slots)
}

#[inline(always)]
fn floats_mut(slots: &mut [Slot]) -> &mut [f32] {
    bytemuck::cast_slice_mut(slots)
}

#[inline(always)]
fn gather<I: Isa>(slots: &[Slot], points: &[u32; LANES]) -> (Wide<I, 3>, Lanes<I>) {
    let mut records = [&slots[0]; LANES];
    for lane in 0..LANES {
        records[lane] = &slots[points[lane] as usize];
    }
    let [x, y, z, inverse_mass] = Lanes::gather(&records, |slot| bytemuck::cast(*slot));
    (Wide([x, y, z]), inverse_mass)
}

#[inline(always)]
fn scatter<I: Isa>(slots: &mut [Slot], points: &[u32; LANES], vectors: Wide<I, 3>, inverse_mass: Lanes<I>) {
    let quads = Lanes::to_quads([vectors.0[0], vectors.0[1], vectors.0[2], inverse_mass]);
    for lane in 0..LANES {
        slots[points[lane] as usize] = bytemuck::cast(quads[lane]);
    }
}

/// Carries each point on by `kept` of its last substep's travel, plus its `fall`.
#[inline(always)]
pub(super) fn predict(moves: &mut [Slot], earlier: &mut [Slot], falls: &[Slot], kept: f32) {
    for ((now, before), fall) in floats_mut(moves).iter_mut().zip(floats_mut(earlier)).zip(floats(falls)) {
        let travel = (*now - *before) * kept + fall;
        *before = *now;
        *now += travel;
    }
}

#[inline(always)]
pub(super) fn add_scaled(sums: &mut [Slot], terms: &[Slot], scale: f32) {
    for (sum, term) in floats_mut(sums).iter_mut().zip(floats(terms)) {
        *sum += term * scale;
    }
}

#[inline(always)]
pub(super) fn measure_spans<I: Isa>(springs: &[Batch<2>], starts: &[Slot], spans: &mut Vec<Spans>) {
    spans.clear();
    for [a, b] in springs {
        let Wide([x, y, z]) = gather::<I>(starts, b).0 - gather::<I>(starts, a).0;
        spans.push([x.to_array(), y.to_array(), z.to_array()]);
    }
}

/// A run of batches of springs that are equally stiff.
pub(super) struct Springs<'a> {
    pub ends: &'a [Batch<2>],
    pub spans: &'a [Spans],
    pub lengths: &'a [[f32; LANES]],
    pub length_scale: f32,
    /// One over the stiffness and the square of the substep: an inverse mass.
    pub compliance: f32,
}

impl Springs<'_> {
    /// Works on moves since the step began, which are small enough to keep the last bits of a substep.
    #[inline(always)]
    pub fn solve<I: Isa>(&self, moves: &mut [Slot]) {
        let compliance = Lanes::<I>::splat(self.compliance);
        for (([a, b], &[x, y, z]), &rest) in self.ends.iter().zip(self.spans).zip(self.lengths) {
            let ((move_a, weight_a), (move_b, weight_b)) = (gather::<I>(moves, a), gather::<I>(moves, b));
            let start = Wide([Lanes::from_array(x), Lanes::from_array(y), Lanes::from_array(z)]);
            let span = start + (move_b - move_a);
            let length = span.dot(span).sqrt();
            let stretch = length - Lanes::from_array(rest) * self.length_scale;
            let pull = span * (stretch * (length * (weight_a + weight_b + compliance)).recip_or_zero());
            scatter(moves, a, move_a + pull * weight_a, weight_a);
            scatter(moves, b, move_b - pull * weight_b, weight_b);
        }
    }
}

/// Returns the volume, and gives each point six times the rate at which its motion changes that.
#[inline(always)]
pub(super) fn measure_volume<I: Isa>(faces: &[Batch<3>], positions: &[Slot], gradients: &mut [Slot]) -> f32 {
    gradients.fill(Slot::default());
    let gradients: &mut [Quad] = bytemuck::cast_slice_mut(gradients);
    let mut volumes = Lanes::<I>::zero();
    for face in faces {
        let apex = gather::<I>(positions, &face[0]).0;
        let normal =
            (gather::<I>(positions, &face[1]).0 - apex).cross(gather::<I>(positions, &face[2]).0 - apex);
        volumes += apex.dot(normal);
        let normals = normal.to_quads();
        for corner in face {
            for lane in 0..LANES {
                let (sum, term) = (&mut gradients[corner[lane] as usize], normals[lane]);
                *sum = [sum[0] + term[0], sum[1] + term[1], sum[2] + term[2], sum[3] + term[3]];
            }
        }
    }
    volumes.to_array().iter().sum::<f32>() / 6.0
}
