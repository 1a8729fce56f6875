//! What the nodes' shells have in common: checked setters, warnings and errors.

use std::ops::RangeInclusive;

use godot::classes::Engine;
use godot::obj::WithBaseField;
use godot::prelude::*;
use impetus_dynamics::{InputError, MAX_MAGNITUDE};

use crate::report::{ApiError, Result, report};

pub const ANY: RangeInclusive<f32> = -MAX_MAGNITUDE..=MAX_MAGNITUDE;
pub const NOT_NEGATIVE: RangeInclusive<f32> = 0.0..=MAX_MAGNITUDE;
/// For a limit, which may be none.
pub const LIMIT: RangeInclusive<f32> = 0.0..=f32::INFINITY;
pub const WEIGHT: RangeInclusive<f32> = 0.0..=1.0;

/// The value of a call that worked. For one that did not, logs an error such as
/// `RadialImpulse3D.radius on "/root/Bomb": the value is not finite.`
pub fn reported<C: GodotClass, T>(owner: Option<InstanceId>, member: &str, result: Result<T>) -> Option<T> {
    let owner = owner.map_or(0, |id| id.to_i64() as u64);
    result.map_err(|error| report(&format!("{}.{member}", C::class_id()), owner, error)).ok()
}

/// What any object of ours can say of itself.
pub trait Shell: WithBaseField {
    /// Its instance id, as the engine stores it.
    fn owner_id(&self) -> u64 {
        self.base().instance_id().to_i64() as u64
    }

    /// Like [`reported`], for one of its own members.
    fn reported<T>(&self, member: &str, result: Result<T>) -> Option<T> {
        reported::<Self, _>(Some(self.base().instance_id()), member, result)
    }
}

impl<C: WithBaseField> Shell for C {}

/// Sets a number field of a node if the value is within a range, and then does what follows `=>`.
macro_rules! assign {
    ($node:ident.$field:ident = $value:expr, $range:expr $(=> $then:expr)?) => {{
        let result = $crate::nodes::support::within($value, $range);
        if let Some(value) = $crate::nodes::support::Shell::reported($node, stringify!($field), result) {
            $node.$field = value;
            $($then;)?
        }
    }};
}
pub(super) use assign;

pub fn within(value: f32, range: RangeInclusive<f32>) -> Result<f32> {
    Ok(InputError::check_range("the value", value, range)?)
}

/// Keeps the low 32 bits, as Godot's own layers do, so that `~2` and `-1` are masks too.
pub fn layer_bits(value: i64) -> i64 {
    (value as u32).into()
}

pub fn in_editor() -> bool {
    Engine::singleton().is_editor_hint()
}

/// The node's parent, which must be a `P`.
pub fn parent_as<P: Inherits<Node>>(node: &Node) -> Result<Gd<P>> {
    let parent = node.get_parent().and_then(|parent| parent.try_cast().ok());
    parent.ok_or_else(|| ApiError::new(format_args!("it only works as a child of a {}", P::class_id())))
}

/// The configuration warnings of a node, given each thing that may be wrong with it.
pub fn warnings(checks: impl IntoIterator<Item = Result>) -> PackedStringArray {
    let sentence = |error: ApiError| {
        let mut text = format!("{error}.");
        text[..1].make_ascii_uppercase();
        GString::from(&text)
    };
    checks.into_iter().filter_map(Result::err).map(sentence).collect()
}

/// Passes if a condition holds.
pub fn require(holds: bool, cause: &str) -> Result {
    if holds { Ok(()) } else { Err(ApiError::new(cause)) }
}

/// The live object with an instance id, as the engine stores it.
pub fn instance<T: GodotClass>(id: u64) -> Option<Gd<T>> {
    Gd::try_from_instance_id(InstanceId::try_from_i64(id as i64)?).ok()
}
