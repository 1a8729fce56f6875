//! Edits that only an area has.

use impetus_geometry::{Linear, Matrix, Vector, WorldTransform};

use super::BodyMut;
use crate::body::{AreaParams, Body, OverlapKind};
use crate::core::tuning::{AREA_LOOKAHEAD, FAT_MARGINS};
use crate::core::{InputError, Mechanics};

impl<D: Mechanics> BodyMut<'_, D> {
    /// As `set_transform`, for an area. Games move thousands in each tick, so this does all the work while the
    /// area is in the cache, and none of what only a body with contacts needs.
    #[inline]
    pub fn move_area(&mut self, transform: &WorldTransform<D>) -> Result<(), InputError> {
        let (world, id) = (&mut *self.world, self.id);
        let area = &mut world.bodies[id];
        impetus_base::prefetch_bytes(area, std::mem::offset_of!(Body<D>, params));
        area.collider.prefetch();
        let (pose, stretch) = InputError::check_transform(transform)?;
        if *transform == area.state.transform {
            return Ok(());
        }
        // It is only being put in place until it has been through a step.
        if area.state.first_step <= world.step_count {
            world.areas.note_move(id, area, &pose);
        }
        if area.filling.is_some()
            || !area.collider.is_summarized()
            || !area.collider.stretch().same_stretch(&stretch)
        {
            return self.teleport(transform);
        }

        let travel = transform.origin - area.state.transform.origin;
        area.place(transform, pose.rotation);
        let bounds = area.collider.bounds(&pose);
        area.state.bounds = bounds;
        if !bounds.is_empty() && !area.state.fat_bounds.contains(&bounds) {
            let size = 2.0 * bounds.half_extents().min_element();
            let ahead = travel.clamp_length_max(size) * AREA_LOOKAHEAD;
            area.state.fat_bounds = bounds.grown(FAT_MARGINS * area.extent.margin).swept(ahead);
            world.broad_phase.update(id, area);
        }
        world.areas.touch(id);
        world.wake_soft_neighbours(id);
        Ok(())
    }

    /// Changes an area's settings. Sleeping bodies wake if that changes their gravity or damping.
    pub fn edit_area_params(&mut self, edit: impl FnOnce(&mut AreaParams<D>)) -> Result<(), InputError> {
        let old = *self.area_params_mut();
        let mut params = old;
        edit(&mut params);
        params.check()?;
        params.monitors = old.monitors;
        if params != old {
            *self.area_params_mut() = params;
            self.world.wake_soft_neighbours(self.id);
            self.world.wake_floaters(self.id);
            if params.monitorable != old.monitorable {
                self.world.broad_phase.refilter(self.id, &self.world.bodies[self.id]);
            }
            if old.overrides() {
                self.world.areas.unsettle_visitors(self.id);
            }
            self.world.areas.refilter(self.id, &self.world.bodies[self.id]);
        }
        Ok(())
    }

    /// Starts or stops an area's events, for a new listener: the old one gets no more, not even exits, and
    /// whatever is inside enters anew.
    pub fn monitor(&mut self, kind: OverlapKind, monitors: bool) {
        self.world.areas.forget_overlaps(self.id, kind);
        self.area_params_mut().monitors[kind as usize] = monitors;
        self.world.areas.refilter(self.id, &self.world.bodies[self.id]);
    }

    fn area_params_mut(&mut self) -> &mut AreaParams<D> {
        self.world.bodies[self.id].area_params.as_deref_mut().expect("the host checks that it is an area")
    }
}
