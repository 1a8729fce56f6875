//! Makes bodies of the pieces that a wreck has lost.

use godot::classes::ClassDb;
use godot::prelude::*;
use impetus_dynamics::Twist;
use impetus_geometry::{Matrix, Position, Rotation, Transform, WorldPose, WorldTransform};

use super::{Wreck, rigid_class};
use crate::nodes::fracture::debris::PIECE_MARK;
use crate::nodes::fracture::looks::changed_properties;
use crate::nodes::fracture::{FractureDimension, Settings};
use crate::nodes::per_dimension::per_dimension;
use crate::nodes::support::parent_as;
use crate::nodes::vanishing;

/// A free piece. The game may have deleted it.
#[derive(Clone, Copy)]
pub struct Shard {
    pub node: InstanceId,
    /// Tells it from the same piece in another run of the same ticks, and gives the order in which pieces were made.
    pub birth: u32,
}

impl Shard {
    pub fn is_present<D: FractureDimension>(&self) -> bool {
        Gd::<Node>::try_from_instance_id(self.node).is_ok_and(|node| node.is_inside_tree())
            && !vanishing::is_vanished::<D>(self.node)
    }

    /// It leaves its space at once.
    pub fn delete(self) {
        if let Ok(mut node) = Gd::<Node>::try_from_instance_id(self.node) {
            node.queue_free();
            node.get_parent().into_iter().for_each(|mut parent| parent.remove_child(&node));
        }
    }
}

per_dimension!(fn last_birth<D>() -> u32);

/// It wraps while a float, which a snapshot keeps it in, is still exact.
pub fn next_birth<D: FractureDimension>() -> u32 {
    let mut last = last_birth::<D>();
    *last = last.wrapping_add(1) % (1 << f32::MANTISSA_DIGITS);
    *last
}

pub fn is_surface(node: &Gd<Node>) -> bool {
    node.is_class("ImpetusSurface2D") || node.is_class("ImpetusSurface3D")
}

impl<D: FractureDimension> Wreck<D> {
    /// Makes bodies of pieces, each with its velocity, beside the parent at `pose`. Scripts may run meanwhile.
    pub fn spawn(
        &mut self,
        pieces: &[(usize, Twist<D>)],
        mut births: impl Iterator<Item = u32>,
        pose: WorldPose<D>,
        settings: &Settings,
    ) -> Vec<Gd<Node>> {
        let Some(mut host) = self.parent.get_parent() else { return Vec::new() };
        // Below another body, pieces would be dragged along with it.
        let is_carried = std::iter::successors(Some(host.clone()), |node| node.get_parent())
            .any(|node| D::is_collider(&node));
        let frame = parent_as::<D::Spatial>(&self.parent)
            .ok()
            .filter(|_| !is_carried)
            .map(|host| D::global_transform(&host));
        let in_host = frame.map_or(pose.into(), |Transform { basis, origin }| {
            // The host may be far away, so this offset needs all the bits of a point.
            let (inverse, [to, from]) =
                (basis.inverse(), [pose.position, origin].map(Position::<D::Vector>::coordinates));
            let along = |row| {
                (0..D::AXES).map(|axis| f64::from(inverse.column(axis)[row]) * (to[axis] - from[axis])).sum()
            };
            let origin = std::array::from_fn(|row| if row < D::AXES { along(row) } else { 0.0 });
            WorldTransform::<D> {
                basis: inverse * pose.rotation.to_matrix(),
                origin: Position::from_coordinates(origin),
            }
        });
        let mut inherited = changed_properties(&self.parent, &rigid_class::<D>(), D::INHERITED);
        inherited.extend(is_carried.then(|| ("top_level".into(), true.to_variant())));

        let indices: Vec<usize> = pieces.iter().map(|&(piece, _)| piece).collect();
        let kits = self.plan.kits(&indices, &self.whole.looks, settings.inner_material.as_ref());
        let (mark, mut bodies) = (StringName::from(PIECE_MARK), Vec::new());
        for (&(piece, velocity), kit) in pieces.iter().zip(kits) {
            let (frame, own) = (
                kit.frame,
                kit.body.as_ref().map(|body| changed_properties(body, &rigid_class::<D>(), D::INHERITED)),
            );
            let mut body = self.plan.assemble(piece, kit);
            for (name, value) in
                inherited.iter().filter(|(name, _)| own.iter().flatten().all(|(set, _)| set != name))
            {
                body.set(name, value);
            }
            self.copy_surfaces(piece, &mut body);
            if own.is_some() {
                body.set("freeze", &false.to_variant());
            }
            D::set_local_transform(&body, in_host * frame);
            body.set_meta(&mark, &true.to_variant());
            D::set_mass(&body, self.masses[piece]);
            D::set_velocity(&body, velocity);
            let birth = births.next().unwrap_or_default();
            // One that is made anew for another process's snapshot must be older than all that follow.
            let mut last = last_birth::<D>();
            *last = birth.max(*last);
            self.shards[piece] = Some(Shard { node: body.instance_id(), birth });
            bodies.push(body);
        }
        for body in &bodies {
            if host.is_instance_valid() { host.add_child(body) } else { body.clone().free() }
        }
        bodies
    }

    /// Gives a piece's body the materials of the parent's `ImpetusSurface` nodes, but no belt.
    fn copy_surfaces(&self, piece: usize, body: &mut Gd<Node>) {
        let copy = |from: &Gd<Node>, to: &mut Gd<Node>| {
            for child in from.get_children().iter_shared().filter(is_surface) {
                let mut surface: Gd<Node> =
                    ClassDb::singleton().instantiate(&StringName::from(&child.get_class())).to();
                surface.set("material", &child.get("material"));
                to.add_child(&surface);
            }
        };
        if self.whole.has_surfaces {
            for part in 0..self.plan.sources[piece].len() {
                if let Some((holder, mut own)) = self.holder_of(piece, part).zip(body.get_child(part as i32))
                {
                    copy(&holder, &mut own);
                }
            }
            copy(&self.parent, body);
        }
    }
}
