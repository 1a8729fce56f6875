//! One call of `move`, from top to bottom.

use glam::Vec2;
use godot::classes::Engine;
use godot::prelude::*;
use impetus_gameplay::stairs::{Ground, Legs, Scenery};
use impetus_geometry::Linear;

use super::character::{MoverDimension, Posture};
use super::senses::Senses;
use super::state::{Event, Settings, State};
use crate::servers::FLOOR_LEEWAY;

/// Margins within which a character that is on a floor finds it.
const FLOOR_REACH: f32 = 4.0;
/// Step heights by which the camera may lag.
const MAX_OFFSET: f32 = 2.0;

pub struct Stride<'a, D: MoverDimension> {
    pub character: Gd<D::Character>,
    pub posture: &'a Posture<D>,
    pub settings: Settings,
    pub legs: Legs<D>,
    pub senses: Senses<'a, D>,
    pub state: &'a mut State<D>,
    pub dt: f32,
}

/// Returns what `move_and_slide` does.
pub fn make<D: MoverDimension>(
    mut character: Gd<D::Character>,
    settings: Settings,
    state: &mut State<D>,
) -> bool {
    let (posture, node) = (&D::posture(&character), character.upcast_ref::<Node>());
    let in_tick = Engine::singleton().is_in_physics_frame();
    let dt =
        if in_tick { node.get_physics_process_delta_time() } else { node.get_process_delta_time() } as f32;
    let is_sane = dt > 0.0 && posture.velocity.length().is_finite() && posture.transform.split().is_some();
    // The character reports what is wrong itself.
    let Some(senses) = Senses::new(&character, posture, settings.mass).filter(|_| is_sane) else {
        return D::move_and_slide(&mut character);
    };
    let cosine = |angle: f32| Vec2::from_angle(angle).x;
    let legs = Legs {
        up: posture.up,
        step_height: settings.step_height,
        floor_cosine: cosine(posture.floor_max_angle + FLOOR_LEEWAY).max(FLOOR_LEEWAY),
        head_on_cosine: cosine(posture.wall_min_slide_angle),
        margin: posture.margin,
        metre: D::length_unit(),
        is_exact: D::is_selected(),
    };
    Stride { character, posture, settings, legs, senses, state, dt }.run()
}

impl<D: MoverDimension> Stride<'_, D> {
    fn run(mut self) -> bool {
        self.state.has_moved = true;
        self.state.offset.fade(self.dt);
        self.state.ground.take_if(|_| !self.posture.is_on_floor || self.legs.up == D::Vector::ZERO);
        let (velocity, borne) = self.yield_to_pushes();
        if velocity != self.posture.velocity {
            D::set_velocity(&mut self.character, velocity);
        }

        let press = self.state.squeeze.filter(|squeeze| squeeze.normal != D::Vector::ZERO);
        press.iter().for_each(|press| D::set_exception(self.posture.body, press.crusher, true));
        let carry = self.platform_velocity();
        let collided = self.walk(velocity, carry);
        press.iter().for_each(|press| D::set_exception(self.posture.body, press.crusher, false));

        if self.character.is_instance_valid() {
            self.push(self.legs.level(velocity), carry);
            self.weigh(velocity + carry);
            if borne != D::Vector::ZERO {
                let velocity = D::velocity(&self.character) + borne;
                D::set_velocity(&mut self.character, velocity);
            }
        }
        collided
    }

    pub fn origin(&self) -> D::Vector {
        self.posture.locale.local(D::origin(&self.character))
    }

    pub fn set_origin(&mut self, origin: D::Vector) {
        D::set_origin(&mut self.character, self.posture.locale.world(origin));
    }

    /// What the character is about to follow.
    fn platform_velocity(&self) -> D::Vector {
        let floor = self.state.ground.and_then(|ground| self.senses.neighbour(ground.contact.collider));
        let carries = floor.filter(|floor| floor.filter.layer & D::platform_layers(&self.character) != 0);
        carries.map_or(D::Vector::ZERO, |floor| floor.velocity_at(self.posture.transform.origin))
    }

    fn walk(&mut self, velocity: D::Vector, carry: D::Vector) -> bool {
        let (legs, start) = (self.legs, self.posture.transform.origin + carry * self.dt);
        let motion = legs.level(velocity) * self.dt;
        // A velocity that is level but for rounding is no jump.
        let may_step = legs.step_height > legs.margin && legs.height(velocity) <= 1e-5 * velocity.length();
        let ground =
            self.state.ground.filter(|ground| may_step && (ground.is_ledge || motion != D::Vector::ZERO));
        let route = ground.map(|ground| legs.walk(&self.senses, start, ground, motion));

        if let Some(route) = route.as_ref().filter(|route| route.has_ledge) {
            self.state.offset.hide(legs.height(route.end - start), MAX_OFFSET * legs.step_height);
            self.state.events.extend(route.steps.iter().map(|&height| Event::Stepped(height)));
            return self.enact(route, legs.level(velocity), start);
        }
        let collided = D::move_and_slide(&mut self.character);
        let stands = self.character.is_instance_valid() && D::touches(&self.character)[0];
        let planned = route.filter(|route| route.walls.is_empty()).and_then(|route| route.ground);
        self.state.ground = stands.then(|| planned.or_else(|| self.find_ground())).flatten();
        collided
    }

    fn find_ground(&self) -> Option<Ground<D>> {
        let (legs, origin) = (&self.legs, self.origin());
        let support = self.senses.cast(origin, legs.up * (-FLOOR_REACH * legs.margin)).support(legs.up)?;
        legs.is_floor(support.normal).then(|| Ground::plain(legs, origin, support))
    }
}
