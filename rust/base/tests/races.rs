//! The pool's own source under loom, which tries the ways that threads may interleave and the stale values
//! that each memory ordering allows.
#![allow(unsafe_code, dead_code)]

#[path = "../src/disjoint.rs"]
mod disjoint;
#[path = "../src/queue.rs"]
mod queue;
#[path = "../src/stages.rs"]
mod stages;
#[path = "../src/workers.rs"]
mod workers;

mod sync {
    pub use loom::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, Ordering};
    pub use loom::sync::{Condvar, Mutex};

    pub const SPINS_BEFORE_TAKING_OVER: u32 = 1;
    pub const SPINS_BEFORE_SLEEP: u32 = 1;

    pub fn pause(spins: &mut u32) {
        *spins += 1;
        loom::thread::yield_now();
    }
}

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex};

use disjoint::Disjoint;
use queue::SharedQueue;
use stages::StageWorker;
use workers::Workers;

/// A plain number. Loom fails the test if a write to it is not ordered against every other access.
#[derive(Default)]
struct Watched(loom::cell::Cell<usize>);

// SAFETY: loom runs one thread at a time.
unsafe impl Sync for Watched {}

impl Watched {
    fn add(&mut self, amount: usize) {
        self.0.set(self.0.get() + amount);
    }
}

fn zeros(count: usize) -> Vec<Watched> {
    (0..count).map(|_| Watched::default()).collect()
}

fn values(items: &[Watched]) -> Vec<usize> {
    items.iter().map(|item| item.0.get()).collect()
}

struct Pool {
    queue: Arc<SharedQueue>,
    lead: Mutex<()>,
}

impl Pool {
    fn workers(&self, size: usize) -> Workers<'_> {
        Workers::leading(&self.queue, size, self.lead.lock().unwrap())
    }
}

/// Runs `lead` beside `other`, in each schedule with up to that many preemptions. The queue has room for
/// three threads, and the others never turn up.
fn explore(preemptions: usize, other: fn(&SharedQueue), lead: fn(&Pool)) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = model.preemption_bound.or(Some(preemptions));
    model.check(move || {
        let pool = Pool { queue: Arc::new(SharedQueue::new(3)), lead: Mutex::new(()) };
        let queue = pool.queue.clone();
        let other = loom::thread::spawn(move || other(&queue));
        lead(&pool);
        other.join().unwrap();
    });
}

/// A bounded number of looks stands in for a worker's loop, whose spins multiply the schedules.
fn help<const LOOKS: usize>(queue: &SharedQueue) {
    for _ in 0..LOOKS {
        queue.help(1, 2);
    }
}

/// A lost wake-up shows as a deadlock.
#[test]
fn a_worker_leaves_when_the_queue_closes() {
    let lead = |pool: &Pool| {
        drop(pool.workers(2));
        pool.queue.close();
    };
    explore(3, |queue| queue.serve(1), lead);
}

#[test]
fn a_chore_is_done_before_the_last_thread_leaves() {
    explore(
        3,
        |queue| queue.serve(2),
        |pool| {
            let (sender, done) = loom::sync::mpsc::channel();
            pool.queue.add_chore(Box::new(move |give_way| {
                give_way();
                sender.send(()).unwrap();
            }));
            pool.queue.close();
            done.recv().unwrap();
        },
    );
}

#[test]
fn each_block_runs_once_and_sees_what_came_before() {
    explore(3, help::<2>, |pool| {
        let (mut workers, mut items) = (pool.workers(2), zeros(2));
        for round in 1..=2 {
            workers.for_each_chunk(&mut items, 1, |_, chunk| chunk.iter_mut().for_each(|item| item.add(1)));
            assert_eq!(values(&items), [round; 2]);
        }
    });
}

#[test]
fn a_thread_left_over_from_a_larger_step_takes_no_task() {
    let third_thread = |queue: &SharedQueue| {
        queue.help(2, 3);
    };
    explore(2, third_thread, |pool| {
        for size in [3, 2] {
            let mut workspaces = zeros(size);
            pool.workers(size).for_each_task(size, &mut workspaces, |_, workspace| workspace.add(1));
            assert_eq!(values(&workspaces).iter().sum::<usize>(), size);
        }
    });
}

/// Like the colours of a solve: in each stage, a part writes the item that another part wrote in the last.
#[test]
fn a_stage_sees_all_of_the_last() {
    explore(2, help::<1>, |pool| {
        let mut items = zeros(2);
        let shared = Disjoint::new(&mut items);
        pool.workers(2).run_stages(|worker| {
            // The middle stage has one part, so a thread sits it out.
            for (stage, grain) in [1, 2, 1].into_iter().enumerate() {
                worker.share(2, grain, |range| {
                    // SAFETY: within a stage, each index leads to another item.
                    range.for_each(|index| unsafe { shared.get_mut((index + stage / 2) % 2) }.add(1));
                });
            }
        });
        assert_eq!(values(&items), [3; 2]);
    });
}

#[test]
fn a_panic_in_a_stage_reaches_the_leader_and_holds_nobody_up() {
    explore(2, help::<1>, |pool| {
        let mut item = zeros(1);
        let shared = Disjoint::new(&mut item);
        // SAFETY: one part of each stage writes the item.
        let write = || unsafe { shared.get_mut(0) }.add(1);
        let script = |worker: &mut StageWorker| {
            worker.share(2, 1, |range| {
                if range.contains(&1) {
                    write();
                    resume_unwind(Box::new("on purpose"));
                }
            });
            worker.share(1, 1, |_| write());
        };
        let run = || pool.workers(2).run_stages(script);
        let payload = catch_unwind(AssertUnwindSafe(run)).unwrap_err();
        assert_eq!(payload.downcast_ref(), Some(&"on purpose"));
    });
}
