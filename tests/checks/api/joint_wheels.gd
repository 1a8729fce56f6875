extends "res://lib/check.gd"
## ImpetusWeldJoint, ImpetusWheelJoint and ImpetusGearJoint.


func check_six_welded_planks_are_one_beam() -> void:
	var last := post(Vector3.ZERO)
	for index in 6:
		var plank := rigid(box(1, 0.1, 0.3), xy(index + 0.5, 0))
		join("ImpetusWeldJoint", last, plank, xy(index, 0))
		last = plank
	await seconds(2)
	near_vector("tip", position_of(last), xy(5.5, 0), 0.005)


func check_a_welded_wall_stops_a_ball_at_once_3d() -> void:
	var bricks := {}
	var base := post(Vector3.ZERO)
	for index in 144:
		var cell := Vector2i(index % 12, index / 12)
		var at := xy(cell.x, cell.y) * 0.4
		bricks[cell] = rigid(box(0.39, 0.39), at, {"mass": 5.0})
		join("ImpetusWeldJoint", bricks.get(cell + Vector2i.UP, base), bricks[cell], at - xy(0, 0.2))
		if cell.x > 0:
			join("ImpetusWeldJoint", bricks[cell + Vector2i.LEFT], bricks[cell], at - xy(0.2, 0))
	var shot := floating(ball(0.3), Vector3(2.2, 2.2, -2), {"mass": 20.0, "velocity": Vector3(0, 0, 30)})
	await seconds(0.15)
	at_most("speed", velocity_of(shot).z, 0.5)
	await seconds(1)
	near("top of the wall", bricks[Vector2i(5, 11)].position.z, 0, 0.02)


func check_a_soft_weld_sags_and_swings_by_its_frequency() -> void:
	var block := rigid(box(1, 1), xy(0, 5), {"mass": 7.0})
	join("ImpetusWeldJoint", post(Vector3.ZERO), block, xy(0, 5), {"frequency": 2.0})
	var plank := floating(box(2, 0.2, 0.2), xy(1, 0), {"spin": 0.2, "velocity": xy(0, 0.38)})
	join("ImpetusWeldJoint", post(Vector3.ZERO), plank, Vector3.ZERO, {"frequency": 2.0, "damping_ratio": 0.0})
	within("period of the plank", await period_of(func() -> float: return position_of(plank).y, 4), 0.5, 0.02)
	within("sag", 5 - position_of(block).y, G / pow(2 * TAU, 2), 0.02)


func _car(options := {}) -> Array:
	ground({"friction": 1.0})
	var chassis := rigid(box(3, 0.4, 1), xy(0, 0.9), {"mass": 200.0})
	var parts := [chassis]
	for x: float in [-1.0, 1.0]:
		for z: float in [0.0] if flat else [-0.8, 0.8]:
			var wheel := rigid(ball(0.4), Vector3(x, 0.4, z), {"mass": 10.0})
			parts.append(join("ImpetusWheelJoint", chassis, wheel, Vector3(x, 0.4, z), options))
	return parts


func check_a_car_sags_by_its_frequency_and_stops_at_its_travel() -> void:
	var parts := _car()
	await seconds(2)
	within("compression", parts[1].get_compression() / unit, G / pow(3 * TAU, 2), 0.02)
	for axle: Node in parts.slice(1):
		axle.frequency = 0.5
	await seconds(2)
	near("at its stop", parts[1].get_compression() / unit, 0.3, 0.003)


func check_a_car_drives_by_its_torque_and_brakes() -> void:
	var parts := _car({"motor_speed": 50.0 if flat else -50.0, "max_motor_torque": 40 * unit * unit})
	var count := parts.size() - 1
	await seconds(2)
	var moved_mass := 200 + count * 10 * (1.5 if flat else 1.4)
	within("speed", velocity_of(parts[0]).x, 2 * count * 40 / 0.4 / moved_mass, 0.03)
	for axle: Node in parts.slice(1):
		axle.motor_speed = 0.0
	await seconds(4)
	same("stopped and asleep", parts[0].sleeping, true)


func check_steering_turns_the_axle_3d() -> void:
	var wheel := floating(ball(0.4), Vector3.ZERO)
	var options := {"motor_speed": 20.0, "max_motor_torque": 5.0, "steering": 0.5}
	join("ImpetusWheelJoint", post(Vector3.ZERO), wheel, Vector3.ZERO, options)
	await seconds(1)
	near_vector("spin", wheel.angular_velocity, Vector3.BACK.rotated(Vector3.UP, 0.5) * 20, 0.05)


func _axle(carrier: Node, wheel: Node, options := {}) -> Node:
	return join("PinJoint" if flat else "HingeJoint", carrier, wheel, position_of(wheel), options)


func _gear(a: Node, b: Node, ratio: float) -> Node:
	var options := {"joint_a": a.get_path(), "joint_b": b.get_path(), "ratio": ratio}
	return spawn(make("ImpetusGearJoint"), null, Vector3.ZERO, options)


func check_gears_pass_torque_both_ways_and_do_not_collide() -> void:
	var wheels := [floating(ball(0.6), Vector3.ZERO), floating(ball(0.6), xy(1, 0))]
	_gear(_axle(post(Vector3.ZERO), wheels[0]), _axle(post(Vector3.ZERO), wheels[1]), 2.0)
	var inertia := 0.36 * (0.5 if flat else 0.4) * (1 + 4)
	wheels[0].constant_torque = torque(inertia)
	await seconds(1)
	within("first", spin_of(wheels[0]), 1, 0.02)
	within("second", spin_of(wheels[1]), -2, 0.02)
	wheels[1].constant_torque = torque(inertia)
	await seconds(2)
	within("driven back", spin_of(wheels[0]), -1, 0.04)


func check_gears_count_whole_turns_at_any_speed() -> void:
	var wheels := [floating(ball(0.3), Vector3.ZERO), floating(ball(0.3), xy(1, 0))]
	var motor := {"travel": 0.0, "motor_speed": -250.0 if flat else 250.0, "max_motor_torque": INF}
	var driver := join("ImpetusWheelJoint", post(Vector3.ZERO), wheels[0], Vector3.ZERO, motor)
	_gear(driver, _axle(post(Vector3.ZERO), wheels[1]), 1 / 3.0)
	await seconds(10)
	within("speed", spin_of(wheels[1]), -250 / 3.0, 0.001)
	near("phase", wrapf(angle_of(wheels[0]) + 3 * angle_of(wheels[1]), -PI, PI), 0, 0.005)


func check_gears_keep_their_phase_for_an_hour() -> void:
	var wheels := [floating(ball(0.3), Vector3.ZERO), floating(ball(0.3), xy(1, 0))]
	var motor := {"travel": 0.0, "motor_speed": 20.0, "max_motor_torque": INF}
	var driver := join("ImpetusWheelJoint", post(Vector3.ZERO), wheels[0], Vector3.ZERO, motor)
	_gear(driver, _axle(post(Vector3.ZERO), wheels[1]), 1 / 7.0)
	await ticks(2)
	server.space_set_active(space, false)
	for step in 30 * 3600:
		ClassDB.class_call_static("Impetus2D" if flat else "Impetus3D", "space_step", space, 1 / 30.0)
	server.space_set_active(space, true)
	near("phase", wrapf(angle_of(wheels[0]) + 7 * angle_of(wheels[1]), -PI, PI), 0, 0.002)
	within("speed", absf(spin_of(wheels[1])), 20 / 7.0, 0.001)


func check_a_pinion_holds_up_a_rack() -> void:
	var pinion := floating(ball(0.5), Vector3.ZERO, {"mass": 8.0})
	var rack := rigid(box(0.2, 2), xy(1, 0), {"mass": 2.0})
	var limits := {"angle": -PI / 2, "linear_limit/upper_distance": 20.0}
	if flat:
		limits = {"length": 20 * unit, "initial_offset": 0.0}
	var slide := join("GrooveJoint" if flat else "SliderJoint", post(Vector3.ZERO), rack, xy(1, 0), limits)
	_gear(_axle(post(Vector3.ZERO), pinion), slide, 0.5 * unit)
	await seconds(1)
	var fall := G * 2 / (2 + 8 * (0.5 if flat else 0.4))
	within("rack", velocity_of(rack).y, -fall, 0.02)
	within("pinion", absf(spin_of(pinion)), fall / 0.5, 0.02)


func check_gears_work_on_a_turning_carrier_and_from_an_animated_crank() -> void:
	var carrier := animatable(null, Vector3.ZERO)
	var planet := floating(ball(0.3), xy(1, 0))
	var sun := post(Vector3.ZERO)
	_gear(_axle(carrier, sun), _axle(carrier, planet), 2.0)
	for tick in 60:
		carrier.transform = pose(Vector3.ZERO, (tick + 1) * DT)
		await ticks(1)
	within("a planet that rolls round a sun twice its size", spin_of(planet), 3, 0.02)


func check_a_gear_outlives_its_partners_and_their_bodies() -> void:
	for order: Array in [[0, 2, 4], [2, 0, 4], [4, 3, 1], [1, 0, 3]]:
		var wheels := [floating(ball(0.3), xy(0, order[0] * 2), {"spin": 2.0}), floating(ball(0.3), xy(1, order[0] * 2))]
		var parts := wheels + [_axle(post(Vector3.ZERO), wheels[0]), _axle(post(Vector3.ZERO), wheels[1])]
		parts.append(_gear(parts[2], parts[3], 1.0))
		await ticks(2)
		within("geared", spin_of(wheels[1]), -1, 0.02)
		for index: int in order:
			parts[index].free()
			await ticks(2)


func check_a_set_up_that_cannot_work_gets_one_warning() -> void:
	var body := rigid(ball(0.2), Vector3.ZERO)
	var set_up := func(kind: String, options: Dictionary) -> void:
		spawn(make(kind), null, Vector3.ZERO, options)
		await ticks(3)
	var twice := {"node_a": body.get_path(), "node_b": body.get_path()}
	await expect_warning("are the same", set_up.bind("ImpetusWeldJoint", twice))
	await expect_warning("node_b is not a PhysicsBody", set_up.bind("ImpetusWheelJoint", {"node_b": get_path()}))
	await expect_warning("joint_a is not a", set_up.bind("ImpetusGearJoint", {"joint_a": body.get_path()}))
