extends "res://lib/bystander.gd"
## Mistakes that a game can make. See the base class for what counts as a pass.


func check_bad_motion() -> void:
	var x := 0.0
	for bad in BAD_NUMBERS:
		var bodies: Array[Node] = []
		for i in 6:
			x += 1.5
			bodies.append(rigid(box(1, 1), xy(x, 0.5)))
		rigid(box(9, 0.2, 1), xy(x - 3.75, 1.1))
		await ticks(3)
		bodies[0].linear_velocity = filled(bad)
		bodies[1].angular_velocity = about_z(bad)
		bodies[2].apply_impulse(filled(bad), filled(1))
		bodies[3].constant_force = filled(bad)
		bodies[4].apply_torque_impulse(about_z(bad))
		server.body_set_state(bodies[5].get_rid(), server.BODY_STATE_TRANSFORM, pose(Vector3.ONE * bad))
		await ticks(5)


func check_bad_parameters() -> void:
	var shape := server_ball()
	var rids: Array[RID] = []
	for bad: float in BAD_NUMBERS + [0.0, -1.0]:
		for key: String in ["MASS", "FRICTION", "BOUNCE", "GRAVITY_SCALE", "LINEAR_DAMP", "ANGULAR_DAMP"]:
			rids.append(server_body(shape, xy(rids.size() * 0.8 - 10, 0.5)))
			server.body_set_param(rids[-1], server.get("BODY_PARAM_" + key), bad)
		rids.append(server_body(shape, xy(rids.size() * 0.8 - 10, 0.5)))
		server.body_set_param(rids[-1], server.BODY_PARAM_INERTIA, bad if flat else filled(bad))
		server.body_set_param(rids[-1], server.BODY_PARAM_CENTER_OF_MASS, filled(bad))
		var pull := {"gravity_space_override": Area3D.SPACE_OVERRIDE_REPLACE, "gravity": bad}
		area(ball(1), xy(rids.size() * 0.8, 10), pull)
		rigid(ball(0.5), xy(rids.size() * 0.8, 10))
	await seconds(0.5)
	free_all(rids)
	server.free_rid(shape)


func check_bad_sizes() -> void:
	var x := 0.0
	for bad: float in [0.0, -1.0, 1e-20, NAN, INF, 1e30]:
		var shapes: Array[Resource] = [ball(1), box(1, 1), capsule(1, 3)]
		var capsule_data: Variant = {"radius": bad, "height": bad}
		if flat:
			capsule_data = Vector2(bad, bad)
		var data: Array = [bad, filled(bad), capsule_data]
		for i in shapes.size():
			server.shape_set_data(shapes[i].get_rid(), data[i])
			x += 2
			await exercise(shapes[i], x)


func check_bad_scale() -> void:
	var shapes: Array[Resource] = [box(1, 1), ball(0.5), prism([xy(0, 0), xy(1, 0), xy(0, 1)])]
	var x := 0.0
	var scales := [Vector3.ZERO, xy(1, 0), -Vector3.ONE, Vector3(-1, 1, 1), Vector3(1e-8, 50, 1), Vector3.ONE * NAN]
	for scale: Vector3 in scales:
		var scaled: Variant = Transform3D(Basis.from_scale(scale), Vector3.ZERO)
		if flat:
			scaled = Transform2D(Vector2(scale.x, 0), Vector2(0, scale.y), Vector2.ZERO)
		for shape in shapes:
			x += 2
			var bodies: Array[Node] = [rigid(shape, xy(x, 0.5)), rigid(shape, xy(x, 1.2)), fixed(shape, xy(x, 2))]
			server.body_set_shape_transform(bodies[0].get_rid(), 0, scaled)
			for body: Node in bodies.slice(1):
				server.body_set_state(body.get_rid(), server.BODY_STATE_TRANSFORM, body.transform * scaled)
			await ticks(3)
			query_everything(ball(1), xy(x, 1))


func check_degenerate_convex() -> void:
	var clouds: Array[Array] = [
		[xy(0, 0)],
		[xy(0, 0), xy(1, 0)],
		[xy(0, 0), xy(0, 0), xy(0, 0), xy(0, 0)],
		[xy(0, 0), xy(1, 0), xy(2, 0), xy(3, 0)],
		[xy(0, 0), xy(1, 1), xy(1, 0), xy(0, 1)],
		[xy(0, 0), xy(1, 0), xy(0, 1e-7), Vector3(0, 0, 1e-7)],
		[xy(0, 0), xy(1, 0), xy(NAN, 1), Vector3(0, 1, INF)],
	]
	for i in clouds.size():
		var shape: Resource = make("ConvexPolygonShape")
		shape.points = clouds[i].map(to_engine)
		await exercise(shape, i * 5)


func check_degenerate_concave() -> void:
	var soups: Array[Array] = [
		[xy(0, 0), xy(0, 0), xy(0, 0), xy(0, 0), xy(0, 0), xy(0, 0)],
		[xy(0, 0), xy(1, 0), xy(2, 0), xy(2, 0), xy(1, 0), xy(0, 0)],
		[xy(0, 0), xy(1, 0), xy(0, 1), xy(1, 1), xy(2, 0)],
		[xy(0, 0), xy(1e9, 0), Vector3(0, 0, 1e-6), xy(0, 0), xy(1, 0), Vector3(0, 0, 1)],
		[xy(0, 0), xy(NAN, 0), xy(0, INF), xy(0, 0), xy(1, 0), Vector3(0, 0, 1)],
	]
	var shapes: Array[Resource] = []
	for soup in soups:
		var shape: Resource = make("ConcavePolygonShape")
		shape.call("set_segments" if flat else "set_faces", soup.map(to_engine))
		shapes.append(shape)
	if not flat:
		var line := HeightMapShape3D.new()
		line.map_width = 1
		var holed := HeightMapShape3D.new()
		holed.map_data = [NAN, 0, INF, 0]
		shapes.append_array([line, holed])
	for i in shapes.size():
		await exercise(shapes[i], i * 5)


func check_empty_shapes() -> void:
	await exercise(make("ConvexPolygonShape"), 0)
	await exercise(make("ConcavePolygonShape"), 5)
	var unset: RID = server.capsule_shape_create()
	var body := server_body(unset, xy(10, 0))
	await ticks(3)
	for data: Variant in [null, "text", {}, [], PackedByteArray([1])]:
		server.shape_set_data(unset, data)
		await ticks(1)
	var bare: Array[Node] = [rigid(null, xy(15, 1)), character(null, xy(15, 1)), area(null, xy(15, 1))]
	bare[0].apply_impulse(filled(1), filled(2))
	await walk(bare[1], xy(1, 0))
	await ticks(5)
	free_all([body, unset])


func check_invalid_rids() -> void:
	var shape := server_ball()
	var freed: Array[RID] = [server_body(shape, xy(0, 1)), server_area(shape, xy(0, 1)), server.joint_create()]
	freed.append_array([server_ball(), server.space_create()])
	await ticks(2)
	free_all(freed)
	var body := server_body(shape, xy(0, 1))
	for rid: RID in freed + [RID(), rid_from_int64(0x7fffffff12345)]:
		for kind: String in ["body", "area", "shape", "joint", "space"]:
			_use_as(kind, rid, body, shape)
		server.free_rid(rid)
		await ticks(1)
	free_all([body, shape])


func check_wrong_kind_rids() -> void:
	var shape := server_ball()
	var body := server_body(shape, xy(0, 1))
	var rids := {
		"body": server_body(shape, xy(3, 1)),
		"area": server_area(shape, xy(3, 1)),
		"shape": server_ball(),
		"joint": server.joint_create(),
		"space": server.space_create(),
	}
	for own: String in rids:
		for kind: String in rids:
			if kind != own:
				_use_as(kind, rids[own], body, shape)
		await ticks(1)
	for rid: RID in rids.values() + [body, shape]:
		server.free_rid(rid)


## Passes [param rid] wherever a RID of that [param kind] is wanted.
func _use_as(kind: String, rid: RID, body: RID, shape: RID) -> void:
	match kind:
		"body":
			server.body_set_state(rid, server.BODY_STATE_LINEAR_VELOCITY, filled(1))
			server.body_get_state(rid, server.BODY_STATE_TRANSFORM)
			server.body_get_direct_state(rid)
			server.body_add_shape(rid, shape)
			server.body_set_space(rid, space)
			server.body_apply_central_impulse(rid, filled(1))
			server.body_test_motion(rid, make("PhysicsTestMotionParameters"))
			server.body_add_collision_exception(body, rid)
			free_all([server_pin(rid, body), server_pin(body, rid)])
		"area":
			server.area_get_transform(rid)
			server.area_add_shape(rid, shape)
			server.area_set_space(rid, space)
			server.area_set_monitorable(rid, true)
		"shape":
			server.shape_get_type(rid)
			server.shape_set_data(rid, 1.0)
			server.body_add_shape(body, rid)
			server.body_set_shape(body, 0, rid)
			var query: RefCounted = make("PhysicsShapeQueryParameters")
			query.shape_rid = rid
			space_state().intersect_shape(query)
			space_state().cast_motion(query)
		"joint":
			server.joint_get_type(rid)
			server.pin_joint_set_param(rid, 0, 0.5)
			server.joint_clear(rid)
		"space":
			server.space_set_active(rid, true)
			server.space_get_direct_state(rid)
			server.body_set_space(body, rid)
			server.body_set_space(body, space)


func check_shape_index_out_of_range() -> void:
	var shape := server_ball()
	var rids := {"body": server_body(shape, xy(0, 0.5)), "area": server_area(shape, xy(0, 0.5))}
	await ticks(2)
	for index: int in [1, -1, 1 << 30]:
		for kind: String in rids:
			server.call(kind + "_set_shape", rids[kind], index, shape)
			server.call(kind + "_set_shape_transform", rids[kind], index, pose(Vector3.ZERO))
			server.call(kind + "_set_shape_disabled", rids[kind], index, true)
			server.call(kind + "_remove_shape", rids[kind], index)
			server.call(kind + "_get_shape", rids[kind], index)
			server.call(kind + "_get_shape_transform", rids[kind], index)
		await ticks(1)
	free_all([rids.body, rids.area, shape])


func check_other_indices_out_of_range() -> void:
	var body := probe(box(1, 1), xy(0, 0.5))
	var read := func(state: Object) -> void:
		for index: int in [state.get_contact_count(), -1, 1 << 30]:
			for what: String in ["local_position", "local_normal", "impulse", "collider", "collider_object", "collider_shape"]:
				state.call("get_contact_" + what, index)
	body.integrating.connect(read)
	await ticks(3)
	body.integrating.disconnect(read)
	server.body_set_param(body.get_rid(), 99, 1.0)
	server.body_get_param(body.get_rid(), -1)
	server.body_get_state(body.get_rid(), 99)
	at_point(xy(0, 0.5), {}, 0)
	space_state().intersect_shape(shape_query(ball(1), Vector3.ZERO), 0)
	space_state().collide_shape(shape_query(ball(1), Vector3.ZERO), 0)


func check_bad_queries() -> void:
	fixed(level_strip(0, 10), xy(0, 1))
	var walker := character(capsule(0.4, 1.8), xy(5, 2))
	await ticks(2)
	for bad: float in BAD_NUMBERS + [0.0]:
		query_everything(ball(0.5), Vector3.ONE * bad)
		query_everything(box(1, 1), xy(5, 2), Vector3.ONE * bad)
		space_state().get_rest_info(shape_query(ball(0.5), xy(5, 1), {"margin": bad}))
		walker.test_move(walker.global_transform, filled(bad))
		walker.test_move(pose(Vector3.ONE * bad), filled(1))
		await ticks(1)


func check_bad_joints() -> void:
	var shape := server_ball()
	var bodies: Array[RID] = []
	for i in 6:
		bodies.append(server_body(shape, xy(i, 0.5)))
	server.body_set_mode(bodies[4], server.BODY_MODE_STATIC)
	server.body_set_mode(bodies[5], server.BODY_MODE_STATIC)
	var spaceless := server_body(shape, xy(0, 5), RID())
	var joints: Array[RID] = [server_pin(bodies[0], bodies[0]), server_pin(bodies[4], bodies[5])]
	joints.append(server_pin(bodies[0], spaceless))
	for i in 20:
		joints.append(server_pin(bodies[0], bodies[1], xy(i, -i)))
	await ticks(10)
	for bad in BAD_NUMBERS:
		joints.append(server_pin(bodies[2], bodies[3], Vector3.ONE * bad))
		server.pin_joint_set_param(joints[-1], 0, bad)
		if not flat:
			server.pin_joint_set_local_a(joints[-1], filled(bad))
		await ticks(3)
	free_all(joints + bodies)
	free_all([spaceless, shape])


## Frees each part of a working scene first, with the others still using it.
func check_free_while_in_use() -> void:
	for first: String in ["body", "shape", "joint", "area", "space"]:
		var room: RID = server.space_create()
		server.space_set_active(room, true)
		var home := room if first == "space" else space
		var shape := server_ball()
		var parts := {
			"other": server_body(shape, xy(0, 0.5), home),
			"body": server_body(shape, xy(0.9, 0.5), home),
			"third": server_body(shape, xy(1.8, 0.5), home),
			"area": server_area(shape, xy(0.5, 0.5), home),
		}
		parts = {"joint": server_pin(parts.other, parts.body)}.merged(parts).merged({"shape": shape, "space": room})
		server.body_set_max_contacts_reported(parts.third, 4)
		server.area_set_monitor_callback(parts.area, func(..._args: Array) -> void: pass)
		await ticks(5)
		server.free_rid(parts[first])
		parts.erase(first)
		await ticks(5)
		server.body_apply_central_impulse(parts.other, filled(1))
		query_everything(ball(1), xy(0.5, 0.5))
		await ticks(5)
		for rid: RID in parts.values():
			server.free_rid(rid)


## Callbacks free and make other objects, including ones whose own callbacks are still due.
func check_free_inside_callbacks() -> void:
	var shape := server_ball()
	var victims: Array[RID] = []
	var strike := func(..._args: Array) -> void:
		if victims:
			server.free_rid(victims.pop_back())
			server.free_rid(server_body(shape, xy(0, 3)))
	var zone := server_area(shape, xy(2, 0.5))
	server.area_set_monitor_callback(zone, strike)
	probe(ball(0.5), xy(-0.9, 0.5)).integrating.connect(strike)
	for i in 12:
		victims.append(server_body(shape, xy(i * 0.4, 0.5)))
		server.body_set_max_contacts_reported(victims[-1], 4)
		server.body_set_force_integration_callback(victims[-1], func(..._args: Array) -> void: pass)
	var crate := rigid(box(1, 1), xy(10, 0.5))
	probe(ball(0.5), xy(10, 1.6)).body_entered.connect(func(other: Node) -> void: other.queue_free(), CONNECT_ONE_SHOT)
	await seconds(0.5)
	same("callbacks ran", victims.is_empty() and not is_instance_valid(crate), true)
	free_all(victims)
	free_all([zone, shape])


## A body's callback frees its own joint, its shape, the body itself or the whole space.
func check_free_self_inside_callback() -> void:
	for first: String in ["joint", "shape", "body", "space"]:
		var room: RID = server.space_create()
		server.space_set_active(room, true)
		var home := room if first == "space" else space
		var shape := server_ball()
		var body := server_body(shape, xy(0, 0.5), home)
		var other := server_body(shape, xy(1, 0.5), home)
		var parts := {"joint": server_pin(body, other), "body": body, "other": other, "shape": shape, "space": room}
		var strike := func(..._args: Array) -> void:
			if first in parts:
				var rid: RID = parts[first]
				parts.erase(first)
				server.free_rid(rid)
		server.body_set_force_integration_callback(body, strike)
		server.body_set_force_integration_callback(other, strike)
		await ticks(10)
		same(first + " freed", first not in parts, true)
		for rid: RID in parts.values():
			server.free_rid(rid)


func check_crowd_at_one_point() -> void:
	var shape := ball(0.25)
	var crowd: Array[Node] = []
	for i in 500:
		crowd.append(rigid(shape, xy(20, 2)))
	await ticks(10)
	for body in crowd:
		body.free()


func check_zero_time_scale() -> void:
	var platform := animatable(box(4, 1), xy(0, 0.5))
	var rider := rigid(box(1, 1), xy(0, 1.5))
	join("PinJoint", rider, rigid(ball(0.3), xy(1, 3)), xy(0, 3))
	await ticks(5)
	for scale: float in [0.0, 1e-9]:
		Engine.time_scale = scale
		for i in 10:
			platform.position += to_engine(xy(0.01, 0))
			await ticks(1)
	Engine.time_scale = 1


## 24,000 bodies come and go after a warm-up; keeping 200 bytes of each would show.
func check_memory_stays_flat() -> void:
	await _churn(100)
	var start := _resident_mib()
	await _churn(600)
	at_most("growth in MiB", _resident_mib() - start, 4)


func _churn(rounds: int) -> void:
	for i in rounds:
		var rids: Array[RID] = []
		for pair in 20:
			var shape := server_ball()
			var a := server_body(shape, xy(pair * 2, 0.5))
			var b := server_body(shape, xy(pair * 2 + 1, 0.5))
			rids.append_array([server_pin(a, b, xy(pair * 2, 0.5)), server_area(shape, xy(pair * 2, 1)), a, b, shape])
		await ticks(1)
		free_all(rids)


## Godot's own counter misses what an extension allocates, so ask the system where possible.
func _resident_mib() -> float:
	var status := FileAccess.open("/proc/self/status", FileAccess.READ)
	while status and not status.eof_reached():
		var line := status.get_line()
		if line.begins_with("VmRSS:"):
			return line.to_int() / 1024.0
	return OS.get_static_memory_usage() / 1048576.0
