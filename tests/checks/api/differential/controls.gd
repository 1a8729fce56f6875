extends "scene.gd"
## Characters, queries and vehicles.


func _move(body: Node, speed: float) -> void:
	await ticks(1)
	body.velocity = to_engine(xy(speed, from_engine(body.velocity).y - G * tick()))
	body.move_and_slide()


func _any_figure() -> Resource:
	return one_of([capsule(0.3, 1.6), box(0.6, 1.6), ball(0.8)])


func play_walk() -> void:
	var slope := any(-0.5, 0.5)
	var speed := any(1, 6)
	ground({"angle": slope})
	fixed(box(1, 40), xy(any(3, 12), 0))
	var options := {"floor_constant_speed": one_of([true, false]), "floor_stop_on_slope": one_of([true, false])}
	var body := character(_any_figure(), xy(0, 1.2), options)
	for i in roundi(2 / tick()):
		await _move(body, speed)
	note("x", position_of(body).x, 0.03, 0.05)
	note("y", position_of(body).y, 0.03, 0.05)


func play_jump() -> void:
	ground()
	fixed(box(50, 1), xy(0, any(2.6, 5)))
	var body := character(_any_figure(), xy(0, 0.81))
	var heights: Array[float] = []
	for i in roundi(2 / tick()):
		if i == roundi(0.3 / tick()):
			body.velocity = to_engine(xy(0, any(3, 7)))
		await _move(body, 2)
		heights.append(position_of(body).y)
	note("height", heights.max(), 0, 0.01)
	note("seconds in the air", heights.filter(func(height: float) -> bool: return height > 0.85).size() * tick(), 0, 0.04)
	note("on the floor", float(body.is_on_floor()), 0)


func play_ride() -> void:
	var velocity := xy(any(-3, 3), any(-1, 2))
	var lift := animatable(box(8, 1), xy(0, -0.5))
	var body := character(_any_figure(), xy(0, 0.81))
	for i in roundi(1.5 / tick()):
		await _move(body, 0)
		lift.position = to_engine(xy(0, -0.5) + velocity * maxf(0, i * tick() - 0.3))
	note("x", position_of(body).x, 0, 0.02 + 3 * tick())
	note("y", position_of(body).y, 0, 0.02 + 2 * tick())


func play_steep_slope() -> void:
	ground({"angle": any(0.9, 1.2)})
	var body := character(_any_figure(), xy(0, 2.5))
	var speed: float = one_of([0.0, 3.0])
	for i in roundi(1.2 / tick()):
		await _move(body, speed)
	note("y", position_of(body).y, 0.05, 0.05 + 3 * tick())
	note("on a wall", float(body.is_on_wall()), 0)


func play_ricochet() -> void:
	fixed(box(1, 60), xy(4, 0), {"angle": any(-0.6, 0.6)})
	var body := character(ball(any(0.1, 0.5)), xy(0, 0))
	var velocity: Variant = to_engine(xy(any(5, 20), any(-2, 2)))
	for i in roundi(1 / tick()):
		await ticks(1)
		var hit: Object = body.move_and_collide(velocity * tick())
		if hit:
			velocity = velocity.bounce(hit.get_normal())
	note("x", position_of(body).x, 0.02, 20 * tick())
	note("y", position_of(body).y, 0.02, 20 * tick())


func play_casts() -> void:
	fixed(_any_figure(), xy(any(3, 6), any(-0.2, 0.2)), {"angle": any(-3, 3)})
	var ray_cast := spawn(make("RayCast"), null, xy(0, 0), {"target_position": to_engine(xy(10, 0))})
	var options := {"target_position": to_engine(xy(10, 0)), "shape": one_of([ball(0.3), box(0.5, 0.5)])}
	var shape_cast := spawn(make("ShapeCast"), null, xy(0, 0), options)
	await ticks(3)
	note("ray", from_engine(ray_cast.get_collision_point()).x, 0, 0.005)
	note("normal", direction(ray_cast.get_collision_normal()).y, 0, 0.01)
	note("shape", shape_cast.get_closest_collision_safe_fraction(), 0, 0.01)


func play_vehicle_3d() -> void:
	fixed(box(400, 2), xy(0, -1))
	var mass := any(200, 1500)
	var car := spawn(VehicleBody3D.new(), box(1.6, 0.4, 3), xy(0, 0.8), {"mass": mass})
	var options := {"use_as_traction": true, "wheel_radius": 0.35, "suspension_stiffness": any(20, 50)}
	for corner: Vector3 in [Vector3(1, 0, 1), Vector3(-1, 0, 1), Vector3(1, 0, -1), Vector3(-1, 0, -1)]:
		var wheel := VehicleWheel3D.new()
		for key: String in options:
			wheel.set(key, options[key])
		wheel.position = corner * Vector3(0.8, 0, 1.2) + Vector3.DOWN * 0.2
		car.add_child(wheel)
	car.engine_force = mass * any(0.2, 0.6)
	await seconds(2.5)
	note("distance", position_of(car).z, 0.03)
	note("ride height", position_of(car).y, 0, 0.02)
