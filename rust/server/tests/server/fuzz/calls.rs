//! The calls that both dimensions have. Each checks what the host would, and nothing more.

use impetus_dynamics::{
    Attraction, Attractor, DampMode, Damping, Drive, DriveSpring, FieldFalloff, Filter, Mode, MotionQuery,
    OverlapKind, OverrideMode, QueryFilter, QueryShape, Sensor, SensorSettings, Settings, SleepThresholds,
    Snapshot, Strength, Throw, Twist,
};
use impetus_geometry::{Linear, Ray, Shape, Transform};
use impetus_server::{Handle, Kind};

use super::dice::Dice;
use super::dimensions::Fuzzed;
use super::mechanisms::set_mechanism;
use super::rig::{Call, Result, Rig, TICK};

const MODES: [Mode; 6] =
    [Mode::Static, Mode::Kinematic, Mode::Rigid, Mode::Rigid, Mode::Rigid, Mode::RigidLinear];

/// What a sequence starts with, so that its other calls find something to act on.
pub fn openers<D: Fuzzed>() -> &'static [Call<D>] {
    const { calls![4 set_geometry, 8 create_body, 2 create_area, 2 create_joint] }
}

pub fn shared<D: Fuzzed>() -> &'static [Call<D>] {
    const {
        calls![
            1 create_shape, 5 set_geometry, 1 create_space, 2 edit_space, 5 create_body, 2 create_area, 3 free,
            3 set_space, 8 edit_shapes, 14 move_body, 14 edit_body, 3 edit_filter, 6 edit_area, 3 create_joint,
            9 edit_joint, 2 set_drive, 6 set_mechanism, 2 set_attractor, 3 cast_ray, 5 query_shape, 4 test_motion, 14 step, 3 validate,
            2 save, 2 restore, 1 predict,
        ]
    }
}

fn geometry<D: Fuzzed>(dice: &mut Dice) -> Result<D::Shape> {
    Ok(match dice.pick(&["ball", "cuboid", "capsule", "hull", "boundary", "other", "other", "other"]) {
        "ball" => D::Shape::ball(dice.between(0.0, 1.0)),
        "cuboid" => D::Shape::cuboid(dice.between(0.0, 2.0)),
        "capsule" => D::Shape::capsule(dice.between(0.0, 1.0), dice.between(0.0, 4.0)),
        "hull" => D::Shape::convex_hull(&dice.list(1, 16)),
        "boundary" => D::Shape::boundary(dice.signed(1.0), dice.signed(2.0)),
        _ => D::special_shape(dice),
    }?)
}

fn create_shape<D: Fuzzed>(rig: &mut Rig<D>, dice: &mut Dice) -> Result {
    rig.remember(dice, rig.shapes.create(()));
    Ok(())
}

fn set_geometry<D: Fuzzed>(rig: &mut Rig<D>, dice: &mut Dice) -> Result {
    let shape = rig.handle(dice, Kind::Shape);
    if rig.shapes.set_geometry(shape, geometry::<D>(dice)?)? {
        rig.server.refresh_shape(shape)?;
    }
    Ok(())
}

fn create_space<D: Fuzzed>(rig: &mut Rig<D>, dice: &mut Dice) -> Result {
    let space = rig.server.create_space(Settings::new(dice.between(1.0, 2.0)), ())?;
    rig.remember(dice, space);
    Ok(())
}

fn edit_space<D: Fuzzed>(rig: &mut Rig<D>, dice: &mut Dice) -> Result {
    let space = rig.handle(dice, Kind::Space);
    rig.server.set_space_active(space, dice.flag())?;
    let world = rig.server.space_mut(space)?.world_mut();
    let mut settings = *world.settings();
    one_of!(dice:
        settings.environment.gravity = dice.signed(20.0),
        settings.environment.linear_damp = dice.between(0.0, 2.0),
        settings.environment.angular_damp = dice.between(0.0, 2.0),
        settings.substeps = dice.pick(&[0, 1, 2, 9, u32::MAX]),
        settings.time_before_sleep = dice.between(0.0, 0.1),
        settings.sleep_thresholds = thresholds(dice),
    );
    Ok(if space == rig.home { Ok(()) } else { world.set_settings(settings) }?)
}

fn thresholds(dice: &mut Dice) -> SleepThresholds {
    SleepThresholds { linear: dice.between(0.0, 20.0), angular: dice.between(0.0, 20.0) }
}

fn furnish<D: Fuzzed>(rig: &mut Rig<D>, dice: &mut Dice, object: Handle) -> Result {
    rig.server.set_space(object, rig.handle(dice, Kind::Space))?;
    rig.server.set_listening(object, dice.below(2) == 0)?;
    // Seven shapes are enough for a tree.
    for slot in 0..dice.pick(&[1, 1, 1, 1, 1, 1, 2, 2, 7]) {
        let transform = if slot == 0 { Transform::IDENTITY } else { dice.transform() };
        rig.server.add_shape(object, rig.handle(dice, Kind::Shape), transform, false)?;
    }
    Ok(rig.server.get_mut(object)?.set_transform(&dice.transform())?)
}

fn create_body<D: Fuzzed>(rig: &mut Rig<D>, dice: &mut Dice) -> Result {
    let mode = dice.pick(&MODES);
    let body = rig.create_object(dice, mode);
    rig.server.body_mut(body)?.set_max_contacts_reported(dice.pick(&[0, 4]))?;
    furnish(rig, dice, body)
}

fn create_area<D: Fuzzed>(rig: &mut Rig<D>, dice: &mut Dice) -> Result {
    let area = rig.create_object(dice, Mode::Area);
    rig.server.get_mut(area)?.monitor(dice.pick(&OverlapKind::ALL), true);
    furnish(rig, dice, area)
}

fn free<D: Fuzzed>(rig: &mut Rig<D>, dice: &mut Dice) -> Result {
    let kind = dice.pick(&[
        Kind::Shape,
        Kind::Space,
        Kind::Body,
        Kind::Body,
        Kind::Area,
        Kind::Joint,
        Kind::SoftBody,
    ]);
    let handle = rig.handle(dice, kind);
    match kind {
        _ if handle == rig.home => {}
        Kind::Shape if rig.shapes.free_unused(handle)?.is_some() => {}
        Kind::Shape => rig.server.free_shape(handle)?,
        Kind::Space => rig.server.free_space(handle)?,
        Kind::Joint => rig.server.free_joint(handle)?,
        _ => rig.server.free_object(handle)?,
    }
    Ok(())
}

fn set_space<D: Fuzzed>(rig: &mut Rig<D>, dice: &mut Dice) -> Result {
    let (object, space) = (rig.object(dice), rig.handle(dice, Kind::Space));
    Ok(rig.server.set_space(object, if dice.pick(&[true, false, false]) { Handle::NONE } else { space })?)
}

fn edit_shapes<D: Fuzzed>(rig: &mut Rig<D>, dice: &mut Dice) -> Result {
    let (object, shape, slot) = (rig.shaped(dice)?, rig.handle(dice, Kind::Shape), dice.index(2));
    let server = &mut rig.server;
    one_of!(dice:
        server.add_shape(object, shape, dice.transform(), false)?,
        server.add_shape(object, shape, dice.transform(), dice.flag())?,
        server.set_shape(object, slot, shape)?,
        server.remove_shape(object, slot)?,
        server.clear_shapes(object)?,
        server.get_mut(object)?.set_shape_transform(slot, dice.transform())?,
        server.get_mut(object)?.set_shape_disabled(slot, dice.flag())?,
    );
    Ok(())
}

fn move_body<D: Fuzzed>(rig: &mut Rig<D>, dice: &mut Dice) -> Result {
    let mut body = rig.body(dice)?;
    let twist = |dice: &mut Dice| Twist::new(dice.signed(20.0), dice.signed(20.0));
    one_of!(dice:
        body.set_transform(&dice.transform())?,
        body.teleport(&dice.transform())?,
        body.set_linear_velocity(dice.signed(100.0))?,
        body.set_angular_velocity(dice.signed(30.0))?,
        body.set_axis_velocity(dice.signed(5.0))?,
        body.apply_impulse(body.at_offset(dice.signed(5.0), dice.signed(1.0))?)?,
        body.apply_force(twist(dice))?,
        body.set_constant_force(twist(dice))?,
        body.integrate_forces(TICK),
        body.set_sleeping(dice.flag()),
    );
    Ok(())
}

fn edit_body<D: Fuzzed>(rig: &mut Rig<D>, dice: &mut Dice) -> Result {
    let mut body = rig.body(dice)?;
    let damping = |dice: &mut Dice| Damping {
        rate: dice.between(0.0, 2.0),
        mode: dice.pick(&[DampMode::Combine, DampMode::Replace]),
    };
    let sensing =
        |dice: &mut Dice| SensorSettings { include_touching: dice.flag(), ..SensorSettings::new(1.0) };
    one_of!(dice:
        body.set_mode(dice.pick(&MODES)),
        body.set_collision_priority(dice.between(0.1, 4.0))?,
        body.set_friction(dice.signed(1.0))?,
        body.set_bounce(dice.signed(1.0))?,
        body.set_mass(dice.between(0.01, 100.0))?,
        body.set_inertia(dice.between(0.0, 4.0))?,
        body.set_centre_of_mass(dice.flag().then(|| dice.signed(1.0)))?,
        body.set_gravity_scale(dice.signed(2.0))?,
        body.set_linear_damping(damping(dice))?,
        body.set_angular_damping(damping(dice))?,
        body.set_axis_lock(dice.pick(&[0, 1, 2, 3, 4, 5][..3 * (D::AXES - 1)]), dice.flag()),
        body.set_can_sleep(dice.flag()),
        body.set_sleep_thresholds(dice.flag().then(|| thresholds(dice)))?,
        body.set_custom_integrator(dice.flag()),
        body.set_continuous(dice.flag()),
        body.set_max_contacts_reported(dice.index(5) as i64)?,
        body.put_sensor(Sensor::new(dice.pick(&[1, 2]), sensing(dice))),
        drop(body.take_sensor(dice.pick(&[1, 2]))),
    );
    Ok(())
}

fn edit_filter<D: Fuzzed>(rig: &mut Rig<D>, dice: &mut Dice) -> Result {
    let (object, other) = (rig.object(dice), rig.object(dice));
    let mut object = rig.server.get_mut(object)?;
    one_of!(dice:
        object.set_filter(Filter { layer: Rig::<D>::layers(dice), mask: Rig::<D>::layers(dice) }),
        object.add_exception(other.0),
        object.remove_exception(other.0),
    );
    Ok(())
}

fn edit_area<D: Fuzzed>(rig: &mut Rig<D>, dice: &mut Dice) -> Result {
    use OverrideMode::{Combine, CombineReplace, Disabled, Replace, ReplaceCombine};
    let mut area = rig.object_of(dice, Kind::Area)?;
    let mode = dice.pick(&[Disabled, Combine, CombineReplace, Replace, ReplaceCombine]);
    one_of!(dice:
        area.move_area(&dice.transform())?,
        area.monitor(dice.pick(&OverlapKind::ALL), dice.flag()),
        area.edit_area_params(|params| (params.monitorable, params.priority) = (dice.flag(), dice.pick(&[0, i32::MIN, i32::MAX])))?,
        area.edit_area_params(|params| (params.linear_damp.mode, params.linear_damp.value) = (mode, dice.between(0.0, 5.0)))?,
        area.edit_area_params(|params| (params.angular_damp.mode, params.angular_damp.value) = (mode, dice.between(0.0, 5.0)))?,
        area.edit_area_params(|params| {
            let gravity = &mut params.gravity.value;
            (gravity.strength, gravity.vector) = (dice.signed(20.0), dice.signed(1.0));
            (gravity.is_point, gravity.unit_distance, params.gravity.mode) = (dice.flag(), dice.signed(2.0), mode);
        })?,
        area.edit_area_params(|params| {
            (params.wind.magnitude, params.wind.attenuation) = (dice.between(0.0, 20.0), dice.between(0.0, 2.0));
            (params.wind.source, params.wind.direction) = (dice.signed(2.0), dice.signed(1.0));
        })?,
    );
    Ok(())
}

pub fn ends<D: Fuzzed>(rig: &Rig<D>, dice: &mut Dice) -> [Handle; 2] {
    [0; 2].map(|_| if dice.below(5) == 0 { dice.note(Handle::NONE) } else { rig.handle(dice, Kind::Body) })
}

fn make_joint<D: Fuzzed>(rig: &mut Rig<D>, dice: &mut Dice, joint: Handle) -> Result {
    let bodies = ends(rig, dice);
    let blueprint = D::blueprint(rig, dice, bodies)?;
    Ok(rig.server.make_joint(joint, bodies, if dice.flag() { blueprint.swapped() } else { blueprint })?)
}

fn create_joint<D: Fuzzed>(rig: &mut Rig<D>, dice: &mut Dice) -> Result {
    let joint = rig.server.create_joint();
    rig.remember(dice, joint);
    make_joint(rig, dice, joint)
}

fn edit_joint<D: Fuzzed>(rig: &mut Rig<D>, dice: &mut Dice) -> Result {
    let joint = rig.handle(dice, Kind::Joint);
    assert!(rig.server.joint_load(joint)?.is_finite(), "a joint's load is finite");
    if let Some(kind) = rig.server.joint(joint)?.blueprint().map(|blueprint| blueprint.kind()) {
        // Types differ in how many parameters they have, so most numbers miss.
        for _ in 0..4 {
            let (axis, number) = (dice.pick(&[0, 0, 0, 1, 2, -1]), dice.below(23) as i32 >> dice.below(3));
            let _ = rig.server.edit_joint(joint, kind, |blueprint| match dice.below(8) {
                0 => blueprint.set_anchor(dice.pick(&[0, 1]), dice.signed(2.0)),
                1..4 => blueprint.set_flag(axis, dice.note(number % 7), dice.flag()),
                _ => blueprint.set_parameter(axis, dice.note(number), dice.between(-2.0, 6.0)),
            });
        }
    }
    let strength =
        |dice: &mut Dice| Strength { force: dice.between(0.0, 100.0), torque: dice.between(0.0, 100.0) };
    one_of!(dice:
        make_joint(rig, dice, joint)?,
        rig.server.clear_joint(joint)?,
        rig.server.set_joint_broken(joint, false)?,
        rig.server.set_joint_strength(joint, dice.pick(&[1, 2]), dice.flag().then(|| strength(dice)))?,
        rig.server.tune_joint(joint, |tuning| tuning.collides = dice.flag())?,
        rig.server.tune_joint(joint, |tuning| tuning.bias = dice.between(0.0, 1.0))?,
        rig.server.tune_joint(joint, |tuning| tuning.max_force = dice.between(0.0, 100.0))?,
        rig.server.teleport_drive_target(joint, dice.pose())?,
    );
    Ok(())
}

fn set_drive<D: Fuzzed>(rig: &mut Rig<D>, dice: &mut Dice) -> Result {
    let (joint, bodies) = (rig.handle(dice, Kind::Joint), ends(rig, dice));
    let spring = |dice: &mut Dice| DriveSpring {
        frequency: dice.between(0.0, 10.0),
        damping_ratio: dice.between(0.0, 2.0),
        most: if dice.flag() { f32::INFINITY } else { dice.between(0.0, 100.0) },
    };
    let mut drive = Drive::<D> { linear: spring(dice), angular: spring(dice), ..Drive::default() };
    one_of!(dice:
        drive.offset = dice.signed(1.0),
        drive.rest_length = dice.between(0.0, 2.0),
        drive.gravity_compensation = dice.between(0.0, 1.0),
        (drive.carried_mass, drive.carried_inertia) = (dice.between(0.0, 8.0), dice.between(0.0, 8.0)),
    );
    rig.server.set_drive(joint, bodies, drive, dice.pose())?;
    Ok(rig.server.set_drive(joint, bodies, drive, dice.pose())?)
}

fn set_attractor<D: Fuzzed>(rig: &mut Rig<D>, dice: &mut Dice) -> Result {
    let (space, carrier, owner) =
        (rig.handle(dice, Kind::Space), rig.handle(dice, Kind::Body), dice.pick(&[1, 2]));
    let id = rig
        .server
        .body(carrier)
        .and(rig.server.object(carrier))
        .ok()
        .filter(|body| body.space() == space)
        .map(|body| body.id());
    let world = rig.server.space_mut(space)?.world_mut();
    if dice.pick(&[true, false, false]) {
        world.remove_attractor(owner);
        return Ok(());
    }
    let attraction = Attraction {
        radius: dice.between(0.0, 8.0),
        strength: dice.signed(20.0),
        ignore_mass: dice.flag(),
        falloff: dice.pick(&[FieldFalloff::Constant, FieldFalloff::Linear, FieldFalloff::InverseSquare]),
        core_radius: dice.between(0.0, 1.0),
        drag: dice.between(0.0, 2.0),
        mask: Rig::<D>::layers(dice),
        reacts: dice.flag(),
    };
    let (position, offset) = (dice.signed(2.0), dice.flag().then(|| dice.signed(1.0)));
    let carrier = id.map_or(0, |_| carrier.0);
    Ok(world.set_attractor(owner, Attractor { attraction, position, carrier, offset }, id)?)
}

fn everything<D: Fuzzed>() -> QueryFilter<'static, D> {
    QueryFilter { areas: true, ..QueryFilter::bodies_in(u32::MAX) }
}

fn cast_ray<D: Fuzzed>(rig: &mut Rig<D>, dice: &mut Dice) -> Result {
    let queries = rig.server.space_mut(rig.handle(dice, Kind::Space))?.world_mut().queries();
    let ray = Ray {
        origin: dice.signed(4.0),
        motion: dice.signed(8.0),
        max_fraction: 1.0,
        hit_back_faces: dice.flag(),
    };
    let nearest = queries.cast_ray(&ray, dice.flag(), &everything())?;
    for hit in queries.cast_ray_through(&ray, dice.flag(), &everything())?.into_iter().chain(nearest) {
        assert!(hit.position.is_finite() && hit.normal.is_finite(), "a ray's hit is finite");
    }
    let mut near = Vec::new();
    queries.bodies_around(ray.origin, 3.0, None, &mut near);
    for (point, _) in near.into_iter().filter_map(|id| queries.body(id).nearest_point(ray.origin, 3.0)) {
        assert!(point.is_finite(), "a nearest point is finite");
    }
    Ok(queries.intersect_point(ray.origin, &everything(), &mut Vec::new())?)
}

fn query_shape<D: Fuzzed>(rig: &mut Rig<D>, dice: &mut Dice) -> Result {
    let shape = rig.shapes.geometry(rig.handle(dice, Kind::Shape))?;
    let query =
        QueryShape::new(shape, &dice.transform(), dice.between(0.0, 0.2))?.moving(dice.signed(4.0))?;
    let queries = rig.server.space_mut(rig.handle(dice, Kind::Space))?.world_mut().queries();
    let mut contacts = Vec::new();
    one_of!(dice:
        queries.intersect_shape(&query, &everything(), &mut Vec::new()),
        queries.collide_shape(&query, &everything(), &mut contacts),
        contacts.extend(queries.rest_info(&query, &everything())),
        if let Some((fractions, contact)) = queries.cast_shape(&query, &everything()) {
            assert!(0.0 <= fractions.safe && fractions.safe <= fractions.touching, "fractions are in order");
            contacts.push(contact);
        },
    );
    assert!(contacts.iter().all(|contact| contact.own_point().is_finite()), "a query's contacts are finite");
    Ok(())
}

fn test_motion<D: Fuzzed>(rig: &mut Rig<D>, dice: &mut Dice) -> Result {
    let object = rig.server.object(rig.handle(dice, Kind::Body).of_kind(Kind::Body)?)?;
    let (space, body) = (object.space(), object.id());
    let query = MotionQuery {
        body,
        from: dice.transform(),
        motion: dice.signed(2.0),
        margin: dice.between(0.0, 0.08),
        rays_block: dice.flag(),
        reports_touching: dice.flag(),
        accept: &|_| true,
    };
    let queries = rig.server.space_mut(space)?.world_mut().queries();
    let result = D::test_motion(queries, &query, &mut |contact| {
        assert!((contact.point + contact.normal * contact.depth).is_finite(), "a motion's contact is finite");
    })?;
    assert!((result.travel + result.remainder).is_finite(), "a motion is finite");
    Ok(())
}

fn step<D: Fuzzed>(rig: &mut Rig<D>, dice: &mut Dice) -> Result {
    let space = rig.handle(dice, Kind::Space);
    let dt = if space != rig.home && dice.flag() {
        dice.between(0.0, 0.1)
    } else {
        dice.pick(&[TICK, TICK, TICK, 0.004, 0.0])
    };
    (0..dice.pick(&[1, 1, 1, 2, 6])).try_for_each(|_| rig.tick(space, dt, dice.below(8) > 0))
}

fn validate<D: Fuzzed>(rig: &mut Rig<D>, _: &mut Dice) -> Result {
    rig.validate();
    Ok(())
}

fn save<D: Fuzzed>(rig: &mut Rig<D>, dice: &mut Dice) -> Result {
    let space = rig.handle(dice, Kind::Space);
    let mut snapshot = rig.server.space_mut(space)?.world_mut().save();
    if dice.flag() {
        snapshot = Snapshot::from_bytes(&snapshot.to_bytes()).expect("a world's own bytes load");
    }
    rig.saved = Some((space, snapshot));
    Ok(())
}

fn restore<D: Fuzzed>(rig: &mut Rig<D>, dice: &mut Dice) -> Result {
    let space = rig.handle(dice, Kind::Space);
    // Another space's snapshot may rightly move the bystander.
    let (_, snapshot) =
        rig.saved.as_ref().filter(|(of, _)| *of == space || space != rig.home).ok_or("none saved")?;
    rig.server.space_mut(space)?.restore(snapshot, &rig.executor)?;
    Ok(())
}

fn predict<D: Fuzzed>(rig: &mut Rig<D>, dice: &mut Dice) -> Result {
    let object = rig.server.object(rig.handle(dice, Kind::Body).of_kind(Kind::Body)?)?;
    let (space, body) = (object.space(), object.id());
    let throw = Throw { from: dice.transform(), velocity: dice.signed(20.0), steps: 4, dt: TICK };
    let world = rig.server.space_mut(space)?.world_mut();
    world.queries();
    let path = world.predict_path(body, &throw, &rig.executor)?;
    assert!(path.iter().all(|point| point.is_finite()), "a path is finite");
    Ok(())
}
