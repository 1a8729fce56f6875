//! Islands: sets of rigid bodies joined by constraints. They decide what sleeps, and what needs more
//! substeps.
//!
//! They are not kept between steps. Every few steps they are found from the solver's compact list of
//! constraints, which costs less than merging and splitting them as contacts come and go.

use impetus_geometry::{Aabb, Linear, Vector};

use crate::joints::Parts;
use crate::tuning::{
    CONTACT_CYCLES, ISLAND_PERIOD, JOINT_CYCLES, MAX_SAG, MAX_STRETCH, MAX_TIER, MIN_LINK_LENGTH, TIER_BUDGET,
};
use crate::{Body, Mechanics, Settings, World};

#[derive(Default)]
pub(crate) struct UnionFind {
    parents: Vec<u32>,
}

impl UnionFind {
    pub fn reset(&mut self, len: usize) {
        self.parents.clear();
        self.parents.extend(0..len as u32);
    }

    /// The lowest member of the set.
    #[inline]
    pub fn root(&mut self, mut member: u32) -> u32 {
        while self.parents[member as usize] != member {
            let grandparent = self.parents[self.parents[member as usize] as usize];
            self.parents[member as usize] = grandparent;
            member = grandparent;
        }
        member
    }

    #[inline]
    pub fn join(&mut self, one: u32, other: u32) {
        let (one, other) = (self.root(one), self.root(other));
        self.parents[one.max(other) as usize] = one.min(other);
    }
}

/// What the serial end of a step needs to know of a rigid body, by solver slot.
#[derive(Clone, Copy, Default)]
pub(crate) struct Outline<D: Mechanics> {
    /// Whether it has new fat bounds.
    pub outgrown: bool,
    pub reports: bool,
    sleepy: bool,
    centre: D::Vector,
    gravity: D::Vector,
    mass: f32,
    size: f32,
    length: f32,
}

impl<D: Mechanics> Outline<D> {
    #[inline]
    pub fn of(body: &Body<D>, settings: &Settings<D>, outgrown: bool) -> Self {
        Self {
            outgrown,
            reports: body.params.max_contacts_reported > 0,
            sleepy: body.state.still_time > settings.time_before_sleep.max(0.0),
            centre: body.state.centre,
            gravity: body.environment(&settings.environment).gravity,
            mass: body.params.mass,
            size: 2.0 * body.extent.inner_radius.min(body.extent.outer_radius),
            length: (2.0 * body.extent.outer_radius).max(MIN_LINK_LENGTH * settings.length_unit),
        }
    }
}

#[derive(Clone, Copy)]
struct Island<D: Mechanics> {
    count: u32,
    sleepy: bool,
    centres: Aabb<D>,
    total_gravity: D::Vector,
    total_size: f32,
    /// The most that a body outweighs one that it rests on.
    mass_ratio: f32,
    /// The most that a joint's load would accelerate its bodies, in their lengths per second squared.
    tension: f32,
    tier: u8,
}

#[derive(Default)]
pub(crate) struct Islands<D: Mechanics> {
    sets: UnionFind,
    /// By slot: the index of its island.
    indices: Vec<u32>,
    islands: Vec<Island<D>>,
    /// By the slot at the root of each set of jointed bodies: their weight.
    weights: Vec<f32>,
    /// By slot, like an island's.
    tensions: Vec<f32>,
}

impl<D: Mechanics> World<D> {
    pub(crate) fn update_islands(&mut self, dt: f32) {
        let outlines = &self.scratch.outlines[1..];
        // A large world that is far from sleep is looked at less often.
        let hurried = outlines.len() < 256 || self.step_count < 4 * ISLAND_PERIOD;
        let period = if hurried || outlines.iter().any(|outline| outline.sleepy) {
            ISLAND_PERIOD
        } else {
            4 * ISLAND_PERIOD
        };
        if self.step_count % period != 1 {
            return;
        }
        self.find_islands();
        let islands = &mut self.scratch.islands.islands;
        let substep = dt / self.settings.substeps_in(dt) as f32;
        islands.iter_mut().for_each(|island| island.tier = island.needed_tier(substep));
        self.stats.islands = islands.len();

        for slot in 1..self.scratch.outlines.len() {
            let Islands { indices, islands, .. } = &self.scratch.islands;
            let (id, island) = (self.scratch.plan.bodies[slot], &islands[indices[slot] as usize]);
            self.activity.roles[id].tier = island.tier;
            if island.sleepy {
                self.put_to_sleep(id);
            }
        }
    }

    /// Joins the jointed bodies, and finds how hard each is pulled. A joint may have to bear the weight of all
    /// that is jointed to it at any moment, as when a slack chain snaps taut, or more if it does so already.
    fn join_by_joints(&mut self) {
        let (plan, outlines) = (&self.scratch.plan, &self.scratch.outlines);
        let Islands { sets, weights, tensions, .. } = &mut self.scratch.islands;
        tensions.clear();
        if plan.joints.is_empty() {
            return;
        }
        for &[a, b] in plan.joints.iter().map(|joint| &joint.bodies) {
            if plan.rigid_slots.contains(&b) {
                sets.join(a, b);
            }
        }
        weights.clear();
        weights.resize(outlines.len(), 0.0);
        for (slot, outline) in outlines.iter().enumerate().skip(1) {
            weights[sets.root(slot as u32) as usize] += outline.mass * outline.gravity.length();
        }

        tensions.resize(outlines.len(), 0.0);
        for joint in &plan.joints {
            let ([a, b], id) = (joint.bodies, joint.source as usize);
            let parts = self.joints.heads[id].parts;
            if !parts.has(Parts::POINT) || parts.has(Parts::SOFT) {
                continue;
            }
            let force = weights[sets.root(a) as usize].max(self.joints.states[id].sustained_force);
            let ends = [a, b].into_iter().filter(|slot| plan.rigid_slots.contains(slot));
            let yielding: f32 =
                ends.map(|slot| &outlines[slot as usize]).map(|end| 1.0 / (end.mass * end.length)).sum();
            tensions[a as usize] = tensions[a as usize].max(force * yielding);
        }
    }

    fn find_islands(&mut self) {
        self.scratch.islands.sets.reset(self.scratch.outlines.len());
        self.join_by_joints();
        let (plan, outlines) = (&self.scratch.plan, &self.scratch.outlines);
        let Islands { sets, indices, islands, tensions, .. } = &mut self.scratch.islands;
        for &[a, b] in plan.constraints.iter().map(|constraint| &constraint.bodies) {
            if plan.rigid_slots.contains(&b) {
                sets.join(a, b);
            }
        }

        islands.clear();
        indices.resize(outlines.len(), 0);
        for (slot, outline) in outlines.iter().enumerate().skip(1) {
            let root = sets.root(slot as u32) as usize;
            if root == slot {
                indices[slot] = islands.len() as u32;
                islands.push(Island::empty());
            }
            indices[slot] = indices[root];
            islands[indices[slot] as usize].add(outline, self.activity.roles[plan.bodies[slot]].tier);
        }

        for joint in &plan.joints {
            let [a, b] = joint.bodies.map(|slot| slot as usize);
            let island = &mut islands[indices[a] as usize];
            island.tension = island.tension.max(tensions[a]);
            island.sleepy =
                island.sleepy && b < outlines.len() && !self.joints.states[joint.source as usize].running;
        }
        for &[a, b] in plan.constraints.iter().map(|constraint| &constraint.bodies) {
            let (island, first) = (&mut islands[indices[a as usize] as usize], &outlines[a as usize]);
            match outlines.get(b as usize) {
                // A guest: what rides on a platform or a conveyor stays awake.
                None => island.sleepy = false,
                Some(second) if b != 0 && first.mass != second.mass => {
                    let (light, heavy) =
                        if first.mass < second.mass { (first, second) } else { (second, first) };
                    if (light.centre - heavy.centre).dot(heavy.gravity) > 0.0 {
                        island.mass_ratio = island.mass_ratio.max(heavy.mass / light.mass);
                    }
                }
                Some(_) => {}
            }
        }
    }
}

impl<D: Mechanics> Island<D> {
    fn empty() -> Self {
        let (centres, total_gravity) = (Aabb::empty(), D::Vector::ZERO);
        Self {
            count: 0,
            sleepy: true,
            centres,
            total_gravity,
            total_size: 0.0,
            mass_ratio: 1.0,
            tension: 0.0,
            tier: 0,
        }
    }

    #[inline]
    fn add(&mut self, outline: &Outline<D>, tier: u8) {
        self.count += 1;
        self.sleepy &= outline.sleepy;
        self.centres = self.centres.union(&Aabb::new(outline.centre, outline.centre));
        self.total_gravity += outline.gravity.abs();
        self.total_size += outline.size;
        self.tier = self.tier.max(tier);
    }

    /// Contacts and joints are springs whose stiffness grows with the square of the substep count. This finds
    /// the count at which the island does not sag, buckle or stretch visibly.
    fn needed_tier(&self, substep: f32) -> u8 {
        // Greenhill's limit for a column under its own weight is about twice this.
        const MAX_SLENDERNESS: f32 = 0.4;
        // A tier is left only with this much to spare, so that an island does not flip between two.
        const HYSTERESIS: f32 = 1.5;
        if self.count < 2 {
            return 0;
        }
        let count = self.count as f32;
        let (size, gravity) = (self.total_size / count, self.total_gravity / count);
        let spans = self.centres.half_extents() * (2.0 / size) + D::Vector::ONE;
        let down = (0..D::AXES).fold(0, |most, axis| if gravity[axis] > gravity[most] { axis } else { most });
        let rows = spans[down].min(count);
        let width =
            (0..D::AXES).filter(|&axis| axis != down).map(|axis| spans[axis]).fold(count / rows, f32::min);

        let period = substep / (std::f32::consts::TAU * CONTACT_CYCLES);
        // How far a body sinks under the weight of one like it, as a share of its size.
        let give = gravity.length() * period * period / size;
        let sag = give * (rows + self.mass_ratio - 1.0) / MAX_SAG;
        let buckling = give * rows * rows * rows / (width * width * MAX_SLENDERNESS);
        let joint_period = substep / (std::f32::consts::TAU * JOINT_CYCLES);
        let stretch = self.tension * joint_period * joint_period / MAX_STRETCH;
        let strain = if size > 0.0 { sag.max(buckling).max(stretch) } else { stretch };

        let affordable = (TIER_BUDGET / self.count).max(1).ilog2().min(u32::from(MAX_TIER)) as u8;
        let holds =
            |&tier: &u8| strain * if tier < self.tier { HYSTERESIS } else { 1.0 } <= (1 << (2 * tier)) as f32;
        if strain.is_finite() { (0..affordable).find(holds).unwrap_or(affordable) } else { 0 }
    }
}
