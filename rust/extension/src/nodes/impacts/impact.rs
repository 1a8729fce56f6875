//! `ImpetusImpact2D` and `ImpetusImpact3D`: one impact, for scripts.

use godot::prelude::*;
use impetus_dynamics::{Impact, Sensor};
use impetus_geometry::{D2, D3};

use crate::bridge::Bridge;
use crate::nodes::scene::SceneDimension;
use crate::nodes::support::instance;
use crate::nodes::surfaces::ImpetusMaterial;

pub trait ImpactDimension: SceneDimension {
    fn impact_variant(impact: &Impact<Self>, sequence: u64) -> Variant;
}

/// A sensor's latest impact, copied out so that its object can be made with no lock held.
pub fn latest<D: SceneDimension>(sensor: &Sensor<D>) -> (Impact<D>, u64) {
    (sensor.latest().copied().unwrap_or_default(), sensor.sequence())
}

macro_rules! impact {
    ($Class:ident, $D:ident, $Vector:ident) => {
        /// One hit, as the body with the sensor felt it.
        ///
        /// It is read-only and never changes, so it is safe to keep. Positions are global, and units are
        /// metres in 3D and pixels in 2D.
        ///
        /// ```gdscript
        /// func _on_impacted(impact):
        ///     health -= impact.value / mass
        ///     $Sparks.global_position = impact.position
        /// ```
        #[derive(GodotClass)]
        #[class(base = RefCounted, init, tool)]
        pub struct $Class {
            /// `false` until the sensor's first impact, when every number is zero too.
            #[var(no_set)]
            hit: bool,
            /// Rises by one for each physics step in which the sensor had an impact.
            #[var(no_set)]
            sequence: i64,
            /// How hard the hit was: the normal impulse that the two bodies alone would exchange, with their
            /// inertia and without friction. A flat landing gives mass × (1 + bounce) × speed.
            #[var(no_set)]
            value: f32,
            /// The normal impulse that the solver really applied in that step, which includes the weight of
            /// any load. A hit that straddles two steps has only its first part here.
            /// It is zero for a character's own move, and `NAN` on other physics engines.
            #[var(no_set)]
            solver_impulse: f32,
            /// The closing speed along the normal, at the fastest point of the contact.
            #[var(no_set)]
            speed: f32,
            /// The speed at which the two surfaces slid past each other there.
            #[var(no_set)]
            slide_speed: f32,
            /// Where the bodies met.
            #[var(no_set)]
            position: $Vector,
            /// The unit normal of the contact, pointing toward this body.
            #[var(no_set)]
            normal: $Vector,
            /// The velocity of this body at `position`, before the hit.
            #[var(no_set)]
            velocity: $Vector,
            /// The velocity of the other body at `position`, before the hit.
            #[var(no_set)]
            collider_velocity: $Vector,
            /// The other body's object, or `null` if it has none or has been freed.
            #[var(no_set, get = get_collider)]
            collider: PhantomVar<Option<Gd<Object>>>,
            /// The instance id of the other body's object, or zero if it has none.
            #[var(no_set)]
            collider_id: i64,
            /// The other body's RID.
            #[var(no_set)]
            #[init(val = Rid::Invalid)]
            collider_rid: Rid,
            /// The index of the other body's shape.
            #[var(no_set)]
            collider_shape: i32,
            /// The index of this body's shape.
            #[var(no_set)]
            local_shape: i32,
            /// What this body is made of there, or `null` if that is no `ImpetusMaterial`. Needs Impetus.
            #[var(no_set)]
            material: Option<Gd<ImpetusMaterial>>,
            /// Likewise for the other body.
            #[var(no_set)]
            collider_material: Option<Gd<ImpetusMaterial>>,
        }

        #[godot_api]
        impl $Class {
            #[func]
            fn get_collider(&self) -> Option<Gd<Object>> {
                instance(self.collider_id as u64)
            }
        }

        impl $Class {
            pub fn create((impact, sequence): (Impact<$D>, u64)) -> Gd<Self> {
                Gd::from_object(Self {
                    hit: sequence > 0,
                    sequence: sequence as i64,
                    value: impact.value,
                    solver_impulse: impact.solver_impulse,
                    speed: impact.speed,
                    slide_speed: impact.slide_speed,
                    position: impact.position.export(),
                    normal: impact.normal.export(),
                    velocity: impact.velocities[0].export(),
                    collider_velocity: impact.velocities[1].export(),
                    collider: PhantomVar::default(),
                    collider_id: impact.collider.instance as i64,
                    collider_rid: Rid::new(impact.collider.handle),
                    collider_shape: impact.shapes[1] as i32,
                    local_shape: impact.shapes[0] as i32,
                    material: ImpetusMaterial::with_id(impact.materials[0]),
                    collider_material: ImpetusMaterial::with_id(impact.materials[1]),
                })
            }
        }

        impl ImpactDimension for $D {
            fn impact_variant(impact: &Impact<Self>, sequence: u64) -> Variant {
                $Class::create((*impact, sequence)).to_variant()
            }
        }
    };
}

impact!(ImpetusImpact2D, D2, Vector2);
impact!(ImpetusImpact3D, D3, Vector3);
