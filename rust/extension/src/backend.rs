//! All the state of one dimension's server. It lives outside any Godot object, so calls can re-enter.

use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering};

use godot::builtin::Variant;
use impetus_base::Executor;
use impetus_server::{Handle, Host, Server, Shapes};
use parking_lot::{Mutex, RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::dimension::GodotDimension;
use crate::dispatch::{Exclusions, OwnedObject};
use crate::servers::{Classes, ObjectData, ShapeSource, SpaceData};
use crate::settings;

/// What Godot attaches to the server's shapes, objects and spaces.
pub struct Godot<D>(PhantomData<D>);

impl<D: GodotDimension> Host for Godot<D> {
    type Shape = ShapeSource<D>;
    type Object = Option<Arc<ObjectData>>;
    type Space = SpaceData<D>;
}

pub type GodotServer<D> = Server<D, Godot<D>>;

/// Runs for each space once its bodies have synced, with no lock held.
pub type FlushHook = fn(space: Handle);

/// Runs for each space just before it steps by `dt` seconds, with no lock held.
pub type StepHook = fn(space: Handle, dt: f32);

pub struct Backend<D: GodotDimension> {
    pub classes: Classes,
    pub exclusions: Exclusions,
    pub shapes: Arc<Shapes<D, ShapeSource<D>>>,
    server: RwLock<GodotServer<D>>,
    edits: AtomicU64,
    selected: AtomicBool,
    paused: AtomicBool,
    flushes: AtomicU32,
    flush_hooks: Mutex<Vec<FlushHook>>,
    step_hooks: Mutex<Vec<StepHook>>,
    /// The direct state lent to nodes that cannot keep it.
    pub(crate) lent_state: Mutex<Option<Arc<OwnedObject>>>,
}

impl<D: GodotDimension> Default for Backend<D> {
    fn default() -> Self {
        let shapes = Arc::<Shapes<_, _>>::default();
        Self {
            classes: Classes::new::<D>(),
            exclusions: Exclusions::default(),
            server: RwLock::new(Server::new(shapes.clone())),
            shapes,
            edits: 0.into(),
            selected: false.into(),
            paused: false.into(),
            flushes: 0.into(),
            flush_hooks: Mutex::default(),
            step_hooks: Mutex::default(),
            lent_state: Mutex::default(),
        }
    }
}

impl<D: GodotDimension> Backend<D> {
    #[inline]
    pub(crate) fn read(&self) -> RwLockReadGuard<'_, GodotServer<D>> {
        self.server.read()
    }

    #[inline]
    pub(crate) fn write(&self) -> RwLockWriteGuard<'_, GodotServer<D>> {
        let server = self.server.write();
        // The lock makes this the only writer, which saves an atomic addition.
        self.edits.store(self.edits() + 1, Ordering::Relaxed);
        server
    }

    /// Rises whenever the server is locked for writing, so a copy of its state is good until it does.
    #[inline]
    pub fn edits(&self) -> u64 {
        self.edits.load(Ordering::Relaxed)
    }

    #[inline]
    pub fn is_selected(&self) -> bool {
        self.selected.load(Ordering::Relaxed)
    }

    /// Makes the server object, which Godot asks for once if the project has picked Impetus.
    pub(crate) fn start(&'static self) -> Variant {
        let (pointer, server) = self.classes.server.instantiate_for_godot();
        self.exclusions.open(&self.classes.server, pointer, &self.classes.space_state);
        self.selected.store(true, Ordering::Relaxed);
        server
    }

    /// Lets go of everything that belongs to Godot, while Godot is still there to take it.
    pub(crate) fn finish(&self) {
        let server = std::mem::replace(&mut *self.write(), Server::new(self.shapes.clone()));
        let lent_state = self.lent_state.lock().take();
        server.objects().filter_map(|object| object.host.as_deref()).for_each(ObjectData::abandon_callbacks);
        drop((server, lent_state));
        self.shapes.clear();
        self.exclusions.close();
        self.selected.store(false, Ordering::Relaxed);
    }

    /// True while the tree is paused, and in the editor.
    pub fn is_paused(&self) -> bool {
        self.paused.load(Ordering::Relaxed)
    }

    pub(crate) fn set_paused(&self, paused: bool) {
        self.paused.store(paused, Ordering::Relaxed);
    }

    /// Whether the server is running callbacks or flush hooks.
    pub fn is_flushing(&self) -> bool {
        self.flushes.load(Ordering::Relaxed) > 0
    }

    /// Counts as flushing until the result is dropped.
    pub(crate) fn begin_flush(&self) -> impl Drop {
        struct Flush<'a>(&'a AtomicU32);
        impl Drop for Flush<'_> {
            fn drop(&mut self) {
                self.0.fetch_sub(1, Ordering::Relaxed);
            }
        }
        self.flushes.fetch_add(1, Ordering::Relaxed);
        Flush(&self.flushes)
    }

    /// Hooks stay for good, and run in the order in which they were added.
    pub fn add_flush_hook(&self, hook: FlushHook) {
        self.flush_hooks.lock().push(hook);
    }

    pub(crate) fn run_flush_hooks(&self, space: Handle) {
        // A hook may add another.
        (0..).map_while(|index| self.flush_hooks.lock().get(index).copied()).for_each(|hook| hook(space));
    }

    pub fn add_step_hook(&self, hook: StepHook) {
        self.step_hooks.lock().push(hook);
    }

    pub(crate) fn run_step_hooks(&self, space: Handle, dt: f32) {
        (0..).map_while(|index| self.step_hooks.lock().get(index).copied()).for_each(|hook| hook(space, dt));
    }
}

static EXECUTOR: Mutex<Option<Arc<Executor>>> = Mutex::new(None);

/// The threads that both dimensions share. The first call reads a setting, so make it outside the lock.
pub fn executor() -> Arc<Executor> {
    EXECUTOR.lock().get_or_insert_with(|| Arc::new(Executor::new(settings::threads()))).clone()
}

pub(crate) fn stop_threads() {
    EXECUTOR.lock().take();
}
