//! Records of words, stored as their differences from similar ones.
//!
//! A record is compared with the one that begins with the same two words. Floats that have changed a little differ
//! in their low bytes alone, and only those are kept. A change that another record has just made, as when several pairs
//! hold one body's rotation, takes no bytes.

use std::cell::LazyCell;
use std::hint::select_unpredictable;

use impetus_base::FastMap;

/// Words whose codes share a byte, as its digits in base six.
const GROUP: usize = 3;
/// Groups that share a byte, which tells those that have not changed.
const BLOCK: usize = 8;
/// Places to each side at which a record's model is sought.
const NEAR: usize = 24;
/// Records in a row that have none there, after which it is sought among all.
const MAX_STRAYS: usize = 8;

/// What has become of a word. The codes from `TWO_BYTES` up are followed by a difference of two to four bytes.
const UNCHANGED: u8 = 0;
const ZEROED: u8 = 1;
const ECHOED: u8 = 2;
const TWO_BYTES: u8 = 3;
const CODES: u8 = 6;
/// By code.
const DIFFERENCE_BYTES: [usize; CODES as usize] = [0, 0, 0, 2, 3, 4];

/// What each of some words has last become.
struct Echoes([u32; 1 << Echoes::BITS]);

impl Echoes {
    const BITS: u32 = 13;

    fn new() -> Self {
        Self([0; _])
    }

    #[inline]
    fn of(&mut self, model: u32) -> &mut u32 {
        &mut self.0[(model.wrapping_mul(0x9e37_79b9) >> (u32::BITS - Self::BITS)) as usize]
    }
}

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

    /// The bytes from which [`Self::apply`] of `models` makes these again. `give_way` is called before each record.
    pub fn relative_to(&self, models: &Self, give_way: &dyn Fn()) -> Box<[u8]> {
        let key = |record: &[u32]| u64::from(record[0]) << 32 | u64::from(record[1]);
        let keyed = (0..models.ends.len()).map(|place| (key(models.get(place)), place));
        let places = LazyCell::new(|| FastMap::from_iter(keyed));
        let (mut bytes, mut next, mut strays) = (Vec::with_capacity(self.words.len()), 0, 0);
        let (echoes, mut resized) = (&mut Echoes::new(), Vec::new());
        for record in (0..self.ends.len()).map(|place| self.get(place)) {
            give_way();
            let mut model = models.get(next);
            if model.len() == record.len() && key(model) == key(record) {
                strays = 0;
                bytes.push(if model == record { SAME_AS_NEXT } else { LIKE_NEXT });
                if model == record {
                    next += 1;
                    continue;
                }
            } else {
                let is_it = |&place: &usize| key(models.get(place)) == key(record);
                let near = (next.saturating_sub(NEAR)..models.ends.len().min(next + NEAR)).find(is_it);
                let found =
                    near.or_else(|| (strays >= MAX_STRAYS).then(|| places.get(&key(record)).copied())?);
                (next, strays) = found.map_or((next, strays + 1), |place| (place, 0));
                models.get(next).clone_into(&mut resized);
                resized.resize(record.len(), 0);
                model = &resized;
                bytes.push(LIKE_ANY);
                [next, record.len()].into_iter().for_each(|number| put_number(&mut bytes, number));
            }
            put_differences(&mut bytes, record, model, echoes);
            next += 1;
        }
        bytes[..].into()
    }

    pub fn apply(&self, mut bytes: &[u8]) -> Self {
        let (mut made, mut next) =
            (Self { words: Vec::with_capacity(self.words.len()), ends: Vec::new() }, 0);
        let echoes = &mut Echoes::new();
        while let Some(&kind) = bytes.split_off_first() {
            if kind == LIKE_ANY {
                next = take_number(&mut bytes);
            }
            let (model, start) = (self.get(next), made.words.len());
            let length = if kind == LIKE_ANY { take_number(&mut bytes) } else { model.len() };
            made.words.extend_from_slice(model);
            made.words.resize(start + length, 0);
            if kind != SAME_AS_NEXT {
                add_differences(&mut bytes, &mut made.words[start..], echoes);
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

/// `model` is as long as `record`.
#[inline]
fn put_differences(bytes: &mut Vec<u8>, record: &[u32], model: &[u32], echoes: &mut Echoes) {
    for (words, models) in record.chunks(BLOCK * GROUP).zip(model.chunks(BLOCK * GROUP)) {
        let pairs = words.iter().zip(models).rev();
        let mut changes = pairs.fold(0_u32, |changes, (word, model)| changes << 1 | u32::from(word != model));
        let (mut out, mut end) = ([0; 1 + BLOCK * (1 + 4 * GROUP)], 1);
        while changes != 0 {
            let (place, control, mut codes) = (changes.trailing_zeros() as usize / GROUP, end, 0);
            end += 1;
            for (at, digit) in (place * GROUP..words.len()).zip([1, CODES, CODES * CODES]) {
                let (code, difference) = encode(words[at], models[at], echoes);
                out[end..end + 4].copy_from_slice(&difference.to_le_bytes());
                end += DIFFERENCE_BYTES[usize::from(code)];
                codes += code * digit;
            }
            (out[0], out[control]) = (out[0] | 1 << place, codes);
            changes &= !0 << (GROUP * (place + 1));
        }
        bytes.extend_from_slice(&out[..end]);
    }
}

/// A word's code, and its difference with the sign in the lowest bit. Any branch here would be a coin toss.
#[inline(always)]
fn encode(word: u32, model: u32, echoes: &mut Echoes) -> (u8, u32) {
    let (echo, difference) = (echoes.of(model), word.wrapping_sub(model));
    let folded = difference << 1 ^ ((difference as i32) >> 31) as u32;
    let code = TWO_BYTES + u8::from(folded >> 16 != 0) + u8::from(folded >> 24 != 0);
    let code = select_unpredictable(*echo == word, ECHOED, code);
    let code = select_unpredictable(word == 0, ZEROED, code);
    let code = select_unpredictable(word == model, UNCHANGED, code);
    *echo = select_unpredictable(code >= TWO_BYTES, word, *echo);
    (code, folded)
}

fn add_differences(bytes: &mut &[u8], record: &mut [u32], echoes: &mut Echoes) {
    for block in record.chunks_mut(BLOCK * GROUP) {
        let changed = take_byte(bytes);
        for (_, group) in block.chunks_mut(GROUP).enumerate().filter(|(place, _)| changed >> place & 1 == 1) {
            let mut codes = take_byte(bytes);
            for word in group {
                match codes % CODES {
                    UNCHANGED => {}
                    ZEROED => *word = 0,
                    ECHOED => *word = *echoes.of(*word),
                    code => {
                        let own = bytes
                            .split_off(..DIFFERENCE_BYTES[usize::from(code)])
                            .expect("they were written here");
                        let folded = own.iter().rfold(0, |folded, &byte| folded << 8 | u32::from(byte));
                        let echo = echoes.of(*word);
                        *echo = word.wrapping_add(folded >> 1 ^ (folded & 1).wrapping_neg());
                        *word = *echo;
                    }
                }
                codes /= CODES;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Records;

    fn records(keys: impl Iterator<Item = u32>) -> Records {
        let words = Vec::from_iter(
            keys.flat_map(|key| (1..=10).map(move |word| key.wrapping_mul(0x0123_4567 * word))),
        );
        Records { ends: (1..=words.len() as u32 / 10).map(|count| 10 * count).collect(), words }
    }

    #[test]
    fn a_run_of_newcomers_does_not_hide_the_models_behind_it() {
        let (own, models) = (records(1000..2000), records(0..2000));
        let bytes = own.relative_to(&models, &|| ());
        assert!(bytes.len() < 2000, "it takes {} bytes", bytes.len());
        assert_eq!(models.apply(&bytes).words, own.words);
    }
}
