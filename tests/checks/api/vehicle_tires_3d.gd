extends "res://api/vehicle/car.gd"
## ImpetusTire3D: its suspension, its cast, and what it stands on.


func check_it_rests_on_its_springs_at_any_mass_and_sleeps() -> void:
	road()
	for mass: float in [1.0, 40_000.0]:
		build(Vector3(mass / 1000, 0.2, 0), {"mass": mass})
		await drive(3)
		near("height", car.position.y, HEIGHT, 0.003)
		within("load", tires[0].get_load(), mass * G / 4, 0.02)
		near_vector("contact", tires[0].get_contact_position(), Vector3(mass / 1000 + 0.8, 0, 1.3), 0.005)
		same("touching and asleep", [tires[0].is_in_contact(), car.sleeping], [true, true])


func check_a_braked_car_stays_on_a_slope_and_a_free_one_rolls() -> void:
	var tilt := Basis(Vector3.RIGHT, 0.4)
	fixed(box(200, 2, 200), tilt * Vector3.DOWN, {"basis": tilt})
	for heading: float in [PI / 2, 0.7, 0.0]:
		build()
		car.transform = Transform3D(tilt.rotated(tilt.y, heading), tilt * Vector3(20 * heading, HEIGHT, 0))
		car.can_sleep = false
		vehicle.brake = 1.0
		await drive(3)
		var place := car.position
		await drive(5)
		near_vector("crept", car.position, place, 0.001)
		car.can_sleep = true
		await drive(1.5)
		same("asleep", car.sleeping, true)
	vehicle.brake = 0.0
	await drive(1)
	within("rolling", vehicle.get_speed(), G * sin(0.4) / 1.03, 0.04)


func check_it_crosses_a_gap_that_would_swallow_a_ray() -> void:
	road(1.0, Vector3(0, 0, -48), Vector2(20, 100))
	road(1.0, Vector3(0, 0, 52.2), Vector2(20, 100))
	build()
	await cruise(1)
	var lowest := INF
	for tick in 240:
		vehicle.throttle = clampf(1 - vehicle.get_speed(), 0, 1)
		await ticks(1)
		lowest = minf(lowest, tires[0].get_contact_position().y if tires[0].is_in_contact() else -INF)
	near("lowest contact", lowest, 0, 0.01)
	at_least("way", car.position.z, 3.6)


func check_it_rolls_over_a_kerb_at_any_speed() -> void:
	road()
	fixed(box(20, 0.3, 400), Vector3(0, 0, 220))
	for speed: float in [1.5, 10.0, 35.0]:
		build(Vector3(0, 0, 16 - speed / 2))
		await cruise(speed)
		var highest := 0.0
		for tick in 300:
			vehicle.throttle = clampf(speed - vehicle.get_speed(), 0, 1)
			await ticks(1)
			highest = peak(highest, car.position.y - HEIGHT)
		near("height on the kerb", car.position.y - HEIGHT, 0.15, 0.005)
		at_most("highest at %s" % speed, highest, 0.25)
		car.free()


## The body is narrow and short, so only the wheels can meet them.
func check_a_wheel_stops_at_a_wall_and_pushes_a_crate() -> void:
	road(0.3)
	fixed(box(2, 4, 200), Vector3(5, 2, 0))
	fixed(box(200, 4, 2), Vector3(0, 2, 11))
	build()
	car.get_child(0).shape = box(1, 0.5, 2)
	await drive(1)
	same("weight in the middle", PhysicsServer3D.body_get_direct_state(car.get_rid()).center_of_mass, Vector3.ZERO)
	for run: Array in [[Vector3.RIGHT, 4 - 0.8 - 0.125], [Vector3.BACK, 10 - 1.3 - 0.35]]:
		car.transform = Transform3D(Basis.IDENTITY, Vector3.UP * HEIGHT)
		car.linear_velocity = run[0] * 7
		var furthest := 0.0
		for tick in 120:
			await ticks(1)
			for tire in tires:
				furthest = peak(furthest, (tire.global_position - tire.position + car.basis.y * 0.3).dot(run[0]))
		near("furthest along %s" % run[0], furthest, run[1], 0.03)
	car.transform = Transform3D(Basis.IDENTITY, Vector3(-20, HEIGHT, -20))
	var crate := floating(box(3, 0.8, 1), Vector3(-20, 0.5, -15), {"mass": MASS})
	await cruise(4)
	await drive(0.7)
	at_least("the crate", velocity_of(crate).z, 2.0)
	within("the momentum", velocity_of(crate).z + 1.03 * velocity_of(car).z, 1.03 * 4, 0.03)


func check_it_pushes_back_on_what_it_stands_on() -> void:
	road(0.0)
	var raft := rigid(box(6, 0.4, 60), Vector3(0, 0.2, 0), {"mass": 2000.0, "friction": 1.0})
	build(Vector3.UP * 0.4)
	await drive(1)
	vehicle.throttle = 0.3
	await drive(1.5)
	at_least("speed", car.linear_velocity.z, 4)
	within("recoil", raft.linear_velocity.z, -car.linear_velocity.z / 2, 0.02)


func check_light_debris_does_not_upset_it() -> void:
	road()
	for index in 12:
		rigid(box(0.4, 0.04), Vector3(0.8, 0.02, 6 + index), {"mass": 0.1})
	build()
	await cruise(5)
	var lowest := INF
	for tick in 200:
		await ticks(1)
		lowest = minf(lowest, car.position.y)
	at_least("lowest", lowest, HEIGHT - 0.02)
	at_least("speed", vehicle.get_speed(), 4)


func check_a_parked_car_rides_a_platform_and_a_conveyor() -> void:
	var platform := animatable(box(20, 2), Vector3.DOWN)
	build()
	vehicle.brake = 1.0
	await drive(2)
	for tick in 120:
		platform.position += Vector3(1, 0.5, 0) * DT
		await ticks(1)
	near_vector("on the platform", car.position - platform.position, Vector3(0, 1 + HEIGHT, 0), 0.1)
	fixed(box(20, 2), Vector3(100, -1, 0), {"constant_linear_velocity": Vector3(0, 0, 2)})
	build(Vector3(100, 0, 0))
	vehicle.brake = 1.0
	await drive(2)
	near("on the conveyor", vehicle.get_speed(), 2, 0.02)


func check_it_reads_the_material_of_each_face_and_rides_a_belt() -> void:
	var materials: Array[ImpetusMaterial] = [ImpetusMaterial.new(), ImpetusMaterial.new()]
	materials[1].friction = 0.1
	var halves := ConcavePolygonShape3D.new()
	var near_end := Vector3(0, 0, -50)
	halves.set_faces([near_end, Vector3(99, 0, 0), -near_end, near_end, -near_end, Vector3(-99, 0, 0)])
	var surface := ImpetusSurface3D.new()
	surface.face_materials = materials
	surface.face_indices = [0, 1]
	fixed(halves, Vector3.ZERO).get_child(0).add_child(surface)
	build()
	vehicle.brake = 1.0
	await drive(2)
	same("materials", [tires[0].get_contact_material(), tires[1].get_contact_material()], [materials[0], materials[1]])
	surface.velocity = Vector3(0, 0, 0.5)
	await drive(2)
	near("on the belt", car.linear_velocity.z, 0.5, 0.02)


func check_a_sleeper_falls_when_its_ground_goes() -> void:
	var floor_body := road()
	build()
	await drive(2)
	same("asleep", car.sleeping, true)
	floor_body.free()
	await drive(0.5)
	within("fall", car.linear_velocity.y, -G / 2, 0.05)
	same("touching", tires[0].is_in_contact(), false)


func check_its_children_turn_and_travel_with_the_wheel() -> void:
	road()
	build()
	var hub := Node3D.new()
	hub.position.x = 0.1
	tires[0].add_child(hub)
	await cruise(3.5)
	var before := hub.basis
	await ticks(6)
	near_vector("spin", (hub.basis * before.inverse()).y, Vector3.UP.rotated(Vector3.RIGHT, 1), 0.02)
	vehicle.steering = 1.0
	vehicle.brake = 1.0
	await drive(3)
	near_vector("axle", hub.basis.x, Vector3.RIGHT.rotated(Vector3.UP, 0.5), 0.001)
	near_vector("place", hub.position, hub.basis.x * 0.1 + Vector3.UP * SAG, 0.005)


func check_its_grip_and_its_curve_scale_the_friction() -> void:
	road()
	build()
	var curve := Curve.new()
	curve.add_point(Vector2(0, 0.5))
	for tire in tires:
		tire.grip = 0.6
		tire.forward_grip = curve
	await cruise(15)
	vehicle.brake = 1.0
	await drive(2)
	within("speed lost", 15 - vehicle.get_speed(), 2 * 0.3 * G, 0.04)


func check_a_snapshot_brings_back_the_wheels_the_gear_and_the_controls() -> void:
	road()
	build()
	vehicle.throttle = 1.0
	vehicle.steering = 0.05
	await drive(1.5)
	var saved: ImpetusSnapshot = Impetus3D.space_save(space)
	await drive(2)
	var future := [car.transform, vehicle.gear, vehicle.get_rpm()]
	vehicle.throttle = -1.0
	await drive(1)
	Impetus3D.space_restore(space, saved)
	same("gear and throttle", [vehicle.gear, vehicle.throttle], [1, 1.0])
	await drive(2)
	same("replay", [car.transform, vehicle.gear, vehicle.get_rpm()], future)


func check_any_part_may_go_and_the_body_may_freeze() -> void:
	road()
	build()
	vehicle.throttle = 0.3
	await drive(0.5)
	car.freeze = true
	await ticks(3)
	same("touching while frozen", tires[0].is_in_contact(), false)
	car.freeze = false
	await drive(0.5)
	vehicle.free()
	await drive(0.5)
	var speed := car.linear_velocity.z
	await drive(1)
	within("coasting as a trailer", car.linear_velocity.z, speed, 0.02)
	tires.map(func(tire: Node) -> void: tire.free())
	await drive(2)
	near("on its belly", car.position.y, 0.25, 0.01)
