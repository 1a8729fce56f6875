extends "res://api/time/rig.gd"
## space_step, space_save, space_restore and space_get_hash, one promise at a time.


func check_a_step_is_a_whole_tick() -> void:
	stop_time()
	ground()
	var body := probe(ball(0.5), xy(0, 1.5))
	var calls := [0]
	body.integrating.connect(func(_state: Object) -> void: calls[0] += 1)
	var overlaps := watch_overlaps(area(box(1, 0.5), xy(0, 0.6)))
	var sensor: Node = make("ImpactSensor")
	body.add_child(sensor)
	body.name = "ball"
	await ticks(5)
	same("nothing moves by itself", position_of(body), xy(0, 1.5))
	same("result", step(12), OK)
	near("speed", velocity_of(body).y, -G * 12 * DT, 1e-4)
	step(1, 0.05)
	near("speed after a long step", velocity_of(body).y, -G * (12 * DT + 0.05), 1e-4)
	same("calls of _integrate_forces", calls[0], 13)
	step(40)
	same_events("overlaps", overlaps, "+ball")
	same("impacts", sensor.get_impact().sequence, 1)


func check_stepping_by_hand_equals_running() -> void:
	ground()
	for i in 5:
		rigid(box(1, 1), xy(0.3 * i, 1 + 1.2 * i), {"angle": 0.2 * i})
	await ticks(10)
	var saved := save()
	await ticks(50)
	var running := state_hash()
	restore(saved)
	await ticks(50)
	same("an active space after a restore", state_hash(), running)
	stop_time()
	restore(saved)
	step(50, get_physics_process_delta_time())
	same("by hand", state_hash(), running)


func check_a_save_between_a_step_and_its_sync() -> void:
	ground()
	var body := probe(ball(0.5), xy(0, 0.6))
	body.integrating.connect(func(state: Object) -> void: state.apply_central_impulse(to_engine(xy(0.1, 0))))
	await ticks(3)
	await get_tree().process_frame
	var saved := save()
	await ticks(20)
	var first := state_hash()
	await get_tree().process_frame
	restore(saved)
	await ticks(20)
	same("hash", state_hash(), first)


func check_bad_steps_are_refused() -> void:
	var body := probe(ball(0.5), Vector3.ZERO)
	await refuses("is active", ERR_UNCONFIGURED, step)
	stop_time()
	for delta: float in [NAN, -0.1, INF]:
		await refuses("the delta", ERR_INVALID_PARAMETER, step.bind(1, delta))
	await refuses("RID", ERR_INVALID_PARAMETER, ClassDB.class_call_static.bind(_statics, "space_step", RID(), DT))
	same("a delta of zero", [step(1, 0.0), position_of(body)], [OK, Vector3.ZERO])
	var saved := save()
	var inner := []
	body.integrating.connect(func(_state: Object) -> void: inner.append_array([step(), restore(saved)]))
	await expect_error("callback", step, 2)
	same("from a callback", inner, [ERR_BUSY, ERR_BUSY])


func check_nodes_have_moved_when_a_restore_returns() -> void:
	stop_time()
	var nodes := [
		rigid(ball(0.3), xy(0, 0), {"velocity": xy(1, 2), "spin": 3.0}),
		rigid(ball(0.3), xy(5, 0), {"freeze": true}),
		rigid(ball(0.3), xy(10, 0), {"freeze": true, "freeze_mode": 1}),
		fixed(box(1, 1), xy(15, 0)),
		animatable(box(1, 1), xy(20, 0)),
		animatable(box(1, 1), xy(25, 0), {"sync_to_physics": false}),
		character(ball(0.3), xy(30, 0), {"angle": 0.5}),
		area(ball(0.3), xy(35, 0)),
	]
	step(2)
	var looks := func() -> Array: return nodes.map(func(node: Node) -> Variant: return node.global_transform)
	var before: Array = looks.call()
	var before_hash := state_hash()
	var saved := save()
	for node: Node in nodes.slice(1):
		teleport(node, position_of(node) + xy(1, 1))
		node.scale *= 1.0 if node.is_class("RigidBody2D") or node is RigidBody3D else 2.0
	step(10)
	same("the hash differs", state_hash() != before_hash, true)
	restore(saved)
	for i in nodes.size():
		same("node %d" % i, looks.call()[i].is_equal_approx(before[i]), true)
	near_vector("velocity", velocity_of(nodes[0]), xy(1, 2 - 2 * G * DT), 1e-4)
	near_vector("previous velocity", from_engine(VelocityTracker.get_previous_velocity(nodes[0])), xy(1, 2 - G * DT), 1e-4)
	same("a ray finds the static body", ray(xy(15, 5), xy(15, -5)).get("collider"), nodes[3])
	await ticks(2)
	same("hash two frames later", state_hash(), before_hash)


func check_a_restore_signals_areas_and_monitors_but_no_impact() -> void:
	stop_time()
	ground({"name": "floor"})
	var body := probe(ball(0.5), xy(0, 2), {"name": "ball"})
	var sensor: Node = make("ImpactSensor")
	body.add_child(sensor)
	var impacts := []
	sensor.impacted.connect(impacts.append)
	var zone := area(box(1, 0.5), xy(0, 2))
	var overlaps := watch_overlaps(zone)
	var touches := watch_overlaps(body)
	step()
	var in_the_air := save()
	step(60)
	var landed := save()
	restore(in_the_air)
	same_events("area", overlaps, "+ball -ball +ball")
	same_events("contacts", touches, "+floor -floor")
	same("the sensor has forgotten", [sensor.get_impact().hit, zone.overlaps_body(body)], [false, true])
	restore(ImpetusSnapshot.from_bytes(landed.to_bytes()))
	same_events("area again", overlaps, "+ball -ball +ball -ball")
	same_events("contacts again", touches, "+floor -floor +floor")
	same("the sensor remembers", [sensor.get_impact().sequence, sensor.get_impact().collider.name], [1, &"floor"])
	step(5)
	same("impact signals", impacts.size(), 1)


func check_writes_during_the_restoring_sync_are_discarded() -> void:
	stop_time()
	var body := probe(ball(0.5), Vector3.ZERO)
	step(5)
	var before := [state_hash(), body.global_transform, body.linear_velocity]
	var saved := save()
	step(5)
	var later := state_hash()
	var meddle := func(state: Object) -> void:
		state.linear_velocity = to_engine(xy(9, 9))
		state.transform = pose(xy(7, 7))
		state.apply_central_force(to_engine(xy(100, 0)))
		state.add_constant_central_force(to_engine(xy(100, 0)))
		body.apply_central_impulse(to_engine(xy(1, 0)))
		body.set_meta("meddled", true)
	body.integrating.connect(meddle, CONNECT_ONE_SHOT)
	restore(saved)
	same("the callback ran", body.has_meta("meddled"), true)
	same("state", [state_hash(), body.global_transform, body.linear_velocity], before)
	step(5)
	same("the replay", state_hash(), later)


func check_pending_forces_and_targets_are_saved() -> void:
	stop_time()
	var body := floating(ball(0.5), Vector3.ZERO)
	var lift := animatable(box(1, 1), xy(5, 0))
	step(2)
	body.apply_central_force(to_engine(xy(60, 0)))
	lift.position = to_engine(xy(5, 1))
	var saved := save()
	step(3)
	restore(saved)
	step()
	near("speed", velocity_of(body).x, 1.0, 1e-4)
	near_vector("the lift", position_of(lift), xy(5, 1), 1e-5)


func check_spawns_and_frees() -> void:
	stop_time()
	ground()
	var kept := rigid(ball(0.5), xy(0, 5))
	var doomed := rigid(ball(0.5), xy(3, 5))
	var saved := save()
	step(20)
	var joint := join("PinJoint", kept, doomed, xy(1.5, 4))
	await refuses("joints", ERR_DOES_NOT_EXIST, restore.bind(saved))
	joint.free()
	doomed.free()
	var spawned := rigid(ball(0.5), xy(6, 5))
	step(10)
	var before := [state_hash(), position_of(kept), position_of(spawned)]
	await refuses("entered the space (1) or left it (1)", ERR_DOES_NOT_EXIST, restore.bind(saved))
	same("after a refusal", [state_hash(), position_of(kept), position_of(spawned)], before)
	same("lenient", restore(saved, false), OK)
	same("places", [position_of(kept), position_of(spawned)], [xy(0, 5), before[2]])
	step(90)
	near("the spawned ball lands", position_of(spawned).y, 0.5, 0.02)


func check_a_refusal_names_the_nodes() -> void:
	stop_time()
	var post_node := fixed(ball(0.5), xy(0, 0))
	var doomed := rigid(ball(0.5), xy(3, 5), {"name": "Doomed"})
	var saved := save()
	var joint := join("PinJoint", post_node, doomed, xy(1, 4), {"name": "Rope"})
	await refuses('new: "%s"' % joint.get_path(), ERR_DOES_NOT_EXIST, restore.bind(saved))
	var names := [rigid(box(1, 1), xy(6, 5), {"name": "Intruder"}).get_path(), doomed.get_path()]
	joint.free()
	doomed.free()
	await refuses('new: "%s"; gone: "%s"' % names, ERR_DOES_NOT_EXIST, restore.bind(saved))


func check_a_pooled_or_dormant_body_is_still_itself() -> void:
	stop_time()
	ground()
	var pooled := rigid(box(1, 1), xy(0, 0.5))
	var sleeper := rigid(box(1, 1), xy(0.3, 1.6))
	var joint := join("PinJoint", pooled, sleeper, xy(0, 1))
	step(5)
	var saved := save()
	step(20)
	var original := state_hash()
	pooled.process_mode = PROCESS_MODE_DISABLED
	ClassDB.class_call_static(_statics, "body_set_dormant", sleeper.get_rid(), true)
	var at := position_of(sleeper)
	step(5)
	same("dormant", [position_of(sleeper), at_point(at), server.body_get_space(sleeper.get_rid())], [at, [], space])
	pooled.process_mode = PROCESS_MODE_INHERIT
	same("restore", restore(saved), OK)
	same("still dormant", ClassDB.class_call_static(_statics, "body_is_dormant", sleeper.get_rid()), false)
	step(20)
	same("replay", state_hash(), original)
	joint.free()


func check_a_handler_may_free_anything_during_a_restore() -> void:
	stop_time()
	var bodies := [rigid(ball(0.3), xy(0, 0)), rigid(ball(0.3), xy(1, 0))]
	var zone := area(box(4, 1), Vector3.ZERO)
	step()
	var saved := save()
	step(60)
	zone.body_entered.connect(func(_body: Node) -> void: bodies.pop_back().free(), CONNECT_ONE_SHOT)
	same("result", restore(saved), OK)
	step(30)
	near("the other falls on", velocity_of(bodies[0]).y, -G * 31 * DT, 1e-3)


func check_bad_snapshots_are_refused() -> void:
	stop_time()
	rigid(ball(0.5), Vector3.ZERO)
	var bytes := save().to_bytes()
	step(3)
	var before := state_hash()
	var altered := bytes.duplicate()
	altered[60] ^= 1
	var future := bytes.duplicate()
	future.encode_u32(4, 99)
	var damaged := {
		"not an Impetus snapshot": PackedByteArray(),
		"truncated": bytes.slice(0, -1),
		"oversized": bytes + bytes,
		"checksum": altered,
		"format version 99": future,
	}
	for fragment: String in damaged:
		await refuses(fragment, null, func() -> Object: return ImpetusSnapshot.from_bytes(damaged[fragment]))
	await refuses("null", ERR_INVALID_PARAMETER, restore.bind(null))
	await refuses("RID", null, ClassDB.class_call_static.bind(_statics, "space_save", RID()))
	await refuses("RID", 0, ClassDB.class_call_static.bind(_statics, "space_get_hash", RID()))
	same("hash", state_hash(), before)
	same("sound bytes", [restore(ImpetusSnapshot.from_bytes(bytes)), state_hash() != before], [OK, true])
