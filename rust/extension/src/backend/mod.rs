//! All the state of one dimension's server. It lives outside any Godot object, so calls can re-enter.

mod dimension;
mod object_data;
mod shapes;
mod space_data;
mod synced;

use std::marker::PhantomData;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use godot::builtin::Variant;
use impetus_base::Executor;
use impetus_server::{Handle, Host, Server, Shapes};
use parking_lot::{Mutex, RwLock, RwLockReadGuard, RwLockWriteGuard};

pub use self::dimension::GodotDimension;
pub use self::object_data::{Drawn, ObjectData, Remarks};
pub use self::shapes::{ShapeSource, ShapeType};
pub use self::space_data::SpaceData;
pub use self::synced::Synced;
use crate::dispatch::{Class, Exclusions, FloatMode, Locked, OwnedObject};
use crate::settings;

/// What Godot attaches to the server's shapes, objects and spaces.
pub struct Godot<D>(PhantomData<D>);

impl<D: GodotDimension> Host for Godot<D> {
    type Shape = ShapeSource<D>;
    type Object = Option<Arc<ObjectData>>;
    type Space = SpaceData<D>;
}

pub type GodotServer<D> = Server<D, Godot<D>>;

pub struct Classes {
    pub server: Class,
    pub body_state: Class,
    pub space_state: Class,
}

impl Classes {
    pub fn all(&self) -> [&Class; 3] {
        [&self.server, &self.body_state, &self.space_state]
    }
}

/// What the nodes do around the step of each space. No lock is held meanwhile.
pub struct SpaceHooks {
    pub before_step: fn(space: Handle, dt: f32),
    /// Once the bodies have synced and the areas have reported.
    pub after_sync: fn(space: Handle),
}

pub struct Backend<D: GodotDimension> {
    /// These come from the layers above, through [`Self::install`].
    installed: OnceLock<(Classes, SpaceHooks)>,
    pub exclusions: Exclusions,
    pub shapes: Arc<Shapes<D, ShapeSource<D>>>,
    server: RwLock<GodotServer<D>>,
    edits: AtomicU64,
    selected: AtomicBool,
    paused: AtomicBool,
    flushes: AtomicU32,
    /// The direct state lent to nodes that cannot keep it.
    pub(crate) lent_state: Mutex<Option<Arc<OwnedObject>>>,
}

impl<D: GodotDimension> Default for Backend<D> {
    fn default() -> Self {
        let shapes = Arc::<Shapes<_, _>>::default();
        Self {
            installed: OnceLock::new(),
            exclusions: Exclusions::default(),
            server: RwLock::new(Server::new(shapes.clone())),
            shapes,
            edits: 0.into(),
            selected: false.into(),
            paused: false.into(),
            flushes: 0.into(),
            lent_state: Mutex::default(),
        }
    }
}

impl<D: GodotDimension> Backend<D> {
    /// Only the first call counts: a library that Godot loads again may have stayed in memory.
    pub fn install(&self, classes: Classes, hooks: SpaceHooks) {
        self.installed.get_or_init(|| (classes, hooks));
    }

    fn installed(&self) -> &(Classes, SpaceHooks) {
        self.installed.get().expect("they are installed as the library loads")
    }

    pub fn classes(&self) -> &Classes {
        &self.installed().0
    }

    pub fn hooks(&self) -> &SpaceHooks {
        &self.installed().1
    }

    #[inline]
    pub(crate) fn read(&self) -> Locked<RwLockReadGuard<'_, GodotServer<D>>> {
        Locked::new(self.server.read())
    }

    #[inline]
    pub(crate) fn write(&self) -> Locked<RwLockWriteGuard<'_, GodotServer<D>>> {
        let server = Locked::new(self.server.write());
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
        let (pointer, server) = self.classes().server.instantiate_for_godot();
        self.exclusions.open(&self.classes().server, pointer, &self.classes().space_state);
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

    /// Whether the server is running callbacks or hooks.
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
}

static EXECUTOR: Mutex<Option<Arc<Executor>>> = Mutex::new(None);

/// The threads that both dimensions share. The first call reads a setting, so make it outside the lock.
pub fn executor() -> Arc<Executor> {
    let _inherited = FloatMode::standard();
    EXECUTOR.lock().get_or_insert_with(|| Arc::new(Executor::new(settings::threads()))).clone()
}

pub(crate) fn stop_threads() {
    EXECUTOR.lock().take();
}
