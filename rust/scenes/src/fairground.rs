//! A scene with every feature in play, and a script of inputs for it.

use impetus_dynamics::{
    Attraction, Attractor, BodyId, Drive, DriveSpring, FieldFalloff, Joint, JointId, Mode, MotionQuery,
    MotionTests, OverlapKind, OverrideMode, Sensor, SensorSettings, Simulate, Strength, Twist,
};
use impetus_geometry::{D2, D3, Linear, Pose, Transform};

use crate::{Stage, chain, ragdoll};

/// Ticks in which the script repeats.
pub const ROUND: usize = 40;
/// The ticks of a round before which a bullet is there.
pub const BULLET_LIFE: std::ops::RangeInclusive<usize> = 6..=20;

/// What only one dimension has.
pub trait Attractions: MotionTests + Simulate {
    /// A concave shape along a line.
    fn terrain(stage: &Stage<Self>, line: &[[f32; 2]]) -> Self::Shape;

    /// A small loose cloth.
    fn add_drape(_stage: &mut Stage<Self>, _at: [f32; 3]) {}

    /// A cloth with a pinned border, and a ball that falls on it.
    fn add_trampoline(_stage: &mut Stage<Self>) {}
}

impl Attractions for D2 {
    fn terrain(stage: &Stage<Self>, line: &[[f32; 2]]) -> Self::Shape {
        let ends: Vec<_> = line.windows(2).flatten().map(|&[x, y]| stage.vector([x, y, 0.0])).collect();
        Self::Shape::concave(&ends).expect("valid segments")
    }
}

impl Attractions for D3 {
    fn terrain(stage: &Stage<Self>, line: &[[f32; 2]]) -> Self::Shape {
        let quad = |two: &[[f32; 2]]| {
            [(0, -9.0), (1, -9.0), (0, 9.0), (1, -9.0), (1, 9.0), (0, 9.0)]
                .map(|(end, z)| stage.vector([two[end][0], two[end][1], z]))
        };
        Self::Shape::triangle_mesh(&line.windows(2).flat_map(quad).collect::<Vec<_>>(), true)
            .expect("a valid mesh")
    }

    fn add_drape(stage: &mut Stage<Self>, at: [f32; 3]) {
        stage.add_cloth(1.0, 3, at);
    }

    fn add_trampoline(stage: &mut Stage<Self>) {
        let cloth = stage.add_cloth(2.0, 5, [0.0, 1.5, 5.0]);
        stage.pin_border(cloth);
        stage.add(Mode::Rigid, &stage.ball(0.3), [0.1, 3.0, 5.0]);
    }
}

pub struct Fairground<D: Simulate> {
    pub stage: Stage<D>,
    /// Loose bodies, which tumble into a hollow of a mesh.
    pub debris: Vec<BodyId>,
    /// A stack that falls asleep, and that bullets wake.
    pub stack: Vec<BodyId>,
    pub weak_joint: JointId,
    pub door: BodyId,
    platform: BodyId,
    walker: BodyId,
    searchlight: BodyId,
    drive: JointId,
    bullet: Option<BodyId>,
    /// Later bodies get other handles in each run.
    last_handle: u64,
}

/// From 0 to 1 and back in `period` ticks, without trigonometry.
fn zigzag(tick: usize, period: usize) -> f32 {
    1.0 - (2.0 * (tick % period) as f32 / period as f32 - 1.0).abs()
}

impl<D: Attractions> Fairground<D> {
    pub fn new(debris: usize) -> Self {
        let mut stage = Stage::<D>::new();
        stage.add_ground(200.0);
        let hollow: Vec<_> = (-8..=8).map(|x| [-30.0 + x as f32, 0.2 + 0.06 * (x * x) as f32]).collect();
        stage.add(Mode::Static, &D::terrain(&stage, &hollow), [0.0; 3]);
        let shapes = [stage.ball(0.3), stage.cuboid([0.6; 3]), stage.capsule(0.25, 0.9)];
        let debris: Vec<_> = (0..debris)
            .map(|n| {
                let at = [-35.0 + (n % 11) as f32, 3.0 + (n / 11) as f32, 0.3 * (n % 4) as f32];
                stage.add_turned(Mode::Rigid, &shapes[n % 3], at, 0.4 * n as f32)
            })
            .collect();
        let stack: Vec<_> =
            (0..4).map(|n| stage.add(Mode::Rigid, &shapes[1], [12.0, 0.3 + 0.6 * n as f32, 0.0])).collect();
        stage.add(Mode::Rigid, &shapes[1], [60.0, 0.3, 0.0]);
        for &id in debris.iter().step_by(3).chain(&stack) {
            stage.body(id).set_max_contacts_reported(4).expect("a valid limit");
            stage.body(id).set_bounce(0.2).expect("a valid bounce");
            stage.body(id).put_sensor(Sensor::new(
                1,
                SensorSettings { include_touching: true, ..SensorSettings::new(1.0) },
            ));
        }

        chain(&mut stage, [20.0, 4.0, 0.0], 6, 1.2);
        ragdoll(&mut stage, [26.0, 2.0, 0.0]);
        let load = stage.add(Mode::Rigid, &shapes[1], [33.0, 3.0, 0.0]);
        let weak_joint = stage.join((None, load), ([31.0, 3.0, 0.0], 0.0), Joint::pin);
        stage
            .world
            .set_joint_strength(weak_joint, Strength { force: 22.0, torque: f32::INFINITY })
            .expect("a valid limit");
        let held = stage.add(Mode::Rigid, &shapes[1], [-12.0, 1.0, 0.0]);
        let spring = Drive {
            linear: DriveSpring::new(2.0, 0.5),
            angular: DriveSpring::new(1.0, 1.0),
            ..Drive::default()
        };
        let drive = stage.world.add_drive(None, held, (spring, Pose::at(stage.vector([-12.0, 1.0, 0.0]))), 0);

        let platform = stage.add(Mode::Kinematic, &stage.cuboid([3.0, 0.4, 3.0]), [-6.0, 1.0, 0.0]);
        stage.add(Mode::Rigid, &shapes[1], [-6.0, 1.5, 0.0]);
        let walker = stage.add(Mode::Kinematic, &stage.capsule(0.4, 1.8), [40.0, 1.0, 0.0]);
        stage.add(Mode::Rigid, &shapes[0], [42.0, 0.3, 0.0]);
        let door = stage.add(Mode::Static, &stage.cuboid([2.0, 0.2, 2.0]), [50.0, 1.0, 0.0]);
        stage.add(Mode::Rigid, &shapes[1], [50.0, 1.4, 0.0]);
        D::add_trampoline(&mut stage);
        D::add_drape(&mut stage, [4.0, 0.3, 5.0]);

        let searchlight = Self::add_area(&mut stage, [-30.0, 1.0, 0.0], OverrideMode::Disabled);
        Self::add_area(&mut stage, [-27.0, 3.0, 0.0], OverrideMode::Combine);
        let magnet = stage.add(Mode::Rigid, &shapes[1], [-18.0, 0.3, 0.0]);
        stage.add(Mode::Rigid, &shapes[0], [-16.0, 0.3, 0.0]);
        Self::add_attractor(&mut stage, magnet);

        let handles = stage.world.body_ids().map(|id| stage.world.body(id).tag().handle);
        let (last_handle, drive) = (handles.max().unwrap_or_default(), drive.expect("a valid drive"));
        Self {
            stage,
            debris,
            stack,
            weak_joint,
            door,
            platform,
            walker,
            searchlight,
            drive,
            bullet: None,
            last_handle,
        }
    }

    fn add_area(stage: &mut Stage<D>, at: [f32; 3], gravity: OverrideMode) -> BodyId {
        let area = stage.add(Mode::Area, &stage.ball(2.0), at);
        let edited = stage.body(area).edit_area_params(|params| {
            params.gravity.mode = gravity;
            (params.gravity.value.strength, params.gravity.value.is_point) = (6.0, true);
        });
        edited.expect("valid settings");
        stage.body(area).monitor(OverlapKind::Body, true);
        area
    }

    fn add_attractor(stage: &mut Stage<D>, carrier: BodyId) {
        let attraction = Attraction {
            radius: 4.0,
            strength: 5.0,
            ignore_mass: true,
            falloff: FieldFalloff::Linear,
            core_radius: 0.3,
            drag: 0.2,
            mask: 1,
            reacts: true,
        };
        let (handle, zero) = (stage.world.body(carrier).tag().handle, D::Vector::ZERO);
        let attractor = Attractor { attraction, position: zero, carrier: handle, offset: Some(zero) };
        stage.world.set_attractor(1, attractor, Some(carrier)).expect("a valid attractor");
    }

    /// The inputs of one tick. They depend on its number and the world alone.
    pub fn play(&mut self, tick: usize) {
        let stage = &mut self.stage;
        let mut put = |id, at| {
            let transform = stage.transform(at, 0.0);
            stage.body(id).set_transform(&transform).expect("a valid transform");
        };
        put(self.platform, [-6.0 + 2.0 * zigzag(tick, 150), 1.0, 0.0]);
        put(self.door, [50.0 + 3.0 * (tick / 90 % 2) as f32, 1.0, 0.0]);
        if tick % 60 < 30 {
            put(self.searchlight, [-34.0 + 8.0 * zigzag(tick, 100), 1.0, 0.0]);
        }
        let target = Pose::at(stage.vector([-12.0, 0.2 + 2.0 * zigzag(tick, 70), 0.0]));
        stage.world.aim_drive(self.drive, target, false).expect("a valid target");
        let push = Twist::new(stage.vector([20.0 * zigzag(tick, 30), 0.0, 0.0]), D::Angular::ZERO);
        stage.body(self.debris[0]).apply_force(push).expect("a valid force");
        self.walk(tick);

        let stage = &mut self.stage;
        if tick % ROUND + 1 == *BULLET_LIFE.start() {
            let bullet =
                stage.add(Mode::Rigid, &stage.ball(0.1), [2.0, [6.0, 6.0, 2.0][tick / ROUND % 3], 0.0]);
            stage.body(bullet).set_continuous(true);
            stage.body(bullet).set_mass(0.02).expect("a valid mass");
            stage.launch(bullet, [90.0, 0.0, 0.0]);
            self.bullet = Some(bullet);
        } else if tick % ROUND == *BULLET_LIFE.end() {
            self.remove_bullet();
        }
    }

    pub fn remove_bullet(&mut self) {
        self.bullet.take().map(|bullet| self.stage.world.remove(bullet));
    }

    fn walk(&mut self, tick: usize) {
        let from = *self.stage.world.body(self.walker).transform();
        let motion = self.stage.vector([
            if tick % 200 < 100 { 0.04 } else { -0.04 },
            if tick < 9 { -0.05 } else { 0.0 },
            0.0,
        ]);
        let query = MotionQuery {
            body: self.walker,
            from,
            motion,
            margin: 0.001,
            rays_block: false,
            reports_touching: false,
            accept: &|body| !body.mode().is_rigid(),
        };
        let travel =
            D::test_motion(self.stage.world.queries(), &query, &mut |_| ()).expect("a valid query").travel;
        let to = Transform { origin: from.origin + travel, ..from };
        self.stage.body(self.walker).set_transform(&to).expect("a valid transform");
    }

    /// Steps, and returns all that a host would hear of it.
    pub fn step(&mut self) -> String {
        let last_handle = self.last_handle;
        let name = move |handle: u64| if handle > last_handle { 0 } else { handle };
        let world = self.stage.run(1);
        let mut heard = format!("{:x}", world.state_hash());
        let mut events = Vec::new();
        world.take_overlap_events(&mut events);
        heard.extend(
            events.iter().map(|event| format!(" overlap {} {}", name(event.visitor.handle), event.entered())),
        );
        world.take_impact_events(|event| {
            heard += &format!(
                " impact {} {} {}",
                event.sequence,
                name(event.impact.collider.handle),
                event.impact.value
            );
        });
        heard.extend(world.take_breakages().map(|breakage| format!(" breakage {}", breakage.force)));
        for &id in &self.stack {
            heard += &format!(" {:?}", world.previous_velocity(id).linear);
            heard.extend(
                world
                    .contacts(id)
                    .iter()
                    .map(|contact| format!(" {} {:?}", name(contact.collider.handle), contact.impulse)),
            );
        }
        heard
    }

    pub fn run(&mut self, ticks: std::ops::Range<usize>) -> Vec<String> {
        let mut run_one = |tick| {
            self.play(tick);
            self.step()
        };
        ticks.map(&mut run_one).collect()
    }
}
