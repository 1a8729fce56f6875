//! Finds what has passed through an area between two steps' poses. A *pass* counts as an overlap for one step.

use std::ops::ControlFlow;

use impetus_base::Workers;
use impetus_geometry::{DynamicTree, WorldAabb};

use super::overlaps::{Meeting, Overlaps};
use super::path::{Encounter, Path};
use super::search::{overlap_reach, visit_sought};
use super::strides::{Course, Strides};
use super::{Areas, Presence};
use crate::body::{Bodies, OverlapKind};
use crate::core::{BodyId, Mechanics, PerBody, Twist};
use crate::view::View;

const GRAIN: usize = 32;

/// A path that is long enough to need a sweep.
struct Sweep<D: Mechanics> {
    id: BodyId,
    /// Whether it is the last step's.
    is_late: bool,
    path: Path<D>,
}

#[derive(Default)]
pub(super) struct Passes<D: Mechanics> {
    /// In order: those that count as overlaps now, and those that did when this step began.
    pub current: Vec<Meeting>,
    former: Vec<Meeting>,
    sweeps: Vec<Sweep<D>>,
    /// What each block of a search found.
    found: Vec<Vec<Meeting>>,
}

impl<D: Mechanics> Passes<D> {
    pub fn end_step(&mut self) {
        self.sweeps.clear();
    }
}

impl<D: Mechanics> Areas<D> {
    /// Of a fast rigid body, in this step.
    pub fn note_flight(&mut self, id: BodyId, path: Path<D>) {
        self.passes.sweeps.push(Sweep { id, is_late: false, path });
    }

    /// Of the rigid bodies that blows have sent another way since they moved. See [`Path::bend`].
    pub fn bend_flights<'a>(
        &mut self,
        flights: impl Iterator<Item = (BodyId, &'a [(f32, Twist<D>)])>,
        bodies: &Bodies<D>,
    ) {
        let sweeps = &mut self.passes.sweeps;
        let noted = sweeps.len();
        sweeps.sort_unstable_by_key(|sweep| sweep.id);
        for (id, bends) in flights {
            let place = sweeps[..noted].binary_search_by_key(&id, |sweep| sweep.id).unwrap_or_else(|_| {
                sweeps.push(Sweep { id, is_late: false, path: Path::straight(&bodies[id], Twist::ZERO) });
                sweeps.len() - 1
            });
            sweeps[place].path.bend(&bodies[id], bends);
        }
    }

    /// Before anything else in a step.
    pub fn end_passes(&mut self, bodies: &Bodies<D>) {
        std::mem::swap(&mut self.passes.current, &mut self.passes.former);
        self.passes.current.clear();
        for index in 0..self.passes.former.len() {
            if let Some(id) = self.overlaps.find(self.passes.former[index]) {
                self.end_pass(bodies, id);
            }
        }
    }

    /// After the bodies have moved, while the overlaps are still those from before.
    pub(super) fn find_passes(&mut self, view: View<D>, dt: f32, workers: &mut Workers) {
        let Self { presences, overlaps, proxies, restless, strides, passes, .. } = self;
        let Passes { current, former, sweeps, found } = passes;
        strides.judge(|id| &view.bodies[id], |id, path, is_late| sweeps.push(Sweep { id, is_late, path }));
        if sweeps.is_empty() {
            return;
        }
        sweeps.sort_unstable_by_key(|sweep| (sweep.id, sweep.is_late));
        proxies.commit();

        let finder = Finder { view, dt, presences, overlaps, strides, sweeps, former };
        // A late sweep must find the others where they were a step ago.
        let any_late = sweeps.iter().any(|sweep| sweep.is_late);
        let bounds_of = |sweep: &Sweep<D>| {
            let (body, is_extended) = (&view.bodies[sweep.id], any_late && !sweep.is_late);
            let own = sweep.path.bounds(body);
            if is_extended { own.union(&finder.course(sweep.id, true).path.bounds(body)) } else { own }
        };
        // What a restless area may look for, by kind. Two that are both fast may meet far from where either ends.
        let sought = OverlapKind::ALL.map(|kind| {
            let seekers = restless.iter().map(|&id| &presences[id]).filter(|area| area.seeks[kind as usize]);
            let scanned = seekers.fold(0, |all, area| all | area.filter.mask);
            DynamicTree::of((0..).zip(sweeps.iter()).filter_map(|(index, sweep)| {
                let presence = &presences[sweep.id];
                let is_sought =
                    presence.kind() == kind && presence.filter.layer & scanned != 0 && !presence.hidden;
                let has_shape = || !view.bodies[sweep.id].bounds().is_empty();
                (is_sought && has_shape()).then(|| (bounds_of(sweep), presence.filter.layer, index))
            }))
        });
        let meet_sought = |id: BodyId, bounds: &WorldAabb<D>, is_late: bool, found: &mut Vec<Meeting>| {
            let Presence { seeks, filter, .. } = presences[id];
            for tree in sought.iter().zip(seeks).filter_map(|(tree, seeks)| tree.as_ref().filter(|_| seeks)) {
                tree.query(bounds, Some(filter.mask), |index| {
                    let other = &sweeps[index as usize];
                    finder.meet([id, other.id], is_late || other.is_late, found);
                    ControlFlow::Continue(())
                });
            }
        };
        let search_along = |sweep: &Sweep<D>, found: &mut Vec<Meeting>| {
            let (&Sweep { id, is_late, .. }, presence) = (sweep, &presences[sweep.id]);
            let bounds = bounds_of(sweep);
            if !presence.hidden {
                proxies.query(&bounds, Some(presence.filter.layer), |item| {
                    finder.meet([BodyId(item), id], is_late, found);
                    ControlFlow::Continue(())
                });
            }
            visit_sought(view, presence, &bounds, |other| finder.meet([id, other], is_late, found));
            meet_sought(id, &bounds, is_late, found);
        };

        let areas = if sought.iter().any(Option::is_some) { &restless[..] } else { &[] };
        let blocks = workers.collect(sweeps.len() + areas.len(), GRAIN, found, |range, found| {
            found.clear();
            for index in range {
                if let Some(&area) = index.checked_sub(sweeps.len()).map(|index| &areas[index]) {
                    meet_sought(area, &view.bodies[area].state.fat_bounds, false, found);
                } else if !view.bodies[sweeps[index].id].bounds().is_empty() {
                    search_along(&sweeps[index], found);
                }
            }
        });
        current.extend(blocks.iter().flatten());
        current.sort_unstable();
        current.dedup();
    }

    /// After the search for overlaps. What has ended inside has not passed.
    pub(super) fn begin_passes(&mut self, view: View<D>) {
        self.passes.current.retain(|&meeting| self.overlaps.find(meeting).is_none());
        for index in 0..self.passes.current.len() {
            self.begin_pass(view.bodies, self.passes.current[index], view.step);
        }
    }
}

/// What the threads of a search read.
struct Finder<'a, D: Mechanics> {
    view: View<'a, D>,
    dt: f32,
    presences: &'a PerBody<Presence>,
    overlaps: &'a Overlaps,
    strides: &'a Strides<D>,
    sweeps: &'a [Sweep<D>],
    former: &'a [Meeting],
}

impl<D: Mechanics> Finder<'_, D> {
    /// Adds each two shapes of an area and a visitor that have come to touch, in this step or late.
    fn meet(&self, ids: [BodyId; 2], is_late: bool, found: &mut Vec<Meeting>) {
        let ([seeker, sought], bodies) =
            (ids.map(|id| &self.presences[id]), ids.map(|id| &self.view.bodies[id]));
        let monitors =
            |kind: OverlapKind| bodies[0].area_params().is_some_and(|params| params.monitors[kind as usize]);
        if ids[0] == ids[1] || !seeker.finds(sought) || !monitors(sought.kind()) {
            return;
        }
        let step = self.view.step - u64::from(is_late);
        let newest = bodies[0].state.first_step.max(bodies[1].state.first_step);
        if newest > step {
            return;
        }
        let courses = ids.map(|id| self.course(id, is_late));
        let reach = overlap_reach(self.view.settings);
        let encounter = Encounter { bodies, paths: courses.each_ref().map(|course| &course.path), reach };
        // A doubted move may be motion or a teleport, so only what is true of both counts.
        let touches_if_teleported = |shapes| {
            let Some(side) = courses.iter().position(|course| course.is_doubted) else { return true };
            let (still, mut paths, mut touches) =
                (Path::straight(bodies[side], Twist::ZERO), encounter.paths, false);
            paths[side] = &still;
            Encounter { bodies, paths, reach }.for_each_touch(|touching| touches |= touching == shapes);
            touches
        };
        encounter.for_each_touch(|shapes| {
            let meeting = Meeting { ids, shapes };
            // No search has seen where a newcomer began.
            let is_known = self.overlaps.find(meeting).is_some()
                || (newest < step && encounter.overlap_at(shapes, 0.0))
                || (is_late
                    && (self.former.binary_search(&meeting).is_ok() || encounter.overlap_at(shapes, 1.0)));
            if !is_known && touches_if_teleported(shapes) {
                found.push(meeting);
            }
        });
    }

    fn course(&self, id: BodyId, is_late: bool) -> Course<D> {
        let body = &self.view.bodies[id];
        let mut course = self.strides.course(id, body).unwrap_or_else(|| {
            let entry = body.state.recorded_entry(self.view.step).filter(|_| body.mode().is_rigid());
            let [earlier, now] = entry.map_or([Twist::ZERO; 2], |entry| [entry, body.state.velocity]);
            Course {
                path: Path::straight(body, now * self.dt),
                is_doubted: false,
                earlier: earlier * self.dt,
            }
        });
        if let Ok(index) = self.sweeps.binary_search_by_key(&(id, false), |sweep| (sweep.id, sweep.is_late)) {
            course.path.clone_from(&self.sweeps[index].path);
        }
        if is_late {
            (course.path, course.is_doubted) = (course.path.preceded_by(course.earlier), false);
        }
        course
    }
}
