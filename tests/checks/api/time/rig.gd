extends "res://lib/check.gd"
## What the groups that control time share.

## Impetus2D or Impetus3D, whose static functions are called by name.
var _statics: StringName:
	get:
		return &"Impetus2D" if flat else &"Impetus3D"


func stop_time() -> void:
	server.space_set_active(space, false)


func step(count := 1, delta := DT) -> Error:
	var result := OK
	for i in count:
		result = ClassDB.class_call_static(_statics, "space_step", space, delta)
	return result


func save() -> ImpetusSnapshot:
	return ClassDB.class_call_static(_statics, "space_save", space)


func restore(snapshot: ImpetusSnapshot, strict := true) -> Error:
	return ClassDB.class_call_static(_statics, "space_restore", space, snapshot, strict)


func state_hash() -> int:
	return ClassDB.class_call_static(_statics, "space_get_hash", space)


func predict(body: Node, from: Vector3, velocity: Vector3, steps: int) -> Array:
	var arguments := [_statics, "body_predict_path", body.get_rid(), pose(from), to_engine(velocity), steps]
	return Array(ClassDB.class_call_static.callv(arguments)).map(from_engine)


## Holds if [param action] logs one error with [param fragment], and returns [param result].
func refuses(fragment: String, result: Variant, action: Callable) -> void:
	var results := []
	await expect_error(fragment, func() -> void: results.append(action.call()))
	same("result with '%s'" % fragment, str(results[0] if results[0] else null), str(result if result else null))
