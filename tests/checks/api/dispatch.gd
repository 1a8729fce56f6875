extends "res://lib/check.gd"
## What Godot shows no script: the signatures of the served virtuals, and debug contacts.
##
## This group alone runs on the library with test hooks, which holds the class ImpetusDispatch.


func check_server() -> void:
	_compare("PhysicsServer", 100)


func check_body_state() -> void:
	_compare("PhysicsDirectBodyState", 44)


func check_space_state() -> void:
	_compare("PhysicsDirectSpaceState", 2)


## The body moves beside the y axis at a denormal distance, which that mode would turn to zero.
func check_flush_to_zero_changes_no_result() -> void:
	var api := "Impetus2D" if flat else "Impetus3D"
	var body := floating(ball(0.5), xy(1e-42, 0), {"velocity": xy(0, 1)})
	await ticks(1)
	server.space_set_active(space, false)
	var start: Object = ClassDB.class_call_static(api, "space_save", space)
	var hashes := []
	for flush: bool in [false, true]:
		ClassDB.class_call_static(api, "space_restore", space, start)
		ClassDB.class_call_static("ImpetusDispatch", "set_flush_to_zero", flush)
		for tick in 10:
			ClassDB.class_call_static(api, "space_step", space, DT)
		ClassDB.class_call_static("ImpetusDispatch", "set_flush_to_zero", false)
		hashes.append(ClassDB.class_call_static(api, "space_get_hash", space))
	same("hash", hashes[1], hashes[0])
	within("that distance", position_of(body).x * 1e42, 1, 0.01)
	server.space_set_active(space, true)


## A viewport asks for contacts as it enters a tree that shows collisions, and then draws them on each tick.
func check_debug_contacts() -> void:
	var drawn := func(of_space: RID) -> Array:
		return ClassDB.class_call_static("ImpetusDispatch", "get_debug_contacts", of_space, flat)
	ground()
	for at: Vector3 in [xy(0, 0.5), xy(0, 1.5), xy(5, 0.5)]:
		rigid(ball(0.5), at)
	get_tree().debug_collisions_hint = true
	var port := SubViewport.new()
	port.own_world_3d = true
	add_child(port)
	for body in get_children().slice(0, 4):
		port.add_child(body.duplicate())
	await ticks(10)
	get_tree().debug_collisions_hint = false
	same("in a space that did not ask", drawn.call(space), [])
	var points: Array = drawn.call(port.find_world_2d().space if flat else port.find_world_3d().space).map(from_engine)
	points.sort_custom(func(a: Vector3, b: Vector3) -> bool: return a.x + a.y < b.x + b.y)
	same("points", points.size(), 3)
	for i in points.size():
		near_vector("point %d" % i, points[i], [Vector3.ZERO, xy(0, 1), xy(5, 0)][i], 0.01)


## Raw dispatch trusts these signatures, so a wrong one would read or write the wrong memory.
func _compare(stem: String, fewest: int) -> void:
	same("Impetus runs", on_impetus, true)
	var base := stem + ("2DExtension" if flat else "3DExtension")
	var served := 0
	var missing: Array[String] = []
	var mismatched: Array[String] = []
	for method in ClassDB.class_get_method_list(base, true):
		if not method.flags & METHOD_FLAG_VIRTUAL:
			continue
		var ours: PackedInt32Array = ClassDB.class_call_static("ImpetusDispatch", "get_signature", base, method.name)
		if ours.is_empty():
			missing.append(method.name)
			continue
		served += 1
		if ours != _signature(method):
			mismatched.append("%s is %s, not %s" % [method.name, ours, _signature(method)])
	at_least("served", served, fewest)
	same("missing", " ".join(missing), "")
	same("mismatched", "; ".join(mismatched), "")


func _signature(method: Dictionary) -> PackedInt32Array:
	var result: Dictionary = method["return"]
	var is_void: bool = result.type == TYPE_NIL and not result.usage & PROPERTY_USAGE_NIL_IS_VARIANT
	var types: PackedInt32Array = [-1 if is_void else result.type]
	for argument: Dictionary in method.args:
		types.append(argument.type)
	return types
