//! A body or an area: everything about it that survives outside a world.

mod area;
mod bodies;
mod collider;
mod extent;
mod fluid;
mod integrate;
mod interaction;
mod mass;
mod params;
mod saved;
mod sensor;
mod state;
mod surface;

use impetus_geometry::{
    Linear, Matrix, Pose, Rotation, Transform, WorldAabb, WorldPoint, WorldPose, WorldTransform,
};
use smallvec::SmallVec;

pub use area::{AreaParams, Gravity, OverlapKind, Override, OverrideMode, Wind};
pub(crate) use bodies::Bodies;
pub use collider::{Collider, OneWay, ShapeSlot};
pub(crate) use extent::Extent;
pub(crate) use fluid::{Ballast, Filling, Wave};
pub use fluid::{Density, Fluid};
pub(crate) use integrate::Motion;
pub(crate) use interaction::interaction;
pub(crate) use mass::Mass;
pub use params::{DampMode, Damping, Filter, Locks, Mode, Params};
pub(crate) use saved::SavedBody;
pub use sensor::{Impact, ImpactEvent, Sensor, SensorSettings};
pub(crate) use state::{State, limited};
pub(crate) use surface::Surfaces;
pub use surface::{Material, Surface};

use crate::core::{Deformable, Environment, InputError, Mechanics, Tag, Twist};

/// The fields that the step reads most come first.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct Body<D: Mechanics> {
    pub(crate) extent: Extent,
    /// Its `travel`, from when its pairs are found until it moves. Otherwise zero.
    pub(crate) outlook: D::Vector,
    pub(crate) state: State<D>,
    pub(crate) mass: Mass<D>,
    pub(crate) params: Params<D>,
    /// What the areas around it make of the world's environment; `None` outside all that override it.
    pub(crate) surroundings: Option<Environment<D>>,
    /// Only within a step.
    pub(crate) ballast: Option<Box<Ballast<D>>>,
    pub(crate) tag: Tag,
    /// The handles of bodies that a joint lets it pass through. One of the two lists the other.
    pub(crate) jointed: SmallVec<[u64; 2]>,
    pub(crate) sensors: Vec<Sensor<D>>,
    pub(crate) surfaces: Option<Box<Surfaces<D>>>,
    pub(crate) collider: Collider<D>,
    pub(crate) area_params: Option<Box<AreaParams<D>>>,
    /// Outside a world: whether the next one is to list it as resurfaced.
    pub(crate) is_resurfaced: bool,
    pub(crate) filling: Option<Box<Filling<D>>>,
    pub(crate) soft: Option<Box<D::SoftBody>>,
}

impl<D: Mechanics> Body<D> {
    /// With Godot's defaults, at the origin and without shapes.
    pub fn new(mode: Mode, tag: Tag) -> Self {
        let mut body = Self {
            extent: Extent::default(),
            outlook: D::Vector::ZERO,
            state: State::default(),
            mass: Mass::immovable(),
            params: Params::new(mode),
            collider: Collider::default(),
            surroundings: None,
            ballast: None,
            surfaces: None,
            is_resurfaced: false,
            filling: None,
            tag,
            jointed: SmallVec::new(),
            sensors: Vec::new(),
            area_params: (mode == Mode::Area).then(Box::default),
            soft: (mode == Mode::Soft).then(Box::default),
        };
        body.update_mass();
        body
    }

    #[inline]
    pub fn tag(&self) -> Tag {
        self.tag
    }

    #[inline]
    pub fn mode(&self) -> Mode {
        self.params.mode
    }

    #[inline]
    pub fn params(&self) -> &Params<D> {
        &self.params
    }

    #[inline]
    pub fn collider(&self) -> &Collider<D> {
        &self.collider
    }

    /// Exactly what was last set, until the body moves.
    #[inline]
    pub fn transform(&self) -> &WorldTransform<D> {
        &self.state.transform
    }

    /// The transform without its scale, which is baked into the shapes.
    #[inline]
    pub fn pose(&self) -> WorldPose<D> {
        Pose::new(self.state.transform.origin, self.state.rotation)
    }

    /// Around the shapes. Up to date after a step or a call to `World::queries`.
    #[inline]
    pub fn bounds(&self) -> &WorldAabb<D> {
        &self.state.bounds
    }

    /// Of the centre of mass. It includes the surface velocity of a static or kinematic body.
    #[inline]
    pub fn velocity(&self) -> Twist<D> {
        self.state.velocity + self.state.surface_velocity
    }

    /// Of the body's point at a position in the world.
    #[inline]
    pub fn velocity_at(&self, position: WorldPoint<D>) -> D::Vector {
        self.velocity().at(position - self.state.centre)
    }

    #[inline]
    pub fn is_sleeping(&self) -> bool {
        self.state.asleep
    }

    #[inline]
    pub fn constant_force(&self) -> Twist<D> {
        self.state.constant_force
    }

    /// In the world.
    #[inline]
    pub fn centre_of_mass(&self) -> WorldPoint<D> {
        self.state.centre
    }

    /// From the body's origin, in world axes.
    #[inline]
    pub fn centre_offset(&self) -> D::Vector {
        self.state.rotation.rotate(self.mass.centre)
    }

    /// In the body's own coordinates.
    pub fn local_centre_of_mass(&self) -> D::Vector {
        self.params
            .centre_of_mass
            .unwrap_or_else(|| self.collider.stretch().inverse().apply(self.mass.centre))
    }

    /// Zero unless the body is rigid.
    #[inline]
    pub fn inverse_mass(&self) -> f32 {
        self.mass.inverse
    }

    /// The inverse mass along each world axis: zero along a locked one.
    #[inline]
    pub fn inverse_mass_by_axis(&self) -> D::Vector {
        self.params.locks.free_linear * self.mass.inverse
    }

    /// In world axes, with the locks applied. Zero unless the body is rigid and may turn.
    #[inline]
    pub fn inverse_inertia(&self) -> D::Inertia {
        let free = self.params.locks.free_angular;
        if !self.mass.can_turn || (self.mass.is_isotropic && free == D::Angular::ONE) {
            self.mass.inverse_inertia
        } else if free == D::Angular::ONE {
            D::rotate_inertia(self.mass.inverse_inertia, self.state.rotation)
        } else {
            D::invert_inertia(D::rotate_inertia(self.mass.inertia, self.state.rotation), free)
        }
    }

    /// Of a rigid body, in world axes and without its locks.
    pub fn inertia(&self) -> D::Inertia {
        D::rotate_inertia(self.mass.inertia, self.state.rotation)
    }

    /// The principal moments of a rigid body, and the rotation from their axes to the body's.
    pub fn principal_inertia(&self) -> (D::Angular, D::Rotation) {
        D::principal_inertia(self.mass.inertia)
    }

    /// The change of velocity that an impulse about the centre of mass causes.
    #[inline]
    pub fn response(&self, impulse: Twist<D>) -> Twist<D> {
        let spin = if impulse.angular == D::Angular::ZERO {
            D::Angular::ZERO
        } else {
            D::apply_inertia(self.inverse_inertia(), impulse.angular)
        };
        Twist::new(impulse.linear * self.inverse_mass_by_axis(), spin)
    }

    /// The total gravity and damping, given the world's.
    #[inline]
    pub fn environment(&self, world: &Environment<D>) -> Environment<D> {
        let around = self.surroundings.as_ref().unwrap_or(world);
        Environment {
            gravity: around.gravity * self.params.gravity_scale,
            linear_damp: self.params.linear_damping.total(around.linear_damp),
            angular_damp: self.params.angular_damping.total(around.angular_damp),
        }
    }

    pub fn slot(&self, index: usize) -> Result<&ShapeSlot<D>, InputError> {
        let slots = self.collider.slots();
        slots.get(index).ok_or(InputError::ShapeIndex { index, count: slots.len() })
    }

    /// `velocity` within the locks and the speed limits.
    #[inline]
    pub(crate) fn permitted(&self, velocity: Twist<D>, length_unit: f32) -> Twist<D> {
        let locks = &self.params.locks;
        let angular =
            if self.mass.can_turn { velocity.angular * locks.free_angular } else { D::Angular::ZERO };
        limited(Twist::new(velocity.linear * locks.free_linear, angular), length_unit)
    }

    /// Whether either body lists the other as a collision exception, or a joint does.
    #[inline]
    pub fn excepts(&self, other: &Self) -> bool {
        self.params.exceptions.binary_search(&other.tag.handle).is_ok()
            || other.params.exceptions.binary_search(&self.tag.handle).is_ok()
            || self.jointed.contains(&other.tag.handle)
            || other.jointed.contains(&self.tag.handle)
    }

    /// Requests what it takes to tell whether a pair has moved, or is apart.
    #[inline(always)]
    pub(crate) fn prefetch_placement(&self) {
        impetus_base::prefetch_bytes(self, std::mem::offset_of!(Self, state.surface_velocity));
    }

    /// Requests what else it takes to make a pair's manifolds.
    #[inline(always)]
    pub(crate) fn prefetch_surface(&self) {
        impetus_base::prefetch(&self.mass.centre[0]);
        impetus_base::prefetch(&self.params.friction);
        impetus_base::prefetch(&self.sensors);
        self.collider.prefetch();
    }

    /// Requests what it takes to tell whether it interacts with another body.
    #[inline(always)]
    pub(crate) fn prefetch_filter(&self) {
        let bytes = std::mem::offset_of!(Self, sensors) - std::mem::offset_of!(Self, params);
        impetus_base::prefetch_bytes(&self.params, bytes);
    }

    /// Puts the body at a transform whose stretch is already baked into its shapes.
    pub(crate) fn place(&mut self, transform: &WorldTransform<D>, rotation: D::Rotation) {
        self.state.transform = *transform;
        self.state.rotation = rotation;
        self.state.centre = transform.origin + self.centre_offset();
        self.state.centre_error = D::Vector::ZERO;
    }

    /// Brings a soft body's shape in line with its points. Its origin is their centre, where areas measure
    /// gravity.
    pub(crate) fn follow_points(&mut self) {
        let Some(soft) = self.soft.as_deref() else { return };
        let centre = soft.centre();
        self.collider.deform(|shape| soft.deform(shape, centre));
        self.place(&Transform::at(centre), D::Rotation::IDENTITY);
    }

    /// Brings the transform in line after the centre of mass or the rotation has changed.
    #[inline]
    pub(crate) fn update_transform(&mut self) {
        let turned = self.state.rotation.to_matrix();
        self.state.transform = Transform {
            basis: self.collider.stretch.as_deref().map_or(turned, |&stretch| turned * stretch),
            origin: self.state.centre - turned.apply(self.mass.centre),
        };
    }
}
