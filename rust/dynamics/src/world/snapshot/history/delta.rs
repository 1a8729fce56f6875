//! Records of words, stored as their differences from similar ones.
//!
//! A record is compared with the one that begins with the same two words. Floats that have changed a little differ
//! in their low bytes alone, and only those are kept.

use impetus_base::FastMap;

/// Words whose sizes share a control byte.
const GROUP: usize = 4;
/// Groups that share a byte, which tells those that have not changed.
const BLOCK: usize = 8;
/// The bytes that a difference takes, by its two bits of the control byte.
const SIZES: [usize; 4] = [0, 2, 3, 4];

/// What begins a record's bytes.
const SAME_AS_NEXT: u8 = 0;
const LIKE_NEXT: u8 = 1;
/// Followed by the place of the model, and the length.
const LIKE_ANY: u8 = 2;

#[derive(Clone, Default)]
pub(in crate::world::snapshot) struct Records {
    pub words: Vec<u32>,
    /// Where each ends. Each has at least two words.
    pub ends: Vec<u32>,
}

impl Records {
    /// Empty if there is none.
    #[inline]
    fn get(&self, place: usize) -> &[u32] {
        let start =
            place.checked_sub(1).and_then(|before| self.ends.get(before)).map_or(0, |&end| end as usize);
        self.ends.get(place).map_or(&[], |&end| &self.words[start..end as usize])
    }

    /// The bytes from which [`Self::apply`] of `models` makes these again.
    pub fn relative_to(&self, models: &Self) -> Box<[u8]> {
        let key = |record: &[u32]| u64::from(record[0]) << 32 | u64::from(record[1]);
        let places = FastMap::from_iter((0..models.ends.len()).map(|place| (key(models.get(place)), place)));
        let (mut bytes, mut next) = (Vec::with_capacity(self.words.len()), 0);
        for record in (0..self.ends.len()).map(|place| self.get(place)) {
            let mut model = models.get(next);
            if model.len() == record.len() && key(model) == key(record) {
                bytes.push(if model == record { SAME_AS_NEXT } else { LIKE_NEXT });
                if model == record {
                    next += 1;
                    continue;
                }
            } else {
                next = places.get(&key(record)).copied().unwrap_or(next);
                model = models.get(next);
                bytes.push(LIKE_ANY);
                [next, record.len()].into_iter().for_each(|number| put_number(&mut bytes, number));
            }
            put_differences(&mut bytes, record, model);
            next += 1;
        }
        bytes[..].into()
    }

    pub fn apply(&self, mut bytes: &[u8]) -> Self {
        let (mut made, mut next) =
            (Self { words: Vec::with_capacity(self.words.len()), ends: Vec::new() }, 0);
        while let Some(&kind) = bytes.split_off_first() {
            if kind == LIKE_ANY {
                next = take_number(&mut bytes);
            }
            let (model, start) = (self.get(next), made.words.len());
            let length = if kind == LIKE_ANY { take_number(&mut bytes) } else { model.len() };
            made.words.extend_from_slice(model);
            made.words.resize(start + length, 0);
            if kind != SAME_AS_NEXT {
                add_differences(&mut bytes, &mut made.words[start..]);
            }
            made.ends.push(made.words.len() as u32);
            next += 1;
        }
        made
    }
}

/// Seven bits to a byte, lowest first.
fn put_number(bytes: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn take_number(bytes: &mut &[u8]) -> usize {
    let byte = take_byte(bytes);
    usize::from(byte & 0x7f) | if byte < 0x80 { 0 } else { take_number(bytes) << 7 }
}

fn take_byte(bytes: &mut &[u8]) -> u8 {
    *bytes.split_off_first().expect("they were written here")
}

#[inline]
fn put_differences(bytes: &mut Vec<u8>, record: &[u32], model: &[u32]) {
    for (start, block) in (0..).step_by(BLOCK * GROUP).zip(record.chunks(BLOCK * GROUP)) {
        let mut differences = [0; BLOCK * GROUP];
        differences[..block.len()].copy_from_slice(block);
        for (word, model) in differences[..block.len()].iter_mut().zip(model.get(start..).unwrap_or_default())
        {
            *word = word.wrapping_sub(*model);
        }
        let (mut out, mut end) = ([0; 1 + BLOCK * (1 + 4 * GROUP)], 1);
        for (place, group) in
            differences.as_chunks::<GROUP>().0.iter().enumerate().filter(|(_, group)| **group != [0; GROUP])
        {
            let control = end;
            (out[0], out[control], end) = (out[0] | 1 << place, 0, end + 1);
            for (slot, &difference) in group.iter().enumerate() {
                // The sign goes to the lowest bit.
                let folded = difference << 1 ^ ((difference as i32) >> 31) as u32;
                let size = u8::from(folded != 0) + u8::from(folded >> 16 != 0) + u8::from(folded >> 24 != 0);
                out[end..end + 4].copy_from_slice(&folded.to_le_bytes());
                out[control] |= size << (2 * slot);
                end += SIZES[usize::from(size)];
            }
        }
        bytes.extend_from_slice(&out[..end]);
    }
}

fn add_differences(bytes: &mut &[u8], record: &mut [u32]) {
    for block in record.chunks_mut(BLOCK * GROUP) {
        let changed = take_byte(bytes);
        for (_, group) in block.chunks_mut(GROUP).enumerate().filter(|(place, _)| changed >> place & 1 == 1) {
            let control = take_byte(bytes);
            for (slot, word) in group.iter_mut().enumerate() {
                let own = bytes
                    .split_off(..SIZES[usize::from(control >> (2 * slot) & 3)])
                    .expect("they were written here");
                let folded = own.iter().rfold(0, |folded, &byte| folded << 8 | u32::from(byte));
                *word = word.wrapping_add(folded >> 1 ^ (folded & 1).wrapping_neg());
            }
        }
    }
}
