//! What the pixel nodes do once a tick, and what a rollback needs of them.

use std::sync::atomic::{AtomicBool, Ordering};

use godot::classes::Engine;
use godot::prelude::*;
use impetus_gameplay::pixel::{Blocker, BoxKind};
use parking_lot::Mutex;

use super::carrying::Lift;
use super::following::catch_up_in;
use super::overlaps::announce;
use super::registry::with_registry;
use super::stage::Stage;
use crate::dispatch::class_registration::Key;
use crate::nodes::support::{in_editor, instance};

/// The worlds whose ticks are not Godot's, so that a replay hears all in the original's order.
static STEPPED_BY_HAND: Mutex<Vec<InstanceId>> = Mutex::new(Vec::new());

/// While it is set, the caller must call [`settle_tick`].
pub fn set_stepped_by_hand(world: InstanceId, by_hand: bool) {
    let mut worlds = STEPPED_BY_HAND.lock();
    worlds.retain(|&other| other != world);
    worlds.extend(by_hand.then_some(world));
}

/// For a node that has entered the tree.
pub fn start(node: &Node) {
    static HAS_STARTED: AtomicBool = AtomicBool::new(false);
    if !in_editor() && !HAS_STARTED.swap(true, Ordering::Relaxed) {
        let on_tick = |_: &[&Variant]| {
            with_registry(|registry| Vec::from_iter(registry.stages.keys().copied()))
                .into_iter()
                .filter(|world| !STEPPED_BY_HAND.lock().contains(world))
                .for_each(settle_tick);
        };
        node.get_tree().connect("physics_frame", &Callable::from_fn("Pixel nodes", on_tick));
    }
}

/// Catches up with what has been done to a `World2D`'s nodes without a move. A replay calls it after each tick.
pub fn settle_tick(world: InstanceId) {
    catch_up_in(world);
    // No frame passes in a replay, so only this tells that a rider is free to be carried again.
    if STEPPED_BY_HAND.lock().contains(&world) {
        with_registry(|registry| registry.stages.get_mut(&world).map(Stage::forget_carriers));
    }
    announce(
        with_registry(|registry| registry.scene(world).map(|mut scene| scene.survey())).unwrap_or_default(),
    );
}

/// What the pixel nodes of a world know besides their properties.
pub struct Moment {
    world: InstanceId,
    frame: u64,
    /// By owner.
    actors: Vec<(u64, Option<Blocker>, Lift)>,
    overlaps: Vec<(u64, Vec<u64>)>,
}

pub fn save_moment(world: InstanceId) -> Moment {
    catch_up_in(world);
    let frame = Engine::singleton().get_physics_frames();
    let mut moment = Moment { world, frame, actors: Vec::new(), overlaps: Vec::new() };
    with_registry(|registry| {
        let scene = registry.scene(world)?;
        let records = scene.stage.members[0].values().filter_map(|key| scene.records.get(key));
        moment.actors.extend(
            records.filter(|it| it.role == BoxKind::Actor).map(|it| (it.owner(), it.last_collider, it.lift)),
        );
        let overlaps = scene.stage.watch.overlaps().iter();
        moment.overlaps.extend(overlaps.map(|(&id, others)| (scene.stage.level.owner(id), others.to_vec())));
        Some(())
    });
    moment
}

/// Once the nodes are back in their places. It emits nothing, and pushes and carries nobody.
pub fn restore_moment(moment: &Moment) {
    let elapsed = Engine::singleton().get_physics_frames().saturating_sub(moment.frame);
    let key_of = |owner: u64| instance::<Object>(owner).map(|node| Key::of(&node));
    with_registry(|registry| {
        let scene = registry.scene(moment.world)?;
        let (stage, records) = (scene.stage, scene.records);
        for &(owner, last_collider, lift) in &moment.actors {
            if let Some(record) = key_of(owner).and_then(|key| records.get_mut(&key)) {
                (record.last_collider, record.lift) =
                    (last_collider, Lift { frame: lift.frame + elapsed, ..lift });
            }
        }
        stage.forget_carriers();
        Vec::from_iter(stage.watch.overlaps().keys().copied())
            .into_iter()
            .for_each(|id| stage.watch.replace(id, &[]));
        for (owner, others) in &moment.overlaps {
            let seat = key_of(*owner).and_then(|key| records.get(&key)?.seat.as_ref());
            seat.filter(|seat| seat.world == moment.world)
                .into_iter()
                .for_each(|seat| stage.watch.replace(seat.id, others));
        }
        // Any follower whose node has been moved is now among the laggards.
        stage.refresh(records, scene.warnings, true, |kind, _| kind == BoxKind::Solid);
        for key in std::mem::take(&mut stage.laggards).into_values() {
            if let Some(record) = records.get_mut(&key) {
                record.cast_anchor();
                stage.note_move(key, record);
            }
        }
        stage.tiles.cast_anchors();
        Some(())
    });
}
