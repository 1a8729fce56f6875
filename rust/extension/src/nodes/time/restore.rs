//! A restore of a space with its nodes. The caller must count as flushing throughout.

use impetus_dynamics::{BodyId, Matching, Mismatch, Snapshot};
use impetus_server::Handle;

use super::notes::{self, Resolved};
use super::stance::CharacterDimension;
use super::{names, placement};
use crate::backend::executor;
use crate::report::{ApiError, Result};
use crate::servers::show_restored;

/// A world that is back, though its nodes do not show that yet. While this lives, scripts and nodes cannot
/// change the motion of its bodies.
pub struct Restored<D: CharacterDimension> {
    space: Handle,
    changed: Vec<Handle>,
    notes: Vec<Resolved>,
    /// The saved bodies that are missing.
    pub freed: Vec<Handle>,
    dimension: std::marker::PhantomData<D>,
}

impl<D: CharacterDimension> Restored<D> {
    /// Bodies cannot be matched until fractures have the pieces that they had. A refusal takes that back.
    pub fn new(space: Handle, snapshot: &Snapshot<D>, strict: bool) -> Result<Self> {
        let Some(rebuilding) = notes::rebuilding::<D>(space, &snapshot.user_data) else {
            return Self::of_bodies(space, snapshot, strict);
        };
        let backup = strict.then(|| super::save::<D>(space)).transpose()?;
        let mark = D::server().space(space)?.world().last_entry();
        rebuilding.run();
        D::server_mut().space_mut(space)?.world_mut().stand_in(snapshot, mark);
        let restored = Self::of_bodies(space, snapshot, strict);
        if let Some(backup) = backup.filter(|_| restored.is_err()) {
            Self::new(space, &backup, false)?.show();
        }
        restored
    }

    fn of_bodies(space: Handle, snapshot: &Snapshot<D>, strict: bool) -> Result<Self> {
        let matching = find::<D>(space, snapshot, strict)?;
        set_dormancy::<D>(space, &matching)?;
        let notes = notes::resolve::<D>(space, &snapshot.user_data, &matching);
        notes::restore_nodes::<D>(space, &notes);
        placement::send_moves::<D>(space);

        let (executor, mut server) = (executor(), D::server_mut());
        let changed = server.space_mut(space)?.restore(snapshot, &executor)?;
        server.space_mut(space)?.world_mut().hold_motion(true);
        let freed = matching.freed().iter().map(|tag| Handle(tag.handle)).collect();
        Ok(Self { space, changed, notes, freed, dimension: std::marker::PhantomData })
    }

    pub fn show(self) {
        show_restored::<D>(self.space, &self.changed, || {
            placement::place_nodes::<D>(&self.changed, notes::stances(&self.notes));
            placement::send_moves::<D>(self.space);
        });
    }
}

impl<D: CharacterDimension> Drop for Restored<D> {
    fn drop(&mut self) {
        if let Ok(space) = D::server_mut().space_mut(self.space) {
            space.world_mut().hold_motion(false);
        }
    }
}

fn find<D: CharacterDimension>(space: Handle, snapshot: &Snapshot<D>, strict: bool) -> Result<Matching> {
    let mut server = D::server_mut();
    let world = server.space_mut(space)?.world_mut();
    let mismatch = match world.match_snapshot(snapshot, strict) {
        Ok(matching) => return Ok(matching),
        Err(mismatch) => mismatch,
    };
    let matching = world.match_snapshot(snapshot, false)?;
    let handle_of = |&id: &BodyId| world.body(id).tag().handle;
    let strangers = match mismatch {
        Mismatch::Joints { .. } => world.strange_joints(snapshot, &matching),
        _ => [
            matching.newcomers().iter().map(handle_of).collect(),
            matching.freed().iter().map(|tag| tag.handle).collect(),
        ],
    };
    drop(server);
    let [new, gone] = strangers.map(|handles| Vec::from_iter(handles.into_iter().map(Handle)));
    let clauses =
        [Some(mismatch.to_string()), names::listed::<D>("new", &new), names::listed::<D>("gone", &gone)];
    Err(ApiError::new(Vec::from_iter(clauses.into_iter().flatten()).join("; ")))
}

/// The server does this rather than the world, since joints come and go with their bodies.
fn set_dormancy<D: CharacterDimension>(space: Handle, matching: &Matching) -> Result {
    let mut server = D::server_mut();
    for &(id, dormant) in matching.dormancy() {
        let body = Handle(server.space(space)?.world().body(id).tag().handle);
        server.set_dormant(body, dormant)?;
    }
    Ok(())
}
