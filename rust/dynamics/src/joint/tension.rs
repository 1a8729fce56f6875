//! How hard a joint has pulled lately, which decides how much inertia it adds to its bodies.

/// A pull that grows more than this many times in a step has only just begun, as on a new joint.
const SUDDEN: f32 = 1000.0;
/// With its added inertia, a body swings about its anchor by a radian of phase in a step. The pull peaks twice in a
/// swing, so its peaks are π steps apart, or 4 once rounded up.
const RINGING_STEPS: f32 = 4.0;
/// A pull that only rings stays above this share of its peak. Below that, a jerk is over.
const TROUGH: f32 = 0.5;

/// The envelope of a joint's whole force, in the last step and in the one before.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tension {
    pub last: f32,
    pub earlier: f32,
}

impl Tension {
    /// Added inertia takes its spin with it as it goes, and takes more from the body as it returns. If it followed a
    /// pull that rings, it would be a brake.
    #[inline]
    pub fn followed_by(self, pull: f32) -> Self {
        let fading = self.last + (pull - self.last) * (1.0 / RINGING_STEPS);
        Self { last: if pull < fading { fading.min(pull / TROUGH) } else { pull }, earlier: self.last }
    }

    /// The part of the last pull whose added inertia has the body's spin already. If all of a growth had, that would
    /// pump a swing. With half of it, the energy stays as it is. A jerk gets ever less.
    #[inline]
    pub fn lasting(self) -> f32 {
        let Self { last, earlier } = self;
        let share = earlier / last;
        if (1.0 / SUDDEN..1.0).contains(&share) { earlier + 0.5 * share * (last - earlier) } else { last }
    }
}
