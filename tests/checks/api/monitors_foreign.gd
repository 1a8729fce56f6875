extends "res://lib/check.gd"
## Other engines have no stats, timers or per-body sleep thresholds, and say so.


func engines() -> Array[String]:
	return [GODOT_PHYSICS, JOLT]


func check_each_is_refused() -> void:
	var impetus: Variant = Impetus2D if flat else Impetus3D
	var body := rigid(ball(0.5), Vector3.ZERO)
	await expect_error("needs Impetus", func() -> void: same("stats", impetus.space_get_stats(space), {}))
	await expect_error("needs Impetus", func() -> void: impetus.body_set_sleep_thresholds(body.get_rid(), 1.0, 1.0))
	same("monitors", Performance.get_custom_monitor_names().size(), 0)
