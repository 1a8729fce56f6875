//! What only some kinds of joint have. It lasts from step to step, also while the joint is broken.

use super::{Engine, Mesh, Rolling, Tread};
use crate::Mechanics;
use crate::core::Archive;
use impetus_geometry::WorldPoint;

/// The row by which a rope is reeled in.
pub(crate) const WINCH: usize = 1;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Detail<D: Mechanics> {
    #[default]
    None,
    Cord(Cord<D>),
    Mesh(Mesh<D>),
    Tread(Tread<D>),
    Engine(Engine),
}

/// Of a rope or a pulley.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cord<D: Mechanics> {
    pub min_length: f32,
    pub max_length: f32,
    pub reel_speed: f32,
    pub max_reel_force: f32,
    pub pivots: [WorldPoint<D>; 2],
    pub ratio: f32,
}

/// What a snapshot keeps of a [`Detail`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Memory {
    #[default]
    None,
    Length(f32),
    /// The positions of a gear's partners, and its phase.
    Turns([f64; 3]),
    Rolling(Rolling),
    Engine(Engine),
}

impl<D: Mechanics> Detail<D> {
    #[inline(always)]
    pub fn cord(&self) -> Option<&Cord<D>> {
        if let Self::Cord(cord) = self { Some(cord) } else { None }
    }

    #[inline(always)]
    pub fn mesh(&self) -> Option<&Mesh<D>> {
        if let Self::Mesh(mesh) = self { Some(mesh) } else { None }
    }

    #[inline(always)]
    pub fn tread(&self) -> Option<&Tread<D>> {
        if let Self::Tread(tread) = self { Some(tread) } else { None }
    }

    pub fn reel_to(&mut self, length: f32) {
        if let (Self::Cord(cord), true) = (self, length.is_finite()) {
            cord.max_length = length.max(cord.min_length);
        }
    }

    pub(super) fn memory(&self) -> Memory {
        match self {
            Self::None => Memory::None,
            Self::Cord(cord) => Memory::Length(cord.max_length),
            Self::Mesh(mesh) => mesh.turns.map_or(Memory::None, Memory::Turns),
            Self::Tread(tread) => Memory::Rolling(tread.rolling),
            Self::Engine(engine) => Memory::Engine(*engine),
        }
    }

    pub(super) fn recall(&mut self, memory: Memory) {
        match (&mut *self, memory) {
            (Self::Cord(_), Memory::Length(length)) => self.reel_to(length),
            (Self::Mesh(mesh), Memory::Turns(turns)) => mesh.turns = Some(turns),
            (Self::Mesh(mesh), _) => mesh.turns = None,
            (Self::Tread(tread), Memory::Rolling(rolling)) => *tread = Tread { rolling, ..Tread::default() },
            (Self::Engine(engine), Memory::Engine(saved)) => *engine = saved,
            _ => {}
        }
    }
}

impl Memory {
    pub fn describe(&mut self, archive: &mut Archive) {
        let blanks = [
            Self::None,
            Self::Length(0.0),
            Self::Turns([0.0; 3]),
            Self::Rolling(Rolling::default()),
            Self::Engine(Engine::default()),
        ];
        let is_like = |blank: &Self| std::mem::discriminant(blank) == std::mem::discriminant(self);
        let mut kind = blanks.iter().position(is_like).unwrap_or(0) as u8;
        archive.at_most(&mut kind, blanks.len() as u8 - 1);
        if archive.is_reading() {
            *self = blanks[usize::from(kind)];
        }
        match self {
            Self::None => {}
            Self::Length(length) => archive.floats(length),
            Self::Rolling(rolling) => rolling.describe(archive),
            Self::Engine(Engine { controls, rpm, wait }) => {
                controls.describe(archive);
                archive.cache(|archive| [rpm, wait].into_iter().for_each(|number| archive.floats(number)));
            }
            Self::Turns(turns) => {
                for number in turns {
                    let mut halves = [number.to_bits() as u32, (number.to_bits() >> 32) as u32];
                    archive.bits(&mut halves);
                    *number = f64::from_bits(u64::from(halves[0]) | u64::from(halves[1]) << 32);
                    archive.check(number.abs() < 1e30, "a gear's phase is out of range");
                }
            }
        }
    }
}
