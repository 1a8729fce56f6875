//! The state of nodes in a snapshot: springs, blends and characters.

use godot::prelude::*;
use impetus_dynamics::{BodyId, Matching, UserData};
use impetus_server::Handle;

use super::placement::{self, Steered};
use crate::bridge::Bridge;
use crate::nodes::scene::SceneDimension;
use crate::nodes::step_hooks::{self, Memory};

/// The subject of a character's note. Any other is a hash of the name of a class.
pub const CHARACTER: u32 = 0;

/// A note with today's bodies.
pub struct Resolved {
    pub subject: u32,
    owner: u64,
    pub memory: Memory,
}

/// FNV-1a.
fn subject_of(class: &str) -> u32 {
    class.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

pub fn take<D: SceneDimension>(space: Handle, steered: &[Steered]) -> Vec<UserData> {
    let members = step_hooks::nodes_in::<D>(space.export()).into_iter().filter_map(|member| {
        Some((subject_of(&member.class.to_cow_str()), member.node.to_i64() as u64, member.save()?))
    });
    let characters =
        steered.iter().filter_map(placement::save_character::<D>).map(|memory| (CHARACTER, 0, memory));
    let memories: Vec<_> = members.chain(characters).collect();

    let server = D::server();
    let id_of = |body: Rid| {
        server
            .object(Bridge::import(body))
            .ok()
            .filter(|object| object.space() == space)
            .map(|object| object.id())
    };
    let note = |(subject, owner, Memory { numbers, bodies })| UserData {
        subject,
        owner,
        bodies: bodies.into_iter().map(id_of).collect(),
        numbers,
    };
    memories.into_iter().map(note).collect()
}

pub fn resolve<D: SceneDimension>(space: Handle, notes: &[UserData], matching: &Matching) -> Vec<Resolved> {
    let server = D::server();
    let Ok(world) = server.space(space).map(|space| space.world()) else { return Vec::new() };
    let rid_of = |saved: &Option<BodyId>| {
        let id = saved.and_then(|id| matching.body(id));
        id.map_or(Rid::Invalid, |id| Handle(world.body(id).tag().handle).export())
    };
    let resolve = |note: &UserData| {
        let memory =
            Memory { numbers: note.numbers.clone(), bodies: note.bodies.iter().map(rid_of).collect() };
        Resolved { subject: note.subject, owner: note.owner, memory }
    };
    notes.iter().map(resolve).collect()
}

/// A node takes its own note. The notes of nodes that are not here go to the others of their class, in
/// order: that is how they find their nodes in another process.
pub fn restore_nodes<D: SceneDimension>(space: Handle, notes: &[Resolved]) {
    let mut unclaimed: Vec<_> = notes.iter().filter(|note| note.subject != CHARACTER).map(Some).collect();
    let mut claim = |suits: &dyn Fn(&Resolved) -> bool| {
        unclaimed.iter_mut().find(|note| note.is_some_and(suits)).and_then(Option::take)
    };
    let members = step_hooks::nodes_in::<D>(space.export());
    let own: Vec<_> =
        members.iter().map(|member| claim(&|note| note.owner == member.node.to_i64() as u64)).collect();
    for (member, own) in members.iter().zip(own) {
        let subject = subject_of(&member.class.to_cow_str());
        if let Some(note) = own.or_else(|| claim(&|note| note.subject == subject)) {
            member.restore(&note.memory);
        }
    }
}
