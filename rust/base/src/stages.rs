//! Many short stages without a leader.
//!
//! Handing out a stage costs a dozen cache lines that travel between cores, which is more than a small
//! colour's work. So every thread runs the same code, does its own part of each stage, and watches one
//! counter of each other thread. A part that nobody has begun is taken over, so no thread is waited for
//! just because it is late.

use std::ops::Range;

use smallvec::SmallVec;

use crate::queue::block_range;
use crate::sync::{AtomicU32, Ordering, SPINS_BEFORE_TAKING_OVER, pause};
use crate::workers::Workers;

/// The last stages in which one part was begun and finished.
#[derive(Default)]
#[repr(align(128))]
struct Progress {
    begun: AtomicU32,
    finished: AtomicU32,
}

/// One thread's view of a run of stages.
pub struct StageWorker<'a> {
    parts: &'a [Progress],
    own: usize,
    stage: u32,
    /// A bit for each part that had to be taken over last time.
    absent: u64,
}

impl Workers<'_> {
    /// Runs `script` on each thread. All must make the same calls to [`StageWorker::share`]. A thread that
    /// comes late makes them after the fact, so it may rely only on values that no later stage changes.
    pub fn run_stages(&mut self, script: impl Fn(&mut StageWorker) + Sync) {
        let size = self.size();
        if size == 1 {
            return script(&mut StageWorker::alone());
        }
        let parts = SmallVec::<[_; 8]>::from_iter((0..size).map(|_| Progress::default()));
        self.run(size, &|own, _| script(&mut StageWorker { parts: &parts, own, stage: 0, absent: 0 }));
        // The first part has a share of every stage.
        self.sharing.barriers += parts[0].finished.load(Ordering::Relaxed);
    }
}

impl StageWorker<'_> {
    pub const fn alone() -> Self {
        Self { parts: &[], own: 0, stage: 0, absent: 0 }
    }

    /// Returns once `work` has been called, by whichever threads, on ranges that cover `0..len` once.
    #[inline]
    pub fn share(&mut self, len: usize, grain: usize, work: impl Fn(Range<usize>)) {
        if self.parts.is_empty() {
            return work(0..len);
        }
        let count = (len / grain).min(self.parts.len()).max(1);
        self.run_stage(count, &|part| work(block_range(len, count, part)));
    }

    fn run_stage(&mut self, count: usize, work: &dyn Fn(usize)) {
        self.stage += 1;
        if self.own < count {
            self.attempt(self.own, work);
        }
        for (part, progress) in self.parts[..count].iter().enumerate() {
            let patience = if self.absent >> part & 1 == 0 { SPINS_BEFORE_TAKING_OVER } else { 0 };
            self.absent &= !(1 << part);
            let mut spins = 0;
            while progress.finished.load(Ordering::Acquire) < self.stage {
                if spins >= patience && self.attempt(part, work) {
                    self.absent |= 1 << part;
                } else {
                    pause(&mut spins);
                }
            }
        }
    }

    /// Does a part of this stage, unless another thread has begun it.
    fn attempt(&self, part: usize, work: &dyn Fn(usize)) -> bool {
        /// After a panic the part counts as done for good, or the other threads would wait for ever.
        struct Unwinding<'a>(&'a Progress);
        impl Drop for Unwinding<'_> {
            fn drop(&mut self) {
                self.0.begun.store(u32::MAX, Ordering::Relaxed);
                self.0.finished.store(u32::MAX, Ordering::Release);
            }
        }
        let progress = &self.parts[part];
        let claim = |begun| (begun < self.stage).then_some(self.stage);
        let is_ours = progress.begun.fetch_update(Ordering::Relaxed, Ordering::Relaxed, claim).is_ok();
        if is_ours {
            let guard = Unwinding(progress);
            work(part);
            std::mem::forget(guard);
            progress.finished.store(self.stage, Ordering::Release);
        }
        is_ours
    }
}
