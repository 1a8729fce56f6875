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
    /// The push for each metre of stretch in one sweep, with one free end and with two.
    pub gains: [f32; 2],
}

impl Springs<'_> {
    /// With the compliance α = 1 / k h² and the inverse mass w of its ends, an implicit spring keeps α / (w + α) of its
    /// stretch. Each of the two sweeps keeps the root of that.
    pub fn gains(stiffness: f32, inverse_mass: f32, substep: f32) -> [f32; 2] {
        let compliance = (1.0 / (stiffness * substep * substep)).min(1e30);
        [inverse_mass, 2.0 * inverse_mass]
            .map(|weight| 1.0 / (weight + compliance + compliance.sqrt() * (weight + compliance).sqrt()))
    }

    /// Works on moves since the step began, which are small enough to keep the last bits of a substep.
    #[inline(always)]
    pub fn sweep<I: Isa>(&self, moves: &mut [Slot], is_back: bool) {
        let gains = [Lanes::<I>::splat(self.gains[0]), Lanes::splat(self.gains[1])];
        for index in 0..self.ends.len() {
            let batch = if is_back { self.ends.len() - 1 - index } else { index };
            let ([a, b], [x, y, z]) = (&self.ends[batch], self.spans[batch]);
            let ((move_a, weight_a), (move_b, weight_b)) = (gather::<I>(moves, a), gather::<I>(moves, b));
            let start = Wide([Lanes::from_array(x), Lanes::from_array(y), Lanes::from_array(z)]);
            let span = start + (move_b - move_a);
            let length = span.dot(span).sqrt();
            let stretch = length - Lanes::from_array(self.lengths[batch]) * self.length_scale;
            let gain = weight_a.min(weight_b).above(Lanes::zero()).select(gains[1], gains[0]);
            let pull = span * (stretch * gain * length.recip_or_zero());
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
