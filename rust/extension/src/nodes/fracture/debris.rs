//! The clocks of free pieces. They count the steps' time, and go on if the fracture is freed.

use godot::prelude::*;
use impetus_server::Handle;

use super::FractureDimension;
use crate::bridge::Bridge;
use crate::nodes::per_dimension::per_dimension;
use crate::nodes::step_hooks::Memory;
use crate::nodes::support::instance;
use crate::nodes::vanishing;

/// The metadata of every piece. Bytes may come from anywhere, and must not get any other body deleted.
pub const PIECE_MARK: &str = "_impetus_piece";

/// What is left of a passage that ends before the next step.
const SPENT: f32 = f32::MIN_POSITIVE;

#[derive(Clone, Copy)]
pub struct Debris {
    space: Handle,
    node: InstanceId,
    pub body: Handle,
    /// The body that it broke from.
    parent: Handle,
    /// Seconds until it is deleted.
    pub life: f32,
    /// Seconds for which it still passes through the parent.
    pub passage: f32,
}

per_dimension!(fn watched<D>() -> Vec<Debris>);

impl Debris {
    pub fn new<D: FractureDimension>(space: Handle, piece: &Gd<Node>, parent: Handle) -> Self {
        let body = Bridge::import(D::rid_of(&piece.clone().cast()));
        Self { space, node: piece.instance_id(), body, parent, life: f32::INFINITY, passage: 0.0 }
    }

    pub fn watch<D: FractureDimension>(self) {
        self.set_passing::<D>(self.passage > 0.0);
        if self.needs_watching() {
            watched::<D>().push(self);
        }
    }

    fn needs_watching(&self) -> bool {
        self.life.is_finite() || self.passage > 0.0
    }

    pub fn set_passing<D: FractureDimension>(&self, is_passing: bool) {
        if let Ok(mut body) = D::server_mut().body_mut(self.body)
            && body.params().exceptions.contains(&self.parent.0) != is_passing
        {
            if is_passing { body.add_exception(self.parent.0) } else { body.remove_exception(self.parent.0) }
        }
    }
}

/// Before a step. A passage lasts through the step in which its time runs out.
pub fn age<D: FractureDimension>(space: Handle, dt: f32) {
    let (mut cleared, mut expired) = (Vec::new(), Vec::new());
    watched::<D>().retain_mut(|debris| {
        if debris.space == space {
            expired.extend((debris.life < 0.5 * dt).then_some(debris.node));
            cleared.extend((debris.passage == SPENT).then_some(*debris));
            debris.life = if debris.life < 0.5 * dt { f32::INFINITY } else { (debris.life - dt).max(0.0) };
            debris.passage = if debris.passage > SPENT { (debris.passage - dt).max(SPENT) } else { 0.0 };
        }
        debris.needs_watching() && debris.node.lookup_validity()
    });
    cleared.iter().for_each(|debris| debris.set_passing::<D>(false));
    for node in expired {
        Gd::try_from_instance_id(node).iter().for_each(vanishing::despawn::<D>);
    }
}

/// The pieces that pass through their parents, sorted.
pub fn passing<D: FractureDimension>() -> Vec<InstanceId> {
    let mut nodes: Vec<_> =
        watched::<D>().iter().filter(|debris| debris.passage > 0.0).map(|debris| debris.node).collect();
    nodes.sort_unstable();
    nodes
}

/// Two bodies and two numbers for each piece, of which a life below zero is endless. `None` if no clock runs.
pub fn save_debris<D: FractureDimension>(space: Handle) -> Option<Memory> {
    let mut memory = Memory::default();
    for Debris { body, parent, life, passage, .. } in
        watched::<D>().iter().filter(|debris| debris.space == space)
    {
        memory.bodies.extend([body.export(), parent.export()]);
        memory.numbers.extend([if life.is_finite() { *life } else { -1.0 }, *passage].map(f64::from));
    }
    (!memory.bodies.is_empty()).then_some(memory)
}

pub fn restore_debris<D: FractureDimension>(space: Handle, memory: Option<&Memory>) {
    let old: Vec<Debris> = watched::<D>().extract_if(.., |debris| debris.space == space).collect();
    old.iter().filter(|debris| debris.passage > 0.0).for_each(|debris| debris.set_passing::<D>(false));
    let Some(Memory { bodies, numbers }) = memory else { return };
    for (bodies, seconds) in bodies.as_chunks::<2>().0.iter().zip(numbers.as_chunks::<2>().0) {
        let [life, passage] = seconds.map(|seconds| seconds as f32);
        let [body, parent] = bodies.map(Handle::import);
        let node = D::server().body(body).map(|body| body.tag().instance).ok().and_then(instance::<Node>);
        if let Some(node) = node.filter(|node| node.has_meta(PIECE_MARK)).map(|node| node.instance_id()) {
            Debris {
                space,
                node,
                body,
                parent,
                life: if life < 0.0 { f32::INFINITY } else { life },
                passage,
            }
            .watch::<D>();
        }
    }
}
