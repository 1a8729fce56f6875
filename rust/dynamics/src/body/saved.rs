//! A body in a snapshot.

use impetus_geometry::{Aabb, Linear, Matrix, Rotation, Transform, WorldTransform};

use super::{Body, Mode, State};
use crate::core::Digest;
use crate::core::{Archive, Origin, flip};
use crate::{BodyId, Environment, Mechanics, Twist};

/// In the order of the byte format.
const MODES: [Mode; 6] =
    [Mode::Static, Mode::Kinematic, Mode::Rigid, Mode::RigidLinear, Mode::Soft, Mode::Area];

#[derive(Clone, Copy, Debug)]
pub(crate) struct SavedBody<D: Mechanics> {
    pub id: BodyId,
    /// It is not restored.
    pub mode: Mode,
    pub in_point_gravity: bool,
    /// See [`Body::signature`].
    pub signature: u32,
    pub state: State<D>,
    pub surroundings: Option<Environment<D>>,
}

/// What a body has found in taking on a saved state.
#[derive(Clone, Copy)]
pub(crate) struct Reverted {
    /// Whether a host would show it differently.
    pub looks_different: bool,
    /// Whether its shapes or parameters may have changed since the save.
    pub was_edited: bool,
    pub suits_caches: bool,
    /// In the broad phase.
    pub has_new_bounds: bool,
}

impl<D: Mechanics> SavedBody<D> {
    pub fn blank() -> Self {
        let (id, mode, state) =
            (BodyId::default(), Mode::Static, State { teleports: false, ..State::default() });
        Self { id, mode, in_point_gravity: false, signature: 0, state, surroundings: None }
    }

    #[inline]
    pub fn of(id: BodyId, body: &Body<D>, in_point_gravity: bool) -> Self {
        let (mode, signature, state, surroundings) =
            (body.mode(), body.signature(), body.state, body.surroundings);
        Self { id, mode, in_point_gravity, signature, state, surroundings }
    }

    /// Whether restoring this piece of scenery over `other` would change nothing.
    pub fn is_scenery_like(&self, other: &Self) -> bool {
        self.signature == other.signature
            && self.state == other.state
            && self.state.is_placed_like(&other.state)
    }

    /// Whether a host would show the body differently.
    #[inline]
    fn looks_unlike(&self, body: &Body<D>) -> bool {
        let (then, now) = (&self.state, &body.state);
        !then.is_placed_like(now)
            || (then.velocity, then.asleep, then.target) != (now.velocity, now.asleep, now.target)
            || body.params.max_contacts_reported > 0
    }

    /// For a verbatim archive. What mostly follows from other fields is kept as its difference from that, and the
    /// bounds are left out.
    #[inline]
    pub fn describe_briefly(&mut self, step_count: u64, archive: &mut Archive) {
        // Each velocity is an entry's for two more steps. In a ring of three it keeps its place, and takes no bytes.
        let (newer, turn) = ((step_count % 2) as usize, (step_count % 3) as usize);
        let places = [(turn + 1 - newer) % 3, (turn + newer) % 3, (turn + 2) % 3];
        if !archive.is_reading() {
            self.state.flip_derived();
            let by_kind = self.state.velocities().map(|velocity| *velocity);
            places.into_iter().zip(by_kind).for_each(|(place, own)| *self.state.velocities()[place] = own);
        }
        self.describe(u64::MAX - 1, archive);
        let ring = self.state.velocities().map(|velocity| *velocity);
        self.state.velocities().into_iter().zip(places).for_each(|(own, place)| *own = ring[place]);
        self.state.flip_derived();
    }

    pub fn describe(&mut self, step_count: u64, archive: &mut Archive) {
        let State {
            centre,
            centre_error,
            rotation,
            // It follows from the pose.
            bounds: _,
            fat_bounds,
            velocity,
            surface_velocity,
            force,
            constant_force,
            transform,
            still_time,
            slow_time,
            still_drift,
            last_spin,
            last_kick,
            displacement,
            carried,
            asleep,
            teleports,
            jumps,
            entries,
            first_step,
            target,
        } = &mut self.state;
        archive.choice(&mut self.mode, &MODES);
        archive.transform(transform);
        [velocity, surface_velocity, force, constant_force]
            .into_iter()
            .for_each(|twist| archive.twist(twist));
        archive.floats(still_time);
        archive.flag(asleep);
        archive.option(target, Transform::IDENTITY, Archive::transform);
        archive.cache(|archive| {
            archive.word(&mut self.id.0);
            archive.word(&mut self.signature);
            archive.point::<D>(centre);
            archive.position(centre_error);
            archive.unit(rotation);
            archive.bounds(fat_bounds);
            archive.flag(teleports);
            archive.at_most(jumps, u8::MAX);
            archive.floats(slow_time);
            archive.twist(still_drift);
            archive.floats(last_spin);
            archive.floats(last_kick);
            archive.floats(displacement);
            archive.floats(carried);
            for entry in entries {
                archive.counter(&mut entry.step);
                archive.twist(&mut entry.velocity);
            }
            archive.counter(first_step);
            archive.check(*first_step <= step_count + 1, "a body enters in the future");
            archive.flag(&mut self.in_point_gravity);
            archive.option(&mut self.surroundings, Environment::default(), Archive::environment);
        });
    }
}

impl<D: Mechanics> State<D> {
    /// It undoes itself.
    #[inline]
    fn flip_derived(&mut self) {
        flip(&mut self.transform.basis, self.rotation.to_matrix());
        flip(&mut self.transform.origin, self.centre);
        let newest = &self.entries[usize::from(self.entries[1].step > self.entries[0].step)];
        flip(&mut self.last_spin, newest.velocity.angular);
    }

    #[inline]
    fn velocities(&mut self) -> [&mut Twist<D>; 3] {
        let [even, odd] = &mut self.entries;
        [&mut even.velocity, &mut odd.velocity, &mut self.velocity]
    }

    /// To the bit, since the sign of a zero can decide which way something falls.
    #[inline]
    fn is_placed_like(&self, other: &Self) -> bool {
        use bytemuck::bytes_of;
        bytes_of(&self.transform.origin) == bytes_of(&other.transform.origin)
            && bytes_of(&self.transform.basis) == bytes_of(&other.transform.basis)
            && bytes_of(&self.rotation) == bytes_of(&other.rotation)
    }
}

impl<D: Mechanics> Body<D> {
    /// Whether it is in its world, but meets nothing and does not move.
    #[inline]
    pub fn is_dormant(&self) -> bool {
        self.collider.dormant
    }

    /// Takes on a state without its place in the broad phase.
    pub(crate) fn take_on(&mut self, state: &State<D>, length_unit: f32) {
        self.rescale(&state.transform, length_unit);
        self.state = State { bounds: Aabb::empty(), fat_bounds: Aabb::empty(), ..*state };
        self.keep_to_mode();
    }

    /// Where the next step takes a kinematic body, or else where the body is.
    pub fn destination(&self) -> &WorldTransform<D> {
        self.state.target.as_ref().unwrap_or(&self.state.transform)
    }

    /// A digest of the shapes and parameters that bounds, pairs, overlaps and sleep depend on. It is the
    /// same in every process.
    #[inline]
    pub(crate) fn signature(&self) -> u32 {
        let (params, mut digest) = (&self.params, Digest::new());
        // A soft body's shape is state.
        let shapes = if params.mode == Mode::Soft { 0 } else { self.collider.digest };
        let kind = params.mode as u32 | u32::from(params.is_kinematic_reporter()) << 3;
        digest.add(&[
            shapes,
            kind | (params.exceptions.len() as u32) << 4,
            params.filter.layer,
            params.filter.mask,
        ]);
        digest.add(&[params.friction, params.bounce, params.mass, params.gravity_scale]);
        digest.add(&self.mass.centre);
        if let Some(params) = self.area_params() {
            params.add_to(&mut digest);
        }
        digest.finish() as u32
    }

    /// Takes on the scale of a transform, and returns that as this body can have it.
    fn rescale(&mut self, transform: &WorldTransform<D>, length_unit: f32) -> WorldTransform<D> {
        let Some((pose, stretch)) = transform.split() else { return self.state.transform };
        let keeps_scale =
            D::RIGID_BODIES_KEEP_SCALE || !self.mode().is_rigid() || stretch == D::Matrix::IDENTITY;
        if self.collider.restretch(&if keeps_scale { stretch } else { D::Matrix::IDENTITY }) {
            self.collider.invalidate();
            self.update_mass();
            self.summarize_shapes(length_unit);
        }
        if keeps_scale { *transform } else { pose.into() }
    }

    /// Clears the state that a body of this mode cannot have.
    fn keep_to_mode(&mut self) {
        let (mode, state) = (self.params.mode, &mut self.state);
        if mode.is_rigid() {
            state.surface_velocity = Twist::ZERO;
        } else if mode != Mode::Kinematic {
            state.velocity = Twist::ZERO;
        }
        state.asleep &= mode.is_rigid() || mode == Mode::Soft;
        state.target = state.target.filter(|_| mode == Mode::Kinematic);
    }
}

impl<D: Mechanics> Body<D> {
    /// Takes on a saved state.
    #[inline]
    pub(crate) fn revert(&mut self, saved: &SavedBody<D>, origin: Origin, length_unit: f32) -> Reverted {
        let (looks_different, fat_bounds) = (saved.looks_unlike(self), self.state.fat_bounds);
        let was_edited = !self.restore_at_once(saved, origin);
        let suits_caches = !was_edited || self.restore_with_care(saved, origin, length_unit);
        // Nothing has kept the surroundings of a saved static body up to date.
        if !matches!(self.mode(), Mode::Static | Mode::Area) {
            self.surroundings = saved.surroundings;
        }
        Reverted {
            looks_different,
            was_edited,
            suits_caches,
            has_new_bounds: self.state.fat_bounds != fat_bounds,
        }
    }

    /// Returns false, and does nothing, unless the saved state was made for the body as it is now.
    #[inline]
    fn restore_at_once(&mut self, saved: &SavedBody<D>, origin: Origin) -> bool {
        let suits =
            origin == Origin::World && self.mode() != Mode::Soft && saved.signature == self.signature();
        if suits {
            self.state = saved.state;
            // A history leaves them out of the snapshots that it packs.
            if saved.state.bounds.is_empty() {
                self.state.bounds = self.collider.bounds(&self.pose());
            }
        }
        suits
    }

    /// For a body that has been edited since the save, or a snapshot that may say anything. Returns whether the
    /// saved caches suit it as it is now. If not, it gets new bounds.
    fn restore_with_care(&mut self, saved: &SavedBody<D>, origin: Origin, length_unit: f32) -> bool {
        let is_soft = self.mode() == Mode::Soft;
        let transform =
            if is_soft { Transform::IDENTITY } else { self.rescale(&saved.state.transform, length_unit) };
        self.state = saved.state;
        self.keep_to_mode();
        self.follow_points();
        self.state.bounds = self.collider.bounds(&self.pose());

        let State { bounds, fat_bounds, .. } = &self.state;
        let is_enclosed = if bounds.is_empty() { fat_bounds.is_empty() } else { fat_bounds.contains(bounds) };
        let is_alike = saved.mode == self.mode() && saved.signature == self.signature();
        if origin != Origin::StableBytes && is_alike && is_enclosed {
            return true;
        }
        if let Some((pose, _)) = transform.split().filter(|_| !is_soft) {
            self.place(&transform, pose.rotation);
        }
        if self.mode().is_rigid() {
            self.state.velocity = self.permitted(self.state.velocity, length_unit);
        } else if saved.mode != self.mode() {
            self.state.velocity = Twist::ZERO;
        }
        self.state.fat_bounds = Aabb::empty();
        self.update_bounds(D::Vector::ZERO);
        false
    }
}
