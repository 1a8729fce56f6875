//! Tells the moves of areas and kinematic bodies from their teleports, though the host sends both as a new transform.
//!
//! A long move is motion if motion tests led up to it, as a character's do, or if it continues the last step's. Any
//! other is *doubted*: it counts as a teleport, unless the next step's continues it.

use std::sync::Mutex;

use impetus_base::FastMap;
use impetus_geometry::{Linear, Pose, Rotation, WorldPoint, WorldPose};
use smallvec::{SmallVec, smallvec};

use super::path::{Path, arc, is_fast};
use crate::body::Body;
use crate::core::{Archive, BodyId, Matching, Mechanics, Twist};

/// It bounds the memory of a world that is tested but not stepped.
const MAX_TESTED_MOVES: usize = 1 << 16;

/// The last two moves of one thing.
#[derive(Clone, Copy, Debug)]
struct Stride<D: Mechanics> {
    id: BodyId,
    /// Where it began the last step, and this one.
    starts: [WorldPose<D>; 2],
    has_moved: bool,
    is_fast: bool,
    /// Of the last step's move, and of this one's.
    doubts: [bool; 2],
}

/// From where to where a motion test took a body.
type TestedMove<D> = (BodyId, [WorldPoint<D>; 2]);

#[derive(Default)]
pub(super) struct Strides<D: Mechanics> {
    /// Of what has moved in this step or the last, and some whose place has been taken away.
    strides: Vec<Stride<D>>,
    /// By id, as far as there are any.
    places: Vec<Option<u32>>,
    /// Tests run on many threads at once.
    tested: Mutex<Vec<TestedMove<D>>>,
    /// Of each body that has left since the tests were last read, how many there were then.
    forgotten: FastMap<BodyId, usize>,
}

/// What a stride amounts to.
pub(super) struct Course<D: Mechanics> {
    pub path: Path<D>,
    pub is_doubted: bool,
    /// The last step's move, or none if that was a teleport.
    pub earlier: Twist<D>,
}

fn between<D: Mechanics>(from: &WorldPose<D>, to: &WorldPose<D>) -> Twist<D> {
    let turns = from.rotation != to.rotation;
    let turn = if turns { (to.rotation * from.rotation.inverse()).to_turn() } else { D::Angular::ZERO };
    Twist::new(to.position - from.position, turn)
}

impl<D: Mechanics> Strides<D> {
    fn place(&self, id: BodyId) -> Option<usize> {
        Some((*self.places.get(id.index())?)? as usize)
    }

    fn add(&mut self, stride: Stride<D>) -> usize {
        if self.places.len() <= stride.id.index() {
            self.places.resize(stride.id.index() + 1, None);
        }
        self.places[stride.id.index()] = Some(self.strides.len() as u32);
        self.strides.push(stride);
        self.strides.len() - 1
    }

    fn live(&self) -> impl Iterator<Item = &Stride<D>> {
        let is_live = |&(place, stride): &(usize, &Stride<D>)| self.place(stride.id) == Some(place);
        self.strides.iter().enumerate().filter(is_live).map(|(_, stride)| stride)
    }

    fn tested(&mut self) -> &mut Vec<TestedMove<D>> {
        let tested = self.tested.get_mut().expect("nothing panics with the lock");
        if !self.forgotten.is_empty() {
            let mut count = 0;
            tested.retain(|(id, _)| {
                count += 1;
                self.forgotten.get(id).is_none_or(|&before| count > before)
            });
            self.forgotten.clear();
        }
        tested
    }

    /// Before the body is put at `to`.
    #[inline]
    pub fn note_move(&mut self, id: BodyId, body: &Body<D>, to: &WorldPose<D>) {
        let blank =
            || Stride { id, starts: [body.pose(); 2], has_moved: false, is_fast: false, doubts: [false; 2] };
        let place = self.place(id).unwrap_or_else(|| self.add(blank()));
        let stride = &mut self.strides[place];
        if !std::mem::replace(&mut stride.has_moved, true) {
            stride.starts[1] = body.pose();
        }
        let from = &stride.starts[1];
        let swing = if body.extent.is_ball { 0.0 } else { arc(body, between(from, to).angular) };
        stride.is_fast = is_fast(body, (to.position - from.position).length() + swing);
    }

    pub fn note_test(&self, id: BodyId, ends: [WorldPoint<D>; 2]) {
        let mut tested = self.tested.lock().expect("nothing panics with the lock");
        if tested.len() < MAX_TESTED_MOVES {
            tested.push((id, ends));
        }
    }

    pub fn forget(&mut self, id: BodyId) {
        self.places.get_mut(id.index()).into_iter().for_each(|place| *place = None);
        let count = self.tested.get_mut().expect("nothing panics with the lock").len();
        self.forgotten.extend((count > 0).then_some((id, count)));
    }

    /// Judges this step's long moves, and emits the paths that need a sweep. With the flag, a path is the last
    /// step's, which has turned out to be motion.
    pub fn judge<'a>(
        &mut self,
        body_of: impl Fn(BodyId) -> &'a Body<D>,
        mut emit: impl FnMut(BodyId, Path<D>, bool),
    ) {
        let mut tested = std::mem::take(self.tested());
        let mut is_sorted = false;
        for place in 0..self.strides.len() {
            let Stride { id, starts, has_moved, is_fast, doubts: [was_doubted, _] } = self.strides[place];
            if !has_moved || !(is_fast || was_doubted) || self.place(id) != Some(place) {
                continue;
            }
            let body = body_of(id);
            let (earlier, now) = (between(&starts[0], &starts[1]), between(&starts[1], &body.pose()));
            let size = |delta: Twist<D>| delta.linear.length() + arc(body, delta.angular);
            // Motion changes by less than itself from one step to the next.
            let allowed = if was_doubted { size(earlier).min(size(now)) } else { size(earlier) };
            let continues = size(now - earlier) <= allowed;

            if !std::mem::replace(&mut is_sorted, true) {
                tested.sort_by_key(|&(id, _)| id);
            }
            let own = &tested
                [tested.partition_point(|test| test.0 < id)..tested.partition_point(|test| test.0 <= id)];
            let mut walk = retrace(body, own);
            let path = if walk.len() > 1 {
                walk.extend(continues.then_some(starts[1].position));
                walk.reverse();
                Some(Path::through(body, &walk, if continues { now.angular } else { D::Angular::ZERO }))
            } else {
                (continues || !is_fast).then(|| Path::straight(body, now))
            };
            self.strides[place].doubts = [was_doubted && !continues, path.is_none()];
            if let Some(path) = path {
                if was_doubted && continues {
                    emit(id, path.preceded_by(earlier), true);
                }
                emit(id, path, false);
            }
        }
        *self.tested() = tested;
    }

    /// After [`Self::judge`]. `None` unless it has moved in this step or the last.
    pub fn course(&self, id: BodyId, body: &Body<D>) -> Option<Course<D>> {
        let Stride { starts, has_moved, doubts, .. } = self.strides[self.place(id)?];
        let start = if has_moved { starts[1] } else { body.pose() };
        let earlier = if doubts[0] { Twist::ZERO } else { between(&starts[0], &start) };
        Some(Course {
            path: Path::straight(body, between(&start, &body.pose())),
            is_doubted: doubts[1],
            earlier,
        })
    }

    pub fn end_step(&mut self) {
        self.tested().clear();
        let (places, mut index, mut kept) = (&mut self.places, 0, 0);
        self.strides.retain_mut(|stride| {
            let (place, own) = (&mut places[stride.id.index()], Some(index));
            index += 1;
            if *place != own {
                return false;
            }
            *place = std::mem::take(&mut stride.has_moved).then_some(kept);
            kept += u32::from(place.is_some());
            (stride.starts[0], stride.doubts) = (stride.starts[1], [stride.doubts[1], false]);
            place.is_some()
        });
    }

    pub fn save(&mut self) -> SavedStrides<D> {
        SavedStrides { strides: self.live().copied().collect(), tested: self.tested().clone() }
    }

    pub fn restore(&mut self, saved: &SavedStrides<D>, matching: &Matching) {
        self.strides.drain(..).for_each(|stride| self.places[stride.id.index()] = None);
        for stride in saved
            .strides
            .iter()
            .filter_map(|stride| Some(Stride { id: matching.body(stride.id)?, ..*stride }))
        {
            self.add(stride);
        }
        self.tested().clear();
        self.tested().extend(saved.tested.iter().filter_map(|&(id, ends)| Some((matching.body(id)?, ends))));
    }
}

/// Where a body is, and then the places from which its tests have led there, last first. Other tests were only looks.
fn retrace<D: Mechanics>(body: &Body<D>, tested: &[TestedMove<D>]) -> SmallVec<[WorldPoint<D>; 8]> {
    let mut places: SmallVec<[WorldPoint<D>; 8]> = smallvec![body.transform().origin];
    for &(_, [from, to]) in tested.iter().rev() {
        let here = places[places.len() - 1];
        let miss = (to - here).length();
        if miss <= body.extent.margin && miss < (from - here).length() {
            places.push(from);
        }
    }
    places
}

#[derive(Clone, Debug, Default)]
pub(super) struct SavedStrides<D: Mechanics> {
    strides: Vec<Stride<D>>,
    tested: Vec<TestedMove<D>>,
}

impl<D: Mechanics> SavedStrides<D> {
    pub fn describe(&mut self, archive: &mut Archive) {
        let (id, origin) = (BodyId::default(), Pose::IDENTITY);
        let blank = Stride { id, starts: [origin; 2], has_moved: false, is_fast: false, doubts: [false; 2] };
        archive.list(&mut self.strides, blank, |archive, stride| {
            archive.body(&mut stride.id);
            stride.starts.iter_mut().for_each(|start| archive.pose(start));
            [&mut stride.has_moved, &mut stride.is_fast, &mut stride.doubts[0]]
                .into_iter()
                .for_each(|flag| archive.flag(flag));
        });
        archive.list(&mut self.tested, (id, [origin.position; 2]), |archive, (id, ends)| {
            archive.body(id);
            ends.iter_mut().for_each(|end| archive.point::<D>(end));
        });
    }
}
