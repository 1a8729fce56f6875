//! Cuts a body's shapes into pieces, and its meshes with them.

use glam::DVec3;
use impetus_geometry::{Dimension, Pose, Shape, Vector};

use super::CutError;
use super::cells::{Cell, carve, cells, sites};
use super::mesh::{Mesh, Vertex};
use super::pattern::{Part, Pattern, touching};
use super::solid::{Plane, Solid, Source, bounds_of, edges, lift, lower};

/// Of one body.
pub const MAX_PIECES: usize = 1024;

/// Of a mean piece's volume. Where a cell barely grazes a shape, the crumb is left out.
const CRUMB: f64 = 1e-6;
/// Of the body's size: how far rounding may put a corner off its plane.
const ON_PLANE: f64 = 1e-9;

/// What one cell holds of one shape.
struct Chip<D: Dimension, H> {
    cell: usize,
    shape: usize,
    /// The cells on the other side of its cuts.
    beyond: Vec<u32>,
    volume: f64,
    handle: H,
    part: Part<D>,
}

/// A body in pieces.
pub struct Cutting<D: Dimension, H> {
    pub pattern: Pattern<D>,
    /// For each part of each piece, the shape that it was cut from and how the host knows its hull.
    pub hulls: Vec<Vec<(usize, H)>>,
    /// For each mesh, what each piece has of it about its own centre; or why that mesh cannot be cut.
    pub meshes: Vec<Result<Vec<Mesh>, CutError>>,
    /// The lines along which cuts meet the surface.
    pub seams: Vec<[D::Vector; 2]>,
}

impl<D: Dimension, H> Cutting<D, H> {
    /// Each shape is the convex hull of some finite points. Shapes may overlap, and pieces then still do not.
    /// There are `count` pieces, unless the shapes are more islands than that.
    /// Hulls take most of the time, so the host builds each once, for itself and for the pattern.
    pub fn new(
        shapes: &[Vec<D::Vector>],
        meshes: &[Mesh],
        count: usize,
        seed: u64,
        build_hull: impl Fn(&[D::Vector]) -> Option<(D::Shape, H)>,
    ) -> Result<Self, CutError> {
        if count > MAX_PIECES {
            return Err(CutError::TooManyPieces(count));
        }
        let solids: Vec<Solid> = shapes.iter().map(|points| Solid::convex(points)).collect();
        let volume: f64 = solids.iter().map(|solid| solid.volume_and_centre().0).sum();
        if !volume.is_normal() {
            return Err(CutError::NoVolume);
        }
        let skins: Vec<_> = meshes.iter().map(|mesh| mesh.to_solid(D::AXES == 2)).collect();
        let all = solids.iter().chain(skins.iter().flatten());
        let bounds = bounds_of(all.flat_map(Solid::corners).copied());
        let cells = cells(&sites(&solids, count, seed), bounds);

        let tolerance = ON_PLANE * bounds[0].abs().max(bounds[1].abs()).max_element();
        let crumb = CRUMB * volume / count as f64;
        let (mut chips, mut seams) = (Vec::<Chip<D, H>>::new(), Vec::new());
        for (shape, solid) in solids.iter().enumerate() {
            for (cell, solid) in carve(solid, &cells) {
                let is_on = |plane: &Plane, corner: &DVec3| plane.height_of(*corner).abs() <= tolerance;
                let cuts = cells[cell]
                    .planes
                    .iter()
                    .filter(|plane| solid.corners().iter().any(|at| is_on(plane, at)));
                let (volume, centre) = solid.volume_and_centre();
                let pose = Pose::<D>::at(lower(centre));
                let built =
                    (volume > crumb).then(|| build_hull(&corners_about(&solid, pose.position))).flatten();
                if let Some((hull, handle)) = built.filter(|(hull, _)| hull.mass_properties().volume > 0.0) {
                    let beyond = cuts.clone().map(|plane| plane.id).collect();
                    chips.push(Chip {
                        cell,
                        shape,
                        beyond,
                        volume,
                        handle,
                        part: Part { shape: hull, pose },
                    });
                }
                // Of two cells, the first gives the seam between them.
                for plane in cuts.filter(|plane| plane.id as usize > cell) {
                    let seam = outer_edges(&solid).filter(|ends| ends.iter().all(|end| is_on(plane, end)));
                    seams.extend(seam.map(|ends| ends.map(lower)));
                }
            }
        }
        if chips.is_empty() {
            return Err(CutError::NoVolume);
        }
        chips.sort_by_key(|chip| chip.cell);
        let share_a_cut = |a: usize, b: usize| {
            (chips[a].shape == chips[b].shape).then(|| chips[a].beyond.contains(&(chips[b].cell as u32)))
        };
        let touching = touching(&chips.iter().map(|chip| &chip.part).collect::<Vec<_>>(), share_a_cut);
        let owners = group(&chips, &touching, count);

        let parts = owners.iter().zip(&chips).map(|(&piece, chip)| (piece, chip.part.clone()));
        let pattern = Pattern::bonded(parts.collect(), &touching);
        let mut hulls = Vec::from_iter(pattern.pieces.iter().map(|_| Vec::new()));
        let mut tenants = vec![Vec::new(); cells.len()];
        for (chip, piece) in chips.into_iter().zip(owners) {
            hulls[piece].push((chip.shape, chip.handle));
            if !tenants[chip.cell].contains(&piece) {
                tenants[chip.cell].push(piece);
            }
        }
        let cut =
            |(mesh, skin): (&Mesh, Result<Solid, _>)| Ok(share_out(mesh, &skin?, &cells, &tenants, &pattern));
        Ok(Self { meshes: meshes.iter().zip(skins).map(cut).collect(), pattern, hulls, seams })
    }
}

/// The corners of a solid, about a centre.
fn corners_about<V: Vector>(solid: &Solid, centre: V) -> Vec<V> {
    let mut corners = solid.corners().to_vec();
    corners.sort_unstable_by_key(|corner| corner.to_array().map(f64::to_bits));
    corners.dedup();
    corners.into_iter().map(|corner| lower(corner - lift(centre))).collect()
}

fn outer_edges(solid: &Solid) -> impl Iterator<Item = [DVec3; 2]> {
    let outer = solid.polygons().filter(|(_, source)| matches!(source, Source::Face(_)));
    outer.flat_map(|(corners, _)| edges(corners))
}

/// The piece of each chip. Chips of one cell that touch are one piece. A cell that spans a gap holds several,
/// so the smallest pieces then join a neighbour until there are `count`.
fn group<D: Dimension, H>(chips: &[Chip<D, H>], touching: &[[usize; 2]], count: usize) -> Vec<usize> {
    let mut groups = Groups {
        leaders: (0..chips.len()).collect(),
        volumes: chips.iter().map(|chip| chip.volume).collect(),
        count: chips.len(),
    };
    let mut neighbours = vec![Vec::new(); chips.len()];
    for &[a, b] in touching {
        if chips[a].cell == chips[b].cell {
            groups.join(a, b);
        } else {
            neighbours[a].push(b);
            neighbours[b].push(a);
        }
    }
    let mut by_size: Vec<(f64, usize)> =
        (0..chips.len()).map(|chip| (groups.volume_of(chip), chip)).collect();
    by_size.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (volume, chip) in by_size {
        if groups.count > count && groups.volume_of(chip) == volume {
            let others = neighbours[chip].iter().map(|&other| (groups.volume_of(other), other));
            if let Some((_, smallest)) = others.min_by(|a, b| a.0.total_cmp(&b.0)) {
                groups.join(chip, smallest);
            }
        }
    }
    let leaders: Vec<usize> = (0..chips.len()).filter(|&chip| groups.leader_of(chip) == chip).collect();
    (0..chips.len()).map(|chip| leaders.partition_point(|&leader| leader < groups.leader_of(chip))).collect()
}

/// Disjoint sets of chips.
struct Groups {
    leaders: Vec<usize>,
    volumes: Vec<f64>,
    count: usize,
}

impl Groups {
    fn leader_of(&mut self, mut chip: usize) -> usize {
        while self.leaders[chip] != chip {
            self.leaders[chip] = self.leaders[self.leaders[chip]];
            chip = self.leaders[chip];
        }
        chip
    }

    fn volume_of(&mut self, chip: usize) -> f64 {
        let leader = self.leader_of(chip);
        self.volumes[leader]
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.leader_of(a), self.leader_of(b));
        if a != b {
            self.leaders[b] = a;
            self.volumes[a] += self.volumes[b];
            self.count -= 1;
        }
    }
}

/// Gives each face of a mesh to the nearest of the pieces in its cell.
fn share_out<D: Dimension>(
    mesh: &Mesh,
    skin: &Solid,
    cells: &[Cell],
    tenants: &[Vec<usize>],
    pattern: &Pattern<D>,
) -> Vec<Mesh> {
    let mut shares = vec![Mesh::default(); pattern.pieces.len()];
    for (cell, solid) in carve(skin, cells) {
        mesh.dress(&solid, &cells[cell].planes, |vertices: &[Vertex], surface| {
            let nearest = || {
                let sum: DVec3 = vertices.iter().map(|vertex| vertex.position.as_dvec3()).sum();
                let middle = lower(sum / vertices.len() as f64);
                let distances =
                    tenants[cell].iter().map(|&piece| (pattern.pieces[piece].distance_to(middle), piece));
                distances.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, piece)| piece)
            };
            if let Some(piece) = if let [only] = tenants[cell][..] { Some(only) } else { nearest() } {
                shares[piece].add_face(vertices, surface, lift(pattern.pieces[piece].centre).as_vec3());
            }
        });
    }
    shares
}
