//! The pieces that a body will break into, ready to become nodes.

use godot::classes::{Material, PackedScene};
use godot::prelude::*;
use impetus_dynamics::InputError;
use impetus_gameplay::fracture::{Cutting, Mesh, Pattern, Round};
use impetus_geometry::{Linear, Matrix, Pose, Shape, ShapeKind, Transform, Vector};

use super::dimension::{Fitting, find_looks};
use super::{FractureDimension, Settings, ready_made};
use crate::bridge::Bridge;
use crate::nodes::support::in_editor;
use crate::report::{ApiError, Result};

/// Its frame is the body's without the scale, so that pieces have none.
pub struct Plan<D: FractureDimension> {
    pub pattern: Pattern<D>,
    /// Of each piece.
    pub shapes: Vec<Vec<Fitting<D>>>,
    /// For each of those, which of the body's enabled shapes it was cut from. Ready-made pieces have none.
    pub sources: Vec<Vec<usize>>,
    /// The body's scale.
    pub stretch: Transform<D>,
    /// What the editor draws.
    pub seams: Vec<[D::Vector; 2]>,
    pub stock: Stock<D>,
}

pub enum Stock<D: FractureDimension> {
    /// For each look of the body, what each piece has of it.
    Cut(Vec<Vec<Option<D::Cutout>>>),
    /// With the mass of each piece, if they are bodies.
    ReadyMade(Gd<PackedScene>, Vec<f32>),
}

/// The nodes of one piece.
pub struct Kit<D: FractureDimension> {
    /// A ready-made one, which holds its own looks.
    pub body: Option<Gd<Node>>,
    pub looks: Vec<Gd<Node>>,
    /// Where the body is, or what the looks are relative to.
    pub frame: Transform<D>,
}

impl<D: FractureDimension> Plan<D> {
    /// For the pieces with these indices. `looks` are the body's, of which some may have been freed.
    pub fn kits(&self, pieces: &[usize], looks: &[Gd<Node>], inner: Option<&Gd<Material>>) -> Vec<Kit<D>> {
        let cutouts = match &self.stock {
            Stock::Cut(cutouts) => cutouts,
            Stock::ReadyMade(scene, _) => return ready_made::kits(self, scene, pieces),
        };
        let live = looks.iter().zip(cutouts).filter(|(look, _)| look.is_instance_valid());
        let makers: Vec<_> = live.map(|(look, cutouts)| (D::imitate(look, inner), cutouts)).collect();
        let kit = |&piece: &usize| Kit {
            body: None,
            looks: makers.iter().filter_map(|(make, cutouts)| cutouts[piece].as_ref().map(make)).collect(),
            frame: Transform::at(self.pattern.pieces[piece].centre),
        };
        pieces.iter().map(kit).collect()
    }

    /// Makes a rigid body of a piece's kit.
    pub fn assemble(&self, piece: usize, kit: Kit<D>) -> Gd<Node> {
        kit.body.unwrap_or_else(|| {
            let to_piece = Transform::at(-kit.frame.origin);
            let mut body =
                D::new_body(self.shapes[piece].iter().map(|(shape, at)| (shape.clone(), to_piece * *at)));
            kit.looks.iter().for_each(|look| body.add_child(look));
            body
        })
    }
}

/// All that a plan is made from.
pub struct Order<'a, D: FractureDimension> {
    settings: &'a Settings,
    stretch: Transform<D>,
    shapes: Vec<Fitting<D>>,
    looks: Vec<(Gd<Node>, Transform<D>)>,
}

impl<'a, D: FractureDimension> Order<'a, D> {
    pub fn of(body: &Gd<Node>, settings: &'a Settings) -> Self {
        // That of the node wavers in its last bits as the body turns.
        let basis = if in_editor() || !D::is_selected() {
            D::global_transform(&body.clone().cast()).split().map(|(_, stretch)| stretch)
        } else {
            D::flush_transform(&mut body.clone().cast());
            let body = Bridge::import(D::rid_of(&body.clone().cast()));
            D::server().body(body).ok().map(|body| body.collider().stretch())
        };
        let stretch = Transform { basis: basis.unwrap_or(D::Matrix::IDENTITY), ..Transform::IDENTITY };
        let shapes = D::shapes(body).into_iter().map(|(_, shape)| shape).collect();
        Self { settings, stretch, shapes, looks: find_looks(body) }
    }

    /// Orders with equal keys give equal plans.
    pub fn key(&self) -> VarArray {
        let Settings { piece_count, seed, pieces, inner_material, .. } = self.settings;
        let mut key = varray![&self.stretch.export_variant(), &pieces.to_variant()];
        if pieces.is_none() {
            key.extend([(*piece_count as i64).to_variant(), seed.to_variant(), inner_material.to_variant()]);
            for (shape, transform) in &self.shapes {
                let (kind, data) = D::shape_data(shape.get_rid());
                key.extend([kind.to_variant(), data, transform.export_variant()]);
            }
            for (look, transform) in &self.looks {
                key.extend([D::fingerprint(look).to_variant(), transform.export_variant()]);
            }
        }
        key
    }

    pub fn plan(&self) -> Result<Plan<D>> {
        let Self { settings, stretch, .. } = *self;
        if let Some(scene) = &settings.pieces {
            return ready_made::plan(scene, stretch);
        }
        let blame = |look: &Gd<Node>, error: ApiError| {
            ApiError::new(format_args!(
                "the {} \"{}\" cannot be cut: {error}",
                look.get_class(),
                look.get_name()
            ))
        };
        let clouds = self.shapes.iter().map(|(shape, transform)| points_of(shape, stretch * *transform));
        let meshes = self
            .looks
            .iter()
            .map(|(look, at)| D::read(look, stretch * *at).map_err(|error| blame(look, error)));
        let (clouds, meshes) = (clouds.collect::<Result<Vec<_>>>()?, meshes.collect::<Result<Vec<_>>>()?);
        let Cutting { pattern, hulls, meshes, seams } = Cutting::<D, _>::new(
            &clouds,
            &meshes,
            settings.piece_count,
            settings.seed as u64,
            build_hull::<D>,
        )?;

        let mut cutouts = Vec::new();
        for ((look, _), shares) in self.looks.iter().zip(meshes) {
            let shares = shares.map_err(|error| blame(look, error.into()))?;
            let cut_out = |share: &Mesh| {
                (!share.faces.is_empty()).then(|| D::cut_out(look, share, settings.inner_material.as_ref()))
            };
            cutouts.push(shares.iter().map(cut_out).collect());
        }
        let shapes = hulls.iter().zip(&pattern.pieces).map(|(hulls, piece)| {
            hulls.iter().zip(&piece.parts).map(|((_, hull), part)| (hull.clone(), part.pose.into())).collect()
        });
        let sources = hulls.iter().map(|hulls| hulls.iter().map(|&(source, _)| source).collect()).collect();
        Ok(Plan { shapes: shapes.collect(), sources, pattern, stretch, seams, stock: Stock::Cut(cutouts) })
    }
}

fn build_hull<D: FractureDimension>(points: &[D::Vector]) -> Option<(D::Shape, Gd<Resource>)> {
    InputError::check_position(
        "a corner",
        points.iter().fold(D::Vector::ZERO, |most, point| most.max(point.abs())),
    )
    .ok()?;
    let resource = D::new_hull(points);
    let built =
        D::is_selected().then(|| D::backend().shapes.geometry(Bridge::import(resource.get_rid())).ok());
    Some((built.unwrap_or_else(|| D::Shape::convex_hull(points).ok())?, resource))
}

/// The name of a shape's type, its data and its geometry. It is convex, or has no inside to break.
pub fn convex_shape<D: FractureDimension>(
    resource: &Gd<Resource>,
) -> Result<(&'static str, Variant, D::Shape)> {
    let (ordinal, data) = D::shape_data(resource.get_rid());
    let kind = D::SHAPE_TYPES.iter().find(|kind| kind.ordinal == ordinal);
    let shape = kind.and_then(|kind| (kind.build)(&data).ok()).unwrap_or_else(D::Shape::hollow);
    if matches!(shape.kind(), ShapeKind::Concave | ShapeKind::Boundary) {
        return Err(ApiError::new(format_args!(
            "its {} is concave or endless, and only convex shapes break",
            resource.get_class()
        )));
    }
    Ok((kind.map_or("", |kind| kind.name), data, shape))
}

/// Points whose hull is a shape.
fn points_of<D: FractureDimension>(
    resource: &Gd<Resource>,
    transform: Transform<D>,
) -> Result<Vec<D::Vector>> {
    InputError::check_transform(&transform)?;
    let (name, data, shape) = convex_shape::<D>(resource)?;
    let points = match name {
        _ if shape.mass_properties().volume == 0.0 => Vec::new(),
        "convex_polygon" => D::import_points(&data)?,
        "cylinder" => Round::Cylinder.points::<D>(&shape),
        "sphere" | "circle" | "capsule" => Round::Capsule.points::<D>(&shape),
        _ => {
            let corner = |signs: usize| {
                let mut corner = shape.bounds(&Pose::IDENTITY).max;
                (0..).zip(corner.components_mut()).for_each(|(axis, x)| *x *= [1.0, -1.0][signs >> axis & 1]);
                corner
            };
            (0..1 << D::AXES).map(corner).collect()
        }
    };
    Ok(points.into_iter().map(|point| transform.transform_point(point)).collect())
}
