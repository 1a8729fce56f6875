//! Turns values into 32-bit words and back. One description of a record serves for both ways, so they
//! cannot disagree.
//!
//! Each kind of value is checked as it is read. After the first fault, reads leave their values alone and
//! lists end, so descriptions need no error handling.

use bytemuck::Pod;
use impetus_geometry::{
    Aabb, Dimension, HAS_DOUBLES, Position, WorldAabb, WorldPoint, WorldPose, WorldTransform,
};

use crate::core::tuning::{MAX_COORDINATE, MAX_MAGNITUDE};
use crate::{BodyId, Environment, Tag, Twist};

/// In place of the number of a body.
const NOBODY: u32 = u32::MAX;
/// A centre of mass or an anchor may lie beyond the world's edge.
const FURTHEST: f32 = 4.0 * MAX_COORDINATE;

#[derive(Default)]
struct Part {
    words: Vec<u32>,
    /// How many have been read.
    place: usize,
}

#[derive(Default)]
pub(crate) struct Archive {
    reads: bool,
    /// The format of the stable part.
    version: u32,
    /// Whether its points have 64 bits.
    has_doubles: bool,
    /// The part in use, then the other.
    parts: [Part; 2],
    has_cache: bool,
    /// For words that never leave the process: they are in one part, name bodies by id, and are not checked.
    is_verbatim: bool,
    fault: Option<&'static str>,
    /// Bytes name a body by its number in their list. These are the ids in that order, which is ascending.
    ids: Vec<BodyId>,
    /// For writing: each body's handle with its number, in order.
    handles: Vec<(u64, u32)>,
}

impl Archive {
    pub fn writer() -> Self {
        Self { version: u32::MAX, has_cache: true, has_doubles: HAS_DOUBLES, ..Self::default() }
    }

    pub fn reader(version: u32, has_doubles: bool, stable: Vec<u32>, cache: Option<Vec<u32>>) -> Self {
        let has_cache = cache.is_some();
        let parts = [stable, cache.unwrap_or_default()].map(|words| Part { words, place: 0 });
        Self { reads: true, version, has_doubles, parts, has_cache, ..Self::default() }
    }

    pub fn verbatim_writer(room: usize) -> Self {
        let parts = [Part { words: Vec::with_capacity(room), place: 0 }, Part::default()];
        Self { is_verbatim: true, parts, ..Self::writer() }
    }

    pub fn verbatim_reader(words: Vec<u32>) -> Self {
        Self { is_verbatim: true, ..Self::reader(u32::MAX, HAS_DOUBLES, words, Some(Vec::new())) }
    }

    /// The number of words in the part in use.
    pub fn length(&self) -> u32 {
        self.parts[0].words.len() as u32
    }

    pub fn is_at_end(&self) -> bool {
        self.parts[0].place == self.parts[0].words.len()
    }

    /// The stable part and the cache part.
    pub fn into_words(self) -> [Vec<u32>; 2] {
        self.parts.map(|part| part.words)
    }

    /// The first thing that was wrong with what was read.
    pub fn finish(mut self) -> Result<(), &'static str> {
        self.check(self.parts.iter().all(|part| part.place == part.words.len()), "a part is too long");
        self.fault.map_or(Ok(()), Err)
    }

    /// Lets later records name these bodies, given with their handles.
    pub fn introduce(&mut self, bodies: impl Iterator<Item = (BodyId, u64)>) {
        for (number, (id, handle)) in (0..).zip(bodies) {
            self.ids.push(id);
            self.handles.push((handle, number));
        }
        self.handles.sort_unstable();
    }

    /// The handle that a body goes by in a snapshot that was read.
    pub fn stand_in_handle(number: u32) -> u64 {
        number.wrapping_add(1).into()
    }

    /// Describes values that are in the cache part. If that is of another version, they stay as they are.
    pub fn cache(&mut self, describe: impl FnOnce(&mut Self)) {
        if self.is_verbatim {
            describe(self);
        } else if self.has_cache {
            self.parts.swap(0, 1);
            describe(self);
            self.parts.swap(0, 1);
        }
    }

    /// Describes values that came with a format version. In older bytes they stay as they are.
    pub fn since(&mut self, version: u32, describe: impl FnOnce(&mut Self)) {
        if self.version >= version {
            describe(self);
        }
    }

    pub fn is_reading(&self) -> bool {
        self.reads
    }

    #[inline]
    pub fn check(&mut self, holds: bool, fault: &'static str) {
        if self.reads && !self.is_verbatim && !holds {
            self.fault.get_or_insert(fault);
        }
    }

    #[inline]
    pub fn word(&mut self, value: &mut u32) {
        let part = &mut self.parts[0];
        if !self.reads {
            part.words.push(*value);
        } else if let (Some(&word), None) = (part.words.get(part.place), self.fault) {
            (*value, part.place) = (word, part.place + 1);
        } else {
            self.check(false, "a part is too short");
        }
    }

    /// Any bits are in order.
    #[inline]
    pub fn bits<T: Pod>(&mut self, value: &mut T) {
        let words = bytemuck::cast_slice_mut::<T, u32>(std::slice::from_mut(value));
        if self.reads {
            words.iter_mut().for_each(|word| self.word(word));
        } else {
            self.parts[0].words.extend_from_slice(words);
        }
    }

    /// A serial number or a count of steps, which must have room to grow.
    #[inline]
    pub fn counter(&mut self, value: &mut u64) {
        let mut halves = [*value as u32, (*value >> 32) as u32];
        self.bits(&mut halves);
        *value = u64::from(halves[0]) | u64::from(halves[1]) << 32;
        self.check(*value < 1 << 62, "a counter is too large");
    }

    #[inline]
    pub fn at_most(&mut self, value: &mut u8, most: u8) {
        let mut word = u32::from(*value);
        self.word(&mut word);
        self.check(word <= most.into(), "a small number is out of range");
        *value = word.min(most.into()) as u8;
    }

    #[inline]
    pub fn choice<T: Copy + PartialEq>(&mut self, value: &mut T, choices: &[T]) {
        let mut place = choices.iter().position(|choice| choice == value).unwrap_or(0) as u8;
        self.at_most(&mut place, choices.len() as u8 - 1);
        *value = choices[usize::from(place)];
    }

    #[inline]
    pub fn flag(&mut self, value: &mut bool) {
        self.choice(value, &[false, true]);
    }

    /// Absurd inputs can multiply to more than `most`. That is cut in writing, so a world's own bytes always load.
    #[inline]
    pub fn floats_within<T: Pod>(&mut self, value: &mut T, most: f32) {
        const { assert!(align_of::<T>() != align_of::<f64>(), "a point needs `point`") };
        if self.is_verbatim { self.bits(value) } else { self.checked_floats(value, most) }
    }

    #[inline(never)]
    fn checked_floats<T: Pod>(&mut self, value: &mut T, most: f32) {
        if !self.reads {
            for float in bytemuck::cast_slice_mut::<T, f32>(std::slice::from_mut(value)) {
                *float = if float.is_nan() { 0.0 } else { float.clamp(-most, most) };
            }
        }
        self.bits(value);
        let floats = bytemuck::cast_slice::<T, f32>(std::slice::from_ref(value));
        self.check(floats.iter().all(|float| float.abs() <= most), "a number is not finite, or is too large");
    }

    pub fn floats<T: Pod>(&mut self, value: &mut T) {
        self.floats_within(value, MAX_MAGNITUDE);
    }

    pub fn position<T: Pod>(&mut self, value: &mut T) {
        self.floats_within(value, FURTHEST);
    }

    /// A position in the world. Either precision reads the other's.
    #[inline]
    pub fn point<D: Dimension>(&mut self, point: &mut WorldPoint<D>) {
        self.point_within::<D>(point, FURTHEST);
    }

    #[inline]
    fn point_within<D: Dimension>(&mut self, point: &mut WorldPoint<D>, most: f32) {
        if self.is_verbatim {
            self.bits(point);
        } else {
            let mut coordinates = point.coordinates();
            coordinates[..D::AXES].iter_mut().for_each(|along| self.real(along, most));
            *point = Position::from_coordinates(coordinates);
        }
    }

    /// A number with as many bits as a coordinate. It is cut like any other float.
    pub fn real(&mut self, value: &mut f64, most: f32) {
        let cut = if value.is_nan() { 0.0 } else { value.clamp((-most).into(), most.into()) };
        if self.has_doubles {
            let mut halves = [cut.to_bits() as u32, (cut.to_bits() >> 32) as u32];
            self.bits(&mut halves);
            *value = f64::from_bits(u64::from(halves[0]) | u64::from(halves[1]) << 32);
        } else {
            let mut float = cut as f32;
            self.bits(&mut float);
            *value = float.into();
        }
        self.check(value.abs() <= most.into(), "a number is not finite, or is too large");
    }

    /// A direction or a rotation.
    pub fn unit<T: Pod>(&mut self, value: &mut T) {
        self.bits(value);
        let floats = bytemuck::cast_slice::<T, f32>(std::slice::from_ref(value));
        let squared: f32 = floats.iter().map(|float| float * float).sum();
        self.check((0.99..=1.01).contains(&squared), "a rotation or a normal is not of unit length");
    }

    pub fn twist<D: Dimension>(&mut self, twist: &mut Twist<D>) {
        self.floats(&mut twist.linear);
        self.floats(&mut twist.angular);
    }

    pub fn pose<D: Dimension>(&mut self, pose: &mut WorldPose<D>) {
        self.point::<D>(&mut pose.position);
        self.unit(&mut pose.rotation);
    }

    pub fn transform<D: Dimension>(&mut self, transform: &mut WorldTransform<D>) {
        self.floats(&mut transform.basis);
        self.point::<D>(&mut transform.origin);
        self.check(!self.reads || self.is_verbatim || transform.split().is_some(), "a transform is singular");
    }

    pub fn bounds<D: Dimension>(&mut self, bounds: &mut WorldAabb<D>) {
        let mut corners = (!bounds.is_empty()).then_some((bounds.min, bounds.max));
        self.option(&mut corners, Default::default(), |archive, (min, max)| {
            archive.point_within::<D>(min, 2.0 * Aabb::<D>::HUGE);
            archive.point_within::<D>(max, 2.0 * Aabb::<D>::HUGE);
            archive.check(!WorldAabb::<D>::new(*min, *max).is_empty(), "a box is inside out");
        });
        *bounds = corners.map_or(Aabb::empty(), |(min, max)| Aabb::new(min, max));
    }

    pub fn environment<D: Dimension>(&mut self, environment: &mut Environment<D>) {
        self.floats(&mut environment.gravity);
        self.floats(&mut environment.linear_damp);
        self.floats(&mut environment.angular_damp);
    }

    pub fn optional_body(&mut self, id: &mut Option<BodyId>) {
        if self.is_verbatim {
            return self.option(id, BodyId::default(), Self::body);
        }
        let known = id.filter(|_| !self.reads).and_then(|id| self.ids.binary_search(&id).ok());
        let mut number = known.map_or(NOBODY, |number| number as u32);
        self.word(&mut number);
        *id = self.ids.get(number as usize).copied();
        self.check(id.is_some() || number == NOBODY, "it names a body that it does not list");
    }

    pub fn body(&mut self, id: &mut BodyId) {
        if self.is_verbatim {
            return self.word(&mut id.0);
        }
        let mut named = Some(*id);
        self.optional_body(&mut named);
        self.check(named.is_some(), "it names a body that it does not list");
        *id = named.unwrap_or_default();
    }

    pub fn bodies(&mut self, ids: &mut Vec<BodyId>) {
        self.list(ids, BodyId::default(), Self::body);
    }

    /// Of a body that may have left before the save.
    pub fn tag(&mut self, tag: &mut Tag) {
        let known = self.handles.binary_search_by_key(&tag.handle, |&(handle, _)| handle);
        let mut number = known.map_or(NOBODY, |place| self.handles[place].1);
        self.word(&mut number);
        let is_known = number == NOBODY || (number as usize) < self.ids.len();
        self.check(is_known, "it names a body that it does not list");
        *tag = Tag { handle: Self::stand_in_handle(number), instance: 0 };
    }

    /// `blank` is what a value is read into.
    pub fn option<T>(&mut self, value: &mut Option<T>, blank: T, describe: impl FnOnce(&mut Self, &mut T)) {
        let mut is_some = value.is_some();
        self.flag(&mut is_some);
        if is_some {
            describe(self, value.get_or_insert(blank));
        }
    }

    /// A list grows only as its items are read, so no count can claim more memory than the bytes back up.
    pub fn list<T: Clone>(
        &mut self,
        items: &mut Vec<T>,
        blank: T,
        mut describe: impl FnMut(&mut Self, &mut T),
    ) {
        let mut count = items.len() as u32;
        self.word(&mut count);
        for index in 0..count as usize {
            if self.fault.is_some() {
                return;
            }
            if self.reads {
                items.push(blank.clone());
            }
            describe(self, &mut items[index]);
        }
    }
}

/// Whether no two keys are equal.
pub(crate) fn are_distinct<K: Ord>(keys: impl Iterator<Item = K>) -> bool {
    let mut keys: Vec<K> = keys.collect();
    keys.sort_unstable();
    keys.is_sorted_by(|a, b| a < b)
}

/// Leaves of a value only the bits in which it differs from a guess. It undoes itself.
#[inline]
pub(crate) fn flip<T: Pod>(value: &mut T, guess: T) {
    let bytes = bytemuck::bytes_of_mut(value).iter_mut().zip(bytemuck::bytes_of(&guess));
    bytes.for_each(|(byte, guess)| *byte ^= guess);
}
