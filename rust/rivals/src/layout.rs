//! Scenes as plain data, so that each engine builds the same one. Metres, with y up; 2D drops z.

use impetus_scenes::layer;

#[cfg(feature = "box")]
pub const DT: f32 = 1.0 / 60.0;
#[cfg(feature = "box")]
pub const GRAVITY: f32 = 9.8;

#[derive(Clone)]
pub enum Solid {
    Ball(f32),
    /// Whole sizes.
    Cuboid([f32; 3]),
    Capsule {
        radius: f32,
        height: f32,
    },
    Hull(Vec<[f32; 3]>),
    Hills(Hills),
}

/// Ground with a vertex at each metre, as far as this to each side.
#[derive(Clone, Copy)]
pub struct Hills(i32);

impl Hills {
    fn vertex(x: i32, z: i32) -> [f32; 3] {
        let (x, z) = (x as f32, z as f32);
        [x, (0.4 * x).sin() * (0.3 * z).cos(), z]
    }

    /// For 2D, from right to left.
    pub fn line(self) -> Vec<[f32; 3]> {
        (-self.0..=self.0).rev().map(|x| Self::vertex(x, 0)).collect()
    }

    /// For 3D: vertices, and triangles that are anticlockwise from above.
    pub fn mesh(self) -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
        let (span, side) = (-self.0..=self.0, 2 * self.0 as u32 + 1);
        let vertices = span.clone().flat_map(|z| span.clone().map(move |x| Self::vertex(x, z)));
        let cells = (0..side * (side - 1)).filter(|first| first % side < side - 1);
        let triangles = cells.flat_map(|at| [[at, at + side, at + 1], [at + 1, at + side, at + side + 1]]);
        (vertices.collect(), triangles.collect())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Static,
    Rigid,
    /// Kinematic, turning about z at this many radians a second.
    Paddle(f32),
}

pub struct Part {
    pub role: Role,
    pub solid: Solid,
    pub at: [f32; 3],
    /// About z.
    pub angle: f32,
}

/// Joins two parts that are not turned.
pub struct Pin {
    pub parts: [usize; 2],
    pub at: [f32; 3],
}

impl Pin {
    /// In each part's own coordinates.
    pub fn anchors(&self, parts: &[Part]) -> [[f32; 3]; 2] {
        self.parts.map(|part| [0, 1, 2].map(|axis| self.at[axis] - parts[part].at[axis]))
    }
}

#[derive(Default)]
pub struct Scene {
    pub parts: Vec<Part>,
    pub pins: Vec<Pin>,
}

/// Builds a scene with that many axes.
pub type Builder = fn(usize) -> Scene;

pub const SCENES: [(&str, Builder); 7] = [
    ("pyramid", |axes| pyramids(axes, 1, if axes == 2 { 100 } else { 24 })),
    ("pyramids", |axes| pyramids(axes, if axes == 2 { 90 } else { 10 }, if axes == 2 { 10 } else { 5 })),
    ("joint_grid", |_| joint_grid()),
    ("tumbler", tumbler),
    ("pile", |axes| pile(axes, &mixed(axes))),
    ("hulls", |axes| pile(axes, &[rock(axes)])),
    ("ragdolls", ragdolls),
];

fn fixed(size: [f32; 3], at: [f32; 3]) -> Part {
    Part { role: Role::Static, solid: Solid::Cuboid(size), at, angle: 0.0 }
}

fn rigid(solid: Solid, at: [f32; 3]) -> Part {
    Part { role: Role::Rigid, solid, at, angle: 0.0 }
}

/// A row of so many, or a square.
fn pyramids(axes: usize, side: usize, layers: usize) -> Scene {
    let pitch = 1.05 * layers as f32 + 2.0;
    let mut parts = vec![fixed([pitch * side as f32, 2.0, pitch * side as f32], [0.0, -1.0, 0.0])];
    for (middle, level) in
        layer(axes, side, pitch).flat_map(|middle| (0..layers).map(move |level| (middle, level)))
    {
        let cube = |(x, z)| rigid(Solid::Cuboid([1.0; 3]), [middle.0 + x, level as f32 + 0.5, middle.1 + z]);
        parts.extend(layer(axes, layers - level, 1.05).map(cube));
    }
    Scene { parts, pins: Vec::new() }
}

/// A net of balls with 10,000 joints, which hangs from the middle of its top.
fn joint_grid() -> Scene {
    const SIDE: usize = 71;
    let mut scene = Scene::default();
    for index in 0..SIDE * SIDE {
        let (column, row) = (index % SIDE, index / SIDE);
        let (x, y) = (column as f32, (SIDE - row) as f32);
        let role = if row == 0 && column.abs_diff(SIDE / 2) <= 3 { Role::Static } else { Role::Rigid };
        scene.parts.push(Part { role, ..rigid(Solid::Ball(0.4), [x, y, 0.0]) });
        scene.pins.extend((column > 0).then(|| Pin { parts: [index - 1, index], at: [x - 0.5, y, 0.0] }));
        scene.pins.extend((row > 0).then(|| Pin { parts: [index - SIDE, index], at: [x, y + 0.5, 0.0] }));
    }
    scene
}

/// Some 2,000 small boxes in a large one that turns.
fn tumbler(axes: usize) -> Scene {
    let (side, layers, half) = if axes == 2 { (45, 45, 20.0) } else { (13, 12, 6.0) };
    let mut parts = Vec::new();
    for [x, y] in [[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0]] {
        let corner = |index: u8| {
            let [out, along, z] = [1, 2, 4].map(|bit| if index & bit == 0 { -1.0 } else { 1.0 });
            let (out, along) = (half + 0.5 + 0.5 * out, (half + 1.0) * along);
            [x * out - y * along, y * out + x * along, z * half]
        };
        let solid = Solid::Hull((0..1 << axes).map(corner).collect());
        parts.push(Part { role: Role::Paddle(0.4), solid, at: [0.0, half, 0.0], angle: 0.0 });
    }
    for end in [-1.0, 1.0].into_iter().filter(|_| axes == 3) {
        parts.push(fixed([4.0 * half, 4.0 * half, 1.0], [0.0, half, end * (half + 0.5)]));
    }
    for level in 0..layers {
        parts.extend(
            layer(axes, side, 0.6)
                .map(|(x, z)| rigid(Solid::Cuboid([0.5; 3]), [x, 1.0 + 0.6 * level as f32, z])),
        );
    }
    Scene { parts, pins: Vec::new() }
}

/// Some 200 figures of ten capsules and nine pins, which fall on hills in two layers.
fn ragdolls(axes: usize) -> Scene {
    const PITCH: f32 = 2.0;
    /// The middle of each limb but the trunk, and the number of the one that it is pinned to.
    const LIMBS: [([f32; 2], usize); 9] = [
        ([0.0, 0.5], 0),
        ([-0.25, -0.05], 0),
        ([-0.25, -0.55], 2),
        ([0.25, -0.05], 0),
        ([0.25, -0.55], 4),
        ([-0.085, -0.5], 0),
        ([-0.085, -1.0], 6),
        ([0.085, -0.5], 0),
        ([0.085, -1.0], 8),
    ];
    let side = if axes == 2 { 100 } else { 10 };
    let solid = Solid::Hills(Hills((0.5 * side as f32 * PITCH) as i32 + 8));
    let mut scene =
        Scene { parts: vec![Part { role: Role::Static, ..rigid(solid, [0.0; 3]) }], pins: Vec::new() };
    let limb = |at| rigid(Solid::Capsule { radius: 0.08, height: 0.48 }, at);
    for ((x, z), y) in layer(axes, side, PITCH).flat_map(|place| [(place, 3.0), (place, 5.5)]) {
        let trunk = scene.parts.len();
        scene.parts.push(limb([x, y, z]));
        for ([right, up], parent) in LIMBS {
            let end = if up > 0.0 { up - 0.25 } else { up + 0.25 };
            scene.pins.push(Pin { parts: [trunk + parent, scene.parts.len()], at: [x + right, y + end, z] });
            scene.parts.push(limb([x + right, y + up, z]));
        }
    }
    scene
}

/// Box2D's polygons have at most 8 corners.
fn rock(axes: usize) -> Solid {
    let count = if axes == 2 { 8 } else { 16 };
    let corner = |index: u8| {
        let (sin, cos) = (f32::from(index) * 2.4).sin_cos();
        let z = if axes == 2 { 0.0 } else { 1.0 - (f32::from(index) + 0.5) / 8.0 };
        [cos * (1.0 - z * z).sqrt(), sin * (1.0 - z * z).sqrt(), z].map(|component| 0.5 * component)
    };
    Solid::Hull((0..count).map(corner).collect())
}

fn mixed(axes: usize) -> [Solid; 4] {
    [Solid::Ball(0.4), Solid::Cuboid([0.7; 3]), Solid::Capsule { radius: 0.35, height: 1.1 }, rock(axes)]
}

/// Shapes in a pit, stirred by paddles.
fn pile(axes: usize, solids: &[Solid]) -> Scene {
    const PITCH: f32 = 1.25;
    let (side, layers) = if axes == 2 { (160, 15) } else { (16, 7) };
    let width = side as f32 * PITCH;
    let mut parts = vec![fixed([width + 4.0, 2.0, width + 4.0], [0.0, -1.0, 0.0])];
    for axis in (0..axes).filter(|&axis| axis != 1) {
        for end in [-1.0, 1.0] {
            let (mut size, mut at) = ([width + 4.0, 40.0, width + 4.0], [0.0, 20.0, 0.0]);
            (size[axis], at[axis]) = (2.0, end * (width / 2.0 + 1.0));
            parts.push(fixed(size, at));
        }
    }
    parts.extend(
        layer(2, side / 8, 8.0 * PITCH)
            .map(|(x, _)| Part { role: Role::Paddle(1.0), ..fixed([3.0, 0.4, width], [x, 2.9, 0.0]) }),
    );
    let mut random = fastrand::Rng::with_seed(1);
    for level in 0..layers {
        parts.extend(layer(axes, side, PITCH).map(|(x, z)| Part {
            role: Role::Rigid,
            solid: solids[random.usize(..solids.len())].clone(),
            at: [x, 4.0 + level as f32 * PITCH, z],
            angle: 6.0 * random.f32(),
        }));
    }
    Scene { parts, pins: Vec::new() }
}
