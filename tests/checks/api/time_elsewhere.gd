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
	await refuses("needs Impetus", null, ClassDB.class_call_static.bind(_statics, "body_is_dormant", body.get_rid()))


func check_a_history_says_so_once_and_leaves_the_space_running() -> void:
	var body := rigid(ball(0.5), Vector3.ZERO)
	var history: Node = make("ImpetusHistory")
	await expect_error("needs Impetus", add_child.bind(history))
	await refuses("needs Impetus", ERR_UNAVAILABLE, history.step.bind(DT))
	await ticks(10)
	at_most("height", position_of(body).y, -0.05)
