//! Moves an area. Games move thousands in each tick, so this does all the work while the area is in the
//! cache, and none of what only a body with contacts needs.

use impetus_geometry::{Linear, Matrix, Transform, Vector};

use crate::core::tuning::{AREA_LOOKAHEAD, FAT_MARGINS};
use crate::{Body, BodyMut, InputError, Mechanics};

impl<D: Mechanics> BodyMut<'_, D> {
    /// As `set_transform`, for an area.
    #[inline]
    pub fn move_area(&mut self, transform: &Transform<D>) -> Result<(), InputError> {
        let (world, id) = (&mut *self.world, self.id);
        let area = &mut world.bodies[id];
        impetus_base::prefetch_bytes(area, std::mem::offset_of!(Body<D>, params));
        area.collider.prefetch();
        let (pose, stretch) = InputError::check_transform(transform)?;
        if *transform == area.state.transform {
            return Ok(());
        }
        if !area.collider.is_summarized() || !area.collider.stretch().same_stretch(&stretch) {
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
}
