//! Areas hear of all that crosses them, however fast, and of nothing else.

use glam::Vec3;
use impetus_dynamics::{BodyId, Mode, OverlapKind, Simulate, Snapshot};
use impetus_scenes::Stage;

use super::{Dice, assert_law, ensure};

in_both_dimensions!(
    a_crossing_is_an_entry_and_an_exit,
    a_teleport_is_no_crossing_but_a_tested_move_is,
    a_bounce_crosses_what_lies_on_its_legs,
    a_swung_blade_finds_what_it_sweeps,
);

fn weightless<D: Simulate>(dice: &mut Dice) -> Stage<D> {
    let mut stage = Stage::<D>::new();
    let mut settings = *stage.world.settings();
    settings.environment = Default::default();
    stage.world.set_settings(settings).unwrap();
    stage.dt = dice.time_step();
    stage
}

fn add_sensor<D: Simulate>(stage: &mut Stage<D>, shape: &D::Shape, at: Vec3) -> BodyId {
    let id = stage.add(Mode::Area, shape, at.into());
    OverlapKind::ALL.into_iter().for_each(|kind| stage.body(id).monitor(kind, true));
    id
}

fn add_visitor<D: Simulate>(stage: &mut Stage<D>, mode: Mode, shape: &D::Shape, at: Vec3) -> BodyId {
    let id = stage.add(mode, shape, at.into());
    if mode == Mode::Area {
        stage.body(id).edit_area_params(|params| params.monitorable = true).unwrap();
    }
    id
}

fn put<D: Simulate>(stage: &mut Stage<D>, id: BodyId, at: Vec3, angle: f32) {
    let (transform, mut body) = (stage.transform(at.into(), angle), stage.body(id));
    if body.mode() == Mode::Area { body.move_area(&transform) } else { body.set_transform(&transform) }
        .unwrap();
}

/// A `+` for each entry and a `-` for each exit.
fn hear<D: Simulate>(stage: &mut Stage<D>, steps: usize) -> String {
    let (mut events, mut heard) = (Vec::new(), String::new());
    for _ in 0..steps.max(1) {
        stage.run(steps.min(1)).take_overlap_events(&mut events);
        heard.extend(events.iter().map(|event| if event.entered() { '+' } else { '-' }));
    }
    heard
}

/// The gate may move too. A snapshot from any tick must lead to the same events.
fn a_crossing_is_an_entry_and_an_exit<D: Simulate>() {
    const TICKS: usize = 12;
    assert_law(200, |dice, _| {
        let mut stage = weightless::<D>(dice);
        let (radius, stride) = (dice.spread(0.01, 0.5), dice.spread(0.3, 5.0));
        let (stride, meeting) =
            (Vec3::X * stride.max(radius), dice.between(0.0, 5.0) + 1.5 * radius / stride);
        let drift = stride * if dice.chance(0.5) { 0.0 } else { dice.between(-2.0, 0.0) };
        let (hits, side) = (dice.chance(0.6), dice.between(0.1, 0.5));
        let height = if hits { dice.between(0.0, side) } else { side + radius + dice.spread(0.002, 0.1) };
        let start = Vec3::Y * height - stride * (meeting + 0.05);

        let shape = stage.cuboid([0.01, 2.0 * side, 2.0]);
        let gate = add_sensor(&mut stage, &shape, -drift * meeting);
        let shape = if dice.chance(0.5) { stage.ball(radius) } else { stage.cuboid([2.0 * radius; 3]) };
        let mode = dice.pick(&[Mode::Rigid, Mode::Kinematic, Mode::Area]);
        let mover = add_visitor(&mut stage, mode, &shape, start);
        stage.run(dice.count(1, 6));
        if mode == Mode::Rigid {
            stage.body(mover).set_continuous(dice.chance(0.5));
            stage.launch(mover, (stride.clamp_length_max(400.0 * stage.dt) / stage.dt).into());
        }
        let tick = |stage: &mut Stage<D>, tick: usize| {
            put(stage, gate, drift * (tick as f32 - meeting), 0.0);
            if mode != Mode::Rigid {
                put(stage, mover, start + stride * tick as f32, 0.0);
            }
            hear(stage, 1)
        };

        let saved_at = dice.count(0, 6);
        let before: String = (1..=saved_at).map(|count| tick(&mut stage, count)).collect();
        let bytes = stage.world.save().to_bytes();
        let go_on =
            |stage: &mut Stage<D>| Vec::from_iter((saved_at + 1..2 * TICKS).map(|count| tick(stage, count)));
        let after = go_on(&mut stage);
        stage.world.restore(&Snapshot::from_bytes(&bytes).unwrap(), true).unwrap();
        hear(&mut stage, 0);
        let (again, heard) = (go_on(&mut stage), before + &after.concat());
        stage.world.validate();
        ensure(heard == if hits { "+-" } else { "" } && again == after, || {
            format!(
                "{mode:?} at {stride} against {drift}, meeting at {meeting}: {heard:?}, {after:?} then {again:?}"
            )
        })
    });
}

fn a_teleport_is_no_crossing_but_a_tested_move_is<D: Simulate>() {
    assert_law(60, |dice, _| {
        let mut stage = weightless::<D>(dice);
        let (gate, ball) = (stage.cuboid([0.01, 2.0, 2.0]), stage.ball(0.1));
        add_sensor(&mut stage, &gate, Vec3::ZERO);
        let mode = dice.pick(&[Mode::Rigid, Mode::Kinematic, Mode::Kinematic, Mode::Area, Mode::Static]);
        let (pace, leap) = (Vec3::X * dice.pick(&[0.0, 0.02, 0.2]), Vec3::X * dice.spread(1.0, 50.0));
        let mover = add_visitor(&mut stage, mode, &ball, -leap);
        // A tested move may go round the gate.
        let (is_tested, detour) =
            (mode == Mode::Kinematic && dice.chance(0.6), Vec3::Y * dice.pick(&[0.0, 3.0]));
        let mut heard = hear(&mut stage, 1);
        for tick in 0..6 {
            let at = if tick < 3 { -leap } else { leap } + pace * tick as f32;
            if tick == 3 && is_tested {
                for leg in [[stage.position(mover), detour], [detour, at], [at, -leap]] {
                    stage.world.note_motion_test(mover, leg.map(|end| stage.vector(end.into())));
                }
            }
            put(&mut stage, mover, at, 0.0);
            heard += &hear(&mut stage, 1);
        }
        let expected = if is_tested && detour == Vec3::ZERO { "+-" } else { "" };
        ensure(heard == expected, || {
            format!("{mode:?} by {leap}, tested {is_tested}, via {detour}: {heard:?}")
        })
    });
}

fn a_bounce_crosses_what_lies_on_its_legs<D: Simulate>() {
    assert_law(60, |dice, _| {
        let mut stage = weightless::<D>(dice);
        let (floor, bounce) = (stage.add_ground(100.0), dice.pick(&[0.0, 0.5, 1.0]));
        let stride = Vec3::new(dice.between(0.7, 1.1), -dice.between(0.7, 1.1), 0.0);
        let (time, bend) = (dice.between(0.3, 0.7), Vec3::Y * 0.02);
        let (from, to) = (bend - stride * time, bend + stride * Vec3::new(1.0, -bounce, 1.0) * (1.0 - time));
        let ball = stage.add(Mode::Rigid, &stage.ball(0.02), (from - stride).into());
        stage.body(floor).set_friction(0.0).unwrap();
        stage.body(ball).set_bounce(bounce).unwrap();
        stage.body(ball).set_continuous(dice.chance(0.5));
        stage.launch(ball, (stride / stage.dt).into());
        let places = [from.midpoint(bend), bend.midpoint(to), from.midpoint(to)];
        let (place, coin) = (dice.count(0, 2), stage.ball(0.01));
        let sensor = add_sensor(&mut stage, &coin, places[place] + Vec3::Y * 0.005);
        stage.body(sensor).monitor(OverlapKind::Area, false);
        let heard = hear(&mut stage, 4);
        ensure(heard == if place < 2 { "+-" } else { "" }, || {
            format!("place {place}, bounce {bounce}: {heard:?}")
        })
    });
}

fn a_swung_blade_finds_what_it_sweeps<D: Simulate>() {
    assert_law(40, |dice, _| {
        let mut stage = weightless::<D>(dice);
        let (blade, ball) = (stage.cuboid([2.0, 0.02, 0.1]), stage.ball(0.02));
        let blade = add_sensor(&mut stage, &blade, Vec3::ZERO);
        let (hits, turn) = (dice.chance(0.6), dice.between(0.4, 0.7));
        let (sine, cosine) = dice.between(0.2, 1.4).sin_cos();
        let reach = if hits { dice.between(0.3, 1.0) } else { 1.025 };
        add_visitor(&mut stage, Mode::Static, &ball, Vec3::new(cosine, sine, 0.0) * reach);
        let mut heard = hear(&mut stage, 1);
        for tick in 1..8 {
            put(&mut stage, blade, Vec3::ZERO, turn * tick.min(4) as f32);
            heard += &hear(&mut stage, 1);
        }
        ensure(heard == if hits { "+-" } else { "" }, || format!("{turn} a step, at {reach}: {heard:?}"))
    });
}
