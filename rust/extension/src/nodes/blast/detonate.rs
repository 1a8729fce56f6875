//! What a blast does, in order: it breaks, it pushes, it tells, and it throws what the telling has let go.

use std::collections::{BTreeMap, BTreeSet};

use godot::prelude::*;
use impetus_dynamics::{InputError, Mode, Tag, Twist};
use impetus_gameplay::blast::{Blast, Target};
use impetus_geometry::{Linear, Locale};
use impetus_server::Handle;

use super::survey::{Reached, Shot};
use crate::bridge::Bridge;
use crate::nodes::fracture::{Breakage, Fracture, FractureDimension};
use crate::nodes::scene::SceneDimension;
use crate::nodes::support::{instance, parent_as};
use crate::nodes::tree_watcher;
use crate::report::{ApiError, Result};

/// Fires a shot from where a node is, and returns the number of bodies reached.
pub fn detonate<D: FractureDimension>(
    node: Gd<D::Spatial>,
    mut shot: Shot<D>,
    exclude_parent: bool,
) -> Result<i64> {
    let space = D::space_of(&node).ok_or_else(|| ApiError::new("the node is not in the scene tree"))?;
    let origin = InputError::check_point("its position", D::global_transform(&node).origin)?;
    shot.locale = Locale::near(origin);
    shot.blast.origin = shot.locale.local(origin);
    let mut node = node.upcast::<Node>();
    if exclude_parent && let Ok(parent) = parent_as(&node) {
        shot.excluded = D::rid_of(&parent);
    }
    tree_watcher::place_newcomers::<D>();
    let body_hit = StringName::from("body_hit");
    let is_heard = node.has_connections(&body_hit);

    // A handler may also let go of bodies that are not reached as they are, such as the idle bones of a ragdoll.
    let mut held = BTreeMap::new();
    let mut reached = shot.survey(space, is_heard, |tag, mode, velocity| {
        if is_heard && !mode.is_rigid() {
            held.insert(tag.handle, velocity);
        }
        counts::<D>(tag, mode) || Fracture::<D>::is_on(Rid::new(tag.handle))
    })?;

    let breakages = damage(&shot, &reached);
    let shattered: BTreeSet<u64> = breakages.iter().flat_map(Breakage::bodies).map(Rid::to_u64).collect();
    push(reached.iter().filter(|hit| !shattered.contains(&hit.tag.handle)))?;
    if !shattered.is_empty() {
        // The blast had reached the body, so its pieces are no cover to each other.
        let open = Shot { occlusion_mask: 0, ..shot };
        push(&open.survey(space, false, |tag, _, _| shattered.contains(&tag.handle))?)?;
    }
    reached.retain(|hit| counts::<D>(hit.tag, hit.mode));
    breakages.into_iter().for_each(Breakage::finish);

    if is_heard {
        reached.sort_by(|a, b| a.target.nearest.distance.total_cmp(&b.target.nearest.distance));
        // A handler may free any body, or the blast itself.
        for hit in &reached {
            if let Some(body) = instance::<D::Spatial>(hit.tag.instance).filter(|_| node.is_instance_valid())
            {
                let position = shot.locale.world(hit.target.nearest.position).export_variant();
                let impulse = hit.push.impulse.export_variant();
                let body = body.upcast::<Node>().to_variant();
                node.emit_signal(&body_hit, &[body, impulse, position, hit.push.strength.to_variant()]);
            }
        }
        throw_released(&shot, space, held, &reached)?;
    }
    Ok(reached.len() as i64)
}

/// To the server, a rigid body that is frozen may be a static one.
fn counts<D: SceneDimension>(tag: Tag, mode: Mode) -> bool {
    mode != Mode::Static || instance::<D::RigidBody>(tag.instance).is_some()
}

fn damage<D: FractureDimension>(
    Shot { blast, locale, .. }: &Shot<D>,
    reached: &[Reached<D>],
) -> Vec<Breakage<D>> {
    let unbounded = Blast { max_speed: f32::INFINITY, ..*blast };
    let damage = |hit: &Reached<D>| {
        let impulse = |mass| unbounded.push(&Target { mass, ..hit.target }).impulse.length();
        Fracture::on(Rid::new(hit.tag.handle))?.blast((blast, locale), hit.target.nearest.position, impulse)
    };
    if Fracture::<D>::exists() { reached.iter().filter_map(damage).collect() } else { Vec::new() }
}

fn push<'a, D: SceneDimension>(hits: impl IntoIterator<Item = &'a Reached<D>>) -> Result {
    let impulse = |hit: &Reached<D>| Twist::acting_at(hit.push.impulse, hit.push.arm);
    let hits = hits.into_iter().filter(|hit| hit.mode.is_rigid());
    if D::is_selected() {
        let mut server = D::server_mut();
        for hit in hits {
            server
                .body_mut(Handle(hit.tag.handle))
                .map_or(Ok(()), |mut body| body.apply_impulse(impulse(hit)))?;
        }
    } else {
        hits.for_each(|hit| {
            D::view(Rid::new(hit.tag.handle))
                .iter()
                .for_each(|view| D::push(view, hit.target.mass, impulse(hit)))
        });
    }
    Ok(())
}

/// Pushes the bodies that have turned rigid. `held` has the velocity of each body that was not.
fn throw_released<D: SceneDimension>(
    shot: &Shot<D>,
    space: Rid,
    held: BTreeMap<u64, D::Vector>,
    heard: &[Reached<D>],
) -> Result {
    let is_gone = D::is_selected() && D::server().space(Bridge::import(space)).is_err();
    if held.is_empty() || heard.is_empty() || is_gone {
        return Ok(());
    }
    let mut gains = BTreeMap::new();
    let mut released = shot.survey(space, false, |tag, mode, velocity| {
        let before = held.get(&tag.handle).filter(|_| mode.is_rigid());
        gains.extend(
            before.map(|&before| (tag.handle, (velocity != D::Vector::ZERO).then(|| velocity - before))),
        );
        before.is_some()
    })?;
    // A handler that has passed the impulse on by itself must not have it doubled.
    for Reached { tag, target, push, .. } in &mut released {
        let had = gains[&tag.handle].map_or(0.0, |gain| gain.dot(push.impulse) * target.mass);
        push.impulse *= 1.0 - (had / push.impulse.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
    }
    push(&released)
}
