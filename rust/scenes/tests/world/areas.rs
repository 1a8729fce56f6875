//! Areas against a brute-force oracle, under random edits.

use std::collections::BTreeSet;

use impetus_base::Executor;
use impetus_dynamics::{
    Attraction, Attractor, BodyId, FieldFalloff, Filter, Mode, OverlapKind, OverrideMode, Simulate,
};
use impetus_geometry::{Linear, Pose, Reach, Shape, Transform};
use impetus_scenes::Stage;

use crate::assert_near;

in_both_dimensions!(
    events_track_the_true_overlaps,
    events_track_a_swarm_of_drifting_areas,
    events_and_fields_repeat_on_any_thread_count,
    wind_blows_inside_its_area,
);

/// The handles of an area and of a visitor, and the indices of their shapes.
type Overlap = ([u64; 2], [u32; 2]);

/// A box of bodies and areas, with a host that counts their events.
struct Crowd<D: Simulate> {
    stage: Stage<D>,
    random: fastrand::Rng,
    ids: Vec<BodyId>,
    reach: f32,
    heard: BTreeSet<Overlap>,
    /// Those of them that only passed through.
    passes: BTreeSet<Overlap>,
    log: Vec<(bool, Overlap)>,
}

impl<D: Simulate> Crowd<D> {
    fn new(seed: u64, count: usize, reach: f32) -> Self {
        let (stage, random) = (Stage::new(), fastrand::Rng::with_seed(seed));
        let mut crowd = Self {
            stage,
            random,
            ids: Vec::new(),
            reach,
            heard: BTreeSet::new(),
            passes: BTreeSet::new(),
            log: Vec::new(),
        };
        (0..count).for_each(|_| crowd.spawn());
        crowd
    }

    fn place(&mut self, reach: f32) -> [f32; 3] {
        [reach, reach, 1.0].map(|reach| (self.random.f32() * 2.0 - 1.0) * reach)
    }

    fn shape(&mut self) -> D::Shape {
        let size = 0.3 + self.random.f32();
        if self.random.bool() { self.stage.ball(size) } else { self.stage.cuboid([size, 1.5, size]) }
    }

    fn spawn(&mut self) {
        let modes = [Mode::Area, Mode::Area, Mode::Static, Mode::Kinematic, Mode::Rigid];
        let (mode, shape, at) = (modes[self.random.usize(..5)], self.shape(), self.place(self.reach));
        let id = self.stage.add_turned(mode, &shape, at, self.random.f32());
        if mode == Mode::Area {
            let mut area = self.stage.body(id);
            OverlapKind::ALL.into_iter().for_each(|visitor| area.monitor(visitor, true));
            area.edit_area_params(|params| params.monitorable = true).unwrap();
        } else {
            self.stage.body(id).set_gravity_scale(0.1).unwrap();
        }
        self.ids.push(id);
    }

    fn edit(&mut self) {
        let index = self.random.usize(..self.ids.len());
        let (id, shape, coin) = (self.ids[index], self.shape(), self.random.bool());
        let (anywhere, nearby) = (self.place(self.reach), self.place(1.0));
        let [anywhere, nearby] = [anywhere, nearby].map(|at| self.stage.transform(at, 0.5));
        let filter = Filter { layer: self.random.u32(..4), mask: self.random.u32(..4) };
        let mut body = self.stage.world.body_mut(id);
        let (handle, shapes, is_area) =
            (body.tag().handle, body.collider().slots().len(), body.mode() == Mode::Area);
        let slot = self.random.usize(..shapes.max(1));
        match self.random.usize(..12) {
            0 => body.set_filter(filter),
            1 => body.add_shape(shape, 0, nearby, false).unwrap(),
            2 if shapes > 0 => body.remove_shape(slot).unwrap(),
            3 if shapes > 0 => body.set_shape_disabled(slot, coin).unwrap(),
            4 if is_area => body.edit_area_params(|params| params.monitorable = coin).unwrap(),
            4 => body.set_mode(if coin { Mode::Rigid } else { Mode::Static }),
            5 if is_area => {
                let mode = if coin { OverrideMode::Combine } else { OverrideMode::Disabled };
                body.edit_area_params(|params| {
                    (params.linear_damp.mode, params.linear_damp.value) = (mode, 1.0)
                })
                .unwrap();
            }
            6 if is_area => {
                OverlapKind::ALL.into_iter().for_each(|visitor| body.monitor(visitor, true));
                self.heard.retain(|([area, _], _)| *area != handle);
            }
            7 => {
                let body = self.stage.world.remove(self.ids.swap_remove(index));
                self.heard.retain(|([area, _], _)| *area != handle);
                if coin { self.ids.push(self.stage.world.insert(body)) } else { self.spawn() }
            }
            _ if is_area => body.move_area(&anywhere).unwrap(),
            _ => body.set_transform(&anywhere).unwrap(),
        }
    }

    fn flush(&mut self) {
        let mut events = Vec::new();
        self.passes.clear();
        self.stage.world.take_overlap_events(&mut events);
        for event in events {
            let area = self.stage.world.recipient(&event).expect("no edit has come between");
            let overlap = ([area.handle, event.visitor.handle], [event.area_shape, event.visitor_shape]);
            let is_news =
                if event.entered() { self.heard.insert(overlap) } else { self.heard.remove(&overlap) };
            assert!(is_news, "{event:?} is not balanced");
            if event.entered() && event.is_pass {
                self.passes.insert(overlap);
            }
            self.log.push((event.entered(), overlap));
        }
    }

    fn assert_heard_all(&self, seed: u64, tick: usize) {
        assert!(self.heard.is_superset(&self.overlaps(-1e-3)), "seed {seed} missed one at tick {tick}");
        assert!(
            (&self.heard - &self.passes).is_subset(&self.overlaps(1e-3)),
            "seed {seed} kept one at tick {tick}"
        );
    }

    /// Every shape of every area against every other shape.
    fn overlaps(&self, margin: f32) -> BTreeSet<Overlap> {
        let bodies = || self.stage.world.body_ids().map(|id| self.stage.world.body(id));
        let mut overlaps = BTreeSet::new();
        for (area, other) in bodies().flat_map(|area| bodies().map(move |other| (area, other))) {
            let is_seen =
                other.area_params().is_none_or(|params| params.monitorable) && area.tag() != other.tag();
            if area.mode() != Mode::Area || !is_seen || !area.params().filter.scans(other.params().filter) {
                continue;
            }
            for (own, a) in (0..).zip(area.collider().slots().iter()).filter(|(_, slot)| !slot.disabled) {
                for (theirs, b) in
                    (0..).zip(other.collider().slots().iter()).filter(|(_, slot)| !slot.disabled)
                {
                    let reach = Reach { margin: 0.1, slop: 0.005 };
                    D::Shape::closest(&a.placed(&area.pose()), &b.placed(&other.pose()), reach, &mut |gap| {
                        let overlap = ([area.tag().handle, other.tag().handle], [own, theirs]);
                        overlaps.extend((gap.separation <= margin).then_some(overlap));
                    });
                }
            }
        }
        overlaps
    }
}

fn events_track_the_true_overlaps<D: Simulate>() {
    for seed in 0..4 {
        let mut crowd = Crowd::<D>::new(seed, 40, 5.0);
        for tick in 0..150 {
            // Edits come both before a step and between it and its flush.
            (0..crowd.random.usize(..3)).for_each(|_| crowd.edit());
            crowd.flush();
            (0..crowd.random.usize(..3)).for_each(|_| crowd.edit());
            crowd.stage.run(1).validate();
            if tick % 3 == 0 {
                continue;
            }
            crowd.flush();
            crowd.assert_heard_all(seed, tick);
        }
        assert!(crowd.log.len() > 200, "the crowd meets");
    }
}

/// Here the areas outnumber what they look for, so they keep lists of their neighbours.
fn events_track_a_swarm_of_drifting_areas<D: Simulate>() {
    for seed in 0..3 {
        let mut crowd = Crowd::<D>::new(seed, 14, 5.0);
        let (shape, mut swarm) = (crowd.stage.ball(0.3), Vec::new());
        for _ in 0..45 {
            let (at, heading) = (crowd.place(5.0), crowd.place(0.2));
            let id = crowd.stage.add(Mode::Area, &shape, at);
            crowd.stage.body(id).set_filter(Filter { layer: 4, mask: 1 });
            OverlapKind::ALL.into_iter().for_each(|visitor| crowd.stage.body(id).monitor(visitor, true));
            swarm.push((id, crowd.stage.vector([heading[0], heading[1], 0.0])));
        }
        for tick in 0..120 {
            for (index, &(id, heading)) in swarm.iter().enumerate() {
                // Each turns back now and then, and pauses for long enough to get a post.
                let pace = [1.0, 1.0, 0.0, -1.0, -1.0][(tick + index) / 8 % 5];
                let mut area = crowd.stage.body(id);
                area.move_area(&Transform::at(area.transform().origin + heading * pace)).unwrap();
            }
            // A burst of edits makes them drop the lists.
            (0..if tick % 25 == 24 { 30 } else { 2 }).for_each(|_| crowd.edit());
            crowd.stage.run(1).validate();
            crowd.flush();
            crowd.assert_heard_all(seed, tick);
        }
        assert!(crowd.log.len() > 100, "the swarm meets the crowd");
    }
}

fn events_and_fields_repeat_on_any_thread_count<D: Simulate>() {
    let run = |threads| {
        let mut crowd = Crowd::<D>::new(9, 1000, 30.0);
        crowd.stage.executor = Executor::new(threads);
        let falloff = FieldFalloff::Linear;
        let attraction = Attraction {
            radius: 30.0,
            strength: 5.0,
            ignore_mass: true,
            falloff,
            core_radius: 1.0,
            drag: 0.1,
            mask: 3,
            reacts: true,
        };
        for owner in 1..4 {
            let at = crowd.place(10.0);
            let attractor =
                Attractor { attraction, position: crowd.stage.vector(at), carrier: 0, offset: None };
            crowd.stage.world.set_attractor(owner, attractor, None).unwrap();
        }
        for _ in 0..20 {
            (0..30).for_each(|_| crowd.edit());
            crowd.stage.run(1);
            crowd.flush();
        }
        (crowd.stage.world.state_hash(), crowd.log)
    };
    assert!(run(1) == run(3));
}

fn wind_blows_inside_its_area<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    let area = stage.add(Mode::Area, &stage.ball(5.0), [0.0; 3]);
    let (source, direction) = (stage.vector([-1.0, 0.0, 0.0]), stage.vector([1.0, 0.0, 0.0]));
    let blow = |params: &mut impetus_dynamics::AreaParams<D>| {
        params.wind = impetus_dynamics::Wind { magnitude: 8.0, source, direction, attenuation: 2.0 };
        (params.linear_damp.mode, params.linear_damp.value) = (OverrideMode::Replace, 3.0);
    };
    stage.body(area).edit_area_params(blow).unwrap();
    stage.run(1);

    let (probe, mut winds) = (stage.ball(0.5), Vec::new());
    let at = |at| Pose::at(stage.vector(at));
    assert_eq!(stage.world.ambience((&probe, &at([3.0, 0.0, 0.0])), 1, &mut winds).linear_damp, 3.0);
    assert_near(
        "4 m downwind",
        winds[0].pressure_at(stage.vector([3.0, 2.0, 0.0])).dot(direction),
        0.5,
        1e-5,
    );
    assert_eq!(winds[0].pressure_at(stage.vector([-2.0, 0.0, 0.0])), D::Vector::ZERO, "upwind");
    for (place, layer) in [([4.5, 4.5, 0.0], 1), ([0.0; 3], 2)] {
        assert_eq!(stage.world.ambience((&probe, &at(place)), layer, &mut winds).linear_damp, 0.0);
        assert!(winds.is_empty());
    }
}
