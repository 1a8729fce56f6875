//! What others do to a mover. On Impetus, it takes part in each step as a body of its mass.

use godot::prelude::*;
use impetus_dynamics::{Brace, Foothold, Mode};
use impetus_geometry::Linear;
use impetus_server::Handle;

use super::character::MoverDimension;
use super::state::{Event, Settings, Squeeze, State};
use super::stride::Stride;
use crate::bridge::Bridge;
use crate::nodes::scene::BodyDimension;

/// Metres a second at which a push must lift a character for it to leave its floor.
const TAKE_OFF_SPEED: f32 = 0.5;
/// Metres a second squared by which a push wears off where no floor brakes it, as in a top-down game.
const BRAKING: f32 = 6.0;
/// Metres. A squeeze is over once the crusher is this far away.
const RELEASE_GAP: f32 = 0.02;

impl<D: MoverDimension> Stride<'_, D> {
    /// Before the move. Returns the velocity to move at, and the part of the character's own that a push bears for it.
    pub fn yield_to_pushes(&mut self) -> (D::Vector, D::Vector) {
        let (legs, mut velocity) = (self.legs, self.posture.velocity);
        if !D::is_selected() {
            return (velocity, D::Vector::ZERO);
        }
        let state = &mut *self.state;
        state.squeeze.take_if(|it| !self.senses.is_near(it.crusher.to_u64(), RELEASE_GAP * legs.metre));
        if state.squeeze.is_none_or(|it| it.normal == D::Vector::ZERO)
            && let Some(press) = self.senses.squeeze()
        {
            state.begin_squeeze(Squeeze { crusher: Rid::new(press.collider), normal: press.normal });
        }
        if let Some(Squeeze { normal, .. }) = state.squeeze {
            velocity -= normal * velocity.dot(normal).min(0.0);
        }

        // In the air, the script's gravity must act on what a push has given it.
        let lifts =
            state.ground.is_none_or(|it| state.drift.dot(it.contact.normal) > TAKE_OFF_SPEED * legs.metre);
        if lifts || legs.height(velocity) > 0.0 {
            let (own, given) = (legs.height(velocity), legs.height(state.drift));
            velocity +=
                legs.up * if own * given > 0.0 { given - own.clamp_length_max(given.abs()) } else { given };
            state.drift = legs.level(state.drift);
        }
        let borne = state.borne(velocity, legs.up);
        (velocity - borne, borne)
    }
}

impl<D: MoverDimension> State<D> {
    /// The part of a velocity that a push bears for it. It cannot outrun what pushes it by adding its own steps.
    fn borne(&self, velocity: D::Vector, up: D::Vector) -> D::Vector {
        let way = (self.drift - up * self.drift.dot(up)).normalize_or_zero();
        way * velocity.dot(way).min(self.drift.dot(way)).max(0.0)
    }

    fn begin_squeeze(&mut self, squeeze: Squeeze<D>) {
        if self.squeeze.replace(squeeze).is_none() {
            self.events.push(Event::Crushed(squeeze.crusher));
        }
    }

    /// Before a step.
    pub fn brace(&mut self, character: &Gd<D::Character>, settings: Settings, dt: f32) {
        let (body, up, margin) = D::bearings(character);
        let has_moved = std::mem::take(&mut self.has_moved);
        if !has_moved {
            self.offset.fade(dt);
            self.pushing.clear();
        }
        if self.squeeze.is_some_and(|it| it.normal != D::Vector::ZERO) {
            self.drift = D::Vector::ZERO;
            return;
        }
        if self.drift != D::Vector::ZERO
            && (up == D::Vector::ZERO || <D as BodyDimension>::gravity(body).dot(up) >= 0.0)
        {
            self.drift -= self.drift.clamp_length_max(BRAKING * D::length_unit() * dt);
        }
        if !D::is_selected() {
            return;
        }
        let velocity = if has_moved { D::velocity(character) } else { D::Vector::ZERO };
        let walk = Some(velocity - self.borne(velocity, up)).filter(|walk| walk.length().is_finite());
        let walk = walk.unwrap_or_default();
        let mut server = D::server_mut();
        let space = server.object(Bridge::import(body)).ok().map(|object| object.space());
        let Some(space) = space.filter(|space| !space.is_none()) else { return };
        let foothold = self.ground.and_then(|ground| {
            let floor =
                server.object(Handle(ground.contact.collider)).ok().filter(|it| it.space() == space)?;
            Some(Foothold { body: floor.id(), point: ground.contact.point, normal: ground.contact.normal })
        });
        let Settings { mass, pushable: is_pushable, .. } = settings;
        if let Ok((world, id)) = server.locate_mut(Bridge::import(body)) {
            world.brace(id, Brace { mass, is_pushable, velocity: self.drift, walk, up, margin, foothold });
        }
    }

    /// Takes over what the last step did to the character, unless it has done so.
    pub fn absorb_step(&mut self, body: Rid) -> Option<()> {
        let handle = D::is_selected().then(|| Bridge::import(body))?;
        D::server().locate(handle).ok().and_then(|(world, id)| world.jostle(id).map(drop))?;
        let jostle = D::server_mut().locate_mut(handle).ok().and_then(|(world, id)| world.take_jostle(id))?;
        (self.drift, self.is_displaced) = (jostle.velocity, jostle.is_displaced);
        self.events
            .extend(jostle.pushes.iter().map(|&(by, impulse)| Event::Pushed(Rid::new(by.handle), impulse)));
        let crusher = Rid::new(jostle.crusher.filter(|_| self.squeeze.is_none())?.handle);
        self.begin_squeeze(Squeeze { crusher, normal: D::Vector::ZERO });
        Some(())
    }
}

/// Puts a character's node where the step has left its body, unless a script has sent that elsewhere since.
pub fn follow_body<D: MoverDimension>(character: &mut Gd<D::Character>, body: Rid) {
    let place = D::server().get(Bridge::import(body)).ok().and_then(|body| {
        (body.mode() == Mode::Kinematic && body.destination() == body.transform())
            .then_some(body.transform().origin)
    });
    place.into_iter().for_each(|origin| D::set_origin(character, origin));
}
