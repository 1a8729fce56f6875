//! A contact or a joint, as the plan sees it.

use crate::contact::{ContactManifold, PairId, Touch};
use crate::joint::JointHeader;
use crate::{JointId, Mechanics};

/// Colours that constraints keep from step to step: one bit each in a body's mask. A body with more
/// constraints than that gets further colours, which are chosen anew in each step.
pub(super) const KEPT_COLOURS: u32 = u64::BITS;
/// Within a colour, contacts are grouped by number of points, so that balls don't pay for four, and
/// joints by their parts.
pub(super) const KINDS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Constraint {
    /// Body ids at first, and slots once planned. The first is rigid.
    pub bodies: [u32; 2],
    /// The pair, and the contact within it. Or the joint, and which of its ends comes first here.
    pub source: u32,
    pub index: u32,
    pub colour: u32,
    pub kind: u8,
    /// Whether it is a contact whose surfaces had not met before this step.
    pub was_apart: bool,
}

impl Constraint {
    /// In place of the id of a body that is not rigid and stands still.
    pub const GROUND: u32 = u32::MAX;
    pub(super) const NO_COLOUR: u32 = u32::MAX;
    /// Fills the last batch of a colour.
    pub const EMPTY: Self =
        Self { bodies: [0; 2], source: u32::MAX, index: 0, colour: 0, kind: 0, was_apart: false };

    #[inline]
    pub fn contact<D: Mechanics>(
        pair: PairId,
        index: usize,
        contact: &ContactManifold<D>,
        bodies: [u32; 2],
    ) -> Self {
        Self {
            bodies,
            source: pair.0,
            index: index as u32,
            colour: Self::from_kept(contact.colour),
            kind: contact.point_count.clamp(1, 3) - 1,
            was_apart: contact.touch == Touch::Apart,
        }
    }

    #[inline]
    pub fn joint(id: JointId, header: &JointHeader, bodies: [u32; 2]) -> Self {
        let index = u32::from(header.bodies[1].0 == bodies[0]);
        Self {
            bodies,
            source: id.0,
            index,
            colour: Self::from_kept(header.colour),
            kind: header.parts.kind(),
            was_apart: false,
        }
    }

    #[inline]
    fn from_kept(colour: u8) -> u32 {
        if u32::from(colour) < KEPT_COLOURS { colour.into() } else { Self::NO_COLOUR }
    }

    /// The colour to keep for the next step.
    #[inline]
    pub fn kept_colour(&self) -> u8 {
        self.colour.min(u32::from(u8::MAX)) as u8
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.source == Self::EMPTY.source
    }
}
