//! Water and air: buoyancy and drag on the rigid bodies in an area that holds a fluid.
//!
//! Nothing is remembered of who is wet. Each awake body finds its fluids anew, so sleepers cost nothing.

mod baths;
mod cargo;
mod floater;
mod implicit;
mod waves;

use impetus_base::Workers;
use impetus_geometry::{Dimension, Linear, WorldPoint};

pub(crate) use self::baths::Swimmer;
use self::baths::{Bath, Baths};
pub(crate) use self::cargo::Cargo;
pub use self::cargo::LastStep;
use self::floater::Floater;
pub(crate) use self::waves::{fit_waves, sample_points, sleepers_in};
use crate::body::{Ballast, Body, Filling};
use crate::core::tuning::{FAINT_PULL, FLOATING_BALANCE, IMPACT_FALL_STEPS};
use crate::core::{BodyId, Mechanics, Tag, Twist};
use crate::view::View;

const GRAIN: usize = 32;

/// A body that goes in through a fluid's surface.
#[derive(Clone, Copy, Debug)]
pub struct Splash<D: Dimension> {
    /// The fluid's.
    pub owner: u64,
    pub body: Tag,
    pub position: WorldPoint<D>,
    /// Against the surface.
    pub speed: f32,
}

/// What fluids do to one body in a step.
#[derive(Clone, Copy, Debug, Default)]
pub struct FluidEffect<D: Dimension> {
    /// About the centre of mass.
    pub force: Twist<D>,
    /// Whether it would begin to move if it were stopped.
    pub is_unbalanced: bool,
    pub splash: Option<Splash<D>>,
    ballast: Option<Ballast<D>>,
    displacement: f32,
    carried: f32,
}

impl<D: Mechanics> FluidEffect<D> {
    pub(crate) fn apply(&self, body: &mut Body<D>) {
        body.state.force += self.force;
        body.ballast = self.ballast.map(Box::new);
        (body.state.displacement, body.state.carried) = (self.displacement, self.carried);
        if self.is_unbalanced {
            body.state.still_time = 0.0;
        }
    }
}

#[derive(Default)]
pub(crate) struct Fluids<D: Mechanics> {
    /// The areas that hold one, each with whether it has waves.
    areas: Vec<(BodyId, bool)>,
    /// How many have.
    wavy: usize,
    blocks: Vec<Vec<(BodyId, FluidEffect<D>)>>,
    /// Of the last step, each with the serial number of its body.
    splashes: Vec<(u64, Splash<D>)>,
}

impl<D: Mechanics> Fluids<D> {
    /// Notes which fluid the area with this id holds now.
    pub fn enrol(&mut self, id: BodyId, filling: Option<&Filling<D>>) {
        let place = self.areas.partition_point(|&(area, _)| area < id);
        if self.areas.get(place).is_some_and(|&(area, _)| area == id) {
            self.wavy -= usize::from(self.areas.remove(place).1);
        }
        if let Some(filling) = filling {
            self.areas.insert(place, (id, filling.fluid.has_waves));
            self.wavy += usize::from(filling.fluid.has_waves);
        }
    }

    /// Finds what they do to the awake bodies. `is_held` tells those that a contact or a joint may act on.
    pub fn step(
        &mut self,
        view: View<D>,
        is_held: impl Fn(BodyId) -> bool + Sync,
        dt: f32,
        workers: &mut Workers,
    ) {
        self.blocks.iter_mut().for_each(Vec::clear);
        self.splashes.clear();
        if self.areas.is_empty() {
            return;
        }
        let (awake, mut blocks) = (view.graph.awake_bodies(), std::mem::take(&mut self.blocks));
        workers.collect(awake.len(), GRAIN, &mut blocks, |range, effects| {
            for &id in awake[range].iter().filter(|&&id| view.bodies.mode(id).is_rigid()) {
                let body = &view.bodies[id];
                let swimmer =
                    Swimmer { is_held: is_held(id), ..Swimmer::free(body, Some(id), view.settings) };
                let dry = (body.state.displacement != 0.0).then(FluidEffect::default);
                effects.extend(self.effect(view, &swimmer, dt).or(dry).map(|effect| (id, effect)));
            }
        });
        self.blocks = blocks;
        self.splashes.extend(
            self.blocks
                .iter()
                .flatten()
                .filter_map(|(id, effect)| Some((view.bodies.serial(*id), effect.splash?))),
        );
        self.splashes.sort_unstable_by_key(|&(serial, _)| serial);
    }

    /// What the last call to [`Self::step`] found.
    pub fn effects(&self) -> impl Iterator<Item = &(BodyId, FluidEffect<D>)> {
        self.blocks.iter().flatten()
    }

    pub fn take_splashes(&mut self) -> impl Iterator<Item = Splash<D>> {
        self.splashes.drain(..).map(|(_, splash)| splash)
    }

    /// `None` if no fluid is near.
    pub fn effect(&self, view: View<D>, swimmer: &Swimmer<D>, dt: f32) -> Option<FluidEffect<D>> {
        let (body, settings) = (swimmer.body, swimmer.settings);
        let travel = body.travel(&settings.environment, dt).length() + body.swing(dt);
        let baths = self.baths(view, swimmer, travel);
        if baths.is_empty() || body.params.custom_integrator {
            return None;
        }
        let floater = Floater::new(swimmer, &baths);
        let [entry, added] = body.accelerate(settings, floater.inverse_inertia, dt);
        let solution = floater.solve(entry, floater.with_cargo(added, dt), swimmer.is_held, dt);

        // A slow swing is below the thresholds of sleep long before it has ended.
        let balance = FLOATING_BALANCE * floater.gravity.length() + FAINT_PULL * settings.length_unit;
        let is_unbalanced = if swimmer.is_held {
            let gain = body.state.velocity - body.state.entry_velocity(view.step.saturating_sub(1));
            floater.reach_of(gain) > balance * dt && baths[0].line.height < body.extent.outer_radius
        } else {
            let unrest = added * (1.0 / dt) + floater.response(solution.buoyancy);
            baths.iter().any(|bath| bath.fluid.flow != D::Vector::ZERO)
                || floater.reach_of(unrest) > balance * (1.0 + solution.stiffness)
        };
        let splash_of = |bath| splash(bath, body, entry.linear + added.linear, floater.gravity, dt);
        solution.force.is_finite().then(|| FluidEffect {
            force: solution.force,
            is_unbalanced: is_unbalanced && solution.displacement > 0.0,
            splash: baths.iter().find_map(splash_of),
            ballast: solution.ballast,
            displacement: solution.displacement,
            carried: solution.carried,
        })
    }

    /// The share of a body's volume that is in the fluid of one area.
    pub fn submerged_share(&self, view: View<D>, area: BodyId, swimmer: &Swimmer<D>) -> f32 {
        let bath = Bath::of(view, area, swimmer, 0.0);
        bath.map_or(0.0, |bath| Floater::new(swimmer, &[bath]).submerged_share())
    }

    /// The mass of the fluid that a body displaces where it is.
    pub fn displacement(&self, view: View<D>, swimmer: &Swimmer<D>) -> f32 {
        Floater::new(swimmer, &self.baths(view, swimmer, 0.0)).displacement()
    }

    fn baths(&self, view: View<D>, swimmer: &Swimmer<D>, travel: f32) -> Baths<D> {
        if self.areas.is_empty() { Baths::new() } else { swimmer.baths(view, travel, self.wavy > 0) }
    }
}

/// If a body that is dry goes under in this step, faster than a floater bobs.
fn splash<D: Mechanics>(
    bath: &Bath<D>,
    body: &Body<D>,
    velocity: D::Vector,
    gravity: D::Vector,
    dt: f32,
) -> Option<Splash<D>> {
    let (normal, speed) = (bath.line.normal, -bath.line.normal.dot(velocity));
    if bath.line.height > body.extent.outer_radius || speed <= IMPACT_FALL_STEPS * gravity.length() * dt {
        return None;
    }
    let gap = bath.line.height_of(baths::furthest(body, -normal)?);
    let position = body.state.centre + normal * bath.line.height;
    (0.0..speed * dt).contains(&gap).then_some(Splash { owner: bath.owner, body: body.tag, position, speed })
}
