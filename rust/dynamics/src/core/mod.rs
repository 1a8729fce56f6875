//! What every other layer builds on: ids, settings, errors, the archive, and the traits of a dimension.

mod archive;
mod digest;
mod error;
mod ids;
mod joint_kernels;
mod matching;
mod mechanics;
mod settings;
pub(crate) mod trigonometry;
pub(crate) mod tuning;
mod twist;
mod wide;

pub(crate) use archive::{Archive, are_distinct, flip};
pub(crate) use digest::Digest;
pub use error::InputError;
pub(crate) use ids::PerBody;
pub use ids::{BodyId, JointId, Tag};
pub use joint_kernels::{Angle, Angles, JointKernels};
pub(crate) use matching::Origin;
pub use matching::{Matching, Mismatch};
pub use mechanics::{Deformable, Mechanics};
pub use settings::{Environment, Settings, SleepThresholds};
pub use twist::Twist;
pub use wide::{Anchors, Kernels, Masses, Twists, Wide, WideLinear};
pub(crate) use wide::{from_quad, to_quad};
