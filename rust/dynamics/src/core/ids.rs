//! The numbers by which the parts of a world name each other.

use std::ops::{Index, IndexMut};

/// A body's place in one world. It is reused after the body leaves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyId(pub(crate) u32);

impl BodyId {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One value for each body id, live or free.
#[derive(Clone, Debug)]
pub(crate) struct PerBody<T>(pub Vec<T>);

impl<T> Default for PerBody<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> PerBody<T> {
    /// Sets the value of an id, which is either in use or the next new one.
    pub fn put(&mut self, id: BodyId, value: T) {
        match self.0.get_mut(id.index()) {
            Some(slot) => *slot = value,
            None => self.0.push(value),
        }
    }
}

impl<T> Index<BodyId> for PerBody<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, id: BodyId) -> &T {
        &self.0[id.index()]
    }
}

impl<T> IndexMut<BodyId> for PerBody<T> {
    #[inline(always)]
    fn index_mut(&mut self, id: BodyId) -> &mut T {
        &mut self.0[id.index()]
    }
}

/// A joint's place in one world. It is reused after the joint leaves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JointId(pub(crate) u32);

impl JointId {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// How the host knows a body. It is copied into reports, and never orders anything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tag {
    /// Unique among live bodies: the RID.
    pub handle: u64,
    /// The id of the object that owns the body, or zero.
    pub instance: u64,
}
