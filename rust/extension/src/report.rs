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
pub struct ApiError(Box<str>);

pub type Result<T = (), E = ApiError> = std::result::Result<T, E>;

impl ApiError {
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
    pub fn unknown(what: &str, value: impl Display) -> Self {
        Self::new(format_args!("{value} is not a known {what}"))
    }
}

impl Display for ApiError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl<E: std::error::Error> From<E> for ApiError {
    #[cold]
    fn from(error: E) -> Self {
        Self::new(error)
    }
}

/// Logs that `call` was refused, naming the object with the instance id `owner` if there is one.
///
/// This can run scripts, so no server may be locked.
#[cold]
pub fn report(call: &str, owner: u64, error: ApiError) {
    let subject = describe(owner).map(|name| format!(" on {name}")).unwrap_or_default();
    let message = format!("{call}{subject}: {}.", error.0);
    if is_news(&message, call, &error.0) {
        godot_error!("{message}");
    }
}

/// Like [`report`], for something that works, but perhaps not as its user expects.
#[cold]
pub fn warn(topic: &str, owner: u64, cause: &str) {
    let message = format!("{topic} {}: {cause}.", describe(owner).unwrap_or_default());
    if is_news(&message, topic, cause) {
        godot::global::godot_warn!("{message}");
    }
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

/// A message is news again after this many ticks without it.
const QUIET_TICKS: u64 = 30;

/// How much of a streak is printed.
struct Allowance {
    ticks: u32,
    messages: u32,
}

/// Of one message. Several in one tick are separate mistakes; any more come from a loop.
const EQUAL: Allowance = Allowance { ticks: 1, messages: 8 };
/// Of messages that differ only in their numbers or their node, as when every new bullet has one fault.
const ALIKE: Allowance = Allowance { ticks: 8, messages: 64 };

#[derive(Default)]
struct Streak {
    last_tick: Option<u64>,
    ticks: u32,
    messages: u32,
}

impl Streak {
    fn admits(&mut self, tick: u64, allowance: Allowance) -> bool {
        self.ticks = self.ticks.saturating_add(u32::from(self.last_tick.replace(tick) != Some(tick)));
        self.messages = self.messages.saturating_add(1);
        self.ticks <= allowance.ticks && self.messages <= allowance.messages
    }
}

struct Streaks {
    swept_at: u64,
    equal: BTreeMap<String, Streak>,
    alike: BTreeMap<String, Streak>,
}

/// Whether to print a message: one that keeps coming is printed only when it begins.
fn is_news(message: &str, call: &str, cause: &str) -> bool {
    static STREAKS: Mutex<Streaks> =
        Mutex::new(Streaks { swept_at: 0, equal: BTreeMap::new(), alike: BTreeMap::new() });

    let tick = Engine::singleton().get_physics_frames();
    let Streaks { swept_at, equal, alike } = &mut *STREAKS.lock();
    if std::mem::replace(swept_at, tick) != tick {
        for streaks in [&mut *equal, &mut *alike] {
            streaks.retain(|_, streak| streak.last_tick.is_some_and(|last| tick <= last + QUIET_TICKS));
        }
    }
    let words = cause.split(' ').filter(|word| !word.contains(|letter: char| letter.is_ascii_digit()));
    let gist: String = [call].into_iter().chain(words).collect();
    // A repeat of one message uses up nothing of the allowance for others like it.
    equal.entry(message.into()).or_default().admits(tick, EQUAL)
        && alike.entry(gist).or_default().admits(tick, ALIKE)
}
