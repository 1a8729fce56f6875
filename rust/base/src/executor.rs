//! Runs the stages of a step on several threads.
//!
//! The stages of a step take from a few microseconds each, too short for fork and join. So
//! each thread of a private rayon pool runs one long job: it sleeps between steps, and within a step
//! it watches for blocks to claim. A stage ends when its blocks are done, not when every thread has
//! turned up, so the calling thread finishes alone if the other cores are busy.
#![allow(unsafe_code)]

use std::any::Any;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::JoinHandle;

use crate::{Disjoint, InstructionSet};

/// Beyond this many threads, the stages of a game-sized world are too short to share.
const MAX_AUTOMATIC_THREADS: usize = 8;
const MAX_THREADS: usize = 64;
/// Enough blocks to even out the load, and few enough that claiming them costs little.
const BLOCKS_PER_THREAD: usize = 4;
/// A share of the blocks is two 16-bit numbers.
const MAX_BLOCKS: usize = u16::MAX as usize;
/// About 30 µs. After that a waiting thread offers its core to others.
const SPINS_BEFORE_YIELD: u32 = 1000;

/// Called with the number of a block, and that of the thread which runs it.
type Stage<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// The threads and the instruction set that steps run on. Results depend on neither.
pub struct Executor {
    threads: usize,
    instruction_set: InstructionSet,
    /// Started by the first world that is large enough; `None` if the system refuses threads.
    pool: OnceLock<Option<Pool>>,
    /// Held by the one step that leads the pool.
    lead: Mutex<()>,
}

impl Executor {
    /// `threads` includes the caller's. Zero picks a count for this machine.
    pub fn new(threads: usize) -> Self {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let threads =
            if threads == 0 { cores().min(MAX_AUTOMATIC_THREADS) } else { threads.min(MAX_THREADS) };
        Self { threads, instruction_set: InstructionSet::best(), pool: OnceLock::new(), lead: Mutex::new(()) }
    }

    pub fn with_instruction_set(self, instruction_set: InstructionSet) -> Self {
        Self { instruction_set, ..self }
    }

    pub fn instruction_set(&self) -> InstructionSet {
        self.instruction_set
    }

    /// Whether any step has asked for more than the calling thread.
    pub fn has_started_threads(&self) -> bool {
        self.pool.get().is_some()
    }

    /// Up to `wanted` threads, which stay awake until it is dropped.
    pub fn workers(&self, wanted: usize) -> Workers<'_> {
        let size = wanted.min(self.threads);
        if size > 1
            && let Ok(lead) = self.lead.try_lock().or_else(|error| match error {
                std::sync::TryLockError::Poisoned(poisoned) => Ok(poisoned.into_inner()),
                busy => Err(busy),
            })
            && let Some(pool) = self.pool.get_or_init(|| Pool::start(self.threads))
        {
            pool.queue.call(size);
            return Workers { size, shared: Some((&pool.queue, lead)) };
        }
        Workers::alone()
    }
}

/// The threads at work on one step.
pub struct Workers<'a> {
    size: usize,
    shared: Option<(&'a SharedQueue, MutexGuard<'a, ()>)>,
}

impl Workers<'_> {
    pub const fn alone() -> Self {
        Self { size: 1, shared: None }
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

    pub fn size(&self) -> usize {
        self.size
    }

    pub(crate) fn run(&mut self, blocks: usize, stage: Stage) {
        match &self.shared {
            Some((queue, _)) if blocks > 1 => queue.lead(self.size, blocks, stage),
            _ => (0..blocks).for_each(|block| stage(block, 0)),
        }
    }
}

impl Drop for Workers<'_> {
    fn drop(&mut self) {
        if let Some((queue, _)) = &self.shared {
            queue.worker_count.store(0, Ordering::Relaxed);
        }
    }
}

#[inline]
pub(crate) fn block_range(len: usize, blocks: usize, block: usize) -> Range<usize> {
    len * block / blocks..len * (block + 1) / blocks
}

/// Keeps a value that threads fight over on a cache line of its own.
#[derive(Default)]
#[repr(align(128))]
struct Apart<T>(T);

/// What the threads share.
#[derive(Default)]
struct SharedQueue {
    /// Each thread's unclaimed blocks, as `first << 16 | end`. Keeping to the same share of every stage
    /// keeps a thread on the same bodies.
    shares: Vec<Apart<AtomicU32>>,
    /// Points to the `Stage` on the leader's stack.
    stage: Apart<AtomicPtr<()>>,
    done: Apart<AtomicU32>,
    worker_count: AtomicU32,
    closed: AtomicBool,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
    panicked: AtomicBool,
    bed: Mutex<()>,
    bell: Condvar,
}

impl SharedQueue {
    fn call(&self, worker_count: usize) {
        self.worker_count.store(worker_count as u32, Ordering::Relaxed);
        self.ring();
    }

    fn ring(&self) {
        // Taking the lock orders this after any helper's last look before it sleeps.
        drop(self.bed.lock());
        self.bell.notify_all();
    }

    fn lead(&self, worker_count: usize, blocks: usize, stage: Stage) {
        self.stage.0.store(std::ptr::from_ref(&stage).cast_mut().cast(), Ordering::Relaxed);
        self.done.0.store(0, Ordering::Relaxed);
        for (thread, share) in self.shares[..worker_count].iter().enumerate().rev() {
            let range = block_range(blocks, worker_count, thread);
            share.0.store((range.start << 16 | range.end) as u32, Ordering::Release);
        }
        let own = self.drain(0, worker_count);
        let mut spins = 0;
        while own + self.done.0.load(Ordering::Acquire) != blocks as u32 {
            pause(&mut spins);
        }
        if self.panicked.load(Ordering::Relaxed) {
            self.panicked.store(false, Ordering::Relaxed);
            let payload = self.panic.lock().unwrap_or_else(PoisonError::into_inner).take();
            resume_unwind(payload.expect("the payload is stored before the flag"));
        }
    }

    fn help(&self, thread: usize) {
        let worker_count = || self.worker_count.load(Ordering::Relaxed) as usize;
        let closed = || self.closed.load(Ordering::Relaxed);
        while !closed() {
            let mut spins = 0;
            while let size @ 1.. = worker_count()
                && thread < size
            {
                let share = self.shares[thread].0.load(Ordering::Relaxed);
                if share >> 16 < share & 0xffff {
                    self.done.0.fetch_add(self.drain(thread, size), Ordering::Release);
                    spins = 0;
                } else {
                    pause(&mut spins);
                }
            }
            let bed = self.bed.lock().unwrap_or_else(PoisonError::into_inner);
            drop(self.bell.wait_while(bed, |()| thread >= worker_count() && !closed()));
        }
    }

    /// Runs the thread's own share from the front, then the others' from the back. Returns the count.
    fn drain(&self, thread: usize, worker_count: usize) -> u32 {
        let mut count = 0;
        for owner in (thread..worker_count).chain(0..thread) {
            while let Some(block) = self.claim(owner, owner == thread) {
                // SAFETY: the leader published this pointer before the block, and does not leave `lead`
                // until the block has been counted.
                let stage = unsafe { *self.stage.0.load(Ordering::Relaxed).cast::<Stage>() };
                if let Err(payload) = catch_unwind(AssertUnwindSafe(|| stage(block, thread))) {
                    *self.panic.lock().unwrap_or_else(PoisonError::into_inner) = Some(payload);
                    self.panicked.store(true, Ordering::Relaxed);
                }
                count += 1;
            }
        }
        count
    }

    fn claim(&self, owner: usize, from_front: bool) -> Option<usize> {
        let take = |share: u32| {
            (share >> 16 < share & 0xffff).then(|| if from_front { share + (1 << 16) } else { share - 1 })
        };
        let share = self.shares[owner].0.fetch_update(Ordering::Acquire, Ordering::Relaxed, take).ok()?;
        Some(if from_front { share >> 16 } else { (share & 0xffff) - 1 } as usize)
    }
}

pub(crate) fn pause(spins: &mut u32) {
    if *spins < SPINS_BEFORE_YIELD {
        *spins += 1;
        std::hint::spin_loop();
    } else {
        std::thread::yield_now();
    }
}

struct Pool {
    queue: Arc<SharedQueue>,
    rayon: Option<rayon::ThreadPool>,
    handles: Vec<JoinHandle<()>>,
}

impl Pool {
    fn start(threads: usize) -> Option<Self> {
        let mut handles = Vec::new();
        let rayon = rayon::ThreadPoolBuilder::new()
            .num_threads(threads - 1)
            .spawn_handler(|thread| {
                handles.push(std::thread::Builder::new().name("Impetus".into()).spawn(|| thread.run())?);
                Ok(())
            })
            .build()
            .ok()?;
        let queue = Arc::new(SharedQueue {
            shares: (0..threads).map(|_| Apart::default()).collect(),
            ..SharedQueue::default()
        });
        let shared = Arc::clone(&queue);
        rayon.spawn_broadcast(move |context| shared.help(context.index() + 1));
        Some(Self { queue, rayon: Some(rayon), handles })
    }
}

impl Drop for Pool {
    /// Joins the threads: the library may be unloaded next.
    fn drop(&mut self) {
        self.queue.closed.store(true, Ordering::Relaxed);
        self.queue.ring();
        self.rayon = None;
        for handle in self.handles.drain(..) {
            // A helper catches every panic of a stage, so there is no error to pass on.
            let _ = handle.join();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_item_is_visited_once_in_every_stage() {
        for threads in [1, 2, 5] {
            let executor = Executor::new(threads);
            let mut items = vec![0; 1001];
            for _ in 0..20 {
                let mut workers = executor.workers(threads);
                for _ in 0..50 {
                    workers.for_each_chunk(&mut items, 7, |first, chunk| {
                        chunk.iter_mut().zip(first..).for_each(|(item, index)| *item += index);
                    });
                }
            }
            assert!(items.iter().enumerate().all(|(index, &item)| item == 1000 * index));
        }
    }

    #[test]
    fn a_panic_reaches_the_caller_and_leaves_the_executor_usable() {
        let executor = Executor::new(3);
        let failing = || executor.workers(3).for_each_range(90, 1, |range| assert!(!range.contains(&80)));
        assert!(catch_unwind(AssertUnwindSafe(failing)).is_err());

        let mut outputs = Vec::new();
        let parts =
            executor.workers(3).collect(90, 1, &mut outputs, |range, out| *out = Vec::from_iter(range));
        assert!(parts.len() > 1);
        assert_eq!(parts.concat(), Vec::from_iter(0..90));
    }
}
