//! `ImpetusContact2D` and `ImpetusContact3D`: a lasting contact, for scripts.

use godot::prelude::*;
use impetus_dynamics::LastingContact;
use impetus_geometry::{D2, D3};

use crate::bridge::Bridge;
use crate::nodes::scene::SceneDimension;
use crate::nodes::statics::require_impetus;
use crate::nodes::support::instance;
use crate::nodes::surfaces::ImpetusMaterial;
use crate::report::Result;

pub fn loudest<D: SceneDimension>(body: Option<Rid>, mask: u32) -> Result<Option<LastingContact<D>>> {
    require_impetus::<D>()?;
    let server = D::server();
    let place = body.and_then(|body| server.locate(Bridge::import(body)).ok());
    Ok(place.and_then(|(world, id)| world.loudest_contact(id, mask)))
}

macro_rules! contact {
    ($Class:ident, $D:ident, $Vector:ident) => {
        /// A contact that goes on from step to step, for the sounds of scraping and rolling.
        ///
        /// It is read-only and never changes. Units are metres in 3D and pixels in 2D.
        ///
        /// ```gdscript
        /// var contact := sensor.get_contact()
        /// scrape.volume_linear = clampf(contact.load * contact.slide_speed / 500.0, 0.0, 1.0)
        /// ```
        #[derive(GodotClass)]
        #[class(base = RefCounted, init, tool)]
        pub struct $Class {
            /// `false` if the body touches nothing, when every number is zero too.
            #[var(no_set)]
            touching: bool,
            /// The force with which the two bodies press on each other.
            #[var(no_set)]
            load: f32,
            /// The speed at which the two surfaces slip past each other.
            #[var(no_set)]
            slide_speed: f32,
            /// The speed at which one rolls on the other: its spin times its radius.
            #[var(no_set)]
            roll_speed: f32,
            /// The global position at which the load acts.
            #[var(no_set)]
            position: $Vector,
            /// The unit normal of the contact, pointing toward this body.
            #[var(no_set)]
            normal: $Vector,
            /// The other body's object, or `null` if it has none or has been freed.
            #[var(no_set, get = get_collider)]
            collider: PhantomVar<Option<Gd<Object>>>,
            /// What this body is made of there, or `null` if that is no `ImpetusMaterial`.
            #[var(no_set)]
            material: Option<Gd<ImpetusMaterial>>,
            /// Likewise for the other body.
            #[var(no_set)]
            collider_material: Option<Gd<ImpetusMaterial>>,
            collider_id: u64,
        }

        #[godot_api]
        impl $Class {
            #[func]
            fn get_collider(&self) -> Option<Gd<Object>> {
                instance(self.collider_id)
            }
        }

        impl $Class {
            pub fn create(found: Option<LastingContact<$D>>) -> Gd<Self> {
                let contact = found.unwrap_or_default();
                Gd::from_object(Self {
                    touching: found.is_some(),
                    load: contact.load,
                    slide_speed: contact.slide_speed,
                    roll_speed: contact.roll_speed,
                    position: contact.position.export(),
                    normal: contact.normal.export(),
                    collider: PhantomVar::default(),
                    material: ImpetusMaterial::with_id(contact.materials[0]),
                    collider_material: ImpetusMaterial::with_id(contact.materials[1]),
                    collider_id: contact.collider.instance,
                })
            }
        }
    };
}

contact!(ImpetusContact2D, D2, Vector2);
contact!(ImpetusContact3D, D3, Vector3);
