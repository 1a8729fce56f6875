//! Reads and writes many bodies under one lock.

use godot::prelude::*;
use impetus_base::prefetch;
use impetus_dynamics::{Body, BodyMut, InputError, Twist};
use impetus_geometry::{Linear, Matrix, Position, Transform, WorldTransform};
use impetus_server::Handle;

use super::BatchDimension;
use crate::bridge::Bridge;
use crate::report::{ApiError, Result};

/// Bodies are looked up this many at a time, so that their memory is on its way before the first is read.
const BLOCK: usize = 32;
/// A row of a transform in `MultiMesh.buffer` has three columns of the basis, then the origin.
const ROW: usize = 4;

/// The entries of a batch that name no live body.
#[derive(Default)]
struct Dead {
    count: usize,
    first: usize,
}

impl Dead {
    fn add(&mut self, index: usize) {
        if self.count == 0 {
            self.first = index;
        }
        self.count += 1;
    }

    fn result(self) -> Result {
        let Self { count, first } = self;
        match count {
            0 => Ok(()),
            1 => Err(ApiError::new(format_args!("the RID at index {first} is not a live body"))),
            _ => Err(ApiError::new(format_args!(
                "{count} RIDs are not live bodies, the first at index {first}"
            ))),
        }
    }
}

/// Calls `take` with the index and the value of each live body.
fn read<D: BatchDimension, T: Copy>(
    bodies: &[Handle],
    of_body: impl Fn(&Body<D>) -> T,
    hint: impl Fn(&Body<D>),
    of_fallback: impl Fn(&Gd<D::State>) -> T,
    mut take: impl FnMut(usize, Option<T>),
) -> Result {
    let mut dead = Dead::default();
    let mut take = |index, value: Option<T>| {
        if value.is_none() {
            dead.add(index);
        }
        take(index, value);
    };
    if D::is_selected() {
        let server = D::server();
        for (first, block) in (0..).step_by(BLOCK).zip(bodies.chunks(BLOCK)) {
            let mut found = [None; BLOCK];
            for (found, &body) in found.iter_mut().zip(block) {
                *found = server.body(body).ok().inspect(|body| hint(body));
            }
            (first..).zip(&found[..block.len()]).for_each(|(index, body)| take(index, body.map(&of_body)));
        }
    } else {
        for (index, body) in bodies.iter().enumerate() {
            take(index, D::state_of(body.export()).as_ref().map(&of_fallback));
        }
    }
    dead.result()
}

pub fn transforms<D: BatchDimension>(bodies: &[Handle]) -> (PackedFloat32Array, Result) {
    let mut buffer = PackedFloat32Array::new();
    buffer.resize(bodies.len() * D::AXES * ROW);
    let floats = buffer.as_mut_slice();
    let write = |index: usize, transform: Option<WorldTransform<D>>| {
        let Transform { basis, origin } = transform.unwrap_or(Transform::IDENTITY);
        let rows = floats[index * D::AXES * ROW..][..D::AXES * ROW].chunks_exact_mut(ROW);
        for (axis, row) in rows.enumerate() {
            row.fill(0.0);
            (0..D::AXES).for_each(|column| row[column] = basis.column(column)[axis]);
            row[ROW - 1] = origin.rounded()[axis];
        }
    };
    let result = read::<D, _>(
        bodies,
        |body| *body.transform(),
        |body| prefetch(body.transform()),
        D::transform_of,
        write,
    );
    (buffer, result)
}

pub fn velocities<D: BatchDimension>(bodies: &[Handle]) -> (PackedArray<D::GodotVector>, Result) {
    let mut velocities = Vec::with_capacity(bodies.len());
    let push = |_, velocity: Option<D::Vector>| velocities.push(velocity.unwrap_or(D::Vector::ZERO).export());
    let result = read::<D, _>(bodies, |body| body.velocity().linear, |_| {}, D::velocity_of, push);
    (velocities.as_slice().into(), result)
}

fn write<D: BatchDimension>(
    bodies: &[Handle],
    (what, values): (&'static str, &[D::GodotVector]),
    edit: impl Fn(&mut BodyMut<D>, D::Vector) -> Result<(), InputError>,
    edit_fallback: fn(Rid, D::Vector),
) -> Result {
    if bodies.len() != values.len() {
        let (bodies, values) = (bodies.len(), values.len());
        return Err(ApiError::new(format_args!(
            "the arrays differ in length: {bodies} bodies and {values} values"
        )));
    }
    let values = values.iter().map(|&value| D::Vector::import(value));
    values.clone().try_for_each(|value| InputError::check(what, value).map(drop))?;

    let mut dead = Dead::default();
    let mut server = D::is_selected().then(D::server_mut);
    for (index, (&body, value)) in bodies.iter().zip(values).enumerate() {
        match server.as_mut().map(|server| server.body_mut(body)) {
            Some(Ok(mut body)) => edit(&mut body, value)?,
            None if D::state_of(body.export()).is_some() => edit_fallback(body.export(), value),
            _ => dead.add(index),
        }
    }
    dead.result()
}

pub fn set_velocities<D: BatchDimension>(bodies: &[Handle], velocities: &[D::GodotVector]) -> Result {
    write::<D>(
        bodies,
        ("a velocity", velocities),
        |body, velocity| body.set_linear_velocity(velocity),
        D::set_velocity,
    )
}

pub fn apply_impulses<D: BatchDimension>(bodies: &[Handle], impulses: &[D::GodotVector]) -> Result {
    let apply = |body: &mut BodyMut<D>, impulse| body.apply_impulse(Twist::new(impulse, D::Angular::ZERO));
    write::<D>(bodies, ("an impulse", impulses), apply, D::apply_central_impulse)
}
