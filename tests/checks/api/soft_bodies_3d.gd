extends "res://lib/check.gd"
## SoftBody3D and the server's soft-body calls. The solver itself is tested in Rust.


class Recorder:
	extends PhysicsServer3DRenderingServerHandler

	var vertices := {}
	var normals := {}
	var bounds := AABB()

	func _set_vertex(id: int, vertex: Vector3) -> void:
		vertices[id] = vertex

	func _set_normal(id: int, normal: Vector3) -> void:
		normals[id] = normal

	func _set_aabb(aabb: AABB) -> void:
		bounds = aabb


func _soft(mesh: Mesh, at: Vector3, options := {}) -> SoftBody3D:
	var body := SoftBody3D.new()
	body.name = "Soft"
	body.mesh = mesh
	body.position = at
	for property: String in options:
		body.set(property, options[property])
	add_child(body)
	return body


## A level 2 m cloth of 9 by 9 points.
func _cloth(at: Vector3, options := {}) -> SoftBody3D:
	var plane := PlaneMesh.new()
	plane.subdivide_width = 7
	plane.subdivide_depth = 7
	return _soft(plane, at, options)


func _hammock(at: Vector3) -> SoftBody3D:
	var cloth := _cloth(at, {"damping_coefficient": 0.05})
	for point in 81:
		if point % 9 in [0, 8] or point / 9 in [0, 8]:
			cloth.set_point_pinned(point, true)
	return cloth


func _balloon(at: Vector3, options := {}) -> SoftBody3D:
	var sphere := SphereMesh.new()
	sphere.radial_segments = 16
	sphere.rings = 8
	return _soft(sphere, at, options.merged({"pressure_coefficient": 60.0}))


func _state(body: SoftBody3D, state: int) -> Variant:
	return server.soft_body_get_state(body.get_physics_rid(), state)


func _drawn(rid: RID) -> Dictionary:
	var recorder := Recorder.new()
	server.soft_body_update_rendering_server(rid, recorder)
	var drawn := {"vertices": recorder.vertices, "normals": recorder.normals, "bounds": recorder.bounds}
	recorder.free()
	return drawn


func _mesh(vertices: PackedVector3Array, primitive := Mesh.PRIMITIVE_TRIANGLES) -> ArrayMesh:
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = vertices
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(primitive, arrays)
	return mesh


func check_settings_read_back() -> void:
	var rid: RID = server.soft_body_create()
	var defaults_and_others := {
		"simulation_precision": [5, 9],
		"total_mass": [1.0, 2.5],
		"linear_stiffness": [0.5, 0.75],
		"shrinking_factor": [0.0, -0.25],
		"pressure_coefficient": [0.0, 40.0],
		"damping_coefficient": [0.01, 0.5],
		"drag_coefficient": [0.0, 0.25],
		"collision_layer": [1, 6],
		"collision_mask": [1, 9],
	}
	for setting: String in defaults_and_others:
		var values: Array = defaults_and_others[setting]
		near("default " + setting, server.call("soft_body_get_" + setting, rid), values[0], 1e-6)
		server.call("soft_body_set_" + setting, rid, values[1])
		near(setting, server.call("soft_body_get_" + setting, rid), values[1], 1e-6)
	same("bounds without a mesh", server.soft_body_get_bounds(rid), AABB())
	server.soft_body_set_space(rid, space)
	same("space", server.soft_body_get_space(rid), space)
	await ticks(2)
	server.free_rid(rid)
	await expect_error("the soft body has been freed", server.soft_body_get_total_mass.bind(rid))


func check_pins_precede_the_mesh_and_state_survives_outside_a_space() -> void:
	var rid: RID = server.soft_body_create()
	var mesh := _mesh([Vector3.LEFT, Vector3.RIGHT, Vector3.BACK])
	server.soft_body_pin_point(rid, 0, true)
	server.soft_body_pin_point(rid, 1, true)
	server.soft_body_set_mesh(rid, mesh.get_rid())
	server.soft_body_set_transform(rid, pose(xy(0, 3)))
	server.soft_body_set_damping_coefficient(rid, 0.1)
	server.soft_body_set_space(rid, space)
	await seconds(4)
	server.soft_body_set_space(rid, RID())
	for point in 3:
		same("pin %d" % point, server.soft_body_is_point_pinned(rid, point), point < 2)
	near_vector("free corner", server.soft_body_get_point_global_position(rid, 2), xy(0, 2), 0.03)
	server.soft_body_remove_all_pinned_points(rid)
	await seconds(0.5)
	near_vector("outside a space", server.soft_body_get_point_global_position(rid, 0), xy(-1, 3), 1e-5)
	server.soft_body_set_space(rid, space)
	await seconds(1)
	at_most("back in it", server.soft_body_get_point_global_position(rid, 0).y, 2.0)
	server.free_rid(rid)


func check_the_handler_gets_every_vertex() -> void:
	var balloon := _balloon(xy(3, 5))
	await seconds(0.5)
	var drawn := _drawn(balloon.get_physics_rid())
	var count: int = balloon.mesh.surface_get_array_len(0)
	same("counts", [drawn.vertices.size(), drawn.normals.size()], [count, count])
	same("bounds", drawn.bounds, server.soft_body_get_bounds(balloon.get_physics_rid()))
	var centre: Vector3 = drawn.bounds.get_center()
	near_vector("centre", centre, xy(3, 5 - 1.1), 0.15)
	var worst := 0.0
	var misplaced := 0
	for id in count:
		worst = peak(worst, drawn.normals[id].distance_to(centre.direction_to(drawn.vertices[id])))
		misplaced += int(drawn.vertices[id] != balloon.get_point_transform(id))
	at_most("worst normal", worst, 0.25)
	same("misplaced vertices", misplaced, 0)


func check_nothing_is_written_that_the_buffer_has_no_room_for() -> void:
	var rid: RID = server.soft_body_create()
	var bare := _mesh([Vector3.LEFT, Vector3.RIGHT, Vector3.BACK])
	server.soft_body_set_mesh(rid, bare.get_rid())
	same("a mesh without normals", [_drawn(rid).vertices.size(), _drawn(rid).normals.size()], [3, 0])
	var refused := {
		"no surface": ArrayMesh.new(),
		"not made of triangles": _mesh([Vector3.ZERO, Vector3.UP], Mesh.PRIMITIVE_LINES),
		"three distinct corners": _mesh([Vector3.UP, Vector3.UP, Vector3.ZERO]),
		"not finite": _mesh([Vector3.UP, Vector3.ZERO, Vector3.ONE * NAN]),
	}
	for cause: String in refused:
		await expect_error(cause, server.soft_body_set_mesh.bind(rid, refused[cause].get_rid()))
	same("the old mesh stays", server.soft_body_get_point_global_position(rid, 2), Vector3.BACK)
	same("but is not drawn", _drawn(rid).vertices.size(), 0)
	server.free_rid(rid)


func check_bad_input() -> void:
	var cloth := _cloth(xy(0, 0))
	var rid := cloth.get_physics_rid()
	await expect_error("the mass is", server.soft_body_set_total_mass.bind(rid, -1.0))
	await expect_error("Soft", server.soft_body_set_linear_stiffness.bind(rid, NAN))
	await expect_error("the precision is", server.soft_body_set_simulation_precision.bind(rid, 0))
	await expect_error("no point 81", server.soft_body_pin_point.bind(rid, 81, true))
	await expect_error("negative", server.soft_body_move_point.bind(rid, -1, Vector3.ZERO))
	await expect_error("not finite", server.soft_body_apply_central_impulse.bind(rid, Vector3.INF))
	await expect_error("no angular velocity", server.soft_body_get_state.bind(rid, server.BODY_STATE_ANGULAR_VELOCITY))
	await expect_error("wrong kind (soft body)", server.body_set_mode.bind(rid, 0))
	await expect_error("wrong kind (body)", server.soft_body_set_total_mass.bind(post(xy(9, 9)).get_rid(), 1.0))
	same("settings", [cloth.total_mass, cloth.linear_stiffness, cloth.simulation_precision], [1.0, 0.5, 5])


func check_forces_and_impulses() -> void:
	var balloon := _balloon(xy(0, 0), {"total_mass": 2.0, "damping_coefficient": 0.0})
	await ticks(1)
	server.soft_body_set_state(balloon.get_physics_rid(), server.BODY_STATE_LINEAR_VELOCITY, Vector3.ZERO)
	balloon.apply_central_impulse(xy(4, 0))
	balloon.apply_impulse(40, Vector3(0, 0, 0.2))
	for tick in 30:
		balloon.apply_central_force(xy(0, 19.6))
		balloon.apply_force(60, xy(2, 0))
		await ticks(1)
	near_vector("velocity", _state(balloon, server.BODY_STATE_LINEAR_VELOCITY), Vector3(2.5, 0, 0.1), 0.02)


func check_an_attached_pin_follows_its_node() -> void:
	var cloth := _cloth(xy(0, 0), {"damping_coefficient": 0.1})
	var hand := Node3D.new()
	add_child(hand)
	cloth.set_point_pinned(0, true, cloth.get_path_to(hand))
	var corner := cloth.get_point_transform(0)
	for tick in 120:
		hand.position.x += 0.05
		# The node moves its pins before each drawn frame, and a headless run draws none.
		RenderingServer.frame_pre_draw.emit()
		await ticks(1)
	near_vector("pin", cloth.get_point_transform(0), corner + xy(6, 0), 1e-3)
	at_most("far corner", cloth.get_point_transform(80).distance_to(corner + xy(6, 0)), 1.1 * sqrt(8))


## A heavy ball may keep turning in so coarse a net, so this asks nothing of sleep.
func check_a_hammock_holds_a_ball() -> void:
	_hammock(xy(0, 2))
	var load := rigid(ball(0.25), xy(0, 3), {"mass": 5.0})
	await seconds(7)
	between("height", position_of(load).y, 1.9, 2.27)
	at_most("speed", velocity_of(load).length(), 0.05)


func check_a_crate_sleeps_in_a_hammock_until_it_is_excepted() -> void:
	var cloth := _hammock(xy(0, 2))
	var load := rigid(box(0.5, 0.5), xy(0, 3), {"mass": 5.0})
	await seconds(7)
	between("height", position_of(load).y, 1.9, 2.27)
	same("asleep", [load.sleeping, _state(cloth, server.BODY_STATE_SLEEPING)], [true, true])
	cloth.add_collision_exception_with(load)
	same("exceptions", cloth.get_collision_exceptions() == [load], true)
	await seconds(1)
	at_most("height once excepted", position_of(load).y, 0.0)
	cloth.remove_collision_exception_with(load)
	same("exceptions left", cloth.get_collision_exceptions().size(), 0)


func check_a_balloon_pushes_a_crate_over_a_mesh() -> void:
	fixed(level_strip(-5, 20), xy(0, 0))
	var crate := rigid(box(0.8, 0.8), xy(1.5, 0.4), {"friction": 0.2})
	var balloon := _balloon(xy(0, 0.6), {"total_mass": 3.0, "pressure_coefficient": 150.0})
	await ticks(1)
	balloon.apply_central_impulse(xy(18, 0))
	await seconds(1.5)
	at_least("the crate's slide", position_of(crate).x - 1.5, 0.5)
	var bounds: AABB = server.soft_body_get_bounds(balloon.get_physics_rid())
	at_least("the balloon's underside", bounds.position.y, 0.0)
	at_least("its height", bounds.size.y, 0.8)
	at_most("its front", bounds.end.x, position_of(crate).x)


func check_areas_report_pull_and_blow() -> void:
	var options := {"gravity_space_override": Area3D.SPACE_OVERRIDE_REPLACE, "gravity": 0.0}
	var room := area(box(10, 10), xy(0, 0), options)
	var events := watch_overlaps(room)
	var cloth := _cloth(xy(0, 0), {"damping_coefficient": 0.0})
	await seconds(1)
	near("height without gravity", cloth.get_point_transform(40).y, 0.0, 1e-3)
	same_events("inside", events, "+Soft")
	server.area_set_param(room.get_rid(), server.AREA_PARAM_WIND_DIRECTION, Vector3.UP)
	server.area_set_param(room.get_rid(), server.AREA_PARAM_WIND_FORCE_MAGNITUDE, 2.0)
	await seconds(0.25)
	within("speed from 8 N", _state(cloth, server.BODY_STATE_LINEAR_VELOCITY).y, 2.0, 0.05)
	cloth.free()
	await ticks(2)
	same_events("freed", events, "+Soft -Soft")


func check_queries_find_the_surface() -> void:
	var cloth := _hammock(xy(0, 2))
	await ticks(5)
	var hit := ray(xy(0.1, 5), xy(0.1, 0))
	same("collider", hit.get("collider") == cloth and hit.rid == cloth.get_physics_rid(), true)
	near_vector("position", hit_point(hit), xy(0.1, 2), 0.05)
	near_vector("normal from below", hit_normal(ray(xy(0.1, 0), xy(0.1, 5))), Vector3.DOWN, 0.1)
	same("masked out", ray(xy(0.1, 5), xy(0.1, 0), {"collision_mask": 2}).is_empty(), true)
	same("overlap", hit_names(space_state().intersect_shape(shape_query(ball(0.3), xy(0, 2.2)))), "Soft")
	same("clear of it", hit_names(space_state().intersect_shape(shape_query(ball(0.3), xy(0, 2.4)))), "")
	var rest: Dictionary = space_state().get_rest_info(shape_query(ball(0.3), xy(0, 2.2)))
	near_vector("rest normal", hit_normal(rest), Vector3.UP, 0.1)
	var fall := shape_query(ball(0.5), xy(0, 4.5))
	fall.motion = xy(0, -4)
	near("cast", space_state().cast_motion(fall)[0], 0.5, 0.02)


func check_a_character_pushes_cloth_and_is_not_stopped() -> void:
	var cloth := _hammock(xy(0, 0))
	var walker := character(ball(0.4), xy(0, 0.6))
	await ticks(2)
	var stopped := false
	for tick in 20:
		stopped = stopped or walker.move_and_collide(xy(0, -0.02)) != null
		await ticks(1)
	await ticks(2)
	same("stopped", stopped, false)
	near("dent", cloth.get_point_transform(40).y, -0.21, 0.02)
