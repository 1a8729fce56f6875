//! The children of a tyre, which turn and travel with its wheel. They are kept apart from the tyre's node, so that
//! moving them in every tick need not look that up.

use godot::prelude::*;

use crate::dispatch::Held;

/// The compression, the steering and the angle about the axle.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct WheelPose(pub [f32; 3]);

impl WheelPose {
    /// In the chassis's axes.
    fn transform(self) -> Transform3D {
        let [compression, steering, angle] = self.0.map(real::from_f32);
        let ((sin, cos), (lean, upright)) = (steering.sin_cos(), angle.sin_cos());
        let (axle, ahead) = (Vector3::new(cos, 0.0, -sin), Vector3::new(sin, 0.0, cos));
        let turn = Basis::from_cols(
            axle,
            Vector3::UP * upright + ahead * lean,
            ahead * upright - Vector3::UP * lean,
        );
        Transform3D::new(turn, Vector3::UP * compression)
    }
}

struct Rider {
    node: Held<Gd<Node3D>>,
    /// Its transform with the wheel at rest, and the one that it was last given.
    rest: Transform3D,
    shown: Transform3D,
}

#[derive(Default)]
pub struct Riders {
    riders: Vec<Rider>,
    /// What the wheel has done to them, in the tyre's own coordinates.
    motion: Transform3D,
    /// From the chassis's axes to the tyre's and back, unless they are the same.
    turn: Option<[Transform3D; 2]>,
}

impl Riders {
    /// Puts the present ones back at rest, and takes on these.
    pub fn replace(&mut self, children: impl Iterator<Item = Gd<Node>>) {
        self.show(WheelPose::default());
        let rider = |node: Gd<Node3D>| Rider {
            rest: node.get_transform(),
            shown: node.get_transform(),
            node: Held(node),
        };
        self.riders = children.filter_map(|child| child.try_cast().ok()).map(rider).collect();
    }

    pub fn set_basis(&mut self, basis: Basis) {
        let is_turned = basis != Basis::IDENTITY && basis.determinant() != 0.0;
        self.turn =
            is_turned.then(|| [basis.inverse(), basis].map(|basis| Transform3D::new(basis, Vector3::ZERO)));
    }

    /// One that something else has moved stays where that put it on the wheel.
    pub fn show(&mut self, pose: WheelPose) {
        if self.riders.is_empty() {
            self.motion = Transform3D::IDENTITY;
            return;
        }
        let motion = pose.transform();
        let motion = self.turn.map_or(motion, |[to_node, back]| to_node * motion * back);
        let before = std::mem::replace(&mut self.motion, motion);
        for Rider { node: Held(node), rest, shown } in
            self.riders.iter_mut().filter(|rider| motion != before && rider.node.is_instance_valid())
        {
            let now = node.get_transform();
            if now != *shown {
                *rest = before.affine_inverse() * now;
            }
            *shown = motion * *rest;
            node.set_transform(*shown);
        }
    }
}
