//! Trails and blends as plain numbers, for snapshots. Whatever is read back may have been tampered with.

use bytemuck::Pod;
use impetus_geometry::{Dimension, Position, WorldPoint, WorldPose};

use crate::blend::{Blend, BlendPart, Ramp, Weight};
use crate::trail::Trail;

/// Above any coordinate or speed that a world accepts.
const LARGEST: f64 = 1e9;
/// How far the squared length of a rotation may be from one. Rounding stays far below this.
const UNIT_TOLERANCE: f32 = 1e-3;

/// Appends a value that is made of floats.
pub fn put<T: Pod>(numbers: &mut Vec<f64>, value: T) {
    const { assert!(align_of::<T>() != align_of::<f64>(), "a point needs `put_point`") };
    numbers.extend(bytemuck::cast_slice::<T, f32>(&[value]).iter().map(|&number| f64::from(number)));
}

pub fn put_point<D: Dimension>(numbers: &mut Vec<f64>, point: WorldPoint<D>) {
    numbers.extend(&point.coordinates()[..D::AXES]);
}

fn take_some<'a>(numbers: &mut &'a [f64], count: usize) -> Option<&'a [f64]> {
    numbers.split_off(..count).filter(|own| own.iter().all(|number| number.abs() <= LARGEST))
}

/// Reads a value off the front. `None` if the numbers run out, or one is absurd.
pub fn take<T: Pod>(numbers: &mut &[f64]) -> Option<T> {
    const { assert!(align_of::<T>() != align_of::<f64>(), "a point needs `take_point`") };
    let mut value = [T::zeroed()];
    let floats = bytemuck::cast_slice_mut::<T, f32>(&mut value);
    take_some(numbers, floats.len())?.iter().zip(floats).for_each(|(&number, float)| *float = number as f32);
    Some(value[0])
}

pub fn take_point<D: Dimension>(numbers: &mut &[f64]) -> Option<WorldPoint<D>> {
    let mut coordinates = [0.0; 3];
    coordinates[..D::AXES].copy_from_slice(take_some(numbers, D::AXES)?);
    Some(Position::from_coordinates(coordinates))
}

/// A transform's origin and axes. The axes are written first.
pub fn put_columns<D: Dimension>(numbers: &mut Vec<f64>, columns: [WorldPoint<D>; 4]) {
    (1..=D::AXES).chain([0]).for_each(|index| put_point::<D>(numbers, columns[index]));
}

pub fn take_columns<D: Dimension>(numbers: &mut &[f64]) -> Option<[WorldPoint<D>; 4]> {
    let mut columns = [Position::ORIGIN; 4];
    for index in (1..=D::AXES).chain([0]) {
        columns[index] = take_point::<D>(numbers)?;
    }
    Some(columns)
}

pub fn put_flag(numbers: &mut Vec<f64>, flag: bool) {
    numbers.push(flag.into());
}

pub fn take_flag(numbers: &mut &[f64]) -> Option<bool> {
    take::<f32>(numbers).map(|number| number != 0.0)
}

impl<D: Dimension> Trail<D> {
    pub fn write(&self, numbers: &mut Vec<f64>) {
        put_flag(numbers, self.pose.is_some());
        if let Some(pose) = self.pose {
            put_point::<D>(numbers, pose.position);
            put(numbers, pose.rotation);
            put(numbers, self.velocity);
            put(numbers, self.spin);
        }
    }

    pub fn read(numbers: &mut &[f64]) -> Option<Self> {
        if !take_flag(numbers)? {
            return Some(Self::default());
        }
        let pose = WorldPose::<D>::new(take_point::<D>(numbers)?, take(numbers)?);
        let parts: &[f32] = bytemuck::cast_slice(std::slice::from_ref(&pose.rotation));
        let is_unit = (parts.iter().map(|part| part * part).sum::<f32>() - 1.0).abs() < UNIT_TOLERANCE;
        Some(Self { pose: Some(is_unit.then_some(pose)?), velocity: take(numbers)?, spin: take(numbers)? })
    }
}

impl Weight {
    fn write(&self, numbers: &mut Vec<f64>) {
        let ramp = self.ramp.map_or([0.0; 3], |ramp| [1.0, ramp.from, ramp.elapsed]);
        put(numbers, self.value);
        put(numbers, ramp);
    }

    fn read(numbers: &mut &[f64]) -> Option<Self> {
        let [value, is_ramping, from, elapsed]: [f32; 4] = take(numbers)?;
        let ramp = Ramp { from: from.clamp(0.0, 1.0), elapsed: elapsed.max(0.0) };
        Some(Self { value: value.clamp(0.0, 1.0), ramp: (is_ramping != 0.0).then_some(ramp) })
    }
}

impl<D: Dimension> Blend<D> {
    pub fn write(&self, numbers: &mut Vec<f64>) {
        self.weight.write(numbers);
        [self.is_limp, self.is_recovering, self.is_blocked]
            .into_iter()
            .for_each(|flag| put_flag(numbers, flag));
        put(numbers, [self.waited, self.parts.len() as f32]);
        for part in &self.parts {
            part.weight.write(numbers);
            put_flag(numbers, part.is_dynamic);
            part.trail.write(numbers);
        }
    }

    /// A saved state for the parts of this blend. Those that it lacks are at rest.
    pub fn read(&self, numbers: &mut &[f64]) -> Option<Self> {
        let weight = Weight::read(numbers)?;
        let (is_limp, is_recovering, is_blocked) =
            (take_flag(numbers)?, take_flag(numbers)?, take_flag(numbers)?);
        let [waited, count]: [f32; 2] = take(numbers)?;
        let mut parts: Vec<_> =
            self.parts.iter().map(|part| BlendPart { parent: part.parent, ..BlendPart::default() }).collect();
        for index in 0..count as usize {
            let saved = (Weight::read(numbers)?, take_flag(numbers)?, Trail::read(numbers)?);
            if let Some(part) = parts.get_mut(index) {
                (part.weight, part.is_dynamic, part.trail) = saved;
            }
        }
        let mut blend = Self { weight, parts, is_limp, is_recovering, waited, is_blocked };
        blend.loosen();
        Some(blend)
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use impetus_geometry::D3;

    use super::*;

    #[test]
    fn a_blend_comes_back_whole_or_not_at_all() {
        let fresh = Blend::<D3> { parts: vec![BlendPart::default(); 2], ..Blend::default() };
        let mut blend = fresh.clone();
        blend.hit(Some(&[1]), 0.7);
        blend.advance(0.1, 0.5);
        for x in [1.0, 2.0] {
            blend.parts[1].trail.advance(WorldPose::at(Vec3::X * x), 0.1, 50.0);
        }
        let mut numbers = Vec::new();
        blend.write(&mut numbers);
        assert_eq!(fresh.read(&mut &numbers[..]), Some(blend));
        assert!((0..numbers.len()).all(|length| fresh.read(&mut &numbers[..length]).is_none()));
    }
}
