//! The mass of many parts, kept up to date as they come and go.

use std::collections::BTreeMap;

use bytemuck::Zeroable;
use impetus_geometry::{Dimension, Linear, MassProperties};

/// A sum with no rounding, so that it depends on which terms it holds and not on how it came by them.
#[derive(Clone, Debug, Default)]
struct ExactSum {
    /// The terms' mantissas, by the band of their exponents.
    bands: BTreeMap<i32, i128>,
}

impl ExactSum {
    /// Exponents in a band. It leaves room for 2⁴² terms.
    const BAND: i32 = 32;
    const FRACTION_BITS: i32 = f64::MANTISSA_DIGITS as i32 - 1;

    fn add(&mut self, term: f64) {
        let bits = term.abs().to_bits();
        let exponent = (bits >> Self::FRACTION_BITS) as i32;
        // No product of three `f32` is subnormal, so this is zero.
        if exponent != 0 {
            let one = 1 << Self::FRACTION_BITS;
            let size = i128::from(one | (bits % one)) << (exponent % Self::BAND);
            *self.bands.entry(exponent / Self::BAND).or_default() += if term < 0.0 { -size } else { size };
        }
    }

    fn value(&self) -> f64 {
        let scale = |band| band * Self::BAND - (f64::MAX_EXP - 1) - Self::FRACTION_BITS;
        self.bands.iter().fold(0.0, |sum, (&band, &size)| sum + libm::scalbn(size as f64, scale(band)))
    }
}

/// About the body's origin.
#[derive(Clone, Debug, Default)]
pub(super) struct Moments {
    volume: ExactSum,
    first: [ExactSum; 3],
    /// Of the parts' centres. Only the lower triangle is used.
    second: [[ExactSum; 3]; 3],
    /// The parts' inertias about their own centres.
    own: [ExactSum; 9],
}

impl Moments {
    /// A `sign` of -1 takes away a part that was added.
    pub fn add<D: Dimension>(&mut self, part: &MassProperties<D>, sign: f64) {
        let (volume, centre) = (sign * f64::from(part.volume), |axis| f64::from(part.centre[axis]));
        if volume == 0.0 || !part.centre.is_finite() {
            return;
        }
        self.volume.add(volume);
        for row in 0..D::AXES {
            self.first[row].add(volume * centre(row));
            (0..=row).for_each(|column| self.second[row][column].add(volume * centre(row) * centre(column)));
        }
        let entries: &[f32] = bytemuck::cast_slice(std::slice::from_ref(&part.inertia));
        for (sum, &entry) in self.own.iter_mut().zip(entries).filter(|(_, entry)| entry.is_finite()) {
            sum.add(sign * f64::from(entry));
        }
    }

    /// The parts as one solid of 1 kg; `None` if they have no volume.
    pub fn combined<D: Dimension>(&self) -> Option<MassProperties<D>> {
        let volume = Some(self.volume.value()).filter(|&volume| (volume as f32).is_normal())?;
        let mean = self.first.each_ref().map(|sum| sum.value() / volume);
        let (mut centre, mut inertia) = (D::Vector::ZERO, D::Inertia::zeroed());
        let entries: &mut [f32] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut inertia));
        entries.iter_mut().zip(&self.own).for_each(|(entry, sum)| *entry = (sum.value() / volume) as f32);

        // The inertia of a point is a quadratic form, whose coefficients show along the axes and the diagonals.
        let along = |axes: [usize; 2]| {
            let mut arm = D::Vector::ZERO;
            axes.into_iter().for_each(|axis| arm[axis] = 1.0);
            D::point_inertia(arm)
        };
        for row in 0..D::AXES {
            centre[row] = mean[row] as f32;
            for column in 0..=row {
                let covariance = self.second[row][column].value() / volume - mean[row] * mean[column];
                let mut coefficient = along([row, column]);
                if row != column {
                    coefficient = coefficient + (along([row; 2]) + along([column; 2])) * -1.0;
                }
                inertia = inertia + coefficient * covariance as f32;
            }
        }
        Some(MassProperties { volume: volume as f32, centre, inertia })
    }
}

/// As [`Moments::combined`], for a few parts.
pub(super) fn combine<D: Dimension>(
    parts: impl Iterator<Item = MassProperties<D>> + Clone,
) -> Option<MassProperties<D>> {
    let (volume, moment) = parts.clone().fold((0.0, D::Vector::ZERO), |(volume, moment), part| {
        (volume + part.volume, moment + part.centre * part.volume)
    });
    let centre = moment / volume;
    (volume.is_normal() && centre.is_finite()).then(|| {
        let inertia = parts.fold(D::Inertia::zeroed(), |sum, part| {
            sum + part.inertia * (1.0 / volume)
                + D::point_inertia(part.centre - centre) * (part.volume / volume)
        });
        MassProperties { volume, centre, inertia }
    })
}
