//! All that a mover remembers from tick to tick.

use godot::prelude::*;
use impetus_gameplay::record::{put, put_flag, take, take_flag};
use impetus_gameplay::stairs::{Contact, Ground};
use impetus_geometry::{Dimension, Linear};
use smallvec::SmallVec;

use crate::nodes::step_hooks::Memory;

/// Seconds in which the camera catches up with a step.
const FADE_TIME: f32 = 0.1;

#[derive(Clone, Copy, Default)]
pub struct Settings {
    pub step_height: f32,
    pub mass: f32,
    pub max_push_force: f32,
    pub pushable: bool,
}

/// Hides the steps from a camera.
#[derive(Clone, Copy, Default)]
pub struct StepOffset {
    pub height: f32,
    /// At which it shrinks.
    speed: f32,
}

impl StepOffset {
    pub fn fade(&mut self, dt: f32) {
        self.height -= self.height.clamp_length_max(self.speed * dt);
    }

    /// It lags by no more than `most`, however fast the stairs are taken.
    pub fn hide(&mut self, rise: f32, most: f32) {
        if rise != 0.0 {
            self.height = (self.height - rise).clamp_length_max(most);
            self.speed = self.height.abs() / FADE_TIME;
        }
    }
}

/// A signal that is yet to be emitted.
#[derive(Clone, Copy)]
pub enum Event<D: Dimension> {
    Stepped(f32),
    Pushed(Rid, D::Vector),
    Crushed(Rid),
}

/// A squeeze, for as long as the body that began it stays.
#[derive(Clone, Copy)]
pub struct Squeeze<D: Dimension> {
    pub crusher: Rid,
    /// Out of a kinematic crusher, which goes on into the character. Zero for one that the solver has stopped.
    pub normal: D::Vector,
}

#[derive(Clone, Default)]
pub struct State<D: Dimension> {
    pub ground: Option<Ground<D>>,
    pub offset: StepOffset,
    /// What pushes have given it, against its floor. The step moves it by this, and `move` does not.
    pub drift: D::Vector,
    pub squeeze: Option<Squeeze<D>>,
    /// The bodies that it pushed in the last move, each with the speed that this would give it if it were free.
    pub pushing: SmallVec<[(Rid, f32); 2]>,
    /// The speed at which its weight would sink, where no solver carries that.
    pub sinking: f32,
    /// Whether it has moved since the last step.
    pub has_moved: bool,
    /// Whether the last step has left its body elsewhere than its node.
    pub is_displaced: bool,
    pub events: SmallVec<[Event<D>; 2]>,
}

impl<D: Dimension> State<D> {
    pub fn save(&self) -> Memory {
        let Memory { mut numbers, mut bodies } = Memory::default();
        put(&mut numbers, [self.offset.height, self.offset.speed, self.sinking]);
        put(&mut numbers, self.drift);
        let Ground { contact, tread, is_ledge } = self.ground.unwrap_or_default();
        [self.has_moved, self.is_displaced, self.ground.is_some(), is_ledge, self.squeeze.is_some()]
            .into_iter()
            .for_each(|flag| put_flag(&mut numbers, flag));
        put(
            &mut numbers,
            [contact.point, contact.normal, self.squeeze.map_or(D::Vector::ZERO, |it| it.normal)],
        );
        put(&mut numbers, [tread, self.pushing.len() as f32]);
        bodies.extend([Rid::new(contact.collider), self.squeeze.map_or(Rid::Invalid, |it| it.crusher)]);
        for &(body, speed) in &self.pushing {
            bodies.push(body);
            numbers.push(speed.into());
        }
        for event in &self.events {
            // A push is never zero.
            let (body, impulse) = match *event {
                Event::Pushed(body, impulse) => (body, impulse),
                Event::Crushed(body) => (body, D::Vector::ZERO),
                Event::Stepped(_) => continue,
            };
            bodies.push(body);
            put(&mut numbers, impulse);
        }
        Memory { numbers, bodies }
    }

    pub fn read(memory: &Memory) -> Option<Self> {
        let (numbers, mut bodies) = (&mut &memory.numbers[..], memory.bodies.iter().copied());
        let ([height, speed, sinking], drift): ([f32; 3], _) = (take(numbers)?, take(numbers)?);
        let [has_moved, is_displaced, stands, is_ledge, is_squeezed] =
            [(); 5].map(|()| take_flag(numbers) == Some(true));
        let [point, normal, squeezing]: [D::Vector; 3] = take(numbers)?;
        let [tread, count]: [f32; 2] = take(numbers)?;
        let (collider, crusher) = (bodies.next()?.to_u64(), bodies.next()?);
        let contact = Contact { point, normal, collider, shapes: [0; 2] };
        let pushing =
            bodies.by_ref().take(count as usize).map_while(|body| Some((body, take(numbers)?))).collect();
        let event = |body| {
            let impulse = take(numbers)?;
            Some(if impulse == D::Vector::ZERO { Event::Crushed(body) } else { Event::Pushed(body, impulse) })
        };
        Some(Self {
            ground: (stands && (normal.length() - 1.0).abs() < 0.01).then_some(Ground {
                contact,
                tread,
                is_ledge,
            }),
            offset: StepOffset { height, speed: speed.abs() },
            drift,
            squeeze: is_squeezed.then_some(Squeeze { crusher, normal: squeezing }),
            pushing,
            sinking,
            has_moved,
            is_displaced,
            events: bodies.map_while(event).collect(),
        })
    }
}
