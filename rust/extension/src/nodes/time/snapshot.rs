//! `ImpetusSnapshot`.

use std::any::Any;
use std::sync::Arc;

use godot::prelude::*;
use impetus_dynamics::history::{Aspect, Difference};
use impetus_dynamics::{FormatError, Snapshot, axes_of_snapshot};
use impetus_geometry::{D2, D3};
use impetus_server::Handle;

use crate::bridge::Bridge;
use crate::nodes::scene::SceneDimension;
use crate::nodes::support::{instance, reported};
use crate::report::{ApiError, Result};

/// A snapshot of either dimension.
trait Contents: Any + Send + Sync {
    fn to_bytes(&self) -> Vec<u8>;
    fn is_exact(&self) -> bool;
    fn suffix(&self) -> &'static str;
    fn find_difference(&self, other: Option<Gd<ImpetusSnapshot>>) -> Result<VarDictionary>;
}

impl<D: SceneDimension> Contents for Snapshot<D> {
    fn to_bytes(&self) -> Vec<u8> {
        self.to_bytes()
    }

    fn is_exact(&self) -> bool {
        self.is_exact()
    }

    fn suffix(&self) -> &'static str {
        D::SUFFIX
    }

    fn find_difference(&self, other: Option<Gd<ImpetusSnapshot>>) -> Result<VarDictionary> {
        Ok(self.first_difference(&*ImpetusSnapshot::contents(other)?).map(describe).unwrap_or_default())
    }
}

fn describe<D: SceneDimension>(Difference { body, aspect }: Difference<D>) -> VarDictionary {
    let (what, [ours, theirs]) = match aspect {
        Aspect::Exists(both) => ("exists", both.map(Bridge::export_variant)),
        Aspect::Settings => ("settings", Default::default()),
        Aspect::Position(both) => ("position", both.map(Bridge::export_variant)),
        Aspect::Rotation(both) => ("rotation", both.map(Bridge::export_variant)),
        Aspect::LinearVelocity(both) => ("linear_velocity", both.map(Bridge::export_variant)),
        Aspect::AngularVelocity(both) => ("angular_velocity", both.map(Bridge::export_variant)),
        Aspect::Sleeping(both) => ("sleeping", both.map(Bridge::export_variant)),
        Aspect::Points => ("points", Default::default()),
    };
    // Bytes have only stand-ins for handles.
    let tag = body.filter(|tag| Handle(tag.handle).kind().is_some()).unwrap_or_default();
    let node = instance::<Object>(tag.instance).map(|node| node.to_variant()).unwrap_or_default();
    vdict! { "node" => &node, "rid" => Handle(tag.handle).export(), "what" => what, "ours" => &ours, "theirs" => &theirs }
}

/// One moment of a physics space, from `Impetus2D.space_save` or `Impetus3D.space_save`.
///
/// It never changes, and may be restored any number of times, also into another space or process that has
/// built the same scene in the same order.
///
/// ```gdscript
/// var saved := Impetus3D.space_save(space)
/// var bytes := saved.to_bytes()
/// Impetus3D.space_restore(space, ImpetusSnapshot.from_bytes(bytes))
/// ```
#[derive(GodotClass)]
#[class(base = RefCounted, no_init, tool)]
pub struct ImpetusSnapshot {
    contents: Arc<dyn Contents>,
}

#[godot_api]
impl ImpetusSnapshot {
    /// The snapshot for a file or a network. Later versions of Impetus still open it, but only the same
    /// version replays it bit for bit.
    #[func]
    fn to_bytes(&self) -> PackedByteArray {
        self.contents.to_bytes().into()
    }

    /// Reads what `to_bytes` wrote. Damaged or inconsistent bytes give an error and `null`.
    #[func]
    fn from_bytes(bytes: PackedByteArray) -> Option<Gd<Self>> {
        let bytes = bytes.as_slice();
        let read = if axes_of_snapshot(bytes) == Some(2) { Self::read::<D2> } else { Self::read::<D3> };
        reported::<Self, _>(None, "from_bytes", read(bytes).map_err(ApiError::from))
    }

    /// Whether it replays bit for bit. One read from the bytes of another version of Impetus does not: it
    /// has poses, velocities and sleep, but its contacts are found anew.
    #[func]
    fn is_exact(&self) -> bool {
        self.contents.is_exact()
    }

    /// Compares it with a snapshot of what should be the same moment, such as a peer's. Returns an empty
    /// dictionary if their bodies agree. Otherwise `node` and `rid` are this snapshot's first body that differs,
    /// `what` is one of `"exists"`, `"settings"`, `"position"`, `"rotation"`, `"linear_velocity"`,
    /// `"angular_velocity"`, `"sleeping"` and `"points"`, and `ours` and `theirs` are the two values.
    #[func]
    fn find_difference(&self, other: Option<Gd<Self>>) -> VarDictionary {
        reported::<Self, _>(None, "find_difference", self.contents.find_difference(other)).unwrap_or_default()
    }
}

impl ImpetusSnapshot {
    pub fn create<D: SceneDimension>(snapshot: impl Into<Arc<Snapshot<D>>>) -> Gd<Self> {
        Gd::from_object(Self { contents: snapshot.into() })
    }

    fn read<D: SceneDimension>(bytes: &[u8]) -> Result<Gd<Self>, FormatError> {
        Snapshot::<D>::from_bytes(bytes).map(Self::create::<D>)
    }

    pub fn contents<D: SceneDimension>(snapshot: Option<Gd<Self>>) -> Result<Arc<Snapshot<D>>> {
        let contents = snapshot.ok_or_else(|| ApiError::new("the snapshot is null"))?.bind().contents.clone();
        let found = contents.suffix();
        let contents: Arc<dyn Any + Send + Sync> = contents;
        contents
            .downcast()
            .map_err(|_| ApiError::new(format_args!("the snapshot is {found}, not {}", D::SUFFIX)))
    }
}
