//! One event of breaking, from the choice of pieces to the signal.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::rc::Rc;

use godot::prelude::*;
use impetus_dynamics::{Body, Mode, Twist};
use impetus_gameplay::fracture::{Blow, Hold, Release, Throw};
use impetus_geometry::{Linear, Rotation, Vector, WorldPoint, WorldPose};
use impetus_server::Handle;

use super::debris::Debris;
use super::plan::Plan;
use super::wreck::{Wreck, next_birth};
use super::{Fracture, FractureDimension};
use crate::bridge::Bridge;

/// Metres within which a piece touches an anchor.
const ANCHOR_GAP: f32 = 0.02;

/// A body as it is about to break.
pub struct Moment<D: FractureDimension> {
    pub body: Handle,
    pub plan: Rc<Plan<D>>,
    pub pose: WorldPose<D>,
    /// Of the pieces that it holds, in the frame of the plan.
    pub centre: D::Vector,
    /// At that centre.
    pub velocity: Twist<D>,
    space: Handle,
    layer: u32,
    is_loose: bool,
    held: Vec<bool>,
    /// It is no anchor.
    striker: Option<Handle>,
}

impl<D: FractureDimension> Moment<D> {
    pub fn blow(&self, position: WorldPoint<D>, overload: f32) -> Blow<D> {
        Blow {
            point: self.pose.untransform_point(position),
            overload,
            reach: f32::INFINITY,
            path: Vec::new(),
        }
    }

    /// Of the whole, at a point in the frame of the plan.
    fn velocity_at(&self, point: D::Vector) -> Twist<D> {
        Twist::new(self.velocity.at(self.pose.rotation.rotate(point - self.centre)), self.velocity.angular)
    }

    /// Each piece that touches another body on some layers, with that body, in the bodies' order of entry.
    fn neighbours(&self, mask: u32, accept: impl Fn(&Body<D>) -> bool) -> Vec<(usize, Handle)> {
        let mut server = D::server_mut();
        let Ok(queries) = server.space_mut(self.space).map(|space| space.world_mut().queries()) else {
            return Vec::new();
        };
        let (pattern, gap) = (&self.plan.pattern, ANCHOR_GAP * D::length_unit());
        let (bounds, mut near, mut pairs) = (pattern.bounds().grown(gap), Vec::new(), Vec::new());
        let in_world = bounds.placed(&self.pose);
        queries.bodies_around(
            in_world.centre(),
            in_world.half_extents().max_element(),
            Some(mask),
            &mut near,
        );
        for body in near.into_iter().map(|id| queries.body(id)) {
            let (handle, pose) = (Handle(body.tag().handle), body.pose().relative_to(&self.pose));
            if handle != self.body && body.params().filter.layer & mask != 0 && accept(body) {
                body.collider().query(&bounds.relative_to(&pose), |_, slot| {
                    let shape = slot.placed(&pose);
                    pairs.extend(pattern.path_of(&shape, D::Vector::ZERO, gap).map(|piece| (piece, handle)));
                    ControlFlow::Continue(())
                });
            }
        }
        pairs
    }
}

/// Pieces that have just been freed, of which nobody has heard yet.
#[must_use]
pub struct Breakage<D: FractureDimension> {
    node: Gd<Node>,
    moment: Moment<D>,
    position: WorldPoint<D>,
    lifetime: f32,
    /// Each with its index. The first `struck` were freed by the blow itself.
    pieces: Vec<(usize, Gd<Node>)>,
    struck: usize,
}

impl<D: FractureDimension> Fracture<D> {
    /// `None` if it has nothing that could break.
    pub(super) fn moment(&self, striker: Option<Handle>) -> Option<Moment<D>> {
        let (plan, state) = (self.prepare()?, self.state.borrow());
        let held = state
            .wreck
            .as_ref()
            .map_or_else(|| vec![true; plan.pattern.pieces.len()], |wreck| wreck.held.clone());
        let (_, centre) = plan.pattern.volume_and_centre(&held)?;
        D::flush_transform(&mut self.node.get_parent()?.cast());
        let (server, body) = (D::server(), self.body()?);
        let (space, own) = (server.object(body).ok()?.space(), server.body(body).ok()?);
        let (pose, is_loose, layer) = (own.pose(), own.mode().is_rigid(), own.params().filter.layer);
        let velocity = match own.mode() {
            // That of a conveyor is only its surface's.
            Mode::Static => Twist::ZERO,
            Mode::Kinematic => {
                Twist::new(own.velocity_at(pose.transform_point(centre)), own.velocity().angular)
            }
            // Its own centre of mass may be elsewhere, but this keeps the momentum.
            _ => own.velocity(),
        };
        (!space.is_none() && !own.is_dormant()).then_some(Moment {
            body,
            plan,
            pose,
            centre,
            velocity,
            space,
            layer,
            is_loose,
            held,
            striker,
        })
    }

    fn hold(&self, moment: &Moment<D>) -> Hold {
        let state = self.state.borrow();
        let own: Vec<u64> = state
            .wreck
            .iter()
            .flat_map(|wreck| wreck.shards.iter().flatten())
            .map(|shard| shard.node.to_i64() as u64)
            .collect();
        // What lies loose against a wall does not hold it up.
        let can_anchor = |body: &Body<D>| {
            Some(Handle(body.tag().handle)) != moment.striker
                && (!body.mode().is_rigid() || moment.is_loose && !own.contains(&body.tag().instance))
        };
        let mask = self.settings.anchor_mask;
        let mut anchored = Vec::new();
        if mask != 0 {
            anchored.resize(moment.held.len(), false);
            moment.neighbours(mask, can_anchor).into_iter().for_each(|(piece, _)| anchored[piece] = true);
        }
        Hold { anchored, is_loose: moment.is_loose }
    }

    /// Frees what a blow strikes and what has no hold. The struck pieces fly along `direction`, at the `speed`
    /// that goes with the mass that they put up to it.
    pub(super) fn free(
        &self,
        moment: Moment<D>,
        blow: Option<&Blow<D>>,
        position: WorldPoint<D>,
        direction: D::Vector,
        speed: impl FnOnce(f32) -> f32,
    ) -> Breakage<D> {
        let (pattern, rotation) = (&moment.plan.pattern, moment.pose.rotation);
        let release = pattern.release(&moment.held, blow, &self.hold(&moment));
        let throws = blow.map_or(Vec::new(), |blow| pattern.throws(&release.struck, blow));
        self.release(moment, &release, position, |masses| {
            let speed = speed(
                release.struck.iter().zip(&throws).map(|(&piece, throw)| masses[piece] * throw.speed).sum(),
            );
            let spin = |throw: &Throw<D>| D::cross(direction, rotation.rotate(throw.lean));
            throws.iter().map(|throw| Twist::new(direction * throw.speed, spin(throw)) * speed).collect()
        })
    }

    pub(super) fn free_all(&self, moment: Moment<D>, position: WorldPoint<D>) -> Breakage<D> {
        let fallen = (0..moment.held.len()).filter(|&piece| moment.held[piece]).collect();
        self.release(moment, &Release { struck: Vec::new(), fallen }, position, |_| Vec::new())
    }

    /// `kicks` gives what is added to the velocity of each struck piece, from the masses of all.
    fn release(
        &self,
        mut moment: Moment<D>,
        release: &Release,
        position: WorldPoint<D>,
        kicks: impl FnOnce(&[f32]) -> Vec<Twist<D>>,
    ) -> Breakage<D> {
        let freed = [&release.struck[..], &release.fallen].concat();
        let mut bodies = Vec::new();
        if let Some(parent) = self.node.get_parent().filter(|_| !freed.is_empty()) {
            self.list_wreck(true);
            let mut state = self.state.borrow_mut();
            let wreck = state
                .wreck
                .get_or_insert_with(|| Wreck::new(parent.clone(), moment.plan.clone(), &self.settings));
            let kicks = kicks(&wreck.masses).into_iter().chain(std::iter::repeat(Twist::ZERO));
            let start = |(&piece, kick): (&usize, _)| {
                (piece, moment.velocity_at(moment.plan.pattern.pieces[piece].centre) + kick)
            };
            let starts: Vec<_> = freed.iter().zip(kicks).map(start).collect();

            freed.iter().for_each(|&piece| moment.held[piece] = false);
            wreck.hold(moment.held.clone(), &self.node, &self.settings);
            if moment.is_loose && parent.is_instance_valid() {
                let rest = moment.plan.pattern.volume_and_centre(&moment.held);
                D::set_velocity(&parent, rest.map_or(Twist::ZERO, |(_, centre)| moment.velocity_at(centre)));
            }
            bodies =
                wreck.spawn(&starts, std::iter::repeat_with(next_birth::<D>), moment.pose, &self.settings);
        }
        let (node, lifetime) = (self.node.clone(), self.settings.debris_lifetime);
        Breakage {
            node,
            moment,
            position,
            lifetime,
            pieces: freed.into_iter().zip(bodies).collect(),
            struck: release.struck.len(),
        }
    }
}

impl<D: FractureDimension> Breakage<D> {
    /// The parent and the pieces.
    pub fn bodies(&self) -> impl Iterator<Item = Rid> {
        let pieces = self.live_pieces().map(|(_, (_, body))| D::rid_of(&body.clone().cast()));
        pieces.chain([self.moment.body.export()])
    }

    /// Each with its place among them all.
    fn live_pieces(&self) -> impl Iterator<Item = (usize, &(usize, Gd<Node>))> {
        self.pieces.iter().enumerate().filter(|(_, (_, body))| body.is_instance_valid())
    }

    /// Once the pieces have been pushed: starts their clocks, emits `fractured`, and lets fall what stood on them.
    pub fn finish(self) {
        let mut due = VecDeque::from([self]);
        while let Some(breakage) = due.pop_front() {
            breakage.start_clocks();
            let dependants = breakage.dependants();
            breakage.announce();
            for fracture in dependants.into_iter().filter_map(Fracture::<D>::on) {
                let anchors = fracture.settings.anchor_mask & breakage.moment.layer != 0;
                if let Some(moment) =
                    anchors.then(|| fracture.moment(None)).flatten().filter(|moment| !moment.is_loose)
                {
                    let position = moment.pose.transform_point(moment.centre);
                    due.push_back(fracture.free(moment, None, position, D::Vector::ZERO, |_| 0.0));
                }
            }
        }
    }

    fn start_clocks(&self) {
        let Moment { space, body: parent, plan, pose, held, .. } = &self.moment;
        let watch = |(_, (piece, node)): (usize, &(usize, Gd<Node>))| {
            (*piece, Debris::new::<D>(*space, node, *parent))
        };
        let all: Vec<(usize, Debris)> = self.live_pieces().map(watch).collect();
        let flight = |&(piece, debris): &(usize, Debris)| {
            let whole = self.moment.velocity_at(plan.pattern.pieces[piece].centre).linear;
            let own = D::server().body(debris.body).map_or(whole, |body| body.velocity().linear);
            (piece, pose.rotation.unrotate(own - whole))
        };
        let struck =
            self.live_pieces().filter(|&(place, _)| place < self.struck && held.contains(&true)).count();
        let passages = plan.pattern.passages(held, &all[..struck].iter().map(flight).collect::<Vec<_>>());
        for ((_, mut debris), passage) in
            all.into_iter().zip(passages.into_iter().chain(std::iter::repeat(0.0)))
        {
            (debris.life, debris.passage) = (self.lifetime, passage);
            debris.watch::<D>();
        }
    }

    /// The other breakable bodies that the pieces may have anchored.
    fn dependants(&self) -> Vec<Rid> {
        if self.moment.is_loose || self.pieces.is_empty() {
            return Vec::new();
        }
        let is_fixed_fracture =
            |body: &Body<D>| !body.mode().is_rigid() && Fracture::<D>::is_on(Rid::new(body.tag().handle));
        let mut pairs = self.moment.neighbours(u32::MAX, is_fixed_fracture);
        pairs.retain(|&(touching, _)| self.pieces.iter().any(|&(piece, _)| piece == touching));
        pairs.dedup_by_key(|(_, body)| *body);
        pairs.into_iter().map(|(_, body)| body.export()).collect()
    }

    fn announce(&self) {
        let pieces: Array<Gd<D::RigidBody>> =
            self.live_pieces().map(|(_, (_, body))| body.clone().cast()).collect();
        if self.node.is_instance_valid() && !pieces.is_empty() {
            self.node
                .clone()
                .emit_signal("fractured", &[pieces.to_variant(), self.position.export_variant()]);
        }
    }
}
