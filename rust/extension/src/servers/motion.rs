//! `body_test_motion`, but for the layout of its result.

use impetus_dynamics::{
    Body, Fractions, Mode, MotionContact, MotionQuery, MotionResult, MotionTests, Queries, Twist,
};
use impetus_geometry::{Dimension, Position, WorldPoint, WorldTransform};
use impetus_server::{Handle, Kind};

use super::puppet::{self, Answer};
use crate::backend::GodotDimension;
use crate::bridge::Exact;
use crate::report::{ApiError, Result};

/// Radians that a character body adds to `floor_max_angle`.
pub const FLOOR_LEEWAY: f32 = 0.01;

/// What Godot is told of one contact.
#[derive(Clone, Copy, Default)]
pub struct Collision<D: Dimension> {
    pub point: WorldPoint<D>,
    pub normal: D::Vector,
    pub velocity: D::Vector,
    pub spin: D::Angular,
    pub depth: f32,
    pub own_shape: u32,
    pub collider_id: u64,
    pub collider: u64,
    pub shape: u32,
}

impl<D: GodotDimension> Collision<D> {
    #[inline]
    fn new(queries: Queries<D>, contact: &MotionContact<D>) -> Self {
        let MotionContact { target, own_shape, point, normal, depth } = *contact;
        let body = queries.body(target.body);
        let (velocity, spin) =
            (body.velocity_at(point) + body.belt_velocity_near(point), body.velocity().angular);
        let (collider_id, collider) = (body.tag().instance, body.tag().handle);
        Self { point, normal, velocity, spin, depth, own_shape, collider_id, collider, shape: target.shape }
    }
}

/// What Godot is told of the whole test.
pub struct Moved<D: Dimension> {
    pub travel: Exact<D>,
    pub remainder: Exact<D>,
    pub fractions: Fractions,
    pub collided: bool,
}

pub struct MotionCall<D: Dimension> {
    pub body: Handle,
    pub from: WorldTransform<D>,
    pub motion: D::Vector,
    pub margin: f32,
    pub rays_block: bool,
    pub reports_touching: bool,
}

impl<D: GodotDimension + MotionTests> MotionCall<D> {
    /// Passes the first `limit` collisions to `emit`, with their indices. Also returns the mover's instance id
    /// if they are with several bodies, of which one can move.
    #[inline]
    pub fn run(
        self,
        limit: usize,
        mut emit: impl FnMut(usize, Collision<D>),
    ) -> Result<(Moved<D>, Option<u64>)> {
        let Self { body, from, motion, margin, rays_block, reports_touching } = self;
        if let Some(Answer { travel, remainder, collisions }) = puppet::answer(&self) {
            for (index, &collision) in collisions.iter().take(limit).enumerate() {
                puppet::note(&self, index, &collision, |_| true);
                emit(index, collision);
            }
            let (fractions, collided) = (Fractions::MISS, !collisions.is_empty());
            return Ok((Moved { travel, remainder, fractions, collided }, None));
        }
        let mut server = D::server();
        loop {
            let object = server.object(body.of_kind(Kind::Body)?)?;
            let (space, body) = (object.space(), object.id());
            if space.is_none() {
                return Err(ApiError::new("the body is in no space"));
            }
            if let Some(queries) = server.space(space)?.queries() {
                let accept = |other: &Body<D>| !D::backend().exclusions.motion_excludes(other.tag());
                let query =
                    MotionQuery { body, from, motion, margin, rays_block, reports_touching, accept: &accept };
                let (mut count, mut first, mut differ, mut moves) = (0, None, false, false);
                let MotionResult { travel, remainder, fractions, collided } =
                    D::test_motion(queries, &query, &mut |contact| {
                        if count < limit {
                            let collision = Collision::new(queries, contact);
                            puppet::note(&self, count, &collision, |body| server.object(body).is_ok());
                            emit(count, collision);
                            count += 1;
                            let other = queries.body(contact.target.body);
                            differ |= *first.get_or_insert(contact.target.body) != contact.target.body;
                            moves |= other.mode() != Mode::Static || other.velocity() != Twist::ZERO;
                        }
                    })?;
                let ends = [from.origin, from.origin + travel];
                server.space(space)?.world().note_motion_test(body, ends);
                let [travel, remainder] = [travel, remainder].map(Position::from_origin);
                let moved = Moved { travel, remainder, fractions, collided };
                return Ok((moved, (differ && moves).then(|| queries.body(body).tag().instance)));
            }
            server = super::queries::settle(server, space)?;
        }
    }
}
