//! The cells of tile map layers, with what they were in the ticks that are kept.

use std::collections::{BTreeMap, VecDeque};

use godot::classes::TileMapLayer;
use godot::prelude::*;

/// As `tile_map_data` has it: x, y, source, atlas x, atlas y and alternative, each in 16 bits.
type Cell = [u8; 12];
/// The format's version comes first.
const HEADER_BYTES: usize = 2;

fn cells(data: &PackedByteArray) -> &[Cell] {
    data.as_slice().get(HEADER_BYTES..).unwrap_or_default().as_chunks().0
}

/// What the cells that differ were. An empty one has -1 for all but its place.
fn differences(old: &[Cell], new: &[Cell]) -> Vec<Cell> {
    // Cells keep their order, so an edit leaves the two ends alone.
    let head = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let tail =
        old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(old, new)| old == new).count();
    let empty = |cell: &Cell| std::array::from_fn(|index| if index < 4 { cell[index] } else { u8::MAX });
    let mut changed =
        BTreeMap::from_iter(old[head..old.len() - tail].iter().map(|cell| (empty(cell), *cell)));
    for cell in &new[head..new.len() - tail] {
        if changed.entry(empty(cell)).or_insert(empty(cell)) == cell {
            changed.remove(&empty(cell));
        }
    }
    changed.into_values().collect()
}

#[derive(Default)]
pub struct Tiles {
    /// In the order in which they came, each with its cells as last read.
    layers: Vec<(InstanceId, PackedByteArray)>,
    /// Oldest first: the first tick that has the new cells, the layer, and the old ones.
    changes: VecDeque<(i64, InstanceId, Vec<Cell>)>,
}

impl Tiles {
    pub fn layers(&mut self) -> Vec<Gd<TileMapLayer>> {
        self.layers.retain(|(layer, _)| layer.lookup_validity());
        self.layers.iter().map(|&(layer, _)| Gd::from_instance_id(layer)).collect()
    }

    /// A layer's first cells count for all earlier ticks.
    pub fn record(&mut self, tick: i64, layer: &Gd<TileMapLayer>) {
        let (id, data) = (layer.instance_id(), layer.get_tile_map_data_as_array());
        let Some((_, known)) = self.layers.iter_mut().find(|(known, _)| *known == id) else {
            return self.layers.push((id, data));
        };
        let old = differences(cells(known), cells(&data));
        self.changes.extend((!old.is_empty()).then_some((tick, id, old)));
        *known = data;
    }

    /// Gives the layers the cells that they had in a tick, and returns those that have changed.
    pub fn rewind(&mut self, tick: i64) -> Vec<Gd<TileMapLayer>> {
        let mut changed: Vec<Gd<TileMapLayer>> = Vec::new();
        while let Some((_, layer, old)) = self.changes.pop_back_if(|(since, ..)| *since > tick) {
            let Ok(mut layer) = Gd::<TileMapLayer>::try_from_instance_id(layer) else { continue };
            for cell in old {
                let [x, y, source, u, v, alternative] =
                    std::array::from_fn(|index| i16::from_le_bytes(cell.as_chunks().0[index]).into());
                let edit = layer.set_cell_ex(Vector2i::new(x, y)).source_id(source);
                edit.atlas_coords(Vector2i::new(u, v)).alternative_tile(alternative).done();
            }
            changed.extend((!changed.contains(&layer)).then_some(layer));
        }
        for layer in &changed {
            let known = self.layers.iter_mut().find(|(known, _)| *known == layer.instance_id());
            known.into_iter().for_each(|(_, data)| *data = layer.get_tile_map_data_as_array());
        }
        changed
    }

    pub fn forget_before(&mut self, tick: i64) {
        self.changes.drain(..self.changes.partition_point(|&(since, ..)| since <= tick));
    }
}
