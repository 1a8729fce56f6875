//! One step of one soft body.

use glam::Vec3;
use impetus_base::{InstructionSet, Isa, WithIsa};
use impetus_geometry::{D3, Position, WorldAabb};

use super::SoftBody;
use super::air::Air;
use super::collide::{Search, SoftContacts};
use super::contact::{Pass, Substep};
use super::kernels::{Slot, Spans, Springs, add_scaled, measure_spans, measure_volume, predict};
use super::mean;
use super::neighbour::Neighbour;
use super::tuning::{
    CONTACT_BUDGET, DAMPING_RATE, EDGES_UNDER_LOAD, ERROR_SHARE, LOAD_ACCELERATION, MAX_LOADED_SUBSTEPS,
    MAX_POINT_SPEED, MAX_RETRIES, MAX_STRAIN, MIN_PASSES, REST_ERROR, SUBSTEP_BUDGET, SUPPORT_PASSES,
    SURPRISE_DECAY,
};
use super::turning::Freedom;
use crate::area::Areas;
use crate::core::BodyId;
use crate::core::tuning::MAX_COORDINATE;
use crate::view::View;

/// What all soft bodies of a step share.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub view: View<'a, D3>,
    pub areas: &'a Areas<D3>,
    pub fast: &'a [(BodyId, WorldAabb<D3>)],
    pub dt: f32,
    pub instruction_set: InstructionSet,
}

/// Memory for stepping one soft body after another. Lists of slots have a spare one for unused lanes.
#[derive(Default)]
pub(super) struct SoftSolver {
    pub air: Air,
    pub contacts: SoftContacts,
    starts: Vec<Vec3>,
    /// The same, from their centre.
    centred: Vec<Slot>,
    /// Since the step began: now, and a substep ago.
    moves: Vec<Slot>,
    earlier: Vec<Slot>,
    /// What gravity and forces add to a point's travel in each substep.
    falls: Vec<Slot>,
    spans: Vec<Spans>,
    positions: Vec<Slot>,
    gradients: Vec<Slot>,
    /// The moves of a substep before its springs.
    unpulled: Vec<Slot>,
}

impl SoftSolver {
    /// Returns how far any point moved at most. The neighbours are left with what they received.
    pub fn step(&mut self, context: &Context, id: BodyId, soft: &mut SoftBody) -> f32 {
        let Context { view, areas, fast, dt, instruction_set } = *context;
        let body = &view.bodies[id];
        let slot = &body.collider.slots()[0];
        let surface = (slot.shape(), &slot.pose_on(&body.pose()));
        let gravity = areas.ambience(view, surface, body.params.filter.layer, &mut self.air.winds).gravity;
        soft.state.recentre();
        self.air.blow(soft, dt);
        self.starts.clone_from(&soft.state.positions);
        for &point in &soft.pinned {
            self.starts[point as usize] -= soft.state.drags[point as usize];
        }

        soft.state.surprise *= SURPRISE_DECAY;
        // It falls slowly, since the count shows in how far the surface stretches.
        let least_substeps = soft.state.substeps.min(MAX_LOADED_SUBSTEPS).saturating_sub(1);
        for _ in 0..=MAX_RETRIES {
            self.contacts.find(&Search { view, body, soft, starts: &self.starts, fast, dt });
            soft.state.substeps = self.needed_substeps(view, soft, dt).max(least_substeps);
            self.load(soft, gravity, dt);
            instruction_set.dispatch(Substeps { solver: self, soft, dt });

            let outruns = |(moved, &travel): (&Slot, &f32)| {
                let squared = moved.vector.length_squared();
                if squared > travel * travel { squared.sqrt() - travel } else { 0.0 }
            };
            let excess = self.moves.iter().zip(&self.contacts.travels).map(outruns).fold(0.0, f32::max);
            if excess == 0.0 {
                break;
            }
            soft.state.surprise = (soft.state.surprise + 2.0 * excess).min(MAX_POINT_SPEED * dt);
        }
        self.store(soft, dt)
    }

    fn needed_substeps(&self, view: View<D3>, soft: &SoftBody, dt: f32) -> u32 {
        let loads = self.contacts.neighbours.iter().filter(|neighbour| neighbour.is_load && neighbour.pushes);
        let heaviest = loads.map(|neighbour| view.bodies[neighbour.id].params.mass).fold(0.0, f32::max);
        // All are tensions in newtons a metre. That of a ball is its pressure times half its radius.
        let from_load = heaviest * LOAD_ACCELERATION / (EDGES_UNDER_LOAD * soft.rest.mean_edge);
        let from_pressure = 1.5 * soft.params.pressure / soft.rest.area;
        let hung = if soft.pinned.is_empty() { 0.0 } else { soft.params.mass / soft.pinned.len() as f32 };
        let from_weight = hung * LOAD_ACCELERATION / soft.rest.mean_edge;
        // Beyond this the springs stretch because they are meant to.
        let stiffness =
            ((from_load + from_pressure + from_weight) / MAX_STRAIN).min(4.0 * soft.params.edge_stiffness());
        let wanted = (dt * (stiffness / soft.point_mass()).sqrt()).ceil() as u32;
        let affordable = MAX_LOADED_SUBSTEPS.min((SUBSTEP_BUDGET / self.starts.len()) as u32);
        wanted.min(affordable).max(soft.params.precision as u32)
    }

    fn load(&mut self, soft: &SoftBody, gravity: Vec3, dt: f32) {
        fn fill(slots: &mut Vec<Slot>, values: &[Vec3], slot: impl Fn(Vec3) -> Slot) {
            slots.clear();
            slots.extend(values.iter().map(|&value| slot(value)));
            slots.push(Slot::default());
        }
        let (state, inverse_mass) = (&soft.state, 1.0 / soft.point_mass());
        let (substep, centre) = (dt / state.substeps as f32, mean(&self.starts));
        fill(&mut self.centred, &self.starts, |start| (start - centre).into());
        fill(&mut self.moves, &self.starts, |_| Slot { vector: Vec3::ZERO, inverse_mass });
        fill(&mut self.earlier, &state.velocities, |velocity| Slot {
            vector: velocity * -substep,
            inverse_mass,
        });
        fill(&mut self.falls, &state.forces, |force| {
            ((gravity + force * inverse_mass) * (substep * substep)).into()
        });
        self.gradients.resize(self.moves.len(), Slot::default());
    }

    /// A body that has turned non-finite or reached the edge of the world stops where it is.
    fn store(&mut self, soft: &mut SoftBody, dt: f32) -> f32 {
        let state = &mut soft.state;
        let total: f32 = self.moves.iter().map(|moved| moved.vector.length_squared()).sum();
        let mut furthest = 0.0_f32;
        if state.origin.rounded().abs().max_element() + total.sqrt() <= MAX_COORDINATE {
            let per_substep = state.substeps as f32 / dt;
            for (point, start) in self.starts.iter().enumerate() {
                let Slot { vector: moved, inverse_mass } = self.moves[point];
                if inverse_mass > 0.0 {
                    state.positions[point] = start + moved;
                }
                let velocity = (moved - self.earlier[point].vector) * per_substep;
                // Left alone, damping would take a velocity down to slow denormal numbers.
                let matters = velocity.length_squared() > 1e-24;
                state.velocities[point] =
                    if matters { velocity.clamp_length_max(MAX_POINT_SPEED) } else { Vec3::ZERO };
                furthest = furthest.max(moved.length_squared());
            }
        } else {
            state.velocities.fill(Vec3::ZERO);
            self.contacts.neighbours.clear();
        }
        state.forces.fill(Vec3::ZERO);
        state.drags.fill(Vec3::ZERO);
        furthest.sqrt()
    }
}

struct Substeps<'a> {
    solver: &'a mut SoftSolver,
    soft: &'a SoftBody,
    dt: f32,
}

impl WithIsa for Substeps<'_> {
    type Output = ();

    fn call<I: Isa>(self) {
        I::vectorize(
            #[inline(always)]
            || self.run::<I>(),
        );
    }
}

impl Substeps<'_> {
    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self { solver, soft, dt } = self;
        let freedom = Freedom::new(&soft.pinned, &solver.starts);
        let SoftSolver {
            contacts,
            centred,
            moves,
            earlier,
            falls,
            spans,
            positions,
            gradients,
            unpulled,
            ..
        } = solver;
        let SoftBody { params, mesh, rest, state, .. } = soft;
        let count = state.substeps as f32;
        let length = dt / count;
        let damping = params.damping * DAMPING_RATE;
        let kept = 1.0 / (1.0 + damping * length);

        let fastest =
            state.velocities.iter().map(|velocity| velocity.length_squared()).fold(0.0, f32::max).sqrt();
        let tolerance = (REST_ERROR + ERROR_SHARE * fastest) * length;

        let end = if params.fold_stiffness() > 0.0 { mesh.springs.len() } else { mesh.first_fold };
        measure_spans::<I>(&mesh.springs[..end], centred, spans);
        let springs = |batches: std::ops::Range<usize>, stiffness: f32| Springs {
            ends: &mesh.springs[batches.clone()],
            spans: &spans[batches.clone()],
            lengths: &rest.lengths[batches],
            length_scale: 1.0 - params.shrinking,
            gains: Springs::gains(stiffness, 1.0 / soft.point_mass(), length),
        };
        let all_springs = [
            springs(mesh.first_fold..end, params.fold_stiffness()),
            springs(0..mesh.first_fold, params.edge_stiffness()),
        ];

        for index in 0..state.substeps {
            let passed = (index + 1) as f32 / count;
            let substep = Substep { length, elapsed: passed * dt, passed, pass: Pass::Only };
            predict(moves, earlier, falls, kept);
            if params.pressure > 0.0 || freedom.is_some() {
                positions.clone_from(centred);
                add_scaled(positions, earlier, 1.0);
            }
            if params.pressure > 0.0 {
                let volume = measure_volume::<I>(&mesh.face_batches, positions, gradients) * rest.outward;
                let pressure = rest.outward * params.pressure / volume.max(rest.least_volume);
                add_scaled(moves, gradients, pressure * length * length / (6.0 * soft.point_mass()));
            }
            for &point in &soft.pinned {
                moves[point as usize] = (state.drags[point as usize] * passed).into();
            }
            if freedom.is_some() {
                unpulled.clone_from(moves);
            }
            // One sweep is a matrix with complex eigenvalues, which inertia turns into a flutter that grows. There and
            // back it is symmetric, as the stiffness of real springs is.
            for (kind, is_back) in [(0, false), (1, false), (1, true), (0, true)] {
                all_springs[kind].sweep::<I>(moves, is_back);
            }
            if let Some(freedom) = freedom {
                freedom.cancel_torque(&positions[..state.count()], unpulled, moves);
            }
            contacts.neighbours.iter_mut().for_each(|neighbour| neighbour.advance(&substep, damping));
            contacts.solve(moves, earlier, &substep, tolerance);
        }
    }
}

impl SoftContacts {
    /// A taut surface pulls its points far out of place in each substep, and whatever the contacts fail to undo is
    /// a slip that drives the load. So those that share points or a body are solved to within `tolerance`.
    fn solve(&mut self, moves: &mut [Slot], earlier: &[Slot], substep: &Substep, tolerance: f32) {
        let Self { neighbours, supports, at_faces, rockers, at_points, first_with_static, .. } = self;
        rockers.iter().for_each(|rocker| rocker.follow(at_faces, earlier));
        let (with_bodies, with_static) = at_points.split_at_mut(*first_with_static);
        let passes = (CONTACT_BUDGET / (at_faces.len() + with_bodies.len()).max(1)).max(MIN_PASSES);
        let mut push_surface = |neighbours: &mut [Neighbour], pass| {
            let substep = &Substep { pass, ..*substep };
            let mut most = 0.0_f32;
            at_faces
                .iter_mut()
                .for_each(|touch| most = most.max(touch.solve(moves, earlier, neighbours, substep)));
            with_bodies
                .iter_mut()
                .for_each(|touch| most = most.max(touch.solve(moves, earlier, neighbours, substep)));
            most
        };
        let mut hold_up = |neighbours: &mut [Neighbour], pass| {
            supports.iter_mut().for_each(|support| support.solve(neighbours, &Substep { pass, ..*substep }));
        };
        hold_up(neighbours, Pass::WarmStart);
        push_surface(neighbours, Pass::WarmStart);
        for _ in 0..passes {
            hold_up(neighbours, Pass::Revise);
            if push_surface(neighbours, Pass::Revise) <= tolerance * tolerance {
                break;
            }
        }

        // What a supported body cannot give way to, the soft body must, however light that body is.
        if neighbours.iter().any(|neighbour| neighbour.is_supported) {
            (0..SUPPORT_PASSES).for_each(|_| hold_up(neighbours, Pass::Revise));
            push_surface(neighbours, Pass::Braced);
        }
        for touch in with_static {
            touch.solve(moves, earlier, neighbours, substep);
        }
    }
}
