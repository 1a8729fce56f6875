//! Wrecks in snapshots. A fracture that is whole has no note.
//!
//! Pieces come and go, so a restore first gives the space the pieces and remnants that it had. The world then puts
//! them where they were.

use std::collections::BTreeMap;

use godot::prelude::*;
use impetus_dynamics::Twist;
use impetus_geometry::Pose;
use impetus_server::Handle;

use super::debris::{self, Debris};
use super::wreck::{Shard, Wreck};
use super::{Fracture, FractureDimension, Mount, registry};
use crate::nodes::step_hooks::Memory;
use crate::nodes::vanishing;

/// What had become of a piece. In a note it is two numbers, which follow the fracture's rank.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Held,
    Deleted,
    Loose { birth: u32, is_passing: bool },
}

impl Fate {
    fn write(self) -> [f64; 2] {
        match self {
            Self::Held => [0.0, 0.0],
            Self::Deleted => [1.0, 0.0],
            Self::Loose { birth, is_passing } => [2.0 + f64::from(is_passing), birth.into()],
        }
    }

    fn read(&[kind, birth]: &[f64; 2]) -> Self {
        match kind as u8 {
            0 => Self::Held,
            1 => Self::Deleted,
            kind => Self::Loose { birth: birth as u32, is_passing: kind > 2 },
        }
    }

    fn birth(self) -> Option<u32> {
        if let Self::Loose { birth, .. } = self { Some(birth) } else { None }
    }
}

/// The fractures of a space that have not vanished, in their order of entry. It is how another process knows them.
fn ranked<D: FractureDimension>(space: Handle) -> Vec<InstanceId> {
    let mut mounts: Vec<Mount> =
        registry::<D>().mounts.values().filter(|mount| mount.space == space).copied().collect();
    mounts.sort_unstable_by_key(|mount| mount.entry);
    mounts.into_iter().map(|mount| mount.node).filter(|&node| !vanishing::is_vanished::<D>(node)).collect()
}

fn wrecks<D: FractureDimension>(space: Handle) -> Vec<Fracture<D>> {
    let mounts: Vec<Mount> =
        registry::<D>().wrecked.values().filter(|mount| mount.space == space).copied().collect();
    mounts.into_iter().filter_map(|mount| Fracture::of(mount.node)).collect()
}

impl<D: FractureDimension> Fracture<D> {
    /// Empty if it is whole.
    fn fates(&self, passing: &[InstanceId]) -> Vec<Fate> {
        let Ok(state) = self.state.try_borrow() else { return Vec::new() };
        let fate = |(&is_held, shard): (&bool, &Option<Shard>)| match shard
            .filter(|shard| shard.is_present::<D>())
        {
            Some(Shard { node, birth }) => {
                Fate::Loose { birth, is_passing: passing.binary_search(&node).is_ok() }
            }
            None if is_held => Fate::Held,
            None => Fate::Deleted,
        };
        state.wreck.iter().flat_map(|wreck| wreck.held.iter().zip(&wreck.shards)).map(fate).collect()
    }

    /// Deletes the pieces that the fates do not have, and refits the parent. Returns the pieces that are missing.
    fn refit(&self, fates: &[Fate]) -> Vec<(Fate, usize)> {
        let (Some(plan), Some(parent)) = (self.prepare(), self.node.get_parent()) else { return Vec::new() };
        let count = plan.pattern.pieces.len();
        let fates = if fates.len() == count { fates.to_vec() } else { vec![Fate::Held; count] };
        let mut state = self.state.borrow_mut();
        let wreck = state.wreck.get_or_insert_with(|| Wreck::new(parent, plan, &self.settings));
        let mut missing = Vec::new();
        for (piece, (shard, &fate)) in wreck.shards.iter_mut().zip(&fates).enumerate() {
            // One that has only vanished may be needed by an earlier snapshot.
            let suits = |shard: &Shard| {
                if shard.is_present::<D>() {
                    fate.birth() == Some(shard.birth)
                } else {
                    fate == Fate::Deleted
                }
            };
            shard.take_if(|shard| !suits(shard)).into_iter().for_each(Shard::delete);
            missing.extend((shard.is_none() && fate.birth().is_some()).then_some((fate, piece)));
        }
        wreck.hold(fates.iter().map(|&fate| fate == Fate::Held).collect(), &self.node, &self.settings);
        state.wreck.take_if(|wreck| !wreck.held.contains(&false));
        self.list_wreck(state.wreck.is_some());
        missing
    }

    fn remake(&self, pieces: &[(Fate, usize)], space: Handle) {
        let Ok(mut state) = self.state.try_borrow_mut() else { return };
        let Some((wreck, parent)) = state.wreck.as_mut().zip(self.body()) else { return };
        let starts: Vec<_> = pieces.iter().map(|&(_, piece)| (piece, Twist::ZERO)).collect();
        let births = pieces.iter().filter_map(|(fate, _)| fate.birth());
        let bodies = wreck.spawn(&starts, births, Pose::IDENTITY, &self.settings);
        for (body, &(fate, _)) in bodies.iter().zip(pieces).filter(|(body, _)| body.is_instance_valid()) {
            Debris::new::<D>(space, body, parent)
                .set_passing::<D>(matches!(fate, Fate::Loose { is_passing: true, .. }));
        }
    }
}

/// A note for each wreck of a space, with the instance id of its fracture.
pub fn save_wrecks<D: FractureDimension>(space: Handle) -> Vec<(u64, Memory)> {
    let wrecks = wrecks::<D>(space);
    if wrecks.is_empty() {
        return Vec::new();
    }
    let ranks: BTreeMap<InstanceId, u32> = ranked::<D>(space).into_iter().zip(1..).collect();
    let passing = debris::passing::<D>();
    let note = |fracture: &Fracture<D>| {
        let node = fracture.node.instance_id();
        let mut numbers = vec![ranks.get(&node).map_or(0.0, |&rank| rank.into())];
        numbers.extend(fracture.fates(&passing).into_iter().flat_map(Fate::write));
        (node.to_i64() as u64, Memory { numbers, bodies: Vec::new() })
    };
    let mut notes: Vec<_> = wrecks.iter().map(note).collect();
    notes.sort_by(|a, b| a.1.numbers[0].total_cmp(&b.1.numbers[0]));
    notes
}

/// The fractures of a space that are not as a snapshot has them.
pub struct Rebuilding<D: FractureDimension> {
    space: Handle,
    jobs: Vec<(Fracture<D>, Vec<Fate>)>,
}

impl<D: FractureDimension> Rebuilding<D> {
    /// From the owner and numbers of each note that [`save_wrecks`] made; `None` if there is nothing to do.
    pub fn new<'a>(space: Handle, notes: impl Iterator<Item = (u64, &'a [f64])>) -> Option<Self> {
        let mut wanted: BTreeMap<_, _> =
            wrecks::<D>(space).iter().map(|wreck| (wreck.node.instance_id(), Vec::new())).collect();
        let ranked = std::cell::LazyCell::new(|| ranked::<D>(space));
        for (owner, numbers) in notes {
            let Some((&rank, fates)) = numbers.split_first() else { continue };
            let own = InstanceId::try_from_i64(owner as i64);
            let is_here = |&node: &InstanceId| wanted.contains_key(&node) || ranked.contains(&node);
            // A fracture that has been freed has no successor in a world that it was part of.
            let has_successor =
                |_: &_| own.is_none_or(|own| own.lookup_validity()) || ranked.first().copied() > own;
            let by_rank = || ranked.get((rank as usize).checked_sub(1)?).copied().filter(has_successor);
            if let Some(node) = own.filter(is_here).or_else(by_rank) {
                wanted.insert(node, fates.as_chunks().0.iter().map(Fate::read).collect());
            }
        }
        let passing = debris::passing::<D>();
        let jobs = wanted.into_iter().filter_map(|(node, fates)| Some((Fracture::<D>::of(node)?, fates)));
        let same = |a: &Fate, b: &Fate| a == b || a.birth().is_some() && a.birth() == b.birth();
        let differs = |(fracture, then): &(Fracture<D>, Vec<Fate>)| {
            let now = fracture.fates(&passing);
            now.len() != then.len() || !now.iter().zip(then).all(|(a, b)| same(a, b))
        };
        let jobs: Vec<_> = jobs.filter(differs).collect();
        (!jobs.is_empty()).then_some(Self { space, jobs })
    }

    /// Emits no signal. Pieces are made in their first order, which another process matches them by.
    pub fn run(self) {
        let mut missing = Vec::new();
        for (job, (fracture, fates)) in
            self.jobs.iter().enumerate().filter(|(_, (fracture, _))| fracture.node.is_instance_valid())
        {
            // Vanishing has hidden and stilled it in a way of its own.
            let root = vanishing::root_of::<D>(fracture.node.instance_id());
            root.into_iter().for_each(vanishing::reappear::<D>);
            missing.extend(fracture.refit(fates).into_iter().map(|piece| (job, piece)));
            root.and_then(|root| Gd::try_from_instance_id(root).ok()).iter().for_each(vanishing::vanish::<D>);
        }
        missing.sort_by_key(|(_, (fate, _))| fate.birth());
        for run in missing.chunk_by(|a, b| a.0 == b.0) {
            self.jobs[run[0].0]
                .0
                .remake(&run.iter().map(|&(_, piece)| piece).collect::<Vec<_>>(), self.space);
        }
    }
}
