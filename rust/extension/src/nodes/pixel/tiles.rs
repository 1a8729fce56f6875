//! Tile maps as terrain.
//!
//! `set_cell()` gives no signal, so cells are read from the layer at each call. Only the tile set's boxes are
//! kept, until it changes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use godot::classes::TileMapLayer;
use godot::prelude::*;
use impetus_gameplay::pixel::{Blocker, Point, Rect, SolidRect, Terrain};

use super::palette::{Palette, slope_at};
use super::placement::{pixel, point, rect, upright, vector};
use super::registry::Warnings;
use crate::dispatch::Held;

/// A query of more cells is first cut down to the layer's used rectangle, which after an edit takes a pass
/// over the whole layer.
const FEW_CELLS: i64 = 1 << 10;
/// A query of more cells than this goes through the list of used cells instead.
const MANY_CELLS: i64 = 1 << 16;

/// Notes whether an object has emitted `changed`.
struct ChangeListener {
    object: InstanceId,
    callable: Held<Variant>,
    has_changed: Arc<AtomicBool>,
}

impl ChangeListener {
    fn new(mut object: Gd<Object>) -> Self {
        let has_changed = Arc::new(AtomicBool::new(true));
        let flag = has_changed.clone();
        let callable =
            Callable::from_sync_fn("PixelTileSolid2D", move |_| flag.store(true, Ordering::Relaxed));
        object.connect("changed", &callable);
        Self { object: object.instance_id(), callable: Held(callable.to_variant()), has_changed }
    }

    /// True at first, and after each change.
    fn take(&self) -> bool {
        self.has_changed.swap(false, Ordering::Relaxed)
    }
}

impl Drop for ChangeListener {
    fn drop(&mut self) {
        if let Ok(mut object) = Gd::<Object>::try_from_instance_id(self.object) {
            object.disconnect("changed", &self.callable.to::<Callable>());
        }
    }
}

/// What one `PixelTileSolid2D` makes solid.
struct TileMap {
    owner: u64,
    layer: Held<Gd<TileMapLayer>>,
    physics_layer: i32,
    layer_watch: ChangeListener,
    set_watch: Option<ChangeListener>,
    palette: Option<Palette>,
    is_solid: bool,
    /// Slopes and a turned layer are each reported once.
    has_met_slope: bool,
    has_been_turned: bool,
}

impl TileMap {
    fn refresh(&mut self, warnings: &mut Warnings) {
        if self.layer_watch.take() {
            let set = self.layer.get_tile_set();
            if set.as_ref().map(Gd::instance_id) != self.set_watch.as_ref().map(|watch| watch.object) {
                (self.set_watch, self.palette) = (set.map(|set| ChangeListener::new(set.upcast())), None);
            }
        }
        if self.set_watch.as_ref().is_some_and(ChangeListener::take) {
            let palette = Palette::new(self.layer.get_tile_set().as_ref(), self.physics_layer);
            self.palette = palette.map_err(|cause| warnings.add_tile_error(self.owner, cause)).ok();
            if let Some(palette) = self.palette.as_ref().filter(|_| !self.has_met_slope)
                && let Err(cause) = palette.check_slopes(&self.layer)
            {
                self.has_met_slope = true;
                warnings.add(self.owner, cause);
            }
        }
        let global = self.layer.get_global_transform();
        if !self.has_been_turned
            && let Err(cause) = upright(global)
        {
            self.has_been_turned = true;
            warnings.add(self.owner, cause);
        }
        let origin = pixel(global.origin).ok().filter(|_| self.layer.is_enabled());
        self.is_solid = origin.is_some();
        if let Some((palette, origin)) = self.palette.as_mut().zip(origin) {
            palette.grid.origin = origin;
        }
    }

    fn query(&mut self, area: Rect, mask: u32, warnings: &mut Warnings, visit: &mut dyn FnMut(SolidRect)) {
        let Some(palette) =
            self.palette.as_ref().filter(|it| self.is_solid && it.collision_layer & mask != 0)
        else {
            return;
        };

        let mut cells = palette.grid.cells_near(area);
        if cells.area() > FEW_CELLS {
            cells = cells.intersection(rect(self.layer.get_used_rect()));
        }
        let mut visit_cell = |cell: Point| {
            let coords = vector(cell);
            palette.visit(&self.layer, coords, |tile| {
                if tile.is_slope && !std::mem::replace(&mut self.has_met_slope, true) {
                    warnings.add(self.owner, slope_at(coords));
                }
                let collider = Blocker { owner: self.owner, cell: Some(cell) };
                visit(SolidRect { rect: palette.grid.place(cell, tile), one_way: tile.one_way, collider });
            });
        };
        if cells.is_empty() {
            return;
        }
        if cells.area() > MANY_CELLS {
            self.layer.get_used_cells().iter_shared().for_each(|cell| visit_cell(point(cell)));
            return;
        }
        for y in cells.min.y..cells.max.y {
            (cells.min.x..cells.max.x).for_each(|x| visit_cell(Point::new(x, y)));
        }
    }
}

/// The tile maps of one world, in the order in which they entered it.
#[derive(Default)]
pub struct TileMaps(Vec<TileMap>);

impl TileMaps {
    pub fn add(&mut self, owner: u64, layer: Gd<TileMapLayer>, physics_layer: i32) {
        self.0.push(TileMap {
            owner,
            layer_watch: ChangeListener::new(layer.clone().upcast()),
            layer: Held(layer),
            physics_layer,
            set_watch: None,
            palette: None,
            is_solid: false,
            has_met_slope: false,
            has_been_turned: false,
        });
    }

    pub fn remove(&mut self, owner: u64) {
        self.0.retain(|map| map.owner != owner);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Brings the maps up to date, for the queries of one call.
    pub fn open<'a>(&'a mut self, warnings: &'a mut Warnings) -> impl Terrain {
        self.0.iter_mut().for_each(|map| map.refresh(warnings));
        Tiles { maps: &mut self.0, warnings }
    }
}

struct Tiles<'a> {
    maps: &'a mut [TileMap],
    warnings: &'a mut Warnings,
}

impl Terrain for Tiles<'_> {
    fn query(&mut self, area: Rect, mask: u32, visit: &mut dyn FnMut(SolidRect)) {
        self.maps.iter_mut().for_each(|map| map.query(area, mask, self.warnings, visit));
    }
}
