//! The virtuals of Godot's physics servers and direct states, a file for each subject.
//!
//! Each file lists its functions in a `tables` function. What only one dimension has is under [`d2`] and
//! [`d3`].

pub mod d2;
pub mod d3;

mod area_parameters;
mod areas;
mod bodies;
mod body_parameters;
mod body_state;
mod callbacks;
mod contacts;
mod forces;
mod joints;
mod life_cycle;
mod motion;
mod objects;
pub mod puppet;
mod queries;
mod shapes;
mod spaces;
mod sync;

pub use self::bodies::BODY_MODES;
pub use areas::call_monitor;
pub use callbacks::edit_data;
use impetus_server::{Handle, Kind};
pub use life_cycle::{flush_space, show_restored, step_space};
pub use motion::{Collision, FLOOR_LEEWAY, MotionCall};
pub use queries::with_queries;
#[cfg(feature = "test-hooks")]
pub use spaces::{space_get_contact_count, space_get_contacts};

use crate::backend::{Classes, GodotDimension};
use crate::dispatch::{Class, Method};
use crate::report::{ApiError, Result, report};

fn subjects<D: GodotDimension>(particular: Tables) -> Vec<Tables> {
    vec![
        area_parameters::tables::<D>(),
        areas::tables::<D>(),
        bodies::tables::<D>(),
        body_parameters::tables::<D>(),
        body_state::tables::<D>(),
        contacts::tables::<D>(),
        forces::tables::<D>(),
        joints::tables::<D>(),
        life_cycle::tables::<D>(),
        objects::tables::<D>(),
        shapes::tables::<D>(),
        spaces::tables::<D>(),
        callbacks::tables::<D>(),
        particular,
    ]
}

/// Methods for each of the three classes of a dimension.
#[derive(Default)]
pub struct Tables {
    pub server: Vec<Method>,
    /// These get the body's handle as their first argument.
    pub body_state: Vec<Method>,
    /// These get the space's handle as their first argument.
    pub space_state: Vec<Method>,
}

impl Tables {
    fn merge(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Self::default();
        for part in parts {
            all.server.extend(part.server);
            all.body_state.extend(part.body_state);
            all.space_state.extend(part.space_state);
        }
        all
    }
}

/// `particular` is [`d2::tables`] or [`d3::tables`].
pub fn classes<D: GodotDimension>(particular: Tables) -> Classes {
    let class = |stem: &str, methods| {
        let stem = format!("{stem}{}", D::SUFFIX);
        Class::new(&format!("Impetus{stem}"), &format!("{stem}Extension"), methods, report_about::<D>)
    };
    let Tables { server, body_state, space_state } = Tables::merge(subjects::<D>(particular));
    Classes {
        server: class("PhysicsServer", server),
        body_state: class("PhysicsDirectBodyState", body_state).with_receiver(),
        space_state: class("PhysicsDirectSpaceState", space_state).with_receiver(),
    }
}

/// Logs that `call` was refused, naming the node that owns `subject`. No server may be locked.
#[cold]
pub fn report_about<D: GodotDimension>(call: &str, subject: Handle, error: ApiError) {
    // A thread that loads shapes must not wait for the server.
    let owner = match subject.kind() {
        Some(Kind::Body | Kind::Area | Kind::SoftBody) => {
            D::server().get(subject).map_or(0, |body| body.tag().instance)
        }
        _ => 0,
    };
    report(call, owner, error);
}

fn index(index: i32) -> Result<usize> {
    usize::try_from(index).map_err(|_| ApiError::new(format_args!("the index {index} is negative")))
}

/// The value that Godot's enum gives the number `ordinal`.
fn choose<T: Copy>(what: &str, values: &[T], ordinal: i32) -> Result<T> {
    values.get(ordinal as usize).copied().ok_or_else(|| ApiError::unknown(what, ordinal))
}

/// The inverse of [`choose`].
fn ordinal_of<T: PartialEq>(values: &[T], value: T) -> i32 {
    values.iter().position(|listed| *listed == value).map_or(0, |ordinal| ordinal as i32)
}
