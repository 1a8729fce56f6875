//! Things that break: the pieces that a body is cut into, and which of them a blow frees.
//!
//! Space is divided into the Voronoi cells of random sites, and both shapes and meshes are clipped by the
//! cells' planes. That happens in three dimensions and double precision; a 2D body lies in the plane z = 0.

mod cells;
mod cutting;
mod fill;
mod mesh;
mod pattern;
mod release;
mod round;
mod solid;
#[cfg(test)]
mod tests;

pub use cutting::{Cutting, MAX_PIECES};
pub use mesh::{Face, INNER, MAX_FACES, Mesh, Vertex};
pub use pattern::{Part, Pattern, Piece};
pub use release::{Blow, Hold, Release, Throw};
pub use round::Round;

/// Why a body cannot be cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CutError {
    #[error("piece_count is {0}, above the limit of {MAX_PIECES}")]
    TooManyPieces(usize),
    #[error("the body has no collision shape with an inside")]
    NoVolume,
    #[error("it has {0} faces, above the limit of {MAX_FACES}")]
    TooManyFaces(usize),
    #[error("it has a vertex that is not finite")]
    NotFinite,
    #[error("it is an open mesh, which has no inside")]
    Open,
}
