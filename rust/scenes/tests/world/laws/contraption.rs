//! Random bodies and joints, and what can be measured of them.

use glam::{DVec3, Vec3};
use impetus_dynamics::{Angles, Axis, BodyId, Joint, Mechanism, Mode, Rope, Simulate, Wheel};
use impetus_geometry::{Linear, Pose, Rotation, Transform};
use impetus_scenes::Stage;

use super::Dice;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Box,
    Hull,
    /// Two boxes in the shape of an L.
    Compound,
    Ball,
    Capsule,
}

pub const FLAT_FORMS: &[Form] = &[Form::Box, Form::Box, Form::Hull, Form::Compound];
pub const FORMS: &[Form] = &[Form::Box, Form::Box, Form::Hull, Form::Compound, Form::Ball, Form::Capsule];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tie {
    None,
    Pin,
    Hinge,
    LimitedHinge,
    Weld,
    Slider,
    Cone,
    /// From centre to centre.
    Rope,
    Rod,
    /// With no spring.
    Wheel,
}

pub const JOINTS: &[Tie] = &[
    Tie::Pin,
    Tie::Pin,
    Tie::Hinge,
    Tie::LimitedHinge,
    Tie::Weld,
    Tie::Slider,
    Tie::Cone,
    Tie::Rope,
    Tie::Rod,
    Tie::Wheel,
];
pub const TIES: &[Tie] =
    &[Tie::None, Tie::None, Tie::Pin, Tie::Hinge, Tie::LimitedHinge, Tie::Weld, Tie::Slider, Tie::Cone];

#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub form: Form,
    pub size: Vec3,
    pub at: Vec3,
    pub mass: f32,
    pub friction: f32,
    pub bounce: f32,
    pub velocity: Vec3,
    pub spin: Vec3,
    /// To the part before it, at `anchor`. That of the first is to the world.
    pub tie: Tie,
    pub anchor: Vec3,
}

impl Part {
    /// Its mass is within `ratio` of any other's.
    pub fn random(dice: &mut Dice, forms: &[Form], size: f32, ratio: f32) -> Self {
        let (form, sides) = (dice.pick(forms), (Vec3::splat(0.7) + dice.vector(0.3)) * size);
        let size = match form {
            Form::Ball => Vec3::splat(sides.x),
            Form::Capsule => Vec3::new(0.5 * sides.x, 0.5 * (sides.x + sides.y), 0.5 * sides.x),
            _ => sides,
        };
        let (mass, friction, zero) = (dice.spread(1.0, ratio), dice.between(0.2, 1.0), Vec3::ZERO);
        Self {
            form,
            size,
            at: zero,
            mass,
            friction,
            bounce: 0.0,
            velocity: zero,
            spin: zero,
            tie: Tie::None,
            anchor: zero,
        }
    }

    /// In the plane x = 0.
    pub fn mirrored(self) -> Self {
        let flip = Vec3::new(-1.0, 1.0, 1.0);
        let (size, at, anchor) = (self.size * flip, self.at * flip, self.anchor * flip);
        Self { size, at, anchor, velocity: self.velocity * flip, spin: -self.spin * flip, ..self }
    }
}

/// Parts end to end from `start`, in a row or a column.
pub fn line(dice: &mut Dice, mut parts: Vec<Part>, ties: &[Tie], start: Vec3) -> Vec<Part> {
    let (along, mut end) = (dice.pick(&[Vec3::X, Vec3::Y]), start);
    for (index, part) in parts.iter_mut().enumerate() {
        let length = along * part.size.dot(along);
        (part.at, part.anchor, end) = (end + 0.5 * length, end, end + length);
        part.tie = if index == 0 { Tie::None } else { dice.pick(ties) };
    }
    parts
}

/// Two to eight parts in a line, which are thrown at the floor together. Also returns their size.
pub fn thrown(dice: &mut Dice, forms: &[Form], most: usize) -> (Vec<Part>, f32) {
    let (size, ratio) = (dice.size(), dice.pick(&[3.0, 30.0, 1000.0]));
    let parts = Vec::from_iter((0..dice.count(2, 8)).map(|_| Part::random(dice, forms, size, ratio)));
    let start = Vec3::new(0.0, dice.between(1.0, 4.0) * size, 0.0);
    let velocity = (dice.vector(2.0) - Vec3::Y * 2.0) * size.sqrt();
    let parts = line(dice, parts, TIES, start).into_iter().take(most);
    (parts.map(|part| Part { velocity, ..part }).collect(), size)
}

pub struct Contraption<D: Simulate> {
    pub stage: Stage<D>,
    pub ids: Vec<BodyId>,
}

impl<D: Simulate> Contraption<D> {
    /// In 2D a metre is 100 pixels.
    pub fn empty(dt: f32, gravity: f32) -> Self {
        let mut stage = if D::AXES == 2 { Stage::<D>::in_pixels(100.0) } else { Stage::new() };
        let mut settings = *stage.world.settings();
        settings.environment.gravity = stage.vector([0.0, -gravity, 0.0]);
        stage.world.set_settings(settings).unwrap();
        stage.dt = dt;
        Self { stage, ids: Vec::new() }
    }

    pub fn add_floor(&mut self, size: f32) {
        let slab = self.stage.cuboid([400.0 * size, 2.0 * size, 400.0 * size]);
        self.stage.add(Mode::Static, &slab, [0.0, -size, 0.0]);
    }

    pub fn add(&mut self, parts: &[Part]) {
        for (index, part) in parts.iter().enumerate() {
            let id = self.add_body(part);
            let before = index.checked_sub(1).map(|index| (self.ids[self.ids.len() - 1], parts[index].at));
            self.join(before, id, part);
            self.ids.push(id);
        }
    }

    fn add_body(&mut self, part: &Part) -> BodyId {
        let (stage, size) = (&mut self.stage, part.size);
        let corner = |signs: [f32; 3]| (Vec3::from(signs) * size * 0.5).into();
        let block = |share: Vec3, at: Vec3| (stage.cuboid((size * share).into()), at * size);
        let shapes = match part.form {
            Form::Box => vec![block(Vec3::ONE, Vec3::ZERO)],
            Form::Compound => vec![
                block(Vec3::new(1.0, 0.5, 1.0), Vec3::new(0.0, -0.25, 0.0)),
                block(Vec3::new(0.5, 0.5, 1.0), Vec3::new(-0.25, 0.25, 0.0)),
            ],
            Form::Hull => {
                let outline = [[-1.0, -1.0], [0.8, -1.0], [1.0, 0.2], [0.3, 1.0], [-0.7, 0.8]];
                let points =
                    outline.into_iter().flat_map(|[x, y]| [corner([x, y, -1.0]), corner([x, y, 0.8])]);
                vec![(stage.hull(points), Vec3::ZERO)]
            }
            Form::Ball => vec![(stage.ball(0.5 * size.y), Vec3::ZERO)],
            Form::Capsule => vec![(stage.capsule(0.5 * size.z, size.y), Vec3::ZERO)],
        };
        let id = stage.add_shapeless(Mode::Rigid);
        for (shape, at) in shapes {
            let transform = stage.transform(at.into(), 0.0);
            stage.body(id).add_shape(shape, 0, transform, false).unwrap();
        }
        let (transform, spin): (Transform<D>, _) =
            (stage.transform(part.at.into(), 0.0), stage.spin(part.spin.into()));
        stage.launch(id, part.velocity.into());
        let mut body = stage.body(id);
        body.set_transform(&transform).unwrap();
        body.set_mass(part.mass)
            .and(body.set_friction(part.friction))
            .and(body.set_bounce(part.bounce))
            .unwrap();
        body.set_angular_velocity(spin).unwrap();
        id
    }

    fn join(&mut self, before: Option<(BodyId, Vec3)>, id: BodyId, part: &Part) {
        let frames: [Pose<D>; 2] = [before.map_or(Vec3::ZERO, |(_, at)| at), part.at]
            .map(|at| Pose::at(self.stage.vector((part.anchor - at).into())));
        // A hinge turns about its frames' x, which this lays along z. In 2D it is no turn.
        let upright = D::Rotation::from_turn(self.stage.spin([0.0, std::f32::consts::FRAC_PI_2, 0.0]));
        let (turned, reach) =
            (frames.map(|frame| Pose::new(frame.position, upright)), 0.3 * part.size.y * self.stage.scale);
        let joint = match part.tie {
            Tie::None => return,
            Tie::Rope | Tie::Rod | Tie::Wheel => {
                let top: D::Vector = before.map_or(frames[0].position, |_| D::Vector::ZERO);
                let length = (frames[0].position - top - frames[1].position).length();
                let mechanism = match part.tie {
                    Tie::Wheel => Mechanism::Wheel(Wheel { travel: reach, ..Wheel::free(frames) }),
                    Tie::Rod => Mechanism::Rope(Rope {
                        min_length: length,
                        ..Rope::new([top, D::Vector::ZERO], length)
                    }),
                    _ => Mechanism::Rope(Rope::new([top, D::Vector::ZERO], length)),
                };
                let ends = [before.map(|(id, _)| id), Some(id)];
                self.stage.world.add_mechanism(ends, (mechanism, false), 0).unwrap();
                return;
            }
            Tie::Pin => Joint::pin(frames),
            Tie::Hinge => Joint::hinge(turned, Axis::FREE),
            Tie::LimitedHinge => Joint::hinge(turned, Axis::between(-0.6, 0.6)),
            Tie::Weld => Joint::hinge(frames, Axis::LOCKED),
            Tie::Slider => Joint {
                linear: [Axis::between(-reach, reach), Axis::LOCKED, Axis::LOCKED],
                ..Joint::hinge(frames, Axis::LOCKED)
            },
            Tie::Cone => Joint {
                angles: Angles::Cone,
                angular: [Axis::between(-0.5, 0.5), Axis::between(-1.0, 1.0), Axis::FREE],
                ..Joint::pin(frames)
            },
        };
        self.stage.world.add_joint([before.map(|(id, _)| id), Some(id)], joint, 0).unwrap();
    }

    /// The locks of a side view, which leave a body in the plane of x and y.
    pub fn lock_to_plane(&mut self) {
        for &id in self.ids.iter().filter(|_| D::AXES == 3) {
            [2, 3, 4].into_iter().for_each(|axis| self.stage.body(id).set_axis_lock(axis, true));
        }
    }

    pub fn steps_in(&self, seconds: f32) -> usize {
        (seconds / self.stage.dt).round() as usize
    }

    pub fn centres(&self) -> Vec<Vec3> {
        self.ids.iter().map(|&id| self.stage.describe(self.stage.world.body(id).centre_of_mass())).collect()
    }

    pub fn masses(&self) -> impl Iterator<Item = f64> {
        self.ids.iter().map(|&id| self.stage.world.body(id).params().mass.into())
    }

    /// The spin of a body, and its angular momentum about its centre.
    fn spin_of(&self, id: BodyId) -> [DVec3; 2] {
        let body = self.stage.world.body(id);
        let (spin, inertia) = (body.velocity().angular, body.inertia());
        let momentum = D::apply_inertia(inertia, spin) / (self.stage.scale * self.stage.scale);
        let axes = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| self.stage.spin(axis.into()));
        [spin, momentum].map(|value| DVec3::from_array(axes.map(|axis| axis.dot(value).into())))
    }

    pub fn kinetic_energy(&self) -> f64 {
        let of_body = |(&id, mass): (&BodyId, f64)| {
            let [spin, momentum] = self.spin_of(id);
            0.5 * (mass * self.stage.velocity(id).as_dvec3().length_squared() + spin.dot(momentum))
        };
        self.ids.iter().zip(self.masses()).map(of_body).sum()
    }

    /// The linear and the angular momentum, each with the sum of the sizes of its parts.
    pub fn momenta(&self) -> [(DVec3, f64); 2] {
        let mut sums = [(DVec3::ZERO, 0.0); 2];
        for ((&id, mass), centre) in self.ids.iter().zip(self.masses()).zip(self.centres()) {
            let (linear, [_, own]) = (self.stage.velocity(id).as_dvec3() * mass, self.spin_of(id));
            sums[0] = (sums[0].0 + linear, sums[0].1 + linear.length());
            let centre = centre.as_dvec3();
            sums[1] = (
                sums[1].0 + centre.cross(linear) + own,
                sums[1].1 + centre.length() * linear.length() + own.length(),
            );
        }
        sums
    }
}
