//! Steps a body through its fluids, however stiff they are.
//!
//! A light body in a dense fluid bobs, or is braked, faster than a step can follow. Its new velocity v then solves
//!
//! ```text
//! v = v* + M⁻¹ F(x + θ v dt, v) dt
//! ```
//!
//! by Newton's method, where v* is the velocity without fluids. θ is zero for a soft fluid, so slow bobbing keeps its
//! energy, and nears one for a stiff one. That solve knows nothing of contacts and joints. So a body that has any
//! gets the plain force F(x, v), and instead takes enough of the fluid's inertia into the solver to be stable. Either way, rest and
//! terminal speed are exact.

use std::ops::Range;

use bytemuck::Zeroable;
use impetus_geometry::{Linear, Placed, Pose, Shape, Vector, Waterline};

use super::baths::immersion;
use super::floater::{Drag, Floater, Load};
use super::waves::level_axes;
use crate::body::Ballast;
use crate::core::{Mechanics, Twist};

/// The (ω dt)² of bobbing, and the share of a velocity that drag takes in a step, that are stepped explicitly.
const SOFT_BOBBING: f32 = 0.2;
const SOFT_DRAG: f32 = 0.1;
const MAX_ROUNDS: usize = 8;
const MAX_HALVINGS: usize = 14;
/// Of the body's speed.
const TOLERANCE: f32 = 1e-3;
/// The share of the body's thickness by which the waterline is moved to measure the stiffness.
const PROBE: f32 = 0.01;
/// It is no more than this share of the draft. A corner that dips in deeper would seem far stiffer than it is.
const PROBE_PER_DRAFT: f32 = 0.1;
/// Nor less than this share of the body's radius, which is a hundred times the rounding of a height.
const FINEST_PROBE: f32 = 1e-5;

pub(super) struct Solution<D: Mechanics> {
    pub force: Twist<D>,
    pub ballast: Option<Ballast<D>>,
    pub buoyancy: Twist<D>,
    pub displacement: f32,
    pub carried: f32,
    /// At least the (ω dt)² of its bobbing.
    pub stiffness: f32,
}

/// The change of a wrench for a unit of each component of a twist.
type Columns<D> = [Twist<D>; 6];

struct Problem<'a, D: Mechanics> {
    floater: &'a Floater<'a, D>,
    /// v*.
    unbraked: Twist<D>,
    /// θ dt.
    ahead: f32,
    dt: f32,
}

impl<D: Mechanics> Floater<'_, D> {
    /// `entry` is the velocity before forces, and `added` what the other forces add to it.
    pub fn solve(&self, entry: Twist<D>, added: Twist<D>, is_held: bool, dt: f32) -> Solution<D> {
        let stiffness = self.stiffness() * dt * dt;
        let ahead = (1.0 - SOFT_BOBBING / stiffness).max(0.0) * dt;
        let (inverse_inertia, mut rates, mut spread) = (self.inverse_inertia, 0.0, D::Inertia::zeroed());
        let load = self.load(entry, ahead, &mut |&Drag { arm, rate, turn_rate, .. }| {
            let rate = if turn_rate == D::Vector::ZERO { rate } else { rate + turn_rate.length() };
            (rates, spread) = (rates + rate, spread + D::point_inertia(arm) * rate);
        });
        let braking = rates * self.body.mass.inverse + D::relative_size(spread, inverse_inertia);
        let Load { buoyancy, displacement, .. } = load;
        let braking = (braking + load.viscosity) * dt;
        let (force, carried) = (buoyancy + load.drag, 2.0 * braking);
        let plain = Solution { force, ballast: None, buoyancy, displacement, carried, stiffness };
        // What it carries is not dropped at the threshold, or picking that up again would brake it each time.
        if ahead == 0.0 && carried.max(self.body.state.carried) < 2.0 * SOFT_DRAG {
            return plain;
        }

        let problem = Problem { floater: self, unbraked: entry + added, ahead, dt };
        let velocity = problem.solve(entry, self.reach_of(added));
        if !is_held {
            return Solution { force: self.momentum(velocity - problem.unbraked) * (1.0 / dt), ..plain };
        }
        let load = self.load(entry, 0.0, &mut |_| {});
        let mut ballast = problem.ballast(entry, &load, carried);
        // The slopes at the present state do not show a surface or a terminal speed that lies within the step.
        let change = ballast.change(self.body, inverse_inertia, [entry, added]);
        let excess = self.reach_of(change) / (self.reach_of(velocity - entry) + self.reach_of(added));
        ballast.carried = (1.0 + ballast.carried) * excess.max(1.0) - 1.0;
        if !ballast.carried.is_finite() {
            return plain;
        }
        // Fluid that it did not carry a step ago has no momentum to give, beyond what drag has since paid for.
        let (carried, slip) = (ballast.carried, entry - self.flow());
        let momentum = self.momentum(slip);
        let paid =
            -2.0 * dt * load.drag.power(&slip) / (carried * momentum.power(&slip)).max(f32::MIN_POSITIVE);
        let fresh = (carried - self.body.state.carried * (1.0 + paid.clamp(0.0, 1.0))).max(0.0);
        let share = fresh / carried.max(f32::MIN_POSITIVE);
        ballast.impulse = ballast.impulse - load.drag * (share * dt) - momentum * fresh;
        Solution { force: Twist::ZERO, ballast: Some(ballast), carried, ..plain }
    }

    /// At least the ω² of any bobbing. No waterplane is larger than a shape's volume over its inner radius.
    fn stiffness(&self) -> f32 {
        let is_only = self.body.collider.slots().len() == 1;
        let areas = self.body.collider.bulk(Pose::IDENTITY).map(|Placed { shape, .. }| {
            let volume = if is_only { self.volume } else { shape.mass_properties().volume };
            volume / shape.inner_radius().max(self.body.extent.margin)
        });
        self.greatest_density() * self.gravity.length() * areas.sum::<f32>() * self.body.mass.inverse
    }

    fn greatest_density(&self) -> f32 {
        self.baths.iter().map(|bath| self.density(&bath.fluid)).fold(0.0, f32::max)
    }

    fn flow(&self) -> Twist<D> {
        Twist::new(self.baths[0].fluid.flow, D::Angular::ZERO)
    }
}

impl<D: Mechanics> Problem<'_, D> {
    const SIZE: usize = D::AXES + D::TURNS;

    fn solve(&self, mut velocity: Twist<D>, fall: f32) -> Twist<D> {
        for _ in 0..MAX_ROUNDS {
            let (residual, mut columns) = self.linearize(velocity);
            (0..Self::SIZE).for_each(|at| *component(&mut columns[at], at) += 1.0);
            let step = eliminate(columns, residual * -1.0);
            if self.floater.reach_of(step) <= TOLERANCE * (self.floater.reach_of(velocity) + fall) {
                return velocity + step;
            }
            let flat = 0.25 * self.floater.momentum(step).power(&residual).abs();
            // From the far side, the next round sees the surface.
            velocity += step * self.bisect(velocity, step, flat)[1];
        }
        // The drag of a corner that dips in can be too abrupt for Newton's method. The equation is then solved along the
        // line from rest to its last guess. That is the balance of energy, so the body gains none.
        let flow = self.floater.flow();
        flow + (velocity - flow) * self.bisect(flow, velocity - flow, 0.0)[0]
    }

    /// The stiffness K θ dt² of the waterplane, against sinking and against heeling, at the present pose or the next.
    fn ballast(&self, entry: Twist<D>, load: &Load<D>, carried: f32) -> Ballast<D> {
        let (mut sinking, mut heeling) = (0.0_f32, 0.0_f32);
        for velocity in [Twist::ZERO, entry].into_iter().filter(|_| self.ahead > 0.0) {
            let mut columns = [Twist::ZERO; 6];
            self.add_stiffness(velocity, load, &mut columns);
            let mut trace = |part: Range<usize>| part.map(|at| *component(&mut columns[at], at)).sum::<f32>();
            (sinking, heeling) = (sinking.max(trace(0..D::AXES)), heeling.max(trace(D::AXES..Self::SIZE)));
        }
        let up = self.floater.gravity.normalize_or_zero();
        let mass = up.abs() * (up.abs().dot(D::Vector::ONE) * sinking * self.dt);
        let impulse = (load.buoyancy + load.drag) * self.dt;
        Ballast { carried, mass, impulse, inertia: D::point_inertia(up) * (heeling * self.dt) }
    }

    fn residual(&self, velocity: Twist<D>, load: &Load<D>) -> Twist<D> {
        velocity - self.unbraked - self.floater.response((load.buoyancy + load.drag) * self.dt)
    }

    /// The shares of a step between which the residual ceases to lead along it. They are equal if less than `flat` of
    /// it is left.
    fn bisect(&self, from: Twist<D>, step: Twist<D>, flat: f32) -> [f32; 2] {
        let (along, mut ends, mut share) = (self.floater.momentum(step), [0.0, 1.0], 1.0);
        for _ in 0..MAX_HALVINGS {
            let velocity = from + step * share;
            let slope =
                along.power(&self.residual(velocity, &self.floater.load(velocity, self.ahead, &mut |_| {})));
            if slope <= 0.0 && share == 1.0 || slope.abs() <= flat {
                return [share; 2];
            }
            ends[usize::from(slope > 0.0)] = share;
            share = 0.5 * (ends[0] + ends[1]);
        }
        ends
    }

    /// The residual, and M⁻¹ (−∂F/∂v) dt.
    fn linearize(&self, velocity: Twist<D>) -> (Twist<D>, Columns<D>) {
        let (floater, mut columns) = (self.floater, [Twist::ZERO; 6]);
        let load = floater.load(velocity, self.ahead, &mut |&Drag { arm, velocity, rate, turn_rate }| {
            let heading = velocity.normalize_or_zero();
            for (at, column) in columns.iter_mut().enumerate().take(Self::SIZE) {
                let change = unit::<D>(at).at(arm);
                let along = change.dot(heading);
                let force =
                    (change + heading * along) * rate + turn_rate * along - heading * turn_rate.dot(change);
                *column += Twist::acting_at(force, arm);
            }
        });
        if self.ahead > 0.0 {
            self.add_stiffness(velocity, &load, &mut columns);
        }
        for (at, column) in columns.iter_mut().enumerate().take(Self::SIZE) {
            *column = floater.response(*column + floater.own_momentum(unit(at)) * load.viscosity) * self.dt;
        }
        (self.residual(velocity, &load), columns)
    }

    /// Measures how buoyancy grows as the body sinks, and as it heels about each level axis.
    fn add_stiffness(&self, velocity: Twist<D>, load: &Load<D>, columns: &mut Columns<D>) {
        let (floater, extent) = (self.floater, &self.floater.body.extent);
        let pose = floater.pose(velocity.angular * self.ahead);
        let wet =
            load.displacement.max(floater.body.params.mass) / (floater.greatest_density() * floater.volume);
        let depth = (PROBE_PER_DRAFT * wet).min(PROBE) * extent.inner_radius.min(extent.outer_radius);
        let depth = depth.max(FINEST_PROBE * extent.outer_radius);
        for bath in floater.baths.iter().filter(|bath| bath.line.height.abs() < 2.0 * extent.outer_radius) {
            let (up, lift) =
                (bath.line.normal, floater.gravity * (-floater.density(&bath.fluid) * bath.share));
            let height = -bath.line.height_of(velocity.linear * self.ahead);
            // Each probe is wetter than the body is, so that a shallow draft shows whole.
            let buoyancy = |rise: f32, slope: D::Vector| {
                let wet =
                    immersion(floater.body, &pose, &Waterline { normal: up - slope, height: height + rise });
                Twist::<D>::new(lift * wet.volume, D::cross(wet.moment, lift))
            };
            let sunk = buoyancy(depth, D::Vector::ZERO);
            let mut add = |mode: Twist<D>, gain: Twist<D>| {
                (0..Self::SIZE).for_each(|at| columns[at] += gain * (mode.power(&unit(at)) * self.ahead));
            };
            add(Twist::new(up, D::Angular::ZERO), (sunk - buoyancy(0.0, D::Vector::ZERO)) * (1.0 / depth));
            for axis in level_axes::<D>(up) {
                let angle = depth / extent.outer_radius;
                let gain = (buoyancy(depth, axis * angle) - sunk) * (1.0 / angle);
                add(Twist::new(D::Vector::ZERO, D::cross(axis, up)), gain);
            }
        }
        // A turn also swings the centre of buoyancy.
        let swing = load.buoyancy.angular.length() * self.ahead;
        (D::AXES..Self::SIZE).for_each(|at| *component(&mut columns[at], at) += swing);
    }
}

fn component<D: Mechanics>(twist: &mut Twist<D>, at: usize) -> &mut f32 {
    match at.checked_sub(D::AXES) {
        None => &mut twist.linear.components_mut()[at],
        Some(at) => &mut twist.angular.components_mut()[at],
    }
}

fn unit<D: Mechanics>(at: usize) -> Twist<D> {
    let mut twist = Twist::ZERO;
    *component(&mut twist, at) = 1.0;
    twist
}

/// The x for which Σ x_i · column_i = `right`, by Gauss-Jordan elimination in double precision.
fn eliminate<D: Mechanics>(mut columns: Columns<D>, mut right: Twist<D>) -> Twist<D> {
    let (size, mut rows) = (D::AXES + D::TURNS, [[0.0_f64; 7]; 6]);
    for (at, row) in rows.iter_mut().enumerate().take(size) {
        let entries = columns[..size].iter_mut().chain([&mut right]);
        row.iter_mut().zip(entries).for_each(|(entry, twist)| *entry = (*component(twist, at)).into());
    }
    for at in 0..size {
        let largest = (at..size).max_by(|&a, &b| rows[a][at].abs().total_cmp(&rows[b][at].abs()));
        rows.swap(at, largest.unwrap_or(at));
        let pivot = rows[at].map(|entry| entry / rows[at][at]);
        for row in &mut rows[..size] {
            *row = std::array::from_fn(|column| row[column] - row[at] * pivot[column]);
        }
        rows[at] = pivot;
    }
    (0..size).for_each(|at| *component(&mut right, at) = rows[at][size] as f32);
    right
}
