//! Bodies that spin fast, and whose moments of inertia differ.

use glam::{Quat, Vec3};
use impetus_dynamics::{Axis, BodyId, Joint, Mode, Twist};
use impetus_geometry::d3::Shape3;
use impetus_geometry::{D3, Pose};

use super::contraption::Contraption;
use super::{Dice, assert_law, ensure};

const G: f32 = 9.8;
const TILT: f32 = 0.3;

/// A cylinder at the origin, whose axis is tilted about z.
struct Rotor {
    scene: Contraption<D3>,
    id: BodyId,
    /// Of inertia, about its axis.
    moment: f32,
}

impl Rotor {
    /// `length` is in radii.
    fn new(dt: f32, gravity: f32, [radius, length]: [f32; 2], tilt: f32) -> Self {
        let mut scene = Contraption::<D3>::empty(dt, gravity);
        let shape = Shape3::cylinder(radius, length * radius).unwrap();
        let id = scene.stage.add_turned(Mode::Rigid, &shape, [0.0; 3], tilt);
        scene.stage.body(id).set_mass(1.0).unwrap();
        scene.stage.forbid_sleep();
        scene.ids.push(id);
        Self { scene, id, moment: 0.5 * radius * radius }
    }

    /// From a coin to a drum.
    fn random(dice: &mut Dice, gravity: f32, tilt: f32) -> Self {
        Self::new(dice.time_step(), gravity, [dice.size(), dice.spread(0.05, 2.5)], tilt)
    }

    fn axis(&self) -> Vec3 {
        self.scene.stage.world.body(self.id).pose().rotation * Vec3::Y
    }

    /// `turn` is in radians a step. Returns the spin.
    fn spin_up(&mut self, about: Vec3, turn: f32) -> f32 {
        let spin = turn / self.scene.stage.dt;
        self.scene.stage.body(self.id).set_angular_velocity(about * spin).unwrap();
        spin
    }

    /// Returns the most by which the axis has left the angle `tilt` from the vertical.
    fn strays(&mut self, tilt: f32, steps: usize, mut before_step: impl FnMut(&mut Self)) -> f32 {
        let stray = |_| {
            before_step(self);
            self.scene.stage.run(1);
            (self.axis().angle_between(Vec3::Y) - tilt).abs()
        };
        (0..steps).map(stray).fold(0.0, f32::max)
    }
}

/// The axis circles the momentum, which is at most 5/3 as far from it as the spin is. At any speed.
#[test]
fn a_free_wobble_does_not_grow() {
    assert_law(40, |dice, _| {
        let (mut rotor, turn, wobble) = (Rotor::random(dice, 0.0, 0.0), dice.spread(0.02, 20.0), 0.03);
        rotor.spin_up(Vec3::new(wobble, 1.0, 0.0), turn);
        let (cone, strays) = (2.0 * wobble * 5.0 / 3.0, rotor.strays(0.0, 600, |_| ()));
        ensure(strays < 1.3 * cone, || format!("it strays by {strays} at {turn} a step"))
    });
}

/// The torque is that of a weight on the axis, which makes it precess at torque / (I ω sin tilt).
#[test]
fn a_torque_turns_a_gyroscope_sideways() {
    assert_law(40, |dice, _| {
        let (mut rotor, turn) = (Rotor::random(dice, 0.0, TILT), dice.between(0.2, 1.5));
        let spin = rotor.spin_up(rotor.axis(), turn);
        let (rate, energy) = (0.003 / rotor.scene.stage.dt, rotor.scene.kinetic_energy());
        let weight = rate * rotor.moment * spin;
        let strays = rotor.strays(TILT, 600, |rotor| {
            let torque = Twist::new(Vec3::ZERO, Vec3::Y.cross(rotor.axis()) * weight);
            rotor.scene.stage.body(rotor.id).apply_force(torque).unwrap();
        });
        let (way, kept) =
            (rotor.axis().z.atan2(-rotor.axis().x) / 1.8, rotor.scene.kinetic_energy() / energy);
        ensure(
            strays < 0.02 && (kept - 1.0).abs() < 0.005 && (way - 1.0).abs() < 0.05 + 0.15 * turn * turn,
            || format!("it strays by {strays}, keeps {kept} and goes {way} of its way at {turn} a step"),
        )
    });
}

#[test]
fn a_top_on_a_pin_stays_up() {
    assert_law(40, |dice, _| {
        let (dt, radius, turn) = (dice.time_step(), dice.size(), dice.between(0.2, 0.5));
        let arm = dice.between(0.2, 0.6) * radius;
        // So that it precesses by 0.003 in a step.
        let gravity = 0.003 * 0.5 * radius * radius * turn / (arm * dt * dt);
        let mut rotor = Rotor::new(dt, gravity, [radius, dice.spread(0.05, 1.0)], TILT);
        rotor.spin_up(rotor.axis(), turn);
        let frames = [rotor.axis(), Vec3::Y].map(|axis| Pose::at(axis * -arm));
        rotor.scene.stage.world.add_joint([None, Some(rotor.id)], Joint::pin(frames), 0).unwrap();
        let strays = rotor.strays(TILT, 600, |_| ());
        ensure(strays < 0.03, || format!("it strays by {strays} at {turn} a step"))
    });
}

/// Its bearings do no work.
#[test]
fn a_rotor_that_sits_askew_keeps_its_speed() {
    assert_law(40, |dice, _| {
        let skew = dice.between(0.0, 1.5);
        let (mut rotor, turn) = (Rotor::random(dice, 0.0, skew), dice.between(0.02, 0.17));
        let spin = rotor.spin_up(Vec3::X, turn);
        let frames = [Quat::IDENTITY, Quat::from_rotation_z(-skew)].map(|turn| Pose::new(Vec3::ZERO, turn));
        let hinge = Joint::hinge(frames, Axis::FREE);
        rotor.scene.stage.world.add_joint([None, Some(rotor.id)], hinge, 0).unwrap();
        let kept = rotor.scene.stage.run(300).body(rotor.id).velocity().angular.x / spin;
        ensure((kept - 1.0).abs() < 0.02, || format!("it keeps {kept} at {turn} a step"))
    });
}

/// A thin disc is stable from a speed of √(g r / 3).
#[test]
fn a_leaning_wheel_rolls_on() {
    assert_law(20, |dice, _| {
        let (dt, radius, lean) =
            (dice.time_step().min(1.0 / 60.0), dice.between(0.25, 1.0), dice.between(0.03, 0.2));
        let (tilt, speed) =
            (std::f32::consts::FRAC_PI_2 + lean, dice.between(3.0, 8.0) * (G * radius).sqrt());
        let mut rotor = Rotor::new(dt, G, [radius, 0.05], tilt);
        let (stage, drop) = (&mut rotor.scene.stage, radius * (lean.cos() + 0.025 * lean.sin()));
        stage.add(Mode::Static, &stage.cuboid([400.0, 2.0, 400.0]), [0.0, -1.0 - drop, 0.0]);
        stage.launch(rotor.id, [0.0, 0.0, speed]);
        rotor.spin_up(-rotor.axis(), speed / radius * dt);
        let strays = rotor.strays(tilt, rotor.scene.steps_in(5.0), |_| ());
        ensure(strays < 0.01 + 0.15 * lean, || {
            format!("it strays by {strays} from a lean of {lean} at {speed} m/s")
        })
    });
}
