//! Attractors: gravity wells and magnets.
//!
//! Each awake body looks up the fields that reach it, so a pile that sleeps in a field costs nothing.

mod attraction;
mod saved;
mod step;

use std::ops::ControlFlow;

pub use attraction::{Attraction, FieldFalloff, drag_force};
use impetus_geometry::{Aabb, Dimension, DynamicTree, Linear, Proxy, Vector};
pub(crate) use saved::SavedField;
use smallvec::SmallVec;

use crate::broad_phase::Partition;
use crate::{Body, BodyId, InputError, Mechanics, World};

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
    /// Their forces are summed in this order, which no tree's shape can change.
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
                if !self.graph.is_awake(id)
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
}
