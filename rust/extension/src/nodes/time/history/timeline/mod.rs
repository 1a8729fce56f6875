//! Saving, stepping and rewinding one space. Scripts run in between, and may call any of this again.

mod digests;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};

use godot::classes::object::ConnectFlags;
use godot::global::Error;
use godot::prelude::*;
use impetus_dynamics::Snapshot;
use impetus_server::Handle;

use super::exits::Exits;
use super::frames::{Extras, Frames};
use super::lives::Lives;
use super::queries::Keys;
use super::watch::Watch;
use crate::nodes::pixel;
use crate::nodes::support::require;
use crate::nodes::time::restore::Restored;
use crate::nodes::time::stance::CharacterDimension;
use crate::nodes::time::{
    Failure, WithCode, begin_step, finish_step, names, placement, require_turn, save_placed,
};
use crate::nodes::vanishing::{self, subtree};
use crate::report::{ApiError, Result, warn};

pub struct Timeline<D: CharacterDimension> {
    pub space: Handle,
    history: InstanceId,
    /// The `World2D`, by which pixel nodes go.
    canvas_world: Option<InstanceId>,
    was_active: bool,
    pub tick: Cell<i64>,
    pub length: Cell<i64>,
    pub keeps_spawns: Cell<bool>,
    pub is_rewinding: Cell<bool>,
    /// Whether it is saving or stepping.
    is_busy: Cell<bool>,
    /// Whether [`Self::save`] has been called for this tick.
    is_saved: Cell<bool>,
    pub frames: RefCell<Frames<D>>,
    /// Those that the next step is to report.
    exits: RefCell<Exits>,
    pub keys: Keys,
    lives: Lives<D>,
    /// From the first save on, with the connection to the tree's `node_added`.
    watch: OnceCell<(Watch<D>, Callable)>,
}

/// Raises a flag for as long as it lives.
struct Raised<'a>(&'a Cell<bool>);

impl<'a> Raised<'a> {
    fn new(flag: &'a Cell<bool>) -> Self {
        flag.set(true);
        Self(flag)
    }
}

impl Drop for Raised<'_> {
    fn drop(&mut self) {
        self.0.set(false);
    }
}

impl<D: CharacterDimension> Timeline<D> {
    /// Takes over the space of the history's world.
    pub fn begin(history: &Gd<Node>) -> Result<Rc<Self>> {
        let space = vanishing::space_of::<D>(history).ok_or_else(|| ApiError::new("it is in no world"))?;
        let was_active = D::server().active_spaces().contains(&space);
        D::server_mut().set_space_active(space, false)?;
        require(vanishing::set_listing::<D>(space, true), "its world has a history already")?;
        let canvas_world =
            history.get_viewport().filter(|_| D::AXES == 2).and_then(|viewport| viewport.find_world_2d());
        canvas_world.iter().for_each(|world| pixel::set_stepped_by_hand(world.instance_id(), true));
        Ok(Rc::new(Self {
            space,
            history: history.instance_id(),
            canvas_world: canvas_world.map(|world| world.instance_id()),
            was_active,
            tick: 0.into(),
            length: 0.into(),
            keeps_spawns: false.into(),
            is_rewinding: false.into(),
            is_busy: false.into(),
            is_saved: false.into(),
            frames: RefCell::default(),
            exits: RefCell::default(),
            keys: Keys::default(),
            lives: Lives::default(),
            watch: OnceCell::new(),
        }))
    }

    /// Gives the space back, and frees all that is waiting.
    pub fn end(&self) {
        if let Some(((watch, on_added), mut tree)) =
            self.watch.get().zip(self.node().ok().map(|node| node.get_tree()))
        {
            tree.disconnect("node_added", on_added);
            watch.end();
        }
        vanishing::take_despawned::<D>(self.space).into_iter().for_each(vanishing::discard::<D>);
        vanishing::set_listing::<D>(self.space, false);
        self.canvas_world.into_iter().for_each(|world| pixel::set_stepped_by_hand(world, false));
        self.lives.forget_before(i64::MAX);
        self.lives.free_unspawned();
        // The space may have gone first.
        _ = D::server_mut().set_space_active(self.space, self.was_active);
    }

    fn node(&self) -> Result<Gd<Node>> {
        Gd::<Node>::try_from_instance_id(self.history)
            .ok()
            .filter(|node| node.is_inside_tree())
            .ok_or_else(|| ApiError::new("it has left the tree"))
    }

    fn watch(self: &Rc<Self>) -> Result<&Watch<D>> {
        if let Some((watch, _)) = self.watch.get() {
            return Ok(watch);
        }
        let (this, mut tree) = (Rc::downgrade(self), self.node()?.get_tree());
        let on_added =
            Callable::from_fn("Impetus history", move |added| Self::on_added(&this, &added[0].to()));
        tree.connect("node_added", &on_added);
        let (watch, _) = self.watch.get_or_init(|| (Watch::new(self.space, self.history), on_added));
        for node in tree.get_root().iter().flat_map(|root| subtree(&root.clone().upcast())) {
            watch.class_of(&node).into_iter().for_each(|class| watch.admit(0, &node, class));
        }
        Ok(watch)
    }

    fn on_added(this: &Weak<Self>, node: &Gd<Node>) {
        if let Some(mut parent) =
            node.get_parent().filter(|_| this.upgrade().is_some_and(|this| this.lives.begin_entry(node)))
        {
            let (this, root) = (this.clone(), node.instance_id());
            let finish = move |_: &[&Variant]| {
                let Some(this) = this.upgrade() else { return };
                this.watch.get().into_iter().for_each(|(watch, _)| this.lives.finish_entry(root, watch));
            };
            // This is the last thing that `add_child` does.
            parent.connect_flags(
                "child_order_changed",
                &Callable::from_fn("Impetus spawn", finish),
                ConnectFlags::ONE_SHOT,
            );
        }
    }

    fn emit(&self, signal: &str, nodes: impl IntoIterator<Item = InstanceId>) {
        for node in nodes.into_iter().filter_map(|node| Gd::<Node>::try_from_instance_id(node).ok()) {
            self.node().into_iter().for_each(|mut history| _ = history.emit_signal(signal, vslice![node]));
        }
    }

    pub fn is_saved(&self) -> bool {
        self.is_saved.get()
    }

    /// Also for those that other Impetus nodes have despawned.
    fn record_despawns(&self) {
        let despawned = vanishing::take_despawned::<D>(self.space);
        self.lives.add_despawns(&despawned);
        self.emit("vanished", despawned);
    }

    fn require_turn(&self) -> Result<(), Failure> {
        require_turn::<D>(self.space)?;
        require(!self.is_busy.get(), "it was called from a signal of its own step").or_code(Error::ERR_BUSY)
    }

    /// Saves the present tick, so that its step does not.
    pub fn save(self: &Rc<Self>) -> Result<(), Failure> {
        self.require_turn()?;
        begin_step::<D>(self.space, 0.0)?;
        let _busy = Raised::new(&self.is_busy);
        self.save_tick().or_code(Error::ERR_UNCONFIGURED)
    }

    fn save_tick(self: &Rc<Self>) -> Result {
        let (tick, watch) = (self.tick.get(), self.watch()?);
        if self.keeps_spawns.get() {
            self.lives.overdue(tick).into_iter().for_each(|root| _ = self.keep_root(root));
        }
        watch.send_tiles();
        let pixels = self.canvas_world.map(pixel::save_moment);
        self.record_despawns();
        self.lives.date_despawns(tick);
        self.lives.record_spawns(tick, watch);
        let steered = placement::send_moves::<D>(self.space);
        watch.record(tick);
        let snapshot = save_placed::<D>(self.space, &steered)?;
        self.exits.borrow_mut().take_from::<D>(self.space);
        let extras = Extras { hash: self.digest()?, exits: self.exits.borrow().clone(), pixels };
        self.is_saved.set(true);
        self.frames.borrow_mut().push(tick, self.space, snapshot, extras)
    }

    pub fn step(self: &Rc<Self>, delta: f32) -> Result<(), Failure> {
        self.require_turn()?;
        begin_step::<D>(self.space, delta)?;
        let _busy = Raised::new(&self.is_busy);
        if self.is_saved.get() { self.send_edits() } else { self.save_tick() }
            .or_code(Error::ERR_UNCONFIGURED)?;
        let result = finish_step::<D>(self.space, delta, || {
            self.tick.set(self.tick.get() + 1);
            self.is_saved.set(false);
            let _flushing = D::backend().begin_flush();
            self.exits.take().report::<D>();
        });
        self.canvas_world.into_iter().for_each(pixel::settle_tick);
        self.record_despawns();
        self.trim();
        self.frames.borrow_mut().pack_surplus();
        result
    }

    /// Sends and notes what has happened since the last save, as new in the tick after the present one.
    fn send_edits(self: &Rc<Self>) -> Result {
        let (watch, next) = (self.watch()?, self.tick.get() + 1);
        watch.send_tiles();
        self.lives.record_spawns(next, watch);
        placement::send_moves::<D>(self.space);
        watch.record(next);
        Ok(())
    }

    fn trim(&self) {
        let first = self.tick.get() - self.length.get();
        if let Some((watch, _)) = self.watch.get().filter(|_| first > self.frames.borrow().first()) {
            self.frames.borrow_mut().forget_before(first);
            watch.forget_before(first);
            self.lives.forget_before(first);
        }
    }

    pub fn not_kept(&self, tick: impl std::fmt::Display) -> ApiError {
        let (first, last) = (self.frames.borrow().first(), self.tick.get());
        ApiError::new(format_args!("tick {tick} is not kept: it has {first} to {last}"))
    }

    pub fn rewind(self: &Rc<Self>, tick: i64) -> Result<(), Failure> {
        self.require_turn()?;
        let snapshot = self.frames.borrow_mut().snapshot(tick);
        let Some(snapshot) = snapshot else {
            // The present is just before its step already.
            return if tick == self.tick.get() {
                Ok(())
            } else {
                Err(self.not_kept(tick)).or_code(Error::ERR_PARAMETER_RANGE_ERROR)
            };
        };
        let [mut returned, mut vanished] = self.go_back(tick, &snapshot).or_code(Error::ERR_UNCONFIGURED)?;
        // What was born and has died since is gone both before and after.
        let both = Vec::from_iter(returned.extract_if(.., |node| vanishing::is_vanished::<D>(*node)));
        vanished.retain(|node| !both.contains(node));
        self.emit("vanished", vanished);
        self.emit("returned", returned);

        let this = Rc::downgrade(self);
        let sweep = move |_: &[&Variant]| {
            this.upgrade()
                .filter(|this| !this.keeps_spawns.get())
                .into_iter()
                .for_each(|this| this.lives.free_unspawned())
        };
        Callable::from_fn("Impetus unspawn", sweep).call_deferred(&[]);
        Ok(())
    }

    /// Returns the nodes that it has brought back, and those that it has unspawned.
    fn go_back(self: &Rc<Self>, tick: i64, snapshot: &Snapshot<D>) -> Result<[Vec<InstanceId>; 2]> {
        let (_flushing, _rewinding) = (D::backend().begin_flush(), Raised::new(&self.is_rewinding));
        self.lives.add_despawns(&vanishing::take_despawned::<D>(self.space));
        let (watch, returned) = (self.watch()?, self.lives.undo_despawns(tick));
        self.exits.take().report::<D>();
        self.lives.note_edits_after(tick);
        // What has happened since the last save must be known to be undone.
        self.send_edits()?;
        watch.rewind(tick);
        let mut vanished = self.lives.undo_spawns(tick, self.tick.get() + i64::from(self.is_saved.get()));
        let restored = Restored::new(self.space, snapshot, false)?;
        self.tick.set(tick);
        self.is_saved.set(false);
        self.frames.borrow_mut().forget_from(tick + 1);
        // Nodes that make their own bodies may have done so for the restore.
        self.lives.record_spawns(tick, watch);
        let freed =
            names::listed::<D>("it cannot bring back what was freed and not despawned", &restored.freed);
        restored.show();
        let extras = self.frames.borrow().get(tick).expect("it has the snapshot");
        extras.pixels.iter().for_each(pixel::restore_moment);
        extras.exits.take_back::<D>();
        self.exits.replace(extras.exits.clone());
        // What handlers have just spawned is no part of the tick either.
        if !self.keeps_spawns.get() {
            self.lives.record_spawns(tick + 1, watch);
            vanished.extend(self.lives.undo_spawns(tick, tick));
        }
        freed.inspect(|cause| warn("The rewind is not exact in", self.history.to_i64() as u64, cause));
        Ok([returned, vanished])
    }

    pub fn despawn(&self, node: &Gd<Node>) -> Result {
        require(
            vanishing::space_of::<D>(node) == Some(self.space),
            "the node is not in the history's world",
        )?;
        let history = self.node()?;
        require(*node != history && !node.is_ancestor_of(&history), "the node holds the history itself")?;
        // A handler cannot tell the signals of a rewind from those of a step.
        if !self.is_rewinding.get() {
            vanishing::despawn::<D>(node);
            self.record_despawns();
        }
        Ok(())
    }

    pub fn keep(&self, node: &Gd<Node>) -> Result {
        require(!self.is_rewinding.get(), "it was called during a rewind")?;
        let root = vanishing::root_of::<D>(node.instance_id());
        require(
            root.is_some_and(|root| self.keep_root(root)),
            "no rewind has unspawned the node in this frame",
        )
    }

    fn keep_root(&self, root: InstanceId) -> bool {
        let is_kept = self.lives.keep(root);
        self.emit("returned", is_kept.then_some(root));
        is_kept
    }
}
