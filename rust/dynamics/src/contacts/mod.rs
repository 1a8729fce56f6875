//! Contacts, from the pair of bodies to the report.

mod manifold;
mod pair;
mod report;

pub(crate) use manifold::{Contact, Touch};
pub(crate) use pair::{Edge, Pair, PairId, Pairs, interaction};
pub use report::ReportedContact;
