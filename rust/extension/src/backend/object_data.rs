//! What Godot attaches to a body, an area or a soft body.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use godot::builtin::Variant;
use godot::classes::Object;
use godot::obj::{Gd, InstanceId};
use impetus_base::{CacheLine, prefetch_bytes};
use impetus_server::Handle;

use super::GodotDimension;
use crate::dispatch::{Callback, Held, ObjectPointer, OwnedObject};

/// What ties a body or an area to Godot. A flush shares it, so edits replace it rather than change it.
#[derive(Clone, Default)]
pub struct ObjectData {
    sync: Option<Callback>,
    /// The address of the object that it calls. It is only ever prefetched, so it may dangle.
    node: usize,
    /// With its user data, which is left out of the call when nil.
    pub integrate: Option<(Callback, Held<Variant>)>,
    /// An area's, for bodies and for areas.
    pub monitors: [Option<Callback>; 2],
    /// A node sets its sync callback once, as it is made. Any later one may be a script's.
    sync_changes: u8,
    state: OnceLock<Arc<OwnedObject>>,
    borrows_state: OnceLock<bool>,
    /// Those that a script gave to a body's shapes, by instance id. Nothing else may hold them.
    pub materials: BTreeMap<u64, Held<Variant>>,
    pub remarks: Remarks,
    /// A soft body's.
    pub drawn: Drawn,
}

/// Values that change nothing, in Godot's own engines either, and are only kept to be read back.
#[derive(Clone, Copy, Default)]
pub struct Remarks {
    pub user_flags: u32,
    pub depth_threshold: f32,
    /// Whether continuous collision was asked for by ray. The whole shape is swept regardless.
    pub sweeps_a_ray: bool,
}

/// What may be written to the node's vertex buffer. Godot's handler checks no bounds.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Drawn {
    /// Also after a mesh was refused, since the node then has a buffer that the body's old mesh does not fit.
    #[default]
    Nothing,
    Positions,
    PositionsAndNormals,
}

impl ObjectData {
    #[inline]
    pub fn listens(&self) -> bool {
        self.sync.is_some() || self.integrate.is_some()
    }

    /// Returns the callback that it replaces.
    pub fn replace_sync(&mut self, callback: Option<Callback>) -> Option<Callback> {
        self.sync_changes = self.sync_changes.saturating_add(1);
        self.borrows_state.take();
        let node = callback.as_ref().and_then(|callback| callback.callable().object_id());
        self.node = node.map_or(0, |id| ObjectPointer::from_instance_id(id.to_i64() as u64).address());
        std::mem::replace(&mut self.sync, callback)
    }

    /// Requests the node that a sync will write to.
    #[inline]
    pub fn prefetch_node(&self) {
        /// More gained nothing: the processor follows on by itself.
        const BYTES: usize = 512;
        prefetch_bytes(std::ptr::without_provenance::<CacheLine>(self.node), BYTES);
    }

    #[inline]
    pub fn sync(&self) -> Option<&Callback> {
        self.sync.as_ref()
    }

    /// For an object that was never freed. Godot stops its script languages before its physics, and dropping
    /// a lambda after that corrupts the heap.
    pub fn abandon_callbacks(&self) {
        std::mem::forget((self.sync.clone(), self.integrate.clone(), self.monitors.clone()));
        std::mem::forget(self.materials.clone());
    }

    pub fn state<D: GodotDimension>(&self, body: Handle) -> &OwnedObject {
        self.state.get_or_init(|| Arc::new(D::backend().classes().body_state.instantiate(body)))
    }

    /// Whether the sync callback is a rigid body node's, and no script will see the state that it gets.
    ///
    /// One state can then be lent to all such nodes. A state of its own costs a body some microseconds to
    /// make, and several cache misses in every tick.
    pub fn borrows_state<D: GodotDimension>(&self, body: Handle) -> bool {
        *self.borrows_state.get_or_init(|| {
            let owner = D::server()
                .get(body)
                .ok()
                .and_then(|body| InstanceId::try_from_i64(body.tag().instance as i64));
            let node = owner.and_then(|id| Gd::<Object>::try_from_instance_id(id).ok());
            self.sync_changes == 1
                && self.sync.as_ref().is_some_and(|sync| sync.callable().object_id() == owner)
                && node.is_some_and(|node| {
                    node.get_class().to_string().strip_prefix("RigidBody") == Some(D::SUFFIX)
                        && !node.has_method("_integrate_forces")
                })
        })
    }
}
