//! The solver's arithmetic in 3D.

use bytemuck::Zeroable;
use glam::{Mat3, Vec3};
use impetus_base::{Isa, LANES, Lanes, Quad};
use impetus_geometry::D3;

use crate::core::{Friction, Kernels, Masses, Twist, Twists, Wide, WideLinear};

#[derive(Clone, Copy, Zeroable)]
#[repr(align(64))]
pub struct Aligned;

impl Kernels for D3 {
    type Vectors<I: Isa> = Wide<I, 3>;
    type Angulars<I: Isa> = Wide<I, 3>;
    /// A symmetric matrix as xx, xy, xz, yy, yz, zz.
    type Inertias<I: Isa> = Wide<I, 6>;
    type Friction<I: Isa> = PatchFriction<I>;
    type Points<T: Copy + Zeroable + Send + Sync> = [T; 4];
    type Packed = [Quad; 2];
    type BodyAlignment = Aligned;

    #[inline(always)]
    fn pack(twist: Twist<Self>) -> [Quad; 2] {
        [twist.linear.extend(0.0).into(), twist.angular.extend(0.0).into()]
    }

    #[inline(always)]
    fn unpack([linear, angular]: &[Quad; 2]) -> Twist<Self> {
        Twist::new(Vec3::from_slice(linear), Vec3::from_slice(angular))
    }

    #[inline(always)]
    fn gather_twists<I: Isa, T>(records: &[&T; LANES], field: impl Fn(&T) -> &[Quad; 2]) -> Twists<Self, I> {
        Twists {
            linear: Wide::from_columns(Lanes::gather(records, |record| field(record)[0])),
            angular: Wide::from_columns(Lanes::gather(records, |record| field(record)[1])),
        }
    }

    #[inline(always)]
    fn pack_twists<I: Isa>(twists: &Twists<Self, I>) -> [[Quad; 2]; LANES] {
        let (linear, angular) = (twists.linear.to_quads(), twists.angular.to_quads());
        let mut packed = [[[0.0; 4]; 2]; LANES];
        for lane in 0..LANES {
            packed[lane] = [linear[lane], angular[lane]];
        }
        packed
    }

    #[inline(always)]
    fn gather_inertias<I: Isa, T>(records: &[&T; LANES], field: impl Fn(&T) -> &Mat3) -> Wide<I, 6> {
        let [xx, xy, xz, _] = Lanes::gather(records, |record| quad_from(field(record), 0));
        let [yy, yz, _, _] = Lanes::gather(records, |record| quad_from(field(record), 4));
        let [_, _, _, zz] = Lanes::gather(records, |record| quad_from(field(record), 5));
        Wide([xx, xy, xz, yy, yz, zz])
    }

    #[inline(always)]
    fn wide_cross<I: Isa>(a: Wide<I, 3>, b: Wide<I, 3>) -> Wide<I, 3> {
        a.cross(b)
    }

    #[inline(always)]
    fn wide_cross_angular<I: Isa>(spin: Wide<I, 3>, arm: Wide<I, 3>) -> Wide<I, 3> {
        spin.cross(arm)
    }

    #[inline(always)]
    fn wide_inertia<I: Isa>(
        &Wide([xx, xy, xz, yy, yz, zz]): &Wide<I, 6>,
        Wide([x, y, z]): Wide<I, 3>,
    ) -> Wide<I, 3> {
        Wide([xx * x + xy * y + xz * z, xy * x + yy * y + yz * z, xz * x + yz * y + zz * z])
    }
}

#[inline(always)]
fn quad_from(matrix: &Mat3, first: usize) -> Quad {
    let entries: &[f32; 9] = matrix.as_ref();
    [entries[first], entries[first + 1], entries[first + 2], entries[first + 3]]
}

impl<I: Isa> Wide<I, 3> {
    #[inline(always)]
    pub fn cross(self, Self([bx, by, bz]): Self) -> Self {
        let [ax, ay, az] = self.0;
        Self([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])
    }

    /// Two unit vectors at right angles to this unit vector and each other (Duff and others, 2017).
    #[inline(always)]
    pub fn tangents(self) -> [Self; 2] {
        let ([x, y, z], one) = (self.0, Lanes::splat(1.0));
        let sign = one.copysign(z);
        let scale = -one / (sign + z);
        let shared = x * y * scale;
        [
            Self([one + sign * x * x * scale, sign * shared, -sign * x]),
            Self([shared, sign + y * y * scale, -y]),
        ]
    }
}

/// Sliding in the tangent plane, bounded by a disc, and twisting about the normal.
#[derive(Clone, Copy, Zeroable)]
#[zeroable(bound = "")]
pub struct PatchFriction<I: Isa> {
    tangents: [Wide<I, 3>; 2],
    /// A symmetric matrix as xx, xy, yy.
    sticking_mass: [Lanes<I>; 3],
    /// The least that the matrix gives in any direction.
    sliding_mass: Lanes<I>,
    twist_mass: Lanes<I>,
    slide: Wide<I, 2>,
    twist: Lanes<I>,
}

impl<I: Isa> PatchFriction<I> {
    #[inline(always)]
    fn in_world(&self, normal: Wide<I, 3>, Wide([u, v]): Wide<I, 2>, twist: Lanes<I>) -> Twists<D3, I> {
        Twists { linear: self.tangents[0] * u + self.tangents[1] * v, angular: normal * twist }
    }
}

impl<I: Isa> Friction<D3, I> for PatchFriction<I> {
    #[inline(always)]
    fn new(normal: Wide<I, 3>, arms: &[Wide<I, 3>; 2], masses: &Masses<D3, I>, guess: Twists<D3, I>) -> Self {
        let [u, v] = normal.tangents();
        let (uu, uv, vv) =
            (masses.coupling(arms, u, u), masses.coupling(arms, u, v), masses.coupling(arms, v, v));
        // Relative to the trace, which keeps the determinant in range for any mass.
        let mass = (uu + vv).recip_or_zero();
        // A locked axis makes the matrix singular.
        let padding = Lanes::splat(1e-4);
        let (uu, uv, vv) = (uu * mass + padding, uv * mass, vv * mass + padding);
        let scale = mass * (uu * vv - uv * uv).recip_or_zero();
        let largest = (uu + vv + ((uu - vv) * (uu - vv) + uv * uv * 4.0).sqrt()) * 0.5;
        let inertia = masses.angular[0] + masses.angular[1];
        Self {
            tangents: [u, v],
            sticking_mass: [vv * scale, -uv * scale, uu * scale],
            sliding_mass: mass / largest,
            twist_mass: normal.dot(D3::wide_inertia(&inertia, normal)).recip_or_zero(),
            slide: Wide([guess.linear.dot(u), guess.linear.dot(v)]),
            twist: guess.angular.dot(normal),
        }
    }

    #[inline(always)]
    fn impulse(&self, normal: Wide<I, 3>) -> Twists<D3, I> {
        self.in_world(normal, self.slide, self.twist)
    }

    #[inline(always)]
    fn solve(&mut self, normal: Wide<I, 3>, slip: Twists<D3, I>, limits: [Lanes<I>; 2]) -> Twists<D3, I> {
        let ([limit, twist_limit], [uu, uv, vv]) = (limits, self.sticking_mass);
        let (u, v) = (slip.linear.dot(self.tangents[0]), slip.linear.dot(self.tangents[1]));
        let sticking = self.slide - Wide([uu * u + uv * v, uv * u + vv * v]);
        // Clamping that would push a sliding plank sideways: friction must oppose the slip itself.
        let sliding = self.slide - Wide([u, v]) * self.sliding_mass;
        let length = sliding.dot(sliding).sqrt();
        let sliding = sliding * length.above(limit).select(limit / length, Lanes::splat(1.0));
        let slide = Wide::select(sticking.dot(sticking).below(limit * limit), sticking, sliding);
        let twist =
            (self.twist - self.twist_mass * slip.angular.dot(normal)).clamp(-twist_limit, twist_limit);

        let change = self.in_world(normal, slide - self.slide, twist - self.twist);
        (self.slide, self.twist) = (slide, twist);
        change
    }
}
