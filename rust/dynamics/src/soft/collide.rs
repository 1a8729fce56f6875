//! Finds what a soft body may touch in a step.

use std::ops::ControlFlow;

use glam::{Mat3, Vec3};
use impetus_geometry::{Aabb, D3, Placed, Reach, Shape, WorldAabb};

use super::SoftBody;
use super::contact::{ContactPlane, Support, SurfaceContact};
use super::faces::{FaceSearch, Foot};
use super::neighbour::{Neighbour, visit_near};
use super::rocking::Rocker;
use super::tuning::{
    MARGIN, MAX_PLANES, MAX_PUSH_SPEED, MAX_SWING_RADIUS, PUSH_SHARE, THICKNESS, TRAVEL_ALLOWANCE,
};
use crate::body::{Body, Mode};
use crate::broad_phase::Partition;
use crate::core::BodyId;
use crate::core::tuning::SLOP;
use crate::view::View;

/// A touch before it is known to matter.
#[derive(Clone, Copy)]
struct Candidate {
    touch: SurfaceContact<1>,
    separation: f32,
    /// On the neighbour's surface, from the soft body's origin.
    position: Vec3,
}

#[derive(Default)]
pub(super) struct SoftContacts {
    pub neighbours: Vec<Neighbour>,
    pub supports: Vec<Support>,
    pub at_faces: Vec<SurfaceContact<3>>,
    pub rockers: Vec<Rocker>,
    /// Those with static bodies come last, so that no load can press a point through it.
    pub at_points: Vec<SurfaceContact<1>>,
    pub first_with_static: usize,
    /// How far each point may move before it could meet something that was not looked for.
    pub travels: Vec<f32>,
    near: Vec<BodyId>,
    with_static: Vec<Candidate>,
    /// By point: what is nearest of the present shape.
    feet: Vec<Foot>,
    faces: FaceSearch,
}

/// A soft body about to take a step.
pub(super) struct Search<'a> {
    pub view: View<'a, D3>,
    pub body: &'a Body<D3>,
    pub soft: &'a SoftBody,
    /// Where the points begin, from the soft body's origin.
    pub starts: &'a [Vec3],
    /// Bodies that move so fast that they may arrive from outside their boxes in the broad phase.
    pub fast: &'a [(BodyId, WorldAabb<D3>)],
    pub dt: f32,
}

/// One shape of a neighbour, in the frame of the soft body's origin.
pub(super) struct NeighbourShape<'a> {
    pub placed: Placed<'a, D3>,
    pub axes: Mat3,
    /// Of all the places that it may reach.
    pub bounds: Aabb<D3>,
    /// How near a still point must be to matter.
    pub reach: f32,
    neighbour: u32,
    friction: f32,
    centre: Vec3,
    is_static: bool,
}

impl NeighbourShape<'_> {
    #[inline]
    pub fn to_local(&self, position: Vec3) -> Vec3 {
        self.axes.transpose_mul_vec3(position - self.placed.pose.position)
    }
}

impl SoftContacts {
    pub fn find(&mut self, search: &Search) {
        let Search { view, body, soft, dt, .. } = *search;
        let (state, unit) = (&soft.state, view.settings.length_unit);
        self.travels.clear();
        self.travels.extend(
            state
                .velocities
                .iter()
                .map(|velocity| MARGIN * unit + state.surprise + velocity.length() * (TRAVEL_ALLOWANCE * dt)),
        );
        for &point in &soft.pinned {
            self.travels[point as usize] = MARGIN * unit + state.drags[point as usize].length();
        }
        let furthest = self.travels.iter().copied().fold(0.0, f32::max);
        let bounds = Aabb::of_points(search.starts.iter().copied()).grown(furthest + THICKNESS * unit);
        self.find_neighbours(search, &bounds.at(state.origin));

        self.supports.clear();
        self.at_faces.clear();
        self.rockers.clear();
        self.at_points.clear();
        self.with_static.clear();
        self.neighbours.clear();
        for place in 0..self.near.len() {
            let restless = body.state.still_time == 0.0;
            let Some(mut neighbour) = Neighbour::new(view, body, self.near[place], restless, dt) else {
                continue;
            };
            let found = self.count();
            self.meet(search, &neighbour, &bounds);
            if self.count() > found {
                let supports = self.supports.len();
                if neighbour.yields {
                    neighbour.find_supports(self.neighbours.len(), view, &mut self.supports);
                }
                neighbour.is_supported = self.supports.len() > supports;
                self.neighbours.push(neighbour);
            }
        }
        self.first_with_static = self.at_points.len();
        self.keep_exposed_static(SLOP * unit);
    }

    fn count(&self) -> usize {
        self.at_faces.len() + self.at_points.len() + self.with_static.len()
    }

    fn find_neighbours(&mut self, search: &Search, bounds: &WorldAabb<D3>) {
        self.near.clear();
        for partition in [Partition::Static, Partition::Movable] {
            visit_near(search.view, partition, bounds, |id| self.near.push(id));
        }
        self.near.extend(search.fast.iter().filter(|(_, path)| path.overlaps(bounds)).map(|&(id, _)| id));
        search.view.bodies.sort_by_serial(&mut self.near);
        self.near.dedup();
    }

    fn meet(&mut self, search: &Search, neighbour: &Neighbour, bounds: &Aabb<D3>) {
        let (other, origin) = (&search.view.bodies[neighbour.id], search.soft.state.origin);
        let pose = other.pose().seen_from(origin);
        let motion = (neighbour.velocity.linear + neighbour.acceleration.linear * search.dt) * search.dt;
        let turn = if other.extent.is_ball { 0.0 } else { neighbour.velocity.angular.length() * search.dt };
        // No turn moves a point by more than the diameter.
        let swing = turn.min(2.0) * other.extent.outer_radius.min(MAX_SWING_RADIUS);
        let skin = THICKNESS * search.view.settings.length_unit + swing;
        other.collider.query(&bounds.swept(-motion).grown(swing).relative_to(&pose), |_, slot| {
            let placed = slot.placed(&pose);
            let obstacle = NeighbourShape {
                axes: Mat3::from_quat(placed.pose.rotation),
                bounds: placed.shape.bounds(&placed.pose).swept(motion).grown(skin),
                placed,
                reach: skin + motion.length(),
                neighbour: self.neighbours.len() as u32,
                friction: neighbour.friction,
                centre: other.state.centre - origin,
                is_static: other.mode() == Mode::Static,
            };
            self.meet_points(search, &obstacle);
            self.meet_faces(search, &obstacle);
            ControlFlow::Continue(())
        });
    }

    fn meet_faces(&mut self, search: &Search, obstacle: &NeighbourShape) {
        let (first, unit) = (self.at_faces.len(), search.view.settings.length_unit);
        self.faces.meet(search, obstacle, &self.travels, &self.feet, &mut self.at_faces);
        // The touch of a hull's corner must stay there, or that would poke through.
        if obstacle.placed.shape.is_round() {
            let radius = obstacle.placed.shape.rolling_radius() + THICKNESS * unit;
            let touches = self.at_faces.iter().enumerate().skip(first);
            self.rockers.extend(
                touches.filter_map(|(index, touch)| {
                    Rocker::new(index, touch, search.starts, radius, SLOP * unit)
                }),
            );
        }
    }

    fn meet_points(&mut self, search: &Search, obstacle: &NeighbourShape) {
        let slop = SLOP * search.view.settings.length_unit;
        self.feet.clear();
        self.feet.resize(search.starts.len(), Foot::OUT_OF_REACH);
        for (point, (&start, &travel)) in search.starts.iter().zip(&self.travels).enumerate() {
            if !obstacle.bounds.overlaps(&Aabb::around(start, Vec3::splat(travel))) {
                continue;
            }
            let (local, reach) = (obstacle.to_local(start), Reach { margin: obstacle.reach + travel, slop });
            obstacle.placed.shape.planes_near(local, reach, |normal, separation| {
                let normal = obstacle.axes * normal;
                if separation < self.feet[point].separation {
                    self.feet[point] = Foot { normal, separation };
                }
                let position = start - normal * separation;
                let contact = search.contact(obstacle, normal, position, separation);
                let touch = SurfaceContact { contact, points: [point as u32], shares: [1.0] };
                if obstacle.is_static {
                    self.with_static.push(Candidate { touch, separation, position });
                } else {
                    self.at_points.push(touch);
                }
            });
        }
    }

    /// Keeps each point's nearest planes, without those that a nearer one hides: such ghost contacts would
    /// catch a point that slides over a floor.
    fn keep_exposed_static(&mut self, slop: f32) {
        let key = |found: &Candidate| found.touch.points[0];
        if !self.with_static.is_sorted_by(|a, b| key(a) < key(b)) {
            // The rest of the key leaves no tie to the order in which trees are walked.
            let rest = |found: &Candidate| {
                (found.touch.contact.neighbour, found.touch.contact.normal.to_array().map(f32::to_bits))
            };
            self.with_static.sort_unstable_by(|a, b| {
                key(a)
                    .cmp(&key(b))
                    .then(a.separation.total_cmp(&b.separation))
                    .then_with(|| rest(a).cmp(&rest(b)))
            });
        }
        for around in self.with_static.chunk_by(|a, b| key(a) == key(b)) {
            let (mut kept, mut count) = ([&around[0]; MAX_PLANES], 1);
            for found in &around[1..] {
                let shows = |nearer: &&Candidate| {
                    (found.position - nearer.position).dot(nearer.touch.contact.normal) > 0.1 * slop
                };
                if count < MAX_PLANES && kept[..count].iter().all(shows) {
                    kept[count] = found;
                    count += 1;
                }
            }
            self.at_points.extend(kept[..count].iter().rev().map(|found| found.touch));
        }
    }
}

impl Search<'_> {
    #[inline]
    pub fn contact(
        &self,
        obstacle: &NeighbourShape,
        normal: Vec3,
        position: Vec3,
        separation: f32,
    ) -> ContactPlane {
        let unit = self.view.settings.length_unit;
        let gap = separation - THICKNESS * unit;
        ContactPlane {
            neighbour: obstacle.neighbour,
            normal,
            // Both impulses act at one place, which keeps angular momentum.
            arm: position + normal * separation.min(THICKNESS * unit) - obstacle.centre,
            gap: gap.max(0.0),
            // A plane that is fixed for a step leaves small overlaps. Lifting a load out of those would feed a flutter.
            escape: ((-gap - SLOP * unit) * PUSH_SHARE).clamp(0.0, MAX_PUSH_SPEED * unit * self.dt),
            friction: obstacle.friction,
            load: 0.0,
            traction: Vec3::ZERO,
        }
    }
}
