//! The arithmetic of joints that differs between the dimensions.

use impetus_base::{Isa, Lanes};

use super::{Kernels, Masses, WideLinear};

/// An angle between two frames, and its rate for a unit of relative spin about each world axis.
pub type Angle<D, I> = (Lanes<I>, <D as Kernels>::Angulars<I>);

/// How a turn in space is split into three angles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Angles {
    /// A twist about x, and the swing of x about y and about z.
    SwingTwist,
    /// A twist about x, and the whole swing of x. The third axis is unused.
    Cone,
    /// The parts of the shortest turn, about the second frame's axes. No pose is singular, but it does
    /// not suit limits.
    Shortest,
}

/// What joints need of a dimension. An array has room for three axes, and 2D leaves the rest zero.
pub trait JointKernels: Kernels {
    /// How many ways a body can turn.
    const TURNS: usize;

    type Rotations<I: Isa>: WideLinear<I>;

    fn wide_turn<I: Isa>(turn: Self::Angulars<I>) -> Self::Rotations<I>;
    fn wide_compose<I: Isa>(outer: Self::Rotations<I>, inner: Self::Rotations<I>) -> Self::Rotations<I>;
    fn wide_rotate<I: Isa>(rotation: Self::Rotations<I>, vector: Self::Vectors<I>) -> Self::Vectors<I>;
    fn wide_axes<I: Isa>(rotation: Self::Rotations<I>) -> [Self::Vectors<I>; 3];
    fn wide_angles<I: Isa>(frames: &[Self::Rotations<I>; 2], form: Angles) -> [Angle<Self, I>; 3];

    /// How fast two anchors part after a unit impulse between them along each world axis.
    fn point_response<I: Isa>(
        masses: &Masses<Self, I>,
        arms: &[Self::Vectors<I>; 2],
    ) -> [Self::Vectors<I>; 3];
}
