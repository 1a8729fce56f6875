//! What only the 3D server has.

mod bodies;
mod joints;
mod platforms;
mod queries;
mod shapes;
mod soft_bodies;
mod soft_meshes;

use super::Tables;

pub fn tables() -> Tables {
    Tables::merge([
        bodies::tables(),
        joints::tables(),
        queries::tables(),
        shapes::tables(),
        soft_bodies::tables(),
        soft_meshes::tables(),
    ])
}
