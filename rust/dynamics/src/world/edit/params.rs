//! Edits of a body's settings.

use impetus_geometry::Linear;

use super::BodyMut;
use crate::body::{Damping, Filter, Mode};
use crate::core::tuning::{MAX_MAGNITUDE, MAX_REPORTED_CONTACTS, MIN_MASS};
use crate::{InputError, Mechanics, SleepThresholds, Twist};

impl<D: Mechanics> BodyMut<'_, D> {
    /// Between the modes of a body; an area stays an area. Freezing a body stops it.
    pub fn set_mode(&mut self, mode: Mode) {
        let old = self.mode();
        assert!(old != Mode::Area && mode != Mode::Area, "areas and bodies do not turn into each other");
        if mode == old {
            return;
        }
        self.world.detach(self.id);
        let unit = self.world.settings.length_unit;
        let body = self.body();
        let velocity = if mode.is_rigid() { body.velocity() } else { Twist::ZERO };
        let transform = body.state.target.unwrap_or(body.state.transform);
        body.state.surface_velocity = Twist::ZERO;
        body.state.force = Twist::ZERO;
        body.state.asleep = false;
        body.state.teleports = true;
        self.world.bodies.set_mode(self.id, mode);
        if let Some((pose, stretch)) = transform.split() {
            self.put(&transform, pose, stretch);
        }
        self.shapes_changed();
        self.body().state.velocity = self.permitted(velocity, unit);
        self.world.attach(self.id);
    }

    pub fn set_instance(&mut self, instance: u64) {
        self.body().tag.instance = instance;
    }

    pub fn set_canvas(&mut self, canvas: u64) {
        self.body().params.canvas = canvas;
    }

    pub fn set_pickable(&mut self, pickable: bool) {
        self.body().params.pickable = pickable;
    }

    pub fn set_filter(&mut self, filter: Filter) {
        if filter != self.params.filter {
            self.body().params.filter = filter;
            self.world.areas.refilter(self.id, &self.world.bodies[self.id]);
            self.world.refilter(self.id);
        }
    }

    pub fn set_collision_priority(&mut self, priority: f32) -> Result<(), InputError> {
        let range = 1.0 / MAX_MAGNITUDE..=MAX_MAGNITUDE;
        self.body().params.collision_priority =
            InputError::check_range("the collision priority", priority, range)?;
        Ok(())
    }

    /// Negative if rough.
    pub fn set_friction(&mut self, friction: f32) -> Result<(), InputError> {
        if InputError::check("the friction", friction)? != self.params.friction {
            self.body().params.friction = friction;
            self.world.disturb(self.id);
        }
        self.world.resurfaced.insert(self.id);
        Ok(())
    }

    /// Negative if absorbent.
    pub fn set_bounce(&mut self, bounce: f32) -> Result<(), InputError> {
        if InputError::check("the bounce", bounce)? != self.params.bounce {
            self.body().params.bounce = bounce;
            self.world.disturb(self.id);
        }
        Ok(())
    }

    pub fn set_mass(&mut self, mass: f32) -> Result<(), InputError> {
        if InputError::check_range("the mass", mass, MIN_MASS..=MAX_MAGNITUDE)? != self.params.mass {
            self.body().params.mass = mass;
            self.world.graph.regroup();
            self.shapes_changed();
        }
        Ok(())
    }

    /// The moment about each local axis; zero or less is automatic.
    pub fn set_inertia(&mut self, moments: D::Angular) -> Result<(), InputError> {
        if InputError::check("the inertia", moments)? != self.params.inertia {
            self.body().params.inertia = moments;
            self.shapes_changed();
        }
        Ok(())
    }

    /// In the body's own coordinates; `None` is automatic.
    pub fn set_centre_of_mass(&mut self, centre: Option<D::Vector>) -> Result<(), InputError> {
        centre.map(|centre| InputError::check_position("the centre of mass", centre)).transpose()?;
        if centre != self.params.centre_of_mass {
            self.body().params.centre_of_mass = centre;
            self.shapes_changed();
        }
        Ok(())
    }

    pub fn set_gravity_scale(&mut self, scale: f32) -> Result<(), InputError> {
        if InputError::check("the gravity scale", scale)? != self.params.gravity_scale {
            self.body().params.gravity_scale = scale;
            self.world.wake(self.id);
        }
        Ok(())
    }

    pub fn set_linear_damping(&mut self, damping: Damping) -> Result<(), InputError> {
        InputError::check("the linear damping", damping.rate)?;
        self.body().params.linear_damping = damping;
        Ok(())
    }

    pub fn set_angular_damping(&mut self, damping: Damping) -> Result<(), InputError> {
        InputError::check("the angular damping", damping.rate)?;
        self.body().params.angular_damping = damping;
        Ok(())
    }

    /// `axis` counts the linear world axes first, then the angular ones.
    pub fn set_axis_lock(&mut self, axis: usize, locked: bool) {
        let mut locks = self.params.locks;
        let mut axes =
            locks.free_linear.components_mut().iter_mut().chain(locks.free_angular.components_mut());
        *axes.nth(axis).expect("the host checks the axis") = f32::from(!locked);
        if locks != self.params.locks {
            self.body().params.locks = locks;
            if self.mode().is_rigid() {
                self.body().state.velocity =
                    self.permitted(self.state.velocity, self.world.settings.length_unit);
            }
            self.world.wake(self.id);
        }
    }

    pub fn set_can_sleep(&mut self, can_sleep: bool) {
        self.body().params.can_sleep = can_sleep;
        if !can_sleep {
            self.world.wake(self.id);
        }
    }

    /// `None` returns to the world's.
    pub fn set_sleep_thresholds(&mut self, thresholds: Option<SleepThresholds>) -> Result<(), InputError> {
        if let Some(SleepThresholds { linear, angular }) = thresholds {
            InputError::check_not_negative("the linear threshold", linear)?;
            InputError::check_not_negative("the angular threshold", angular)?;
        }
        self.body().params.sleep_thresholds = thresholds;
        Ok(())
    }

    pub fn set_custom_integrator(&mut self, custom: bool) {
        if custom != self.params.custom_integrator {
            self.body().params.custom_integrator = custom;
            self.world.wake(self.id);
        }
    }

    pub fn set_continuous(&mut self, continuous: bool) {
        self.body().params.continuous = continuous;
    }

    pub fn set_max_contacts_reported(&mut self, count: i64) -> Result<(), InputError> {
        InputError::check_range("the contact limit", count as f32, 0.0..=MAX_REPORTED_CONTACTS as f32)?;
        let was_reporter = self.params.is_kinematic_reporter();
        self.body().params.max_contacts_reported = count as u32;
        self.world.contacts.limit_reported(self.id, count as usize);
        if was_reporter != self.params.is_kinematic_reporter() {
            self.world.refilter(self.id);
        }
        Ok(())
    }
}
