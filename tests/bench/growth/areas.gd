extends "res://lib/growth.gd"
## Many areas, and many things in one.

var _inside := 0


func _note(status: int, _rid: RID, _instance: int, _shape: int, _own_shape: int) -> void:
	_inside += 1 if status == server.AREA_BODY_ADDED else -1


## Not owned.
func _area(at: Variant, shape: RID, monitors := true, is_monitorable := true) -> RID:
	var area: RID = server.area_create()
	server.area_add_shape(area, shape)
	server.area_set_transform(area, at)
	server.area_set_monitorable(area, is_monitorable)
	server.area_set_space(area, space)
	if monitors:
		server.area_set_monitor_callback(area, _note)
		server.area_set_area_monitor_callback(area, _note)
	_inside = 0
	return area


## The work of flying areas along together, past one that watches their layer.
func _fly(areas: Array[RID], stride: float, seen: int) -> Callable:
	areas.map(own)
	var watcher := own(_area(in_row(0, 50.0), cube))
	server.area_set_collision_mask(watcher, 3)
	return repeat(8, func(tick: int) -> void:
		var place: Variant = pose(vector(tick * stride, 0))
		for area in areas:
			server.area_set_transform(area, place)
		server.area_set_transform(watcher, in_row(tick, 50.0))
		step()
		expect(_inside == seen))


func grow_add_areas(count: int) -> Callable:
	return func() -> void:
		several(count, func(i: int) -> RID: return own(_area(in_row(i), cube)))
		step()


func grow_free_areas_around_one_body(count: int) -> Callable:
	own(body(server.BODY_MODE_KINEMATIC, in_row(0), own(box(3.0 * count))))
	var areas := several(count, func(i: int) -> RID: return _area(in_row(i), cube))
	step()
	expect(_inside == count)
	return func() -> void:
		areas.map(server.free_rid)
		step()


func grow_fill_and_empty_one_area(count: int) -> Callable:
	own(_area(in_row(0), own(box(3.0 * count))))
	return func() -> void:
		var bodies := several(count, func(i: int) -> RID: return body(server.BODY_MODE_RIGID, in_row(i), cube))
		step()
		expect(_inside == count)
		bodies.map(server.free_rid)
		step()
		expect(_inside == 0)


func grow_add_shapes_to_an_area(count: int) -> Callable:
	var area := own(_area(in_row(0), cube))
	own(body(server.BODY_MODE_STATIC, in_row(0), own(box(3.0 * count))))
	return func() -> void:
		for i in range(1, count):
			server.area_add_shape(area, cube, in_row(i))
		step()
		expect(_inside == count)


func grow_edit_an_area_around_bodies(count: int) -> Callable:
	var area := own(_area(in_row(0), cube))
	server.area_set_param(area, server.AREA_PARAM_GRAVITY_OVERRIDE_MODE, server.AREA_SPACE_OVERRIDE_REPLACE)
	for i in count:
		server.area_add_shape(area, cube, in_row(i + 1))
		crate(in_row(i + 1))
	step()
	return func() -> void:
		for i in count:
			server.area_set_shape_disabled(area, i + 1, true)
		step()
		expect(_inside == 0)


func grow_move_areas_that_are_not_monitorable(count: int) -> Callable:
	return _fly(several(count, func(_i: int) -> RID: return _area(in_row(0), cube, true, false)), 0.1, 0)


func grow_move_areas_that_do_not_monitor(count: int) -> Callable:
	return _fly(several(count, func(_i: int) -> RID: return _area(in_row(0), cube, false)), 2.0, 0)


func grow_move_areas_on_other_layers(count: int) -> Callable:
	var areas := several(count, func(_i: int) -> RID: return _area(in_row(0), cube))
	areas.map(func(area: RID) -> void: server.area_set_collision_layer(area, 2))
	return _fly(areas, 2.0, 0)
