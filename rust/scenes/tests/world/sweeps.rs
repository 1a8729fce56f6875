use impetus_dynamics::{BodyId, Mode, Simulate};
use impetus_scenes::Stage;

fn shot<D: Simulate>(stage: &mut Stage<D>, shape: &D::Shape, x: f32, speed: f32, continuous: bool) -> BodyId {
    let body = stage.add(Mode::Rigid, shape, [x, 0.0, 0.0]);
    stage.body(body).set_gravity_scale(0.0).unwrap();
    stage.body(body).set_continuous(continuous);
    stage.launch(body, [speed, 0.0, 0.0]);
    body
}

fn nothing_passes_a_thin_wall<D: Simulate>() {
    let mut random = fastrand::Rng::with_seed(3);
    for round in 0..600 {
        // 25,000 px/s against 2 px, or 400 m/s against 2 cm.
        let (mut stage, top) =
            if round % 2 == 0 { (Stage::<D>::in_pixels(100.0), 250.0) } else { (Stage::new(), 400.0) };
        stage.add(Mode::Static, &stage.cuboid([0.02, 900.0, 900.0]), [0.01, 0.0, 0.0]);
        let shapes = [stage.ball(0.04), stage.cuboid([0.1, 0.3, 0.2]), stage.capsule(0.03, 0.8)];
        let speed = top * if round < 30 { 1.0 } else { 0.02 + random.f32() };
        let body = shot(&mut stage, &shapes[round % 3], -1.0 - random.f32(), speed, random.bool());
        let spin = stage.about_z(60.0 * random.f32() * f32::from(random.bool()));
        stage.body(body).set_angular_velocity(spin).unwrap();
        for step in 0..30 {
            stage.run(1);
            assert!(stage.position(body).x < 0.0, "round {round}, step {step}: through at {speed}");
        }
        assert!(stage.velocity(body).x < 0.1 * speed, "round {round}: held at {}", stage.velocity(body));
    }
}

fn bullets_meet_head_on_and_bounce<D: Simulate>() {
    for phase in 0..20 {
        let mut stage = Stage::<D>::new();
        let ball = stage.ball(0.05);
        let left = shot(&mut stage, &ball, -10.0 - 0.33 * phase as f32, 400.0, true);
        let right = shot(&mut stage, &ball, 10.0, -300.0, phase % 2 == 0);
        stage.body(left).set_bounce(1.0).unwrap();
        stage.run(10);
        let speeds = [left, right].map(|id| stage.velocity(id).x);
        assert!(
            (speeds[0] + 300.0).abs() < 3.0 && (speeds[1] - 400.0).abs() < 4.0,
            "phase {phase}: {speeds:?}"
        );
    }
}

/// It goes further in a step than its contacts look ahead.
fn any_bullet_hits_a_loose_plate<D: Simulate>() {
    for phase in 0..20 {
        let mut stage = Stage::<D>::new();
        let (ball, plate) = (stage.ball(0.02), stage.cuboid([0.02, 1.0, 1.0]));
        let bullet = shot(&mut stage, &ball, -10.0 - 0.33 * phase as f32, 400.0, false);
        let target = shot(&mut stage, &plate, 0.0, 0.0, false);
        stage.run(10);
        let speeds = [bullet, target].map(|id| stage.velocity(id).x);
        assert!(speeds.iter().all(|speed| (speed - 200.0).abs() < 2.0), "phase {phase}: {speeds:?}");
    }
}

fn a_fast_paddle_hits_a_sleeping_ball<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    let ball = stage.ball(0.05);
    let ball = shot(&mut stage, &ball, 0.0, 0.0, true);
    let paddle = stage.add(Mode::Kinematic, &stage.cuboid([0.05, 1.0, 1.0]), [-2.5, 0.0, 0.0]);
    assert!(stage.run(60).body(ball).is_sleeping());
    for step in 1..10 {
        let transform = stage.transform([step as f32 - 2.5, 0.0, 0.0], 0.0);
        stage.body(paddle).set_transform(&transform).unwrap();
        stage.run(1);
        assert!(stage.position(ball).x > stage.position(paddle).x, "passed in step {step}");
    }
    assert!((stage.velocity(ball).x - 60.0).abs() < 1.0, "{}", stage.velocity(ball));
}

fn an_elastic_ball_returns_to_its_height<D: Simulate>() {
    let mut stage = Stage::<D>::new();
    stage.add_ground(10.0);
    let ball = stage.add(Mode::Rigid, &stage.ball(0.05), [0.0, 5.0, 0.0]);
    stage.body(ball).set_bounce(1.0).unwrap();
    stage.run(1500);
    let heights = (0..130).map(|_| {
        stage.run(1);
        stage.position(ball).y
    });
    let top = heights.fold(0.0, f32::max);
    assert!((top - 5.0).abs() < 0.01, "{top}");
}

in_both_dimensions!(
    nothing_passes_a_thin_wall,
    bullets_meet_head_on_and_bounce,
    any_bullet_hits_a_loose_plate,
    a_fast_paddle_hits_a_sleeping_ball,
    an_elastic_ball_returns_to_its_height
);
