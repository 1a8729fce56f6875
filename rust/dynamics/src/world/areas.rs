//! The areas' part in a step, and what the host asks of them.

use impetus_base::Workers;
use impetus_geometry::{WorldPoint, WorldPose};

use super::World;
use super::view::view;
use crate::area::{OverlapEvent, SavedAreas};
use crate::body::{Gravity, Mode, Wind};
use crate::core::{BodyId, Environment, InputError, Matching, Mechanics, Tag};

impl<D: Mechanics> World<D> {
    #[inline]
    pub fn has_overlap_events(&self) -> bool {
        self.areas.has_events()
    }

    /// Replaces `due` with what has changed inside areas since the last call.
    pub fn take_overlap_events(&mut self, due: &mut Vec<OverlapEvent>) {
        self.areas.take_events(due);
    }

    /// The area that an event is for, unless it has since left the world or changed its listener.
    pub fn recipient(&self, event: &OverlapEvent) -> Option<Tag> {
        self.areas.recipient(event).map(|area| self.bodies[area].tag())
    }

    /// What the areas that scan `layer` give to a shape that is not a body's, with point gravity measured
    /// at its origin. It replaces `winds` with those that blow there. It sees the edits up to the last step
    /// or call to [`Self::queries`].
    pub fn ambience(
        &self,
        shape: (&D::Shape, &WorldPose<D>),
        layer: u32,
        winds: &mut Vec<Wind<D>>,
    ) -> Environment<D> {
        self.areas.ambience(view!(self), shape, layer, winds)
    }

    /// Adds gravity toward a point to that of the settings, as if from an area that fills the world and has the
    /// lowest priority.
    pub fn set_point_gravity(&mut self, gravity: Option<Gravity<D>>) -> Result<(), InputError> {
        gravity.as_ref().map(Gravity::check).transpose()?;
        self.areas.set_pull(gravity, &self.bodies);
        Ok(())
    }

    /// Tells areas from where to where a motion test took a body. If it then goes there, that is no teleport.
    #[inline]
    pub fn note_motion_test(&self, id: BodyId, ends: [WorldPoint<D>; 2]) {
        if self.bodies.mode(id) == Mode::Kinematic && ends[0] != ends[1] {
            self.areas.note_motion_test(id, ends);
        }
    }

    /// At the start of a step: gives each body the gravity and damping of the areas that it is in now.
    pub(super) fn apply_areas(&mut self, workers: &mut Workers) {
        self.areas.end_passes(&self.bodies);
        self.areas.find_overriding_overlaps(view!(self), workers);
        self.resolve_surroundings();
        if self.areas.any_overrides() {
            self.measure_point_gravity();
        }
    }

    /// At the end of a step: finds the overlaps at the poses that the host is about to show.
    pub(super) fn update_areas(&mut self, dt: f32, workers: &mut Workers) {
        self.areas.absorb_touches();
        if self.areas.any_searches() {
            self.commit_edits();
            self.areas.find_overlaps(view!(self), dt, workers);
        }
        self.areas.end_step(self.graph.stepped());
        self.resolve_surroundings();
    }

    /// The bodies must have been restored. The saved surroundings of `refitted` ones may be wrong.
    pub(super) fn restore_areas(&mut self, saved: &SavedAreas<D>, matching: &Matching, refitted: &[BodyId]) {
        self.areas.restore(view!(self), saved, matching);
        refitted.iter().for_each(|&id| self.areas.refit(&mut self.bodies, id));
    }

    fn resolve_surroundings(&mut self) {
        let base = &self.settings.environment;
        self.areas.resolve_surroundings(&mut self.bodies, base, self.step_count, &mut self.wakes);
        self.drain_wakes(Self::wake);
    }

    /// Measures point gravity where the bodies are as the step begins.
    fn measure_point_gravity(&mut self) {
        for &id in self.graph.awake_bodies() {
            if self.areas.may_be_pulled(id) && self.bodies.mode(id).is_rigid() {
                self.areas.resolve(&mut self.bodies, id);
            }
        }
    }
}
