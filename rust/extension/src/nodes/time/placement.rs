//! Areas, characters and scenery: the nodes that tell the server where they are, and that no sync moves.

use godot::prelude::*;
use impetus_base::FastMap;
use impetus_dynamics::{Mode, Tag};
use impetus_geometry::{D2, D3, WorldTransform};
use impetus_server::Handle;

use super::stance::{CharacterDimension, Stance};
use crate::bridge::{Bridge, BridgeTransform};
use crate::nodes::scene::SceneDimension;
use crate::nodes::support::instance;
use crate::nodes::surfaces;

/// A kinematic body that has a node.
pub struct Steered {
    pub body: Handle,
    pub node: InstanceId,
}

/// Godot sends the moves of nodes to the server twice in a frame, which a game that steps several times in
/// one cannot wait for. This sends those of areas, soft and kinematic bodies, and returns the last. Edits of
/// surfaces wait likewise.
pub fn send_moves<D: SceneDimension>(space: Handle) -> Vec<Steered> {
    if !godot::init::is_main_thread() {
        return Vec::new();
    }
    surfaces::publish::<D>(space);
    let tags: Vec<(Mode, Tag)> = D::server_mut().space_mut(space).map_or(Vec::new(), |space| {
        let ids = space.world_mut().steered_bodies();
        ids.into_iter().map(|id| space.world().body(id)).map(|body| (body.mode(), body.tag())).collect()
    });
    let send = |(mode, tag): (Mode, Tag)| {
        let mut node = instance::<D::Spatial>(tag.instance)?;
        D::flush_transform(&mut node);
        (mode == Mode::Kinematic).then(|| Steered { body: Handle(tag.handle), node: node.instance_id() })
    };
    tags.into_iter().filter_map(send).collect()
}

/// Moves nodes to where the server has their bodies. Rigid ones must have been synced, as they may be parents.
pub fn place_nodes<D: CharacterDimension>(changed: &[Handle], mut stances: FastMap<Handle, Stance<D>>) {
    let server = D::server();
    let place_of = |handle: Handle| {
        let body =
            server.get(handle).ok().filter(|body| !body.mode().is_rigid() && body.mode() != Mode::Soft)?;
        Some((body.tag(), *body.destination()))
    };
    let handles = changed.iter().copied().chain(stances.keys().copied());
    let mut places: Vec<(Tag, WorldTransform<D>)> = handles.filter_map(place_of).collect();
    drop(server);
    places.sort_by_key(|(tag, _)| tag.handle);
    places.dedup_by_key(|(tag, _)| tag.handle);

    let in_tree = |tag: Tag| instance::<Node>(tag.instance).filter(|node| node.is_inside_tree());
    places.sort_by_cached_key(|&(tag, _)| {
        std::iter::successors(in_tree(tag), |node| node.get_parent()).count()
    });
    for (tag, place) in places {
        let Some(node) = in_tree(tag) else { continue };
        if let (Some(stance), Ok(mut character)) =
            (stances.remove(&Handle(tag.handle)), node.clone().try_cast())
        {
            stance.restore(&mut character);
        }
        // A child that has come along with its parent must keep its local transform to the bit.
        if let Ok(mut spatial) = node.clone().try_cast::<D::Spatial>() {
            if D::global_transform(&spatial) != place {
                node.clone().set("global_transform", &place.export_variant());
            }
            D::flush_transform(&mut spatial);
        }
    }
}

/// Unlike `==`, it tells the two zeros apart.
pub fn same_bits<D: BridgeTransform>(a: D::GodotTransform, b: D::GodotTransform) -> bool {
    bytemuck::bytes_of(&D::columns(a)) == bytemuck::bytes_of(&D::columns(b))
}

/// A node's local transform. Godot also keeps its parts, and turning either into the other loses bits.
#[derive(Clone, PartialEq)]
pub enum Placement {
    None,
    Flat { transform: Transform2D, rotation: f32, scale: Vector2, skew: f32 },
    Spatial { transform: Transform3D, rotation: Vector3, scale: Vector3 },
}

impl Placement {
    pub fn of(node: &Gd<Node>) -> Self {
        match node.clone().try_cast::<Node3D>().map_err(Gd::try_cast::<Node2D>) {
            Ok(node) => Self::Spatial {
                transform: node.get_transform(),
                rotation: node.get_rotation(),
                scale: node.get_scale(),
            },
            Err(Ok(node)) => {
                let (transform, rotation) = (node.get_transform(), node.get_rotation());
                Self::Flat { transform, rotation, scale: node.get_scale(), skew: node.get_skew() }
            }
            Err(Err(_)) => Self::None,
        }
    }

    /// The parts come first. If they do not give the transform, they were taken from it.
    pub fn apply(&self, node: &mut Gd<Node>) {
        if Self::of(node) == *self {
            return;
        }
        match *self {
            Self::None => {}
            Self::Flat { transform, rotation, scale, skew } => {
                let mut node = node.clone().cast::<Node2D>();
                // A Node2D whose cached transform is stale tells the server of no move.
                node.is_inside_tree().then(|| node.get_global_transform());
                node.set_rotation(rotation);
                node.set_scale(scale);
                node.set_skew(skew);
                node.set_position(transform.origin);
                if !same_bits::<D2>(node.get_transform(), transform) {
                    node.set_transform(transform);
                }
            }
            Self::Spatial { transform, rotation, scale } => {
                let mut node = node.clone().cast::<Node3D>();
                node.set_rotation(rotation);
                node.set_scale(scale);
                node.set_position(transform.origin);
                if !same_bits::<D3>(node.get_transform(), transform) {
                    node.set_transform(transform);
                }
            }
        }
    }
}
