//! `PhysicsCircleQueryParameters2D` and `PhysicsSphereQueryParameters3D`.

use godot::classes::{
    CircleShape2D, IPhysicsShapeQueryParameters2D, IPhysicsShapeQueryParameters3D,
    PhysicsShapeQueryParameters2D, PhysicsShapeQueryParameters3D, SphereShape3D,
};
use godot::prelude::*;

use super::support::{NOT_NEGATIVE, assign};

macro_rules! ball_query {
    ($Class:ident, $Base:ident, $IBase:ident, $Ball:ident, $length_unit:tt) => {
        /// Shape query parameters that bring their own round shape.
        ///
        /// Set `radius` and `transform`, and pass it to `intersect_shape` or any other shape query. It works
        /// on every physics engine. Leave `shape` and `shape_rid` alone.
        ///
        /// ```gdscript
        /// query.radius = reach
        /// query.transform = global_transform
        /// for hit in space_state.intersect_shape(query):
        ///     print(hit.collider)
        /// ```
        #[derive(GodotClass)]
        #[class(base = $Base, tool)]
        pub struct $Class {
            /// The radius of the shape.
            #[export(range = (0.0, 100.0, 0.001, or_greater, suffix = $length_unit))]
            #[var(set)]
            radius: f32,
            ball: Gd<$Ball>,
            base: Base<$Base>,
        }

        #[godot_api]
        impl $IBase for $Class {
            fn init(base: Base<$Base>) -> Self {
                let ball = $Ball::new_gd();
                base.to_init_gd().set_shape_rid(ball.get_rid());
                Self { radius: ball.get_radius(), ball, base }
            }
        }

        #[godot_api]
        impl $Class {
            #[func]
            fn set_radius(&mut self, radius: f32) {
                assign!(self.radius = radius, NOT_NEGATIVE => self.ball.set_radius(radius));
            }
        }
    };
}

ball_query!(
    PhysicsCircleQueryParameters2D,
    PhysicsShapeQueryParameters2D,
    IPhysicsShapeQueryParameters2D,
    CircleShape2D,
    "px"
);
ball_query!(
    PhysicsSphereQueryParameters3D,
    PhysicsShapeQueryParameters3D,
    IPhysicsShapeQueryParameters3D,
    SphereShape3D,
    "m"
);
