extends "res://lib/check.gd"
## Compares the served virtuals with Godot's description of its extension classes.


func check_server() -> void:
	_compare("PhysicsServer", 100)


func check_body_state() -> void:
	_compare("PhysicsDirectBodyState", 44)


func check_space_state() -> void:
	_compare("PhysicsDirectSpaceState", 2)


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
