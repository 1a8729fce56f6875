//! Areas, characters and scenery: the nodes that tell the server where they are, and that no sync moves.

use godot::prelude::*;
use impetus_dynamics::{InputError, Mode, Tag};
use impetus_gameplay::record;
use impetus_geometry::{Linear, Transform};
use impetus_server::Handle;

use super::notes::{CHARACTER, Resolved};
use crate::bridge::Bridge;
use crate::nodes::impacts;
use crate::nodes::scene::{Footing, SceneDimension};
use crate::nodes::step_hooks::Memory;
use crate::nodes::support::instance;

/// Safe margins that a character is pressed into what it touched, which is enough to touch it again.
const PRESS_MARGINS: f32 = 4.0;

/// Seconds. Keeps the speed of that press finite while time is stopped.
const MIN_PRESS_TIME: f32 = 1e-4;

/// A kinematic body that has a node.
pub struct Steered {
    body: Handle,
    node: InstanceId,
}

/// Godot sends the moves of nodes to the server twice in a frame, which a game that steps several times in
/// one cannot wait for. This sends those of areas, soft and kinematic bodies, and returns the last.
pub fn send_moves<D: SceneDimension>(space: Handle) -> Vec<Steered> {
    if !godot::init::is_main_thread() {
        return Vec::new();
    }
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
pub fn place_nodes<D: SceneDimension>(changed: &[Handle], notes: &[Resolved]) {
    let mut characters: Vec<_> =
        notes.iter().filter(|note| note.subject == CHARACTER).map(|note| &note.memory).collect();
    let handle_of = |memory: &Memory| memory.bodies.first().map_or(0, |body| body.to_u64());
    characters.sort_by_key(|memory| handle_of(memory));

    let server = D::server();
    let place_of = |handle: Handle| {
        let body =
            server.get(handle).ok().filter(|body| !body.mode().is_rigid() && body.mode() != Mode::Soft)?;
        Some((body.tag(), *body.destination()))
    };
    let handles = changed.iter().copied().chain(characters.iter().map(|memory| Handle(handle_of(memory))));
    let mut places: Vec<(Tag, Transform<D>)> = handles.filter_map(place_of).collect();
    drop(server);
    places.sort_by_key(|(tag, _)| tag.handle);
    places.dedup_by_key(|(tag, _)| tag.handle);

    let in_tree = |tag: Tag| instance::<Node>(tag.instance).filter(|node| node.is_inside_tree());
    places.sort_by_cached_key(|&(tag, _)| {
        std::iter::successors(in_tree(tag), |node| node.get_parent()).count()
    });
    for (tag, place) in places {
        let Some(node) = in_tree(tag) else { continue };
        let memory = characters.binary_search_by_key(&tag.handle, |memory| handle_of(memory)).ok();
        if let Some(stance) = memory.and_then(|index| Stance::<D>::read(&characters[index].numbers)) {
            stance.restore(node.clone());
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

/// What a character's node knows, and the server does not.
struct Stance<D: SceneDimension> {
    /// Under a parent, the global one would not give it back to the bit.
    local: Transform<D>,
    velocity: D::Vector,
    footing: Footing<D>,
}

pub fn save_character<D: SceneDimension>(steered: &Steered) -> Option<Memory> {
    let mut character = Gd::<D::Character>::try_from_instance_id(steered.node).ok()?;
    let (footing, node) = (D::footing(&mut character), character.upcast::<Node>());
    let local = Transform::<D>::import_variant(&node.get("transform")).ok()?;
    let velocity = D::Vector::import_variant(&node.get("velocity")).ok()?;

    let mut numbers = Vec::new();
    record::put(&mut numbers, local.basis);
    let vectors =
        [local.origin, velocity, footing.platform_velocity, footing.floor_normal.unwrap_or_default()];
    vectors.iter().chain(&footing.normals).for_each(|&vector| record::put(&mut numbers, vector));
    Some(Memory { numbers, bodies: vec![steered.body.export()] })
}

impl<D: SceneDimension> Stance<D> {
    fn read(mut numbers: &[f32]) -> Option<Self> {
        let numbers = &mut numbers;
        let local = Transform { basis: record::take(numbers)?, origin: record::take(numbers)? };
        InputError::check_transform(&local).ok()?;
        let mut vectors = std::iter::from_fn(|| record::take::<D::Vector>(numbers));
        let (velocity, platform_velocity, floor) = (vectors.next()?, vectors.next()?, vectors.next()?);
        let floor_normal = (floor != D::Vector::ZERO).then_some(floor);
        Some(Self {
            local,
            velocity,
            footing: Footing { normals: vectors.collect(), floor_normal, platform_velocity },
        })
    }

    /// No setter reaches `is_on_floor` and its kin, on which the next `move_and_slide` depends. So the
    /// character makes tiny moves from its place: one that leaves everything, then one into what it touched.
    fn restore(self, node: Gd<Node>) {
        let Ok(mut character) = node.clone().try_cast::<D::Character>() else { return };
        let margin = f32::import_variant(&node.get("safe_margin")).unwrap_or_default();
        let in_tick = godot::classes::Engine::singleton().is_in_physics_frame();
        let delta =
            if in_tick { node.get_physics_process_delta_time() } else { node.get_process_delta_time() };
        let speed = PRESS_MARGINS * margin / (delta as f32).max(MIN_PRESS_TIME);
        let put = |velocity: D::Vector| {
            node.clone().set("transform", &self.local.export_variant());
            node.clone().set("velocity", &velocity.export_variant());
        };
        let act = |method: &str, velocity| {
            put(velocity);
            node.clone().call(method, &[]);
        };

        let (now, then) = (D::footing(&mut character), &self.footing);
        let is_same = (&now.normals, now.floor_normal, now.platform_velocity)
            == (&then.normals, then.floor_normal, then.platform_velocity);
        if !is_same {
            let up = D::Vector::import_variant(&node.get("up_direction")).unwrap_or_default();
            act("move_and_slide", up * speed);
            let away = then.normals.iter().fold(D::Vector::ZERO, |sum, &normal| sum + normal);
            if away != D::Vector::ZERO {
                act("move_and_slide", away.normalize_or_zero() * -speed);
            }
            if then.floor_normal.is_some() {
                act("apply_floor_snap", D::Vector::ZERO);
            }
        }
        put(self.velocity);
        impacts::set_footing(node.instance_id(), self.footing);
    }
}
