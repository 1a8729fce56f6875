//! Scenes as plain data, so that each engine builds the same one. Metres, with y up; 2D drops z.

use impetus_scenes::layer;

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

fn fixed(size: [f32; 3], at: [f32; 3]) -> Part {
    Part { role: Role::Static, solid: Solid::Cuboid(size), at, angle: 0.0 }
}

pub fn pyramid(axes: usize) -> Vec<Part> {
    let layers = if axes == 2 { 80 } else { 14 };
    let mut parts = vec![fixed([200.0, 2.0, 200.0], [0.0, -1.0, 0.0])];
    for level in 0..layers {
        parts.extend(
            layer(axes, layers - level, 1.05)
                .map(|(x, z)| Part { role: Role::Rigid, ..fixed([1.0; 3], [x, level as f32 + 0.5, z]) }),
        );
    }
    parts
}

/// Mixed shapes in a pit, stirred by paddles.
pub fn pile(axes: usize) -> Vec<Part> {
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
    let corner = |index: u8| {
        let (y, (sin, cos)) = (1.0 - (f32::from(index) + 0.5) / 8.0, (f32::from(index) * 2.4).sin_cos());
        [cos * (1.0 - y * y).sqrt(), y, sin * (1.0 - y * y).sqrt()].map(|component| 0.5 * component)
    };
    let solids = [
        Solid::Ball(0.4),
        Solid::Cuboid([0.7; 3]),
        Solid::Capsule { radius: 0.35, height: 1.1 },
        Solid::Hull((0..16).map(corner).collect()),
    ];
    for level in 0..layers {
        parts.extend(layer(axes, side, PITCH).map(|(x, z)| Part {
            role: Role::Rigid,
            solid: solids[random.usize(..solids.len())].clone(),
            at: [x, 4.0 + level as f32 * PITCH, z],
            angle: 6.0 * random.f32(),
        }));
    }
    parts
}
