//! Puts a character back. It is walked through a move whose motion tests are answered with the saved collisions,
//! from which the node works out its floor, wall, ceiling and platform as it did the first time.
//!
//! Whether a move goes on after a collision is the node's own decision. So each collision gets a move of its own, within
//! the test of the next. A move forgets the last as it begins, and they have all begun before the first is answered.

use std::f32::consts::PI;
use std::marker::PhantomData;
use std::rc::Rc;

use godot::classes::Engine;
use godot::prelude::*;
use impetus_dynamics::{Filter, Mode};
use impetus_geometry::{Linear, Position, Transform, WorldPoint, WorldTransform};
use impetus_server::Handle;

use super::{CharacterDimension, Outcome, Slide, Stance, Touch, last_with_velocity};
use crate::bridge::Bridge;
use crate::nodes::impacts;
use crate::nodes::time::placement::{Placement, same_bits};
use crate::report::Result;
use crate::servers::puppet::{Answer, with_answers, with_past_colliders};
use crate::servers::{Collision, FLOOR_LEEWAY, MotionCall};

/// Moves within each other. Collisions beyond so many are left out.
const MOST_SLIDES: usize = 256;
/// The node takes its normals from the deepest contacts, but tells only the first one's depth.
const DEPTH_PER_RANK: f32 = 1e-4;

const ANGLE_ROUNDING: f32 = 1e-5;

/// Gives properties other values for as long as it lives.
struct Loan(Gd<Node>, Vec<(&'static str, Variant)>);

impl Loan {
    fn new<const N: usize>(node: &Gd<Node>, values: [(&'static str, Variant); N]) -> Self {
        let mut node = node.clone();
        let old = values.iter().map(|&(name, _)| (name, node.get(name))).collect();
        values.iter().for_each(|(name, value)| node.set(*name, value));
        Self(node, old)
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.1.iter().for_each(|(name, old)| self.0.set(*name, old));
    }
}

impl<D: CharacterDimension> Stance<D> {
    pub fn restore(self, character: &mut Gd<D::Character>) {
        let mut node = character.clone().upcast::<Node>();
        let local = D::from_columns(self.local);
        if !same_bits::<D>(D::motion(character).0, local) {
            node.set("transform", &local.to_variant());
        }
        let outcome = Rc::new(self.outcome);
        if D::outcome(character) != *outcome {
            let placement = Placement::of(&node);
            let mask = node.get("collision_mask").try_to().unwrap_or_default();
            let belt = Belt::<D>::new();
            for course in outcome.courses(belt.as_ref().map_or(Rid::Invalid, |belt| belt.0.export())) {
                with_past_colliders(mask, || outcome.replay(&mut node, course));
                placement.apply(&mut node);
                if outcome.slides.is_empty() || D::outcome(character).agrees_with(&outcome) {
                    break;
                }
            }
        }
        node.set("velocity", &self.velocity.export_variant());
        impacts::set_footing::<D>(node.instance_id(), self.polled.unwrap_or_default());
    }
}

/// Calls a method of the node, all of whose motion tests `script` answers.
fn act<D: CharacterDimension>(
    node: &mut Gd<Node>,
    method: &str,
    mut script: impl FnMut(&MotionCall<D>) -> Answer<D> + 'static,
) {
    with_answers(move |call| Some(script(call)), || node.call(method, &[]));
}

/// A move at no speed, whose own test gets the `answer`. Its platform and its snap meet nothing.
fn slide_once<D: CharacterDimension>(node: &mut Gd<Node>, answer: impl FnOnce() -> Answer<D> + 'static) {
    let mut answer = Some(answer);
    node.set("velocity", &D::Vector::ZERO.export_variant());
    act(node, "move_and_slide", move |call: &MotionCall<D>| {
        let is_own = !call.rays_block && call.motion == D::Vector::ZERO;
        answer.take_if(|_| is_own).map(|answer| answer()).unwrap_or_default()
    });
}

/// It does nothing if the character is on a floor.
fn snap<D: CharacterDimension>(node: &mut Gd<Node>, floor: Answer<D>) {
    let _any_slope = Loan::new(node, [("floor_max_angle", PI.to_variant())]);
    act(node, "apply_floor_snap", move |_| floor.clone());
}

/// One way in which a move may have gone. The node tells none of this, but only what has followed from it.
#[derive(Clone, Copy)]
struct Course {
    /// It may have snapped after any of several equal collisions.
    floor_turn: usize,
    /// Into its first collision, by a platform.
    was_carried: bool,
    /// Else the deepest contacts were those that have its normals. Two walls that make a floor leave an older one.
    platform_was_deepest: bool,
    /// It does the carrying, and stands in for a platform that had left its space by the time of the save.
    belt: Rid,
}

/// A moving platform, for as long as it lives. It is in no space.
struct Belt<D: CharacterDimension>(Handle, PhantomData<D>);

impl<D: CharacterDimension> Belt<D> {
    fn new() -> Result<Self> {
        let belt = Self(D::server_mut().create_object(Mode::Static), PhantomData);
        let mut server = D::server_mut();
        server.get_mut(belt.0)?.set_linear_velocity(D::Vector::ONE)?;
        server.get_mut(belt.0)?.set_filter(Filter { layer: u32::MAX, mask: 0 });
        Ok(belt)
    }
}

impl<D: CharacterDimension> Drop for Belt<D> {
    fn drop(&mut self) {
        let _host = D::server_mut().free_object(self.0);
    }
}

impl<D: CharacterDimension> Outcome<D> {
    /// Likeliest first.
    fn courses(&self, belt: Rid) -> impl Iterator<Item = Course> {
        let point = |turn: usize| Some(self.slides.get(turn.checked_sub(1)?)?.touches[0].point);
        let turns = (0..=self.floor_turn).rev();
        let equal = turns.filter(move |&turn| {
            turn == self.floor_turn || (self.floor.is_some() && point(turn) == point(self.floor_turn))
        });
        equal.flat_map(move |floor_turn| {
            (0..4).map(move |bits| Course {
                floor_turn,
                was_carried: bits & 1 != 0,
                platform_was_deepest: bits & 2 != 0,
                belt,
            })
        })
    }

    fn agrees_with(&self, other: &Self) -> bool {
        let gist = |one: &Self| (one.floor_normal, one.wall_normal, one.platform_velocity);
        gist(self) == gist(other)
    }

    fn replay(self: &Rc<Self>, node: &mut Gd<Node>, course: Course) {
        let mut spatial = node.clone().cast::<D::Spatial>();
        let end = D::global_transform(&spatial);
        let up = D::Vector::import_variant(&node.get("up_direction")).unwrap_or_default();
        let _plain = Loan::new(
            node,
            [
                ("floor_stop_on_slope", false.to_variant()),
                ("floor_block_on_wall", false.to_variant()),
                ("floor_constant_speed", false.to_variant()),
                ("slide_on_ceiling", false.to_variant()),
                ("wall_min_slide_angle", 0.0.to_variant()),
                ("platform_floor_layers", u32::MAX.to_variant()),
                ("platform_wall_layers", u32::MAX.to_variant()),
                ("max_slides", 1.to_variant()),
                ("floor_max_angle", self.floor_angle(node, up).to_variant()),
            ],
        );
        // Two walls that make a floor are no platform, and leave it the one that a slide has given it.
        let has_lost_floor = self.floor.is_none()
            && self.needs_platform()
            && last_with_velocity(&self.slides, self.platform_velocity).is_none();
        let floor = self.alone(
            self.floor.unwrap_or(if has_lost_floor { course.belt } else { Rid::Invalid }),
            if self.floor_normal == D::Vector::ZERO { up } else { self.floor_normal },
        );
        let [start, last_start] = self.starts(node, end.origin).map(|origin| Transform { origin, ..end });
        let (this, mut inner) = (self.clone(), node.clone());
        D::set_global_transform(&mut spatial, last_start);
        slide_once(node, move || {
            this.collide(&mut inner, this.slides.len().min(MOST_SLIDES), (start, &floor), course);
            if this.is_on_floor {
                if has_lost_floor {
                    inner.call("apply_floor_snap", &[]);
                }
                snap(&mut inner, floor);
            }
            Answer::<D> { travel: this.last_motion, ..Answer::default() }
        });
    }

    /// Where the move began, and from where its last motion leads to its end. It may have been moved since, or snapped.
    fn starts(&self, node: &Gd<Node>, now: WorldPoint<D>) -> [WorldPoint<D>; 2] {
        let in_tick = Engine::singleton().is_in_physics_frame();
        let delta =
            if in_tick { node.get_physics_process_delta_time() } else { node.get_process_delta_time() };
        let delta = real::from_f64(delta);
        let along = |axis: usize| {
            let [now, moved, speed, last] = [now, self.position_delta, self.real_velocity, self.last_motion]
                .map(|all| real::from_f64(all.coordinates()[axis]));
            let start = nearby(now - moved, |start| now - start == moved);
            let end = if moved / delta == speed { now } else { start + speed * delta };
            [start, nearby(end - last, |from| (from + last - start) / delta == speed)]
        };
        let axes = [0, 1, 2].map(along);
        [0, 1].map(|index| Position::from_coordinates(axes.map(|both| both[index].as_f64())))
    }

    /// A mover may have stood its character on a stair's edge, which is steeper than a floor.
    fn floor_angle(&self, node: &Gd<Node>, up: D::Vector) -> f32 {
        let own = f32::import_variant(&node.get("floor_max_angle")).unwrap_or_default();
        let mut touches = self.slides.iter().flat_map(|slide| &slide.touches);
        let was_met = self.floor.is_none()
            && self.floor_normal != self.wall_normal
            && touches.any(|touch| touch.normal == self.floor_normal);
        let slope = self.floor_normal.dot(up).clamp(-1.0, 1.0).acos();
        // The node adds its leeway, within which a wall that is a little steeper would become a floor.
        if was_met && slope > own + FLOOR_LEEWAY { slope - (FLOOR_LEEWAY - ANGLE_ROUNDING) } else { own }
    }

    /// Gives the node the first `count` of its collisions, in a move from `start`.
    fn collide(
        self: &Rc<Self>,
        node: &mut Gd<Node>,
        count: usize,
        (start, floor): (WorldTransform<D>, &Answer<D>),
        course: Course,
    ) {
        let (this, mut inner, floor) = (self.clone(), node.clone(), floor.clone());
        let last = move || {
            let Some(turn) = count.checked_sub(1) else { return Answer::default() };
            if turn > 0 {
                this.collide(&mut inner, turn, (start, &floor), course);
            }
            if turn == course.floor_turn && (turn > 0 || !course.was_carried) {
                snap(&mut inner, floor);
            }
            this.answer(&this.slides[turn], course)
        };
        if count > 1 {
            return slide_once(node, last);
        }
        // In 2D the last wall's normal outlasts the wall.
        let wall = self.alone(if course.was_carried { course.belt } else { Rid::Invalid }, self.wall_normal);
        slide_once(node, move || wall);
        D::set_global_transform(&mut node.clone().cast(), start);
        node.set("velocity", &D::Vector::ZERO.export_variant());
        // The first test is that of following a platform, if it has one.
        let mut last = Some(last);
        act(node, "move_and_slide", move |call| {
            last.take_if(|_| !call.rays_block).map(|last| last()).unwrap_or_default()
        });
    }

    fn answer(&self, slide: &Slide<D>, course: Course) -> Answer<D> {
        let rank = |touch: &Touch<D>| {
            let gave_normal = touch.normal == self.floor_normal || touch.normal == self.wall_normal;
            let weight = if course.platform_was_deepest { 4.0 } else { 1.0 };
            2.0 * f32::from(gave_normal) + weight * f32::from(touch.velocity == self.platform_velocity)
        };
        let collision = |touch: &Touch<D>| {
            let collider = self.collider_of(touch, course);
            self.collision(
                &Touch { collider, ..*touch },
                slide.depth + (rank(touch) - rank(&slide.touches[0])) * DEPTH_PER_RANK,
            )
        };
        Answer {
            travel: slide.travel,
            remainder: slide.remainder,
            collisions: slide.touches.iter().map(collision).collect(),
        }
    }

    /// A platform that stands still is as good as none, unless it took over from a collider that moves.
    fn needs_platform(&self) -> bool {
        let velocities = self.slides.iter().flat_map(|slide| &slide.touches).map(|touch| touch.velocity);
        velocities.chain([self.platform_velocity]).any(|velocity| velocity != D::Vector::ZERO)
    }

    /// Its collider, unless that is lost and was the platform.
    fn collider_of(&self, touch: &Touch<D>, course: Course) -> Rid {
        let was_platform = touch.velocity == self.platform_velocity && self.needs_platform();
        if was_platform && touch.collider.is_invalid() { course.belt } else { touch.collider }
    }

    /// One collision that moves nothing.
    fn alone(&self, collider: Rid, normal: D::Vector) -> Answer<D> {
        let touch = Touch {
            collider,
            point: Position::ORIGIN,
            normal,
            velocity: self.platform_velocity,
            shapes: [0; 2],
        };
        Answer { collisions: [self.collision(&touch, 0.0)].into_iter().collect(), ..Answer::default() }
    }

    fn collision(&self, touch: &Touch<D>, depth: f32) -> Collision<D> {
        let Touch { collider, point, normal, velocity, shapes: [own_shape, shape] } = *touch;
        let collider_id = D::server().get(Handle::import(collider)).map_or(0, |body| body.tag().instance);
        let (collider, spin) = (collider.to_u64(), self.platform_spin);
        Collision { point, normal, velocity, spin, depth, own_shape, collider_id, collider, shape }
    }
}

/// A guess that rounding has spoilt, or else whichever of its neighbours fits.
fn nearby(guess: real, fits: impl Fn(real) -> bool) -> real {
    [guess, guess.next_up(), guess.next_down()].into_iter().find(|&near| fits(near)).unwrap_or(guess)
}
