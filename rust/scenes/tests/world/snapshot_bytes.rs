//! The byte format: its fixtures, and bytes that are damaged or made up.

use std::path::PathBuf;

use glam::{Mat3, Vec3};
use impetus_dynamics::{
    BodyId, FormatError, InputError, Joint, JointId, Mode, OverlapKind, Simulate, Snapshot, UserData,
};
use impetus_geometry::{D2, D3, Transform};
use impetus_scenes::{Attractions, Fairground, Stage};

use crate::assert_near;

in_both_dimensions!(
    the_fixture_of_each_format_opens,
    bytes_with_the_cache_of_another_build_open,
    the_stable_part_is_written_as_in_the_fixture,
    another_version_restores_without_its_caches,
    damage_is_named,
    any_contents_are_refused_or_harmless,
);

const FORMAT: u32 = 2;
const HEADER_WORDS: usize = 9;

fn words_of(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// Gives words a valid checksum, worked out from the definition of CRC-32.
fn sealed(words: &[u32]) -> Vec<u8> {
    let step = |crc: u32, _| if crc & 1 == 1 { crc >> 1 ^ 0xedb8_8320 } else { crc >> 1 };
    let table: Vec<u32> = (0..256).map(|byte| (0..8).fold(byte, step)).collect();
    let mut bytes: Vec<u8> = words[..words.len() - 1].iter().flat_map(|word| word.to_le_bytes()).collect();
    let crc = !bytes.iter().fold(!0_u32, |crc, &byte| crc >> 8 ^ table[usize::from(crc as u8 ^ byte)]);
    bytes.extend(crc.to_le_bytes());
    bytes
}

/// As an engine version that never was would have written them, so that none reads their caches.
fn of_no_version(bytes: &[u8]) -> Vec<u8> {
    let mut words = words_of(bytes);
    words[3..7].fill(0);
    sealed(&words)
}

/// The scene of the fixtures, which must never change. Each format may save more of it.
struct Still<D: Simulate> {
    stage: Stage<D>,
    ball: BodyId,
    sleeper: BodyId,
    lift: BodyId,
    joint: JointId,
}

impl<D: Attractions> Still<D> {
    fn new() -> Self {
        let mut stage = Stage::<D>::new();
        stage.add_ground(40.0);
        let ball = stage.add(Mode::Rigid, &stage.ball(0.5), [0.0, 1.0, 0.0]);
        let sleeper = stage.add(Mode::Rigid, &stage.cuboid([1.0; 3]), [-8.0, 0.5, 0.0]);
        let lift = stage.add(Mode::Kinematic, &stage.cuboid([1.0; 3]), [8.0, 1.0, 0.0]);
        let area = stage.add(Mode::Area, &stage.ball(1.0), [3.0, 6.0, 0.0]);
        stage.body(area).monitor(OverlapKind::Body, true);
        let joint = stage.join((None, ball), ([0.0, 2.0, 0.0], 0.0), Joint::pin);
        D::add_drape(&mut stage, [12.0, 4.0, 0.0]);
        Self { stage, ball, sleeper, lift, joint }
    }

    /// Set by hand, so that no change to the solver shows in it.
    fn saved() -> Snapshot<D> {
        let Self { mut stage, ball, sleeper, lift, joint } = Self::new();
        stage.world.set_joint_broken(joint, true);
        for (id, at) in [(ball, [3.0, 6.0, 0.0]), (lift, [8.0, 2.0, 0.0])] {
            let transform = stage.transform(at, 0.0);
            stage.body(id).teleport(&transform).unwrap();
        }
        stage.launch(ball, [2.0, 1.0, 0.0]);
        stage.body(sleeper).set_sleeping(true);
        stage.world.set_dormant(lift, true);
        stage.dt = 0.0;
        let mut snapshot = stage.run(1).save();
        snapshot.user_data.push(UserData {
            subject: 7,
            owner: 0,
            bodies: vec![Some(ball), None],
            numbers: vec![0.25],
        });
        snapshot
    }
}

fn fixture_path<D: Simulate>(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/snapshot_{name}_{}d.bin", D::AXES))
}

/// With `IMPETUS_WRITE_FIXTURES` set, a fixture that does not exist yet is written.
fn fixture<D: Attractions>(format: u32) -> Vec<u8> {
    let path = fixture_path::<D>(&format.to_string());
    if std::env::var_os("IMPETUS_WRITE_FIXTURES").is_some() && !path.exists() {
        std::fs::write(&path, of_no_version(&Still::<D>::saved().to_bytes())).unwrap();
    }
    std::fs::read(path).unwrap()
}

fn the_fixture_of_each_format_opens<D: Attractions>() {
    (1..=FORMAT).for_each(open_fixture::<D>);
}

fn open_fixture<D: Attractions>(format: u32) {
    let snapshot = Snapshot::<D>::from_bytes(&fixture::<D>(format)).unwrap();
    let Still { mut stage, ball, sleeper, lift, joint } = Still::<D>::new();
    stage.run(30).take_overlap_events(&mut Vec::new());
    stage.world.restore(&snapshot, true).unwrap();
    stage.world.validate();

    assert!(!snapshot.is_exact());
    assert_eq!(stage.world.body(lift).is_dormant(), format >= 2);
    assert_eq!((snapshot.user_data[0].subject, &snapshot.user_data[0].numbers[..]), (7, &[0.25][..]));
    assert_eq!(snapshot.user_data[0].bodies, [Some(ball), None]);
    assert_eq!([ball, lift].map(|id| stage.position(id).to_array()), [[3.0, 6.0, 0.0], [8.0, 2.0, 0.0]]);
    assert_eq!(stage.velocity(ball).to_array(), [2.0, 1.0, 0.0]);
    assert!(stage.world.is_joint_broken(joint) && stage.world.has_overlap_events());
    for id in stage.world.body_ids().filter(|&id| stage.world.body(id).mode() == Mode::Soft) {
        assert_near("the cloth's height", stage.position(id).y, 4.0, 1e-5);
    }
    assert!(stage.run(30).body(sleeper).is_sleeping());
    assert_near("the height after half a second", stage.position(ball).y, 6.0 + 0.5 - 9.8 / 8.0, 0.05);
}

/// The first release wrote this one, 20 steps after it had launched the ball on its 1 m pin at 2 m/s.
fn bytes_with_the_cache_of_another_build_open<D: Attractions>() {
    let bytes = std::fs::read(fixture_path::<D>("1_cached")).unwrap();
    let snapshot = Snapshot::<D>::from_bytes(&bytes).unwrap();
    assert!(!snapshot.is_exact());

    let Still { mut stage, ball, sleeper, .. } = Still::<D>::new();
    stage.world.restore(&snapshot, true).unwrap();
    stage.world.validate();
    assert!(stage.position(ball).x > 0.4, "the ball has swung out");
    stage.run(30);
    assert_near("the pin's length", stage.position(ball).distance([0.0, 2.0, 0.0].into()), 1.0, 0.01);
    assert_near("the resting crate's height", stage.position(sleeper).y, 0.5, 0.01);
}

fn the_stable_part_is_written_as_in_the_fixture<D: Attractions>() {
    let stable = |bytes: &[u8]| words_of(bytes)[HEADER_WORDS..][..words_of(bytes)[7] as usize].to_vec();
    assert_eq!(stable(&Still::<D>::saved().to_bytes()), stable(&fixture::<D>(FORMAT)));
}

fn another_version_restores_without_its_caches<D: Attractions>() {
    let (mut scene, mut fresh) = (Fairground::<D>::new(20), Fairground::<D>::new(20));
    scene.run(0..70);
    let bytes = of_no_version(&scene.stage.world.save().to_bytes());
    fresh.stage.world.restore(&Snapshot::from_bytes(&bytes).unwrap(), true).unwrap();
    fresh.stage.world.validate();
    let apart = |scene: &Fairground<D>, fresh: &Fairground<D>, tolerance: f32| {
        let distance = |id| fresh.stage.position(id).distance(scene.stage.position(id));
        scene.stage.world.body_ids().filter(|&id| distance(id) > tolerance).count()
    };
    assert_eq!(apart(&scene, &fresh, 1e-5), 0);
    scene.run(70..73);
    fresh.run(70..73);
    // The walker is crushing a ball, which may squirt out either way.
    assert!(apart(&scene, &fresh, 0.03) <= 1, "{} bodies strayed", apart(&scene, &fresh, 0.03));
    assert!(scene.stack.iter().all(|&id| fresh.stage.world.body(id).is_sleeping()));
    // Written again, it must not claim caches that it never had.
    assert!(
        !Snapshot::<D>::from_bytes(&Snapshot::<D>::from_bytes(&bytes).unwrap().to_bytes())
            .unwrap()
            .is_exact()
    );
}

#[test]
fn a_body_that_tumbles_at_the_limits_of_scale_is_saved() {
    let sheared = |rise: f32| Mat3::from_cols(Vec3::X, Vec3::new(1.0, rise, 0.0), Vec3::Z);
    let mut stage = Stage::<D3>::new();
    let id = stage.add(Mode::Rigid, &stage.cuboid([1.0; 3]), [0.0; 3]);
    let scales = [Vec3::new(0.5, 1e6, 1.5), Vec3::new(1e-6, 1.0, 1.0)];
    for basis in scales.map(Mat3::from_diagonal).into_iter().chain([sheared(2e-5)]) {
        stage.body(id).teleport(&Transform { basis, origin: Vec3::ZERO }).unwrap();
        for _ in 0..50 {
            stage.body(id).set_angular_velocity(Vec3::new(1.4, -0.3, 1.1)).unwrap();
            let transform = *stage.run(1).body(id).transform();
            let snapshot = Snapshot::from_bytes(&stage.world.save().to_bytes()).unwrap();
            stage.run(1).restore(&snapshot, true).unwrap();
            assert_eq!(*stage.world.body(id).transform(), transform);
        }
    }
    let flat = Transform { basis: sheared(2e-6), origin: Vec3::ZERO };
    assert_eq!(stage.body(id).teleport(&flat), Err(InputError::Singular));
}

fn damage_is_named<D: Attractions>() {
    let bytes = Still::<D>::saved().to_bytes();
    let error = |bytes: &[u8]| Snapshot::<D>::from_bytes(bytes).unwrap_err();
    assert_eq!(sealed(&words_of(&bytes)), bytes);
    assert_eq!(error(b"not a snapshot at all"), FormatError::NotASnapshot);
    for length in 4..bytes.len() {
        assert!(matches!(error(&bytes[..length]), FormatError::Truncated { .. }), "{length} bytes");
    }
    assert!(matches!(error(&[&bytes[..], &[0]].concat()), FormatError::Oversized { .. }));
    for place in 0..bytes.len() {
        let mut altered = bytes.clone();
        altered[place] ^= 1 << (place % 8);
        let error = error(&altered);
        assert!(place < 4 * HEADER_WORDS || error == FormatError::Checksum, "byte {place}: {error}");
    }
    let with_word = |place: usize, word| {
        let mut words = words_of(&bytes);
        words[place] = word;
        error(&sealed(&words))
    };
    assert_eq!(with_word(1, FORMAT + 1), FormatError::Version(FORMAT + 1));
    // The number of bodies.
    assert!(matches!(with_word(HEADER_WORDS + 5, u32::MAX), FormatError::Inconsistent(_)));
}

#[test]
fn the_other_dimension_is_refused() {
    let error = Snapshot::<D3>::from_bytes(&Still::<D2>::saved().to_bytes()).unwrap_err();
    assert_eq!(error, FormatError::Dimension { found: 2, wanted: 3 });
}

fn mutate(words: &mut [u32], random: &mut fastrand::Rng) {
    const FLOATS: [f32; 12] =
        [0.0, -0.0, 1.0, -1.0, 1e-30, 1e3, 1e9, -4e9, 1e18, -1e18, f32::INFINITY, f32::NAN];
    let body = HEADER_WORDS..words.len() - 1;
    let [place, other] = [(); 2].map(|()| random.u32(body.start as u32..body.end as u32) as usize);
    // Counts, indices and flags are few among the floats, and matter most.
    let small = (place..body.end).find(|&place| (1..1000).contains(&words[place])).unwrap_or(place);
    match random.u8(..8) {
        0 => words[place] ^= 1 << random.u32(..32),
        1 | 2 => words[place] = FLOATS[random.u8(..12) as usize].to_bits(),
        3 => words[place] = words[other],
        4 => {
            words[place] =
                (f32::from_bits(words[place]) * [-1.0, 1e3, 1e8][random.u8(..3) as usize]).to_bits()
        }
        5 => words[small] = words[small].wrapping_add([1, u32::MAX][random.u8(..2) as usize]),
        _ => words[small] = random.u32(..70),
    }
}

/// `IMPETUS_FUZZ_ROUNDS` makes it a long run, and `IMPETUS_FUZZ_SEED` another one.
fn any_contents_are_refused_or_harmless<D: Attractions>() {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let (rounds, seed): (u64, u64) = (setting("IMPETUS_FUZZ_ROUNDS", 400), setting("IMPETUS_FUZZ_SEED", 0));
    let mut scene = Fairground::<D>::new(8);
    let originals = [0..1, 1..30, 30..110].map(|ticks| {
        scene.run(ticks.clone());
        scene.play(ticks.end);
        let bytes = scene.stage.world.save().to_bytes();
        // Saved between a step and its sync, it also has hits on their way to sensors.
        scene.stage.world.step(scene.stage.dt, &scene.stage.executor);
        [of_no_version(&bytes), bytes, scene.stage.world.save().to_bytes()].map(|bytes| words_of(&bytes))
    });
    let mut accepted = 0;
    for round in seed..seed + rounds {
        let mut random = fastrand::Rng::with_seed(round);
        let mut words = originals.as_flattened()[random.u8(..9) as usize].clone();
        (0..1 << random.u8(..4)).for_each(|_| mutate(&mut words, &mut random));
        let Ok(snapshot) = Snapshot::<D>::from_bytes(&sealed(&words)) else { continue };
        accepted += 1;
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            scene.stage.world.restore(&snapshot, false).unwrap();
            scene.stage.world.validate();
            for _ in 0..4 {
                scene.step();
            }
            scene.stage.world.validate();
        }));
        assert!(outcome.is_ok(), "seed {round} harmed the world");
    }
    assert!(accepted > rounds / 10 && accepted < rounds, "{accepted} of {rounds} were accepted");
}
