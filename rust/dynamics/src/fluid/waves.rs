//! Waves: the host gives the height of the surface at a few points of each body, and a plane is fitted to them.

use std::ops::ControlFlow;

use impetus_geometry::{Linear, Vector, WorldPoint};

use super::Swimmer;
use crate::body::Wave;
use crate::broad_phase::Partition;
use crate::core::tuning::MAX_WAVE_HEIGHT;
use crate::core::{BodyId, Mechanics};
use crate::view::View;

/// The share of a body's half width at which two heights give the plane that fits best: Gauss's 1 / √3.
const SAMPLE_SHARE: f32 = 0.577;

/// Unit vectors at right angles to `up` and to each other. 2D has one.
pub(super) fn level_axes<D: Mechanics>(up: D::Vector) -> impl Iterator<Item = D::Vector> + Clone {
    let (mut first, sizes) = (D::Vector::ZERO, up.abs());
    first[(0..D::AXES).find(|&axis| sizes[axis] == sizes.min_element()).unwrap_or(0)] = 1.0;
    let first = (first - up * first.dot(up)).normalize_or_zero();
    let mut second = D::Vector::ZERO;
    second
        .components_mut()
        .iter_mut()
        .zip(D::cross(up, first).components())
        .for_each(|(to, from)| *to = *from);
    [first, second].into_iter().take(D::AXES - 1)
}

/// The rigid bodies that an area scans, in it or up to `height` above it, in the order of their entry.
fn bodies_over<D: Mechanics>(view: View<D>, area: BodyId, height: f32) -> Vec<BodyId> {
    let (area, mut found) = (&view.bodies[area], Vec::new());
    let up = Swimmer::free(area, None, view.settings).up();
    let column = area.state.fat_bounds.swept(up * height);
    view.broad_phase.tree(Partition::Movable).query(&column, Some(area.params.filter.mask), |item| {
        found.extend(Some(BodyId(item)).filter(|&id| view.bodies.mode(id).is_rigid()));
        ControlFlow::Continue(())
    });
    view.bodies.sort_by_serial(&mut found);
    found
}

/// Adds those that a change to an area or its fluid may concern.
pub(crate) fn sleepers_in<D: Mechanics>(view: View<D>, area: BodyId, wakes: &mut Vec<BodyId>) {
    let has_waves = view.bodies[area].filling.as_ref().is_some_and(|filling| filling.fluid.has_waves);
    let height = if has_waves { MAX_WAVE_HEIGHT * view.settings.length_unit } else { 0.0 };
    // A node that starts asleep may enter before its water.
    let sleeps = |state: &crate::body::State<D>| state.asleep && state.first_step <= view.step;
    wakes.extend(bodies_over(view, area, height).into_iter().filter(|&id| sleeps(&view.bodies[id].state)));
}

/// From the point of the still surface at a body to those where its waves are measured, and their opposites.
fn arms<D: Mechanics>(swimmer: &Swimmer<D>) -> impl Iterator<Item = D::Vector> + Clone {
    let (half, least) = (swimmer.body.state.bounds.half_extents(), swimmer.body.extent.margin);
    level_axes::<D>(swimmer.up()).map(move |axis| axis * (SAMPLE_SHARE * half.dot(axis.abs())).max(least))
}

/// The bodies over an area's fluid, and for each two points of the still surface along each level axis.
pub(crate) fn sample_points<D: Mechanics>(view: View<D>, area: BodyId) -> (Vec<BodyId>, Vec<WorldPoint<D>>) {
    let (height, mut points) = (MAX_WAVE_HEIGHT * view.settings.length_unit, Vec::new());
    let mut ids = bodies_over(view, area, height);
    ids.retain(|&id| {
        let swimmer = Swimmer::free(&view.bodies[id], None, view.settings);
        let Some(level) = swimmer.still_level(&view.bodies[area], height, |_| {}) else { return false };
        let middle = swimmer.body.state.centre + swimmer.up() * level;
        points.extend(arms(&swimmer).flat_map(|arm| [middle - arm, middle + arm]));
        true
    });
    (ids, points)
}

/// From the heights at [`sample_points`]. A script has run since, so some of the bodies may be gone.
pub(crate) fn fit_waves<D: Mechanics>(
    view: View<D>,
    ids: &[BodyId],
    heights: &[f32],
) -> Vec<(BodyId, Wave<D>)> {
    let samples = ids.iter().zip(heights.chunks_exact(2 * (D::AXES - 1)));
    let fit = |(&id, heights): (&BodyId, &[f32])| {
        let swimmer = Swimmer::free(&view.bodies[id], None, view.settings);
        let rises = arms(&swimmer).zip(heights.chunks_exact(2));
        let slopes = rises.map(|(arm, ends)| arm * (0.5 * (ends[1] - ends[0]) / arm.length_squared()));
        let height = heights.iter().sum::<f32>() / heights.len() as f32;
        (id, Wave { height, slope: slopes.fold(D::Vector::ZERO, |sum, slope| sum + slope) })
    };
    let mut waves = Vec::from_iter(samples.filter(|&(&id, _)| view.bodies.contains(id)).map(fit));
    waves.sort_unstable_by_key(|&(id, _)| id);
    waves
}
