//! What only the 2D server has.

mod bodies;
mod collide;
mod joints;
pub(super) mod platforms;
mod queries;

use super::Tables;

pub fn tables() -> Tables {
    Tables::merge([bodies::tables(), joints::tables(), collide::tables(), queries::tables()])
}
