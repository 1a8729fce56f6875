//! The pool on real threads.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use impetus_base::{Executor, StageWorker};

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

/// Each half of the stage waits for the other, so the busy thread must come and take one.
#[test]
fn work_between_steps_gives_way_to_a_step() {
    let (executor, [began, stepped]) = (Executor::new(2), [(); 2].map(|()| Arc::new(AtomicU32::new(0))));
    drop(executor.workers(2));
    let flags = [began.clone(), stepped.clone()];
    let result = executor.between_steps(move |give_way| {
        flags[0].store(1, Ordering::Relaxed);
        while flags[1].load(Ordering::Relaxed) < 2 {
            give_way();
        }
        7
    });
    while began.load(Ordering::Relaxed) == 0 {
        std::thread::yield_now();
    }
    executor.workers(2).for_each_range(2, 1, |_| {
        stepped.fetch_add(1, Ordering::Relaxed);
        while stepped.load(Ordering::Relaxed) < 2 {
            std::thread::yield_now();
        }
    });
    assert_eq!(result.recv(), Ok(7));
    assert!(executor.between_steps(|_| panic!("on purpose")).recv().is_err());
    let last = executor.between_steps(|_| 8);
    drop(executor);
    assert_eq!(last.recv(), Ok(8));
}

#[test]
fn a_panic_reaches_the_caller_and_leaves_the_executor_usable() {
    let executor = Executor::new(3);
    let failing = || executor.workers(3).for_each_range(90, 1, |range| assert!(!range.contains(&80)));
    assert!(catch_unwind(AssertUnwindSafe(failing)).is_err());

    let mut outputs = Vec::new();
    let parts = executor.workers(3).collect(90, 1, &mut outputs, |range, out| *out = Vec::from_iter(range));
    assert!(parts.len() > 1);
    assert_eq!(parts.concat(), Vec::from_iter(0..90));
}

#[test]
fn a_stage_begins_only_when_the_last_has_ended() {
    for threads in [1, 2, 5] {
        let (executor, done) = (Executor::new(threads), AtomicU32::new(0));
        for round in 0..20 {
            executor.workers(threads).run_stages(|worker| {
                for stage in round * 50..(round + 1) * 50 {
                    worker.share(60, 1 + stage as usize % 40, |range| {
                        assert_eq!(done.fetch_add(range.len() as u32, Ordering::Relaxed) / 60, stage);
                    });
                }
            });
        }
        assert_eq!(done.into_inner(), 60 * 1000);
    }
}

#[test]
fn a_panic_holds_no_thread_up() {
    let executor = Executor::new(3);
    let script =
        |worker: &mut StageWorker| (0..9).for_each(|_| worker.share(9, 1, |range| assert!(range.start != 3)));
    assert!(catch_unwind(AssertUnwindSafe(|| executor.workers(3).run_stages(script))).is_err());
}
