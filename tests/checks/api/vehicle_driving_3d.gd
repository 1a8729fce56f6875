extends "res://api/vehicle/car.gd"
## ImpetusVehicle3D: the engine, the brakes and the steering.

const RATES: Array[int] = [30, 60, 240]
## The wheels' inertia counts as 3% more mass.
const MOVED_MASS := 1.03 * MASS


func _free_car() -> void:
	car.free()


func check_it_accelerates_by_its_torque_and_shifts_up() -> void:
	road()
	for rate in RATES:
		Engine.physics_ticks_per_second = rate
		build()
		var gears: Array[int] = []
		vehicle.gear_changed.connect(gears.append)
		vehicle.throttle = 0.5
		await drive(1)
		within("speed at %d" % rate, vehicle.get_speed(), 200 * 2.7 * 3.4 / 0.35 / MOVED_MASS, 0.04)
		vehicle.throttle = 1.0
		await drive(14)
		same("gears", gears, [2, 3, 4, 5] as Array[int])
		within("rpm", vehicle.get_rpm(), vehicle.get_speed() / 0.35 * 0.75 * 3.4 * 60 / TAU, 0.04)
		near("off its line", car.position.x, 0, 0.5)
		_free_car()


func check_a_manual_gearbox_holds_its_gear_at_the_limiter() -> void:
	road()
	build()
	vehicle.automatic = false
	vehicle.gear = 0
	vehicle.throttle = 1.0
	await drive(1)
	near("speed in neutral", vehicle.get_speed(), 0, 0.01)
	vehicle.gear = 1
	await drive(6)
	within("top speed", vehicle.get_speed(), 6000 * TAU / 60 / (2.7 * 3.4) * 0.35, 0.01)
	same("gear", vehicle.gear, 1)


func check_the_torque_curve_counts_and_may_be_edited() -> void:
	road()
	build()
	vehicle.torque_curve = Curve.new()
	vehicle.torque_curve.add_point(Vector2(0, 0.25))
	vehicle.throttle = 1.0
	await drive(1)
	within("speed", vehicle.get_speed(), 100 * 2.7 * 3.4 / 0.35 / MOVED_MASS, 0.03)


func check_a_negative_throttle_brakes_and_then_reverses() -> void:
	road()
	build()
	await cruise(10)
	vehicle.throttle = -1.0
	await drive(2.5)
	same("gear", vehicle.gear, -1)
	at_most("speed", vehicle.get_speed(), -8)


func check_it_stops_as_the_ground_allows() -> void:
	var floor_body := road()
	for trial: Array in [[1.0, 30], [1.0, 60], [1.0, 240], [0.1, 60]]:
		floor_body.physics_material_override.friction = trial[0]
		Engine.physics_ticks_per_second = trial[1]
		build()
		await cruise(20)
		var start := car.position.z
		var speed := vehicle.get_speed()
		vehicle.brake = 1.0
		await drive(speed / (trial[0] * G) + 2.5)
		within("way %s" % [trial], car.position.z - start, speed * speed / (2 * trial[0] * G), 0.05)
		same("asleep", car.sleeping, true)
		_free_car()


func check_braking_moves_the_weight_forward() -> void:
	road()
	build()
	await cruise(30)
	vehicle.brake = 0.3
	await drive(1.5)
	var slowing := 4 * 600 / 0.35 / MOVED_MASS
	var moved := MASS * slowing * car.position.y / WHEELBASE
	within("front", tires[0].get_load() + tires[1].get_load(), MASS * G / 2 + moved, 0.03)
	within("rear", tires[2].get_load() + tires[3].get_load(), MASS * G / 2 - moved, 0.06)


func check_a_locked_wheel_does_not_steer_but_an_anti_locked_one_does() -> void:
	road(0.5)
	for anti_lock: bool in [false, true]:
		build()
		await cruise(25)
		vehicle.anti_lock = anti_lock
		vehicle.brake = 1.0
		await drive(0.5)
		near("slip", tires[0].get_slip(), -0.1 if anti_lock else -1.0, 0.03)
		vehicle.steering = 0.2
		await drive(1.5)
		if anti_lock:
			at_least("way to the left", car.position.x, 1)
		else:
			near("way to the left", car.position.x, 0, 0.1)
		_free_car()


func check_the_brake_holds_against_the_throttle() -> void:
	road()
	build()
	vehicle.brake = 1.0
	vehicle.throttle = 1.0
	await drive(2)
	near("way", car.position.z, 0, 0.01)


func check_it_corners_up_to_its_friction_and_does_not_roll_over() -> void:
	var floor_body := road()
	for trial: Array in [[1.0, 30], [1.0, 240], [0.3, 60], [1.6, 60]]:
		floor_body.physics_material_override.friction = trial[0]
		Engine.physics_ticks_per_second = trial[1]
		build()
		vehicle.steering = 0.5
		var most := 0.0
		var lean := 0.0
		for step in 80:
			vehicle.throttle = clampf(0.3 * (0.3 * step - vehicle.get_speed()), 0, 1)
			var before := car.linear_velocity
			await drive(0.2)
			most = peak(most, before.angle_to(car.linear_velocity) * before.length() / 0.2)
			lean = peak(lean, car.basis.y.angle_to(Vector3.UP))
		between("hardest turn in μ g %s" % [trial], most / (trial[0] * G), 0.88, 1.02)
		at_most("lean", lean, 0.15)
		at_most("drift", drift(), 0.2)
		_free_car()


func check_it_coasts_round_its_turning_circle() -> void:
	road()
	build()
	await cruise(3)
	vehicle.steering = 1.0
	await drive(3)
	within("radius", vehicle.get_speed() / car.angular_velocity.y, WHEELBASE / tan(0.5), 0.05)
	at_least("speed", car.linear_velocity.length(), 2.4)


func check_a_swerve_at_speed_neither_spins_nor_rolls_it() -> void:
	road()
	build()
	await cruise(35)
	var lean := 0.0
	for step in 40:
		vehicle.steering = [1.0, -1.0, 0.0, 0.0][step / 10]
		await drive(0.1)
		lean = peak(lean, car.basis.y.angle_to(Vector3.UP))
	at_most("lean", lean, 0.2)
	at_most("drift", drift(), 0.05)


func check_the_handbrake_swings_the_tail_out() -> void:
	road()
	for handbrake: float in [0.0, 1.0]:
		build()
		await cruise(20)
		vehicle.steering = 0.5
		vehicle.handbrake = handbrake
		await drive(0.8)
		between("drift", drift(), 0.5 * handbrake, 0.25 + 3 * handbrake)
		_free_car()


func check_anti_roll_lessens_the_lean() -> void:
	road()
	var leans: Array[float] = []
	for anti_roll: float in [0.0, 0.5]:
		build()
		vehicle.anti_roll = anti_roll
		await cruise(12)
		vehicle.steering = 0.2
		await drive(2)
		leans.append(car.basis.x.y)
		_free_car()
	within("lean with twice the stiffness", leans[1] / leans[0], 0.5, 0.12)


func check_a_locked_differential_drives_with_one_side_on_ice() -> void:
	road(1.0, Vector3(500, 0, 0), Vector2(1000, 1000))
	road(0.02, Vector3(-500, 0, 0), Vector2(1000, 1000))
	for control: bool in [false, true]:
		var speeds: Array[float] = []
		for share: float in [0.0, 1.0]:
			build()
			vehicle.limited_slip = share
			vehicle.traction_control = control
			vehicle.throttle = 0.2
			await drive(2.5)
			speeds.append(vehicle.get_speed())
			if share == 1.0:
				at_most("slip on the ice", tires[1].get_slip(), 0.12)
			_free_car()
		within("locked", speeds[1], 2.5 * 80 * 2.7 * 3.4 / 0.35 / MOVED_MASS, 0.1)
		at_most("open", speeds[0], 0.75 * speeds[1])


func check_traction_control_keeps_the_wheels_from_spinning() -> void:
	road(0.2)
	for control: bool in [false, true]:
		build()
		vehicle.traction_control = control
		vehicle.throttle = 1.0
		await drive(2)
		between("slip", tires[2].get_slip(), 0.03 if control else 2.0, 0.15 if control else 9.0)
		within("speed", vehicle.get_speed(), 2 * 0.2 * G * (1.0 if control else 0.85), 0.05)
		_free_car()


func check_it_is_calm_at_sixty_metres_a_second() -> void:
	for trial: Array in [[true, 30], [false, 60], [true, 240]]:
		Engine.physics_ticks_per_second = trial[1]
		swells(0.1, trial[0])
		build(Vector3(0.3, 0.1, -470))
		await cruise(60)
		vehicle.throttle = 0.2
		var shake := 0.0
		for step in 100:
			await drive(0.1)
			shake = peak(shake, car.angular_velocity.length())
		at_most("greatest spin %s" % [trial], shake, 0.25)
		at_least("speed", vehicle.get_speed(), 59)
		near("off its line", car.position.x, 0.3, 2)
		for child in get_children():
			child.free()


func check_it_takes_a_jump() -> void:
	road()
	fixed(box(8, 1, 12), Vector3(0, 0.68, 30), {"rotation": Vector3(-0.2, 0, 0)})
	for rate in RATES:
		Engine.physics_ticks_per_second = rate
		build()
		await cruise(20)
		var flown := 0
		for step in 50:
			await drive(0.1)
			flown += int(not tires.any(func(tire: ImpetusTire3D) -> bool: return tire.is_in_contact()))
		between("tenths of a second in the air", flown, 7, 16)
		at_least("upright", car.basis.y.y, 0.999)
		at_least("speed after its belly has scraped", vehicle.get_speed(), 12)
		_free_car()


func check_bad_values_are_refused() -> void:
	build()
	var bad := {"throttle": 1.5, "brake": NAN, "gear": 6, "gear_ratios": PackedFloat32Array([-1.0]), "max_rpm": -1.0}
	for property: String in bad:
		var before: Variant = vehicle.get(property)
		await expect_error(property, func() -> void: vehicle.set(property, bad[property]))
		same(property, vehicle.get(property), before)
	await expect_error("radius", func() -> void: tires[0].radius = 0.0)
	await expect_error("child of a RigidBody3D", func() -> void: add_child(ImpetusVehicle3D.new()))
