//! Tile maps as terrain.
//!
//! `set_cell()` gives no signal, so cells are read from the layer at each call. Only the tile set's boxes are
//! kept, until it changes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use godot::classes::TileMapLayer;
use godot::prelude::*;
use impetus_gameplay::pixel::{Blocker, Obstacle, Point, Rect, Terrain};

use super::following::Anchor;
use super::palette::{Palette, slope_at};
use super::placement::{pixel, point, rect, upright, vector};
use super::registry::Warnings;
use crate::dispatch::Held;
use crate::dispatch::class_registration::Key;
use crate::report::{ApiError, Result};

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

/// The properties of a `PixelTileSolid2D`.
#[derive(Clone, Copy)]
pub struct TileSettings {
    pub physics_layer: i32,
    pub slopes: bool,
    pub follows: bool,
}

/// What one `PixelTileSolid2D` makes solid.
struct TileMap {
    owner: u64,
    key: Key,
    layer: Held<Gd<TileMapLayer>>,
    settings: TileSettings,
    anchor: Option<Anchor>,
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
            let palette = Palette::new(
                self.layer.get_tile_set().as_ref(),
                self.settings.physics_layer,
                self.settings.slopes,
            );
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
        let origin = self.anchor.as_ref().map(|anchor| anchor.origin).or_else(|| pixel(global.origin).ok());
        let origin = origin.filter(|_| self.layer.is_enabled());
        self.is_solid = origin.is_some();
        if let Some((palette, origin)) = self.palette.as_mut().zip(origin) {
            palette.grid.origin = origin;
        }
    }

    fn cast_anchor(&mut self) {
        self.anchor = self.settings.follows.then(|| Anchor::at(&self.layer.0.clone().upcast())).flatten();
    }

    fn query(&mut self, area: Rect, warnings: &mut Warnings, visit: &mut dyn FnMut(&Obstacle)) {
        let Some(palette) = self.palette.as_ref().filter(|_| self.is_solid) else { return };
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
                visit(&Obstacle { figure: palette.grid.place(cell, tile), one_way: tile.one_way, collider });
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
    /// Adds a map, or changes its settings and keeps its turn.
    pub fn put(&mut self, node: &Gd<Node2D>, layer: Gd<TileMapLayer>, settings: TileSettings) {
        let mut map = TileMap {
            owner: node.instance_id().to_i64() as u64,
            key: Key::of(node),
            layer_watch: ChangeListener::new(layer.clone().upcast()),
            layer: Held(layer),
            settings,
            anchor: None,
            set_watch: None,
            palette: None,
            is_solid: false,
            has_met_slope: false,
            has_been_turned: false,
        };
        map.cast_anchor();
        match self.find(map.owner) {
            Some(old) => *old = map,
            None => self.0.push(map),
        }
    }

    fn find(&mut self, owner: u64) -> Option<&mut TileMap> {
        self.0.iter_mut().find(|map| map.owner == owner)
    }

    /// Visits the tiles of one map, on whatever layer they are.
    pub fn visit(
        &mut self,
        key: Key,
        area: Rect,
        warnings: &mut Warnings,
        visit: &mut dyn FnMut(&Obstacle),
    ) -> Result {
        let map = self.0.iter_mut().find(|map| map.key == key);
        let map = map.ok_or_else(|| ApiError::new("the tiles are null, freed or not in the same world"))?;
        map.refresh(warnings);
        map.query(area, warnings, visit);
        Ok(())
    }

    /// Row by row.
    pub fn cells_in(&mut self, key: Key, area: Rect, warnings: &mut Warnings) -> Result<Vec<Point>> {
        let mut cells = Vec::new();
        self.visit(key, area, warnings, &mut |it| {
            cells.extend(it.collider.cell.filter(|_| it.figure.overlaps(area)))
        })?;
        cells.sort_unstable_by_key(|cell| (cell.y, cell.x));
        cells.dedup();
        Ok(cells)
    }

    /// The owners of the followers whose layers have moved.
    pub fn laggards(&self) -> Vec<u64> {
        let lags = |map: &&TileMap| {
            map.anchor.as_ref().is_some_and(|it| it.is_behind(map.layer.get_global_position()))
        };
        self.0.iter().filter(lags).map(|map| map.owner).collect()
    }

    /// Takes a follower's anchor. Also returns one at its present place, and the bounds of its tiles at the old.
    pub fn weigh_anchor(&mut self, owner: u64, warnings: &mut Warnings) -> Option<(Anchor, Anchor, Rect)> {
        let map = self.find(owner)?;
        map.refresh(warnings);
        let now = Anchor::at(&map.layer.0.clone().upcast())?;
        let bounds = map.palette.as_ref().map(|palette| palette.grid.bounds(rect(map.layer.get_used_rect())));
        Some((map.anchor.take()?, now, bounds.unwrap_or_default()))
    }

    pub fn set_anchor(&mut self, owner: u64, anchor: Anchor) {
        if let Some(map) = self.find(owner) {
            map.anchor = Some(anchor);
        }
    }

    pub fn cast_anchors(&mut self) {
        self.0.iter_mut().for_each(TileMap::cast_anchor);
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
    fn query(&mut self, area: Rect, mask: u32, visit: &mut dyn FnMut(&Obstacle)) {
        let is_scanned =
            |map: &&mut TileMap| map.palette.as_ref().is_some_and(|it| it.collision_layer & mask != 0);
        self.maps.iter_mut().filter(is_scanned).for_each(|map| map.query(area, self.warnings, visit));
    }

    fn shift(&mut self, owner: u64, offset: Point) {
        let palettes =
            self.maps.iter_mut().filter(|map| map.owner == owner).filter_map(|map| map.palette.as_mut());
        palettes.for_each(|palette| palette.grid.origin += offset);
    }
}
