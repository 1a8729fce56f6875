//! A closed surface, which tells what lies inside it by how often it winds round that.

use std::cell::Cell;
use std::ops::ControlFlow;

use super::{Face, Outline};
use crate::{Aabb, Dimension, Linear, Placed, Shape, ShapeKind, StaticTree};

/// Rays lean this way off a face's normal, so that they run along no edge of a regular shape.
const LEAN: [f32; 3] = [0.141_421, 0.173_205, 0.223_607];

/// Comparisons that each face adds to those allowed. A mesh takes a tenth of that, and a block of boxes a quarter.
const EFFORT_PER_FACE: usize = 1024;

/// How finely faces are cut, and how many more times two may be compared.
pub(super) struct Effort {
    pub tolerance: f32,
    pub left: Cell<usize>,
}

impl Effort {
    /// Returns whether any is left.
    pub fn spend(&self, amount: usize) -> bool {
        self.left.update(|left| left.saturating_sub(amount));
        self.left.get() > 0
    }
}

pub(super) struct Solid<'a, D: Dimension> {
    faces: Vec<Face<D>>,
    tree: StaticTree<D>,
    bounds: Aabb<D>,
    effort: &'a Effort,
}

/// What a solid is like around a piece of a surface that it does not cross.
#[derive(Default)]
struct Sounding {
    /// Its winding numbers.
    before: i32,
    behind: i32,
    /// The first of its faces that lie in the piece.
    cover: Option<u32>,
}

impl<'a, D: Dimension> Solid<'a, D> {
    pub fn of(placed: &Placed<D>, effort: &'a Effort) -> Self {
        let Outline { faces, lids } = placed.shape.outline();
        effort.left.update(|left| left + usize::from(left > 0) * EFFORT_PER_FACE * faces.len());
        let all = faces.iter().chain(&lids).map(|face| face.placed(&placed.pose));
        let solid = Self::new(all.collect(), effort);
        if placed.shape.kind() == ShapeKind::Convex { solid } else { solid.untangled(faces.len()) }
    }

    fn new(faces: Vec<Face<D>>, effort: &'a Effort) -> Self {
        let boxes = Vec::from_iter(faces.iter().map(|face| face.bounds().grown(effort.tolerance)));
        let bounds = boxes.iter().fold(Aabb::empty(), |all, own| all.union(own));
        Self { faces, tree: StaticTree::new(&boxes), bounds, effort }
    }

    /// A mesh may cross itself, be inside out, or be a sheet, which has two sides. Its lids come after `own_count` faces.
    fn untangled(&self, own_count: usize) -> Self {
        let mut faces = Vec::new();
        for (index, face) in self.faces.iter().enumerate() {
            let sides_of = |piece: &Face<D>| {
                let Sounding { before, behind, cover } = self.sound(piece);
                let counts = cover.is_none_or(|cover| cover as usize >= index)
                    && (index < own_count || before != behind);
                [before, behind].map(|winding| counts && winding == 0)
            };
            let mut pieces =
                Vec::from_iter(self.cut(face).into_iter().map(|piece| (sides_of(&piece), piece)));
            if pieces.iter().all(|(sides, _)| *sides == pieces[0].0) {
                pieces = vec![(pieces[0].0, face.clone())];
            }
            for ([front, back], piece) in pieces {
                faces.extend(back.then(|| piece.flipped()).into_iter().chain(front.then_some(piece)));
            }
        }
        Self::new(faces, self.effort)
    }

    pub fn faces(&self) -> &[Face<D>] {
        &self.faces
    }

    pub fn bounds(&self) -> Aabb<D> {
        self.bounds
    }

    /// Takes from another's faces what lies inside it, and if it `prevails` what lies in its own faces. Returns whether
    /// that was anything.
    pub fn bury(&self, faces: &mut Vec<Face<D>>, prevails: bool) -> bool {
        let mut has_buried = false;
        for face in std::mem::take(faces) {
            let mut pieces = self.cut(&face);
            let count = pieces.len();
            pieces.retain(|piece| {
                let Sounding { before, cover, .. } = self.sound(piece);
                before == 0 && !(prevails && cover.is_some())
            });
            has_buried |= pieces.len() < count;
            if pieces.len() < count { faces.append(&mut pieces) } else { faces.push(face) }
        }
        has_buried
    }

    /// Into pieces that none of its faces crosses.
    fn cut(&self, face: &Face<D>) -> Vec<Face<D>> {
        let (mut pieces, tolerance) = (vec![face.clone()], self.effort.tolerance);
        self.tree.query(&face.bounds(), |index| {
            let blade = &self.faces[index as usize];
            let ([low, high], reach) = (blade.span(face), blade.bounds().grown(tolerance));
            for place in (0..pieces.len()).filter(|_| low <= tolerance && high >= -tolerance) {
                let [low, high] = pieces[place].span(blade);
                if low < -tolerance && high > tolerance && pieces[place].bounds().overlaps(&reach) {
                    let [behind, before] = pieces[place].split(blade);
                    pieces[place] = behind;
                    pieces.push(before);
                }
            }
            if self.effort.spend(pieces.len()) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        pieces
    }

    /// Counts the faces through which a ray from the piece leaves and enters.
    fn sound(&self, piece: &Face<D>) -> Sounding {
        let (origin, mut way, mut sounding) = (piece.middle(), piece.normal(), Sounding::default());
        if !self.effort.spend(1) {
            return sounding;
        }
        way.components_mut().iter_mut().zip(LEAN).for_each(|(own, lean)| *own += lean);
        let (way, tolerance) = (way / way.dot(piece.normal()), self.effort.tolerance);
        let length = (origin - self.bounds.centre()).length() + self.bounds.half_extents().length();
        self.tree.cast(&Aabb::around(origin, D::Vector::ONE * tolerance), way * length, 1.0, |index| {
            let face = &self.faces[index as usize];
            let leaving = face.normal().dot(way);
            let height = -face.height_of(origin) / leaving;
            if (-tolerance..f32::INFINITY).contains(&height) && face.contains(origin + way * height) {
                let sign = if leaving > 0.0 { 1 } else { -1 };
                sounding.behind += sign;
                if height > tolerance {
                    sounding.before += sign;
                } else {
                    sounding.cover = Some(sounding.cover.map_or(index, |cover| cover.min(index)));
                }
            }
            self.effort.spend(1);
            1.0
        });
        sounding
    }
}
