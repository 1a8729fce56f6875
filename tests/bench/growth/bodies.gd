extends "res://lib/growth.gd"
## Many bodies, and many spaces.


## On one floor, and not owned.
func _resting(count: int) -> Array[RID]:
	floor_under(count)
	var bodies := several(count, func(i: int) -> RID: return body(server.BODY_MODE_RIGID, in_row(i), cube))
	step()
	return bodies


## The work of editing each body that rests on a floor, and of the next step.
func _edit_each(count: int, edit: Callable) -> Callable:
	var bodies := _resting(count)
	bodies.map(own)
	return func() -> void:
		bodies.map(edit)
		step()


func grow_add_bodies(count: int) -> Callable:
	return func() -> void: _resting(count).map(own)


func grow_add_a_body_then_cast(count: int) -> Callable:
	return repeat(count, func(i: int) -> void:
		crate(in_row(i))
		expect(is_hit(i)))


func grow_teleport_a_body_then_cast(count: int) -> Callable:
	var bodies := _resting(count)
	bodies.map(own)
	return repeat(count, func(i: int) -> void:
		server.body_set_state(bodies[i], server.BODY_STATE_TRANSFORM, in_row(i, -9.0))
		expect(not is_hit(i)))


func grow_free_a_body_then_cast(count: int) -> Callable:
	var bodies := _resting(count)
	return repeat(count, func(i: int) -> void:
		server.free_rid(bodies[i])
		expect(not is_hit(i)))


func grow_change_layers(count: int) -> Callable:
	return _edit_each(count, func(rid: RID) -> void: server.body_set_collision_layer(rid, 2))


func grow_freeze_bodies(count: int) -> Callable:
	return _edit_each(count, func(rid: RID) -> void: server.body_set_mode(rid, server.BODY_MODE_KINEMATIC))


func grow_change_masses(count: int) -> Callable:
	return _edit_each(count, func(rid: RID) -> void: server.body_set_param(rid, server.BODY_PARAM_MASS, 2.0))


func grow_put_bodies_to_sleep(count: int) -> Callable:
	return _edit_each(count, func(rid: RID) -> void: server.body_set_state(rid, server.BODY_STATE_SLEEPING, true))


func grow_report_contacts(count: int) -> Callable:
	return _edit_each(count, func(rid: RID) -> void: server.body_set_max_contacts_reported(rid, 4))


func grow_take_bodies_out_of_a_space(count: int) -> Callable:
	return _edit_each(count, func(rid: RID) -> void: server.body_set_space(rid, RID()))


func grow_resize_a_shared_shape(count: int) -> Callable:
	_resting(count).map(own)
	return func() -> void:
		server.shape_set_data(cube, vector(0.4, 0.4, 0.4).abs())
		step()


func grow_add_and_remove_exceptions_of_one_body(count: int) -> Callable:
	var ghost := crate(in_row(0, 9.0))
	var bodies := several(count, func(i: int) -> RID: return crate(in_row(i)))
	return func() -> void:
		bodies.map(func(rid: RID) -> void: server.body_add_collision_exception(ghost, rid))
		bodies.map(func(rid: RID) -> void: server.body_remove_collision_exception(ghost, rid))


func grow_add_exceptions_to_a_floor(count: int) -> Callable:
	var ground := floor_under(count)
	var bodies := several(count, func(i: int) -> RID: return crate(in_row(i)))
	step()
	return func() -> void:
		bodies.map(func(rid: RID) -> void: server.body_add_collision_exception(ground, rid))
		step()


## One island, since each touches the next. Not owned.
func _wall(count: int) -> Array[RID]:
	floor_under(count)
	var bodies := several(count, func(i: int) -> RID: return body(server.BODY_MODE_RIGID, pose(vector(i, 0)), cube))
	step()
	return bodies


func grow_free_the_bodies_of_a_sleeping_island(count: int) -> Callable:
	var bodies := _wall(count)
	bodies.map(func(rid: RID) -> void: server.body_set_state(rid, server.BODY_STATE_SLEEPING, true))
	return func() -> void:
		bodies.map(server.free_rid)
		step()


func grow_push_the_bodies_of_a_sleeping_island(count: int) -> Callable:
	var bodies := _wall(count)
	bodies.map(own)
	bodies.map(func(rid: RID) -> void: server.body_set_state(rid, server.BODY_STATE_SLEEPING, true))
	return repeat(count, func(i: int) -> void: server.body_apply_central_impulse(bodies[i], vector(0, 1)))


func grow_move_platforms_under_riders(count: int) -> Callable:
	var lifts := several(count, func(i: int) -> RID: return own(body(server.BODY_MODE_KINEMATIC, in_row(i, -1), cube)))
	several(count, func(i: int) -> RID: return crate(in_row(i)))
	return repeat(4, func(tick: int) -> void:
		for i in count:
			server.body_set_state(lifts[i], server.BODY_STATE_TRANSFORM, in_row(i, -1 + 0.01 * (tick % 2)))
		step())


func grow_test_the_motion_of_bodies_then_free_them(count: int) -> Callable:
	floor_under(count)
	var watcher := own(server.area_create())
	server.area_set_monitor_callback(watcher, print)
	server.area_set_space(watcher, space)
	var walkers := several(count, func(i: int) -> RID: return body(server.BODY_MODE_KINEMATIC, in_row(i, 0.1), cube))
	var test: RefCounted = ClassDB.instantiate("PhysicsTestMotionParameters%s" % ("2D" if flat else "3D"))
	test.motion = vector(0, -0.2)
	return func() -> void:
		for i in count:
			test.from = in_row(i, 0.1)
			expect(server.body_test_motion(walkers[i], test))
		walkers.map(server.free_rid)


func grow_free_a_full_space(count: int) -> Callable:
	space = server.space_create()
	_resting(count).map(own)
	return server.free_rid.bind(space)


func grow_step_continuous_bodies(count: int) -> Callable:
	for i in count:
		var bullet := crate(in_row(i))
		server.body_set_state(bullet, server.BODY_STATE_LINEAR_VELOCITY, vector(0, 200.0 + i % 7))
		if flat:
			server.body_set_continuous_collision_detection_mode(bullet, server.CCD_MODE_CAST_SHAPE)
		else:
			server.body_set_enable_continuous_collision_detection(bullet, true)
	return step.bind(5)


func grow_step_bodies_at_one_point(count: int) -> Callable:
	for i in count:
		crate(in_row(0))
	return step.bind(5)


func grow_step_debris_that_ignores_debris(count: int) -> Callable:
	for i in count:
		var piece := crate(in_row(0))
		server.body_set_collision_layer(piece, 2 * (i % 2))
		server.body_set_state(piece, server.BODY_STATE_LINEAR_VELOCITY, vector(30, 0))
	crate(in_row(0, 9.0))
	return step.bind(5)


func grow_make_and_free_spaces(count: int) -> Callable:
	return func() -> void:
		var spaces := several(count, func(_i: int) -> RID: return server.space_create())
		spaces.map(func(rid: RID) -> void: server.space_set_active(rid, true))
		spaces.map(server.free_rid)
