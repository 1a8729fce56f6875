//! The joints' part in a step, before and after the solver.

use bytemuck::Zeroable;
use impetus_base::prefetch;
use impetus_geometry::Linear;

use super::{
    Action, Breakage, Definition, Detail, JointState, Joints, Mechanism, Parts, Spec, Tension, WINCH, WORLD,
};
use crate::body::{Bodies, Body};
use crate::core::{BodyId, Environment, JointId, Mechanics, Twist};

/// What the solver reads of the joints, and where it stores its results. All are by joint id.
pub(crate) struct JointArrays<'a, D: Mechanics> {
    pub headers: &'a [super::JointHeader],
    pub specs: &'a [Spec<D>],
    pub states: &'a mut [JointState<D>],
    pub definitions: &'a [Definition<D>],
    pub details: &'a mut [Detail<D>],
}

/// Copies of some joints, which the solver may write to.
#[derive(Default)]
pub(crate) struct Excerpt<D: Mechanics> {
    headers: Vec<super::JointHeader>,
    specs: Vec<Spec<D>>,
    states: Vec<JointState<D>>,
    definitions: Vec<Definition<D>>,
    details: Vec<Detail<D>>,
}

impl<D: Mechanics> Excerpt<D> {
    pub fn arrays(&mut self) -> JointArrays<'_, D> {
        let Self { headers, specs, states, definitions, details } = self;
        JointArrays { headers, specs, states, definitions, details }
    }
}

impl<D: Mechanics> Joints<D> {
    pub fn excerpt(&self, ids: &[JointId]) -> Excerpt<D> {
        let mut excerpt = Excerpt::default();
        for index in ids.iter().map(|id| id.index()) {
            excerpt.headers.push(self.headers[index]);
            excerpt.specs.push(self.specs[index]);
            excerpt.states.push(self.states[index]);
            excerpt.definitions.push(self.definitions[index].clone());
            excerpt.details.push(self.details.get(index).copied().unwrap_or_default());
        }
        excerpt
    }

    /// The share of a further load that a joint can take in this step. `None` if it can take all.
    pub fn room_for(&self, id: JointId, [taken, further]: [Twist<D>; 2]) -> Option<f32> {
        let (strength, load) = (&self.definitions[id.index()].strength, self.states[id.index()].load + taken);
        match strength.is_passed_by(&(load + further)) {
            true => Some(((1.0 - strength.share_used_by(&load)) / strength.share_used_by(&further)).max(0.0)),
            false => None,
        }
    }

    /// Of a blow after the solve.
    pub fn add_load(&mut self, id: JointId, load: Twist<D>) {
        self.states[id.index()].load += load;
    }

    pub fn arrays(&mut self) -> JointArrays<'_, D> {
        let Self { headers, specs, states, definitions, details, .. } = self;
        JointArrays { headers, specs, states, definitions, details }
    }

    /// Makes the specs that are out of date, and starts the step of each awake drive: its target moves on, and it
    /// lifts its body. Returns whether any joint has other parts now.
    pub fn begin_step(
        &mut self,
        bodies: &mut Bodies<D>,
        is_awake: impl Fn(BodyId) -> bool,
        world: &Environment<D>,
        dt: f32,
    ) -> bool {
        let mut is_changed = false;
        while let Some(id) = self.stale.pop() {
            self.headers[id.index()].stale = false;
            let spec = match &self.definitions[id.index()].action {
                _ if self.is_broken(id) => continue,
                Action::Joint(joint) => Spec::new(joint, self.bodies_of(id, bodies)),
                Action::Mechanism(mechanism, _) => {
                    mechanism.spec(self.bodies_of(id, bodies), || self.fellow_wheels(id))
                }
                Action::Drive(_) => continue,
            };
            is_changed |= self.set_spec(id, spec);
        }
        self.mesh_gears(bodies, &is_awake);
        for place in 0..self.drives.len() {
            let id = self.drives[place];
            let (Action::Drive(drive), false) = (&self.definitions[id.index()].action, self.is_broken(id))
            else {
                continue;
            };
            if let [base, Some(body)] = self.bodies_of(id, bodies)
                && self.ends(id).into_iter().flatten().any(|end| bodies.mode(end).is_rigid() && is_awake(end))
            {
                let target = &mut self.targets[id.index()];
                let spec = drive.spec(base, body, target, dt);
                target[0] = target[1];
                is_changed |= self.set_spec(id, spec);
                let lift = self.lift(id, bodies, world);
                bodies[self.headers[id.index()].bodies[1]].state.force.linear += lift;
            }
        }
        is_changed
    }

    /// How a body's joints resist its turning, in its own axes. A force f at the arm r turns with the line that it
    /// pulls along, not with the body. A turn by θ across r thus brings a torque of |f| |r| θ. `force` picks |f| from
    /// those of the last two steps.
    #[inline]
    pub fn geometric_stiffness(&self, body: BodyId, force: impl Fn(Tension) -> f32) -> D::Inertia {
        self.edges(body).iter().fold(D::Inertia::zeroed(), |sum, edge| {
            let index = edge.joint.index();
            let arm = self.specs[index].arms[usize::from(self.headers[index].bodies[1] == body)];
            let per_square = force(self.states[index].tension) / arm.length();
            if per_square.is_finite() { sum + D::point_inertia(arm) * per_square } else { sum }
        })
    }

    #[inline]
    pub fn prefetch_edges(&self, body: BodyId) {
        self.edges.get(body.index()).into_iter().for_each(|edges| prefetch(edges));
    }

    /// Requests what [`Self::geometric_stiffness`] reads beyond the edges.
    #[inline]
    pub fn prefetch_loads(&self, body: BodyId) {
        for index in self.edges(body).iter().map(|edge| edge.joint.index()) {
            prefetch(&self.specs[index].arms);
            prefetch(&self.states[index].tension);
            prefetch(&self.headers[index].bodies[1]);
        }
    }

    /// The joints of the last step that bore more than they can, oldest first.
    pub fn overloaded(&self, solved: impl Iterator<Item = JointId>) -> Vec<JointId> {
        let mut found = Vec::from_iter(solved.filter(|&id| self.is_overloaded(id)));
        found.sort_unstable_by_key(|&id| self.order(id));
        found.dedup();
        found
    }

    /// Before the joint is broken, which clears its load.
    pub fn note_overload(&mut self, id: JointId) {
        let Twist { linear, angular } = self.states[id.index()].load;
        self.note_breakage(id, [linear.length(), angular.length()]);
    }

    /// The mean force on the second body, and the torque about its anchor. That of a drive includes the weight
    /// that it lifts. A mechanism with one body tells the load on that.
    pub fn load(&self, id: JointId, bodies: &Bodies<D>, world: &Environment<D>) -> Twist<D> {
        if !self.is_solvable(id, bodies) {
            return Twist::ZERO;
        }
        let (load, definition) = (self.states[id.index()].load, &self.definitions[id.index()]);
        match (&definition.action, definition.bodies.map(|end| end == WORLD)) {
            (Action::Mechanism(..), [false, true]) => load * -1.0,
            _ => load + Twist::new(self.lift(id, bodies, world), D::Angular::ZERO),
        }
    }

    pub fn is_overloaded(&self, id: JointId) -> bool {
        self.definitions[id.index()].strength.is_passed_by(&self.states[id.index()].load)
    }

    pub(super) fn is_wheel(&self, id: JointId) -> bool {
        matches!(self.definitions[id.index()].action, Action::Mechanism(Mechanism::Wheel(_), _))
    }

    /// How many wheels the chassis of this one has.
    fn fellow_wheels(&self, id: JointId) -> usize {
        let chassis = self.headers[id.index()].bodies[0];
        let carries = |id: JointId| self.is_wheel(id) && self.headers[id.index()].bodies[0] == chassis;
        self.edges(chassis).iter().filter(|edge| carries(edge.joint)).count()
    }

    pub(super) fn note_breakage(&mut self, joint: JointId, [force, torque]: [f32; 2]) {
        let handle = self.definitions[joint.index()].handle;
        self.breakages.push(Breakage { joint, handle, force, torque });
    }

    fn bodies_of<'a>(&self, id: JointId, bodies: &'a Bodies<D>) -> [Option<&'a Body<D>>; 2] {
        self.ends(id).map(|end| end.map(|id| &bodies[id]))
    }

    /// Returns whether it has other parts now.
    fn set_spec(&mut self, id: JointId, spec: Spec<D>) -> bool {
        let is_changed = std::mem::replace(&mut self.headers[id.index()].parts, spec.parts) != spec.parts;
        let state = &mut self.states[id.index()];
        if is_changed && spec.parts.has(Parts::ROPE) {
            // The load goes from the winch to the limit, and the rope stays taut.
            state.rows[0] =
                [0.0, state.rows[0][1] + std::mem::take(&mut state.rows[WINCH])[1], state.rows[0][2]];
        } else if is_changed {
            *state = JointState::default();
        }
        self.specs[id.index()] = spec;
        is_changed
    }

    /// The force by which a drive compensates for gravity.
    fn lift(&self, id: JointId, bodies: &Bodies<D>, world: &Environment<D>) -> D::Vector {
        let body = self.headers[id.index()].bodies[1];
        match &self.definitions[id.index()].action {
            Action::Drive(drive) if body != WORLD && bodies.mode(body).is_rigid() => {
                bodies[body].environment(world).gravity
                    * (-drive.gravity_compensation * bodies[body].params.mass)
            }
            _ => D::Vector::ZERO,
        }
    }
}
