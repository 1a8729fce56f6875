//! Contacts, from the pair of bodies to the report.

mod collide;
mod crowds;
mod flat_spot;
mod jams;
mod linking;
mod manifold;
mod narrow_phase;
mod nesting;
mod one_way;
mod pair;
mod report;
mod saved;
mod seams;

pub(crate) use crowds::Crowds;
pub(crate) use jams::Jams;
pub(crate) use linking::NewPair;
pub(crate) use manifold::{Contact, Touch};
pub(crate) use narrow_phase::Findings;
pub(crate) use one_way::Gate;
pub(crate) use pair::{Edge, Pair, PairId, Pairs, interaction};
pub use report::ReportedContact;
pub(crate) use saved::SavedContacts;
