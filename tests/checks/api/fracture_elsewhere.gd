extends "res://api/support/fractures.gd"
## ImpetusFracture on the other engines.


func engines() -> Array[String]:
	return [GODOT_PHYSICS, JOLT]


func check_it_logs_one_error_and_stays_whole() -> void:
	var use := func() -> void:
		var fracture := wall(0.2)
		await ticks(2)
		fracture.shatter()
		same("broken", fracture.is_broken(), false)
	await expect_error("needs Impetus", use)
