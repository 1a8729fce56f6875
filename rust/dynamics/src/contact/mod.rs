//! Contacts, from the pair of bodies to the report.

mod blow;
mod collide;
mod finish;
mod ghosts;
mod large_ball;
mod linking;
mod look_ahead;
mod manifold;
mod narrow_phase;
mod nesting;
mod one_way;
mod pair;
mod recycle;
mod report;
mod restore;
mod saved;
mod saved_manifolds;
mod seams;
mod wedges;

pub(crate) use blow::Blow;
pub(crate) use finish::Finish;
pub(crate) use manifold::{ContactManifold, Touch};
pub(crate) use narrow_phase::Scene;
pub(crate) use one_way::OneWayRule;
pub(crate) use pair::{ContactPair, Contacts, Edge, PairId, Ties};
pub use report::ReportedContact;
pub(crate) use saved::SavedContacts;
