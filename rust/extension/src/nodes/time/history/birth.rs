//! What a spawned node was like at first, so that it can be born again.

use godot::prelude::*;
use impetus_dynamics::history::BodyState;
use impetus_server::{Handle, Kind};

use super::classes::Class;
use crate::nodes::scene::SceneDimension;
use crate::nodes::step_hooks::{self, Memory};
use crate::nodes::time::placement::Placement;
use crate::nodes::time::stance::{CharacterDimension, Stance};
use crate::nodes::vanishing::handle_of;

/// What only the node knows of its motion. Each has some of these.
const MOTION: [&str; 5] = ["linear_velocity", "angular_velocity", "sleeping", "velocity", "remainder"];

struct Look<D: SceneDimension> {
    placement: Placement,
    motion: [Variant; MOTION.len()],
    state: Option<BodyState<D>>,
}

impl<D: SceneDimension> Look<D> {
    fn of(node: &Gd<Node>, handle: Option<Handle>) -> Self {
        node.clone().try_cast().into_iter().for_each(|mut node| D::flush_transform(&mut node));
        let state =
            handle.and_then(|body| D::server().locate(body).ok().map(|(world, id)| world.body_state(id)));
        Self { placement: Placement::of(node), motion: MOTION.map(|name| node.get(name)), state }
    }
}

/// Of one node of a spawned scene.
pub struct Birth<D: SceneDimension> {
    pub node: InstanceId,
    pub handle: Option<Handle>,
    /// When `add_child` returned.
    entered: Look<D>,
    /// When it was first saved. Scripts often place and launch a node only after adding it.
    settled: Option<Look<D>>,
    memory: Option<Memory>,
    stance: Option<Memory>,
}

impl<D: CharacterDimension> Birth<D> {
    /// `class` is `None` for a node that has no physics itself.
    pub fn of(node: &Gd<Node>, class: Option<&Class>) -> Self {
        let handle = class.and_then(|_| handle_of::<D>(node));
        let character = class.and_then(|_| node.clone().try_cast().ok());
        Self {
            node: node.instance_id(),
            handle,
            entered: Look::of(node, handle),
            settled: None,
            memory: class.and_then(|_| step_hooks::find::<D>(node.instance_id())?.save()),
            stance: character.map(|mut character| Stance::<D>::of(&mut character).write(Rid::Invalid)),
        }
    }

    pub fn is_joint(&self) -> bool {
        self.handle.is_some_and(|handle| handle.kind() == Some(Kind::Joint))
    }

    /// Takes it out of the space and lets it enter anew, as a new one would.
    pub fn repeat(&self) -> Option<()> {
        let mut node = Gd::<Node>::try_from_instance_id(self.node).ok()?;
        if let Some(joint) = self.handle.filter(|_| self.is_joint()) {
            let mut server = D::server_mut();
            server.set_joint_broken(joint, false).and(server.set_joint_dormant(joint, false)).ok()?;
        }
        if let Some(stance) = self.stance.as_ref().and_then(Stance::<D>::read) {
            stance.restore(&mut node.clone().try_cast().ok()?);
        }
        self.entered.placement.apply(&mut node);
        for (name, value) in MOTION.into_iter().zip(&self.entered.motion).filter(|(_, value)| !value.is_nil())
        {
            node.set(name, value);
        }
        node.clone().try_cast().into_iter().for_each(|mut node| D::flush_transform(&mut node));
        if let Some((body, state)) = self.handle.zip(self.entered.state.as_ref()) {
            let mut server = D::server_mut();
            let space = server.object(body).ok()?.space();
            server.set_space(body, Handle::NONE).ok()?;
            server.locate_mut(body).map(|(world, id)| world.set_body_state(id, state)).ok()?;
            server.set_space(body, space).ok()?;
        }
        let memory = self.memory.as_ref()?;
        step_hooks::move_to_end::<D>(self.node).map(|hooked| hooked.restore(memory))
    }

    /// At the first save of each of its lives. Whatever a replay has left as it entered is set as it was the first time.
    pub fn settle(&mut self) -> Option<()> {
        let mut node = Gd::<Node>::try_from_instance_id(self.node).ok()?;
        let (now, entered) = (Look::<D>::of(&node, self.handle), &self.entered);
        let Some(settled) = &self.settled else {
            self.settled = Some(now);
            return None;
        };
        if now.placement == entered.placement {
            settled.placement.apply(&mut node);
            node.clone().try_cast().into_iter().for_each(|mut node| D::flush_transform(&mut node));
        }
        // A rigid body's node does not hear of impulses, so only the server can tell what is untouched.
        let is_rigid = !entered.motion[0].is_nil();
        for (index, name) in MOTION.into_iter().enumerate().filter(|_| !is_rigid) {
            if now.motion[index] == entered.motion[index] && settled.motion[index] != entered.motion[index] {
                node.set(name, &settled.motion[index]);
            }
        }
        let states = [entered.state.as_ref()?, settled.state.as_ref()?];
        D::server_mut().locate_mut(self.handle?).ok().map(|(world, id)| world.repeat_pushes(id, states))
    }
}
