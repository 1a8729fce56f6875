//! The byte format, which `docs/contributing/snapshot-format.md` describes. The stable part is a promise for good: any
//! change to it needs a new format version, and the old ones must still be read.

use std::sync::Arc;

use impetus_base::IdPool;
use impetus_geometry::HAS_DOUBLES;

use super::page_cache::{Member, PAGE, Page, PageTable, is_scenery};
use super::{Archive, Clock, Origin, Snapshot, UserData, are_distinct};
use crate::attractor::SavedAttractor;
use crate::body::SavedBody;
use crate::core::tuning::MAX_STEP;
use crate::soft::SoftState;
use crate::{BodyId, Mechanics, Mode, Simulate};

const MAGIC: u32 = u32::from_le_bytes(*b"IMPS");
const FORMAT_VERSION: u32 = 2;
/// Added to the number of axes if positions have 64 bits.
const DOUBLES: u32 = 1 << 8;
/// The magic, the format version, the number of axes, the engine's version and the two parts' lengths.
const HEADER_WORDS: usize = 9;
const MAX_BYTES: usize = 1 << 30;

/// Why bytes are no snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    #[error("the bytes are not an Impetus snapshot")]
    NotASnapshot,
    #[error("the snapshot has format version {0}, but this version of Impetus reads up to {FORMAT_VERSION}")]
    Version(u32),
    #[error("the snapshot is {found}D, not {wanted}D")]
    Dimension { found: u32, wanted: u32 },
    #[error("the snapshot is truncated: it has {found} of {wanted} bytes")]
    Truncated { found: u64, wanted: u64 },
    #[error("the snapshot is oversized: it has {found} bytes, and may have {most}")]
    Oversized { found: u64, most: u64 },
    #[error("the snapshot is damaged: its checksum is wrong")]
    Checksum,
    #[error("the snapshot is inconsistent: {0}")]
    Inconsistent(&'static str),
}

/// The version number, and the fingerprint of the simulation's code from `build.rs`.
fn engine_version() -> [u32; 4] {
    let numbers = [
        env!("CARGO_PKG_VERSION_MAJOR"),
        env!("CARGO_PKG_VERSION_MINOR"),
        env!("CARGO_PKG_VERSION_PATCH"),
        env!("IMPETUS_FINGERPRINT"),
    ];
    numbers.map(|number| number.parse().expect("the build writes numbers"))
}

fn words_of(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word))
}

/// The number of axes that bytes claim to have. It tells which dimension should read them.
pub fn axes_of_snapshot(bytes: &[u8]) -> Option<u32> {
    words_of(bytes).nth(2).map(|axes| axes & !DOUBLES)
}

/// Checks the header, the length and the checksum.
fn open(bytes: &[u8], axes: u32) -> Result<(Archive, Origin), FormatError> {
    let header: Vec<u32> = words_of(bytes).take(HEADER_WORDS).collect();
    let found = bytes.len() as u64;
    let (found_axes, engine, lengths) = match header[..] {
        [MAGIC, version, ..] if !(1..=FORMAT_VERSION).contains(&version) => {
            return Err(FormatError::Version(version));
        }
        [MAGIC, _, axes, major, minor, patch, revision, stable, cache] => {
            (axes & !DOUBLES, [major, minor, patch, revision], [stable, cache])
        }
        [MAGIC, ..] => return Err(FormatError::Truncated { found, wanted: 4 * (HEADER_WORDS as u64 + 1) }),
        _ => return Err(FormatError::NotASnapshot),
    };
    let wanted = 4 * (HEADER_WORDS as u64 + u64::from(lengths[0]) + u64::from(lengths[1]) + 1);
    let most = wanted.min(MAX_BYTES as u64);
    if found > most {
        return Err(FormatError::Oversized { found, most });
    } else if found < wanted {
        return Err(FormatError::Truncated { found, wanted });
    }

    let mut words: Vec<u32> = words_of(bytes).collect();
    if words.pop() != Some(crc32fast::hash(&bytes[..bytes.len() - 4])) {
        return Err(FormatError::Checksum);
    } else if found_axes != axes {
        return Err(FormatError::Dimension { found: found_axes, wanted: axes });
    }
    let (stable, cache) = words[HEADER_WORDS..].split_at(lengths[0] as usize);
    let has_doubles = header[2] & DOUBLES != 0;
    let cache = (engine == engine_version() && has_doubles == HAS_DOUBLES).then(|| cache.to_vec());
    let origin = if cache.is_some() { Origin::Bytes } else { Origin::StableBytes };
    Ok((Archive::reader(header[1], has_doubles, stable.to_vec(), cache), origin))
}

/// The bodies as bytes list them: scenery and movers together, in the order of their ids.
#[derive(Default)]
struct BodyList<D: Mechanics> {
    bodies: Vec<(Member, SavedBody<D>)>,
    /// The free ids, in the order in which they will be given out.
    vacant: Vec<u32>,
}

impl<D: Simulate> Snapshot<D> {
    pub fn to_bytes(&self) -> Vec<u8> {
        (D::entry_points().write)(self)
    }

    /// The bytes may come from anywhere.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FormatError> {
        (D::entry_points().read)(bytes)
    }

    pub(super) fn write(&self) -> Vec<u8> {
        let mut archive = Archive::writer();
        self.clone().describe(&mut self.roll(), &mut archive);
        let [stable, cache] = archive.into_words();
        // One that was read without its caches has none to write, which a version of zeros says.
        let (engine, cache) = if self.is_exact() { (engine_version(), cache) } else { Default::default() };
        let header = [MAGIC, FORMAT_VERSION, D::AXES as u32 | if HAS_DOUBLES { DOUBLES } else { 0 }];
        let lengths = [stable.len() as u32, cache.len() as u32];
        let words = [&header[..], &engine, &lengths, &stable, &cache].into_iter().flatten();
        let mut bytes = Vec::from_iter(words.flat_map(|word| word.to_le_bytes()));
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    pub(super) fn read(bytes: &[u8]) -> Result<Self, FormatError> {
        let (mut archive, origin) = open(bytes, D::AXES as u32)?;
        let (mut snapshot, mut roll) = (Self { origin, ..Self::default() }, BodyList::default());
        snapshot.describe(&mut roll, &mut archive);
        archive.finish().map_err(FormatError::Inconsistent)?;
        snapshot.enrol(roll);
        Ok(snapshot)
    }

    fn roll(&self) -> BodyList<D> {
        let all = self.page_table.pages.iter().flat_map(|page| &page.scenery).chain(&self.movers);
        let mut bodies: Vec<_> = all.map(|body| (self.page_table.member(body.id), *body)).collect();
        bodies.sort_by_key(|(_, body)| body.id);
        let mut ids = self.ids.clone();
        let vacant = (bodies.len()..self.id_count as usize).map(|_| ids.allocate()).collect();
        BodyList { bodies, vacant }
    }

    /// The inverse of [`Self::roll`].
    fn enrol(&mut self, BodyList { bodies, vacant }: BodyList<D>) {
        self.id_count = (bodies.len() + vacant.len()) as u32;
        self.ids = IdPool::default();
        (0..self.id_count).for_each(|_| _ = self.ids.allocate());
        vacant.into_iter().rev().for_each(|id| self.ids.free(id));

        let mut pages = vec![Page::default(); (self.id_count as usize).div_ceil(PAGE)];
        for (member, body) in bodies {
            let page = &mut pages[body.id.index() / PAGE];
            page.members[body.id.index() % PAGE] = member;
            if is_scenery(body.mode) { &mut page.scenery } else { &mut self.movers }.push(body);
        }
        self.page_table = Arc::new(PageTable::of(pages.into_iter().map(Arc::new).collect()));
    }

    fn describe(&mut self, roll: &mut BodyList<D>, archive: &mut Archive) {
        self.clock.describe(archive);
        roll.describe(&self.clock, archive);
        archive.list(&mut self.soft, (BodyId::default(), SoftState::default()), |archive, (id, points)| {
            archive.body(id);
            points.describe(archive);
        });
        let soft = roll.bodies.iter().filter(|(_, body)| body.mode == Mode::Soft).map(|(_, body)| body.id);
        archive
            .check(soft.eq(self.soft.iter().map(|&(id, _)| id)), "its soft bodies and their points differ");
        self.joints.describe(archive);
        self.areas.describe(archive);
        archive.list(&mut self.user_data, UserData::default(), |archive, data| data.describe(archive));
        archive.cache(|archive| {
            for ids in [&mut self.active, &mut self.unsynced, &mut self.searching] {
                archive.bodies(ids);
                archive.check(are_distinct(ids.iter()), "a list names a body twice");
            }
            self.contacts.describe(archive);
            self.impacts.describe(archive);
            archive.list(&mut self.attractors, SavedAttractor::blank(), |archive, saved| {
                saved.describe(archive)
            });
        });
    }
}

impl Clock {
    fn describe(&mut self, archive: &mut Archive) {
        archive.counter(&mut self.step_count);
        archive.counter(&mut self.last_serial);
        archive.floats_within(&mut self.last_dt, MAX_STEP);
        archive.check(self.last_dt.is_sign_positive(), "the last time step is negative");
        if archive.is_reading() {
            self.synced_step = self.step_count;
        }
        archive.cache(|archive| archive.counter(&mut self.synced_step));
        archive.check(self.synced_step <= self.step_count, "it has shown a step that it has not taken");
    }
}

impl<D: Mechanics> BodyList<D> {
    fn describe(&mut self, clock: &Clock, archive: &mut Archive) {
        let mut number = 0;
        archive.list(&mut self.bodies, (Member::default(), SavedBody::blank()), |archive, (member, body)| {
            archive.counter(&mut member.serial);
            archive
                .check((1..=clock.last_serial).contains(&member.serial), "a serial number is out of range");
            if archive.is_reading() {
                (member.tag.handle, body.id) = (Archive::stand_in_handle(number), BodyId(number));
            }
            body.describe(clock.step_count, archive);
            archive.since(2, |archive| archive.flag(&mut member.is_dormant));
            number += 1;
        });
        archive.cache(|archive| archive.list(&mut self.vacant, 0, Archive::word));

        let ids = self.bodies.iter().map(|(_, body)| body.id.0);
        let (all, count) =
            (ids.clone().chain(self.vacant.iter().copied()), self.bodies.len() + self.vacant.len());
        let is_dense = all.clone().all(|id| (id as usize) < count) && are_distinct(all);
        archive.check(is_dense && ids.is_sorted(), "its ids are out of order");
        let serials = self.bodies.iter().map(|(member, _)| member.serial);
        archive.check(are_distinct(serials), "two bodies have one serial number");
        archive.introduce(self.bodies.iter().map(|(member, body)| (body.id, member.tag.handle)));
    }
}

impl UserData {
    fn describe(&mut self, archive: &mut Archive) {
        archive.word(&mut self.subject);
        archive.list(&mut self.bodies, None, Archive::optional_body);
        archive.list(&mut self.numbers, 0.0, |archive, number| archive.real(number, f32::MAX));
    }
}
