extends "res://lib/growth.gd"
## Many joints, in a chain or on one body.


## Not owned. With a [param hub], each body is pinned to that and not to the one before it.
func _pins(bodies: Array[RID], hub := RID()) -> Array[RID]:
	return several(bodies.size() - 1, func(i: int) -> RID:
		var joint: RID = server.joint_create()
		var first := hub if hub.is_valid() else bodies[i]
		if flat:
			server.joint_make_pin(joint, in_row(i + 1).origin, first, bodies[i + 1])
		else:
			var on_first: Vector3 = in_row(i + 1 if hub.is_valid() else 1).origin
			server.joint_make_pin(joint, first, on_first, bodies[i + 1], Vector3.ZERO)
		server.joint_disable_collisions_between_bodies(joint, true)
		return joint)


func _links(count: int) -> Array[RID]:
	return several(count, func(i: int) -> RID: return crate(in_row(i)))


func _hub() -> RID:
	return own(body(server.BODY_MODE_STATIC, in_row(0), cube))


func _then_step(work: Callable) -> Callable:
	return func() -> void:
		work.call()
		step()


func grow_make_a_chain(count: int) -> Callable:
	var links := _links(count)
	return _then_step(func() -> void: _pins(links).map(own))


func grow_edit_a_chain(count: int) -> Callable:
	var pins := _pins(_links(count))
	pins.map(own)
	step()
	return _then_step(repeat(count - 1, func(i: int) -> void: server.pin_joint_set_param(pins[i], 0, 0.5)))


func grow_free_a_chain(count: int) -> Callable:
	var pins := _pins(_links(count))
	step()
	return _then_step(func() -> void: pins.map(server.free_rid))


func grow_pin_bodies_to_one(count: int) -> Callable:
	var links := _links(count)
	return _then_step(func() -> void: _pins(links, _hub()).map(own))


func grow_free_the_pins_of_one(count: int) -> Callable:
	var pins := _pins(_links(count), _hub())
	step()
	return _then_step(func() -> void: pins.map(server.free_rid))


func grow_take_out_bodies_pinned_to_one(count: int) -> Callable:
	var links := _links(count)
	_pins(links, _hub()).map(own)
	step()
	return _then_step(repeat(count, func(i: int) -> void: server.body_set_space(links[i], RID())))
