//! Attractors: gravity wells and magnets.
//!
//! Each awake body looks up the fields that reach it, so a pile that sleeps in a field costs nothing.

mod saved;

use std::ops::ControlFlow;

use impetus_geometry::{Aabb, Dimension, DynamicTree, Linear, Proxy, Vector};
pub(crate) use saved::SavedField;
use smallvec::SmallVec;

use crate::broad_phase::Partition;
use crate::tuning::{FAINT_PULL, SLOP};
use crate::{Body, BodyId, InputError, Mechanics, Twist, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldFalloff {
    Constant,
    /// To zero at the radius.
    Linear,
    /// From full strength at the core's radius.
    InverseSquare,
}

/// How an attractor pulls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attraction {
    pub radius: f32,
    /// An acceleration if `ignore_mass`, or else a force. Negative repels.
    pub strength: f32,
    pub ignore_mass: bool,
    pub falloff: FieldFalloff,
    /// Inside it the pull fades linearly to zero.
    pub core_radius: f32,
    /// Extra linear damping, per second.
    pub drag: f32,
    pub mask: u32,
    /// Whether a rigid carrier feels the opposite force.
    pub reacts: bool,
}

impl Attraction {
    /// In the unit of `strength`, at a point from which the centre lies at `offset`. `None` out of reach.
    #[inline]
    pub fn field<V: Linear>(&self, offset: V) -> Option<V> {
        let distance = offset.length();
        (distance <= self.radius).then(|| {
            let outside = distance.max(self.core_radius);
            let share = match self.falloff {
                FieldFalloff::Constant => 1.0,
                FieldFalloff::Linear => (1.0 - outside / self.radius).max(0.0),
                FieldFalloff::InverseSquare => (self.core_radius / outside) * (self.core_radius / outside),
            };
            let field = offset / outside * (self.strength * share);
            if field.is_finite() { field } else { V::ZERO }
        })
    }

    /// The force on a body of this mass, drag aside.
    #[inline]
    pub fn pull<V: Linear>(&self, offset: V, mass: f32) -> Option<V> {
        self.field(offset).map(|field| if self.ignore_mass { field * mass } else { field })
    }

    fn check(&self) -> Result<(), InputError> {
        InputError::check_not_negative("the radius", self.radius)?;
        InputError::check("the strength", self.strength)?;
        InputError::check_not_negative("the core's radius", self.core_radius)?;
        InputError::check_not_negative("the drag", self.drag).map(drop)
    }
}

/// The force with which a drag of `rate` slows a body as damping does, and never reverses it.
#[inline]
pub fn drag_force<V: Linear>(rate: f32, velocity: V, mass: f32, dt: f32) -> V {
    velocity * (-mass * rate.min(1.0 / dt))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attractor<D: Dimension> {
    pub attraction: Attraction,
    /// In the world. It counts only while no carrier moves the attractor.
    pub position: D::Vector,
    /// The handle of the body that it belongs to and never pulls, or zero.
    pub carrier: u64,
    /// In the carrier's coordinates, if it follows that.
    pub offset: Option<D::Vector>,
}

#[derive(Clone, Debug)]
struct Field<D: Dimension> {
    /// How the host knows it.
    owner: u64,
    attractor: Attractor<D>,
    carrier: Option<BodyId>,
    proxy: Proxy,
    /// Where it last woke the sleepers around it.
    settled_at: D::Vector,
    /// Where it pulls to in this step.
    centre: D::Vector,
    /// The reaction under which its carrier was last awake.
    borne: D::Vector,
    /// The reaction that its carrier slept through in the last step, and must wake for.
    owed: D::Vector,
    /// The reaction of this step, and whether it has reached an awake body in this step and in the last.
    reaction: D::Vector,
    busy: [bool; 2],
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Fields<D: Mechanics> {
    /// In the order in which they were added, which is the order in which their forces are summed.
    slots: Vec<Option<Field<D>>>,
    /// Items are slots, and layers are masks.
    tree: DynamicTree<D>,
}

impl<D: Mechanics> Fields<D> {
    /// After the body with this handle has entered the world, or left it.
    pub fn link(&mut self, handle: u64, id: Option<BodyId>) {
        let carried =
            self.slots.iter_mut().flatten().filter(|field| field.attractor.carrier == handle && handle != 0);
        carried.for_each(|field| field.carrier = id);
    }

    /// The slots of the fields that may reach a point, in order.
    #[inline]
    fn around(&self, point: D::Vector, layer: u32) -> SmallVec<[u32; 8]> {
        let mut slots = SmallVec::new();
        self.tree.query(&Aabb::new(point, point), Some(layer), |slot| {
            slots.push(slot);
            ControlFlow::Continue(())
        });
        slots.sort_unstable();
        slots
    }
}

fn reach<D: Dimension>(centre: D::Vector, attraction: &Attraction) -> Aabb<D> {
    Aabb::around(centre, D::Vector::splat(attraction.radius.min(Aabb::<D>::HUGE)))
}

/// A body with its own integrator takes no forces, so it must cause no reaction either.
#[inline]
fn is_pulled<D: Mechanics>(body: &Body<D>) -> bool {
    body.mode().is_rigid() && !body.params.custom_integrator
}

impl<D: Mechanics> World<D> {
    /// Adds or changes the attractor that the host knows as `owner`, and wakes the bodies in range.
    /// `carrier` is the id of the attractor's carrier, if that is in this world.
    pub fn set_attractor(
        &mut self,
        owner: u64,
        attractor: Attractor<D>,
        carrier: Option<BodyId>,
    ) -> Result<(), InputError> {
        attractor.attraction.check()?;
        InputError::check_position("the position", attractor.position)?;
        InputError::check_position("the offset", attractor.offset.unwrap_or_default())?;
        let slot = self.field_slot(owner);
        // A move is noticed by the next step.
        if let Some(field) = slot.and_then(|slot| self.fields.slots[slot].as_mut())
            && (field.attractor.attraction, field.carrier) == (attractor.attraction, carrier)
        {
            field.attractor = attractor;
            return Ok(());
        }

        self.remove_attractor(owner);
        let slots = &self.fields.slots;
        let slot = slot.or(slots.iter().position(Option::is_none)).unwrap_or(slots.len());
        let (centre, zero) = (self.centre_of(&attractor, carrier), D::Vector::ZERO);
        let proxy = self.fields.tree.insert(
            &reach(centre, &attractor.attraction),
            attractor.attraction.mask,
            slot as u32,
        );
        let (settled_at, busy) = (centre, [true; 2]);
        let field = Field {
            owner,
            attractor,
            carrier,
            proxy,
            settled_at,
            centre,
            borne: zero,
            owed: zero,
            reaction: zero,
            busy,
        };
        self.wake_in_reach(&field, centre);
        if slot >= self.fields.slots.len() {
            self.fields.slots.resize(slot + 1, None);
        }
        self.fields.slots[slot] = Some(field);
        Ok(())
    }

    /// Wakes the bodies that it held. An owner without an attractor is no error.
    pub fn remove_attractor(&mut self, owner: u64) {
        let Some(field) = self.field_slot(owner).and_then(|slot| self.fields.slots[slot].take()) else {
            return;
        };
        self.fields.tree.remove(field.proxy);
        while self.fields.slots.pop_if(|slot| slot.is_none()).is_some() {}
        self.wake_in_reach(&field, field.centre);
        if let Some(carrier) = field.carrier.filter(|_| field.borne != D::Vector::ZERO) {
            self.wake(carrier);
        }
    }

    /// The acceleration, and the rate of drag, that the attractors would give a body whose centre of mass
    /// was at `centre`.
    pub fn attraction_at(&self, id: BodyId, centre: D::Vector) -> (D::Vector, f32) {
        let (body, mut force, mut drag) = (self.body(id), D::Vector::ZERO, 0.0);
        for field in self.fields.slots.iter().flatten().filter(|field| field.carrier != Some(id)) {
            let attraction = &field.attractor.attraction;
            if attraction.mask & body.params.filter.layer != 0
                && let Some(pull) = attraction
                    .pull(self.centre_of(&field.attractor, field.carrier) - centre, body.params.mass)
            {
                force += pull;
                drag += attraction.drag;
            }
        }
        (force / body.params.mass, drag)
    }

    fn field_slot(&self, owner: u64) -> Option<usize> {
        self.fields.slots.iter().position(|slot| slot.as_ref().is_some_and(|field| field.owner == owner))
    }

    fn centre_of(&self, attractor: &Attractor<D>, carrier: Option<BodyId>) -> D::Vector {
        let carried = |(id, offset)| self.bodies[id].transform().transform_point(offset);
        carrier.zip(attractor.offset).map_or(attractor.position, carried)
    }

    /// Replaces `found` with the sleeping bodies that a field at `centre` pulls, in the order of their ids.
    fn sleepers_in_reach(&self, field: &Field<D>, centre: D::Vector, found: &mut Vec<BodyId>) {
        let attraction = &field.attractor.attraction;
        found.clear();
        self.broad_phase.tree(Partition::Movable).query(
            &reach(centre, attraction),
            Some(attraction.mask),
            |item| {
                let (id, body) = (BodyId(item), &self.bodies[BodyId(item)]);
                if !self.activity.roles[id].is_active()
                    && field.carrier != Some(id)
                    && is_pulled(body)
                    && (body.state.centre - centre).length() <= attraction.radius
                {
                    found.push(id);
                }
                ControlFlow::Continue(())
            },
        );
        found.sort_unstable();
    }

    fn wake_in_reach(&mut self, field: &Field<D>, centre: D::Vector) {
        self.commit_edits();
        let mut sleepers = std::mem::take(&mut self.scratch.sleepers);
        self.sleepers_in_reach(field, centre, &mut sleepers);
        sleepers.iter().for_each(|&id| self.wake(id));
        self.scratch.sleepers = sleepers;
    }

    /// Before contacts are found: moves the fields, and wakes what that disturbs.
    pub(crate) fn place_fields(&mut self, dt: f32) {
        for slot in 0..self.fields.slots.len() {
            let Some(mut field) = self.fields.slots[slot].take() else { continue };
            let mut centre = self.centre_of(&field.attractor, field.carrier);
            if (centre - field.settled_at).length() > SLOP * self.settings.length_unit {
                self.wake_in_reach(&field, field.settled_at);
                self.wake_in_reach(&field, centre);
                field.settled_at = centre;
            }
            if let Some(carrier) = field.carrier {
                if field.owed != D::Vector::ZERO {
                    self.wake(carrier);
                }
                if field.attractor.offset.is_some() && self.activity.roles[carrier].mode.is_rigid() {
                    centre += self.lead(carrier, dt);
                }
            }
            if std::mem::replace(&mut field.centre, centre) != centre {
                self.fields.tree.set_bounds(field.proxy, &reach(centre, &field.attractor.attraction));
            }
            self.fields.slots[slot] = Some(field);
        }
    }

    /// Once all that will take part in the step is awake: adds the fields' forces.
    pub(crate) fn apply_fields(&mut self, dt: f32) {
        if self.fields.slots.is_empty() {
            return;
        }
        self.fields.tree.commit();
        for index in 0..self.activity.active.len() {
            if let Some(&next) = self.activity.active.get(index + 8) {
                impetus_base::prefetch_bytes(&self.bodies[next], std::mem::offset_of!(Body<D>, surroundings));
            }
            self.attract(self.activity.active[index], dt);
        }
        for slot in 0..self.fields.slots.len() {
            let Some(mut field) = self.fields.slots[slot].take() else { continue };
            let owed = std::mem::take(&mut field.owed);
            if let Some(carrier) =
                field.carrier.filter(|&id| field.attractor.attraction.reacts && is_pulled(&self.bodies[id]))
            {
                self.react(&mut field, carrier, owed, dt);
            }
            (field.reaction, field.busy) = (D::Vector::ZERO, [false, field.busy[0]]);
            self.fields.slots[slot] = Some(field);
        }
    }

    #[inline]
    fn attract(&mut self, id: BodyId, dt: f32) {
        let body = &self.bodies[id];
        if !is_pulled(body) {
            return;
        }
        let (centre, mass) = (body.state.centre + self.lead(id, dt), body.params.mass);
        let (mut force, mut drag) = (D::Vector::ZERO, 0.0);
        for slot in self.fields.around(centre, body.params.filter.layer) {
            if let Some(field) =
                self.fields.slots[slot as usize].as_mut().filter(|field| field.carrier != Some(id))
                && let Some(pull) = field.attractor.attraction.pull(field.centre - centre, mass)
            {
                force += pull;
                drag += field.attractor.attraction.drag;
                field.reaction -= pull;
                field.busy[0] = true;
            }
        }
        if force != D::Vector::ZERO || drag > 0.0 {
            self.stay_awake_if_free(id, force, drag, dt);
            let state = &mut self.bodies[id].state;
            state.force.linear += force + drag_force(drag, state.velocity.linear, mass, dt);
        }
    }

    fn react(&mut self, field: &mut Field<D>, carrier: BodyId, owed: D::Vector, dt: f32) {
        let is_awake = self.activity.roles[carrier].is_active();
        if !is_awake && field.busy == [false; 2] {
            return;
        }
        // Sleepers pull too, or a carrier that leans on their pull would move each time they fell asleep.
        let mut sleepers = std::mem::take(&mut self.scratch.sleepers);
        self.sleepers_in_reach(field, field.centre, &mut sleepers);
        for body in sleepers.iter().map(|&id| &self.bodies[id]) {
            let pull = field.attractor.attraction.pull(field.centre - body.state.centre, body.params.mass);
            field.reaction -= pull.unwrap_or_default();
        }
        self.scratch.sleepers = sleepers;

        if is_awake {
            field.borne = field.reaction;
            self.stay_awake_if_free(carrier, field.reaction, 0.0, dt);
            let arm = field.centre - self.lead(carrier, dt) - self.bodies[carrier].state.centre;
            self.bodies[carrier].state.force += Twist::acting_at(field.reaction + owed, arm);
        } else if !self.is_faint(field.reaction - field.borne, carrier) {
            // It is too late to wake it for this step, since its contacts have not been listed.
            field.owed = field.reaction - field.borne;
        }
    }

    fn is_faint(&self, force: D::Vector, id: BodyId) -> bool {
        force.length() < FAINT_PULL * self.settings.length_unit * self.bodies[id].params.mass
    }

    /// A weak pull takes longer to speed a body up than that takes to fall asleep. So a body that nothing
    /// held back in the last step starts its wait anew.
    #[inline]
    fn stay_awake_if_free(&mut self, id: BodyId, force: D::Vector, drag: f32, dt: f32) {
        let body = &self.bodies[id];
        if body.state.still_time == 0.0 || self.is_faint(force, id) {
            return;
        }
        let entry = body.state.entry_velocity(self.step_count - 1).linear;
        let damp = drag + body.environment(&self.settings.environment).linear_damp;
        let gained = body.state.velocity.linear - entry * (1.0 - damp * dt).max(0.0);
        let expected = force * (dt / body.params.mass);
        if (gained - expected).length() < 0.5 * expected.length() {
            self.bodies[id].state.still_time = 0.0;
        }
    }
}
