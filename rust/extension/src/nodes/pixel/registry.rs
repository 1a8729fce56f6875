//! Every pixel box in the process, and the stage of each world that has some.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use glam::Vec2;
use godot::classes::CanvasItem;
use godot::prelude::*;
use impetus_base::FastMap;
use impetus_gameplay::pixel::{Blocker, BoxId, BoxKind, Level, PixelBox, Point, Rect, Terrain};
use parking_lot::Mutex;

use super::placement::{self, pixel, upright};
use super::stage::Stage;
use crate::dispatch::Held;
use crate::dispatch::class_registration::Key;
use crate::nodes::support::{in_editor, require};
use crate::report::{ApiError, Result, report, warn};

pub type Records = FastMap<Key, Record>;

/// The properties of one box.
pub struct Record {
    pub node: Held<Gd<Node2D>>,
    pub role: BoxKind,
    pub rect: Rect2i,
    pub debug_color: Color,
    pub enabled: bool,
    pub layer: u32,
    pub mask: u32,
    pub one_way: bool,
    pub remainder: Vec2,
    pub last_collider: Option<Blocker>,
    /// Present while it is in the scene tree.
    pub seat: Option<Seat>,
    pub has_warned: bool,
}

pub struct Seat {
    pub world: InstanceId,
    pub id: BoxId,
    pub parent: Option<Held<Gd<CanvasItem>>>,
}

impl Record {
    pub fn owner(&self) -> u64 {
        self.node.instance_id_unchecked().to_i64() as u64
    }

    /// Where the node is now.
    pub fn origin(&mut self, warnings: &mut Warnings) -> Result<Point> {
        let global = self.node.get_global_transform();
        if !self.has_warned
            && let Err(cause) = upright(global)
        {
            self.has_warned = true;
            warnings.add(self.owner(), cause);
        }
        pixel(global.origin)
    }

    pub fn body_at(&self, origin: Point) -> PixelBox {
        let Self { layer, mask, one_way, .. } = *self;
        let body = PixelBox { rect: placement::rect(self.rect).shifted(origin), layer, mask, one_way };
        if self.enabled { body } else { PixelBox::default() }
    }

    pub fn seat(&self) -> Result<&Seat> {
        self.seat.as_ref().ok_or_else(|| ApiError::new("the node is not in the scene tree"))
    }

    pub fn position_for(&self, goal: Point) -> Result<Vector2> {
        placement::position_for(&self.node, self.seat()?.parent.as_deref(), goal)
    }
}

/// Messages that wait for the lock's release, since logging can run scripts.
#[derive(Default)]
pub struct Warnings {
    warnings: Vec<(u64, String)>,
    tile_errors: Vec<(u64, ApiError)>,
}

impl Warnings {
    /// Keeps one for each cause, since a scaled level would give one for each of its walls.
    pub fn add(&mut self, owner: u64, cause: ApiError) {
        let cause = cause.to_string();
        if !in_editor() && self.warnings.iter().all(|(_, known)| *known != cause) {
            self.warnings.push((owner, cause));
        }
    }

    pub fn add_tile_error(&mut self, owner: u64, cause: ApiError) {
        self.tile_errors.push((owner, cause));
    }

    fn log(self) {
        self.warnings.into_iter().for_each(|(owner, cause)| warn("Pixel node", owner, &cause));
        self.tile_errors.into_iter().for_each(|(owner, cause)| report("PixelTileSolid2D", owner, cause));
    }
}

#[derive(Default)]
pub struct Registry {
    pub records: Records,
    /// By `World2D`.
    pub stages: BTreeMap<InstanceId, Stage>,
    pub warnings: Warnings,
}

/// Runs `action` under the lock. It may read from nodes, but must do nothing that can run a script.
pub fn with_registry<R>(action: impl FnOnce(&mut Registry) -> R) -> R {
    static REGISTRY: LazyLock<Mutex<Registry>> = LazyLock::new(Mutex::default);
    let mut registry = REGISTRY.lock();
    let result = action(&mut registry);
    let warnings = std::mem::take(&mut registry.warnings);
    drop(registry);
    warnings.log();
    result
}

/// A box at the start of a call that looks at its world.
pub struct Subject<'a> {
    pub key: Key,
    pub id: BoxId,
    pub origin: Point,
    pub body: PixelBox,
    pub stage: &'a mut Stage,
    pub records: &'a mut Records,
    pub warnings: &'a mut Warnings,
}

impl Subject<'_> {
    pub fn record(&mut self) -> &mut Record {
        self.records.get_mut(&self.key).expect("nothing is freed under the lock")
    }

    /// Brings the index up to date for the boxes whose role and layer are `wanted`.
    pub fn refresh(&mut self, wanted: impl Fn(BoxKind, u32) -> bool) {
        self.stage.refresh(self.records, self.warnings, wanted);
    }

    /// Everything that can block it, up to date.
    pub fn obstacles(&mut self) -> (&Level, impl Terrain) {
        let mask = self.body.mask;
        self.refresh(|role, layer| role == BoxKind::Solid && layer & mask != 0);
        (&self.stage.level, self.stage.tiles.open(self.warnings))
    }
}

fn find(records: &mut Records, key: Key) -> Result<&mut Record> {
    records.get_mut(&key).ok_or_else(|| ApiError::new("the box is null, freed or not a PixelHitbox2D"))
}

impl Registry {
    pub fn record(&mut self, key: Key) -> Result<&mut Record> {
        find(&mut self.records, key)
    }

    /// Where a box is now, whether or not it is enabled or in the tree.
    pub fn global_rect(&mut self, key: Key) -> Result<Rect> {
        let record = find(&mut self.records, key)?;
        Ok(placement::rect(record.rect).shifted(record.origin(&mut self.warnings)?))
    }

    pub fn subject(&mut self, key: Key) -> Result<Subject<'_>> {
        require(godot::init::is_main_thread(), "it reads other nodes, so it only works on the main thread")?;
        let Self { records, stages, warnings } = self;
        let record = find(records, key)?;
        let &Seat { world, id, .. } = record.seat()?;
        let origin = record.origin(warnings)?;
        let stage = stages.get_mut(&world).expect("a stage lasts as long as its boxes");
        Ok(Subject { key, id, origin, body: record.body_at(origin), stage, records, warnings })
    }

    /// A box's record and stage, if it is in the tree.
    pub fn seated(&mut self, key: Key) -> Option<(&mut Record, &mut Stage)> {
        let record = self.records.get_mut(&key)?;
        let stage = self.stages.get_mut(&record.seat.as_ref()?.world)?;
        Some((record, stage))
    }

    pub fn enter(&mut self, key: Key) {
        self.leave(key);
        if let Some(record) = self.records.get_mut(&key)
            && let Some(world) = world_of(&record.node)
        {
            let stage = self.stages.entry(world).or_default();
            let id = stage.level.insert(record.role, record.owner());
            record.seat = Some(Seat { world, id, parent: placement::parent_item(&record.node).map(Held) });
            stage.file(key, record);
            stage.note_script(record);
        }
    }

    pub fn leave(&mut self, key: Key) {
        if let Some((record, stage)) = self.seated(key) {
            stage.unfile(key, record);
            if let Some(Seat { world, id, .. }) = record.seat.take() {
                stage.level.remove(id);
                stage.choosers.remove(&id);
                self.drop_if_empty(world);
            }
        }
    }

    pub fn drop_if_empty(&mut self, world: InstanceId) {
        if self.stages.get(&world).is_some_and(|stage| stage.level.is_empty() && stage.tiles.is_empty()) {
            self.stages.remove(&world);
        }
    }

    /// Changes properties that the index mirrors.
    pub fn edit(&mut self, key: Key, change: impl FnOnce(&mut Record)) -> Result {
        if let Some((record, stage)) = self.seated(key) {
            stage.unfile(key, record);
            change(record);
            stage.file(key, record);
        } else {
            change(self.record(key)?);
        }
        Ok(())
    }
}

pub fn world_of(node: &Node2D) -> Option<InstanceId> {
    Some(node.is_inside_tree().then(|| node.get_world_2d())??.instance_id())
}
