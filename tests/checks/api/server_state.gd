extends "res://lib/check.gd"
## What the server keeps for bodies and spaces, and when it calls back.


func check_state_survives_leaving_the_tree() -> void:
	var other := floating(ball(0.5), xy(9, 9))
	var options := {"velocity": xy(2, 1), "spin": 3.0, "mass": 5.0, "friction": 0.25, "collision_layer": 6}
	var body := floating(box(1, 2), xy(0, 0), options)
	body.add_collision_exception_with(other)
	body.constant_force = to_engine(xy(5, 0))
	await ticks(10)
	var before := _describe(body.get_rid())
	remove_child(body)
	await ticks(10)
	same("space", server.body_get_space(body.get_rid()), RID())
	same("outside", _describe(body.get_rid()), before)
	add_child(body)
	same("back inside", _describe(body.get_rid()), before)
	same("exception", body.get_collision_exceptions()[0] == other, true)
	var start := position_of(body)
	await ticks(2)
	at_least("it moves on, and its node follows", position_of(body).x - start.x, 2 * DT)


func _describe(body: RID) -> Array:
	var facts := [server.body_get_constant_force(body), server.body_get_collision_layer(body)]
	facts.append_array([server.body_get_shape(body, 0), server.body_get_mode(body)])
	for state in 5:
		facts.append(server.body_get_state(body, state))
	for parameter: int in server.BODY_PARAM_MAX:
		facts.append(server.body_get_param(body, parameter))
	return facts


func check_a_freed_space_leaves_its_bodies_whole() -> void:
	var room: RID = server.space_create()
	var rid: RID = floating(box(1, 1), xy(3, 0), {"velocity": xy(1, 0)}).get_rid()
	server.body_set_space(rid, room)
	var before := _describe(rid)
	server.free_rid(room)
	same("space", server.body_get_space(rid), RID())
	same("state", _describe(rid), before)


func check_direct_states_can_be_kept() -> void:
	var bodies: Array[Node] = [probe(ball(0.5), xy(0, 0)), probe(ball(0.5), xy(5, 0))]
	var kept := {}
	for body in bodies:
		body.integrating.connect(func(state: Object) -> void: kept[body] = state)
	var plain := rigid(ball(0.5), xy(10, 0))
	kept[plain] = server.body_get_direct_state(plain.get_rid())
	await ticks(3)
	for body: Node in kept:
		same("same object", server.body_get_direct_state(body.get_rid()) == kept[body], true)
		near_vector("position", from_engine(kept[body].transform.origin), position_of(body), 1e-6)
	var state: Object = kept[plain]
	plain.free()
	same("freed with its body", is_instance_valid(state), false)


func check_a_state_shows_edits_at_once() -> void:
	var body := probe(ball(0.5), xy(0, 0), {"gravity_scale": 0.0, "mass": 2.0})
	var seen: Array[Vector3] = []
	var push := func(state: Object) -> void:
		seen.append(from_engine(state.linear_velocity))
		server.body_apply_central_impulse(body.get_rid(), to_engine(xy(4, 0)))
		seen.append(from_engine(state.linear_velocity))
	body.integrating.connect(push, CONNECT_ONE_SHOT)
	await ticks(1)
	near_vector("before", seen[0], Vector3.ZERO, 0)
	near_vector("after", seen[1], xy(2, 0), 1e-6)
	near_vector("node", velocity_of(body), xy(2, 0), 1e-6)


func check_a_callback_changes_bodies_that_sync_later() -> void:
	var first := probe(ball(0.5), xy(0, 0))
	var pushed := floating(ball(0.5), xy(5, 0))
	var freed := probe(ball(0.5), xy(10, 0))
	var calls := []
	server.body_set_force_integration_callback(freed.get_rid(), func(_state: Object) -> void: calls.append(1))
	var meddle := func(_state: Object) -> void:
		server.body_apply_central_impulse(pushed.get_rid(), to_engine(xy(3, 0)))
		freed.free()
	first.integrating.connect(meddle, CONNECT_ONE_SHOT)
	await ticks(1)
	near_vector("velocity of the pushed node", velocity_of(pushed), xy(3, 0), 1e-6)
	same("callbacks of the freed body", calls, [])


func check_callbacks_and_their_user_data() -> void:
	var rid: RID = floating(ball(0.5), xy(0, 0)).get_rid()
	var calls := []
	server.body_set_state_sync_callback(rid, func(_state: Object) -> void: calls.append("sync"))
	server.body_set_force_integration_callback(rid, func(_state: Object, data: int) -> void: calls.append(data), 7)
	await ticks(1)
	server.body_set_force_integration_callback(rid, func(_state: Object) -> void: calls.append("bare"))
	await ticks(1)
	server.body_set_force_integration_callback(rid, Callable())
	await ticks(1)
	same("calls", calls, [7, "sync", "bare", "sync", "sync"])


func check_pause_and_inactive_spaces() -> void:
	var body := floating(ball(0.5), xy(0, 0), {"velocity": xy(1, 0)})
	for switch: Callable in [server.set_active, func(on: bool) -> void: server.space_set_active(space, on)]:
		await ticks(2)
		var start := position_of(body)
		switch.call(false)
		await ticks(5)
		near_vector("stopped", position_of(body), start, 0)
		same("queries still work", ray(start + xy(0, 2), start).get("rid"), body.get_rid())
		switch.call(true)
		await ticks(1)
		within("going again", position_of(body).x - start.x, DT, 0.05)


func check_space_parameters() -> void:
	var setting := "physics/%s/time_before_sleep" % ("2d" if flat else "3d")
	var delay: int = server.SPACE_PARAM_BODY_TIME_TO_SLEEP
	near("from the project", server.space_get_param(space, delay), ProjectSettings.get_setting(setting), 1e-6)
	near("iterations", server.space_get_param(space, server.SPACE_PARAM_SOLVER_ITERATIONS), 16, 0)
	server.space_set_param(space, server.SPACE_PARAM_CONTACT_DEFAULT_BIAS, 0.5)
	near("bias", server.space_get_param(space, server.SPACE_PARAM_CONTACT_DEFAULT_BIAS), 0.5, 0)
	server.space_set_param(space, delay, 2.0)
	var body := rigid(ball(0.5), xy(0, 0), {"gravity_scale": 0.0})
	await seconds(1.5)
	same("awake before the delay", body.sleeping, false)
	await seconds(1)
	same("asleep after it", body.sleeping, true)


func check_space_gravity() -> void:
	server.area_set_param(space, server.AREA_PARAM_GRAVITY, 2 * unit)
	server.area_set_param(space, server.AREA_PARAM_GRAVITY_VECTOR, to_engine(xy(1, 0)) / unit)
	server.area_set_param(space, server.AREA_PARAM_LINEAR_DAMP, 0.0)
	same("read back", server.area_get_param(space, server.AREA_PARAM_GRAVITY), 2 * unit)
	var body := rigid(ball(0.5), xy(0, 0))
	await seconds(1)
	near_vector("velocity", velocity_of(body), xy(2, 0), 1e-3)


func check_process_info() -> void:
	ground()
	for at: Vector3 in [xy(0, 0.5), xy(0, 1.5), xy(5, 0.5)]:
		rigid(box(1, 1), at)
	await ticks(20)
	same("active", server.get_process_info(server.INFO_ACTIVE_OBJECTS), 3)
	same("pairs", server.get_process_info(server.INFO_COLLISION_PAIRS), 3)
	same("islands", server.get_process_info(server.INFO_ISLAND_COUNT), 2)


func check_continuous_modes_2d() -> void:
	var rid: RID = floating(ball(0.5), xy(0, 0)).get_rid()
	for mode: int in [server.CCD_MODE_CAST_RAY, server.CCD_MODE_CAST_SHAPE, server.CCD_MODE_DISABLED]:
		server.body_set_continuous_collision_detection_mode(rid, mode)
		same("mode", server.body_get_continuous_collision_detection_mode(rid), mode)
