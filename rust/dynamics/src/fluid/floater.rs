//! The forces of fluids on one body, at a given pose and velocity.
//!
//! Buoyancy is the weight of the displaced fluid, at its centroid. A facet that leads through the fluid at the speed
//! u, and turns the area A that way, is braked by ½ ρ C A u².

use impetus_geometry::{Facet, FacetSink, Immersion, Linear, Pose, Rotation, Shape, Waterline};

use super::baths::{immerse, immersion};
use super::{Bath, Cargo, Swimmer};
use crate::body::{Body, Density, Fluid};
use crate::core::{Mechanics, Twist};

/// The share of its speed through the fluid from which a body's spin moves its faces enough to split them.
const TELLING_SPIN: f32 = 0.5;

pub(super) struct Floater<'a, D: Mechanics> {
    pub body: &'a Body<D>,
    pub baths: &'a [Bath<D>],
    /// Its own share of it.
    pub gravity: D::Vector,
    pub volume: f32,
    pub inverse_inertia: D::Inertia,
    cargo: Option<Cargo<D>>,
}

/// A facet's force is −(rate · u + turn), for the velocity u of its centre through the fluid.
pub(super) struct Drag<D: Mechanics> {
    pub arm: D::Vector,
    pub velocity: D::Vector,
    pub rate: f32,
    /// The lift is at right angles to u. This is `turn` over the speed.
    pub turn_rate: D::Vector,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Load<D: Mechanics> {
    pub buoyancy: Twist<D>,
    pub drag: Twist<D>,
    /// The share of the velocity that viscous drag takes in a second.
    pub viscosity: f32,
    /// The mass of the displaced fluid.
    pub displacement: f32,
}

impl<'a, D: Mechanics> Floater<'a, D> {
    pub fn new(swimmer: &Swimmer<'a, D>, baths: &'a [Bath<D>]) -> Self {
        let body = swimmer.body;
        let volume = match body.collider.envelope() {
            Some(envelope) => envelope.volume(),
            None if body.mode().is_rigid() => body.mass.volume,
            None => body.collider.bulk(Pose::IDENTITY).map(|own| own.shape.mass_properties().volume).sum(),
        };
        let gravity = body.environment(&swimmer.settings.environment).gravity;
        Self { body, baths, gravity, volume, inverse_inertia: body.inverse_inertia(), cargo: swimmer.cargo }
    }

    pub fn density(&self, fluid: &Fluid<D>) -> f32 {
        match fluid.density {
            Density::Absolute(density) => density,
            Density::Relative(ratio) if self.volume > 0.0 => ratio * self.body.params.mass / self.volume,
            Density::Relative(_) => 0.0,
        }
    }

    /// The most that a twist moves any point.
    pub fn reach_of(&self, twist: Twist<D>) -> f32 {
        twist.linear.length() + twist.angular.length() * self.body.extent.outer_radius
    }

    /// About the centre of mass, after a turn.
    pub fn pose(&self, turn: D::Angular) -> Pose<D> {
        let rotation = self.body.state.rotation;
        let rotation =
            if turn == D::Angular::ZERO { rotation } else { D::Rotation::from_turn(turn) * rotation };
        Pose::new(-rotation.rotate(self.body.mass.centre), rotation)
    }

    pub fn submerged_share(&self) -> f32 {
        let pose = self.pose(D::Angular::ZERO);
        let under =
            |line: &Waterline<D>| line.height.is_finite().then(|| immersion(self.body, &pose, line).volume);
        let wet = |bath: &Bath<D>| under(&bath.line).unwrap_or(0.0) - under(&bath.bottom).unwrap_or(0.0);
        let volumes = self.baths.iter().map(|bath| wet(bath) * bath.share);
        self.share_of(volumes.fold(0.0, f32::max))
    }

    pub fn displacement(&self) -> f32 {
        self.load(Twist::ZERO, 0.0, &mut |_| {}).displacement
    }

    fn share_of(&self, volume: f32) -> f32 {
        if self.volume > 0.0 { (volume / self.volume).clamp(0.0, 1.0) } else { 0.0 }
    }

    /// Once the body has moved at `velocity` for some `seconds`. Fluids that end within it lie side by side, each
    /// with its share of the body.
    pub fn load(&self, velocity: Twist<D>, seconds: f32, each_drag: &mut impl FnMut(&Drag<D>)) -> Load<D> {
        let (mut load, mut left) = (Load::default(), 1.0);
        for partial in self.baths.iter().filter(|bath| bath.share < 1.0).map(Some).chain([None]) {
            let share = partial.map_or(left, |bath| bath.share.min(left));
            let is_there =
                |bath: &&Bath<D>| bath.share == 1.0 || partial.is_some_and(|own| std::ptr::eq(own, *bath));
            if share > 0.0 {
                self.add_load(
                    (self.baths.iter().filter(is_there), share),
                    (velocity, seconds),
                    &mut load,
                    each_drag,
                );
            }
            left -= share;
        }
        load
    }

    /// For a `share` of the body. Each fluid has what those before it leave dry.
    #[inline]
    fn add_load(
        &self,
        (baths, share): (impl Iterator<Item = &'a Bath<D>>, f32),
        (velocity, seconds): (Twist<D>, f32),
        load: &mut Load<D>,
        each_drag: &mut impl FnMut(&Drag<D>),
    ) {
        let pose = self.pose(velocity.angular * seconds);
        let (mut taken, mut last) = (Immersion::<D>::default(), None::<Waterline<D>>);
        for &Bath { ref fluid, line, bottom, .. } in baths {
            let [line, bottom] = [line, bottom]
                .map(|line| Waterline { height: -line.height_of(velocity.linear * seconds), ..line });
            if bottom.height > last.map_or(f32::NEG_INFINITY, |last| last.height) {
                taken = immersion(self.body, &pose, &bottom);
            }
            let (density, through) =
                (self.density(fluid) * share, Twist { linear: velocity.linear - fluid.flow, ..velocity });
            let mut drag_under = |line: &Waterline<D>, share: f32| {
                let spin = through.angular.length() * self.body.extent.outer_radius;
                let emit = &mut |facet: &Facet<D>| {
                    let (drag, force) = Drag::of(facet, through.at(facet.centre), fluid, density * share);
                    load.drag += Twist::acting_at(force, drag.arm);
                    each_drag(&drag);
                };
                let (motion, splits) =
                    ((through.linear, through.angular), spin > TELLING_SPIN * through.linear.length());
                immerse(self.body, &pose, line, &mut FacetSink { motion, splits, emit })
            };
            let part = match last {
                None if taken.volume <= 0.0 => drag_under(&line, 1.0),
                None => {
                    let whole = immersion(self.body, &pose, &line).volume.max(taken.volume);
                    drag_under(&line, 1.0 - taken.volume / whole) - taken
                }
                Some(last) => {
                    let part = immersion(self.body, &pose, &line) - taken;
                    let left = self.volume - taken.volume;
                    if line.height <= last.height || part.volume < 0.0 {
                        continue;
                    }
                    drag_under(&last.flipped(), if left > 0.0 { (part.volume / left).min(1.0) } else { 1.0 });
                    part
                }
            };
            (taken, last) = (taken + part, Some(line));

            let lift = self.gravity * -density;
            load.buoyancy += Twist::new(lift * part.volume, D::cross(part.moment, lift));
            load.displacement += density * part.volume;
            if density > 0.0 && fluid.viscous_drag > 0.0 {
                let viscosity = fluid.viscous_drag * self.share_of(part.volume) * share;
                load.drag += self.own_momentum(through) * -viscosity;
                load.viscosity += viscosity;
            }
        }
    }

    /// The change of its velocity by an impulse. The cargo comes in by Sherman and Morrison's formula.
    pub fn response(&self, impulse: Twist<D>) -> Twist<D> {
        let own = |impulse: Twist<D>| {
            let spin = D::apply_inertia(self.inverse_inertia, impulse.angular);
            Twist::new(impulse.linear * self.body.inverse_mass_by_axis(), spin)
        };
        let Some(Cargo { mass, line }) = self.cargo else { return own(impulse) };
        let [free, along] = [impulse, line].map(own);
        free - along * (line.power(&free) / (1.0 / mass + line.power(&along)))
    }

    pub fn momentum(&self, velocity: Twist<D>) -> Twist<D> {
        let own = self.own_momentum(velocity);
        self.cargo.map_or(own, |Cargo { mass, line }| own + line * (mass * line.power(&velocity)))
    }

    /// What other forces add to its velocity in a step, given what they would add to it alone.
    pub fn with_cargo(&self, added: Twist<D>, dt: f32) -> Twist<D> {
        let Some(Cargo { mass, line }) = self.cargo else { return added };
        self.response(self.own_momentum(added) + line * (mass * self.gravity.length() * dt))
    }

    pub fn own_momentum(&self, velocity: Twist<D>) -> Twist<D> {
        let (rotation, mass) = (self.body.state.rotation, &self.body.mass);
        let inertia =
            if mass.is_isotropic { mass.inertia } else { D::rotate_inertia(mass.inertia, rotation) };
        Twist::new(velocity.linear * self.body.params.mass, D::apply_inertia(inertia, velocity.angular))
    }
}

impl<D: Mechanics> Drag<D> {
    /// Also returns its force. A plate at the angle α has the coefficient of lift `lift` · sin 2α.
    #[inline(always)]
    fn of(facet: &Facet<D>, velocity: D::Vector, fluid: &Fluid<D>, density: f32) -> (Self, D::Vector) {
        let flux = density * facet.face.dot(velocity).max(0.0);
        let rate = 0.5 * fluid.drag * flux;
        let drag = Self { arm: facet.centre, velocity, rate, turn_rate: D::Vector::ZERO };
        if fluid.lift == 0.0 {
            return (drag, velocity * -rate);
        }
        let (normal, heading) = (facet.face.normalize_or_zero(), velocity.normalize_or_zero());
        let turn_rate = (normal - heading * normal.dot(heading)) * (fluid.lift * flux);
        (Self { turn_rate, ..drag }, velocity * -rate - turn_rate * velocity.length())
    }
}
