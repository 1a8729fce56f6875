extends "res://api/time/rig.gd"
## ImpetusHistory2D and 3D: ticks, spawns and despawns, and all else that a rewind brings back.

var _history: Node
var _heard: Array[String] = []


func before() -> void:
	await ticks(1)
	ground()
	_history = make("ImpetusHistory")
	add_child(_history)
	_history.vanished.connect(func(node: Node) -> void: _heard.append("-" + node.name))
	_history.returned.connect(func(node: Node) -> void: _heard.append("+" + node.name))


func _run(count: int) -> Array[int]:
	var hashes: Array[int] = []
	for i in count:
		_history.step(DT)
		hashes.append(_history.get_hash(_history.tick))
	return hashes


func _is_dormant(body: Node) -> bool:
	return ClassDB.class_call_static(_statics, "body_is_dormant", body.get_rid())


func check_it_steps_its_space_while_it_is_in_the_tree() -> void:
	var stone := rigid(ball(0.5), xy(0, 50))
	await ticks(5)
	same("height without a step", position_of(stone).y, 50.0)
	same("defaults", [_history.length, _history.tick, _history.keep_spawns], [64, 0, false])
	_run(30)
	same("tick", _history.tick, 30)
	near("speed", velocity_of(stone).y, -G * 30 * DT, 1e-3)
	same("hash of the present", _history.get_hash(30), state_hash())
	_history.free()
	await ticks(30)
	near("speed once the space runs again", velocity_of(stone).y, -G * 60 * DT, 1e-3)


func check_only_kept_ticks_are_reached() -> void:
	rigid(ball(0.5), xy(0, 50))
	_history.length = 8
	var hashes := _run(20)
	for tick: int in [11, 21, -1]:
		await refuses("tick %d is not kept" % tick, ERR_PARAMETER_RANGE_ERROR, _history.rewind.bind(tick))
	await refuses("tick 11 is not kept", 0, _history.get_hash.bind(11))
	same("the present and the oldest", [_history.rewind(20), _history.rewind(12), _history.tick], [OK, OK, 12])
	await refuses("tick 13 is not kept", ERR_PARAMETER_RANGE_ERROR, _history.rewind.bind(13))
	same("replay", _run(8), hashes.slice(12))


func check_bad_calls_are_refused() -> void:
	await expect_error("length", func() -> void: _history.length = 0)
	await refuses("delta", ERR_INVALID_PARAMETER, _history.step.bind(NAN))
	await expect_error("null", _history.despawn.bind(null))
	await expect_error("history itself", _history.despawn.bind(self))
	await expect_error("unspawned", _history.keep.bind(rigid(ball(0.5), xy(0, 5))))
	await expect_error("has a history already", add_child.bind(make("ImpetusHistory")))
	same("after all that", [_history.length, _history.tick], [64, 0])
	var body := probe(ball(0.5), xy(3, 5))
	var results := []
	body.integrating.connect(func(_state: Object) -> void: results.append(_history.rewind(0)))
	await expect_error("physics callback", _history.step.bind(DT))
	same("from a callback", results, [ERR_BUSY])


func check_a_rewind_unspawns_and_frees() -> void:
	rigid(box(1, 1), xy(0, 0.5))
	_run(5)
	var shoot := func() -> Node: return rigid(ball(0.2), xy(-2, 0.6), {"name": "Shot", "velocity": xy(9, 0)})
	var shot: Node = shoot.call()
	var original := _run(30)
	_history.rewind(4)
	same("dormant, hidden and stopped", [_is_dormant(shot), shot.visible, shot.can_process()], [true, false, false])
	same_events("signals", _heard, "-Shot")
	_run(1)
	shoot.call()
	same("replay with a new one", _run(30), original)
	await ticks(2)
	same("the old one is valid", is_instance_valid(shot), false)


func check_a_kept_node_enters_as_it_first_did() -> void:
	var crate := rigid(box(1, 1), xy(0, 0.5))
	_run(5)
	var shot := rigid(ball(0.2), Vector3.ZERO, {"name": "Shot"})
	shot.position = to_engine(xy(-2, 0.6))
	shot.linear_velocity = to_engine(xy(9, 0))
	var joint := join("PinJoint", crate, shot, xy(-1, 2), {"name": "Pin"})
	var original := _run(20)
	shot.mass = 7
	original += _run(10)
	_history.rewind(4)
	_run(1)
	_history.keep(shot)
	_history.keep(joint)
	same("as it was", [_is_dormant(shot), shot.visible, shot.mass], [false, true, 1.0])
	var replay := _run(20)
	shot.mass = 7
	same("replay", replay + _run(10), original)
	same_events("signals", _heard, "-Shot -Pin +Shot +Pin")
	await ticks(2)
	same("valid", [is_instance_valid(shot), is_instance_valid(joint)], [true, true])


func check_spawns_can_come_back_by_themselves() -> void:
	_history.keep_spawns = true
	var original := _run(4)
	_run(1)
	var shot := rigid(ball(0.2), xy(-2, 0.6))
	shot.apply_central_impulse(to_engine(xy(3, 2)))
	original = _run(20)
	_history.rewind(2)
	await ticks(2)
	_run(3)
	same("dormant until its tick", _is_dormant(shot), true)
	same("replay", _run(20), original)


func check_a_despawned_node_returns_or_is_freed() -> void:
	var base := rigid(box(1, 1), xy(0, 0.5), {"name": "Base"})
	base.add_to_group("crates")
	var top := rigid(box(1, 1), xy(0, 1.5))
	var events := watch_overlaps(area(box(3, 0.5), xy(0, 0.1), {"collision_mask": 2}))
	base.collision_layer = 3
	_history.length = 100
	var original := _run(60)
	_history.despawn(base)
	same("gone at once", [ray(xy(-2, 0.5), xy(2, 0.5)), base.visible, base.is_in_group("crates")], [{}, false, false])
	original += _run(40)
	near("what it bore has fallen", position_of(top).y, 0.5, 0.02)
	_history.rewind(50)
	same("back", [_is_dormant(base), base.visible, base.can_process()], [false, true, true])
	same("in its group", base.is_in_group("crates"), true)
	var replay := _run(10)
	_history.despawn(base)
	same("replay", replay + _run(40), original.slice(50))
	same_events("signals", _heard, "-Base +Base -Base")
	same_events("the area's signals", events, "+Base -Base +Base -Base")
	_run(59)
	await ticks(2)
	same("valid while tick 59 is kept", is_instance_valid(base), true)
	_run(1)
	await ticks(2)
	same("valid after that", is_instance_valid(base), false)


func check_areas_and_joints_are_despawned_alike() -> void:
	var weight := rigid(ball(0.2), xy(0, 9))
	var joint := join("PinJoint", post(xy(0, 10)), weight, xy(0, 10))
	var feather := rigid(ball(0.2), xy(5, 9))
	var calm := area(box(3, 3), xy(5, 9), {"gravity_space_override": 3, "gravity": 0.0})
	_run(10)
	_history.despawn(joint)
	_history.despawn(calm)
	_run(30)
	at_most("heights without them", maxf(position_of(weight).y, position_of(feather).y), 8)
	same("visitors of the despawned area", calm.get_overlapping_bodies().size(), 0)
	_history.rewind(9)
	_run(30)
	at_least("heights with them", minf(position_of(weight).y, position_of(feather).y), 8.99)
	same("visitors", calm.get_overlapping_bodies().size(), 1)


func check_settings_are_wound_back() -> void:
	var crate := rigid(box(1, 1), xy(0, 0.6), {"spin": 2.0, "friction": 0.5})
	var shape := crate.get_child(0)
	var read := func() -> Array:
		var own := ["freeze", "collision_layer", "collision_mask", "mass", "process_mode"].map(crate.get)
		return own + [shape.disabled, shape.shape.size, crate.physics_material_override.friction]
	var before_edits: Array = read.call()
	var original := _run(30)
	var edits := [
		[crate, "freeze", true], [crate, "collision_layer", 4], [crate, "collision_mask", 0], [crate, "mass", 9.0],
		[shape.shape, "size", shape.shape.size * 2], [crate.physics_material_override, "friction", 0.0],
		[shape, "disabled", true], [crate, "process_mode", PROCESS_MODE_DISABLED],
	]
	for edit: Array in edits:
		edit[0].set(edit[1], edit[2])
		_run(1)
	_history.rewind(5)
	same("properties", read.call(), before_edits)
	same("replay", _run(25), original.slice(5))


func check_a_joint_is_wound_back_while_its_body_is_disabled() -> void:
	var weight := rigid(ball(0.2), xy(0, 3))
	var winch := join("ImpetusDistanceJoint", post(xy(0, 6)), weight, xy(0, 6), {"reel_speed": -unit})
	var breaker: Node = make("JointBreaker")
	breaker.max_force = 1000 * unit
	winch.add_child(breaker)
	_run(5)
	weight.process_mode = PROCESS_MODE_DISABLED
	_run(5)
	var resume := func() -> Array[int]:
		weight.process_mode = PROCESS_MODE_INHERIT
		return _run(30)
	var original: Array[int] = resume.call()
	weight.apply_central_impulse(to_engine(xy(0, -100)))
	_run(2)
	same("broken by a blow", breaker.is_broken(), true)
	_history.rewind(8)
	same("broken after the rewind", breaker.is_broken(), false)
	_run(2)
	same("replay", resume.call(), original)


func check_bodies_without_nodes_are_wound_back() -> void:
	var shape := ball(0.5)
	var make_body := func(at: Vector3) -> RID:
		var body: RID = server.body_create()
		server.body_add_shape(body, shape.get_rid())
		server.body_set_state(body, PhysicsServer3D.BODY_STATE_TRANSFORM, pose(at))
		server.body_set_space(body, space)
		return body
	var first: RID = make_body.call(xy(0, 1))
	var original := _run(40)
	server.body_set_collision_mask(first, 0)
	var second: RID = make_body.call(xy(0, 2))
	_run(5)
	_history.rewind(5)
	same("mask", server.body_get_collision_mask(first), 1)
	same("the newer one's space", server.body_get_space(second), RID())
	same("replay", _run(35), original.slice(5))
	server.free_rid(first)
	server.free_rid(second)


func check_a_reparented_node_is_no_spawn() -> void:
	var hand := fixed(ball(0.1), xy(3, 3))
	var crate := rigid(box(1, 1), xy(0, 4))
	var original := _run(20)
	crate.reparent(hand)
	_run(5)
	_history.rewind(10)
	await ticks(2)
	same("parent", crate.get_parent(), self)
	same("replay", _run(10), original.slice(10))


func check_what_was_freed_is_named() -> void:
	var crate := rigid(box(1, 1), xy(0, 4), {"name": "Crate"})
	_run(10)
	crate.free()
	await expect_warning("Crate", _history.rewind.bind(5))
	same("tick", _history.tick, 5)


func check_the_first_difference_is_found() -> void:
	rigid(ball(0.5), xy(-3, 9))
	var odd := rigid(ball(0.5), xy(0, 9))
	_run(10)
	var theirs := ImpetusSnapshot.from_bytes(_history.get_snapshot(8).to_bytes())
	same("none", _history.get_snapshot(8).find_difference(theirs), {})
	_history.rewind(8)
	var speed: Variant = odd.linear_velocity
	odd.linear_velocity = speed * 2
	var expected := {"node": odd, "rid": odd.get_rid(), "what": "linear_velocity", "ours": speed * 2, "theirs": speed}
	same("velocity", _history.get_snapshot(8).find_difference(theirs), expected)
	var extra := rigid(box(1, 1), xy(3, 9))
	var found: Dictionary = _history.get_snapshot(8).find_difference(theirs)
	same("a body too many", [found.node, found.what], [extra, "exists"])
