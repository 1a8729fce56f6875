//! A server to make calls on, the handles that they choose from, and a bystander.

use std::sync::Arc;

use impetus_base::Executor;
use impetus_dynamics::{BodyMut, Filter, Mode, Settings, Snapshot, Twist};
use impetus_geometry::{Linear, Shape, Transform, Vector};
use impetus_server::{Handle, Kind, Server, ServerError, Shapes};

use super::dice::Dice;
use super::dimensions::Fuzzed;
use crate::Bare;

pub type Result<T = (), E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

pub struct Call<D: Fuzzed> {
    pub name: &'static str,
    /// How often it is chosen.
    pub weight: usize,
    pub run: fn(&mut Rig<D>, &mut Dice) -> Result,
}

pub const TICK: f32 = 1.0 / 60.0;
/// Only the bystander and its floor are on this layer, or scan it.
const BYSTANDER_LAYER: u32 = 1 << 9;
/// By [`Kind`], how many handles are remembered.
const REGISTERS: [usize; 7] = [0, 6, 2, 8, 3, 4, 2];

pub struct Rig<D: Fuzzed> {
    pub server: Server<D, Bare>,
    pub shapes: Arc<Shapes<D, ()>>,
    pub executor: Executor,
    /// The bystander's space. It is never freed, keeps its settings, and takes only ordinary steps.
    pub home: Handle,
    /// With the space that it is of.
    pub saved: Option<(Handle, Snapshot<D>)>,
    /// By [`Kind`]. A freed handle stays until it is replaced, so a call means the same whatever came before.
    registers: [Vec<Handle>; 7],
    bystander: Handle,
}

impl<D: Fuzzed> Rig<D> {
    pub fn new() -> Self {
        let shapes = Arc::<Shapes<D, ()>>::default();
        let mut server = Server::new(shapes.clone());
        let [home, other] = [0; 2].map(|_| server.create_space(Settings::new(1.0), ()).unwrap());
        let [_, bystander] = [(Mode::Static, -0.5), (Mode::Rigid, 0.5)].map(|(mode, height)| {
            let (handle, shape) = (server.create_object(mode), shapes.create(()));
            shapes.set_geometry(shape, D::Shape::cuboid(D::Vector::splat(0.5)).unwrap()).unwrap();
            server.add_shape(handle, shape, Transform::IDENTITY, false).unwrap();
            let mut body = server.body_mut(handle).unwrap();
            body.set_transform(&Transform::at(D::Vector::UP * height)).unwrap();
            body.set_filter(Filter { layer: BYSTANDER_LAYER, mask: BYSTANDER_LAYER });
            body.set_can_sleep(false);
            server.set_space(handle, home).unwrap();
            handle
        });
        let mut registers = REGISTERS.map(|count| vec![Handle::NONE; count]);
        registers[Kind::Space as usize] = vec![home, other];
        for shape in &mut registers[Kind::Shape as usize] {
            *shape = shapes.create(());
            shapes.set_geometry(*shape, D::Shape::ball(0.8).unwrap()).unwrap();
        }
        Self { server, shapes, executor: Executor::new(2), home, saved: None, registers, bystander }
    }

    /// Mostly of the kind, but also stale, empty, of another kind or made up.
    pub fn handle(&self, dice: &mut Dice, kind: Kind) -> Handle {
        let kind = if dice.is_odd() && dice.below(4) == 0 { dice.below(7) } else { kind as usize };
        if kind == 0 {
            return Handle(if dice.flag() { 0 } else { dice.bits() });
        }
        let register = dice.below(REGISTERS[kind]);
        dice.note((["", "shape", "space", "body", "area", "joint", "soft"][kind], register));
        self.registers[kind][register]
    }

    pub fn remember(&mut self, dice: &mut Dice, handle: Handle) -> Handle {
        let kind = handle.kind().unwrap();
        let register = if kind == Kind::Space { 1 } else { dice.below(REGISTERS[kind as usize]) };
        self.registers[kind as usize][dice.note(register)] = handle;
        handle
    }

    pub fn create_object(&mut self, dice: &mut Dice, mode: Mode) -> Handle {
        let handle = self.server.create_object(mode);
        self.remember(dice, handle)
    }

    /// A body or an area, as the host would check.
    pub fn shaped(&self, dice: &mut Dice) -> Result<Handle, ServerError> {
        let kind = if dice.below(4) == 0 { Kind::Area } else { Kind::Body };
        self.handle(dice, kind).of_kind(kind)
    }

    /// A body, an area or a soft body.
    pub fn object(&self, dice: &mut Dice) -> Handle {
        let kind = [Kind::Body, Kind::Body, Kind::Body, Kind::Area, Kind::SoftBody][dice.below(5)];
        self.handle(dice, kind)
    }

    pub fn object_of(&mut self, dice: &mut Dice, kind: Kind) -> Result<BodyMut<'_, D>, ServerError> {
        self.server.get_mut(self.handle(dice, kind).of_kind(kind)?)
    }

    pub fn body(&mut self, dice: &mut Dice) -> Result<BodyMut<'_, D>, ServerError> {
        self.object_of(dice, Kind::Body)
    }

    pub fn layers(dice: &mut Dice) -> u32 {
        dice.pick(&[1, 1, 3, 2, 0, !BYSTANDER_LAYER])
    }

    /// Steps, and takes the events as the host would.
    pub fn tick(&mut self, space: Handle, dt: f32, flushes: bool) -> Result {
        let space = self.server.space_mut(space)?;
        space.step(dt, &self.executor)?;
        if flushes {
            let (due, mut events) = (space.begin_sync(), Vec::new());
            space.end_sync(due);
            let world = space.world_mut();
            world.take_overlap_events(&mut events);
            events
                .iter()
                .filter_map(|event| world.recipient(event))
                .for_each(|area| assert_ne!(area.handle, 0));
            world.take_impact_events(|event| assert!(event.impact.normal.is_finite(), "an impact is finite"));
            world.take_breakages().for_each(drop);
        }
        Ok(())
    }

    pub fn validate(&mut self) {
        for &space in &self.registers[Kind::Space as usize] {
            let Ok(found) = self.server.space_mut(space) else { continue };
            found.world_mut().validate_fully();
            let world = self.server.space(space).unwrap().world();
            for id in world.body_ids() {
                let object = self.server.object(Handle(world.body(id).tag().handle)).unwrap();
                assert_eq!((object.space(), object.id()), (space, id), "a handle leads to its body");
            }
        }
    }

    /// It has stayed on its floor, and a jump follows a parabola.
    pub fn check_bystander(&mut self) {
        const STEPS: usize = 6;
        const SPEED: f32 = 3.0;
        let time = STEPS as f32 * TICK;
        let expect_at = |rig: &Self, height: f32| {
            let at = rig.server.body(rig.bystander).unwrap().transform().origin;
            assert!(
                (at - D::Vector::UP * height).length() < 0.03,
                "the bystander is at {at:?}, not {height} up"
            );
        };
        expect_at(self, 0.5);
        let jump = Twist::new(D::Vector::UP * SPEED, D::Angular::ZERO);
        self.server.body_mut(self.bystander).unwrap().apply_impulse(jump).unwrap();
        (0..STEPS).for_each(|_| self.tick(self.home, TICK, true).unwrap());
        expect_at(self, 0.5 + SPEED * time - 4.9 * time * time);
    }
}
