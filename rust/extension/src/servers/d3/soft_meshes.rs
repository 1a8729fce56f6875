//! The meshes of soft bodies: reading one from the rendering server, and writing the points back.

use glam::Vec3;
use godot::builtin::{PackedInt32Array, PackedVector3Array, Rid, VariantType};
use godot::classes::rendering_server::{ArrayType, PrimitiveType};
use godot::classes::{PhysicsServer3DRenderingServerHandler, RenderingServer};
use godot::obj::{EngineEnum, Gd, Singleton};
use impetus_dynamics::SoftMesh;
use impetus_geometry::D3;
use impetus_server::Handle;

use super::soft_bodies::{checked, edit, read};
use crate::backend::{Drawn, GodotDimension};
use crate::bridge::Bridge;
use crate::dispatch::methods;
use crate::report::{ApiError, Result};
use crate::servers::{Tables, edit_data};

pub fn tables() -> Tables {
    let server = methods![
        "soft_body_set_mesh" => set_mesh,
        "soft_body_update_rendering_server" => update_rendering_server,
    ];
    Tables { server, ..Tables::default() }
}

fn set_mesh(body: Handle, mesh: Handle) -> Result {
    let draw = |drawn| edit_data::<D3, _>(checked(body)?, |host| host.drawn = drawn);
    draw(Drawn::Nothing)?;
    let (mesh, drawn) = if mesh.is_none() { Default::default() } else { first_surface(mesh.export())? };
    edit(body, |soft| soft.set_mesh(mesh))?;
    draw(drawn)
}

fn first_surface(mesh: Rid) -> Result<(SoftMesh, Drawn)> {
    let mut renderer = RenderingServer::singleton();
    if renderer.mesh_get_surface_count(mesh) == 0 {
        return Err(ApiError::new("the mesh has no surface"));
    }
    let primitive = renderer.mesh_get_surface(mesh, 0).get("primitive").and_then(|kind| kind.try_to().ok());
    if primitive != Some(PrimitiveType::TRIANGLES.ord()) {
        return Err(ApiError::new("the mesh's first surface is not made of triangles"));
    }
    let arrays = renderer.mesh_surface_get_arrays(mesh, 0);
    let array = |kind: ArrayType| arrays.get(kind.ord() as usize).unwrap_or_default();
    let vertices = array(ArrayType::VERTEX).try_to::<PackedVector3Array>();
    let vertices = vertices.map_err(|_| ApiError::new("the mesh has no 3D vertices"))?;
    let vertices: Vec<Vec3> = vertices.as_slice().iter().copied().map(Bridge::import).collect();
    let indices =
        array(ArrayType::INDEX).try_to::<PackedInt32Array>().ok().filter(|indices| !indices.is_empty());
    let has_normals = array(ArrayType::NORMAL).get_type() != VariantType::NIL;
    let drawn = if has_normals { Drawn::PositionsAndNormals } else { Drawn::Positions };
    Ok((SoftMesh::new(&vertices, indices.as_ref().map(PackedInt32Array::as_slice))?, drawn))
}

fn update_rendering_server(
    body: Handle,
    handler: Option<Gd<PhysicsServer3DRenderingServerHandler>>,
) -> Result {
    let mut handler = handler.ok_or_else(|| ApiError::new("the handler is null"))?;
    let drawn = D3::server().object(checked(body)?)?.host.as_ref().map(|host| host.drawn).unwrap_or_default();
    if drawn == Drawn::Nothing {
        return Ok(());
    }
    // Copied out, because the handler may be a script's.
    let (surface, bounds) = read(body, |soft| (soft.surface().collect::<Vec<_>>(), soft.bounds()))?;
    for (vertex, (position, normal)) in (0..).zip(surface) {
        handler.set_vertex(vertex, position.export());
        if drawn == Drawn::PositionsAndNormals {
            handler.set_normal(vertex, normal.export());
        }
    }
    handler.set_aabb(bounds.export());
    Ok(())
}
