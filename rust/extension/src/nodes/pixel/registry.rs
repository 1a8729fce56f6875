//! Every pixel box in the process, and the stage of each world that has some.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use glam::Vec2;
use godot::classes::CanvasItem;
use godot::prelude::*;
use impetus_base::FastMap;
use impetus_gameplay::pixel::{Blocker, BoxId, BoxKind, Figure, Level, PixelBox, Point, Slope, Terrain};
use parking_lot::Mutex;

use super::carrying::Lift;
use super::following::Anchor;
use super::overlaps::Event;
use super::placement::{self, pixel, upright};
use super::presence::Presence;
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
    pub slope: Slope,
    pub follows: bool,
    pub slope_climb: u16,
    pub corner_correction: Vector2i,
    pub is_crate: bool,
    pub pushable: bool,
    pub physics_layer: u32,
    pub remainder: Vec2,
    pub lift: Lift,
    /// Present while it follows its position.
    pub anchor: Option<Box<Anchor>>,
    pub presence: Option<Box<Presence>>,
    /// Whether its stage knows that it has moved.
    pub is_stale: bool,
    pub last_collider: Option<Blocker>,
    /// Present while it is in the scene tree.
    pub seat: Option<Seat>,
    pub has_warned: bool,
}

pub struct Seat {
    pub world: InstanceId,
    pub id: BoxId,
    pub parent: Option<Held<Gd<CanvasItem>>>,
    /// The nearest box among its ancestors.
    pub bearer: Option<Key>,
}

impl Record {
    pub fn owner(&self) -> u64 {
        self.node.instance_id_unchecked().to_i64() as u64
    }

    pub fn kind(&self) -> BoxKind {
        if self.is_crate { BoxKind::Crate } else { self.role }
    }

    /// Where the node is now, or its anchor if it has one.
    pub fn origin(&mut self, warnings: &mut Warnings) -> Result<Point> {
        let global = self.node.get_global_transform();
        if !self.has_warned
            && let Err(cause) = upright(global)
        {
            self.has_warned = true;
            warnings.add(self.owner(), cause);
        }
        self.anchor.as_ref().map_or_else(|| pixel(global.origin), |anchor| Ok(anchor.origin))
    }

    pub fn body_at(&self, origin: Point) -> PixelBox {
        let Self { layer, mask, one_way, slope, slope_climb: climb, is_crate, pushable, .. } = *self;
        let rect = placement::rect(self.rect).shifted(origin);
        let body = PixelBox { rect, layer, mask, one_way, slope, climb, is_crate, pushable };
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
    if registry.warnings.warnings.is_empty() && registry.warnings.tile_errors.is_empty() {
        return result;
    }
    let warnings = std::mem::take(&mut registry.warnings);
    drop(registry);
    warnings.log();
    result
}

/// One world, during a call.
pub struct Scene<'a> {
    pub world: InstanceId,
    pub stage: &'a mut Stage,
    pub records: &'a mut Records,
    pub warnings: &'a mut Warnings,
}

impl Scene<'_> {
    /// Brings the index up to date for the boxes whose kind and layer are `wanted`.
    pub fn refresh(&mut self, wanted: impl Fn(BoxKind, u32) -> bool) {
        self.stage.refresh(self.records, self.warnings, true, wanted);
    }
}

/// A box at the start of a call that looks at its world.
pub struct Subject<'a> {
    pub key: Key,
    pub id: BoxId,
    pub origin: Point,
    pub body: PixelBox,
    pub scene: Scene<'a>,
}

impl<'a> std::ops::Deref for Subject<'a> {
    type Target = Scene<'a>;

    fn deref(&self) -> &Scene<'a> {
        &self.scene
    }
}

impl std::ops::DerefMut for Subject<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.scene
    }
}

impl Subject<'_> {
    pub fn record(&mut self) -> &mut Record {
        self.scene.records.get_mut(&self.key).expect("nothing is freed under the lock")
    }

    /// Everything that can block it, up to date.
    pub fn obstacles(&mut self) -> (&Level, impl Terrain) {
        let (mask, scene) = (self.body.mask, &mut self.scene);
        scene.refresh(|kind, layer| matches!(kind, BoxKind::Solid | BoxKind::Crate) && layer & mask != 0);
        (&scene.stage.level, scene.stage.tiles.open(scene.warnings))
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
    pub fn figure(&mut self, key: Key) -> Result<Figure> {
        let record = find(&mut self.records, key)?;
        Ok(Figure::new(
            placement::rect(record.rect).shifted(record.origin(&mut self.warnings)?),
            record.slope,
        ))
    }

    pub fn scene(&mut self, world: InstanceId) -> Option<Scene<'_>> {
        let Self { records, stages, warnings } = self;
        Some(Scene { world, stage: stages.get_mut(&world)?, records, warnings })
    }

    pub fn subject(&mut self, key: Key) -> Result<Subject<'_>> {
        require(godot::init::is_main_thread(), "it reads other nodes, so it only works on the main thread")?;
        let Self { records, stages, warnings } = self;
        let record = find(records, key)?;
        let &Seat { world, id, .. } = record.seat()?;
        let origin = record.origin(warnings)?;
        let stage = stages.get_mut(&world).expect("a stage lasts as long as its boxes");
        let body = record.body_at(origin);
        Ok(Subject { key, id, origin, body, scene: Scene { world, stage, records, warnings } })
    }

    /// A box's record and stage, if it is in the tree.
    pub fn seated(&mut self, key: Key) -> Option<(&mut Record, &mut Stage)> {
        let record = self.records.get_mut(&key)?;
        let stage = self.stages.get_mut(&record.seat.as_ref()?.world)?;
        Some((record, stage))
    }

    /// Returns the signals of leaving its last world.
    pub fn enter(&mut self, key: Key) -> Vec<Event> {
        let events = self.leave(key);
        let parent = self.records.get(&key).and_then(|record| record.node.get_parent());
        let mut ancestors =
            std::iter::successors(parent, |node| node.get_parent()).map(|node| Key::of(&node));
        let bearer = ancestors.find(|ancestor| self.records.contains_key(ancestor));
        if let Some(record) = self.records.get_mut(&key)
            && let Some(world) = world_of(&record.node)
        {
            let stage = self.stages.entry(world).or_default();
            let (id, parent) =
                (stage.level.insert(record.role, record.owner()), placement::parent_item(&record.node));
            record.seat = Some(Seat { world, id, parent: parent.map(Held), bearer });
            record.cast_anchor();
            stage.admit(key, record);
        }
        events
    }

    /// Returns the signals of its leaving.
    pub fn leave(&mut self, key: Key) -> Vec<Event> {
        let Some((record, stage)) = self.seated(key) else { return Vec::new() };
        stage.dismiss(key, record);
        let (owner, seat) = (record.owner(), record.seat.take());
        record.anchor = None;
        let Some(Seat { world, id, .. }) = seat else { return Vec::new() };
        let events = self.scene(world).map(|mut scene| scene.part(owner, Some(id)));
        self.drop_if_empty(world);
        events.unwrap_or_default()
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
            if record.follows != record.anchor.is_some() {
                record.cast_anchor();
            }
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
