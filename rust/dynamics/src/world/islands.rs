//! Islands: sets of rigid bodies joined by constraints. They decide what sleeps, and what needs more
//! substeps.
//!
//! They are not kept between steps. The plan finds them in each step's compact list of constraints, which costs
//! less than merging and splitting them as contacts come and go. Every few steps they are judged here.

use impetus_geometry::{Aabb, Linear, Vector};

use crate::core::tuning::{
    CONTACT_CYCLES, ISLAND_PERIOD, JOINT_CYCLES, MAX_SAG, MAX_STRETCH, MAX_TIER, MIN_LINK_LENGTH,
    RINGING_ROWS, SETTLING_STEPS, TIER_BUDGET,
};
use crate::graph::UnionFind;
use crate::joint::Parts;
use crate::solver::Group;
use crate::{Body, Mechanics, Settings, World};

/// What it takes to judge a rigid body's island, by solver slot. Only steps that may do so fill these in.
#[derive(Clone, Copy, Default)]
pub(crate) struct Outline<D: Mechanics> {
    sleepy: bool,
    is_new: bool,
    centre: D::Vector,
    gravity: D::Vector,
    mass: f32,
    size: f32,
    length: f32,
}

impl<D: Mechanics> Outline<D> {
    #[inline]
    pub fn of(body: &Body<D>, settings: &Settings<D>, step: u64) -> Self {
        Self {
            sleepy: body.state.still_time > settings.time_before_sleep.max(0.0),
            is_new: step < body.state.first_step + SETTLING_STEPS,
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
    is_new: bool,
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
    islands: Vec<Island<D>>,
    /// Sets of jointed bodies, and the weight of each.
    linkages: UnionFind,
    weights: Vec<f32>,
}

impl<D: Mechanics> World<D> {
    pub(crate) fn update_islands(&mut self, dt: f32) {
        let (outlines, step) = (&self.scratch.outlines[1..], self.step_count);
        // A large world that is far from sleep is looked at less often.
        let is_pressing = || {
            outlines.len() < 256 || step < 4 * ISLAND_PERIOD || outlines.iter().any(|outline| outline.sleepy)
        };
        if step % ISLAND_PERIOD != 1 || (step % (4 * ISLAND_PERIOD) != 1 && !is_pressing()) {
            return;
        }
        self.survey_bodies();
        self.survey_joints();
        self.survey_contacts();
        let islands = &mut self.scratch.islands.islands;
        let substep = dt / self.settings.substeps_in(dt) as f32;
        islands.iter_mut().for_each(|island| island.tier = island.needed_tier(substep));
        self.stats.islands = islands.iter().filter(|island| island.count > 0).count();

        for slot in 1..self.scratch.outlines.len() {
            let plan = &self.scratch.plan;
            let (id, island) =
                (plan.bodies[slot], &self.scratch.islands.islands[plan.islands[slot] as usize]);
            self.graph.roles[id].tier = island.tier;
            if island.sleepy {
                self.put_to_sleep(id);
            }
        }
    }

    fn survey_bodies(&mut self) {
        let (plan, islands) = (&self.scratch.plan, &mut self.scratch.islands.islands);
        islands.clear();
        islands.resize(plan.island_count, Island::empty());
        for (slot, outline) in self.scratch.outlines.iter().enumerate().skip(1) {
            islands[plan.islands[slot] as usize].add(outline, self.graph.roles[plan.bodies[slot]].tier);
        }
    }

    /// Finds how hard each joint is pulled. It may have to bear the weight of all that is jointed to it at any
    /// moment, as when a slack chain snaps taut, or more if it does so already.
    fn survey_joints(&mut self) {
        let (plan, outlines) = (&self.scratch.plan, &self.scratch.outlines);
        let Islands { islands, linkages, weights } = &mut self.scratch.islands;
        if plan.joints.is_empty() {
            return;
        }
        let joints = || plan.groups().iter().flat_map(Group::joints);
        linkages.reset(outlines.len());
        for [a, b] in joints().map(|joint| joint.bodies).filter(|[_, b]| plan.rigid_slots.contains(b)) {
            linkages.join(a, b);
        }
        let linkages = linkages.label();
        weights.clear();
        weights.resize(outlines.len(), 0.0);
        for (outline, &linkage) in outlines.iter().zip(linkages).skip(1) {
            weights[linkage as usize] += outline.mass * outline.gravity.length();
        }

        for joint in joints() {
            let [a, b] = joint.bodies.map(|slot| slot as usize);
            let island = &mut islands[plan.islands[a] as usize];
            let (parts, state) = (
                self.joints.headers[joint.source as usize].parts,
                &self.joints.states[joint.source as usize],
            );
            island.sleepy &= b < outlines.len() && !state.running;

            if parts.has(Parts::POINT) && !parts.has(Parts::SOFT) {
                let force = weights[linkages[a] as usize].max(state.sustained_force);
                let ends = joint.bodies.into_iter().filter(|slot| plan.rigid_slots.contains(slot));
                let yielding: f32 =
                    ends.map(|slot| &outlines[slot as usize]).map(|end| 1.0 / (end.mass * end.length)).sum();
                island.tension = island.tension.max(force * yielding);
            }
        }
    }

    fn survey_contacts(&mut self) {
        let (plan, outlines) = (&self.scratch.plan, &self.scratch.outlines);
        let islands = &mut self.scratch.islands.islands;
        for [a, b] in plan.groups().iter().flat_map(Group::contacts).map(|contact| contact.bodies) {
            let (island, first) = (&mut islands[plan.islands[a as usize] as usize], &outlines[a as usize]);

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
            is_new: true,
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
        self.is_new &= outline.is_new;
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
        if affordable == 0 {
            return u8::from(self.is_new && rows > RINGING_ROWS);
        }
        let holds =
            |&tier: &u8| strain * if tier < self.tier { HYSTERESIS } else { 1.0 } <= (1 << (2 * tier)) as f32;
        if strain.is_finite() { (0..affordable).find(holds).unwrap_or(affordable) } else { 0 }
    }
}
