//! Fluids on another engine. The areas and the bodies near them are copied into a world of ours in each tick. That
//! world is never stepped: it only works out the forces.

use std::collections::BTreeMap;

use godot::classes::Engine;
use godot::prelude::*;
use impetus_dynamics::{Body, BodyId, Filter, Fluid, LastStep, Mode, Settings, Splash, Tag, World};
use impetus_geometry::{Linear, WorldAabb, WorldTransform};

use super::{Volume, waves};
use crate::nodes::per_dimension::per_dimension;
use crate::nodes::scene::{BodyView, SceneDimension};
use crate::nodes::step_hooks;
use crate::nodes::support::instance;
use crate::report::Result;

/// Metres around an area within which bodies are copied: room for waves, and for a step of a fast fall.
const REACH: f32 = 10.0;
/// Metres. The radius that stands for an area without bounds.
const FURTHEST: f32 = 1e4;
/// Jolt never lets a body sleep that is pushed in each tick. So one is put to sleep once no point of it has been faster
/// than this many metres a second for that many seconds.
const STILL_SPEED: f32 = 0.03;
const STILL_TIME: f32 = 0.5;

/// One space in one tick.
struct Mirror<D: SceneDimension> {
    tick: u64,
    world: World<D>,
    /// By RID.
    ids: BTreeMap<u64, BodyId>,
    /// By the type of a shape and the hash of its data.
    shapes: BTreeMap<(i32, u32), D::Shape>,
    /// By RID: the keys of its shapes.
    makes: BTreeMap<u64, Vec<(i32, u32)>>,
    /// By the owner of a volume.
    looks: BTreeMap<u64, Look<D>>,
    /// By RID: the bodies that were awake.
    pushes: BTreeMap<u64, Push<D>>,
}

struct Push<D: SceneDimension> {
    /// Seconds for which it has been still.
    still_time: f32,
    /// `None` if it was put to sleep instead.
    step: Option<LastStep<D>>,
}

/// What tells that a volume has changed.
#[derive(PartialEq)]
struct Look<D: SceneDimension> {
    fluid: Fluid<D>,
    bounds: WorldAabb<D>,
    mask: u32,
    /// The RIDs of the bodies near it.
    near: Vec<u64>,
}

#[derive(Default)]
struct Mirrors<D: SceneDimension> {
    by_space: BTreeMap<u64, Mirror<D>>,
    splashes: Vec<Splash<D>>,
}

per_dimension!(fn mirrors<D: SceneDimension>() -> Mirrors<D>);

pub fn take_splashes<D: SceneDimension>() -> Vec<Splash<D>> {
    std::mem::take(&mut mirrors::<D>().splashes)
}

/// Wakes what floated in a volume that has gone.
pub fn withdraw<D: SceneDimension>(owner: u64) {
    let mut looks = Vec::new();
    mirrors::<D>().by_space.retain(|_, mirror| {
        looks.extend(mirror.looks.remove(&owner));
        !mirror.looks.is_empty()
    });
    looks.iter().for_each(Look::wake);
}

pub fn submerged_share<D: SceneDimension>(volume: &Volume<D>, body: &Gd<Node>, rid: Rid) -> f32 {
    let (Some(space), Some(view)) = (volume.space(), D::view(rid)) else { return 0.0 };
    // That of the last tick knows the waves.
    let last = mirrors::<D>().by_space.remove(&space.to_u64());
    let was_there = last.is_some();
    let mut mirror = last.unwrap_or_else(Mirror::new);
    let (area, id) = (mirror.copy_area(volume, None), mirror.copy_body(body, &view, None));
    let share = area.and_then(|area| Ok(mirror.world.submerged_share(area, id?)));
    if was_there {
        mirrors::<D>().by_space.insert(space.to_u64(), mirror);
    }
    share.unwrap_or(0.0)
}

/// Pushes the bodies in all the volumes of this one's space, unless that was done in this tick.
pub fn step<D: SceneDimension>(
    volume: &Volume<D>,
    of_node: impl Fn(InstanceId) -> Option<Volume<D>>,
    report: impl Fn(InstanceId, Result),
    dt: f32,
) {
    let (Some(space), mut mirror) = (volume.space(), Mirror::<D>::new()) else { return };
    if mirrors::<D>().by_space.get(&space.to_u64()).is_some_and(|last| last.tick == mirror.tick) {
        return;
    }
    let mut last = mirrors::<D>().by_space.remove(&space.to_u64()).unwrap_or_else(Mirror::new);
    let mut views = BTreeMap::new();
    for node in step_hooks::nodes_in::<D>(space).into_iter().map(|hooked| hooked.node) {
        if let Some(volume) = of_node(node) {
            report(node, mirror.add_volume((space, &volume), &mut last, &mut views));
        }
    }
    last.looks.values().for_each(Look::wake);
    for (&rid, view) in &views {
        mirror.push(rid, view, last.pushes.get(&rid), dt);
    }
    mirrors::<D>().by_space.insert(space.to_u64(), mirror);
}

impl<D: SceneDimension> Look<D> {
    fn wake(&self) {
        let views = self.near.iter().filter_map(|&rid| D::view(Rid::new(rid)));
        views.filter(|view| view.asleep).for_each(|view| D::wake(Rid::new(view.tag.handle)));
    }
}

impl<D: SceneDimension> Mirror<D> {
    fn new() -> Self {
        let (tick, world) =
            (Engine::singleton().get_physics_frames(), World::new(Settings::new(D::length_unit())));
        let (ids, shapes, makes, looks, pushes) = Default::default();
        Self { tick, world, ids, shapes, makes, looks, pushes }
    }

    /// Leaves a volume's look in `last` only if it has changed.
    fn add_volume(
        &mut self,
        (space, volume): (Rid, &Volume<D>),
        last: &mut Self,
        views: &mut BTreeMap<u64, BodyView<D>>,
    ) -> Result {
        let Some(fluid) = volume.fluid else { return Ok(()) };
        let area = self.copy_area(volume, Some(last))?;
        self.world.queries();
        let (bounds, mask) = (*self.world.body(area).bounds(), self.world.body(area).params().filter.mask);
        let (centre, radius) = match bounds.is_unbounded() || bounds.is_empty() {
            true => (self.world.body(area).transform().origin, FURTHEST * D::length_unit()),
            false => (bounds.centre(), bounds.half_extents().length() + REACH * D::length_unit()),
        };
        let mut near =
            Vec::from_iter(D::shapes_in_ball(space, centre, radius, mask).iter().map(|hit| hit.0.to_u64()));
        near.sort_unstable();
        near.dedup();
        let is_same = |look: &Look<D>| (look.fluid, look.bounds, look.mask) == (fluid, bounds, mask);
        let look = Look { fluid, bounds, mask, near };
        if last.looks.get(&volume.owner()).is_some_and(is_same) {
            last.looks.remove(&volume.owner());
        } else {
            look.wake();
        }
        for &rid in &look.near {
            // Godot Physics takes the slow end of a swing for rest.
            let was_pushed = last.pushes.get(&rid).is_some_and(|push| push.step.is_some());
            let is_early = |view: &BodyView<D>| {
                was_pushed && view.asleep && view.impact_body.velocity != Default::default()
            };
            D::view(Rid::new(rid)).filter(is_early).into_iter().for_each(|_| D::wake(Rid::new(rid)));
            let view = D::view(Rid::new(rid))
                .filter(|view| view.mode.is_rigid() && (fluid.has_waves || !view.asleep));
            if let Some((node, view)) =
                view.and_then(|view| Some((instance::<Node>(view.tag.instance)?, view)))
            {
                self.copy_body(&node, &view, Some(last))?;
                views.insert(rid, view);
            }
        }
        self.looks.insert(volume.owner(), look);
        if fluid.has_waves { self.make_waves(volume, area, last, views) } else { Ok(()) }
    }

    fn make_waves(
        &mut self,
        volume: &Volume<D>,
        area: BodyId,
        last: &mut Self,
        views: &BTreeMap<u64, BodyView<D>>,
    ) -> Result {
        let (ids, points) = self.world.wave_samples(area);
        self.world.set_waves(area, &ids, &waves::ask::<D>(&volume.node, &points)?);
        let Some(&last_area) = last.ids.get(&volume.rid.to_u64()) else { return Ok(()) };
        for id in ids {
            let rid = self.world.body(id).tag().handle;
            let before = last.ids.get(&rid).map(|&id| last.world.submerged_share(last_area, id));
            let was_moved = before != Some(self.world.submerged_share(area, id));
            if views.get(&rid).is_some_and(|view| view.asleep) && !last.pushes.contains_key(&rid) && was_moved
            {
                D::wake(Rid::new(rid));
            }
        }
        Ok(())
    }

    fn push(&mut self, rid: u64, view: &BodyView<D>, last: Option<&Push<D>>, dt: f32) {
        let (id, body) = (self.ids[&rid], Rid::new(rid));
        let Some(mut node) = instance::<Node>(view.tag.instance) else { return };
        let gravity = D::gravity(body) * self.world.body(id).params().gravity_scale;
        let is_pushed =
            D::view(body).is_some_and(|now| !now.asleep) && !node.get("custom_integrator").booleanize();
        let (still_time, step) = last.map_or((0.0, None), |last| (last.still_time, last.step));
        let Some(effect) =
            is_pushed.then(|| self.world.fluid_effect(id, gravity, step.as_ref(), dt)).flatten()
        else {
            return;
        };
        let (copy, velocity) = (self.world.body(id), view.impact_body.velocity);
        let speed =
            velocity.linear.length() + velocity.angular.length() * copy.bounds().half_extents().length();
        let still_time = if speed < STILL_SPEED * D::length_unit() { still_time + dt } else { 0.0 };
        let sleeps = still_time > STILL_TIME && node.get("can_sleep").booleanize();
        if sleeps {
            // The node would not hear of it from the server.
            node.set("sleeping", &true.to_variant());
            D::put_to_sleep(body);
        } else {
            D::push(view, copy.params().mass, effect.force * dt);
        }
        let step = (!sleeps).then_some(LastStep { velocity: velocity.linear, force: effect.force.linear });
        self.pushes.insert(rid, Push { still_time, step });
        mirrors::<D>().splashes.extend(effect.splash);
    }

    fn copy_area(&mut self, volume: &Volume<D>, last: Option<&Self>) -> Result<BodyId> {
        let spatial = volume.area.clone().cast::<D::Spatial>();
        let tag = Tag { handle: volume.rid.to_u64(), instance: 0 };
        let id = self.copy(&volume.area, (Mode::Area, tag), &D::global_transform(&spatial), last)?;
        let [mask, priority] = ["collision_mask", "priority"].map(|name| volume.area.get(name).to::<i64>());
        self.world.body_mut(id).set_filter(Filter { layer: 0, mask: mask as u32 });
        self.world.body_mut(id).edit_area_params(|params| params.priority = priority as i32)?;
        self.world.set_fluid(id, volume.owner(), volume.fluid)?;
        Ok(id)
    }

    fn copy_body(&mut self, node: &Gd<Node>, view: &BodyView<D>, last: Option<&Self>) -> Result<BodyId> {
        let (id, params) = (
            self.copy(node, (view.mode, view.tag), &view.transform, last)?,
            D::params(Rid::new(view.tag.handle)),
        );
        let mut body = self.world.body_mut(id);
        body.set_filter(params.filter);
        if view.mode.is_rigid() {
            // Only its sign is lost in the total gravity.
            body.set_gravity_scale(node.get("gravity_scale").try_to::<f32>().map_or(1.0, f32::signum))?;
            body.set_mass(params.mass)?;
            body.set_centre_of_mass(Some(view.local_centre))?;
            body.set_linear_velocity(view.impact_body.velocity.linear)?;
            body.set_angular_velocity(view.impact_body.velocity.angular)?;
        }
        Ok(id)
    }

    /// Or moves the copy that is there.
    fn copy(
        &mut self,
        node: &Gd<Node>,
        (mode, tag): (Mode, Tag),
        at: &WorldTransform<D>,
        last: Option<&Self>,
    ) -> Result<BodyId> {
        let is_new = !self.ids.contains_key(&tag.handle);
        let id = *self.ids.entry(tag.handle).or_insert_with(|| self.world.insert(Body::new(mode, tag)));
        self.world.body_mut(id).teleport(at)?;
        for own in is_new.then(|| D::shapes_of(node)).into_iter().flatten().filter(|own| !own.disabled) {
            let (ordinal, data) = D::shape_data(own.rid);
            let key = (ordinal, data.hash_u32());
            let known = self.shapes.get(&key).or_else(|| last?.shapes.get(&key)).cloned();
            let build = || (D::SHAPE_TYPES.iter().find(|kind| kind.ordinal == ordinal)?.build)(&data).ok();
            if let Some(shape) = known.or_else(build) {
                self.world.body_mut(id).add_shape(shape.clone(), 0, own.transform, false)?;
                self.shapes.insert(key, shape);
                self.makes.entry(tag.handle).or_default().push(key);
            }
        }
        if let Some(last) = last.filter(|last| last.makes.get(&tag.handle) == self.makes.get(&tag.handle))
            && let Some(&old) = last.ids.get(&tag.handle)
        {
            self.world.body(id).collider().share_envelope(last.world.body(old).collider());
        }
        Ok(id)
    }
}
