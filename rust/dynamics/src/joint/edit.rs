//! How joints enter, change and leave.

use impetus_geometry::WorldPose;

use super::{
    Action, Breakage, Definition, Detail, Joint, JointEdge, JointHeader, JointState, Joints, Mechanism,
    Parts, Spec, Strength, WORLD,
};
use crate::body::Bodies;
use crate::core::{BodyId, JointId, Mechanics};

fn put<T>(list: &mut Vec<T>, id: JointId, value: T) {
    match list.get_mut(id.index()) {
        Some(slot) => *slot = value,
        None => list.push(value),
    }
}

impl<D: Mechanics> Joints<D> {
    /// It begins broken. `None` is the world.
    pub fn insert(
        &mut self,
        ends: [Option<BodyId>; 2],
        action: Action<D>,
        target: WorldPose<D>,
        handle: u64,
    ) -> JointId {
        let is_gear = matches!(action, Action::Mechanism(Mechanism::Gear { .. }, _));
        assert!(ends[0] != ends[1] || is_gear, "a joint needs two bodies");
        let id = JointId(self.ids.allocate());
        let is_drive = matches!(action, Action::Drive(_));
        let serial = if is_drive { &mut self.last_drive_serial } else { &mut self.last_serial };
        *serial += 1;
        let (serial, strength) = (*serial, Strength::UNBREAKABLE);
        let (bodies, parts) = (ends.map(|end| end.unwrap_or(WORLD)), Parts::default());
        let header = JointHeader {
            bodies,
            parts,
            stale: false,
            breakable: false,
            broken: true,
            geared: false,
            excluder: None,
        };
        put(&mut self.headers, id, header);
        put(&mut self.definitions, id, Definition { serial, handle, bodies, action, strength });
        put(&mut self.specs, id, Spec::idle());
        put(&mut self.states, id, JointState::default());
        put(&mut self.targets, id, [target; 2]);
        put(&mut self.places, id, [0; 2]);
        self.drives.extend(is_drive.then_some(id));
        self.gears.extend(is_gear.then_some(id));
        self.tyres.extend(matches!(action, Action::Mechanism(Mechanism::Tyre(_), _)).then_some(id));
        self.furnish(id);
        id
    }

    /// It must be broken.
    pub fn remove(&mut self, id: JointId) {
        if self.is_drive(id) {
            let found = self.drives.binary_search_by_key(&self.order(id), |&drive| self.order(drive));
            self.drives.remove(found.expect("every drive is listed"));
        }
        if let Some(place) = self.tyre(id).and_then(|_| self.tyres.iter().position(|&tyre| tyre == id)) {
            self.tyres.swap_remove(place);
        }
        self.leave_gears(id);
        self.details.get_mut(id.index()).into_iter().for_each(|detail| *detail = Detail::None);
        self.definitions[id.index()].serial = 0;
        self.ids.free(id.0);
    }

    /// Returns whether that is a change. The joint keeps its impulses.
    pub fn set_action(&mut self, id: JointId, action: Action<D>) -> bool {
        let is_new = self.action(id) != action;
        if is_new {
            self.definitions[id.index()].action = action;
            self.furnish(id);
            self.outdate(id);
        }
        is_new
    }

    fn furnish(&mut self, id: JointId) {
        if let Action::Mechanism(mechanism, _) = &self.definitions[id.index()].action {
            self.details.resize(self.details.len().max(id.index() + 1), Detail::None);
            mechanism.furnish(&mut self.details[id.index()]);
        }
    }

    /// It must be broken.
    pub fn set_ends(&mut self, id: JointId, ends: [Option<BodyId>; 2]) {
        self.headers[id.index()].bodies = ends.map(|end| end.unwrap_or(WORLD));
    }

    /// A broken joint gives back the ends that it borrowed, since nothing tells it when those leave.
    pub fn return_ends(&mut self, id: JointId) {
        self.headers[id.index()].bodies = self.definitions[id.index()].bodies;
    }

    /// Returns whether the target has moved.
    pub fn aim(&mut self, id: JointId, target: WorldPose<D>, jump: bool) -> bool {
        let [from, to] = self.targets[id.index()];
        self.targets[id.index()] = [if jump { target } else { from }, target];
        to != target
    }

    pub fn set_strength(&mut self, id: JointId, strength: Strength) {
        self.definitions[id.index()].strength = strength;
        self.headers[id.index()].breakable = strength != Strength::UNBREAKABLE;
    }

    pub fn take_breakages(&mut self) -> impl Iterator<Item = Breakage> {
        self.breakages.drain(..)
    }

    pub fn has_breakages(&self) -> bool {
        !self.breakages.is_empty()
    }

    /// After an edit of a body, which may have moved its anchors.
    pub fn outdate_those_of(&mut self, body: BodyId) {
        (0..self.edges(body).len()).for_each(|index| self.outdate(self.edges(body)[index].joint));
    }

    pub(super) fn outdate(&mut self, id: JointId) {
        if !std::mem::replace(&mut self.headers[id.index()].stale, true) {
            self.stale.push(id);
        }
    }

    /// Gives a broken joint its edges again.
    pub fn mend(&mut self, id: JointId) {
        self.headers[id.index()].broken = false;
        self.outdate(id);
        let [a, b] = self.headers[id.index()].bodies;
        for (own, other) in [(a, b), (b, a)].into_iter().filter(|&(own, _)| own != WORLD) {
            if self.edges.len() <= own.index() {
                self.edges.resize_with(own.index() + 1, Default::default);
            }
            self.edges[own.index()].push(JointEdge { joint: id, other });
            self.note_place(own, self.edges[own.index()].len() - 1);
        }
        self.share_chassis(id);
    }

    pub fn sever(&mut self, id: JointId) {
        self.states[id.index()] = JointState::default();
        self.headers[id.index()].broken = true;
        for (end, place) in self.ends(id).into_iter().zip(self.places[id.index()]) {
            let Some(body) = end else { continue };
            self.edges[body.index()].swap_remove(place as usize);
            self.note_place(body, place as usize);
        }
        self.share_chassis(id);
    }

    /// After an edge has come to this place among a body's.
    pub(super) fn note_place(&mut self, body: BodyId, place: usize) {
        if let Some(&JointEdge { joint, .. }) = self.edges(body).get(place) {
            let side = usize::from(self.headers[joint.index()].bodies[1] == body);
            self.places[joint.index()][side] = place as u32;
        }
    }

    /// The wheels of one body share its weight, so each one that comes or goes changes the others' springs.
    fn share_chassis(&mut self, id: JointId) {
        if self.is_wheel(id) {
            self.outdate_those_of(self.headers[id.index()].bodies[0]);
        }
    }

    /// Makes the two bodies pass through each other, or stop doing so, as the joint now asks. Returns the body
    /// whose list of exceptions that has changed.
    pub fn update_exclusion(&mut self, id: JointId, bodies: &mut Bodies<D>) -> Option<BodyId> {
        let JointHeader { bodies: ends, broken, excluder, .. } = self.headers[id.index()];
        let excludes = matches!(
            self.definitions[id.index()].action,
            Action::Joint(Joint { collides: false, .. }) | Action::Mechanism(_, false)
        );
        if (excludes && !broken && !ends.contains(&WORLD)) == excluder.is_some() {
            return None;
        }
        // The body with fewer joints keeps the list, so that a beam with a thousand ropes has a short one.
        let [first_count, second_count] = ends.map(|body| self.edges(body).len());
        let side = excluder.unwrap_or(u8::from(second_count <= first_count));
        let (own, other) = (ends[usize::from(side)], ends[usize::from(1 - side)]);
        let handle = bodies[other].tag.handle;
        let list = &mut bodies[own].jointed;
        match excluder.and_then(|_| list.iter().position(|&listed| listed == handle)) {
            Some(place) => drop(list.swap_remove(place)),
            None => list.push(handle),
        }
        self.headers[id.index()].excluder = excluder.xor(Some(side));
        Some(own)
    }

    /// # Panics
    /// If joints and their bodies disagree.
    pub fn validate(&self, bodies: &Bodies<D>) {
        let mut ends = 0;
        for id in self.ids() {
            for body in self.ends(id).into_iter().flatten().filter(|_| !self.is_broken(id)) {
                assert!(bodies.contains(body), "{id:?} has its bodies");
                let place = self.places[id.index()][usize::from(self.ends(id)[1] == Some(body))];
                assert_eq!(self.edges(body)[place as usize].joint, id, "it has edges");
                ends += 1;
            }
            assert!(self.states[id.index()].load.is_finite(), "{id:?} is finite");
        }
        assert_eq!(ends, self.edges.iter().map(|edges| edges.len()).sum::<usize>(), "joint edges");
    }
}
