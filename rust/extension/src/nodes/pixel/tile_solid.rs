//! `PixelTileSolid2D`.

use godot::classes::TileMapLayer;
use godot::classes::notify::CanvasItemNotification as Notification;
use godot::prelude::*;
use impetus_gameplay::pixel::{Obstacle, Point, Rect};

use super::drawing::{SOLID_COLOUR, draw_figure, draw_globally};
use super::following::catch_up_in;
use super::overlaps::announce;
use super::palette::Palette;
use super::placement::{pixel, upright};
use super::registry::{with_registry, world_of};
use super::ticks;
use super::tiles::TileSettings;
use crate::dispatch::class_registration::Key;
use crate::nodes::outlines::is_outlined;
use crate::nodes::support::{Shell, in_editor, parent_as, require, warnings};

/// Makes the tiles of its parent, a `TileMapLayer`, solid for `PixelActor2D` nodes.
///
/// Each collision polygon of a tile acts as its bounding box, or with `slopes` as itself, with its one-way
/// flag. Changes to the layer
/// and to its tile set count at once, `set_cell()` included. The layer's `enabled` switches the tiles off.
/// Its `collision_enabled` does not, so clear that if no physics body needs the tiles.
///
/// ```gdscript
/// var tiles := PixelTileSolid2D.new()
/// tiles.slopes = true
/// $TileMapLayer.add_child(tiles)
/// ```
///
/// Only square tiles work, and changes made in `_tile_data_runtime_update()` are not seen. A cell's flips
/// count, and the corners of a slope are rounded to pixels.
#[derive(GodotClass)]
#[class(base = Node2D, init, tool)]
pub struct PixelTileSolid2D {
    /// The index of the tile set's physics layer that gives the boxes and their collision layer.
    #[export(range = (0.0, 31.0, 1.0, or_greater))]
    #[var(set)]
    physics_layer: i64,
    /// Whether sloped polygons are slopes. If not, they are boxes.
    #[export]
    #[var(set)]
    slopes: bool,
    /// Whether the tiles push and carry actors when the layer or a parent of it is moved, as by a tween.
    #[export]
    #[var(set)]
    follow_position: bool,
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
            Notification::TRANSFORM_CHANGED => {
                let (world, reentry) = (self.world, self.base_mut());
                // No further notice comes until the transform has been read.
                reentry.get_global_transform();
                world.into_iter().for_each(catch_up_in);
            }
            // Cells change without a signal.
            Notification::INTERNAL_PROCESS => self.base_mut().queue_redraw(),
            Notification::DRAW => _ = self.draw_tiles(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let layer = match parent_as::<TileMapLayer>(&self.base()) {
            Ok(layer) => layer,
            Err(error) => return warnings([Err(error)]),
        };
        let palette = Palette::new(layer.get_tile_set().as_ref(), self.physics_layer as i32, self.slopes);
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
            self.apply_settings();
        }
    }

    #[func]
    fn set_slopes(&mut self, slopes: bool) {
        self.slopes = slopes;
        self.apply_settings();
    }

    #[func]
    fn set_follow_position(&mut self, follows: bool) {
        self.follow_position = follows;
        self.apply_settings();
    }
}

impl PixelTileSolid2D {
    fn apply_settings(&mut self) {
        if self.world.is_some() {
            self.enter();
        }
        self.base_mut().update_configuration_warnings();
    }

    fn enter(&mut self) {
        if self.world != world_of(&self.base()) {
            self.leave();
        }
        if in_editor() {
            return;
        }
        let layer = self.reported("_enter_tree", parent_as(&self.base()));
        if let Some((layer, world)) = layer.zip(world_of(&self.base())) {
            self.world = Some(world);
            let (mut node, follows) = (self.base().clone(), self.follow_position);
            let settings =
                TileSettings { physics_layer: self.physics_layer as i32, slopes: self.slopes, follows };
            with_registry(|registry| {
                registry.stages.entry(world).or_default().tiles.put(&node, layer, settings)
            });
            let is_shown = is_outlined(&node);
            node.set_process_internal(is_shown);
            node.set_notify_transform(follows);
            node.get_global_transform();
            ticks::start(&node);
        }
    }

    fn leave(&mut self) {
        if let Some(world) = self.world.take() {
            let owner = self.owner_id();
            let events = with_registry(|registry| {
                let mut scene = registry.scene(world)?;
                scene.stage.tiles.remove(owner);
                let events = scene.part(owner, None);
                registry.drop_if_empty(world);
                Some(events)
            });
            let _reentry = self.base_mut();
            announce(events.unwrap_or_default());
        }
    }

    /// Those that are in view.
    fn draw_tiles(&mut self) -> Option<()> {
        let (world, node) = (self.world?, self.base().clone());
        let canvas =
            Some(node.get_canvas_transform()).filter(|it| is_outlined(&node) && it.determinant() != 0.0)?;
        let view = canvas.affine_inverse() * node.get_viewport_rect();
        let area = Rect { min: pixel(view.position).ok()?, max: pixel(view.end()).ok()? }.grown(Point::ONE);
        let mut tiles = Vec::<Obstacle>::new();
        with_registry(|registry| {
            let scene = registry.scene(world)?;
            scene
                .stage
                .tiles
                .visit(Key::of(&node), area, scene.warnings, &mut |tile| tiles.push(tile.clone()))
                .ok()
        });
        draw_globally(&mut self.base_mut(), |node| {
            tiles.iter().for_each(|tile| draw_figure(node, &tile.figure, tile.one_way, SOLID_COLOUR));
        });
        Some(())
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
