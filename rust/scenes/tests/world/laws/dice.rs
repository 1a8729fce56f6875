//! Random values for scenes.

use glam::Vec3;

#[derive(Clone)]
pub struct Dice(fastrand::Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.0.f32()
    }

    /// Each decade is as likely as the next.
    pub fn spread(&mut self, low: f32, high: f32) -> f32 {
        low * (high / low).powf(self.0.f32())
    }

    pub fn count(&mut self, least: usize, most: usize) -> usize {
        self.0.usize(least..=most)
    }

    pub fn chance(&mut self, share: f32) -> bool {
        self.0.f32() < share
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())]
    }

    pub fn vector(&mut self, most: f32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.between(-most, most)))
    }

    /// Seconds, at 30 to 240 ticks a second.
    pub fn time_step(&mut self) -> f32 {
        1.0 / self.pick(&[30.0, 60.0, 60.0, 120.0, 240.0])
    }

    /// Metres, from 2 cm to 50 m.
    pub fn size(&mut self) -> f32 {
        if self.chance(0.5) { self.between(0.3, 1.0) } else { self.spread(0.02, 50.0) }
    }
}
