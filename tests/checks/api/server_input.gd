extends "res://lib/check.gd"
## Bad input to the server: one error that names the call and the cause, and no change.


func check_bad_rids() -> void:
	var body := floating(ball(0.5), xy(0, 0))
	var rid: RID = body.get_rid()
	var freed: RID = server.body_create()
	server.free_rid(freed)
	var reuses_the_slot: RID = server.body_create()
	var foreign := RenderingServer.canvas_create()
	await expect_error("body_set_mode: the body has been freed", server.body_set_mode.bind(freed, 0))
	await expect_error("body_set_mode: the body's RID is empty", server.body_set_mode.bind(RID(), 0))
	await expect_error("wrong kind (space)", server.body_set_mode.bind(space, 0))
	await expect_error("not one of this server's", server.body_set_mode.bind(foreign, 0))
	await expect_error("free_rid", server.free_rid.bind(freed))
	await expect_error("wrong kind (body)", server.body_set_space.bind(rid, rid))
	await expect_error("wrong kind (body)", server.body_add_shape.bind(rid, rid))
	await expect_error("wrong kind (body)", server.area_set_collision_layer.bind(rid, 2))
	same("mode of the slot's new body", server.body_get_mode(reuses_the_slot), server.BODY_MODE_RIGID)
	same("space", server.body_get_space(rid), space)
	same("shapes", server.body_get_shape_count(rid), 1)
	same("layer", server.body_get_collision_layer(rid), 1)
	same("a freed body has no state", server.body_get_direct_state(freed) == null, true)
	server.free_rid(reuses_the_slot)
	RenderingServer.free_rid(foreign)


func check_failed_getters_return_defaults() -> void:
	var results := []
	var ask := func() -> void:
		results.append(server.body_get_collision_layer(RID()))
		results.append(server.body_is_omitting_force_integration(RID()))
		results.append(server.body_get_collision_priority(RID()))
		results.append(server.body_get_space(RID()))
		results.append(server.body_get_state(RID(), server.BODY_STATE_TRANSFORM))
		results.append(server.space_get_direct_state(RID()))
	await expect_error("RID is empty", ask, 6)
	same("results", var_to_str(results), var_to_str([0, false, 0.0, RID(), null, null]))


func check_bad_numbers() -> void:
	var body := floating(box(1, 1), xy(1, 2), {"name": "Crate", "velocity": xy(3, 0), "mass": 2.0})
	var rid: RID = body.get_rid()
	var bad: Variant = to_engine(Vector3.ONE * NAN)
	var calls: Array[Callable] = [
		server.body_set_state.bind(rid, server.BODY_STATE_LINEAR_VELOCITY, bad),
		server.body_set_state.bind(rid, server.BODY_STATE_ANGULAR_VELOCITY, about_z(INF)),
		server.body_set_state.bind(rid, server.BODY_STATE_TRANSFORM, pose(Vector3.ONE * NAN)),
		server.body_set_param.bind(rid, server.BODY_PARAM_MASS, NAN),
		server.body_apply_central_impulse.bind(rid, bad),
		server.body_apply_impulse.bind(rid, to_engine(xy(1, 0)), bad),
		server.body_add_constant_central_force.bind(rid, bad),
	]
	for call in calls:
		var messages := await errors_during(call)
		same("errors from " + call.get_method(), messages.size(), 1)
		for part: String in [call.get_method(), "Crate", "not finite"]:
			same("names " + part, part in "".join(messages), true)
	var state: Object = server.body_get_direct_state(rid)
	near_vector("position", from_engine(state.transform.origin), xy(1, 2), 0)
	near_vector("velocity", from_engine(state.linear_velocity), xy(3, 0), 0)
	near_vector("constant force", from_engine(state.get_constant_force()), Vector3.ZERO, 0)
	near("inverse mass", state.inverse_mass, 0.5, 0)


func check_bad_types_and_indices() -> void:
	var rid: RID = floating(box(1, 1), xy(0, 0)).get_rid()
	await expect_error("expected float, but got String", server.body_set_param.bind(rid, server.BODY_PARAM_MASS, "3"))
	await expect_error("99 is not a known body parameter", server.body_set_param.bind(rid, 99, 1.0))
	await expect_error("no shape 1", server.body_remove_shape.bind(rid, 1))
	await expect_error("negative", server.body_remove_shape.bind(rid, -1))
	await expect_error("no contact 0", server.body_get_direct_state(rid).get_contact_impulse.bind(0))
	same("shapes", server.body_get_shape_count(rid), 1)
	server.body_set_param(rid, server.BODY_PARAM_MASS, 3)
	same("an int serves as a float", server.body_get_param(rid, server.BODY_PARAM_MASS), 3.0)


func check_malformed_shape_data_keeps_the_old_shape() -> void:
	var shape := ball(1)
	fixed(shape, xy(0, 0))
	for data: Variant in [NAN, -1.0, "text", null]:
		await expect_error("shape_set_data", server.shape_set_data.bind(shape.get_rid(), data))
	same("data", server.shape_get_data(shape.get_rid()), unit)
	near_vector("top", hit_point(ray(xy(0, 5), xy(0, 0))), xy(0, 1), 1e-4)


func check_an_error_in_every_tick_is_printed_once() -> void:
	var rid: RID = floating(ball(1), xy(0, 0)).get_rid()
	var keep_failing := func() -> void:
		for tick in 90:
			server.body_apply_torque(rid, about_z(NAN))
			await ticks(1)
	await expect_error("body_apply_torque", keep_failing)
	await seconds(1)
	await expect_error("body_apply_torque", server.body_apply_torque.bind(rid, about_z(NAN)))


func check_a_callback_with_the_wrong_arguments() -> void:
	var rid: RID = floating(ball(1), xy(0, 0)).get_rid()
	server.body_set_force_integration_callback(rid, func() -> void: pass)
	await expect_error("Force integration callback", ticks.bind(5))
	server.body_set_force_integration_callback(rid, Callable())


func check_errors_that_differ_only_in_a_number_die_down() -> void:
	var rid: RID = floating(ball(1), xy(0, 0)).get_rid()
	var keep_failing := func() -> void:
		for tick in 90:
			server.body_set_shape_disabled(rid, tick + 1, true)
			await ticks(1)
	await expect_error("body_set_shape_disabled", keep_failing, 8)


func check_negative_masks_keep_their_low_bits() -> void:
	for kind: String in ["RadialImpulse", "BodyAttractor", "ImpactSensor"]:
		var node: Node = make(kind)
		node.collision_mask = ~2
		same(kind, node.collision_mask, 0xfffffffd)
		node.free()
