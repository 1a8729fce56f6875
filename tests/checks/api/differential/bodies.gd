extends "scene.gd"
## Rigid bodies, materials and areas.


func play_drop() -> void:
	ground()
	var size := any(0.3, 1.5)
	var options := {"mass": any_size(0.1, 100), "gravity_scale": any(0.5, 2), "lock_rotation": one_of([true, false])}
	var shape: Resource = one_of([ball(size / 2), box(size * 1.5, size), box(size, size)])
	var body := rigid(shape, xy(0, size / 2 + any(0.1, 1.5)), options.merged(any_damping()))
	await seconds(2.5)
	note("rest height", position_of(body).y, 0, 0.02)
	note("asleep", float(body.sleeping), 0)


## Of other shapes, Godot Physics takes the bounding box: see "Automatic inertia".
func play_flight() -> void:
	var mass := any_size(0.1, 100)
	var options := {"mass": mass, "gravity_scale": any(-1, 2), "velocity": xy(any(-9, 9), any(-9, 9)), "spin": any(-3, 3)}
	var body := rigid(one_of([ball(any(0.2, 1)), box(any(0.3, 2), any(0.3, 2))]), xy(0, 0), options.merged(any_damping()))
	body.constant_force = to_engine(xy(any(-5, 5), any(-5, 5)) * mass)
	body.constant_torque = torque(any(-0.2, 0.2) * mass)
	await ticks(2)
	body.apply_impulse(to_engine(xy(0, any(-1, 1) * mass)), to_engine(xy(any(-0.2, 0.2), 0)))
	await seconds(1.5)
	note("x", position_of(body).x, 0.002, 0.002)
	note("y", position_of(body).y, 0.002, 0.002)
	note("spin", spin_of(body), 0.002, 0.002)


func play_custom_mass() -> void:
	var inertia: Variant = any(0.1, 2) * unit * unit if flat else Vector3.ONE * any(0.1, 2)
	var options := {"center_of_mass_mode": 1, "center_of_mass": to_engine(xy(any(-1, 1), any(-1, 1))), "inertia": inertia}
	var body := floating(box(1, 1), xy(0, 0), options)
	body.scale *= one_of([1.0, 0.5, 3.0])
	await ticks(3)
	body.apply_impulse(to_engine(xy(0, 0.5)), to_engine(xy(2, 0)))
	await seconds(1)
	note("spin", spin_of(body), 0.002)
	note("x", position_of(body).x, 0.01, 0.01)


func play_slide() -> void:
	var slope := any(-0.15, 0)
	ground({"angle": slope, "friction": any(0.3, 0.8), "rough": one_of([true, false])})
	var options := {"angle": slope, "friction": any(0.3, 0.8), "velocity": on_slope(slope, any(2, 5), 0)}
	var body := rigid(box(1.5, 0.4), on_slope(slope, 0, 0.2), options.merged({"mass": any_size(0.1, 100)}))
	await seconds(3)
	note("distance", position_of(body).x, 0.05, 5 * tick())


func play_roll() -> void:
	var slope := any(-0.5, -0.1)
	var radius := any(0.2, 0.8)
	ground({"angle": slope})
	var body := rigid(ball(radius), on_slope(slope, 0, radius), any_damping().merged({"friction": any(0.4, 1)}))
	await seconds(2)
	note("distance", position_of(body).x, 0.05)
	note("spin", spin_of(body), 0.05)


func play_bounce() -> void:
	ground({"bounce": any(0, 0.2), "absorbent": one_of([true, false])})
	var body := rigid(ball(0.5), xy(0, any(2, 4)), {"bounce": any(0.5, 0.75), "mass": any_size(0.1, 100)})
	var rises := await record(func() -> float: return velocity_of(body).y, 1.2)
	note("speed of the rebound", rises.max(), 0.03, 2 * G * tick())


func play_collision() -> void:
	var bounce := any(0, 0.5)
	var options := {"mass": any_size(0.2, 5), "bounce": bounce, "velocity": xy(any(1, 5), 0)}
	var first := floating(ball(0.5), xy(-1.5, 0), options)
	var second := floating(ball(0.5), xy(0, 0), {"bounce": bounce, "collision_mask": one_of([1, 1, 0])})
	await seconds(1)
	note("first", velocity_of(first).x, 0.02, 0.05)
	note("second", velocity_of(second).x, 0.02, 0.05)


func play_stack() -> void:
	ground()
	var top: Node
	for level in random.randi_range(2, 4):
		top = rigid(box(2 - 0.3 * level, 0.6), xy(any(-0.1, 0.1), 0.31 + 0.61 * level), {"mass": any(1, 3)})
	await seconds(2)
	note("height", position_of(top).y, 0, 0.05)
	note("x", position_of(top).x, 0, 0.05)


func play_carried() -> void:
	var speed := any(0.5, 2)
	var is_belt: bool = one_of([true, false])
	var base := ground() if is_belt else animatable(box(100, 2), xy(0, -1))
	var body := rigid(box(1, 0.5), xy(0, 0.25), {"friction": any(0.4, 1), "can_sleep": false})
	if is_belt:
		base.constant_linear_velocity = to_engine(xy(speed, 0))
	for i in roundi(2 / tick()):
		await ticks(1)
		if not is_belt:
			base.position = to_engine(xy(speed * tick() * i, -1))
	note("distance", position_of(body).x, 0.03, 2 * speed * tick())


## The margins allow for "A moving body enters or leaves", and priorities differ: see "Equal priorities".
func play_areas() -> void:
	for priority in 2:
		var zone := area(box(200, 200), xy(any(-9, 9), 30), {"priority": priority, "gravity": any(2, 12) * unit})
		zone.gravity_space_override = random.randi_range(0, 4)
		zone.linear_damp_space_override = random.randi_range(0, 4)
		zone.linear_damp = any(0, 2)
		zone.gravity_direction = to_engine(xy(any(-1, 1), any(-1, 1))) / unit
		if one_of([true, false]):
			zone.gravity_point = true
			zone.gravity_point_center = to_engine(xy(any(-5, 5), 0))
			zone.gravity_point_unit_distance = one_of([0.0, any(15, 30) * unit])
	var body := rigid(ball(0.3), xy(0, 0), any_damping().merged({"gravity_scale": any(0.5, 1.5), "can_sleep": false}))
	await seconds(1)
	note("x", position_of(body).x, 0.02, 25 * tick())
	note("y", position_of(body).y, 0.02, 25 * tick())


func play_space_as_an_area() -> void:
	var values := {
		server.AREA_PARAM_GRAVITY: any(2, 12) * unit,
		server.AREA_PARAM_GRAVITY_IS_POINT: true,
		server.AREA_PARAM_GRAVITY_VECTOR: to_engine(xy(any(-5, 5), 20)),
		server.AREA_PARAM_GRAVITY_POINT_UNIT_DISTANCE: one_of([0.0, any(10, 20) * unit]),
		server.AREA_PARAM_GRAVITY_OVERRIDE_MODE: random.randi_range(0, 4),
		server.AREA_PARAM_LINEAR_DAMP: any(0, 1),
	}
	for parameter: int in values:
		server.area_set_param(space, parameter, values[parameter])
	var body := rigid(ball(0.3), xy(0, 0), {"velocity": xy(any(3, 9), 0)})
	await seconds(1)
	server.area_set_param(space, server.AREA_PARAM_GRAVITY_POINT_UNIT_DISTANCE, 15 * unit)
	await seconds(0.5)
	note("x", position_of(body).x, 0.002, 0.002)
	note("y", position_of(body).y, 0.002, 0.002)
	# Godot Physics gives it as it was a step ago.
	note("gravity", from_engine(body.get_gravity()).length(), 6 * tick())


func play_jump_through_a_one_way_platform_2d() -> void:
	var height := any(1.5, 2.5)
	fixed(box(8, 0.2), xy(0, height)).get_child(0).one_way_collision = true
	var body := rigid(box(0.5, 0.5), xy(0, 0), {"velocity": xy(0, sqrt(2 * G * (height + 1.5))), "lock_rotation": true})
	await seconds(2.5)
	note("rest height", position_of(body).y, 0, 0.02)


func play_shapeless() -> void:
	var body := floating(null, xy(0, 0), {"mass": any_size(0.1, 10)})
	body.constant_torque = torque(any(0.1, 1))
	await seconds(1)
	note("spin", spin_of(body), 0.002)


func play_custom_integrator() -> void:
	var body := probe(ball(0.4), xy(0, 0), any_damping().merged({"custom_integrator": one_of([true, false])}))
	var push: Variant = to_engine(xy(any(-5, 5), any(0, 15)))
	var integrates: bool = one_of([true, false])
	body.integrating.connect(func(state: Object) -> void:
		state.apply_central_force(push)
		state.linear_velocity += push * state.step
		if integrates:
			state.integrate_forces())
	await seconds(1)
	note("x", position_of(body).x, 0.002, 0.002)
	note("y", position_of(body).y, 0.002, 0.002)


## Its velocity is never set: see "Unfreezing".
func play_freeze() -> void:
	var body := rigid(box(1, 1), xy(0, 0), {"freeze_mode": one_of([0, 1])})
	body.apply_central_impulse(to_engine(xy(any(1, 5), 3)))
	await seconds(0.3)
	body.freeze = true
	await seconds(0.2)
	var speed: float = one_of([0.0, any(1, 5)])
	for i in roundi(0.2 / tick()):
		teleport(body, xy(2 + speed * i * tick(), 0))
		await ticks(1)
	body.freeze = false
	await seconds(0.5)
	note("x", position_of(body).x, 0.01, 0.01)
	note("y", position_of(body).y, 0.01, 0.01)


func play_paddle() -> void:
	var speed := any(1, 6)
	var paddle := animatable(box(0.5, 3), xy(0, 0))
	var body := floating(ball(0.3), xy(1, 0), {"bounce": any(0, 1), "mass": any_size(0.1, 100)})
	for i in roundi(1 / tick()):
		await ticks(1)
		paddle.position = to_engine(xy(speed * tick() * i, 0))
	note("speed", velocity_of(body).x, 0.03)


func play_signals() -> void:
	ground()
	var body := rigid(one_of([ball(0.3), box(0.6, 0.6)]), xy(0, any(2, 3)), {"max_contacts_reported": 4})
	body.contact_monitor = true
	var touches := watch_overlaps(body)
	var crossings := watch_overlaps(area(box(3, 0.2), xy(0, 1.2), {"monitorable": one_of([true, false])}))
	await seconds(2)
	note("touches", touches.size(), 0)
	note("crossings", crossings.size(), 0)
	note("bodies in touch", body.get_colliding_bodies().size(), 0)


func play_locked_axes_3d() -> void:
	var body := floating(box(1, 1), xy(0, 0))
	for axis: String in ["linear_x", "linear_y", "angular_x", "angular_z"]:
		body.set("axis_lock_" + axis, one_of([true, false]))
	await ticks(2)
	body.apply_impulse(Vector3(any(-1, 1), any(-1, 1), any(-1, 1)), Vector3(0.3, 0.2, 0.1))
	await seconds(1)
	note("distance", position_of(body).length(), 0.01, 0.001)
	note("spin", body.angular_velocity.length(), 0.01, 0.001)
