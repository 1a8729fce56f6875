//! Dense indices that are reused.

/// Hands out indices from zero, the most recently freed first.
#[derive(Clone, Debug, Default)]
pub struct IdPool {
    free: Vec<u32>,
    end: u32,
}

impl IdPool {
    /// With the indices below `end` in use.
    pub fn filled(end: usize) -> Self {
        Self { free: Vec::new(), end: end as u32 }
    }

    #[inline]
    pub fn allocate(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.end += 1;
            self.end - 1
        })
    }

    /// The index that follows `skipped` allocations.
    #[inline]
    pub fn upcoming(&self, skipped: usize) -> u32 {
        let reused = self.free.iter().rev().nth(skipped).copied();
        reused.unwrap_or_else(|| self.end + (skipped - self.free.len()) as u32)
    }

    #[inline]
    pub fn free(&mut self, id: u32) {
        debug_assert!(id < self.end);
        self.free.push(id);
    }

    /// How many indices are in use.
    #[inline]
    pub fn count(&self) -> usize {
        self.end as usize - self.free.len()
    }
}
