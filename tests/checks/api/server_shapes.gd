extends "res://lib/check.gd"
## Shared shapes, their data, and scale.


func _top(x: float) -> float:
	return hit_point(ray(xy(x, 20), xy(x, -20))).y


func check_live_edits_reach_every_user() -> void:
	var shape := ball(0.5)
	fixed(shape, xy(0, 0))
	attach(fixed(shape, xy(5, 0)), shape, xy(5, 0))
	var away := fixed(shape, xy(15, 0))
	remove_child(away)
	shape.radius = 2 * unit
	add_child(away)
	for x: float in [0, 5, 10, 15]:
		near("top at %d" % x, _top(x), 2, 1e-4)


func check_a_growing_floor_lifts_a_sleeper() -> void:
	var slab := box(10, 2)
	fixed(slab, xy(0, -1))
	var crate := rigid(box(1, 1), xy(0, 0.5))
	await seconds(2)
	same("asleep", crate.sleeping, true)
	slab.size.y = 2.4 * unit
	await seconds(2)
	near("height", position_of(crate).y, 0.7, 0.02)


func check_a_freed_shape_leaves_its_users() -> void:
	var kept := box(1, 1)
	var doomed: RID = server.call("circle_shape_create" if flat else "sphere_shape_create")
	server.shape_set_data(doomed, unit)
	var rid: RID = fixed(null, xy(0, 0)).get_rid()
	for shape: RID in [doomed, kept.get_rid(), doomed]:
		server.body_add_shape(rid, shape)
	near("top before", _top(0), 1, 1e-4)
	server.free_rid(doomed)
	same("count", server.body_get_shape_count(rid), 1)
	same("later shapes move down", server.body_get_shape(rid, 0), kept.get_rid())
	near("top after", _top(0), 0.5, 1e-4)


func check_scale_and_mirroring() -> void:
	# A ramp that rises to the right, 2 m long and 1 m high.
	var ramp := prism([xy(0, 0), xy(2, 0), xy(2, 1)])
	var x := 0.0
	for scale: Vector3 in [Vector3(1, 1, 1), Vector3(2, 3, 1), Vector3(-1, 1, 1), Vector3(-2, 0.5, 1)]:
		x += 10
		var scaled: Variant = pose(xy(x, 0)).scaled_local(Vector2(scale.x, scale.y) if flat else scale)
		var rid: RID = fixed(ramp, Vector3.ZERO).get_rid()
		server.body_set_state(rid, server.BODY_STATE_TRANSFORM, scaled)
		same("transform", server.body_get_state(rid, server.BODY_STATE_TRANSFORM), scaled)
		var hit := ray(xy(x + scale.x, 20), xy(x + scale.x, -20))
		near("body scaled by %s" % scale, hit_point(hit).y, 0.5 * scale.y, 1e-3)
		near_vector("normal", hit_normal(hit), xy(-0.5 / scale.x, 1 / scale.y).normalized(), 1e-3)
		server.body_set_state(rid, server.BODY_STATE_TRANSFORM, pose(Vector3.ZERO))
		server.body_set_shape_transform(rid, 0, scaled)
		near("shape scaled by %s" % scale, _top(x + scale.x), 0.5 * scale.y, 1e-3)


func check_a_singular_transform_is_refused() -> void:
	var rid: RID = fixed(box(1, 1), xy(0, 0)).get_rid()
	var flattened: Variant = pose(xy(0, 5)).scaled_local(to_engine(xy(1, 0)))
	await expect_error("singular", server.body_set_shape_transform.bind(rid, 0, flattened))
	near("top", _top(0), 0.5, 1e-4)


func check_data_is_kept_as_it_was_given() -> void:
	var shape: RID = server.capsule_shape_create()
	var data: Variant = [300, 50] if flat else {"height": 3, "radius": 0.5}
	var given: Variant = data.duplicate()
	server.shape_set_data(shape, data)
	data.clear()
	same("data", server.shape_get_data(shape), given)
	same("type", server.shape_get_type(shape), server.SHAPE_CAPSULE)
	server.body_add_shape(fixed(null, xy(0, 0)).get_rid(), shape)
	near("top", _top(0), 1.5, 1e-4)
	server.free_rid(shape)


func check_heights_from_an_image_3d() -> void:
	var image := Image.create_empty(3, 2, false, Image.FORMAT_RF)
	for z in 2:
		image.set_pixel(2, z, Color(4, 0, 0))
	var shape: RID = server.heightmap_shape_create()
	server.shape_set_data(shape, {"width": 3, "depth": 2, "heights": image})
	server.body_add_shape(fixed(null, xy(0, 0)).get_rid(), shape)
	near("level", _top(-0.5), 0, 1e-4)
	near("slope", _top(0.5), 2, 1e-4)
	server.free_rid(shape)


func check_shape_collide_2d() -> void:
	var circle := ball(0.5)
	var square := box(1, 1)
	var here: Transform2D = pose(xy(0, 0))
	same("apart", circle.collide(here, square, pose(xy(1.1, 0))), false)
	same("overlapping", circle.collide(here, square, pose(xy(0.9, 0))), true)
	var points: PackedVector2Array = circle.collide_and_get_contacts(here, square, pose(xy(0.9, 0)))
	same("one pair", points.size(), 2)
	near_vector("on the circle", from_engine(points[0]), xy(0.5, 0), 1e-4)
	near_vector("on the square", from_engine(points[1]), xy(0.4, 0), 1e-4)
	var far: Transform2D = pose(xy(3, 0))
	same("stops short", circle.collide_with_motion(here, to_engine(xy(1.9, 0)), square, far, Vector2.ZERO), false)
	points = circle.collide_with_motion_and_get_contacts(here, to_engine(xy(5, 0)), square, far, Vector2.ZERO)
	near_vector("first touch", from_engine(points[1]), xy(2.5, 0), 1e-3)


func check_a_disabled_shape_keeps_its_index_and_carries_nothing() -> void:
	var shelves := fixed(null, xy(0, 0))
	var upper := attach(shelves, box(4, 1), xy(0, 1.5))
	attach(shelves, box(4, 1), xy(0, -0.5))
	var crate := rigid(box(1, 1), xy(0, 2.5))
	await seconds(2)
	same("asleep", crate.sleeping, true)
	upper.disabled = true
	same("index of the shape below", ray(xy(1.5, 9), xy(1.5, -9)).get("shape"), 1)
	await seconds(2)
	near("height", position_of(crate).y, 0.5, 0.02)
	upper.disabled = false
	near("top once enabled", _top(1.5), 2, 1e-4)


func check_a_live_edit_of_a_concave_shape_moves_its_sleepers() -> void:
	var shape := level_strip(-2, 2)
	var crates: Array[Node] = []
	for x: float in [0, 10]:
		fixed(shape, xy(x, 0))
		crates.append(rigid(box(1, 1), xy(x, 0.5)))
	await seconds(2)
	var lower := strip([xy(-2, -0.5), xy(2, -0.5)])
	server.shape_set_data(shape.get_rid(), server.shape_get_data(lower.get_rid()))
	await seconds(2)
	for crate in crates:
		near("height", position_of(crate).y, 0, 0.02)


func check_a_scaled_concave_floor_carries_a_scaled_shape() -> void:
	var floor_rid: RID = fixed(strip([xy(-2, 1), xy(0, 1), xy(2, 1)]), xy(0, 0)).get_rid()
	var scale: Variant = Vector2(-3, 2) if flat else Vector3(-3, 2, 1)
	server.body_set_shape_transform(floor_rid, 0, pose(xy(0, 0)).scaled_local(scale))
	var crate := rigid(box(0.5, 0.5), xy(4, 2.6))
	server.body_set_shape_transform(crate.get_rid(), 0, pose(xy(0, 0)).scaled_local(scale))
	await seconds(2)
	near_vector("position", position_of(crate), xy(4, 2.5), 0.02)


func check_shapes_without_size_are_hollow() -> void:
	for shape: Resource in [box(0, 0), ball(0), make("ConvexPolygonShape"), make("ConcavePolygonShape")]:
		fixed(shape, xy(0, 0))
	var falling := rigid(box(1, 1), xy(0, 0.6))
	await seconds(1)
	at_most("height", position_of(falling).y, -3)
