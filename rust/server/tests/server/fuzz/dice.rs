//! Random arguments: mostly what a game would pass, and sometimes anything but.

use std::fmt::{Debug, Write};

use impetus_geometry::{Dimension, Linear, Pose, Rotation, Transform};

use super::dimensions::Fuzzed;

const ODD_NUMBERS: [f32; 18] = [
    f32::NAN,
    f32::INFINITY,
    f32::MAX,
    1e30,
    1e18,
    1e12,
    1e9,
    9e8,
    1e6,
    1e4,
    300.0,
    1.0,
    0.0,
    1e-3,
    2e-6,
    1e-9,
    1e-20,
    1e-42,
];

pub struct Dice {
    rng: fastrand::Rng,
    /// The share of arguments that are odd.
    hostility: f32,
    /// Every argument so far, if they are being kept.
    pub notes: Option<String>,
}

impl Dice {
    pub fn new(seed: u64, hostility: f32, keeps_notes: bool) -> Self {
        Self { rng: fastrand::Rng::with_seed(seed), hostility, notes: keeps_notes.then(String::new) }
    }

    pub fn note<T: Debug>(&mut self, value: T) -> T {
        if let Some(notes) = &mut self.notes {
            write!(notes, " {value:?}").unwrap();
        }
        value
    }

    pub fn is_odd(&mut self) -> bool {
        self.rng.f32() < self.hostility
    }

    /// It leaves no note.
    pub fn below(&mut self, end: usize) -> usize {
        self.rng.usize(..end)
    }

    pub fn bits(&mut self) -> u64 {
        self.rng.u64(..)
    }

    pub fn pick<T: Copy + Debug>(&mut self, choices: &[T]) -> T {
        let choice = choices[self.below(choices.len())];
        self.note(choice)
    }

    pub fn flag(&mut self) -> bool {
        self.pick(&[false, true])
    }

    pub fn index(&mut self, end: usize) -> usize {
        let index = if self.is_odd() { [end, 1 << 31, usize::MAX][self.below(3)] } else { self.below(end) };
        self.note(index)
    }

    /// Half of the ordinary values are round, so that shapes touch exactly and points coincide.
    fn draw<T: Linear>(&mut self, low: f32, high: f32, odd: bool) -> T {
        let (mut value, round) = (T::ZERO, self.rng.bool());
        let (all_odd, mut number) = (value.components().len() == 1 || self.rng.bool(), self.odd_number());
        for component in value.components_mut() {
            let share = if round { self.below(9) as f32 / 8.0 } else { self.rng.f32() };
            *component =
                if odd && (all_odd || self.rng.bool()) { number } else { low + (high - low) * share };
            if self.below(3) == 0 {
                number = self.odd_number();
            }
        }
        value
    }

    fn odd_number(&mut self) -> f32 {
        ODD_NUMBERS[self.below(ODD_NUMBERS.len())] * if self.below(4) == 0 { -1.0 } else { 1.0 }
    }

    /// A number or a vector.
    pub fn between<T: Linear>(&mut self, low: f32, high: f32) -> T {
        let odd = self.is_odd();
        let value = self.draw(low, high, odd);
        self.note(value)
    }

    pub fn signed<T: Linear>(&mut self, most: f32) -> T {
        self.between(-most, most)
    }

    /// Up to `most` values, in `group`s unless it is odd.
    pub fn list<T: Linear>(&mut self, group: usize, most: usize) -> Vec<T> {
        let count = if self.is_odd() { self.below(most) } else { group * (1 + self.below(most / group)) };
        let hostile = self.is_odd();
        let mut values = Vec::new();
        for _ in 0..count {
            let odd = hostile && self.below(4) == 0;
            values.push(self.draw(-2.0, 2.0, odd));
        }
        self.note(values)
    }

    /// The host checks the transform that a pose comes from, so only its position may be odd.
    pub fn pose<D: Dimension>(&mut self) -> Pose<D> {
        let turn = if self.rng.bool() { D::Angular::ZERO } else { self.draw(-3.2, 3.2, false) };
        Pose::new(self.signed(2.0), D::Rotation::from_turn(self.note(turn)))
    }

    pub fn transform<D: Fuzzed>(&mut self) -> Transform<D> {
        let mut transform = Transform::from(self.pose::<D>());
        if self.below(4) == 0 {
            let (scale, shear) =
                (self.between(0.5, 2.5), if self.below(4) == 0 { self.signed(1.0) } else { 0.0 });
            transform.basis = transform.basis * D::stretch(scale, shear);
        }
        transform
    }
}
