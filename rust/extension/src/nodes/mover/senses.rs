//! What a mover learns of its surroundings: straight from the world on Impetus, and else through the server.

use std::cell::OnceCell;

use godot::prelude::*;
use impetus_dynamics::{Body, BodyId, Filter, ImpactBody, Mode, MotionContact, MotionQuery, Queries};
use impetus_gameplay::stairs::{Cast, Contact, Scenery};
use impetus_geometry::{Dimension, Linear};
use impetus_server::Handle;

use super::character::{MoverDimension, Posture};
use crate::bridge::Bridge;
use crate::nodes::support::instance;
use crate::servers::with_queries;

/// A body that can move, or that has a moving surface.
pub struct Neighbour<D: Dimension> {
    pub is_rigid: bool,
    pub mass: f32,
    /// Negative if absorbent.
    pub bounce: f32,
    pub centre: D::Vector,
    pub filter: Filter,
    pub body: ImpactBody<D>,
}

impl<D: Dimension> Neighbour<D> {
    pub fn velocity_at(&self, point: D::Vector) -> D::Vector {
        self.body.velocity.at(point - self.centre)
    }
}

pub struct Senses<'a, D: MoverDimension> {
    character: Gd<D::Character>,
    posture: &'a Posture<D>,
    mass: f32,
    /// On Impetus.
    place: Option<(Handle, BodyId)>,
    /// On another engine: the space and the mask.
    ray_scope: OnceCell<Option<(Rid, u32)>>,
}

impl<'a, D: MoverDimension> Senses<'a, D> {
    /// `None` if the character is in no space.
    pub fn new(character: &Gd<D::Character>, posture: &'a Posture<D>, mass: f32) -> Option<Self> {
        let place = if D::is_selected() {
            Some(Self::place_of(posture.body)?)
        } else {
            D::view(posture.body).map(|_| None)?
        };
        Some(Self { character: character.clone(), posture, mass, place, ray_scope: OnceCell::new() })
    }

    fn place_of(body: Rid) -> Option<(Handle, BodyId)> {
        let server = D::server();
        let object = server.object(Bridge::import(body)).ok().filter(|it| !it.space().is_none())?;
        Some((object.space(), object.id()))
    }

    /// `None` for scenery that stands still, and for a body that has gone.
    pub fn neighbour(&self, handle: u64) -> Option<Neighbour<D>> {
        let Some((space, _)) = self.place else {
            let (view, params) = (D::view(Rid::new(handle))?, D::params(Rid::new(handle)));
            let (is_rigid, centre, body) =
                (view.mode.is_rigid(), self.posture.locale.local(view.centre), view.impact_body);
            return Some(Neighbour {
                is_rigid,
                mass: params.mass,
                bounce: params.bounce,
                centre,
                filter: params.filter,
                body,
            });
        };
        let server = D::server();
        server.object(Handle(handle)).ok().filter(|object| object.space() == space)?;
        let other = server.get(Handle(handle)).ok()?;
        (other.mode() != Mode::Static || other.velocity() != Default::default()).then(|| Neighbour {
            is_rigid: other.mode().is_rigid(),
            mass: other.params().mass,
            bounce: other.params().bounce,
            centre: self.posture.locale.local(other.centre_of_mass()),
            filter: other.params().filter,
            body: ImpactBody {
                velocity: other.velocity(),
                inverse_mass: other.inverse_mass_by_axis(),
                inverse_inertia: other.inverse_inertia(),
            },
        })
    }

    /// A platform, door or press that has squeezed the character. Only on Impetus.
    pub fn squeeze(&self) -> Option<Contact<D>> {
        let is_press = |other: &Body<D>| instance::<D::Character>(other.tag().instance).is_none();
        self.ask(self.posture.transform.origin, D::Vector::ZERO, |queries, query| {
            queries.squeeze(query, is_press).map(|contact| self.import(queries, &contact))
        })
    }

    /// Whether a body is within `gap` of the character. Only on Impetus.
    pub fn is_near(&self, handle: u64, gap: f32) -> bool {
        let accept = |other: &Body<D>| other.tag().handle == handle;
        let test = |queries: Queries<D>, query: &MotionQuery<D>| {
            D::test_motion(queries, &MotionQuery { margin: gap, accept: &accept, ..*query }, &mut |_| {}).ok()
        };
        self.ask(self.posture.transform.origin, D::Vector::ZERO, test).is_some_and(|result| result.collided)
    }

    fn ask<R>(
        &self,
        origin: D::Vector,
        motion: D::Vector,
        ask: impl FnOnce(Queries<D>, &MotionQuery<D>) -> Option<R>,
    ) -> Option<R> {
        let ((space, body), from, margin) = (self.place?, self.posture.at(origin), self.posture.margin);
        let query = MotionQuery {
            body,
            from,
            motion,
            margin,
            rays_block: true,
            reports_touching: true,
            accept: &|_| true,
        };
        // A script that a move has set off may have taken the body out of its space.
        Self::place_of(self.posture.body).filter(|&now| now == (space, body))?;
        with_queries(space, |queries| ask(queries, &query)).ok()?
    }

    fn import(&self, queries: Queries<D>, contact: &MotionContact<D>) -> Contact<D> {
        let MotionContact { target, own_shape, point, normal, .. } = *contact;
        Contact {
            point: self.posture.locale.local(point),
            normal,
            collider: queries.body(target.body).tag().handle,
            shapes: [own_shape, target.shape],
        }
    }
}

impl<D: MoverDimension> Scenery<D> for Senses<'_, D> {
    fn cast(&self, origin: D::Vector, motion: D::Vector) -> Cast<D> {
        if self.place.is_none() {
            return D::cast(self.posture, origin, motion);
        }
        let mut cast = Cast { fraction: 1.0, ..Cast::default() };
        self.ask(origin, motion, |queries, query| {
            let result =
                D::test_motion(queries, query, &mut |it| cast.contacts.push(self.import(queries, it)))
                    .ok()?;
            (cast.travel, cast.fraction) = (result.travel, result.fractions.safe);
            Some(())
        });
        cast
    }

    fn ray(&self, from: D::Vector, motion: D::Vector) -> Option<[D::Vector; 2]> {
        if self.place.is_some() {
            let hit = self.ask(from, motion, |queries, query| {
                queries.cast_ray_for(query.body, query.from.origin, motion)
            })?;
            return Some([self.posture.locale.local(hit.position), hit.normal]);
        }
        let scope = self.ray_scope.get_or_init(|| {
            let space = D::space_of(&self.character.clone().upcast::<Node>().try_cast().ok()?)?;
            Some((space, D::params(self.posture.body).filter.mask))
        });
        let (space, mask) = (*scope)?;
        D::cast_ray(space, self.posture.locale, [from, from + motion], mask, &[self.posture.body])
    }

    fn is_light(&self, collider: u64) -> bool {
        self.neighbour(collider).is_some_and(|other| other.is_rigid && other.mass < self.mass)
    }
}
