//! Voronoi cells of seeded sites, and what each holds of a solid.

use glam::DVec3;
use smallvec::SmallVec;

use super::solid::{Bounds, Plane, Simplex, Solid, Source, bounds_of};

/// Each site is the loneliest of this many tries: enough to avoid crumbs, too few to look like a honeycomb.
const CANDIDATES: usize = 4;
/// Up to this many corners, clipping a solid for each cell is quicker than dividing it first.
const FEW_CORNERS: usize = 200;
/// Of their size, by which boxes stand clear of what they hold.
const CLEARANCE: f64 = 1e-3;

/// SplitMix64. It is written out because a seed must give the same pieces in every version.
struct Dice(u64);

impl Dice {
    /// From 0 up to 1.
    fn roll(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((bits ^ bits >> 31) >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// The gaps between sorted rolls are evenly spread weights.
    fn point_in(&mut self, simplex: &Simplex) -> DVec3 {
        let mut marks: SmallVec<[f64; 5]> = simplex.corners[1..].iter().map(|_| self.roll()).collect();
        marks.extend([0.0, 1.0]);
        marks.sort_by(f64::total_cmp);
        marks.windows(2).zip(&simplex.corners).map(|(gap, &corner)| corner * (gap[1] - gap[0])).sum()
    }
}

/// Random points inside convex solids, of which one at least has a volume.
pub fn sites(solids: &[Solid], count: usize, seed: u64) -> Vec<DVec3> {
    let simplices: Vec<Simplex> = solids.iter().flat_map(Solid::simplices).collect();
    let add = |sum: &mut f64, simplex: &Simplex| {
        *sum += simplex.volume;
        Some(*sum)
    };
    let sums: Vec<f64> = simplices.iter().scan(0.0, add).collect();
    let (mut dice, mut sites) = (Dice(seed), Vec::<DVec3>::with_capacity(count));
    for _ in 0..count {
        let mut candidate = || {
            let mark = dice.roll() * sums[sums.len() - 1];
            let point = dice.point_in(&simplices[sums.partition_point(|&sum| sum < mark)]);
            (point, sites.iter().map(|site| site.distance_squared(point)).fold(f64::INFINITY, f64::min))
        };
        let best = [(); CANDIDATES].map(|()| candidate()).into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
        sites.extend(best.map(|(point, _)| point));
    }
    sites
}

/// The space that is nearer to one site than to any other.
pub struct Cell {
    /// Each has the index of the site beyond it.
    pub planes: Vec<Plane>,
    site: DVec3,
    bounds: Bounds,
}

/// The cells of some sites, which are true within `bounds`.
pub fn cells(sites: &[DVec3], bounds: Bounds) -> Vec<Cell> {
    let room = Solid::cuboid(grown(bounds));
    let cell = |&site: &DVec3| {
        let mut others: Vec<_> = sites.iter().map(|other| other.distance(site)).zip(0_u32..).collect();
        others.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let (mut solid, mut planes, mut radius) = (room.clone(), Vec::new(), f64::INFINITY);
        for (distance, id) in others.into_iter().filter(|&(distance, _)| distance > 0.0) {
            if distance > 2.0 * radius {
                break;
            }
            let other = sites[id as usize];
            let normal = (other - site) / distance;
            let plane = Plane { normal, distance: normal.dot(site.midpoint(other)), id };
            if let Some(smaller) = solid.clipped(&plane) {
                solid = smaller;
                planes.push(plane);
                let reach = solid.corners().iter().map(|corner| corner.distance_squared(site));
                radius = reach.fold(0.0, f64::max).sqrt();
            }
        }
        planes.retain(|plane| solid.polygons().any(|(_, source)| source == Source::Lid(plane.id)));
        Cell { planes, site, bounds: solid.bounds() }
    };
    sites.iter().map(cell).collect()
}

fn grown([min, max]: Bounds) -> Bounds {
    let margin = (max - min).max_element() * CLEARANCE;
    [min - margin, max + margin]
}

/// What each cell holds of a solid, by the cell's index and in that order. Cells with nothing are left out.
pub fn carve(solid: &Solid, cells: &[Cell]) -> Vec<(usize, Solid)> {
    let mut carved = Vec::new();
    carve_among(solid, cells, (0..cells.len()).collect(), &mut carved);
    carved.retain(|(_, solid)| !solid.corners().is_empty());
    carved.sort_by_key(|&(cell, _)| cell);
    carved
}

/// Halves the cells and trims the solid to the box of each half, so that no cell looks at a whole large mesh.
fn carve_among(solid: &Solid, cells: &[Cell], mut among: Vec<usize>, carved: &mut Vec<(usize, Solid)>) {
    let [min, max] = solid.bounds();
    among.retain(|&cell| cells[cell].bounds[0].cmple(max).all() && cells[cell].bounds[1].cmpge(min).all());
    if among.len() <= 3 || solid.corners().len() <= FEW_CORNERS {
        let carve = |cell: usize| (cell, solid.within(cells[cell].planes.iter().copied()));
        return carved.extend(among.into_iter().map(carve));
    }
    let [first, last] = bounds_of(among.iter().map(|&cell| cells[cell].site));
    let longest = (last - first).max_position();
    among.sort_by(|&a, &b| cells[a].site[longest].total_cmp(&cells[b].site[longest]));
    for half in [among.split_off(among.len() / 2), among] {
        let [low, high] = grown(bounds_of(half.iter().flat_map(|&cell| cells[cell].bounds)));
        let walls = (0..3).flat_map(|axis| {
            let wall = |normal, distance| Plane { normal, distance, id: u32::MAX };
            let below = (low[axis] > min[axis]).then(|| wall(-DVec3::AXES[axis], -low[axis]));
            below.into_iter().chain((high[axis] < max[axis]).then(|| wall(DVec3::AXES[axis], high[axis])))
        });
        carve_among(&solid.within(walls), cells, half, carved);
    }
}
