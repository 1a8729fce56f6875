//! Keeps the springs from turning the body that they are part of.
//!
//! Each spring pulls along the line that its points are about to reach, and the springs before it have moved those.
//! So the pulls Δ have a torque Σ r × m Δ, even at rest, and that would drive a taut ball like a motor. An inner
//! force does no work in a rigid turn, so each turn that the pins leave free is projected out of the pulls:
//!
//! ```text
//! Δ ← Δ − (I⁻¹ Σ r × Δ) × r
//! ```

use glam::{Mat3, Vec3};

use super::kernels::Slot;

/// The sine of an angle that counts as none.
const STRAIGHT: f32 = 1e-3;

/// How a whole soft body can turn.
#[derive(Clone, Copy)]
pub(super) enum Freedom {
    Loose,
    /// About its one pinned point.
    Pivot(usize),
    /// About the line through these pinned points, on which all others lie.
    Hinge([usize; 2]),
}

impl Freedom {
    /// `None` if the pins hold every turn.
    pub fn new(pinned: &[u32], positions: &[Vec3]) -> Option<Self> {
        let mut pins = pinned.iter().map(|&point| point as usize);
        let Some(first) = pins.next() else { return Some(Self::Loose) };
        let offset = |point: usize| positions[point] - positions[first];
        let further =
            |&a: &usize, &b: &usize| offset(a).length_squared().total_cmp(&offset(b).length_squared());
        let Some(last) = pins.clone().max_by(further).filter(|&last| offset(last) != Vec3::ZERO) else {
            return Some(Self::Pivot(first));
        };
        let line = offset(last);
        pins.all(|pin| offset(pin).cross(line).length() <= STRAIGHT * line.length_squared())
            .then_some(Self::Hinge([first, last]))
    }

    /// `positions` are those at which the substep began, and `unpulled` the moves before the springs.
    #[inline(always)]
    pub fn cancel_torque(self, positions: &[Slot], unpulled: &[Slot], moves: &mut [Slot]) {
        let pivot = match self {
            Self::Loose => positions.iter().map(|slot| slot.vector).sum::<Vec3>() / positions.len() as f32,
            Self::Pivot(pin) | Self::Hinge([pin, _]) => positions[pin].vector,
        };
        let (mut torque, mut squares, mut products) = (Vec3::ZERO, Vec3::ZERO, Vec3::ZERO);
        for ((position, before), after) in positions.iter().zip(unpulled).zip(&*moves) {
            let arm = position.vector - pivot;
            torque += arm.cross(after.vector - before.vector);
            squares += arm * arm;
            products += arm * Vec3::new(arm.y, arm.z, arm.x);
        }
        // The small excess keeps it invertible when all points lie on a line.
        let size = squares.element_sum();
        let (moments, Vec3 { x: xy, y: yz, z: zx }) =
            (1.0 + STRAIGHT * STRAIGHT - squares / size, -products / size);
        let inertia = Mat3::from_cols_array(&[moments.x, xy, zx, xy, moments.y, yz, zx, yz, moments.z]);
        let turn = if let Self::Hinge([_, last]) = self {
            let axis = positions[last].vector - pivot;
            axis * (axis.dot(torque) / axis.dot(inertia * axis))
        } else {
            inertia.inverse() * torque
        } / size;
        if turn.is_finite() {
            for (position, moved) in positions.iter().zip(moves).filter(|(_, moved)| moved.inverse_mass > 0.0)
            {
                moved.vector -= turn.cross(position.vector - pivot);
            }
        }
    }
}
