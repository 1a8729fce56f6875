//! The ways to break a body, and the momentum that each gives the pieces.

use godot::prelude::*;
use impetus_dynamics::{Body, Impact, InputError, Twist};
use impetus_gameplay::blast::Blast;
use impetus_gameplay::fracture::Blow;
use impetus_geometry::{Linear, Locale, Placed, Rotation, WorldPoint};
use impetus_server::Handle;

use super::breakage::{Breakage, Moment};
use super::wreck::mass_of;
use super::{Fracture, FractureDimension};
use crate::bridge::Bridge;
use crate::nodes::support::{instance, require};
use crate::report::Result;

/// Seconds of a striker's further flight that count as the one blow. What it meets later is another.
const FOLLOW_THROUGH: f32 = 0.15;
/// Metres within which a piece touches the striker.
const TOUCHING: f32 = 0.005;

impl<D: FractureDimension> Fracture<D> {
    pub(super) fn shatter(&self) -> Result {
        if self.is_due("shatter", &[])?
            && let Some(moment) = self.moment(None)
        {
            let position = moment.pose.transform_point(moment.centre);
            self.free_all(moment, position).finish();
        }
        Ok(())
    }

    pub(super) fn damage(&self, position: WorldPoint<D>, impulse: D::Vector) -> Result {
        InputError::check_point("the position", position)?;
        let size = InputError::check("the impulse", impulse)?.length();
        if !self.is_due("damage", &[position.export_variant(), impulse.export_variant()])? {
            return Ok(());
        }
        let (strength, direction) = (self.settings.strength, impulse.normalize_or_zero());
        let breaks = size >= strength && size > 0.0 && self.prepare().is_some();
        // What the body bears, it takes as a whole.
        let borne = if breaks { strength } else { size };
        if let Some(body) = self.body() {
            push::<D>(body, direction * borne, position)?;
        }
        if let Some(moment) = breaks.then(|| self.moment(None)).flatten() {
            let blow = moment.blow(position, size / strength);
            self.free(moment, Some(&blow), position, direction, |mass| (size - borne) / mass).finish();
        }
        Ok(())
    }

    /// Frees pieces but does not push them. `impulse` gives the size of the blast's for a mass.
    pub fn blast(
        &self,
        (blast, locale): (&Blast<D>, &Locale<D>),
        nearest: D::Vector,
        impulse: impl FnOnce(f32) -> f32,
    ) -> Option<Breakage<D>> {
        let held_mass = self.state.try_borrow().ok()?.wreck.as_ref().map(|wreck| wreck.held_mass());
        let size = impulse(held_mass.unwrap_or(mass_of(&self.node.get_parent()?, &self.settings)));
        let away = (nearest - blast.origin).normalize_or_zero();
        let nearest = locale.world(nearest);
        if size < self.settings.strength
            || size == 0.0
            || !self.is_due("damage", &[nearest.export_variant(), (away * size).export_variant()]).ok()?
        {
            return None;
        }
        let moment = self.moment(None)?;
        let blow = Blow {
            reach: blast.radius,
            ..moment.blow(locale.world(blast.origin), size / self.settings.strength)
        };
        Some(self.free(moment, Some(&blow), nearest, D::Vector::ZERO, |_| 0.0))
    }

    /// After a step in which the body gave way.
    pub(super) fn strike(&self, impact: &Impact<D>) {
        let (striker, Impact { position, normal, .. }) = (Handle(impact.collider.handle), *impact);
        let Some(mut moment) = self.moment(Some(striker)) else { return };
        let mut blow = moment.blow(position, impact.value / self.settings.strength);
        let Ok(meeting) = meet(&mut moment, striker, impact, self.settings.strength) else { return };
        blow.path = meeting.path;
        // The striker and the pieces in its way go on together.
        let share_speed = |mass: f32| {
            let speed = meeting.speed / (1.0 + mass * meeting.inverse_mass);
            if meeting.inverse_mass > 0.0 && push::<D>(striker, normal * (-mass * speed), position).is_ok() {
                show_velocity::<D>(striker);
            }
            speed
        };
        self.free(moment, Some(&blow), position, normal, share_speed).finish();
    }

    /// Whether a call can go ahead. While nodes cannot be added beside the parent, it is put off.
    fn is_due(&self, method: &str, arguments: &[Variant]) -> Result<bool> {
        require(self.node.is_inside_tree(), "the node is not in the scene tree")?;
        let host = self.node.get_parent().and_then(|parent| parent.get_parent());
        let is_due = godot::init::is_main_thread()
            && self.state.try_borrow_mut().is_ok()
            && host.is_some_and(|host| host.is_node_ready());
        if !is_due {
            self.node.clone().call_deferred(method, arguments);
        }
        Ok(is_due)
    }
}

/// A striker after the step that broke the body.
#[derive(Default)]
struct Meeting {
    path: Vec<usize>,
    /// At which it still closes on the body.
    speed: f32,
    /// Along the normal at the point of the blow; zero if nothing can push it.
    inverse_mass: f32,
}

fn meet<D: FractureDimension>(
    moment: &mut Moment<D>,
    striker: Handle,
    impact: &Impact<D>,
    strength: f32,
) -> Result<Meeting> {
    let server = D::server();
    let (world, id) = server.locate(moment.body)?;
    let (own, Ok(other)) = (world.body(id), server.body(striker)) else { return Ok(Meeting::default()) };
    let along_normal =
        |body: &Body<D>| Twist::acting_at(impact.normal, impact.position - body.centre_of_mass());
    let (mut meeting, mut flight) = (Meeting::default(), D::Vector::ZERO);
    if other.mode().is_rigid() && other.params().filter.scans(own.params().filter) {
        flight = other.velocity_at(impact.position) - own.velocity_at(impact.position);
        meeting.speed = flight.dot(impact.normal).max(0.0);
        meeting.inverse_mass = other.response(along_normal(other)).power(&along_normal(other));
    } else if own.mode().is_rigid() {
        // The solver lets nothing sink into what it cannot push, so it has stopped the body outright.
        moment.velocity = world.previous_velocity(id) + own.response(along_normal(own) * strength);
    } else {
        meeting.speed = impact.speed;
    }

    // From where it was a step ago, since it may be through already.
    let (flight, dt) = (moment.pose.rotation.unrotate(flight), world.last_dt());
    let start = other.pose().relative_to(&moment.pose).translated(flight * -dt);
    for slot in other.collider().enabled() {
        let (shape, motion): (Placed<D>, _) = (slot.placed(&start), flight * (dt + FOLLOW_THROUGH));
        meeting.path.extend(moment.plan.pattern.path_of(&shape, motion, TOUCHING * D::length_unit()));
    }
    Ok(meeting)
}

fn push<D: FractureDimension>(body: Handle, impulse: D::Vector, position: WorldPoint<D>) -> Result {
    let mut server = D::server_mut();
    let mut body = server.body_mut(body)?;
    let arm = position - body.centre_of_mass();
    if body.mode().is_rigid() {
        body.apply_impulse(Twist::acting_at(impulse, arm))?;
    }
    Ok(())
}

/// Scripts read a node's copy, which the last sync has made.
fn show_velocity<D: FractureDimension>(body: Handle) {
    let found = D::server().body(body).map(|body| (body.tag().instance, body.velocity()));
    if let Ok((node, velocity)) = found
        && let Some(node) = instance::<D::RigidBody>(node)
    {
        D::set_velocity(&node.upcast(), velocity);
    }
}
