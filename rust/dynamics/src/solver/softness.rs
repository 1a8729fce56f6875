//! Springs as an impulse solver sees them.

/// A damped spring. A row's impulse is `mass_scale * (old impulse - mass * (speed + bias_rate * error))`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Softness {
    /// Share of the position error removed per second.
    pub bias_rate: f32,
    pub mass_scale: f32,
}

impl Softness {
    /// Implicit, so it is stable for any stiffness. `cycles` is the frequency times `substep`, in seconds.
    pub fn spring(cycles: f32, damping_ratio: f32, substep: f32) -> Self {
        let phase = std::f32::consts::TAU * cycles;
        let damping = 2.0 * damping_ratio + phase;
        let gain = phase * damping;
        Self { bias_rate: phase / (damping * substep), mass_scale: gain / (1.0 + gain) }
    }
}
