//! `PixelTileSolid2D`.

use godot::classes::TileMapLayer;
use godot::classes::notify::CanvasItemNotification as Notification;
use godot::prelude::*;

use super::palette::Palette;
use super::placement::upright;
use super::registry::{with_registry, world_of};
use crate::nodes::support::{Shell, in_editor, parent_as, require, warnings};

/// Makes the tiles of its parent, a `TileMapLayer`, solid for `PixelActor2D` nodes.
///
/// Each collision polygon of a tile acts as its bounding box, with its one-way flag. Changes to the layer
/// and to its tile set count at once, `set_cell()` included. The layer's `enabled` switches the tiles off.
/// Its `collision_enabled` does not, so clear that if no physics body needs the tiles.
#[derive(GodotClass)]
#[class(base = Node2D, init, tool)]
pub struct PixelTileSolid2D {
    /// The index of the tile set's physics layer that gives the boxes and their collision layer.
    #[export(range = (0.0, 31.0, 1.0, or_greater))]
    #[var(set)]
    physics_layer: i64,
    /// The world whose stage holds the tiles.
    world: Option<InstanceId>,
    base: Base<Node2D>,
}

#[godot_api]
impl INode2D for PixelTileSolid2D {
    fn on_notification(&mut self, what: Notification) {
        match what {
            Notification::ENTER_TREE | Notification::EXIT_TREE if in_editor() => {
                self.watch_in_editor(what == Notification::ENTER_TREE);
            }
            Notification::TRANSFORM_CHANGED if in_editor() => self.base_mut().update_configuration_warnings(),
            Notification::ENTER_TREE | Notification::WORLD_2D_CHANGED => self.enter(),
            Notification::EXIT_TREE => self.leave(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let layer = match parent_as::<TileMapLayer>(&self.base()) {
            Ok(layer) => layer,
            Err(error) => return warnings([Err(error)]),
        };
        let palette = Palette::new(layer.get_tile_set().as_ref(), self.physics_layer as i32);
        warnings([
            palette.and_then(|palette| palette.check_slopes(&layer)),
            upright(layer.get_global_transform()),
        ])
    }
}

#[godot_api]
impl PixelTileSolid2D {
    #[func]
    fn set_physics_layer(&mut self, index: i64) {
        let result = require((0..=i32::MAX.into()).contains(&index), "the index is negative or too large");
        if self.reported("physics_layer", result).is_some() {
            self.physics_layer = index;
            if self.world.is_some() {
                self.enter();
            }
            self.base_mut().update_configuration_warnings();
        }
    }
}

impl PixelTileSolid2D {
    fn enter(&mut self) {
        self.leave();
        if in_editor() {
            return;
        }
        let layer = self.reported("_enter_tree", parent_as(&self.base()));
        if let Some((layer, world)) = layer.zip(world_of(&self.base())) {
            self.world = Some(world);
            let (owner, index) = (self.owner_id(), self.physics_layer as i32);
            with_registry(|registry| {
                registry.stages.entry(world).or_default().tiles.add(owner, layer, index)
            });
        }
    }

    fn leave(&mut self) {
        if let Some(world) = self.world.take() {
            let owner = self.owner_id();
            with_registry(|registry| {
                registry.stages.entry(world).or_default().tiles.remove(owner);
                registry.drop_if_empty(world);
            });
        }
    }

    /// Keeps the configuration warnings in step with the layer and its tile set.
    fn watch_in_editor(&mut self, watch: bool) {
        self.base_mut().set_notify_transform(watch);
        let update = self.base().callable("update_configuration_warnings");
        if let Ok(mut layer) = parent_as::<TileMapLayer>(&self.base()) {
            if watch {
                layer.connect_flags("changed", &update, godot::classes::object::ConnectFlags::DEFERRED);
            } else {
                layer.disconnect("changed", &update);
            }
        }
    }
}
