//! A flat piece of a surface: a convex polygon, or in 2D a segment.

use smallvec::SmallVec;

use crate::{Aabb, Dimension, Linear, Pose, Rotation};

type Corners<D> = SmallVec<[<D as Dimension>::Vector; 4]>;

/// Of a face that is immersed.
const MOST_CORNERS: usize = 8;

#[derive(Clone, Debug)]
pub struct Face<D: Dimension> {
    /// Anticlockwise about the normal. A segment has the inside on its left.
    corners: Corners<D>,
    normal: D::Vector,
}

/// The normal times the area.
fn area_of<D: Dimension>(corners: &[D::Vector]) -> D::Vector {
    if D::AXES == 2 {
        return D::cross_angular(D::Angular::ONE, corners[0] - corners[1]);
    }
    let triangles =
        corners.windows(2).skip(1).map(|edge| D::cross(edge[0] - corners[0], edge[1] - corners[0]));
    bytemuck::cast(triangles.fold(D::Angular::ZERO, |sum, twice| sum + twice * 0.5))
}

impl<D: Dimension> Face<D> {
    /// `None` if it has no area.
    pub(crate) fn new(corners: impl IntoIterator<Item = D::Vector>) -> Option<Self> {
        let corners = Corners::<D>::from_iter(corners);
        let normal = (corners.len() >= D::AXES).then(|| area_of::<D>(&corners).normalize_or_zero())?;
        (normal != D::Vector::ZERO).then_some(Self { corners, normal })
    }

    /// Of what a closed surface holds. `near` is any point near it.
    pub(crate) fn volume(faces: &[Self], near: D::Vector) -> f32 {
        faces.iter().map(|face| face.area().dot(face.corners[0] - near)).sum::<f32>() / D::AXES as f32
    }

    pub(crate) fn corners(&self) -> &[D::Vector] {
        &self.corners
    }

    pub(super) fn normal(&self) -> D::Vector {
        self.normal
    }

    pub(super) fn area(&self) -> D::Vector {
        area_of::<D>(&self.corners)
    }

    pub(super) fn bounds(&self) -> Aabb<D> {
        Aabb::of_points(self.corners.iter().copied())
    }

    pub(super) fn middle(&self) -> D::Vector {
        self.corners.iter().fold(D::Vector::ZERO, |sum, &corner| sum + corner) / self.corners.len() as f32
    }

    pub(super) fn placed(&self, pose: &Pose<D>) -> Self {
        let corners = self.corners.iter().map(|&corner| pose.transform_point(corner)).collect();
        Self { corners, normal: pose.rotation.rotate(self.normal) }
    }

    pub(crate) fn flipped(&self) -> Self {
        Self { corners: self.corners.iter().rev().copied().collect(), normal: -self.normal }
    }

    pub(super) fn height_of(&self, point: D::Vector) -> f32 {
        self.normal.dot(point - self.corners[0])
    }

    /// The least and the greatest height of its corners over another's plane.
    pub(super) fn span(&self, plane: &Self) -> [f32; 2] {
        let heights = self.corners.iter().map(|&corner| plane.height_of(corner));
        heights.fold([f32::MAX, f32::MIN], |[low, high], height| [low.min(height), high.max(height)])
    }

    /// For a point of its plane.
    pub(super) fn contains(&self, point: D::Vector) -> bool {
        if D::AXES == 2 {
            return (point - self.corners[0]).dot(point - self.corners[1]) <= 0.0;
        }
        self.edges().all(|[from, to]| area_of::<D>(&[from, to, point]).dot(self.normal) >= 0.0)
    }

    /// The parts behind another's plane and before it. It must have corners on both sides.
    pub(super) fn split(&self, plane: &Self) -> [Self; 2] {
        let mut parts = [(); 2].map(|()| Self { corners: SmallVec::new(), normal: self.normal });
        for (index, [from, to]) in self.edges().enumerate() {
            let [before, after] = [from, to].map(|corner| plane.height_of(corner));
            parts[usize::from(before > 0.0)].corners.push(from);
            // A segment has no way back.
            if (before > 0.0) != (after > 0.0) && (D::AXES > 2 || index == 0) {
                let crossing = from + (to - from) * (before / (before - after));
                parts.iter_mut().for_each(|part| part.corners.push(crossing));
            }
        }
        parts
    }

    pub(super) fn in_small_pieces(&self) -> impl Iterator<Item = Self> {
        let rest = &self.corners[1..];
        (0..(rest.len() - 1).max(1)).step_by(MOST_CORNERS - 2).map(|first| {
            let run = rest[first..].iter().take(MOST_CORNERS - 1);
            Self { corners: self.corners[..1].iter().chain(run).copied().collect(), normal: self.normal }
        })
    }

    fn edges(&self) -> impl Iterator<Item = [D::Vector; 2]> {
        self.corners.iter().zip(self.corners.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
    }
}
