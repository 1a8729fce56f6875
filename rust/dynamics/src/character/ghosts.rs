//! Takes the ghost contacts out of a mover's way, which makes a surface of many pieces feel like one.

use impetus_geometry::{Feature, Linear, Lip, PARALLEL_SINE};

use super::gather::{MoverTouch, Obstacle, TouchKind};
use super::mover::Mover;
use crate::core::Mechanics;

/// The squared difference below which two normals are surely too alike for a lip.
const ONE_PLANE: f32 = 0.25 * PARALLEL_SINE * PARALLEL_SINE;

impl<'a, D: Mechanics> Mover<'a, D> {
    #[inline]
    pub fn feature(&self, touch: &MoverTouch<D>, obstacle: &Obstacle<D>) -> Feature<'a, D> {
        let MoverTouch { children: [_, child], point, normal, .. } = *touch;
        Feature { placed: self.placed(obstacle), child, point, normal }
    }

    #[inline]
    fn lip_under(
        &self,
        touch: &MoverTouch<D>,
        cover: &MoverTouch<D>,
        obstacles: &[Obstacle<D>],
    ) -> Option<Lip> {
        let [touch, cover] = [touch, cover].map(|one| self.feature(one, &obstacles[one.obstacle as usize]));
        touch.hidden_by(&cover, self.lip)
    }

    /// Whether one of `covers` that the mover rests on hides a touch, wherever that was found.
    pub fn is_seam(
        &self,
        touch: &MoverTouch<D>,
        covers: &[MoverTouch<D>],
        obstacles: &[Obstacle<D>],
    ) -> bool {
        let mut resting = covers.iter().filter(|cover| cover.separation.abs() <= self.reach);
        resting
            .any(|cover| cover.kind == TouchKind::Solid && self.lip_under(touch, cover, obstacles).is_some())
    }

    /// The touch with the normal of the first of `covers` that hides it, and its gap to the top of its lip.
    pub fn levelled(
        &self,
        touch: &MoverTouch<D>,
        covers: &[MoverTouch<D>],
        obstacles: &[Obstacle<D>],
    ) -> Option<(MoverTouch<D>, f32)> {
        if self.parts[touch.part as usize].is_ray {
            return None;
        }
        // A flat sole on a fine mesh has hundreds of touches in one plane, and none of those hides another.
        let leans = |cover: &&MoverTouch<D>| (cover.normal - touch.normal).length_squared() > ONE_PLANE;
        covers.iter().filter(leans).find_map(|cover| {
            let separation = cover.separation_at(touch.offset);
            let runs_along = (separation - cover.separation).abs() <= self.reach;
            // A piece hides its own far edge from a mover that is resting on it.
            let may_hide = (cover.obstacle, cover.children[1]) != (touch.obstacle, touch.children[1])
                || (cover.offset != touch.offset && self.is_felt(cover));
            let is_same_part = (cover.part, cover.children[0]) == (touch.part, touch.children[0]);
            if cover.kind != TouchKind::Solid || !is_same_part || !may_hide || !runs_along {
                return None;
            }
            let lip = self.lip_under(touch, cover, obstacles)?;
            Some((
                MoverTouch { normal: cover.normal, kind: TouchKind::Levelled, ..*touch },
                separation - lip.height,
            ))
        })
    }

    /// Levels the ghost contacts among the touches of one place.
    pub fn level_ghosts(&self, touches: &mut [MoverTouch<D>], obstacles: &[Obstacle<D>]) {
        for index in (0..touches.len()).rev() {
            if touches[index].kind == TouchKind::Solid
                && self.levelled(&touches[index], touches, obstacles).is_some()
            {
                touches[index].kind = TouchKind::Levelled;
            }
        }
        // Only now is it known which covers are themselves in the open.
        for index in 0..touches.len() {
            let touch = touches[index];
            if touch.kind == TouchKind::Levelled {
                let levelled = self.levelled(&touch, touches, obstacles);
                touches[index] =
                    levelled.map_or(MoverTouch { kind: TouchKind::Solid, ..touch }, |(touch, _)| touch);
            }
        }
    }
}
