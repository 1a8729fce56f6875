//! Turns a refused call into one Godot error.

use std::collections::BTreeMap;
use std::fmt::Display;

use godot::builtin::{Variant, VariantType};
use godot::classes::{Engine, Node, Object};
use godot::global::{godot_error, type_string};
use godot::obj::{EngineEnum, Gd, InstanceId, Singleton};
use parking_lot::Mutex;

/// Why a call did nothing. Any error converts to it with `?`.
#[derive(Debug)]
pub struct Refusal(Box<str>);

pub type Outcome<T = ()> = Result<T, Refusal>;

impl Refusal {
    /// `cause` is a clause without a full stop, such as "the mass is not positive".
    #[cold]
    pub fn new(cause: impl Display) -> Self {
        Self(cause.to_string().into())
    }

    #[cold]
    pub fn wrong_type(wanted: VariantType, found: &Variant) -> Self {
        let [wanted, found] = [wanted, found.get_type()].map(|kind| type_string(kind.ord().into()));
        Self::new(format_args!("expected {wanted}, but got {found}"))
    }

    /// For an integer that is none of an enum's values.
    #[cold]
    pub fn unknown(what: &str, value: i32) -> Self {
        Self::new(format_args!("{value} is not a known {what}"))
    }
}

impl Display for Refusal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl<E: std::error::Error> From<E> for Refusal {
    #[cold]
    fn from(error: E) -> Self {
        Self::new(error)
    }
}

/// Logs that `call` was refused, naming the object with the instance id `owner` if there is one.
///
/// This can run scripts, so no server may be locked.
#[cold]
pub fn report(call: &str, owner: u64, refusal: Refusal) {
    let subject = describe(owner).map(|name| format!(" on {name}")).unwrap_or_default();
    let message = format!("{call}{subject}: {}.", refusal.0);
    if is_news(&message, Engine::singleton().get_physics_frames()) {
        godot_error!("{message}");
    }
}

/// Like [`report`], for something that works, but perhaps not as its user expects.
#[cold]
pub fn warn(topic: &str, owner: u64, cause: &str) {
    godot::global::godot_warn!("{topic} {}: {cause}.", describe(owner).unwrap_or_default());
}

fn describe(owner: u64) -> Option<String> {
    let object = Gd::<Object>::try_from_instance_id(InstanceId::try_from_i64(owner as i64)?).ok()?;
    Some(match object.try_cast::<Node>() {
        // Only the main thread may ask a node for its path.
        Ok(node) if godot::init::is_main_thread() && node.is_inside_tree() => {
            format!("\"{}\"", node.get_path())
        }
        Ok(node) => format!("{} \"{}\"", node.get_class(), node.get_name()),
        Err(object) => object.get_class().to_string(),
    })
}

/// An error is news again after this many ticks without it.
const QUIET_TICKS: u64 = 30;
/// Several equal errors in one tick are separate mistakes; any more come from a loop.
const MOST_PER_TICK: u32 = 8;

struct Streak {
    first_tick: u64,
    last_tick: u64,
    count: u32,
}

/// Whether to print a message: one that keeps coming is printed only in the tick when it began.
fn is_news(message: &str, tick: u64) -> bool {
    static STREAKS: Mutex<BTreeMap<String, Streak>> = Mutex::new(BTreeMap::new());
    static SWEPT_AT: Mutex<u64> = Mutex::new(0);

    let mut streaks = STREAKS.lock();
    if std::mem::replace(&mut *SWEPT_AT.lock(), tick) != tick {
        streaks.retain(|_, streak| tick <= streak.last_tick + QUIET_TICKS);
    }
    let streak =
        streaks.entry(message.into()).or_insert(Streak { first_tick: tick, last_tick: tick, count: 0 });
    streak.last_tick = tick;
    streak.count = streak.count.saturating_add(1);
    streak.first_tick == tick && streak.count <= MOST_PER_TICK
}
