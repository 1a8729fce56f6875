//! Which nodes were spawned and despawned in which tick.
//!
//! Adding, hiding and freeing nodes all run scripts, so nothing is borrowed meanwhile.

use std::cell::{Cell, RefCell};

use godot::prelude::*;
use impetus_base::FastMap;

use super::birth::Birth;
use super::watch::Watch;
use crate::nodes::time::stance::CharacterDimension;
use crate::nodes::vanishing::{self, is_vanished, subtree};

/// In place of the tick of a despawn that no save has seen.
const UNSAVED: i64 = i64::MAX;

/// A scene that was added to the tree.
struct Spawn<D: CharacterDimension> {
    root: InstanceId,
    /// The first tick that has it.
    tick: i64,
    /// In the order of entry.
    births: Vec<Birth<D>>,
}

#[derive(Default)]
pub struct Lives<D: CharacterDimension> {
    /// The root of the scene that is being added.
    entering: Cell<Option<InstanceId>>,
    /// The roots that were added since the last save, in order.
    added: RefCell<Vec<InstanceId>>,
    births: RefCell<Vec<Birth<D>>>,
    /// Since the last save.
    kept: RefCell<Vec<Spawn<D>>>,
    /// Oldest first, as are the next two.
    spawns: RefCell<Vec<Spawn<D>>>,
    /// With the first tick that lacks each.
    despawns: RefCell<Vec<(i64, InstanceId)>>,
    /// What rewinds have taken back.
    unspawned: RefCell<Vec<Spawn<D>>>,
}

fn node(id: InstanceId) -> Option<Gd<Node>> {
    Gd::try_from_instance_id(id).ok()
}

impl<D: CharacterDimension> Lives<D> {
    /// For each node that enters the tree. Returns whether it is the root of a scene, which must then be
    /// given to [`Self::finish_entry`] once all of that is ready.
    pub fn begin_entry(&self, added: &Gd<Node>) -> bool {
        let is_root = !self.entering.get().and_then(node).is_some_and(|root| root.is_ancestor_of(added));
        if is_root {
            self.entering.set(Some(added.instance_id()));
            self.added.borrow_mut().push(added.instance_id());
        }
        is_root
    }

    pub fn finish_entry(&self, root: InstanceId, watch: &Watch<D>) {
        self.entering.set(None);
        let nodes = node(root).map(|root| subtree(&root)).unwrap_or_default();
        let classes = Vec::from_iter(nodes.iter().map(|node| watch.class_of(node)));
        // A script may give an empty node its bodies afterwards.
        let is_placed = node(root).is_some_and(|root| root.try_cast::<D::Spatial>().is_ok());
        let new = nodes.iter().zip(&classes).filter(|(node, _)| !watch.nodes.has_met(node.instance_id()));
        let notable =
            new.filter(|(node, class)| class.is_some() || (is_placed && node.instance_id() == root));
        let births = Vec::from_iter(notable.map(|(node, class)| Birth::of(node, class.as_deref())));
        self.births.borrow_mut().extend(births);
    }

    /// Notes the scenes that were added or kept as new in `tick`.
    pub fn record_spawns(&self, tick: i64, watch: &Watch<D>) {
        for mut spawn in self.kept.take() {
            spawn.births.iter_mut().for_each(|birth| _ = birth.settle());
            self.spawns.borrow_mut().push(Spawn { tick, ..spawn });
        }
        self.entering.set(None);
        let (added, mut births) = (self.added.take(), FastMap::default());
        for (order, birth) in self.births.take().into_iter().enumerate() {
            births.entry(birth.node).or_insert((order, birth));
        }
        // What was added below something just as new is part of that. A node that comes back is no spawn.
        let is_new =
            FastMap::from_iter(added.iter().filter(|&&id| !watch.nodes.has_met(id)).map(|&id| (id, ())));
        let is_part = |root: &Gd<Node>| {
            std::iter::successors(root.get_parent(), |node| node.get_parent())
                .any(|above| is_new.contains_key(&above.instance_id()))
        };
        for root in added.into_iter().filter_map(node).filter(|root| !is_part(root)) {
            if watch.nodes.has_met(root.instance_id()) {
                watch.nodes.record_activity(tick, &root);
            }
            let mut own = Vec::new();
            for node in subtree(&root).into_iter().filter(|node| !watch.nodes.knows(node.instance_id())) {
                let Some(class) = watch.class_of(&node) else { continue };
                own.push(
                    births
                        .remove(&node.instance_id())
                        .unwrap_or_else(|| (usize::MAX, Birth::of(&node, Some(&class)))),
                );
                watch.admit(tick, &node, class);
            }
            if !own.is_empty() && is_new.contains_key(&root.instance_id()) {
                own.extend(births.remove(&root.instance_id()));
                own.sort_by_key(|&(order, _)| order);
                let mut births = Vec::from_iter(own.into_iter().map(|(_, birth)| birth));
                births.iter_mut().for_each(|birth| _ = birth.settle());
                self.spawns.borrow_mut().push(Spawn { root: root.instance_id(), tick, births });
            }
        }
    }

    /// Sends the moves of what was added since the last save.
    pub fn send_moves(&self) {
        let nodes =
            Vec::from_iter(self.births.borrow().iter().filter_map(|birth| node(birth.node)?.try_cast().ok()));
        nodes.into_iter().for_each(|mut node| D::flush_transform(&mut node));
    }

    pub fn add_despawns(&self, roots: &[InstanceId]) {
        self.despawns.borrow_mut().extend(roots.iter().map(|&root| (UNSAVED, root)));
    }

    pub fn date_despawns(&self, tick: i64) {
        self.despawns
            .borrow_mut()
            .iter_mut()
            .filter(|(since, _)| *since == UNSAVED)
            .for_each(|(since, _)| *since = tick);
    }

    /// Brings back what was despawned after a tick, and returns it.
    pub fn undo_despawns(&self, tick: i64) -> Vec<InstanceId> {
        let undone = Vec::from_iter(
            self.despawns.borrow_mut().extract_if(.., |(since, _)| *since > tick).map(|(_, root)| root),
        );
        undone.iter().rev().for_each(|&root| vanishing::reappear::<D>(root));
        undone
    }

    /// What a step changes in a joint, such as a winch's length, is no edit. But if it is kept, it must start afresh.
    pub fn note_edits_after(&self, tick: i64) {
        let spawns = self.spawns.borrow();
        let births = spawns.iter().filter(|spawn| spawn.tick > tick).flat_map(|spawn| &spawn.births);
        births.filter_map(|birth| birth.handle).for_each(|handle| D::server_mut().journal.note(handle));
    }

    /// Makes what was spawned after a tick vanish, and returns it. `next_saved` is the tick that the next save
    /// would have been of.
    pub fn undo_spawns(&self, tick: i64, next_saved: i64) -> Vec<InstanceId> {
        let mut undone = Vec::from_iter(self.spawns.borrow_mut().extract_if(.., |spawn| spawn.tick > tick));
        undone.iter_mut().for_each(|spawn| spawn.tick = spawn.tick.min(next_saved));
        let roots = Vec::from_iter(undone.iter().map(|spawn| spawn.root));
        roots.iter().rev().copied().filter_map(node).for_each(|root| vanishing::vanish::<D>(&root));
        self.unspawned.borrow_mut().splice(..0, undone);
        roots
    }

    /// Returns false unless a rewind has unspawned it.
    pub fn keep(&self, root: InstanceId) -> bool {
        let Some(spawn) = self.unspawned.borrow_mut().extract_if(.., |spawn| spawn.root == root).next()
        else {
            return false;
        };
        if let Some((root, mut parent)) = node(root).and_then(|root| Some((root.clone(), root.get_parent()?)))
        {
            parent.move_child(&root, -1);
        }
        // A joint must enter just once: its turn in the solver depends on the contacts that it then finds.
        vanishing::reappear_without_joints::<D>(root);
        for are_joints in [false, true] {
            let due = spawn
                .births
                .iter()
                .filter(|birth| birth.is_joint() == are_joints && !is_vanished::<D>(birth.node));
            due.for_each(|birth| _ = birth.repeat());
        }
        self.kept.borrow_mut().push(spawn);
        true
    }

    /// The unspawned nodes that a tick had, the first time.
    pub fn overdue(&self, tick: i64) -> Vec<InstanceId> {
        self.unspawned.borrow().iter().filter(|spawn| spawn.tick <= tick).map(|spawn| spawn.root).collect()
    }

    pub fn free_unspawned(&self) {
        self.unspawned.take().into_iter().for_each(|spawn| vanishing::discard::<D>(spawn.root));
    }

    /// Frees the despawned nodes that no tick from this one on has.
    pub fn forget_before(&self, tick: i64) {
        self.spawns.borrow_mut().retain(|spawn| spawn.tick > tick);
        let gone = Vec::from_iter(self.despawns.borrow_mut().extract_if(.., |(since, _)| *since <= tick));
        gone.into_iter().for_each(|(_, root)| vanishing::discard::<D>(root));
    }
}
