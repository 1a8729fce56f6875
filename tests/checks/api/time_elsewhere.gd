extends "res://api/time/rig.gd"
## Other engines get an error, never an approximation.


func engines() -> Array[String]:
	return [GODOT_PHYSICS, JOLT]


func check_each_function_says_that_it_needs_impetus() -> void:
	var body := rigid(ball(0.5), Vector3.ZERO)
	await refuses("needs Impetus", ERR_UNAVAILABLE, step)
	await refuses("needs Impetus", null, save)
	await refuses("needs Impetus", ERR_UNAVAILABLE, restore.bind(null))
	await refuses("needs Impetus", 0, state_hash)
	await refuses("needs Impetus", [], predict.bind(body, Vector3.ZERO, Vector3.ZERO, 10))
