//! The strength of a hit, from the velocities before it.
//!
//! The solver's own impulse is a poor measure: it includes whatever rests on either body, and a hit that
//! straddles two steps splits it at random. So the hit is solved again for the two bodies alone.

use bytemuck::Zeroable;
use impetus_geometry::{Dimension, Linear, WorldPoint};
use smallvec::SmallVec;

use crate::body::Impact;
use crate::core::{Tag, Twist};

/// The sum of the impulses settles long before their shares do.
const MAX_ROUNDS: usize = 32;
const SETTLED_SHARE: f32 = 1e-3;
/// Points this near the top speed tie, so a flat landing is placed at its middle rather than a corner.
const TIED_SHARE: f32 = 0.99;

/// One of the two bodies of a hit.
#[derive(Clone, Copy, Debug)]
pub struct ImpactBody<D: Dimension> {
    /// Before the hit.
    pub velocity: Twist<D>,
    /// Along each world axis.
    pub inverse_mass: D::Vector,
    pub inverse_inertia: D::Inertia,
}

impl<D: Dimension> ImpactBody<D> {
    pub fn immovable(velocity: Twist<D>) -> Self {
        Self { velocity, inverse_mass: D::Vector::ZERO, inverse_inertia: Zeroable::zeroed() }
    }

    /// The change of velocity that an impulse about the centre of mass causes.
    #[inline]
    pub fn response(&self, impulse: Twist<D>) -> Twist<D> {
        Twist::new(
            impulse.linear * self.inverse_mass,
            D::apply_inertia(self.inverse_inertia, impulse.angular),
        )
    }
}

#[derive(Clone, Copy, Debug)]
pub struct ImpactPoint<D: Dimension> {
    pub position: WorldPoint<D>,
    /// From each centre of mass.
    pub arms: [D::Vector; 2],
    /// Toward the first body.
    pub normal: D::Vector,
    pub shapes: [u32; 2],
    /// Whether it took part in the hit. A point that all but touched shares the load, yet sets no speed.
    pub pushed: bool,
}

impl<D: Dimension> ImpactPoint<D> {
    #[inline]
    fn closing_speed(&self, velocities: &[Twist<D>; 2]) -> f32 {
        (velocities[1].at(self.arms[1]) - velocities[0].at(self.arms[0])).dot(self.normal)
    }
}

/// Two bodies as they meet.
#[derive(Clone, Debug)]
pub struct Approach<D: Dimension> {
    pub bodies: [ImpactBody<D>; 2],
    pub points: SmallVec<[ImpactPoint<D>; 4]>,
}

impl<D: Dimension> Approach<D> {
    /// The hit as the first body feels it; `None` unless a point that pushed was closing.
    /// `bounce` gives the restitution at a closing speed.
    pub fn impact(
        &self,
        collider: Tag,
        solver_impulse: f32,
        bounce: impl FnOnce(f32) -> f32,
    ) -> Option<Impact<D>> {
        let (speed, point) = self.fastest_point()?;
        let velocities = [0, 1].map(|side| self.bodies[side].velocity.at(point.arms[side]));
        let relative = velocities[1] - velocities[0];
        Some(Impact {
            collider,
            shapes: point.shapes,
            value: (1.0 + bounce(speed)) * self.stopping_impulse(),
            solver_impulse,
            speed,
            slide_speed: (relative - point.normal * relative.dot(point.normal)).length(),
            position: point.position,
            normal: point.normal,
            velocities,
            ..Impact::default()
        })
    }

    fn fastest_point(&self) -> Option<(f32, ImpactPoint<D>)> {
        let velocities = self.bodies.map(|body| body.velocity);
        let pushed = self.points.iter().filter(|point| point.pushed);
        let speeds = pushed.map(|point| (point.closing_speed(&velocities), point));
        let (top, fastest) =
            speeds.clone().filter(|(speed, _)| *speed > 0.0).max_by(|a, b| a.0.total_cmp(&b.0))?;
        let (mut mean, mut count) = (*fastest, 0.0);
        for (speed, point) in speeds {
            if speed >= TIED_SHARE * top && point.normal == fastest.normal && point.shapes == fastest.shapes {
                count += 1.0;
                mean.position += (point.position - mean.position) / count;
                mean.arms = [0, 1].map(|side| mean.arms[side] + (point.arms[side] - mean.arms[side]) / count);
            }
        }
        Some((top, mean))
    }

    /// The summed impulse that leaves no point closing, by projected Gauss-Seidel.
    fn stopping_impulse(&self) -> f32 {
        struct Row<D: Dimension> {
            responses: [Twist<D>; 2],
            mass: f32,
            impulse: f32,
        }
        let row = |point: &ImpactPoint<D>| {
            let [own, other] = &self.bodies;
            let responses = [
                own.response(Twist::acting_at(point.normal, point.arms[0])),
                other.response(Twist::acting_at(-point.normal, point.arms[1])),
            ];
            let mass = -1.0 / point.closing_speed(&responses);
            Row { responses, mass: if mass.is_finite() { mass } else { 0.0 }, impulse: 0.0 }
        };
        let mut rows: SmallVec<[Row<D>; 4]> = self.points.iter().map(row).collect();
        let mut velocities = self.bodies.map(|body| body.velocity);
        let mut total = 0.0;
        for _ in 0..MAX_ROUNDS {
            let mut moved = 0.0;
            for (row, point) in rows.iter_mut().zip(&self.points) {
                let change = (point.closing_speed(&velocities) * row.mass).max(-row.impulse);
                row.impulse += change;
                velocities = [0, 1].map(|side| velocities[side] + row.responses[side] * change);
                total += change;
                moved += change.abs();
            }
            if rows.len() == 1 || moved <= SETTLED_SHARE * total {
                break;
            }
        }
        total
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec2;
    use impetus_geometry::D2;

    use super::*;

    /// A 2 kg rod, 2 m long, that falls at 3 m/s on points at these distances from its middle.
    fn rod_landing(places: &[f32]) -> Impact<D2> {
        let velocity = Twist::new(Vec2::new(4.0, -3.0), 0.0);
        let rod = ImpactBody { velocity, inverse_mass: Vec2::splat(0.5), inverse_inertia: 1.5 };
        let point = |&x| {
            let position = Vec2::new(x, 0.0);
            ImpactPoint { position, arms: [position; 2], normal: Vec2::Y, shapes: [0; 2], pushed: true }
        };
        let points = places.iter().map(point).collect();
        Approach { bodies: [rod, ImpactBody::immovable(Twist::ZERO)], points }
            .impact(Tag::default(), 0.0, |_| 0.5)
            .unwrap()
    }

    #[test]
    fn a_flat_landing_stops_the_whole_mass_at_its_middle() {
        let impact = rod_landing(&[-1.0, 1.0]);
        assert!((impact.value - 2.0 * 1.5 * 3.0).abs() < 0.01, "{impact:?}");
        assert_eq!((impact.speed, impact.slide_speed, impact.position), (3.0, 4.0, Vec2::ZERO));
    }

    #[test]
    fn the_end_of_a_rod_has_a_quarter_of_its_mass() {
        assert!((rod_landing(&[1.0]).value - 0.5 * 1.5 * 3.0).abs() < 1e-4);
    }

    #[test]
    fn a_point_that_the_hit_lifts_takes_no_load() {
        let (both, inner) = (rod_landing(&[1.0, 0.5]).value, rod_landing(&[0.5]).value);
        assert!((both - inner).abs() < 0.01, "{both} against {inner}");
    }
}
