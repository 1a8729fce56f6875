//! The loops that a step can share between threads.
#![allow(unsafe_code)]

use std::ops::Range;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use crate::disjoint::Disjoint;
use crate::queue::{MAX_BLOCKS, SharedQueue, Stage, block_range};

/// Enough blocks to even out the load, and few enough that claiming them costs little.
const BLOCKS_PER_THREAD: usize = 4;

/// What the threads have done together. It never feeds back into a result.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sharing {
    /// On the leader's clock. All other time is one thread's alone.
    pub time: Duration,
    /// How often they have waited for each other.
    pub barriers: u32,
}

/// The threads at work on one step.
pub struct Workers<'a> {
    size: usize,
    pub(crate) sharing: Sharing,
    shared: Option<(&'a SharedQueue, MutexGuard<'a, ()>)>,
}

impl<'a> Workers<'a> {
    /// Wakes `size - 1` of the queue's threads. `lead` keeps other callers from the queue meanwhile.
    pub(crate) fn leading(queue: &'a SharedQueue, size: usize, lead: MutexGuard<'a, ()>) -> Self {
        queue.wake(size);
        Self { size, sharing: Sharing::default(), shared: Some((queue, lead)) }
    }

    pub const fn alone() -> Self {
        Self { size: 1, sharing: Sharing { time: Duration::ZERO, barriers: 0 }, shared: None }
    }

    /// How many blocks to cut `len` items into, if fewer than `grain` are not worth handing over.
    #[inline]
    pub fn block_count(&self, len: usize, grain: usize) -> usize {
        let per_thread = (len / (grain * self.size)).min(BLOCKS_PER_THREAD);
        match (self.size, per_thread) {
            (1, _) => 1,
            (_, 0) => (len / grain).max(1),
            _ => per_thread * self.size,
        }
    }

    /// Calls `work` on ranges that together cover `0..len` once.
    #[inline]
    pub fn for_each_range(&mut self, len: usize, grain: usize, work: impl Fn(Range<usize>) + Sync) {
        let blocks = self.block_count(len, grain);
        self.run(blocks, &|block, _| work(block_range(len, blocks, block)));
    }

    /// Calls `work` with the index of a chunk's first item, and the chunk.
    #[inline]
    pub fn for_each_chunk<T: Send + Sync>(
        &mut self,
        items: &mut [T],
        grain: usize,
        work: impl Fn(usize, &mut [T]) + Sync,
    ) {
        let len = items.len();
        let items = Disjoint::new(items);
        // SAFETY: the ranges do not overlap.
        self.for_each_range(len, grain, |range| work(range.start, unsafe { items.slice_mut(range) }));
    }

    /// What `make` gives for each of the items, in their order.
    #[inline]
    pub fn map<I: Sync, T: Copy + Send + Sync>(
        &mut self,
        items: &[I],
        grain: usize,
        make: impl Fn(&I) -> T + Sync,
    ) -> Vec<T> {
        let mut made = Vec::with_capacity(items.len());
        self.for_each_chunk(&mut made.spare_capacity_mut()[..items.len()], grain, |first, chunk| {
            chunk.iter_mut().zip(&items[first..]).for_each(|(slot, item)| _ = slot.write(make(item)));
        });
        // SAFETY: the chunks cover that many, and a panic in any of them would have come through here.
        unsafe { made.set_len(items.len()) };
        made
    }

    /// Like `for_each_range`, with an output for each range. Read in order, the returned outputs hold
    /// what one thread would have produced. They are kept from call to call, so `work` must clear its own.
    #[inline]
    pub fn collect<'o, T: Default + Send + Sync>(
        &mut self,
        len: usize,
        grain: usize,
        outputs: &'o mut Vec<T>,
        work: impl Fn(Range<usize>, &mut T) + Sync,
    ) -> &'o mut [T] {
        let blocks = self.block_count(len, grain);
        if outputs.len() < blocks {
            outputs.resize_with(blocks, T::default);
        }
        let shared = Disjoint::new(outputs);
        self.run(blocks, &|block, _| {
            // SAFETY: each block runs once.
            let slot = unsafe { shared.get_mut(block) };
            // Working on the stack keeps neighbouring outputs out of each other's cache lines.
            let mut output = std::mem::take(slot);
            work(block_range(len, blocks, block), &mut output);
            *slot = output;
        });
        &mut outputs[..blocks]
    }

    /// Calls `work` with each of `0..count`, and the workspace of the thread that runs it.
    pub fn for_each_task<T: Send + Sync>(
        &mut self,
        count: usize,
        workspaces: &mut [T],
        work: impl Fn(usize, &mut T) + Sync,
    ) {
        let (blocks, workspaces) = (count.min(MAX_BLOCKS), Disjoint::new(workspaces));
        self.run(blocks, &|block, thread| {
            // SAFETY: a thread runs one block at a time.
            let workspace = unsafe { workspaces.get_mut(thread) };
            block_range(count, blocks, block).for_each(|task| work(task, workspace));
        });
    }

    /// Runs both, at once if another thread is free.
    pub fn join(&mut self, mut first: impl FnMut() + Send, mut second: impl FnMut() + Send) {
        let tasks: [Mutex<&mut (dyn FnMut() + Send)>; 2] = [Mutex::new(&mut first), Mutex::new(&mut second)];
        self.run(2, &|block, _| tasks[block].lock().expect("each runs once")());
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// How many regions to sort a scene into, so that each thread's blocks stay among its own bodies.
    pub fn regions(&self) -> usize {
        self.size.next_power_of_two().max(2 * BLOCKS_PER_THREAD)
    }

    pub fn sharing(&self) -> Sharing {
        self.sharing
    }

    pub(crate) fn run(&mut self, blocks: usize, stage: Stage) {
        match &self.shared {
            Some((queue, _)) if blocks > 1 => {
                let began = Instant::now();
                queue.lead(self.size, blocks, stage);
                self.sharing.time += began.elapsed();
                self.sharing.barriers += 1;
            }
            _ => (0..blocks).for_each(|block| stage(block, 0)),
        }
    }
}

impl Drop for Workers<'_> {
    fn drop(&mut self) {
        if let Some((queue, _)) = &self.shared {
            queue.dismiss();
        }
    }
}
