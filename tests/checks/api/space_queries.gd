extends "res://api/motion/walker.gd"
## Space queries beyond the common checks, and the nodes that are built on them.


func _cast(shape: Resource, from: Vector3, motion: Vector3, options := {}) -> Array:
	return space_state().cast_motion(shape_query(shape, from, options.merged({"motion": to_engine(motion)})))


func _targets() -> Array[Resource]:
	var targets: Array[Resource] = [box(2, 2), ball(1), capsule(0.7, 3), prism([xy(-1, -1), xy(1, -1), xy(0, 1)], 2)]
	targets.append(strip([xy(-2, -1), xy(0, 0), xy(2, -1)]))
	return targets


## An overlap test is the oracle: clear at the safe fraction, and in touch at the unsafe one.
func check_casts_bracket_the_first_touch() -> void:
	var random := RandomNumberGenerator.new()
	random.seed = 11
	for origin: Vector3 in [Vector3.ZERO, xy(10000, -3000)]:
		var faults := {"missed": 0, "not safe": 0, "no rest info": 0, "wide": 0}
		for target in _targets():
			fixed(target, origin, {"angle": 0.2})
			for shape: Resource in character_shapes().values():
				for i in 25:
					var from := origin + Vector3(random.randf_range(-3, 3), 5, 0 if flat else random.randf())
					var motion := (origin - from) * 1.5
					var options := {"margin": 0.1 * unit * (i % 2)}
					var fractions := _cast(shape, from, motion, options)
					var safe := shape_query(shape, from, options)
					var unsafe := shape_query(shape, from, options)
					safe.transform.origin += to_engine(motion) * fractions[0]
					unsafe.transform.origin += to_engine(motion) * fractions[1]
					faults["missed"] += int(fractions[1] >= 1)
					faults["not safe"] += space_state().intersect_shape(safe).size()
					faults["no rest info"] += int(space_state().get_rest_info(unsafe).is_empty())
					faults["wide"] += int(fractions[1] - fractions[0] > (0.005 if origin else 0.0005))
			clear()
		for fault: String in faults:
			same("%s at %s" % [fault, origin], faults[fault], 0)


func check_a_cast_from_an_exact_touch() -> void:
	ground()
	same("into the floor", _cast(box(1, 1), xy(0, 0.5), xy(0, -1))[0], 0.0)
	same("along it", _cast(box(1, 1), xy(0, 0.5), xy(5, 0))[0], 1.0)
	same("away from it", _cast(box(1, 1), xy(0, 0.5), xy(0, 1))[0], 1.0)
	same("without motion", _cast(box(1, 1), xy(0, 2), Vector3.ZERO)[1], 1.0)


func check_motion_sweeps_the_other_queries_only_in_2d_worlds() -> void:
	fixed(box(1, 4, 4), xy(5.5, 0))
	var query := shape_query(ball(0.5), Vector3.ZERO, {"motion": to_engine(xy(10, 0))})
	same("intersect_shape", space_state().intersect_shape(query).size(), int(flat))
	same("collide_shape", space_state().collide_shape(query).size(), 2 * int(flat))
	same("get_rest_info", space_state().get_rest_info(query).is_empty(), not flat)


func check_contacts_come_deepest_first() -> void:
	fixed(box(1, 1), xy(-1.4, 0))
	var deep := fixed(box(1, 1), xy(1.2, 0))
	var query := shape_query(ball(1), Vector3.ZERO, {"margin": 0.1 * unit})
	same("all", space_state().collide_shape(query).size(), 4)
	var pair: Array = space_state().collide_shape(query, 1)
	same("limited", pair.size(), 2)
	near_vector("on the grown shape", from_engine(pair[0]), xy(1.1, 0), 0.001)
	near_vector("on the box", from_engine(pair[1]), xy(0.7, 0), 0.001)
	same("rest info", space_state().get_rest_info(query).rid, deep.get_rid())


func check_results_keep_their_order_when_bodies_move() -> void:
	var bodies: Array[Node] = []
	for i in 30:
		bodies.append(fixed(ball(1), xy(sin(i) * 0.5, cos(i * 3) * 0.5)))
	var first := at_point(Vector3.ZERO)
	for i in 30:
		teleport(bodies[i], xy(100 + i * 7 % 30, 0))
		at_point(Vector3.ZERO)
		teleport(bodies[i], xy(cos(i * 5) * 0.5, sin(i) * 0.5))
	same("count", first.size(), 30)
	same("by point", at_point(Vector3.ZERO) == first, true)
	same("by shape", space_state().intersect_shape(shape_query(ball(0.1), Vector3.ZERO)) == first, true)
	same("cut short", at_point(Vector3.ZERO, {}, 5) == first.slice(0, 5), true)


func check_many_shapes_of_a_turned_body() -> void:
	var body := fixed(null, xy(3, 1), {"angle": 0.5})
	for i in 50:
		attach(body, box(0.5, 0.5), xy(i, 0))
	var place := xy(3, 1) + on_slope(0.5, 37, 0)
	var above := place + on_slope(0.5, 0, 5)
	same("point", at_point(place)[0].shape, 37)
	same("ray", ray(above, place).shape, 37)
	same("rest info", space_state().get_rest_info(shape_query(ball(0.3), place)).shape, 37)
	near("cast", _cast(ball(0.25), above, place - above)[0], 0.9, 0.0001)


func check_ray_cast_node() -> void:
	var target := ground()
	var caster: Node = make("RayCast")
	caster.target_position = to_engine(xy(0, -5))
	character(ball(0.5), xy(1, 2)).add_child(caster)
	await ticks(2)
	same("collider", caster.get_collider(), target)
	near_vector("point", from_engine(caster.get_collision_point()), xy(1, 0), 0.0001)
	caster.add_exception(target)
	caster.force_raycast_update()
	same("with an exception", caster.is_colliding(), false)


func check_shape_cast_node() -> void:
	for origin: Vector3 in [Vector3.ZERO, xy(10000, 10000)]:
		for side: int in [-1, 1]:
			fixed(box(2, 1), origin + xy(side, -0.5))
		var caster: Node = make("ShapeCast")
		caster.shape = box(1, 1)
		caster.position = to_engine(origin + xy(0, 2.5))
		caster.target_position = to_engine(xy(0, -4))
		add_child(caster)
		caster.force_shapecast_update()
		same("hits both tiles", caster.get_collision_count(), 2)
		near("fraction", caster.get_closest_collision_safe_fraction(), 0.5, 0.001)
		near_vector("normal", direction(caster.get_collision_normal(0)), Vector3.UP, 0.0001)
		near("point", from_engine(caster.get_collision_point(0)).y, origin.y, 0.002)
		clear()


func check_spring_arm_3d() -> void:
	fixed(box(10, 10, 1), Vector3(0, 0, 3.5))
	var arms: Array[SpringArm3D] = []
	for i in 3:
		arms.append(SpringArm3D.new())
		arms[i].spring_length = 6
		add_child(arms[i])
	arms[1].shape = ball(0.5)
	arms[2].add_child(Camera3D.new())
	await ticks(3)
	near("by a ray", arms[0].get_hit_length(), 2.99, 0.002)
	near("by a ball", arms[1].get_hit_length(), 2.5, 0.002)
	near("by the camera's pyramid", arms[2].get_hit_length(), 3, 0.002)


func check_points_are_found_on_their_own_canvas_2d() -> void:
	var layer := CanvasLayer.new()
	add_child(layer)
	fixed(ball(1), Vector3.ZERO, {"name": "world"})
	fixed(ball(1), Vector3.ZERO, {"name": "overlay"}).reparent(layer)
	same("default canvas", hit_names(at_point(Vector3.ZERO)), "world")
	same("layer", hit_names(at_point(Vector3.ZERO, {"canvas_instance_id": layer.get_instance_id()})), "overlay")


func check_mouse_picking() -> void:
	var port := SubViewport.new()
	port.size = Vector2i(200, 200)
	port.physics_object_picking = true
	add_child(port)
	if not flat:
		var camera := Camera3D.new()
		camera.position = Vector3(0, 0, 10)
		port.add_child(camera)
	var clicked: Array[String] = []
	for pickable: bool in [false, true]:
		var options := {"input_pickable" if flat else "input_ray_pickable": pickable}
		var body := fixed(ball(1), xy(1, -1) if flat else Vector3(0, 0, 0 if pickable else 4), options)
		body.reparent(port)
		var record := func(_from: Node, event: InputEvent, _a: Variant, _b: Variant = 0, _c: int = 0) -> void:
			if event is InputEventMouseButton:
				clicked.append("pickable" if pickable else "other")
		body.input_event.connect(record)
	await ticks(2)
	port.notify_mouse_entered()
	var click := InputEventMouseButton.new()
	click.position = Vector2(100, 100)
	click.button_index = MOUSE_BUTTON_LEFT
	click.pressed = true
	port.push_input(click)
	await ticks(3)
	same("clicked", ",".join(clicked), "pickable")


func check_a_script_that_asks_as_the_viewport_does_finds_everything_2d() -> void:
	fixed(ball(1), Vector3.ZERO, {"name": "wall", "input_pickable": false})
	await ticks(1)
	same("found", hit_names(at_point(Vector3.ZERO, {"collide_with_areas": true}, 64)), "wall")


func check_bad_input_is_refused() -> void:
	await expect_error("point", func() -> void: at_point(xy(NAN, 0)))
	await expect_error("motion", func() -> void: _cast(ball(1), Vector3.ZERO, xy(INF, 0)))
	var lost := shape_query(ball(1), xy(NAN, 0))
	await expect_error("origin", func() -> void: space_state().collide_shape(lost))
	await expect_error("origin", func() -> void: space_state().get_rest_info(lost))
