//! The engine, the gearbox, the differential and the brakes.
//!
//! The solver takes each wheel by itself. So the differential looks ahead: it knows what torque would bring each wheel
//! to any speed in this step, and shares out the engine's so that they would turn alike, as far as it may.

use std::f32::consts::TAU;

use impetus_geometry::D3;

use super::grip::CRAWL;
use crate::joint::{Engine, Patch, Tyre, Vehicle};

const RPM: f32 = 60.0 / TAU;
/// The shares of the range of rpm at which it shifts up, with no throttle and with all. The rest is room for slip.
const UPSHIFT: [f32; 2] = [0.4, 0.83];
/// It shifts down if the lower gear would be below this share of that, so that it does not hunt.
const DOWNSHIFT: f32 = 0.8;
/// Seconds.
const SHIFT_WAIT: f32 = 0.4;
/// The share of full throttle by which a differential's clutch is pressed even with none.
const PRELOAD: f32 = 0.1;
/// The slip that anti-lock brakes allow, against that of the peak. The car slows within the step, and so does its slip.
const BRAKED_SLIP: f32 = 1.1;
const MIN_CONTROLLED_SLIP: f32 = 0.02;
/// The angle of slip at which the tail begins to count as sliding, against that of the peak. At twice that it is caught
/// with all there is.
const TAIL_SLIDE: f32 = 1.6;
const MIN_TAIL_SLIDE: f32 = 0.1;
const HALVINGS: usize = 8;

/// One wheel. Speeds and impulses are those at its rim.
pub(super) struct Shaft<'a> {
    tyre: &'a Tyre,
    mass: f32,
    speed: f32,
    /// The speed of the ground beneath, if it touches.
    pub road: Option<f32>,
    pub slip_angle: f32,
    /// The ground took `push` in the last step, as it does at `gripping_speed`. It takes `road_mass` more for each
    /// unit of speed beyond that, up to `most_push`.
    pub push: f32,
    pub gripping_speed: f32,
    pub road_mass: f32,
    pub most_push: f32,
    /// What cornering leaves of that.
    pub traction: f32,
    pub brake: f32,
    braked_slip: f32,
    /// An angular impulse.
    drive: f32,
    is_powered: bool,
}

impl<'a> Shaft<'a> {
    pub fn free(tyre: &'a Tyre, mass: f32, speed: f32) -> Self {
        let (push, gripping_speed, road_mass, most_push, traction, brake, drive) = Default::default();
        let (road, slip_angle, braked_slip, is_powered) = (None, 0.0, 1.0, false);
        Self {
            tyre,
            mass,
            speed,
            road,
            slip_angle,
            push,
            gripping_speed,
            road_mass,
            most_push,
            traction,
            brake,
            braked_slip,
            drive,
            is_powered,
        }
    }

    pub fn turn(&self, patch: &mut Patch<D3>) {
        patch.free_speed = self.speed + self.drive / (self.tyre.radius * self.mass);
        (patch.brake, patch.braked_slip) = (self.brake, self.braked_slip);
        patch.keeps_awake |= self.is_powered;
    }

    fn is_under_way(&self) -> bool {
        self.road.is_some_and(|road| road.abs() > 2.0 * CRAWL)
    }

    fn spin(&self) -> f32 {
        self.speed / self.tyre.radius
    }

    /// The angular impulse that would leave it with a spin.
    fn need(&self, spin: f32) -> f32 {
        let speed = spin * self.tyre.radius;
        let push = (self.push + (speed - self.gripping_speed) * self.road_mass)
            .max(-self.most_push)
            .min(self.most_push);
        (self.mass * (speed - self.speed) + push + self.brake.copysign(spin)) * self.tyre.radius
    }

    /// The most angular impulse, in the direction `sense`, that leaves it at the peak of its grip.
    fn allowance(&self, sense: f32) -> f32 {
        let Some(road) = self.road else { return f32::INFINITY };
        let slip = self.tyre.forward_grip.peak()[0].max(MIN_CONTROLLED_SLIP) * road.abs().max(CRAWL);
        (self.traction + self.brake + self.mass * (slip + sense * (road - self.speed))).max(0.0)
            * self.tyre.radius
    }
}

/// Negative in reverse.
fn ratio_of(vehicle: &Vehicle, gear: i32) -> f32 {
    let own = match gear {
        ..0 => -vehicle.reverse_ratio,
        0 => 0.0,
        _ => vehicle.gear_ratios[gear as usize - 1],
    };
    own * vehicle.final_ratio
}

fn mean(values: impl Iterator<Item = f32>) -> Option<f32> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

pub(super) fn drive(vehicle: &Vehicle, engine: &mut Engine, shafts: &mut [Shaft], dt: f32) {
    engine.controls.gear = engine.controls.gear.min(vehicle.gear_count());
    engine.wait = (engine.wait - dt).max(0.0);
    if vehicle.is_automatic {
        shift(vehicle, engine, shafts);
    }
    // A throttle that asks for the other direction than the gear's brakes. With a manual reverse, either sign drives.
    let (controls, ratio) = (engine.controls, ratio_of(vehicle, engine.controls.gear));
    let is_opposed = controls.throttle * ratio < 0.0 && (vehicle.is_automatic || ratio > 0.0);
    let [throttle, pedal] = if is_opposed {
        [0.0, controls.brake.max(controls.throttle.abs())]
    } else {
        [controls.throttle.abs(), controls.brake]
    };
    let is_steadied = vehicle.has_traction_control && controls.handbrake == 0.0 && ratio >= 0.0;
    let slide = if is_steadied { tail_slide(shafts) } else { 0.0 };
    shafts.iter_mut().for_each(|shaft| brake(vehicle, shaft, [pedal, controls.handbrake, slide], dt));

    let mut driven = smallvec::SmallVec::<[&mut Shaft; 4]>::from_iter(
        shafts.iter_mut().filter(|shaft| shaft.tyre.is_driven),
    );
    let (spin, range) =
        (mean(driven.iter().map(|shaft| shaft.spin())), (vehicle.max_rpm - vehicle.min_rpm).max(0.0));
    // The clutch slips below the least rpm. With nothing to turn, the engine follows the throttle.
    let turning =
        spin.filter(|_| ratio != 0.0).map(|spin| (spin * ratio * RPM - vehicle.min_rpm).max(0.0).min(range));
    engine.rpm = vehicle.min_rpm + turning.unwrap_or(throttle * range);
    let Some(spin) = spin else { return };
    let curve =
        vehicle.torque_curve.at(if range > 0.0 { (engine.rpm - vehicle.min_rpm) / range } else { 0.0 });
    let (sense, per_ratio) = (1.0_f32.copysign(ratio), vehicle.max_torque * curve * dt / driven.len() as f32);
    let clutch = (1.0 - slide.abs()) * vehicle.limited_slip / (1.0 - vehicle.limited_slip).max(1e-4);
    let bias = clutch * per_ratio * (throttle * ratio.abs()).max(PRELOAD * ratio_of(vehicle, 1));

    // Each wheel's even share, as far as the limiter and the traction control allow.
    let mut even = throttle * per_ratio * ratio.abs();
    let allowance =
        |shaft: &Shaft| if vehicle.has_traction_control { shaft.allowance(sense) } else { f32::INFINITY };
    if even > 0.0 {
        let headroom = vehicle.max_rpm / (RPM * ratio) - spin;
        let limited =
            mean(driven.iter().map(|shaft| sense * shaft.need(shaft.spin() + headroom))).unwrap_or(0.0);
        even =
            driven.iter().fold(even.min(limited.max(0.0)), |even, shaft| even.min(allowance(shaft) + bias));
        even = even.min(mean(driven.iter().map(|shaft| allowance(shaft).min(even + bias))).unwrap_or(0.0));
        even *= 1.0 - slide.abs();
        driven.iter_mut().for_each(|shaft| shaft.is_powered = true);
    }
    let bounds = |shaft: &Shaft| {
        let most = if even > 0.0 { allowance(shaft).min(even + bias) } else { bias };
        let [a, b] = [sense * (even - bias).min(most), sense * most];
        [a.min(b), a.max(b)]
    };
    divide(&mut driven, sense * even, bounds);
}

/// How badly the tail slides, from −1 to 1, where positive is to the left.
fn tail_slide(shafts: &[Shaft]) -> f32 {
    let steers = shafts.iter().any(|shaft| shaft.tyre.max_steering > 0.0);
    let is_tail = |shaft: &&Shaft| steers && shaft.tyre.max_steering == 0.0 && shaft.is_under_way();
    let slide = |shaft: &Shaft| {
        let onset = (TAIL_SLIDE * shaft.tyre.side_grip.peak()[0]).max(MIN_TAIL_SLIDE);
        (shaft.slip_angle.abs() / onset - 1.0).clamp(0.0, 1.0).copysign(shaft.slip_angle)
    };
    mean(shafts.iter().filter(is_tail).map(slide)).unwrap_or(0.0)
}

/// The foot brake, the handbrake and the anti-lock. A sliding tail is caught by the front wheel on its side.
fn brake(vehicle: &Vehicle, shaft: &mut Shaft, [pedal, handbrake, slide]: [f32; 3], dt: f32) {
    let tyre = shaft.tyre;
    let catching = if tyre.max_steering > 0.0 && tyre.position.x * slide > 0.0 { slide.abs() } else { 0.0 };
    let share = |share: f32, torque: f32| share * torque.min(crate::MAX_MAGNITUDE) * dt / tyre.radius;
    let hand = share(handbrake, tyre.handbrake_torque);
    shaft.brake += share(pedal.max(catching), tyre.brake_torque) + hand;
    if vehicle.has_anti_lock && hand == 0.0 && shaft.is_under_way() {
        shaft.braked_slip =
            (BRAKED_SLIP * tyre.forward_grip.peak()[0]).clamp(MIN_CONTROLLED_SLIP, 1.0).max(catching);
    }
}

/// Gives each wheel what would bring it to one spin, within its bounds, and so that their mean is `even`.
fn divide(driven: &mut [&mut Shaft], even: f32, bounds: impl Fn(&Shaft) -> [f32; 2]) {
    let bounds = smallvec::SmallVec::<[[f32; 2]; 4]>::from_iter(driven.iter().map(|shaft| bounds(shaft)));
    let share = |shaft: &Shaft, [least, most]: [f32; 2], spin: f32| shaft.need(spin).max(least).min(most);
    let excess = |spin: f32| {
        driven.iter().zip(&bounds).map(|(shaft, &own)| share(shaft, own, spin) - even).sum::<f32>()
    };
    // Beyond these, every wheel needs more than its even share, or every one less.
    let reach =
        |shaft: &Shaft| (even.abs() / shaft.tyre.radius + shaft.most_push) / (shaft.mass * shaft.tyre.radius);
    let low = driven.iter().map(|shaft| shaft.spin() - reach(shaft)).fold(-f32::MIN_POSITIVE, f32::min);
    let high = driven.iter().map(|shaft| shaft.spin() + reach(shaft)).fold(f32::MIN_POSITIVE, f32::max);
    let mut ends = [low, high].map(|spin| (spin, excess(spin)));
    for _ in 0..HALVINGS {
        let middle = 0.5 * (ends[0].0 + ends[1].0);
        let found = excess(middle);
        ends[usize::from(found > 0.0)] = (middle, found);
    }
    let [(low, under), (high, over)] = ends;
    let blend = if over > under { (under / (under - over)).clamp(0.0, 1.0) } else { 0.0 };
    for (shaft, &own) in driven.iter_mut().zip(&bounds) {
        shaft.drive = share(shaft, own, low) * (1.0 - blend) + share(shaft, own, high) * blend;
    }
}

/// By the speed of the road, so that a wheel that spins changes nothing. Neutral stays.
fn shift(vehicle: &Vehicle, engine: &mut Engine, shafts: &[Shaft]) {
    let (throttle, gear, top) = (engine.controls.throttle, &mut engine.controls.gear, vehicle.gear_count());
    let Some(speed) = mean(shafts.iter().filter_map(|shaft| shaft.road)).filter(|_| *gear != 0) else {
        return;
    };
    if throttle * (*gear as f32) < 0.0 && speed * throttle.signum() > -CRAWL {
        *gear = if throttle < 0.0 { -1 } else { top.min(1) };
    }
    let radius = mean(shafts.iter().filter(|shaft| shaft.tyre.is_driven).map(|shaft| shaft.tyre.radius));
    let Some(radius) = radius.filter(|_| *gear > 0 && engine.wait == 0.0) else { return };
    let rpm_in = |gear: i32| speed / radius * ratio_of(vehicle, gear) * RPM;
    let share = UPSHIFT[0] + (UPSHIFT[1] - UPSHIFT[0]) * throttle.max(0.0);
    let (before, highest) = (*gear, vehicle.min_rpm + (vehicle.max_rpm - vehicle.min_rpm) * share);
    while *gear < top && rpm_in(*gear) > highest {
        *gear += 1;
    }
    while *gear > 1 && rpm_in(*gear - 1) < DOWNSHIFT * highest {
        *gear -= 1;
    }
    if *gear != before {
        engine.wait = SHIFT_WAIT;
    }
}
