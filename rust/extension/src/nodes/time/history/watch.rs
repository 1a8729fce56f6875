//! Keeps track of all that a match changes and a snapshot leaves out.
//!
//! The server's journal tells which bodies, areas and joints to look at, so those that are left alone cost nothing.

use std::cell::RefCell;
use std::rc::Rc;

use godot::classes::TileMapLayer;
use godot::prelude::*;
use impetus_base::FastMap;
use impetus_dynamics::history::{BodyState, Fitting};
use impetus_dynamics::{Mechanism, Mode};
use impetus_server::{Handle, Kind};

use super::classes::{Class, Role};
use super::edits;
use super::ledger::Ledger;
use super::nodes::Nodes;
use super::tiles::Tiles;
use crate::nodes::scene::SceneDimension;
use crate::nodes::support::instance;
use crate::nodes::surfaces;
use crate::nodes::vanishing::{handle_of, is_vanished, space_of};
use crate::report::Result;

/// What the server knows of a body or an area, and no snapshot does.
#[derive(Clone, PartialEq)]
struct Standing<D: SceneDimension> {
    fitting: Fitting<D>,
    space: Handle,
    /// While it is not in the history's space, as in a pool.
    parked: Option<BodyState<D>>,
}

/// Likewise of a joint.
#[derive(Clone, PartialEq)]
struct JointStanding<D: SceneDimension> {
    mechanism: Option<Mechanism<D>>,
    /// While it is in no space, as when one of its bodies is disabled: whether it is broken.
    parked: Option<bool>,
}

impl<D: SceneDimension> JointStanding<D> {
    fn of(joint: Handle) -> Option<Self> {
        let server = D::server();
        let parked =
            server.locate_joint(joint).ok()?.is_none().then(|| server.is_joint_broken(joint) == Ok(true));
        Some(Self { mechanism: server.mechanism(joint).ok()?, parked })
    }
}

type Watched = (InstanceId, Rc<Class>);
type Owner = (Gd<Node>, Rc<Class>);

/// The ancestors that one pass has been to.
type Seen = FastMap<InstanceId, ()>;

pub struct Watch<D: SceneDimension> {
    space: Handle,
    pub nodes: Nodes,
    standings: RefCell<Ledger<Handle, Standing<D>>>,
    joints: RefCell<Ledger<Handle, JointStanding<D>>>,
    tiles: RefCell<Tiles>,
    owners: RefCell<FastMap<Handle, Watched>>,
    /// Those whose edits no journal tells, in the order in which they came.
    polled: RefCell<Vec<Watched>>,
    /// By the body that each is below. An edit of one changes nothing that a [`Standing`] has.
    surfaces: RefCell<FastMap<Handle, Vec<InstanceId>>>,
    /// The bodies and joints that were given to [`Self::admit`] since the last pass.
    admitted: RefCell<Vec<Handle>>,
}

impl<D: SceneDimension> Watch<D> {
    pub fn new(space: Handle, history: InstanceId) -> Self {
        edits::subscribe::<D>(space, true);
        let all = D::server().space(space).map_or(Vec::new(), |space| {
            space.world().body_ids().map(|id| Handle(space.world().body(id).tag().handle)).collect()
        });
        let (standings, joints, tiles, owners, polled, surfaces) = Default::default();
        let nodes = Nodes::new(history, D::SUFFIX);
        Self { space, nodes, standings, joints, tiles, owners, polled, surfaces, admitted: RefCell::new(all) }
    }

    pub fn end(&self) {
        edits::subscribe::<D>(self.space, false);
    }

    /// The class of a node that has a part in the space.
    pub fn class_of(&self, node: &Gd<Node>) -> Option<Rc<Class>> {
        Some(self.nodes.classes.of(node))
            .filter(|class| class.role != Role::Bystander && space_of::<D>(node) == Some(self.space))
    }

    /// Begins to watch a node. What it is like now counts for all earlier ticks.
    pub fn admit(&self, tick: i64, node: &Gd<Node>, class: Rc<Class>) {
        let id = node.instance_id();
        self.nodes.record_settings(tick, &node.clone().upcast(), &class);
        if let Some(handle) = handle_of::<D>(node) {
            self.owners.borrow_mut().insert(handle, (id, class.clone()));
            self.admitted.borrow_mut().push(handle);
        }
        if let Ok(layer) = node.clone().try_cast::<TileMapLayer>() {
            self.tiles.borrow_mut().record(tick, &layer);
            self.record_line(tick, node, [true; 2], &mut self.unseen());
        }
        if node.is_class(&format!("ImpetusSurface{}", D::SUFFIX)) {
            let body = std::iter::successors(node.get_parent(), |node| node.get_parent())
                .find_map(|node| handle_of::<D>(&node));
            body.into_iter().for_each(|body| self.surfaces.borrow_mut().entry(body).or_default().push(id));
        }
        // Unless it leaves its space for that, the server does not hear of a node being disabled.
        let stays = || class.role == Role::Object && node.get("disable_mode").booleanize();
        if class.role == Role::Agent || class.is_character || node.is_class("PixelTileSolid2D") || stays() {
            self.polled.borrow_mut().push((id, class));
        }
    }

    /// Godot rebuilds the bodies of tiles once a frame, which a game that steps several times cannot wait for.
    pub fn send_tiles(&self) {
        let layers = self.tiles.borrow_mut().layers();
        layers
            .into_iter()
            .filter(|layer| layer.is_instance_valid() && layer.is_inside_tree())
            .for_each(|mut layer| layer.update_internals());
    }

    /// The nodes that are read in every tick, but for those that have vanished.
    pub fn polled(&self) -> Vec<(Gd<Node>, Rc<Class>)> {
        let mut polled = self.polled.borrow_mut();
        polled.retain(|(node, _)| node.lookup_validity());
        let present = polled.iter().filter(|(node, _)| !is_vanished::<D>(*node));
        present.map(|(node, class)| (Gd::from_instance_id(*node), class.clone())).collect()
    }

    /// Sends the moves of agents, and of nodes that were edited in other ways too, and returns all that was edited.
    pub fn send_moves(&self) -> Vec<Handle> {
        let mut edited = edits::take::<D>(self.space);
        let moved = edited
            .iter()
            .copied()
            .chain(self.admitted.borrow().clone())
            .filter_map(|handle| self.owner(handle));
        let moved = Vec::from_iter(moved.chain(self.polled()).filter_map(|(node, _)| node.try_cast().ok()));
        moved.into_iter().filter(Gd::is_instance_valid).for_each(|mut node| D::flush_transform(&mut node));
        edited.extend(edits::take::<D>(self.space));
        edited
    }

    /// Notes all that has changed since the last call as new in `tick`.
    pub fn record(&self, tick: i64) {
        let (mut edited, mut admitted) = (self.send_moves(), self.admitted.take());
        admitted.sort_unstable_by_key(|handle| handle.0);
        edited.extend(&admitted);
        edited.sort_unstable_by_key(|handle| handle.0);
        edited.dedup();
        let (seen, mut were_rebuilt) = (&mut self.unseen(), false);
        for handle in edited {
            let is_admitted = admitted.binary_search_by_key(&handle.0, |handle| handle.0).is_ok();
            let owner = self.owner(handle);
            if owner.as_ref().is_some_and(|(node, _)| is_vanished::<D>(node.instance_id())) {
                continue;
            }
            if handle.kind() == Some(Kind::Joint) {
                let standing = JointStanding::of(handle).filter(|_| owner.is_some());
                standing.into_iter().for_each(|now| _ = self.joints.borrow_mut().record(tick, handle, now));
                match owner {
                    Some((node, class)) => self.nodes.record_with_parts(tick, &node, &class),
                    None => drop(self.owners.borrow_mut().remove(&handle)),
                }
            } else {
                were_rebuilt |= self.record_object(tick, handle, (owner, is_admitted), seen).is_none();
            }
        }
        // Reading them was no edit.
        D::server_mut().journal.take();
        self.record_tiles(tick, were_rebuilt, seen);
        for (node, class) in self.polled().into_iter().filter(|(node, _)| node.is_instance_valid()) {
            if class.role != Role::Object || class.is_character {
                self.nodes.record_settings(tick, &node.clone().upcast(), &class);
            }
            self.record_line(tick, &node, [true, class.role == Role::Agent], seen);
        }
    }

    /// `None` for a body that a node such as a tile map makes and frees as it sees fit.
    fn record_object(
        &self,
        tick: i64,
        handle: Handle,
        (owner, is_admitted): (Option<Owner>, bool),
        seen: &mut [Seen; 2],
    ) -> Option<()> {
        let Ok((standing, mode, instance)) = self.standing(handle) else {
            self.surfaces.borrow_mut().remove(&handle);
            return self.owners.borrow_mut().remove(&handle).map(drop);
        };
        let is_known = is_admitted || self.standings.borrow().get(handle).is_some();
        if !is_known && standing.space != self.space {
            return Some(());
        } else if owner.is_none() && !mode.is_rigid() && mode != Mode::Area && is_scenery_node(instance) {
            return None;
        }
        let is_placed = !(mode.is_rigid() || mode == Mode::Soft) || standing.parked.is_some();
        let mut standings = self.standings.borrow_mut();
        if !is_known {
            standings.record(tick, handle, Standing { space: Handle::NONE, ..standing.clone() });
        }
        let is_news = standings.record(tick, handle, standing);
        drop(standings);

        if let Some((node, class)) = owner {
            if is_news {
                self.nodes.record_with_parts(tick, &node, &class);
            } else if mode == Mode::Static {
                self.nodes.record_settings(tick, &node.clone().upcast(), &class);
            }
            let surfaces = self.surfaces.borrow().get(&handle).cloned().unwrap_or_default();
            for surface in surfaces.into_iter().filter_map(|surface| Gd::try_from_instance_id(surface).ok()) {
                self.nodes.record_settings(tick, &surface, &self.nodes.classes.of(&surface));
            }
            self.record_line(tick, &node, [is_news, is_placed], seen);
            if is_news && !is_placed {
                self.nodes.forget_placement(tick, node.instance_id());
            }
        }
        Some(())
    }

    /// Tiles for pixel nodes need no bodies, so nothing tells of their edits.
    fn record_tiles(&self, tick: i64, were_rebuilt: bool, seen: &mut [Seen; 2]) {
        let layers = self.tiles.borrow_mut().layers();
        for layer in layers.into_iter().filter(|layer| !is_vanished::<D>(layer.instance_id())) {
            if were_rebuilt
                || layer.get_children().iter_shared().any(|child| child.is_class("PixelTileSolid2D"))
            {
                self.tiles.borrow_mut().record(tick, &layer);
                self.nodes.record_settings(tick, &layer.clone().upcast(), &self.nodes.classes.of(&layer));
                self.record_line(tick, &layer.upcast(), [true; 2], seen);
            }
        }
    }

    /// Records the activity, the placement or both, of a node and its ancestors.
    fn record_line(&self, tick: i64, node: &Gd<Node>, wanted: [bool; 2], seen: &mut [Seen; 2]) {
        let line = || std::iter::successors(Some(node.clone()), |node| node.get_parent());
        let [activities, placements] = seen;
        for node in line().take_while(|node| wanted[0] && activities.insert(node.instance_id(), ()).is_none())
        {
            self.nodes.record_activity(tick, &node);
        }
        for (index, node) in line()
            .take_while(|node| wanted[1] && placements.insert(node.instance_id(), ()).is_none())
            .enumerate()
        {
            // A body above it sees to its own place.
            if index > 0
                && self.nodes.knows(node.instance_id())
                && self.nodes.classes.of(&node).role == Role::Object
            {
                placements.remove(&node.instance_id());
                break;
            }
            self.nodes.record_placement(tick, &node);
        }
    }

    fn unseen(&self) -> [Seen; 2] {
        let seen = Seen::from_iter(self.nodes.out_of_reach().map(|node| (node, ())));
        [seen.clone(), seen]
    }

    fn owner(&self, handle: Handle) -> Option<Owner> {
        let (node, class) = self.owners.borrow().get(&handle)?.clone();
        Some((Gd::try_from_instance_id(node).ok()?, class))
    }

    /// With the body's mode and its owner's id.
    fn standing(&self, handle: Handle) -> Result<(Standing<D>, Mode, u64)> {
        let mut server = D::server_mut();
        let space = server.object(handle)?.space();
        let (world, id) = server.locate_mut(handle)?;
        let (fitting, parked) = (world.fitting(id), (space != self.space).then(|| world.body_state(id)));
        Ok((Standing { fitting, space, parked }, world.body(id).mode(), world.body(id).tag().instance))
    }

    /// All must have been recorded. The nodes come first, and tell the server most of it themselves.
    pub fn rewind(&self, tick: i64) {
        self.nodes.rewind(tick);
        let layers = self.tiles.borrow_mut().rewind(tick);
        layers
            .into_iter()
            .filter(|layer| layer.is_inside_tree())
            .for_each(|mut layer| layer.update_internals());
        surfaces::publish::<D>(self.space);
        let standings = self.standings.borrow_mut().rewind(tick);
        let moved = standings.iter().filter_map(|&(handle, _)| self.owner(handle)).chain(self.polled());
        for mut node in moved.filter_map(|(node, _)| node.try_cast().ok()) {
            D::flush_transform(&mut node);
        }
        let mut server = D::server_mut();
        for (joint, JointStanding { mechanism, parked }) in self.joints.borrow_mut().rewind(tick) {
            // It may have been freed.
            _ = mechanism.map(|mechanism| server.set_mechanism(joint, mechanism));
            _ = parked.map(|broken| server.set_joint_broken(joint, broken));
        }
        for (handle, Standing { fitting, space, parked }) in standings {
            if server.set_space(handle, space).is_ok()
                && let Ok((world, id)) = server.locate_mut(handle)
            {
                world.refit(id, &fitting);
                parked.inspect(|state| world.set_body_state(id, state));
            }
        }
    }

    pub fn forget_before(&self, tick: i64) {
        self.nodes.forget_before(tick);
        self.tiles.borrow_mut().forget_before(tick);
        self.joints.borrow_mut().forget_before(tick, |joint| D::server().joint(joint).is_ok());
        self.standings.borrow_mut().forget_before(tick, |handle| D::server().object(handle).is_ok());
    }
}

fn is_scenery_node(owner: u64) -> bool {
    let kinds = ["TileMapLayer", "TileMap", "GridMap", "CSGShape3D"];
    instance::<Node>(owner).is_some_and(|node| kinds.into_iter().any(|kind| node.is_class(kind)))
}
