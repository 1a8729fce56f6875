//! The calls on the joints that Impetus adds.

use impetus_dynamics::{Controls, Mechanism, Profile, Pulley, Rope, Tyre, Vehicle, Weld, Wheel};
use impetus_server::{Handle, Kind};

use super::calls::ends;
use super::dice::Dice;
use super::dimensions::Fuzzed;
use super::rig::{Result, Rig};

fn design<D: Fuzzed>(dice: &mut Dice) -> Mechanism<D> {
    let (frequency, damping_ratio) =
        (if dice.flag() { dice.between(0.0, 10.0) } else { 0.0 }, dice.between(0.0, 2.0));
    match dice.pick(&["weld", "rope", "wheel", "wheel", "pulley", "gear", "gear", "tyre", "tyre", "vehicle"])
    {
        "weld" => Mechanism::Weld(Weld { frames: [dice.pose(), dice.pose()], frequency, damping_ratio }),
        "rope" => Mechanism::Rope(Rope {
            anchors: [dice.signed(1.0), dice.signed(1.0)],
            min_length: dice.between(0.0, 1.0),
            max_length: dice.between(0.0, 4.0),
            rest_length: dice.between(0.0, 2.0),
            frequency,
            damping_ratio,
            reel_speed: dice.signed(2.0),
            max_reel_force: dice.between(0.0, 100.0),
        }),
        "wheel" => Mechanism::Wheel(Wheel {
            frames: [dice.pose(), dice.pose()],
            frequency,
            damping_ratio,
            travel: dice.between(0.0, 1.0),
            motor_speed: dice.signed(50.0),
            max_motor_torque: dice.between(0.0, 100.0),
            steering: dice.signed(1.0),
        }),
        "pulley" => Mechanism::Pulley(Pulley {
            anchors: [dice.signed(1.0), dice.signed(1.0)],
            pivots: [dice.signed(4.0), dice.signed(4.0)],
            ratio: dice.between(0.1, 4.0),
            length: dice.between(0.0, 16.0),
        }),
        "tyre" => Mechanism::Tyre(Tyre {
            position: dice.signed(1.5),
            radius: dice.between(0.1, 2.0),
            width: dice.between(0.0, 1.0),
            travel: dice.between(0.0, 1.0),
            frequency,
            damping_ratio,
            is_driven: dice.flag(),
            max_steering: dice.signed(1.0),
            brake_torque: dice.between(0.0, 100.0),
            handbrake_torque: dice.between(0.0, 100.0),
            grip: dice.between(0.0, 2.0),
            forward_grip: if dice.flag() { Profile::forward_grip() } else { Profile::LEVEL },
            side_grip: Profile::side_grip(dice.flag()),
        }),
        "vehicle" => Mechanism::Vehicle(Vehicle {
            controls: Controls {
                throttle: dice.signed(1.0),
                brake: dice.pick(&[0.0, 1.0]),
                handbrake: dice.pick(&[0.0, 1.0]),
                steering: dice.signed(1.0),
                gear: dice.pick(&[-1, 0, 1, 2, 24]),
            },
            max_torque: dice.between(0.0, 400.0),
            torque_curve: Profile::LEVEL,
            min_rpm: dice.between(0.0, 2000.0),
            max_rpm: dice.between(0.0, 8000.0),
            gear_ratios: std::array::from_fn(|gear| if gear < 3 { dice.between(0.0, 3.0) } else { 0.0 }),
            reverse_ratio: dice.between(0.0, 3.0),
            final_ratio: dice.between(0.0, 4.0),
            is_automatic: dice.flag(),
            limited_slip: dice.pick(&[0.0, 0.3, 1.0]),
            anti_roll: dice.between(0.0, 1.0),
            has_anti_lock: dice.flag(),
            has_traction_control: dice.flag(),
        }),
        _ => Mechanism::Gear { ratio: dice.signed::<f32>(4.0).into() },
    }
}

pub fn set_mechanism<D: Fuzzed>(rig: &mut Rig<D>, dice: &mut Dice) -> Result {
    let (mut joint, mechanism) = (rig.handle(dice, Kind::Joint), design(dice));
    if dice.flag() && rig.server.set_mechanism(joint, mechanism).is_ok() {
        assert!(!rig.server.mechanism_position(joint)?.is_nan(), "a joint's position is a number");
        return Ok(());
    }
    if dice.flag() {
        joint = rig.server.create_joint();
        rig.remember(dice, joint);
    }
    let ends = match mechanism {
        Mechanism::Gear { .. } => [0; 2].map(|_| rig.handle(dice, Kind::Joint)),
        Mechanism::Tyre(_) | Mechanism::Vehicle(_) => [Handle::NONE, rig.handle(dice, Kind::Body)],
        _ => ends(rig, dice),
    };
    Ok(rig.server.make_mechanism(joint, ends, mechanism)?)
}
