//! A stance as a note. `docs/contributing/snapshot-format.md` has the layout.

use godot::prelude::*;
use impetus_dynamics::InputError;
use impetus_gameplay::record::{
    put, put_columns, put_flag, put_point, take, take_columns, take_flag, take_point,
};
use impetus_geometry::{Linear, Position, Transform};

use super::{Outcome, Slide, Stance, Touch};
use crate::bridge::{Bridge, BridgeTransform};
use crate::nodes::scene::Footing;
use crate::nodes::step_hooks::Memory;

fn take_list<T>(numbers: &mut &[f64], mut item: impl FnMut(&mut &[f64]) -> Option<T>) -> Option<Vec<T>> {
    (0..take::<f32>(numbers)? as usize).map(|_| item(numbers)).collect()
}

/// Godot insists on unit normals. Zero stands for none.
fn take_normal<V: Linear>(numbers: &mut &[f64]) -> Option<V> {
    take::<V>(numbers).filter(|&normal| normal == V::ZERO || (normal.length_squared() - 1.0).abs() < 1e-3)
}

impl<D: BridgeTransform> Stance<D> {
    pub fn write(&self, body: Rid) -> Memory {
        let Self { local, velocity, outcome, polled } = self;
        let mut memory =
            Memory { numbers: Vec::new(), bodies: vec![body, outcome.floor.unwrap_or(Rid::Invalid)] };
        let numbers = &mut memory.numbers;
        put_columns::<D>(numbers, *local);
        put_point::<D>(numbers, *velocity);
        put(numbers, [outcome.platform_velocity, outcome.floor_normal, outcome.wall_normal]);
        for motion in [outcome.last_motion, outcome.position_delta, outcome.real_velocity] {
            put_point::<D>(numbers, motion);
        }
        put(numbers, outcome.platform_spin);
        put_flag(numbers, outcome.is_on_floor);
        numbers.extend([outcome.floor_turn, outcome.slides.len()].map(|count| count as f64));
        for slide in &outcome.slides {
            put_point::<D>(numbers, slide.travel);
            put_point::<D>(numbers, slide.remainder);
            put(numbers, [slide.depth, slide.touches.len() as f32]);
            for touch in &slide.touches {
                memory.bodies.push(touch.collider);
                put_point::<D>(numbers, touch.point);
                put(numbers, [touch.normal, touch.velocity]);
                numbers.extend(touch.shapes.map(|shape| shape as f64));
            }
        }
        put_flag(numbers, polled.is_some());
        if let Some(footing) = polled {
            put(numbers, [footing.platform_velocity, footing.floor_normal.unwrap_or_default()]);
            numbers.push(footing.normals.len() as f64);
            footing.normals.iter().for_each(|&normal| put(numbers, normal));
        }
        memory
    }

    /// What both layouts begin with.
    fn read_head(numbers: &mut &[f64]) -> Option<Self> {
        let local = take_columns::<D>(numbers)?;
        InputError::check_transform(&Transform::<D>::import(D::from_columns(local))).ok()?;
        let (velocity, platform_velocity, floor_normal) =
            (take_point::<D>(numbers)?, take(numbers)?, take_normal(numbers)?);
        let outcome = Outcome { platform_velocity, floor_normal, ..Outcome::default() };
        Some(Self { local, velocity, outcome, polled: None })
    }

    pub fn read(memory: &Memory) -> Option<Self> {
        let (numbers, mut bodies) = (&mut &memory.numbers[..], memory.bodies.iter().copied().skip(1));
        let mut stance = Self::read_head(numbers)?;
        let outcome = &mut stance.outcome;
        outcome.floor = bodies.next().filter(Rid::is_valid);
        outcome.wall_normal = take_normal(numbers)?;
        outcome.last_motion = take_point::<D>(numbers)?;
        (outcome.position_delta, outcome.real_velocity) =
            (take_point::<D>(numbers)?, take_point::<D>(numbers)?);
        (outcome.platform_spin, outcome.is_on_floor) = (take(numbers)?, take_flag(numbers)?);
        outcome.floor_turn = take::<f32>(numbers)? as usize;
        let mut touch = |numbers: &mut &[f64]| {
            let (point, normal) = (
                take_point::<D>(numbers)?,
                take_normal(numbers).filter(|&normal| normal != D::Vector::ZERO)?,
            );
            let (velocity, shapes) = (take(numbers)?, take::<[f32; 2]>(numbers)?.map(|shape| shape as u32));
            Some(Touch { collider: bodies.next()?, point, normal, velocity, shapes })
        };
        outcome.slides = take_list(numbers, |numbers| {
            let (travel, remainder, depth) =
                (take_point::<D>(numbers)?, take_point::<D>(numbers)?, take(numbers)?);
            let touches = take_list(numbers, &mut touch).filter(|touches| !touches.is_empty())?;
            Some(Slide { travel, remainder, depth, touches })
        })?;
        outcome.floor_turn = outcome.floor_turn.min(outcome.slides.len());
        if take_flag(numbers)? {
            let [platform_velocity, floor]: [D::Vector; 2] = take(numbers)?;
            let (normals, floor_normal) =
                (take_list(numbers, take)?.into(), (floor != D::Vector::ZERO).then_some(floor));
            stance.polled = Some(Footing { normals, floor_normal, platform_velocity });
        }
        Some(stance)
    }

    /// The layout of format 1, which has only the normals of the collisions.
    pub fn read_brief(memory: &Memory) -> Option<Self> {
        let numbers = &mut &memory.numbers[..];
        let mut stance = Self::read_head(numbers)?;
        let (zero, outcome) = (D::Vector::ZERO, &mut stance.outcome);
        outcome.is_on_floor = outcome.floor_normal != zero;
        let normals = Vec::from_iter(std::iter::from_fn(|| take_normal::<D::Vector>(numbers)));
        // A snap finds the floor again, and with it the platform.
        for &normal in normals.iter().filter(|&&normal| normal != zero && normal != outcome.floor_normal) {
            let touch = Touch {
                collider: Rid::Invalid,
                point: Position::ORIGIN,
                normal,
                velocity: zero,
                shapes: [0; 2],
            };
            outcome.slides.push(Slide {
                travel: Position::ORIGIN,
                remainder: Position::ORIGIN,
                depth: 0.0,
                touches: vec![touch],
            });
        }
        outcome.floor_turn = outcome.slides.len();
        let floor_normal = outcome.is_on_floor.then_some(outcome.floor_normal);
        stance.polled = Some(Footing {
            normals: normals.into(),
            floor_normal,
            platform_velocity: outcome.platform_velocity,
        });
        Some(stance)
    }
}
