//! The boxes of a tile set's tiles.

use glam::Vec2;
use godot::classes::tile_set::TileShape;
use godot::classes::{Geometry2D, TileData, TileMapLayer, TileSet, TileSetAtlasSource};
use godot::prelude::*;
use impetus_base::FastMap;
use impetus_gameplay::pixel::{TileBox, TileGrid};

use super::placement::point;
use crate::bridge::Bridge;
use crate::nodes::support::require;
use crate::report::{ApiError, Result};

const FLIP_X: i32 = TileSetAtlasSource::TRANSFORM_FLIP_H;
const FLIP_Y: i32 = TileSetAtlasSource::TRANSFORM_FLIP_V;
const TRANSPOSE: i32 = TileSetAtlasSource::TRANSFORM_TRANSPOSE;

/// The boxes that one physics layer of a tile set gives its tiles.
pub struct Palette {
    /// By source, atlas coordinates and alternative.
    tiles: FastMap<(i32, Vector2i, i32), Vec<TileBox>>,
    pub grid: TileGrid,
    pub collision_layer: u32,
}

impl Palette {
    pub fn new(tile_set: Option<&Gd<TileSet>>, physics_layer: i32, slopes: bool) -> Result<Self> {
        let set = tile_set.ok_or_else(|| ApiError::new("its TileMapLayer has no TileSet"))?;
        require(set.get_tile_shape() == TileShape::SQUARE, "it only works with the square tile shape")?;
        if physics_layer >= set.get_physics_layers_count() {
            return Err(ApiError::new(format_args!("its TileSet has no physics layer {physics_layer}")));
        }
        let mut tiles = FastMap::default();
        for source in (0..set.get_source_count()).map(|index| set.get_source_id(index)) {
            let atlas = set.get_source(source).and_then(|any| any.try_cast::<TileSetAtlasSource>().ok());
            let Some(atlas) = atlas else { continue };
            for coords in (0..atlas.get_tiles_count()).map(|index| atlas.get_tile_id(index)) {
                for index in 0..atlas.get_alternative_tiles_count(coords) {
                    let alternative = atlas.get_alternative_tile_id(coords, index);
                    let boxes = atlas
                        .get_tile_data(coords, alternative)
                        .map(|data| boxes_of(&data, physics_layer, slopes));
                    tiles.insert((source, coords, alternative), boxes.unwrap_or_default());
                }
            }
        }

        let grid = TileGrid::new(point(set.get_tile_size()), tiles.values().flatten());
        Ok(Self { tiles, grid, collision_layer: set.get_physics_layer_collision_layer(physics_layer) })
    }

    /// Visits the boxes of the tile in a cell.
    pub fn visit(&self, layer: &TileMapLayer, cell: Vector2i, mut visit: impl FnMut(&TileBox)) {
        let source = layer.get_cell_source_id(cell);
        if source != -1 {
            let (coords, flags) = (layer.get_cell_atlas_coords(cell), layer.get_cell_alternative_tile(cell));
            let boxes = self.tiles.get(&(source, coords, flags & !(FLIP_X | FLIP_Y | TRANSPOSE)));
            for tile in boxes.into_iter().flatten() {
                visit(&tile.turned(flags & TRANSPOSE != 0, flags & FLIP_X != 0, flags & FLIP_Y != 0));
            }
        }
    }

    /// Fails if a cell of the layer holds a slope.
    pub fn check_slopes(&self, layer: &TileMapLayer) -> Result {
        let mut slope = None;
        if self.tiles.values().flatten().any(|tile| tile.is_slope) {
            for cell in layer.get_used_cells().iter_shared() {
                self.visit(layer, cell, |tile| slope = slope.or(tile.is_slope.then_some(cell)));
            }
        }
        slope.map_or(Ok(()), |cell| Err(slope_at(cell)))
    }
}

fn boxes_of(data: &TileData, physics_layer: i32, slopes: bool) -> Vec<TileBox> {
    let import = |points: &PackedVector2Array| {
        Vec::<Vec2>::from_iter(points.as_slice().iter().map(|&it| Bridge::import(it)))
    };
    let mut boxes = Vec::new();
    for polygon in 0..data.get_collision_polygons_count(physics_layer) {
        let corners = data.get_collision_polygon_points(physics_layer, polygon);
        let one_way = data.is_collision_polygon_one_way(physics_layer, polygon);
        match TileBox::around(&import(&corners), one_way) {
            Some(bounds) if bounds.is_slope && slopes => {
                let pieces = Geometry2D::singleton().decompose_polygon_in_convex(&corners);
                boxes.extend(
                    pieces.iter_shared().filter_map(|piece| TileBox::exactly(&import(&piece), one_way)),
                );
            }
            bounds => boxes.extend(bounds),
        }
    }
    boxes
}

pub fn slope_at(cell: Vector2i) -> ApiError {
    ApiError::new(format_args!(
        "the tile in cell {cell} has a slope, which acts as its bounding box unless `slopes` is on"
    ))
}
