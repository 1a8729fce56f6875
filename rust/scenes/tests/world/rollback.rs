//! Restore, then step, repeats the original run.

use impetus_base::Executor;
use impetus_dynamics::history::Shelf;
use impetus_dynamics::{BodyId, Filter, Joint, Mismatch, Mode, OverlapKind, Simulate, Snapshot, Strength};
use impetus_geometry::{Linear, Transform};
use impetus_scenes::{Attractions, BULLET_LIFE, Fairground, ROUND, Stage, column, pile};

use crate::assert_near;

in_both_dimensions!(
    a_world_that_has_moved_on_repeats_its_past,
    a_fresh_world_repeats_the_future_from_bytes,
    a_body_that_was_spawned_is_part_of_the_replay,
    edits_before_a_save_are_part_of_it,
    saving_and_restoring_at_every_tick_changes_nothing,
    a_strict_restore_refuses_other_bodies_and_joints,
    a_lenient_restore_skips_the_freed_and_keeps_the_new,
    bodies_are_known_by_their_order_of_entry,
    changed_shapes_and_filters_count_after_a_restore,
    areas_hear_what_brings_them_in_line,
    a_restore_survives_any_edits_since_the_save,
    a_breakage_that_was_yet_to_be_heard_is_heard_again,
    threads_save_and_restore_the_same,
    packed_snapshots_lose_nothing,
    the_history_of_a_thousand_bodies_is_small,
    a_dormant_body_is_as_good_as_none,
    a_restore_brings_back_dormancy,
    a_world_with_another_past_takes_the_bytes,
    a_body_that_has_left_and_come_back_regains_its_place,
    a_stay_in_a_world_of_another_unit_leaves_no_trace,
);

const TICKS: usize = 360;

#[track_caller]
fn assert_repeats(replay: &[String], original: &[String], from: usize) {
    for (tick, (again, first)) in (from..).zip(replay.iter().zip(&original[from..])) {
        assert_eq!(again, first, "the replay from tick {from} parts at tick {tick}");
    }
}

fn tick_without_bullet(random: &mut fastrand::Rng) -> usize {
    std::iter::repeat_with(|| random.usize(..TICKS - 60))
        .find(|tick| !BULLET_LIFE.contains(&(tick % ROUND)))
        .unwrap()
}

/// What was heard in each tick, and a snapshot from before each.
fn record<D: Attractions>(scene: &mut Fairground<D>) -> (Vec<String>, Vec<Snapshot<D>>) {
    let tick = |tick| {
        let snapshot = scene.stage.world.save();
        scene.play(tick);
        (scene.step(), snapshot)
    };
    (0..TICKS).map(tick).unzip()
}

/// Restores, and drops the events that bring areas in line.
fn rewind<D: Attractions>(scene: &mut Fairground<D>, snapshot: &Snapshot<D>) {
    scene.remove_bullet();
    scene.stage.world.restore(snapshot, true).unwrap();
    scene.stage.world.take_overlap_events(&mut Vec::new());
    scene.stage.world.validate();
}

fn a_world_that_has_moved_on_repeats_its_past<D: Attractions>() {
    let (mut scene, mut random) = (Fairground::<D>::new(30), fastrand::Rng::with_seed(1));
    let (original, snapshots) = record(&mut scene);
    for event in ["overlap", "impact", "breakage"] {
        assert!(original.iter().any(|heard| heard.contains(event)), "the scene has no {event}");
    }
    assert!(scene.stage.world.body_ids().any(|id| scene.stage.world.body(id).is_sleeping()));
    for from in [0, 1].into_iter().chain((0..10).map(|_| tick_without_bullet(&mut random))) {
        rewind(&mut scene, &snapshots[from]);
        assert_repeats(&scene.run(from..from + 60), &original, from);
    }
}

fn a_body_that_was_spawned_is_part_of_the_replay<D: Attractions>() {
    let (original, snapshots) = record(&mut Fairground::<D>::new(30));
    for from in [*BULLET_LIFE.start(), BULLET_LIFE.start() + 4] {
        let mut scene = Fairground::<D>::new(30);
        scene.run(0..*BULLET_LIFE.end());
        scene.stage.world.restore(&Snapshot::from_bytes(&snapshots[from].to_bytes()).unwrap(), true).unwrap();
        scene.stage.world.take_overlap_events(&mut Vec::new());
        assert_repeats(&scene.run(from..from + 60), &original, from);
    }
}

fn a_fresh_world_repeats_the_future_from_bytes<D: Attractions>() {
    let mut random = fastrand::Rng::with_seed(2);
    let (original, snapshots) = record(&mut Fairground::<D>::new(30));
    for from in [0].into_iter().chain((0..8).map(|_| tick_without_bullet(&mut random))) {
        let (mut fresh, bytes) = (Fairground::<D>::new(30), snapshots[from].to_bytes());
        let read = Snapshot::from_bytes(&bytes).unwrap();
        assert!(read.is_exact() && read.to_bytes() == bytes);
        fresh.stage.executor = Executor::new(2);
        rewind(&mut fresh, &read);
        assert_repeats(&fresh.run(from..from + 60), &original, from);
    }
}

fn threads_save_and_restore_the_same<D: Attractions>() {
    let (mut scene, executor) = (Fairground::<D>::new(600), Executor::new(3));
    scene.run(0..40);
    let (shared, alone) = (scene.stage.world.save_on(&executor), scene.stage.world.save());
    assert!(executor.has_started_threads() && shared.to_bytes() == alone.to_bytes());
    assert_eq!(scene.stage.world.state_hash_with(&[], &executor), scene.stage.world.state_hash());
    let first = scene.run(40..45);
    scene.remove_bullet();
    scene.stage.world.restore_on(&shared, true, &executor).unwrap();
    scene.stage.world.take_overlap_events(&mut Vec::new());
    scene.stage.world.validate();
    assert_eq!(scene.run(40..45), first);

    // Without some of its bodies, too.
    let futures = [Executor::new(1), executor].map(|executor| {
        let mut stage = Stage::<D>::new();
        let ids = pile(&mut stage, if D::AXES == 2 { 100 } else { 10 }, 6);
        let saved = stage.run(60).save_on(&executor);
        ids.into_iter().step_by(7).for_each(|id| drop(stage.run(1).remove(id)));
        stage.world.restore_on(&saved, false, &executor).unwrap();
        stage.world.validate();
        stage.run(5).state_hash()
    });
    assert_eq!(futures[0], futures[1]);
}

/// Forces, kinematic targets, teleports and a bullet that no step has seen yet.
fn edits_before_a_save_are_part_of_it<D: Attractions>() {
    let mut scene = Fairground::<D>::new(12);
    for tick in 0..130 {
        scene.play(tick);
        let saved = scene.stage.world.save();
        let first = [scene.step(), scene.step()];
        let read = Snapshot::from_bytes(&saved.to_bytes()).unwrap();
        scene.stage.world.restore(if tick % 2 == 0 { &saved } else { &read }, true).unwrap();
        scene.stage.world.take_overlap_events(&mut Vec::new());
        // An exit that was waiting at the save has been heard by now.
        let hashes = |heard: [String; 2]| heard.map(|heard| heard.split(' ').next().unwrap().to_owned());
        assert_eq!(hashes([scene.step(), scene.step()]), hashes(first), "at tick {tick}");
    }
}

fn saving_and_restoring_at_every_tick_changes_nothing<D: Attractions>() {
    let original = Fairground::<D>::new(20).run(0..200);
    let mut scene = Fairground::<D>::new(20);
    for tick in 0..200 {
        let (saved, hash) = (scene.stage.world.save(), scene.stage.world.state_hash());
        scene.stage.run(tick % 3);
        scene.stage.world.restore(&saved, true).unwrap();
        scene.stage.world.take_overlap_events(&mut Vec::new());
        assert_eq!(scene.stage.world.state_hash(), hash);
        assert_repeats(&scene.run(tick..tick + 1), &original, tick);
    }
}

fn resting_column<D: Simulate>() -> (Stage<D>, Vec<BodyId>) {
    let mut stage = Stage::<D>::new();
    let cube = stage.cuboid([1.0; 3]);
    let cubes = column(&mut stage, &cube, 3);
    stage.run(90);
    assert!(cubes.iter().all(|&id| stage.world.body(id).is_sleeping()));
    (stage, cubes)
}

fn a_strict_restore_refuses_other_bodies_and_joints<D: Simulate>() {
    let (mut stage, cubes) = resting_column::<D>();
    let saved = stage.world.save();
    let refused = |stage: &mut Stage<D>| {
        stage.run(5);
        let before = stage.world.save().to_bytes();
        let error = stage.world.restore(&saved, true).unwrap_err();
        assert!(stage.world.save().to_bytes() == before, "a refused restore changed the world");
        error
    };
    let joint = stage.join((Some(cubes[0]), cubes[1]), ([0.0, 1.0, 0.0], 0.0), Joint::pin);
    assert_eq!(refused(&mut stage), Mismatch::Joints { added: 1, freed: 0 });
    stage.world.remove_joint(joint);
    stage.world.remove(cubes[2]);
    assert_eq!(refused(&mut stage), Mismatch::Bodies { added: 0, freed: 1 });
    // It takes the freed one's id, but not its identity.
    stage.add(Mode::Rigid, &stage.ball(0.5), [5.0, 5.0, 0.0]);
    assert_eq!(refused(&mut stage), Mismatch::Bodies { added: 1, freed: 1 });
}

fn a_lenient_restore_skips_the_freed_and_keeps_the_new<D: Simulate>() {
    let (mut stage, cubes) = resting_column::<D>();
    let shelf = stage.add(Mode::Static, &stage.cuboid([2.0; 3]), [20.0, 1.0, 0.0]);
    let saved = stage.world.save();
    stage.world.remove(cubes[0]);
    let moved = stage.transform([10.0, 1.0, 0.0], 0.0);
    stage.body(shelf).set_transform(&moved).unwrap();
    let newcomer = stage.add(Mode::Rigid, &stage.cuboid([1.0; 3]), [10.0, 2.5, 0.0]);
    assert!(stage.run(120).body(newcomer).is_sleeping());

    stage.world.restore(&saved, false).unwrap();
    stage.world.validate();
    assert_near("the restored height", stage.position(cubes[1]).y, 1.5, 0.02);
    assert_near("the newcomer's height", stage.position(newcomer).y, 2.5, 0.02);
    stage.run(120);
    assert_near("the height without the freed cube", stage.position(cubes[1]).y, 0.5, 0.02);
    assert_near("the newcomer's height without the shelf", stage.position(newcomer).y, 0.5, 0.02);
}

fn bodies_are_known_by_their_order_of_entry<D: Simulate>() {
    let build = |frees_early: bool| {
        let mut stage = Stage::<D>::new();
        let placeholder = stage.add_shapeless(Mode::Static);
        frees_early.then(|| stage.world.remove(placeholder));
        let cube = stage.cuboid([1.0; 3]);
        let cubes = column(&mut stage, &cube, 3);
        (!frees_early).then(|| stage.world.remove(placeholder));
        (stage, cubes)
    };
    let ((mut one, its_cubes), (mut other, cubes)) = (build(true), build(false));
    assert_ne!(its_cubes, cubes);
    one.launch(its_cubes[2], [3.0, 0.0, 0.0]);
    other.world.restore(&one.run(10).save(), true).unwrap();
    other.world.validate();
    assert_eq!(other.run(30).state_hash(), one.run(30).state_hash());
}

fn changed_shapes_and_filters_count_after_a_restore<D: Simulate>() {
    type Edit<D> = fn(&mut Stage<D>, BodyId);
    let edits: [(Edit<D>, f32); 4] = [
        (|stage, id| stage.body(id).set_shape_disabled(0, true).unwrap(), 0.5),
        (|stage, id| stage.body(id).remove_shape(0).unwrap(), 0.5),
        (|stage, id| stage.body(id).set_filter(Filter { layer: 2, mask: 2 }), 0.5),
        (|stage, id| stage.body(id).set_mode(Mode::Static), 1.5),
    ];
    for (edit, height) in edits {
        let (mut stage, cubes) = resting_column::<D>();
        let saved = stage.world.save();
        edit(&mut stage, cubes[0]);
        stage.run(3).restore(&saved, true).unwrap();
        stage.world.validate();
        stage.run(90);
        assert_near("the second cube's height", stage.position(cubes[1]).y, height, 0.02);
    }
}

fn areas_hear_what_brings_them_in_line<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    let area = stage.add(Mode::Area, &stage.ball(1.0), [0.0; 3]);
    stage.body(area).monitor(OverlapKind::Body, true);
    let [first, second] = [0.0, 5.0].map(|y| stage.add(Mode::Rigid, &stage.ball(0.2), [0.0, y, 0.0]));
    let heard = |stage: &mut Stage<D>| {
        let mut events = Vec::new();
        stage.world.take_overlap_events(&mut events);
        events.iter().map(|event| (event.visitor, event.entered())).collect::<Vec<_>>()
    };
    let [first, second] = [first, second].map(|id| stage.world.body(id).tag());
    let saved = stage.run(8).save();
    assert_eq!(heard(&mut stage), [(first, true)]);
    stage.run(52);
    assert_eq!(heard(&mut stage), [(first, false), (second, true)]);
    stage.world.restore(&saved, true).unwrap();
    assert_eq!(heard(&mut stage), [(second, false), (first, true)]);
    stage.run(1);
    assert_eq!(heard(&mut stage), []);
}

fn a_restore_survives_any_edits_since_the_save<D: Attractions>() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut scene = Fairground::<D>::new(20);
    scene.run(0..70);
    let diagonal: Vec<f32> =
        (0..D::AXES * D::AXES).map(|entry| if entry % (D::AXES + 1) == 0 { 1.1 } else { 0.0 }).collect();
    let growth: D::Matrix = bytemuck::cast_slice(&diagonal)[0];
    let (stage, mut snapshots) = (&mut scene.stage, Vec::new());
    for _ in 0..150 {
        snapshots.push(stage.world.save());
        let bodies = stage
            .world
            .body_ids()
            .filter(|&id| !matches!(stage.world.body(id).mode(), Mode::Soft | Mode::Area));
        let ids: Vec<_> = bodies.collect();
        let [id, other] = [(); 2].map(|()| ids[random.usize(..ids.len())]);
        let (handle, mut scaled) = (stage.world.body(other).tag().handle, *stage.world.body(id).transform());
        match random.u8(..8) {
            0 if scene.debris.contains(&id) => _ = stage.world.remove(id),
            1 => _ = stage.add(Mode::Rigid, &stage.ball(0.4), stage.position(id).to_array()),
            2 => stage.body(id).set_mode([Mode::Static, Mode::Kinematic, Mode::Rigid][random.usize(..3)]),
            3 => stage.body(id).set_filter(Filter { layer: random.u32(..4), mask: random.u32(..4) }),
            4 => stage.body(id).add_exception(handle),
            5 => stage.body(id).clear_shapes(),
            6 => stage.body(id).set_max_contacts_reported(random.i64(0..3)).unwrap(),
            _ => {
                scaled.basis = scaled.basis * growth;
                stage
                    .body(id)
                    .teleport(&Transform { origin: scaled.origin + D::Vector::ONE * 0.1, ..scaled })
                    .unwrap();
            }
        }
        stage.run(random.usize(..3)).restore(&snapshots[random.usize(..snapshots.len())], false).unwrap();
        stage.world.validate();
        stage.run(1).validate();
    }
}

fn a_breakage_that_was_yet_to_be_heard_is_heard_again<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    let weight = stage.add(Mode::Rigid, &stage.ball(0.5), [0.0, -1.0, 0.0]);
    let joint = stage.join_by_pin(None, weight, [0.0; 3]);
    stage.world.set_joint_strength(joint, Strength { force: 1.0, torque: f32::INFINITY }).unwrap();
    stage.world.step(stage.dt, &stage.executor);
    let unheard = stage.world.save();
    let breakages: Vec<_> = stage.world.take_breakages().collect();
    let heard = stage.world.save();
    assert_eq!(breakages.len(), 1);

    let from_bytes = Snapshot::from_bytes(&unheard.to_bytes()).unwrap();
    for (snapshot, expected) in [(unheard, &breakages[..]), (heard, &[]), (from_bytes, &breakages)] {
        stage.run(3).restore(&snapshot, true).unwrap();
        assert_eq!(Vec::from_iter(stage.world.take_breakages()), expected);
    }
}

/// Balls and crates that tumble over each other. `between` runs after each has entered.
fn heap<D: Simulate>(mut between: impl FnMut(&mut Stage<D>, [f32; 3])) -> (Stage<D>, Vec<BodyId>) {
    let mut stage = Stage::<D>::new();
    between(&mut stage, [0.0; 3]);
    stage.add_ground(40.0);
    let add = |place: usize| {
        let shape = if place.is_multiple_of(2) { stage.ball(0.4) } else { stage.cuboid([0.7; 3]) };
        let at = [(place % 3) as f32 * 0.5, 0.5 + place as f32 * 0.9, 0.0];
        let id = stage.add(Mode::Rigid, &shape, at);
        between(&mut stage, at);
        id
    };
    let bodies = (0..12).map(add).collect();
    (stage, bodies)
}

fn hashes<D: Simulate>(stage: &mut Stage<D>, ticks: usize) -> Vec<u64> {
    (0..ticks).map(|_| stage.run(1).state_hash()).collect()
}

fn a_dormant_body_is_as_good_as_none<D: Simulate>() {
    let (mut modes, mut dormant) =
        ([Mode::Rigid, Mode::Static, Mode::Kinematic, Mode::Area].into_iter().cycle(), vec![]);
    let (mut haunted, _) = heap::<D>(|stage, at| {
        let id = stage.add(modes.next().unwrap(), &stage.ball(1.0), at);
        stage.launch(id, [1.0, 0.0, 0.0]);
        stage.world.set_dormant(id, true);
        dormant.push((id, stage.position(id)));
    });
    assert_eq!(hashes(&mut haunted, 120), hashes(&mut heap::<D>(|_, _| {}).0, 120));
    assert!(dormant.into_iter().all(|(id, at)| haunted.position(id) == at));
    haunted.world.validate_fully();
}

fn a_restore_brings_back_dormancy<D: Simulate>() {
    let (mut stage, bodies) = heap::<D>(|_, _| {});
    stage.run(40).set_dormant(bodies[1], true);
    let saved = stage.world.save();
    let original = hashes(&mut stage, 40);
    for snapshot in [Snapshot::from_bytes(&saved.to_bytes()).unwrap(), saved] {
        stage.world.set_dormant(bodies[1], false);
        stage.world.set_dormant(bodies[2], true);
        let unspawned = stage.add(Mode::Rigid, &stage.ball(0.5), [0.0, 2.0, 0.0]);
        stage.run(10).set_dormant(unspawned, true);
        stage.world.restore(&snapshot, true).unwrap();
        stage.world.validate_fully();
        assert_eq!([1, 2].map(|place| stage.world.body(bodies[place]).is_dormant()), [true, false]);
        assert_eq!(hashes(&mut stage, 40), original);
    }
}

fn a_world_with_another_past_takes_the_bytes<D: Simulate>() {
    let mut random = fastrand::Rng::with_seed(4);
    let (mut other, _) = heap::<D>(|stage, at| {
        let id = stage.add(Mode::Area, &stage.ball(1.0), at);
        if random.bool() { stage.world.set_dormant(id, true) } else { drop(stage.world.remove(id)) }
    });
    let (mut stage, _) = heap::<D>(|_, _| {});
    other.world.restore(&Snapshot::from_bytes(&stage.run(50).save().to_bytes()).unwrap(), true).unwrap();
    other.world.validate_fully();
    assert_eq!(hashes(&mut other, 60), hashes(&mut stage, 60));
}

fn a_body_that_has_left_and_come_back_regains_its_place<D: Simulate>() {
    let (mut stage, bodies) = heap::<D>(|_, _| {});
    let saved = stage.run(50).save();
    let original = hashes(&mut stage, 60);
    for body in [3, 0, 7].map(|place| stage.world.remove(bodies[place])) {
        stage.run(2).insert(body);
    }
    stage.world.restore(&saved, true).unwrap();
    stage.world.validate_fully();
    assert_eq!(hashes(&mut stage, 60), original);
}

fn a_stay_in_a_world_of_another_unit_leaves_no_trace<D: Simulate>() {
    let [direct, visiting] = [false, true].map(|visits| {
        let (mut stage, mut elsewhere) = (Stage::<D>::new(), Stage::<D>::in_pixels(1.0));
        stage.add_ground(10.0);
        let home = if visits { &mut elsewhere } else { &mut stage };
        let id = home.add_turned(Mode::Rigid, &home.cuboid([1.0; 3]), [0.0, 1.0, 0.0], 0.5);
        home.world.queries();
        let body = home.world.remove(id);
        stage.world.insert(body);
        hashes(&mut stage, 90)
    });
    assert_eq!(direct, visiting);
}

fn packed_snapshots_lose_nothing<D: Attractions>() {
    let (mut scene, mut random) = (Fairground::<D>::new(250), fastrand::Rng::with_seed(5));
    let (mut shelf, mut originals) = (Shelf::default(), std::collections::VecDeque::new());
    let executors = [1, 2].map(Executor::new);
    assert_eq!(executors[1].workers(2).size(), 2);
    for tick in 0..150 {
        scene.run(tick..tick + 1);
        let snapshot = scene.stage.world.save();
        originals.push_back(snapshot.to_bytes());
        shelf.push(snapshot);
        shelf.pack_surplus(&executors[usize::from(tick % 3 != 0)]);
        if originals.len() > 64 {
            originals.pop_front();
            shelf.pop_front();
        }
        let index = random.usize(..originals.len());
        assert!(shelf.get(index).unwrap().to_bytes() == originals[index], "snapshot {index} in tick {tick}");
        if tick == 100 {
            assert!(
                2 * shelf.bytes() < originals.iter().map(Vec::len).sum(),
                "it takes {} bytes",
                shelf.bytes()
            );
        } else if tick > 100 && tick % 20 == 0 {
            originals.truncate(index);
            shelf.truncate(index);
        }
    }
}

/// A stirred pile, with enough left unpacked for a rewind of eight ticks.
fn the_history_of_a_thousand_bodies_is_small<D: Simulate>() {
    let (mut stage, mut shelf) = (Stage::<D>::new(), Shelf::default());
    let bodies = if D::AXES == 2 { pile(&mut stage, 50, 20) } else { pile(&mut stage, 10, 10) };
    stage.forbid_sleep();
    stage.run(150);
    for _ in 0..64 {
        shelf.push(stage.world.save());
        shelf.pack_surplus(&stage.executor);
        stage.run(1);
    }
    assert_eq!((bodies.len(), stage.world.stats().awake_bodies), (1000, 1000));
    // Pictures for queries in the past take under 2 MiB more.
    assert!(shelf.bytes() < 30 << 20, "it takes {} KiB", shelf.bytes() >> 10);
}
