//! One piece of a mesh or a height map.

use glam::Vec3;

#[derive(Clone, Copy, Debug)]
pub struct Triangle {
    /// Anticlockwise about the normal.
    pub corners: [Vec3; 3],
    pub normal: Vec3,
    /// Its place in the shape's data.
    pub index: u32,
}

impl Triangle {
    /// `None` if it has no area.
    #[inline(always)]
    pub fn new(corners: [Vec3; 3], index: u32) -> Option<Self> {
        let across = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        let squared = across.length_squared();
        squared.is_normal().then(|| Self { corners, normal: across * (1.0 / squared.sqrt()), index })
    }

    #[inline(always)]
    pub fn flipped(&self) -> Self {
        let [a, b, c] = self.corners;
        Self { corners: [a, c, b], normal: -self.normal, ..*self }
    }

    #[inline(always)]
    pub fn edges(&self) -> [[Vec3; 2]; 3] {
        let [a, b, c] = self.corners;
        [[a, b], [b, c], [c, a]]
    }

    pub fn centre(&self) -> Vec3 {
        (self.corners[0] + self.corners[1] + self.corners[2]) * (1.0 / 3.0)
    }

    #[inline(always)]
    pub fn height_of(&self, point: Vec3) -> f32 {
        self.normal.dot(point - self.corners[0])
    }

    #[inline(always)]
    pub fn support(&self, direction: Vec3) -> Vec3 {
        self.corners[self.furthest(direction)]
    }

    #[inline(always)]
    pub fn furthest(&self, direction: Vec3) -> usize {
        // Differences keep their precision far from the origin.
        let [a, b, c] = self.corners;
        let (to_b, to_c) = (direction.dot(b - a), direction.dot(c - a));
        let higher = if to_c > to_b { 2 } else { 1 };
        higher * usize::from((to_b > 0.0) | (to_c > 0.0))
    }

    /// How far `point` is outside each edge, times the length of that edge.
    #[inline(always)]
    pub fn excesses(&self, point: Vec3) -> Vec3 {
        let [a, b, c] = self.corners;
        let outside = |from: Vec3, to: Vec3| (to - from).cross(self.normal).dot(point - from);
        Vec3::new(outside(a, b), outside(b, c), outside(c, a))
    }

    /// Whether `point` is straight above or below the triangle.
    #[inline(always)]
    pub fn spans(&self, point: Vec3) -> bool {
        self.excesses(point).cmple(Vec3::ZERO).all()
    }

    /// Whether a point that the triangle spans is at least `inset` from every edge.
    pub fn spans_with_room(&self, point: Vec3, inset: f32) -> bool {
        let lengths_squared = Vec3::from_array(self.edges().map(|[from, to]| from.distance_squared(to)));
        let excesses = self.excesses(point);
        (excesses * excesses).cmpge(lengths_squared * (inset * inset)).all()
    }

    /// `None` if the triangle spans the point.
    #[inline]
    pub fn nearest_on_rim(&self, point: Vec3) -> Option<Vec3> {
        let excesses = self.excesses(point);
        let (mut nearest, mut least) = (None, f32::INFINITY);
        for (edge, [from, to]) in self.edges().into_iter().enumerate() {
            if excesses[edge] > 0.0 {
                let along = to - from;
                let on_edge =
                    from + along * (along.dot(point - from) / along.length_squared()).clamp(0.0, 1.0);
                let distance_squared = on_edge.distance_squared(point);
                if distance_squared < least {
                    (nearest, least) = (Some(on_edge), distance_squared);
                }
            }
        }
        nearest
    }

    #[inline]
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        self.nearest_on_rim(point).unwrap_or_else(|| point - self.normal * self.height_of(point))
    }
}
