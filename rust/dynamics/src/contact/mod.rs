//! Contacts, from the pair of bodies to the report.

mod collide;
mod crowds;
mod flat_spot;
mod ghosts;
mod jams;
mod linking;
mod manifold;
mod narrow_phase;
mod nesting;
mod one_way;
mod pair;
mod report;
mod saved;

pub(crate) use crowds::Crowds;
pub(crate) use jams::Jams;
pub(crate) use linking::NewPair;
pub(crate) use manifold::{ContactManifold, Touch};
pub(crate) use narrow_phase::NarrowPhaseOutput;
pub(crate) use one_way::OneWayRule;
pub(crate) use pair::{ContactPair, Contacts, Edge, PairId, interaction};
pub use report::ReportedContact;
pub(crate) use saved::SavedContacts;
