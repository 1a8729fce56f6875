//! The attractors' part in a step: following their carriers, pulling, and pulling back.

use impetus_geometry::Linear;

use super::{Attractors, Source, drag_force, is_pulled, reach};
use crate::body::Body;
use crate::core::tuning::{FAINT_PULL, SLOP};
use crate::core::{BodyId, Mechanics, Twist};
use crate::view::View;

/// What attractors do to one body in a step.
pub(crate) struct Pull<D: Mechanics> {
    pub body: BodyId,
    pub force: Twist<D>,
    /// Whether the body must start its wait for sleep anew.
    pub keeps_awake: bool,
}

impl<D: Mechanics> Attractors<D> {
    /// Before contacts are found: moves the attractors, and lists the sleepers that this disturbs.
    pub fn place(&mut self, view: View<D>, wakes: &mut Vec<BodyId>) {
        for source in &mut self.sources {
            let centre = source.position(view.bodies);
            if (centre - source.settled_at).length() > SLOP * view.settings.length_unit {
                source.list_sleepers(view, source.settled_at, wakes);
                source.list_sleepers(view, centre, wakes);
                source.settled_at = centre;
            }
            wakes.extend(source.carrier.filter(|_| source.owed != D::Vector::ZERO));
            if std::mem::replace(&mut source.centre, centre) != centre {
                self.tree.set_bounds(source.proxy, &reach(centre, &source.attractor.attraction));
            }
        }
        self.tree.commit();
    }

    /// The bound of the indices that [`Self::react`] takes.
    pub fn count(&self) -> usize {
        self.sources.len()
    }

    /// The pull on an awake body. The attractors note their reactions.
    #[inline]
    pub fn pull(&mut self, view: View<D>, id: BodyId, dt: f32) -> Option<Pull<D>> {
        let body = &view.bodies[id];
        if !is_pulled(body) {
            return None;
        }
        let (centre, mass) = (body.state.centre, body.params.mass);
        let (mut force, mut drag) = (D::Vector::ZERO, 0.0);
        for place in self.around(centre, body.params.filter.layer) {
            let source = &mut self.sources[place as usize];
            if source.carrier != Some(id)
                && let Some(pull) = source.attractor.attraction.pull(source.centre - centre, mass)
            {
                force += pull;
                drag += source.attractor.attraction.drag;
                if source.reacting_carrier(view).is_some() {
                    source.pulls.push((view.bodies.serial(id), pull));
                }
                source.busy[0] = true;
            }
        }
        (force != D::Vector::ZERO || drag > 0.0).then(|| Pull {
            body: id,
            force: Twist::new(
                force + drag_force(drag, body.state.velocity.linear, mass, dt),
                D::Angular::ZERO,
            ),
            keeps_awake: is_free(view, body, force, drag, dt),
        })
    }

    /// Once all awake bodies have been pulled: ends one attractor's step, and returns the pull on its carrier.
    pub fn react(&mut self, view: View<D>, index: usize, dt: f32) -> Option<Pull<D>> {
        let source = &mut self.sources[index];
        let (owed, busy) = (source.owed, source.busy);
        (source.owed, source.busy) = (D::Vector::ZERO, [false, busy[0]]);
        let attraction = source.attractor.attraction;
        let id = source.reacting_carrier(view)?;
        let (carrier, is_awake) = (&view.bodies[id], view.graph.is_awake(id));
        if !is_awake && busy == [false; 2] {
            return None;
        }
        // Sleepers pull too, or a carrier that leans on their pull would move each time they fell asleep.
        source.list_sleepers(view, source.centre, &mut self.sleepers);
        for (id, body) in self.sleepers.drain(..).map(|id| (id, &view.bodies[id])) {
            let pull = attraction.pull(source.centre - body.state.centre, body.params.mass);
            source.pulls.extend(pull.map(|pull| (view.bodies.serial(id), pull)));
        }
        // A sum of floats depends on its order, and the awake set has none.
        source.pulls.sort_unstable_by_key(|&(serial, _)| serial);
        let reaction = source.pulls.drain(..).fold(D::Vector::ZERO, |sum, (_, pull)| sum - pull);

        if !is_awake {
            // It is too late to wake it for this step, since its contacts have not been listed.
            if !is_faint(view, carrier, reaction - source.borne) {
                source.owed = reaction - source.borne;
            }
            return None;
        }
        source.borne = reaction;
        Some(Pull {
            body: id,
            force: Twist::acting_at(reaction + owed, source.centre - carrier.state.centre),
            keeps_awake: is_free(view, carrier, reaction, 0.0, dt),
        })
    }
}

impl<D: Mechanics> Source<D> {
    /// Its carrier, if that feels the opposite of its pulls.
    #[inline]
    fn reacting_carrier(&self, view: View<D>) -> Option<BodyId> {
        self.carrier.filter(|&id| self.attractor.attraction.reacts && is_pulled(&view.bodies[id]))
    }
}

fn is_faint<D: Mechanics>(view: View<D>, body: &Body<D>, force: D::Vector) -> bool {
    force.length() < FAINT_PULL * view.settings.length_unit * body.params.mass
}

/// Whether a body is waiting for sleep although nothing held it back in the last step. A weak pull takes
/// longer to speed a body up than that takes to fall asleep.
#[inline]
fn is_free<D: Mechanics>(view: View<D>, body: &Body<D>, force: D::Vector, drag: f32, dt: f32) -> bool {
    if body.state.still_time == 0.0 || is_faint(view, body, force) {
        return false;
    }
    let entry = body.state.entry_velocity(view.step - 1).linear;
    let damp = drag + body.environment(&view.settings.environment).linear_damp;
    let gained = body.state.velocity.linear - entry * (1.0 - damp * dt).max(0.0);
    let expected = force * (dt / body.params.mass);
    (gained - expected).length() < 0.5 * expected.length()
}
