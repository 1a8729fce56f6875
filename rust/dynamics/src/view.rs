//! What a feature may read of the world.

use crate::body::Bodies;
use crate::broad_phase::BroadPhase;
use crate::contact::Contacts;
use crate::core::{Mechanics, Settings};
use crate::graph::ConstraintGraph;

#[derive(Clone, Copy)]
pub(crate) struct View<'a, D: Mechanics> {
    pub settings: &'a Settings<D>,
    pub bodies: &'a Bodies<D>,
    pub broad_phase: &'a BroadPhase<D>,
    pub contacts: &'a Contacts<D>,
    pub graph: &'a ConstraintGraph,
    /// The number of the running or the last step, from one.
    pub step: u64,
}
