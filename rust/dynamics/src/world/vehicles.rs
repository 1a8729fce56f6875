//! The tyres' part in a step, and what can be read of them.

use glam::Vec3;
use impetus_base::Workers;
use impetus_geometry::{D3, WorldPoint};

use super::World;
use crate::body::Mode;
use crate::core::{BodyId, JointId};
use crate::joint::{Detail, Rolling, Tread};
use crate::vehicle::{self, Update};

/// Cars.
const GRAIN: usize = 8;

/// A tyre after the last step that it was awake for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TyreReading {
    pub compression: f32,
    pub load: f32,
    /// By how much its rim outruns the ground, as a share of the ground's speed.
    pub slip: f32,
    /// Positive while it slides to the left.
    pub slip_angle: f32,
    /// Where it touches, in the world.
    pub contact: Option<WorldPoint<D3>>,
    /// The id of the material there, or zero.
    pub material: u64,
}

impl World<D3> {
    pub fn tyre_reading(&self, id: JointId) -> Option<TyreReading> {
        let ((tyre, rolling), chassis) = (self.joints.tyre(id)?, &self.bodies[self.joints.chassis(id)]);
        let (ground, [shape, piece]) =
            (self.joints.ends(id)[0].filter(|_| rolling.is_touching), rolling.piece);
        let sole = chassis.state.rotation * (rolling.sole + Vec3::Y * rolling.compression);
        let contact = ground.map(|_| chassis.transform().transform_point(tyre.position) + sole);
        let material = ground.map_or(0, |ground| self.bodies[ground].material_of_piece(shape, piece).id);

        let (load, slip, slip_angle) =
            (rolling.forces[0] + rolling.forces[1], rolling.slip, rolling.slip_angle);
        Some(TyreReading { compression: rolling.compression, load, slip, slip_angle, contact, material })
    }

    /// A tyre's compression, and its angles about the chassis's y and then about its axle.
    #[inline]
    pub fn wheel_pose(&self, id: JointId) -> Option<[f32; 3]> {
        self.joints.tyre(id).map(|(_, rolling)| [rolling.compression, rolling.steering, rolling.angle])
    }

    /// A vehicle's gear, and its rpm, which is zero until its first step.
    pub fn engine_reading(&self, id: JointId) -> Option<(i32, f32)> {
        self.joints.vehicle(id).map(|(_, engine)| (engine.controls.gear, engine.rpm))
    }

    /// What a tyre comes to stand on wakes, and so must have its contacts updated. Those may wake further cars.
    pub(crate) fn update_contacts_and_tyres(&mut self, dt: f32, workers: &mut Workers) {
        let firsts = self.joints.tyres().iter().filter(|&&id| vehicle::is_first_tyre(id, &self.joints));
        let (awake, mut rest): (Vec<_>, Vec<_>) =
            firsts.map(|&id| self.joints.chassis(id)).partition(|&id| self.is_rolling(id));
        self.roll_tyres(&awake, true, dt, workers);
        self.update_contacts(dt, workers);
        let frozen = Vec::from_iter(rest.iter().copied().filter(|&id| !self.bodies.mode(id).is_rigid()));
        frozen.into_iter().for_each(|id| self.lift_tyres(id));
        rest.retain(|&id| self.is_rolling(id));
        self.roll_tyres(&rest, false, dt, workers);
    }

    fn is_rolling(&self, chassis: BodyId) -> bool {
        self.bodies.mode(chassis).is_rigid() && self.graph.is_awake(chassis)
    }

    /// Unless it `may_wake`, a sleeper that a tyre meets counts as fixed until the next step.
    fn roll_tyres(&mut self, cars: &[BodyId], may_wake: bool, dt: f32, workers: &mut Workers) {
        if cars.is_empty() {
            return;
        }
        let (scene, mut blocks) =
            ((&self.joints, self.committed_queries().as_stepped()), Vec::<Vec<Update>>::new());
        let blocks = workers.collect(cars.len(), GRAIN, &mut blocks, |range, updates| {
            updates.reserve(5 * range.len());
            cars[range].iter().for_each(|&id| vehicle::roll(id, scene, dt, updates));
        });
        let mut ties = Vec::new();
        for &Update { id, detail, ground } in blocks.iter().flatten() {
            self.joints.set_detail(id, detail);
            // In the air it keeps hold of scenery, which it will most likely land on, but lets an island go.
            let [held, _] = self.joints.ends(id);
            let is_sleeper = |id: BodyId| self.bodies.mode(id).is_rigid() && !self.graph.is_awake(id);
            let wanted = match ground {
                Some(ground) => Some(ground).filter(|&id| may_wake || !is_sleeper(id)),
                None => held.filter(|&id| self.bodies.mode(id) == Mode::Static),
            };
            ties.extend((wanted != held).then_some((id, wanted)));
        }
        ties.sort_unstable_by_key(|&(id, _)| self.joints.order(id));
        ties.into_iter().for_each(|(id, ground)| self.retie(id, [ground, Some(self.joints.chassis(id))]));
    }

    /// The tyres of a body that is not rigid touch nothing.
    fn lift_tyres(&mut self, chassis: BodyId) {
        let edges = self.joints.edges(chassis).iter().map(|edge| edge.joint);
        let is_down = |&id: &JointId| {
            self.joints.tyre(id).is_some()
                && matches!(self.joints.ends(id), [Some(_), Some(own)] if own == chassis)
        };
        for id in Vec::from_iter(edges.filter(is_down)) {
            let Some((_, &rolling)) = self.joints.tyre(id) else { continue };
            let rolling = Rolling { forces: [0.0; 4], is_touching: false, ..rolling };
            self.joints.set_detail(id, Detail::Tread(Tread { rolling, ..Default::default() }));
            self.retie(id, [None, Some(chassis)]);
        }
    }
}
