//! A world with shorthand for filling and running it.

use glam::Vec3;
use impetus_base::Executor;
use impetus_dynamics::{Body, BodyId, BodyMut, Mode, Settings, Simulate, Tag, World};
use impetus_geometry::{Linear, Pose, Rotation, Shape, Transform, Vector};

pub struct Stage<D: Simulate> {
    pub world: World<D>,
    pub executor: Executor,
    /// World units in a metre of the scene's description.
    pub scale: f32,
    pub dt: f32,
    last_handle: u64,
}

impl<D: Simulate> Stage<D> {
    /// A metre is a world unit.
    pub fn new() -> Self {
        Self::scaled(1.0, 1.0)
    }

    /// A world in pixels, in which a one-metre crate of the description is `scale` pixels wide.
    pub fn in_pixels(scale: f32) -> Self {
        Self::scaled(100.0, scale)
    }

    fn scaled(length_unit: f32, scale: f32) -> Self {
        let world = World::new(Settings::new(length_unit));
        Self { world, executor: Executor::new(1), scale, dt: 1.0 / 60.0, last_handle: 0 }
    }

    /// A position or velocity of the description, in the world.
    pub fn vector(&self, [x, y, z]: [f32; 3]) -> D::Vector {
        let mut vector = D::Vector::ZERO;
        vector.components_mut().copy_from_slice(&[x, y * D::Vector::UP[1], z][..D::AXES]);
        vector * self.scale
    }

    /// The inverse of `vector`.
    pub fn describe(&self, vector: D::Vector) -> Vec3 {
        let mut described = Vec3::ZERO;
        described.as_mut()[..D::AXES].copy_from_slice(vector.components());
        described * Vec3::new(1.0, D::Vector::UP[1], 1.0) / self.scale
    }

    /// A spin or turn that is anticlockwise about z in the description.
    pub fn about_z(&self, amount: f32) -> D::Angular {
        D::cross(self.vector([1.0, 0.0, 0.0]), self.vector([0.0, 1.0, 0.0])).normalize_or_zero() * amount
    }

    /// A spin or turn of the description, in the world. 2D keeps the part about z.
    pub fn spin(&self, [x, y, z]: [f32; 3]) -> D::Angular {
        let about = |from, to| D::cross(self.vector(from), self.vector(to)) / (self.scale * self.scale);
        let [along_x, along_y, along_z] = [Vec3::X, Vec3::Y, Vec3::Z].map(<[f32; 3]>::from);
        about(along_y, along_z) * x + about(along_z, along_x) * y + about(along_x, along_y) * z
    }

    pub fn transform(&self, at: [f32; 3], angle: f32) -> Transform<D> {
        Pose::new(self.vector(at), D::Rotation::from_turn(self.about_z(angle))).into()
    }

    pub fn cuboid(&self, size: [f32; 3]) -> D::Shape {
        D::Shape::cuboid(self.vector(size).abs() * 0.5).expect("a valid size")
    }

    pub fn ball(&self, radius: f32) -> D::Shape {
        D::Shape::ball(radius * self.scale).expect("a valid radius")
    }

    pub fn capsule(&self, radius: f32, height: f32) -> D::Shape {
        D::Shape::capsule(radius * self.scale, height * self.scale).expect("a valid size")
    }

    pub fn hull(&self, points: impl IntoIterator<Item = [f32; 3]>) -> D::Shape {
        let points: Vec<_> = points.into_iter().map(|point| self.vector(point)).collect();
        D::Shape::convex_hull(&points).expect("valid points")
    }

    pub fn add_shapeless(&mut self, mode: Mode) -> BodyId {
        self.last_handle += 1;
        self.world.insert(Body::new(mode, Tag { handle: self.last_handle, instance: 0 }))
    }

    pub fn add(&mut self, mode: Mode, shape: &D::Shape, at: [f32; 3]) -> BodyId {
        self.add_turned(mode, shape, at, 0.0)
    }

    pub fn add_turned(&mut self, mode: Mode, shape: &D::Shape, at: [f32; 3], angle: f32) -> BodyId {
        let id = self.add_shapeless(mode);
        let transform = self.transform(at, angle);
        let mut body = self.world.body_mut(id);
        body.add_shape(shape.clone(), 0, Transform::IDENTITY, false).expect("a valid transform");
        body.set_transform(&transform).expect("a valid transform");
        id
    }

    /// A slab whose top is at y = 0.
    pub fn add_ground(&mut self, width: f32) -> BodyId {
        self.add(Mode::Static, &self.cuboid([width, 2.0, width]), [0.0, -1.0, 0.0])
    }

    pub fn body(&mut self, id: BodyId) -> BodyMut<'_, D> {
        self.world.body_mut(id)
    }

    pub fn launch(&mut self, id: BodyId, velocity: [f32; 3]) {
        let velocity = self.vector(velocity);
        self.body(id).set_linear_velocity(velocity).expect("a valid velocity");
    }

    pub fn position(&self, id: BodyId) -> Vec3 {
        self.describe(self.world.body(id).transform().origin)
    }

    pub fn velocity(&self, id: BodyId) -> Vec3 {
        self.describe(self.world.body(id).velocity().linear)
    }

    pub fn forbid_sleep(&mut self) {
        let settings = Settings { time_before_sleep: 1e9, ..*self.world.settings() };
        self.world.set_settings(settings).expect("valid settings");
    }

    pub fn run(&mut self, steps: usize) -> &mut World<D> {
        for _ in 0..steps {
            self.world.step(self.dt, &self.executor);
            self.world.begin_sync();
        }
        &mut self.world
    }
}

impl<D: Simulate> Default for Stage<D> {
    fn default() -> Self {
        Self::new()
    }
}
