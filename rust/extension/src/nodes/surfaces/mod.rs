//! Materials and surfaces, on their way from resources and nodes to the engine.
//!
//! Shapes come and go and change their index, so a body's surfaces are handed over together, before the next step or
//! question.

mod lookup;
mod material;
mod node;

use std::collections::{BTreeMap, BTreeSet};

use godot::prelude::*;
use impetus_dynamics::{Material, Surface, Tag};
use impetus_server::Handle;

pub use self::material::ImpetusMaterial;
use super::per_dimension::per_dimension;
use super::scene::{OwnedShape, SceneDimension};
use super::support::{instance, reported};
use crate::report::Result;

/// A surface node, and how to read it.
#[derive(Clone, Copy)]
struct Source<D: SceneDimension> {
    node: InstanceId,
    /// `None` for a child of the body itself.
    holder: Option<InstanceId>,
    /// Given the face count of each of its shapes.
    read: fn(InstanceId, &[usize]) -> Surface<D>,
}

#[derive(Default)]
struct Pending<D: SceneDimension> {
    /// By body, then in the order of entry.
    sources: BTreeMap<u64, Vec<Source<D>>>,
    /// The handles of the bodies, and the ids of the materials, that have changed.
    bodies: BTreeSet<u64>,
    materials: BTreeSet<u64>,
}

per_dimension!(fn pending<D: SceneDimension>() -> Pending<D>);

/// Hands over all that has changed, for the bodies of a space at least.
pub fn publish<D: SceneDimension>(space: Handle) {
    let resurfaced: Vec<Tag> = match D::server_mut().space_mut(space) {
        Ok(space) => space.world_mut().take_resurfaced().collect(),
        Err(_) => Vec::new(),
    };
    let mut waiting = pending::<D>();
    let (mut bodies, materials) =
        (std::mem::take(&mut waiting.bodies), std::mem::take(&mut waiting.materials));
    bodies.extend(resurfaced.iter().map(|tag| tag.handle).filter(|body| waiting.sources.contains_key(body)));
    drop(waiting);

    for tag in resurfaced.into_iter().filter(|_| material::any_was_made()) {
        reported::<ImpetusMaterial, _>(None, "friction", adopt_own_material::<D>(tag));
    }
    for body in bodies {
        reported::<ImpetusMaterial, _>(None, "friction", publish_surfaces::<D>(Handle(body)));
    }
    for material in materials.into_iter().filter_map(ImpetusMaterial::with_id) {
        let result = replace_material::<D>(ImpetusMaterial::watched(&material));
        reported::<ImpetusMaterial, _>(Some(material.instance_id()), "friction", result);
    }
}

/// Godot tells the server a body's friction and bounce, but not whose they are. So its node is asked.
fn adopt_own_material<D: SceneDimension>(tag: Tag) -> Result {
    let body = Handle(tag.handle);
    let Ok((own, layer)) =
        D::server().body(body).map(|body| (body.own_material(), body.params().filter.layer))
    else {
        return Ok(());
    };
    let mut candidates = Vec::new();
    if let Some(node) = instance::<Object>(tag.instance) {
        candidates.extend(["physics_material_override", "physics_material"].map(|name| node.get(name)));
        if let Ok(mut tiles) = node.get("tile_set").try_to::<Gd<Object>>() {
            for index in 0..tiles.call("get_physics_layers_count", &[]).try_to::<i32>().unwrap_or(0) {
                if tiles.call("get_physics_layer_collision_layer", vslice![index]) == layer.to_variant() {
                    candidates.push(tiles.call("get_physics_layer_physics_material", vslice![index]));
                }
            }
        }
    }
    let materials = candidates.iter().filter_map(|candidate| candidate.try_to().ok());
    let mut materials = materials.map(|material| ImpetusMaterial::watched(&material));
    let named = materials.find(|material| (material.friction, material.bounce) == (own.friction, own.bounce));
    let material = named.unwrap_or(Material { rolling_resistance: 0.0, id: 0, ..own });
    Ok(D::server_mut().body_mut(body)?.set_own_material(material)?)
}

fn publish_surfaces<D: SceneDimension>(body: Handle) -> Result {
    let Ok(tag) = D::server().body(body).map(|body| body.tag()) else { return Ok(()) };
    let sources = pending::<D>().sources.get(&body.0).cloned().unwrap_or_default();
    let shapes = instance::<Node>(tag.instance).map(|node| D::shapes_of(&node)).unwrap_or_default();
    let mut by_holder = BTreeMap::<_, Vec<usize>>::new();
    for &OwnedShape { holder, index, .. } in &shapes {
        [holder, None].into_iter().for_each(|holder| by_holder.entry(holder).or_default().push(index));
    }

    let mut wanted = BTreeMap::new();
    for Source { node, holder, read } in sources {
        let indices = by_holder.get(&holder).map_or(&[][..], Vec::as_slice);
        let surface = read(node, &face_counts::<D>(body, indices));
        match holder {
            Some(_) => wanted.extend(indices.iter().map(|&index| (Some(index), surface.clone()))),
            None => wanted.extend([(None, surface)]),
        }
    }
    let mut server = D::server_mut();
    let mut body = server.body_mut(body)?;
    for shape in (0..body.collider().slots().len()).map(Some).chain([None]) {
        let is_left_over = body.surface(shape).is_some_and(|surface| surface.owner != 0);
        if let Some(surface) = wanted.remove(&shape).or(is_left_over.then(Surface::default)) {
            body.set_surface(shape, surface)?;
        }
    }
    Ok(())
}

fn face_counts<D: SceneDimension>(body: Handle, shapes: &[usize]) -> Vec<usize> {
    use impetus_geometry::Shape;
    let server = D::server();
    let slots = shapes.iter().filter_map(|&index| server.body(body).ok()?.slot(index).ok());
    slots.map(|slot| slot.shape().face_count()).collect()
}

fn replace_material<D: SceneDimension>(material: Material) -> Result {
    let mut server = D::server_mut();
    let bodies = server.objects().map(|object| server.world_of(object).body(object.id()));
    let users =
        Vec::from_iter(bodies.filter(|body| body.has_surfaces()).map(|body| Handle(body.tag().handle)));
    users.into_iter().try_for_each(|body| Ok(server.get_mut(body)?.replace_material(material)?))
}
