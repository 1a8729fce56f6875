//! Runs the stages of a step on several threads.
//!
//! The stages of a step may take only a few microseconds each, too short for fork and join. So
//! each thread of a private rayon pool runs one long job: it sleeps between ticks, and within a step
//! it watches for blocks to claim. A stage ends when its blocks are done, not when every thread has
//! turned up, so the calling thread finishes alone if the other cores are busy.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::JoinHandle;

use crate::queue::SharedQueue;
use crate::{InstructionSet, Workers};

/// A thread keeps a bit for each of the others.
const MAX_THREADS: usize = u64::BITS as usize;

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
    /// `threads` includes the caller's. Zero is one for each core.
    pub fn new(threads: usize) -> Self {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let threads = if threads == 0 { cores() } else { threads }.min(MAX_THREADS);
        Self { threads, instruction_set: InstructionSet::best(), pool: OnceLock::new(), lead: Mutex::new(()) }
    }

    pub fn with_instruction_set(self, instruction_set: InstructionSet) -> Self {
        Self { instruction_set, ..self }
    }

    pub fn instruction_set(&self) -> InstructionSet {
        self.instruction_set
    }

    /// Whether any step has asked for more than the calling thread, and got them.
    pub fn has_started_threads(&self) -> bool {
        self.pool.get().is_some_and(Option::is_some)
    }

    /// Up to `wanted` threads, which stay awake until the result is dropped.
    pub fn workers(&self, wanted: usize) -> Workers<'_> {
        let size = wanted.min(self.threads);
        if size > 1
            && let Ok(lead) = self.lead.try_lock().or_else(|error| match error {
                std::sync::TryLockError::Poisoned(poisoned) => Ok(poisoned.into_inner()),
                busy => Err(busy),
            })
            && let Some(pool) = self.pool.get_or_init(|| Pool::start(self.threads))
        {
            return Workers::leading(&pool.queue, size, lead);
        }
        Workers::alone()
    }

    /// Runs `work` on one of the pool's threads while no step needs that, or at once if there is no pool. It must often
    /// call what it is given, which lets a step go first. A thread of its own would take a core from the step.
    pub fn between_steps<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Fn()) -> T + Send + 'static,
    ) -> Receiver<T> {
        let (sender, result) = sync_channel(1);
        // After a panic the receiver finds no result, and one that has gone needs none.
        let chore =
            move |give_way: &dyn Fn()| _ = catch_unwind(AssertUnwindSafe(|| sender.send(work(give_way))));
        match self.pool.get() {
            Some(Some(pool)) => pool.queue.add_chore(Box::new(chore)),
            _ => chore(&|| ()),
        }
        result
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
        let queue = Arc::new(SharedQueue::new(threads));
        let shared = Arc::clone(&queue);
        rayon.spawn_broadcast(move |context| shared.serve(context.index() + 1));
        Some(Self { queue, rayon: Some(rayon), handles })
    }
}

impl Drop for Pool {
    /// Joins the threads: the library may be unloaded next.
    fn drop(&mut self) {
        self.queue.close();
        self.rayon = None;
        for handle in self.handles.drain(..) {
            // A worker catches every panic of a stage, so there is no error to pass on.
            let _ = handle.join();
        }
    }
}
