extends "res://lib/growth.gd"
## Many shapes on one body.


func _ship(count: int, mode: int = server.BODY_MODE_RIGID) -> RID:
	var ship := own(body(mode, in_row(0)))
	for i in count:
		server.body_add_shape(ship, cube, in_row(i))
	expect(count == 0 or is_hit(count - 1))
	return ship


## One shape for each slot, none of them owned.
func _distinct_shapes(count: int) -> Array[RID]:
	var ship := _ship(0)
	var shapes := several(count, func(_i: int) -> RID: return box())
	for i in count:
		server.body_add_shape(ship, shapes[i], in_row(i))
	return shapes


func grow_add_shapes(count: int) -> Callable:
	return _ship.bind(count)


func grow_add_shapes_outside_a_space(count: int) -> Callable:
	var ship := own(server.body_create())
	return repeat(count, func(i: int) -> void: server.body_add_shape(ship, cube, in_row(i)))


func grow_add_a_shape_then_cast(count: int) -> Callable:
	var ship := _ship(0)
	return repeat(count, func(i: int) -> void:
		server.body_add_shape(ship, cube, in_row(i))
		expect(is_hit(i)))


func grow_move_a_tile_then_cast(count: int) -> Callable:
	var tiles := _ship(count, server.BODY_MODE_STATIC)
	return repeat(count, func(i: int) -> void:
		server.body_set_shape_transform(tiles, i, in_row(i, -3.0))
		expect(not is_hit(i)))


func grow_disable_a_tile_then_cast(count: int) -> Callable:
	var tiles := _ship(count, server.BODY_MODE_STATIC)
	return repeat(count, func(i: int) -> void:
		server.body_set_shape_disabled(tiles, i, true)
		expect(not is_hit(i)))


func grow_replace_a_shape_then_step(count: int) -> Callable:
	var ship := _ship(count)
	var other := own(box(0.5))
	return repeat(count, func(i: int) -> void:
		server.body_set_shape(ship, i, other)
		step())


func grow_resize_shapes(count: int) -> Callable:
	var shapes := _distinct_shapes(count)
	shapes.map(own)
	return repeat(count, func(i: int) -> void: server.shape_set_data(shapes[i], vector(0.2, 0.2, 0.2).abs()))


func grow_remove_the_first_shape_then_cast(count: int) -> Callable:
	var ship := _ship(count)
	return repeat(count, func(i: int) -> void:
		server.body_remove_shape(ship, 0)
		expect(not is_hit(i)))


func grow_remove_the_last_shape(count: int) -> Callable:
	var ship := _ship(count)
	return repeat(count, func(i: int) -> void: server.body_remove_shape(ship, count - 1 - i))


func grow_remove_any_shape(count: int) -> Callable:
	var ship := _ship(count)
	return repeat(count, func(i: int) -> void: server.body_remove_shape(ship, rng.randi() % (count - i)))


func grow_clear_shapes(count: int) -> Callable:
	var ships := several(8, func(_i: int) -> RID: return _ship(count))
	return repeat(8, func(i: int) -> void: server.body_clear_shapes(ships[i]))


func grow_free_shapes(count: int) -> Callable:
	var shapes := _distinct_shapes(count)
	return repeat(count, func(i: int) -> void: server.free_rid(shapes[i]))


func grow_rest_a_body_of_many_shapes(count: int) -> Callable:
	floor_under(count)
	_ship(count)
	return step.bind(3)


func grow_edit_tiles_under_bodies(count: int) -> Callable:
	var tiles := _ship(count, server.BODY_MODE_STATIC)
	for i in count:
		crate(in_row(i, 1.0))
	step()
	return repeat(count, func(i: int) -> void: server.body_set_shape_disabled(tiles, i, true))
