//! What the nodes' shells have in common: checked setters, warnings and errors.

use std::ops::RangeInclusive;

use godot::classes::Engine;
use godot::prelude::*;
use godot::private::{__GODOT_DOCS_REGISTRY, DocsItem, DocsShard, InherentImplDocs};
use godot::register::private::constant::{ConstantKind, ExportConstant, IntegerConstant};
use impetus_dynamics::InputError;

use crate::report::{Outcome, Refusal, report};

/// The largest number whose square is still finite.
const LARGE: f32 = 1e18;
pub const ANY: RangeInclusive<f32> = -LARGE..=LARGE;
pub const NOT_NEGATIVE: RangeInclusive<f32> = 0.0..=LARGE;
/// For a limit, which may be none.
pub const LIMIT: RangeInclusive<f32> = 0.0..=f32::INFINITY;
pub const WEIGHT: RangeInclusive<f32> = 0.0..=1.0;

/// The value of a call that worked. For one that did not, logs an error such as
/// `RadialImpulse3D.radius on "/root/Bomb": the value is not finite.`
pub fn reported<C: GodotClass, T>(owner: Option<InstanceId>, member: &str, outcome: Outcome<T>) -> Option<T> {
    let owner = owner.map_or(0, |id| id.to_i64() as u64);
    outcome.map_err(|refusal| report(&format!("{}.{member}", C::class_id()), owner, refusal)).ok()
}

/// Sets a number field of a node if the value is within a range, and then does what follows `=>`.
macro_rules! assign {
    ($node:ident.$field:ident = $value:expr, $range:expr $(=> $then:expr)?) => {{
        let (owner, outcome) = ($node.base().instance_id(), $crate::nodes::support::within($value, $range));
        let value = $crate::nodes::support::reported::<Self, _>(Some(owner), stringify!($field), outcome);
        if let Some(value) = value {
            $node.$field = value;
            $($then;)?
        }
    }};
}
pub(super) use assign;

pub fn within(value: f32, range: RangeInclusive<f32>) -> Outcome<f32> {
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
pub fn parent_as<P: Inherits<Node>>(node: &Node) -> Outcome<Gd<P>> {
    let parent = node.get_parent().and_then(|parent| parent.try_cast().ok());
    parent.ok_or_else(|| Refusal::new(format_args!("it only works as a child of a {}", P::class_id())))
}

/// The configuration warnings of a node, given each thing that may be wrong with it.
pub fn warnings(checks: impl IntoIterator<Item = Outcome>) -> PackedStringArray {
    let sentence = |refusal: Refusal| {
        let mut text = format!("{refusal}.");
        text[..1].make_ascii_uppercase();
        GString::from(&text)
    };
    checks.into_iter().filter_map(Result::err).map(sentence).collect()
}

/// Passes if a condition holds.
pub fn require(holds: bool, cause: &str) -> Outcome {
    if holds { Ok(()) } else { Err(Refusal::new(cause)) }
}

/// The live object with an instance id, as the engine stores it.
pub fn instance<T: GodotClass>(id: u64) -> Option<Gd<T>> {
    Gd::try_from_instance_id(InstanceId::try_from_i64(id as i64)?).ok()
}

/// A signal's connection to a method of a node, for as long as this lives.
pub struct Connection {
    source: InstanceId,
    signal: &'static str,
    callable: Callable,
}

impl Connection {
    pub fn new<C: GodotClass>(
        mut source: Gd<Node>,
        signal: &'static str,
        node: InstanceId,
        method: fn(Gd<C>),
    ) -> Self {
        let callable =
            Callable::from_fn(signal, move |_| Gd::try_from_instance_id(node).into_iter().for_each(method));
        source.connect(signal, &callable);
        Self { source: source.instance_id(), signal, callable }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let Ok(mut source) = Gd::<Node>::try_from_instance_id(self.source) {
            source.disconnect(self.signal, &self.callable);
        }
    }
}

/// Gives a class an enum whose values count from zero. Each is a name and its help.
pub fn register_enum<C: GodotClass>(name: &str, values: &[(&str, &str)]) {
    let enumerators = values.iter().enumerate().map(|(index, (value, _))| IntegerConstant::new(value, index));
    let kind = ConstantKind::Enum { name: name.into(), enumerators: enumerators.collect() };
    ExportConstant::new(C::class_id(), kind).register();

    let entry = |(index, (value, help)): (usize, &(&str, &str))| {
        format!("<constant name=\"{value}\" value=\"{index}\" enum=\"{name}\">{help}</constant>")
    };
    let constants_xml = values.iter().enumerate().map(entry).collect::<String>().leak();
    let help = DocsItem::InherentImpl(InherentImplDocs { constants_xml, ..InherentImplDocs::default() });
    if let Ok(mut pages) = __GODOT_DOCS_REGISTRY.lock() {
        pages.push(DocsShard::new::<C>(help));
    }
}
