//! Contacts, from the pair of bodies to the report.

mod collide;
mod manifold;
mod narrow_phase;
mod pair;
mod report;

pub(crate) use manifold::{Contact, Touch};
pub(crate) use narrow_phase::Findings;
pub(crate) use pair::{Edge, Pair, PairId, Pairs, interaction};
pub use report::ReportedContact;
