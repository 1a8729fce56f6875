//! How the calling thread, the leader, hands the blocks of a stage to the pool's threads.
#![allow(unsafe_code)]

use std::any::Any;
use std::collections::VecDeque;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::PoisonError;

use crate::sync::{
    AtomicBool, AtomicPtr, AtomicU32, AtomicU64, Condvar, Mutex, Ordering, SPINS_BEFORE_SLEEP, pause,
};

pub const MAX_BLOCKS: usize = u16::MAX as usize;

/// Called with the number of a block, and that of the thread which runs it.
pub type Stage<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// Work for the time between steps. It must often call what it is given, which returns once no step needs its thread.
pub type Chore = Box<dyn FnOnce(&dyn Fn()) + Send>;

#[inline]
pub fn block_range(len: usize, blocks: usize, block: usize) -> Range<usize> {
    len * block / blocks..len * (block + 1) / blocks
}

/// One thread's unclaimed blocks, packed so that a claim is one atomic update.
#[derive(Clone, Copy)]
struct Share {
    first: u16,
    end: u16,
    /// How many threads may claim them.
    worker_count: u16,
}

impl Share {
    fn pack(self) -> u64 {
        u64::from(self.first) | u64::from(self.end) << 16 | u64::from(self.worker_count) << 32
    }

    fn unpack(bits: u64) -> Self {
        Self { first: bits as u16, end: (bits >> 16) as u16, worker_count: (bits >> 32) as u16 }
    }

    /// A thread may still be looking for blocks when a step begins that has no workspace for it.
    fn is_open_to(self, thread: usize) -> bool {
        self.first < self.end && thread < self.worker_count.into()
    }
}

/// Keeps a value that threads fight over on a cache line of its own.
#[derive(Default)]
#[repr(align(128))]
struct Apart<T>(T);

#[derive(Default)]
struct Idle {
    /// A bit for each thread that sleeps.
    sleepers: u64,
    /// For the last thread, which the fewest steps need.
    chores: VecDeque<Chore>,
}

/// What the threads share.
#[derive(Default)]
pub struct SharedQueue {
    /// A [`Share`] for each thread. Keeping to the same share of every stage keeps a thread on the same bodies.
    shares: Vec<Apart<AtomicU64>>,
    /// Points to the `Stage` on the leader's stack.
    stage: Apart<AtomicPtr<()>>,
    done: Apart<AtomicU32>,
    worker_count: AtomicU32,
    closed: AtomicBool,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
    panicked: AtomicBool,
    /// Threads sleep on these two between steps. Each has its own bell, so that a small world does not wake all the
    /// cores of a large machine.
    idle: Mutex<Idle>,
    bells: Vec<Condvar>,
}

impl SharedQueue {
    /// `threads` includes the leader, whose number is zero.
    pub fn new(threads: usize) -> Self {
        let bells = (0..threads).map(|_| Condvar::new()).collect();
        Self { shares: (0..threads).map(|_| Apart::default()).collect(), bells, ..Self::default() }
    }

    /// The threads below that number watch for blocks until they are dismissed.
    pub fn wake(&self, worker_count: usize) {
        self.worker_count.store(worker_count as u32, Ordering::Relaxed);
        self.notify(worker_count);
    }

    pub fn dismiss(&self) {
        self.worker_count.store(0, Ordering::Relaxed);
    }

    /// It must not panic.
    pub fn add_chore(&self, chore: Chore) {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).chores.push_back(chore);
        self.bells[self.bells.len() - 1].notify_one();
    }

    /// Makes every thread leave [`Self::serve`], once the chores are done.
    pub fn close(&self) {
        self.closed.store(true, Ordering::Relaxed);
        self.notify(self.bells.len());
    }

    fn notify(&self, worker_count: usize) {
        // Taking the lock orders this after any thread's last look before it sleeps.
        let sleepers = self.idle.lock().unwrap_or_else(PoisonError::into_inner).sleepers;
        (1..worker_count)
            .filter(|thread| sleepers >> thread & 1 != 0)
            .for_each(|thread| self.bells[thread].notify_one());
    }

    /// Returns once `stage` has run on each of `0..blocks`.
    pub fn lead(&self, worker_count: usize, blocks: usize, stage: Stage) {
        self.stage.0.store(std::ptr::from_ref(&stage).cast_mut().cast(), Ordering::Relaxed);
        self.done.0.store(0, Ordering::Relaxed);
        for (thread, share) in self.shares[..worker_count].iter().enumerate().rev() {
            let range = block_range(blocks, worker_count, thread);
            let [first, end, worker_count] =
                [range.start, range.end, worker_count].map(|number| number as u16);
            share.0.store(Share { first, end, worker_count }.pack(), Ordering::Release);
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

    /// The whole life of one of the pool's threads.
    pub fn serve(&self, thread: usize) {
        let (give_way, is_last) = (|| self.serve_steps(thread), thread + 1 == self.bells.len());
        loop {
            give_way();
            let mut idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
            if let Some(chore) = is_last.then(|| idle.chores.pop_front()).flatten() {
                drop(idle);
                chore(&give_way);
            } else if self.closed.load(Ordering::Relaxed) {
                return;
            } else if self.size_for(thread).is_none() {
                idle.sleepers |= 1 << thread;
                idle = self.bells[thread].wait(idle).unwrap_or_else(PoisonError::into_inner);
                idle.sleepers &= !(1 << thread);
            }
        }
    }

    /// How many threads are at work, if this one is among them.
    fn size_for(&self, thread: usize) -> Option<usize> {
        Some(self.worker_count.load(Ordering::Relaxed) as usize).filter(|&size| thread < size)
    }

    /// Helps with the step that wants the thread, and with those that follow at once.
    fn serve_steps(&self, thread: usize) {
        let mut is_wanted = self.size_for(thread).is_some();
        while is_wanted {
            let mut spins = 0;
            while let Some(size) = self.size_for(thread) {
                if self.help(thread, size) {
                    spins = 0;
                } else {
                    pause(&mut spins);
                }
            }
            let mut looks = (0..SPINS_BEFORE_SLEEP).inspect(|_| std::hint::spin_loop());
            is_wanted = looks.any(|_| self.size_for(thread).is_some());
        }
    }

    /// Joins the stage if the thread's share has a block left. Returns whether it had.
    pub fn help(&self, thread: usize, worker_count: usize) -> bool {
        let is_wanted = Share::unpack(self.shares[thread].0.load(Ordering::Relaxed)).is_open_to(thread);
        if is_wanted {
            self.done.0.fetch_add(self.drain(thread, worker_count), Ordering::Release);
        }
        is_wanted
    }

    /// Runs the thread's own share from the front, then the others' from the back. Returns the count.
    fn drain(&self, thread: usize, worker_count: usize) -> u32 {
        let mut count = 0;
        for owner in (thread..worker_count).chain(0..thread) {
            while let Some(block) = self.claim(owner, thread) {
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

    fn claim(&self, owner: usize, thread: usize) -> Option<usize> {
        let take = |bits| {
            let share = Some(Share::unpack(bits)).filter(|share| share.is_open_to(thread))?;
            let rest = if owner == thread {
                Share { first: share.first + 1, ..share }
            } else {
                Share { end: share.end - 1, ..share }
            };
            Some(rest.pack())
        };
        let share = Share::unpack(
            self.shares[owner].0.fetch_update(Ordering::Acquire, Ordering::Relaxed, take).ok()?,
        );
        Some(if owner == thread { share.first } else { share.end - 1 }.into())
    }
}
