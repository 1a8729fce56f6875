//! Pieces that come from a scene: its rigid bodies or, if it has none, its meshes, polygons and sprites.

use godot::classes::PackedScene;
use godot::prelude::*;
use impetus_dynamics::InputError;
use impetus_gameplay::fracture::{MAX_PIECES, Part, Pattern};
use impetus_geometry::{Linear, Matrix, Shape, Transform};

use super::FractureDimension;
use super::dimension::{Fitting, find, find_looks};
use super::plan::{Kit, Plan, Stock, convex_shape};
use crate::nodes::support::require;
use crate::report::{ApiError, Result};

fn is_body<D: FractureDimension>(node: &Gd<Node>) -> bool {
    node.clone().try_cast::<D::RigidBody>().is_ok()
}

/// Takes nodes from their parents, and frees what is left of the root.
fn pluck<D: FractureDimension>(root: Gd<Node>, nodes: &[(Gd<Node>, Transform<D>)]) {
    for (node, _) in nodes {
        node.get_parent().into_iter().for_each(|mut parent| parent.remove_child(node));
    }
    root.free();
}

/// New nodes for all the pieces, which the caller must free or use.
fn unpack<D: FractureDimension>(
    scene: &Gd<PackedScene>,
    stretch: Transform<D>,
) -> Vec<(Gd<Node>, Transform<D>)> {
    let Some(root) = scene.can_instantiate().then(|| scene.instantiate()).flatten() else {
        return Vec::new();
    };
    let mut nodes = find::<D>(&root, &is_body::<D>, &|node| !is_body::<D>(node));
    if nodes.is_empty() {
        nodes = find_looks(&root);
    }
    let frame = stretch * D::local_transform(&root);
    pluck(root, &nodes);
    nodes.into_iter().map(|(node, transform)| (node, frame * transform)).collect()
}

pub fn plan<D: FractureDimension>(scene: &Gd<PackedScene>, stretch: Transform<D>) -> Result<Plan<D>> {
    let nodes = unpack(scene, stretch);
    let plan = read(scene, stretch, &nodes);
    nodes.into_iter().for_each(|(node, _)| node.free());
    plan
}

fn read<D: FractureDimension>(
    scene: &Gd<PackedScene>,
    stretch: Transform<D>,
    nodes: &[(Gd<Node>, Transform<D>)],
) -> Result<Plan<D>> {
    require(!nodes.is_empty(), "the scene in pieces has no rigid body, and nothing to make one of")?;
    require(
        nodes.len() <= MAX_PIECES,
        &format!("the scene has {} pieces, above the limit of {MAX_PIECES}", nodes.len()),
    )?;
    let (mut shapes, mut parts) = (Vec::new(), Vec::new());
    for (piece, (node, transform)) in nodes.iter().enumerate() {
        let blame =
            |error| ApiError::new(format_args!("the piece \"{}\" is unfit: {error}", node.get_name()));
        let own = shapes_of(node, *transform).map_err(blame)?;
        parts.extend(parts_of(&own).map_err(blame)?.into_iter().map(|part| (piece, part)));
        shapes.push(own);
    }
    let pattern = Pattern::of(parts);
    let bonds = pattern
        .pieces
        .iter()
        .flat_map(|piece| piece.bonds.iter().map(|&other| [piece.centre, pattern.pieces[other].centre]));
    let masses =
        nodes.iter().filter_map(|(node, _)| node.get("mass").try_to().ok().filter(|_| is_body::<D>(node)));
    Ok(Plan {
        seams: bonds.collect(),
        pattern,
        sources: vec![Vec::new(); shapes.len()],
        shapes,
        stretch,
        stock: Stock::ReadyMade(scene.clone(), masses.collect()),
    })
}

fn shapes_of<D: FractureDimension>(node: &Gd<Node>, transform: Transform<D>) -> Result<Vec<Fitting<D>>> {
    if is_body::<D>(node) {
        return Ok(D::shapes(node)
            .into_iter()
            .map(|(_, (shape, inner))| (shape, transform * inner))
            .collect());
    }
    let lower = |position: glam::Vec3| {
        let mut point = D::Vector::ZERO;
        point.components_mut().copy_from_slice(&position.to_array()[..D::AXES]);
        InputError::check_position("a vertex", point)
    };
    let points = D::read(node, transform)?
        .vertices
        .iter()
        .map(|vertex| lower(vertex.position))
        .collect::<Result<Vec<_>, _>>()?;
    require(points.len() > D::AXES, "it has no inside")?;
    Ok(vec![(D::new_hull(&points), Transform::IDENTITY)])
}

fn parts_of<D: FractureDimension>(shapes: &[Fitting<D>]) -> Result<Vec<Part<D>>> {
    let mut parts = Vec::new();
    for (shape, transform) in shapes {
        let ((_, _, shape), (pose, stretch)) =
            (convex_shape::<D>(shape)?, InputError::check_transform(transform)?);
        let shape = if stretch == D::Matrix::IDENTITY { shape } else { shape.stretched(&stretch) };
        parts.extend((shape.mass_properties().volume > 0.0).then_some(Part { shape, pose }));
    }
    require(!parts.is_empty(), "it has no collision shape with an inside")?;
    Ok(parts)
}

pub fn kits<D: FractureDimension>(plan: &Plan<D>, scene: &Gd<PackedScene>, pieces: &[usize]) -> Vec<Kit<D>> {
    let mut nodes: Vec<Option<(Gd<Node>, Transform<D>)>> =
        unpack(scene, plan.stretch).into_iter().map(Some).collect();
    let mut kit = |&piece: &usize| {
        let frame = Transform::<D>::at(plan.pattern.pieces[piece].centre);
        match nodes.get_mut(piece).and_then(Option::take) {
            Some((body, frame)) if is_body::<D>(&body) => Kit { body: Some(body), looks: Vec::new(), frame },
            Some((look, transform)) => {
                D::set_local_transform(&look, Transform::<D>::at(-frame.origin) * transform);
                Kit { body: None, looks: vec![look], frame }
            }
            // The scene has been packed anew since.
            None => Kit { body: None, looks: Vec::new(), frame },
        }
    };
    let kits = pieces.iter().map(&mut kit).collect();
    nodes.into_iter().flatten().for_each(|(node, _)| node.free());
    kits
}

impl<D: FractureDimension> Kit<D> {
    /// Its looks alone, in the frame of the plan.
    pub fn into_looks(self) -> Vec<Gd<Node>> {
        let mut looks: Vec<(Gd<Node>, Transform<D>)> =
            self.looks.into_iter().map(|look| (look.clone(), D::local_transform(&look))).collect();
        if let Some(body) = self.body {
            looks = find_looks(&body);
            pluck(body, &looks);
        }
        looks.iter().for_each(|(look, transform)| D::set_local_transform(look, self.frame * *transform));
        looks.into_iter().map(|(look, _)| look).collect()
    }
}
