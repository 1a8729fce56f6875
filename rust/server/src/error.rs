//! Why the server refused a call.

use impetus_dynamics::InputError;

use crate::Kind;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ServerError {
    #[error("the {wanted}'s RID is empty")]
    EmptyHandle { wanted: Kind },
    #[error("the {wanted} has been freed, or is not one of this server's")]
    UnknownHandle { wanted: Kind },
    #[error("the RID given for the {wanted} is of the wrong kind ({found})")]
    WrongKind { wanted: Kind, found: Kind },
    #[error("the space already has {0} bodies and areas, which is the limit")]
    SpaceFull(usize),
    #[error("the joint is not a {wanted}")]
    JointType { wanted: &'static str },
    #[error("a joint cannot join a body to itself")]
    JointToItself,
    #[error("the axis is zero")]
    ZeroAxis,
    #[error("{value} is not a known {what}")]
    Unknown { what: &'static str, value: i32 },
    #[error(transparent)]
    Input(#[from] InputError),
}
