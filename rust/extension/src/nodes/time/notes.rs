//! The state of nodes in a snapshot: springs, blends, characters and fractures.

use std::collections::VecDeque;

use godot::prelude::*;
use impetus_base::FastMap;
use impetus_dynamics::{BodyId, Matching, UserData};
use impetus_server::Handle;

use super::placement::Steered;
use super::stance::{CharacterDimension, Stance};
use crate::bridge::Bridge;
use crate::nodes::fracture::{self, FractureDimension, Rebuilding};
use crate::nodes::scene::SceneDimension;
use crate::nodes::step_hooks::{self, Memory};

/// The subject of a character's note in format 1. Any other is a hash of the name of a class.
const BRIEF_CHARACTER: u32 = 0;
const CHARACTER: &str = "CharacterBody";
/// There is a note for each broken fracture, and one about all loose pieces.
const WRECK: &str = "ImpetusFracture";
const DEBRIS: &str = "Debris";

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

pub fn take<D: CharacterDimension>(space: Handle, steered: &[Steered]) -> Vec<UserData> {
    let members = step_hooks::nodes_in::<D>(space.export()).into_iter().filter_map(|member| {
        Some((subject_of(&member.class.to_cow_str()), member.node.to_i64() as u64, member.save()?))
    });
    let characters = steered.iter().filter_map(|steered| {
        let stance = Stance::<D>::of(&mut Gd::try_from_instance_id(steered.node).ok()?);
        Some((subject_of(CHARACTER), 0, stance.write(steered.body.export())))
    });
    let wrecks = fracture::save_wrecks::<D>(space)
        .into_iter()
        .map(|(owner, memory)| (subject_of(WRECK), owner, memory));
    let debris = fracture::save_debris::<D>(space).map(|memory| (subject_of(DEBRIS), 0, memory));
    let memories: Vec<_> = members.chain(characters).chain(wrecks).chain(debris).collect();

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

/// What it takes to give a space the pieces that it had.
pub fn rebuilding<D: FractureDimension>(space: Handle, notes: &[UserData]) -> Option<Rebuilding<D>> {
    let wreck = subject_of(WRECK);
    let wrecks = notes.iter().filter(|note| note.subject == wreck);
    Rebuilding::new(space, wrecks.map(|note| (note.owner, &note.numbers[..])))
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
pub fn restore_nodes<D: FractureDimension>(space: Handle, notes: &[Resolved]) {
    let debris = subject_of(DEBRIS);
    fracture::restore_debris::<D>(
        space,
        notes.iter().find(|note| note.subject == debris).map(|note| &note.memory),
    );
    let members = step_hooks::nodes_in::<D>(space.export());
    let mut own = FastMap::from_iter(members.iter().map(|member| (member.node.to_i64() as u64, None)));
    let mut unclaimed = FastMap::<u32, VecDeque<_>>::default();
    for note in notes {
        match own.get_mut(&note.owner) {
            Some(own) => *own = Some(note),
            None => unclaimed.entry(note.subject).or_default().push_back(note),
        }
    }
    for member in members {
        let next = || unclaimed.get_mut(&subject_of(&member.class.to_cow_str()))?.pop_front();
        if let Some(note) = own[&(member.node.to_i64() as u64)].or_else(next) {
            member.restore(&note.memory);
        }
    }
}

/// By each character's body.
pub fn stances<D: CharacterDimension>(notes: &[Resolved]) -> FastMap<Handle, Stance<D>> {
    let read = |Resolved { subject, memory, .. }: &Resolved| {
        let stance = match *subject {
            BRIEF_CHARACTER => Stance::read_brief(memory),
            subject => (subject == subject_of(CHARACTER)).then(|| Stance::read(memory))?,
        };
        Some((Handle::import(*memory.bodies.first()?), stance?))
    };
    notes.iter().filter_map(read).collect()
}
