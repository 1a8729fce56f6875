//! The bodies that a step visits. Their order is arbitrary, and no result may depend on it.

use impetus_geometry::{Linear, Position, WorldAabb};

use crate::body::{Bodies, Mode};
use crate::core::{BodyId, Mechanics, PerBody};

const ASLEEP: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct AwakeSet {
    bodies: Vec<BodyId>,
    places: PerBody<u32>,
    /// Those of `bodies` that are not rigid, in the order of their ids.
    unsolved: Vec<BodyId>,
    /// In the order of their ids. They are never in `bodies`.
    soft: Vec<BodyId>,
    stepped: Vec<BodyId>,
    /// Whether `stepped` agrees with `bodies`.
    is_recorded: bool,
    /// Scratch: a bit for each id, all zero between calls.
    marks: Vec<u64>,
    sort_keys: Vec<(f32, BodyId)>,
}

fn insert_sorted(list: &mut Vec<BodyId>, id: BodyId) {
    if let Err(place) = list.binary_search(&id) {
        list.insert(place, id);
    }
}

fn remove_sorted(list: &mut Vec<BodyId>, id: BodyId) {
    if let Ok(place) = list.binary_search(&id) {
        list.remove(place);
    }
}

impl AwakeSet {
    pub fn admit(&mut self, id: BodyId) {
        self.places.put(id, ASLEEP);
    }

    #[inline]
    pub fn contains(&self, id: BodyId) -> bool {
        self.places[id] != ASLEEP
    }

    #[inline]
    pub fn bodies(&self) -> &[BodyId] {
        &self.bodies
    }

    pub fn unsolved(&self) -> &[BodyId] {
        &self.unsolved
    }

    pub fn soft(&self) -> &[BodyId] {
        &self.soft
    }

    pub fn stepped(&self) -> &[BodyId] {
        &self.stepped
    }

    /// Returns whether it was asleep.
    pub fn insert(&mut self, id: BodyId, mode: Mode) -> bool {
        if mode == Mode::Soft {
            insert_sorted(&mut self.soft, id);
        }
        if mode == Mode::Soft || self.contains(id) {
            return false;
        }
        (self.places[id], self.is_recorded) = (self.bodies.len() as u32, false);
        self.bodies.push(id);
        if !mode.is_rigid() {
            insert_sorted(&mut self.unsolved, id);
        }
        true
    }

    /// Returns whether it was among [`Self::bodies`].
    pub fn remove(&mut self, id: BodyId) -> bool {
        remove_sorted(&mut self.soft, id);
        let place = std::mem::replace(&mut self.places[id], ASLEEP);
        if place == ASLEEP {
            return false;
        }
        self.is_recorded = false;
        remove_sorted(&mut self.unsolved, id);
        self.bodies.swap_remove(place as usize);
        if let Some(&moved) = self.bodies.get(place as usize) {
            self.places[moved] = place;
        }
        true
    }

    pub fn clear(&mut self) {
        self.bodies.drain(..).for_each(|id| self.places[id] = ASLEEP);
        self.unsolved.clear();
        self.soft.clear();
        self.is_recorded = false;
    }

    pub fn set_stepped(&mut self, ids: impl Iterator<Item = BodyId>) {
        self.stepped.clear();
        self.stepped.extend(ids);
        self.is_recorded = false;
    }

    /// Notes which bodies' nodes need a sync after this step.
    pub fn record_stepped<D: Mechanics>(&mut self, bodies: &Bodies<D>) {
        if std::mem::replace(&mut self.is_recorded, true) {
            return;
        }
        self.stepped.clear();
        let moving = self.bodies.iter().filter(|&&id| bodies.mode(id) != Mode::Static);
        let words = bodies.id_count().div_ceil(64);
        if words > 4 * self.bodies.len() {
            self.stepped.extend(moving);
        } else {
            // A bit for each id sorts them by id at once, which leaves little to do unless ids have been reused.
            self.marks.resize(words, 0);
            moving.for_each(|id| self.marks[id.index() / 64] |= 1 << (id.0 % 64));
            for (first, word) in (0..).step_by(64).zip(&mut self.marks) {
                while *word != 0 {
                    self.stepped.push(BodyId(first + word.trailing_zeros()));
                    *word &= *word - 1;
                }
            }
        }
        self.stepped.sort_unstable_by_key(|&id| bodies.serial(id));
    }

    /// Orders the bodies along the direction in which they spread most. A thread's share of every stage is
    /// then one slab of the scene, whose bodies stay in that thread's cache.
    pub fn sort<D: Mechanics>(&mut self, bodies: &Bodies<D>, slabs: usize) {
        let centre = |id: BodyId| bodies[id].state.centre;
        let spread = WorldAabb::<D>::of_points(self.bodies.iter().map(|&id| centre(id))).half_extents();
        let widths = spread.components();
        let axis =
            (0..D::AXES).fold(0, |widest, axis| if widths[axis] > widths[widest] { axis } else { widest });

        let keys = &mut self.sort_keys;
        keys.clear();
        keys.extend(self.bodies.iter().map(|&id| (centre(id).rounded()[axis], id)));
        keys.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        // Within a slab, the order of memory is the quickest.
        let per_slab = keys.len().div_ceil(slabs);
        keys.chunks_mut(per_slab).for_each(|slab| slab.sort_unstable_by_key(|&(_, id)| id));
        for (place, &(_, id)) in keys.iter().enumerate() {
            (self.bodies[place], self.places[id]) = (id, place as u32);
        }
    }

    #[inline]
    pub fn place(&self, id: BodyId) -> u32 {
        self.places[id]
    }
}
