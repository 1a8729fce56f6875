//! The same few operations on each engine. Nothing sleeps, and every friction and mass is one.

#[cfg(feature = "box")]
mod box2d;
#[cfg(feature = "box")]
mod box3d;
mod impetus;
mod rapier;

#[cfg(feature = "box")]
pub use {box2d::Box2D, box3d::Box3D};

pub use self::impetus::Impetus;
pub use self::rapier::{Rapier2, Rapier3};
use crate::layout::Scene;

/// As the manuals of Box2D and Box3D advise.
#[cfg(feature = "box")]
const SUBSTEPS: i32 = 4;

pub trait Engine: Send {
    const NAME: &str;

    fn new(scene: &Scene, threads: usize) -> Self;
    fn step(&mut self);
    /// Of the rigid bodies, to show that the engines did the same work.
    fn heights(&self) -> Vec<f32>;
}
