extends "res://lib/check.gd"
## Figures about a space, and per-body sleep thresholds.

const PHASES: Array[String] = ["broad_phase", "narrow_phase", "plan", "solve", "move", "events", "areas", "islands"]

var _impetus: Variant:
	get:
		return Impetus2D if flat else Impetus3D


## A stack of two and a lone ball, all on the ground.
func _build(options := {}) -> void:
	ground()
	rigid(ball(0.5), xy(0, 0.5), options)
	rigid(ball(0.5), xy(0, 1.5), options)
	rigid(ball(0.5), xy(5, 0.5), options)


func check_stats() -> void:
	_build()
	await ticks(10)
	var stats: Dictionary = _impetus.space_get_stats(space)
	var counts := {"bodies": 4, "awake_bodies": 3, "pairs": 3, "manifolds": 3, "islands": 2}
	for key: String in counts:
		same(key, stats[key], counts[key])
	var total := 0.0
	for phase in PHASES:
		at_least(phase, stats[phase + "_usec"], 0)
	for key: String in stats:
		total += stats[key] if key.ends_with("_usec") and key != "step_usec" else 0.0
	at_least("a step takes time", stats.step_usec, 0.1)
	within("the phases add up to it", total, stats.step_usec, 1e-6)
	await expect_error("space", func() -> void: same("a bad space", _impetus.space_get_stats(RID()), {}))


func check_custom_monitors() -> void:
	_build()
	await ticks(10)
	var stats: Dictionary = _impetus.space_get_stats(space)
	for timer: String in PHASES + ["step"]:
		var id := "Impetus %s/%s (ms)" % ["2D" if flat else "3D", timer.capitalize()]
		# Other spaces are empty, but their steps take some time too.
		at_least(id, Performance.get_custom_monitor(id), stats[timer + "_usec"] / 1000 - 1e-9)
	same("the other dimension", Performance.has_custom_monitor("Impetus %s/Step (ms)" % ("3D" if flat else "2D")), false)


func check_performance_monitors() -> void:
	var first := Performance.PHYSICS_2D_ACTIVE_OBJECTS if flat else Performance.PHYSICS_3D_ACTIVE_OBJECTS
	var read := func() -> Array: return range(first, first + 3).map(Performance.get_monitor)
	_build()
	await ticks(10)
	same("active objects, pairs and islands", read.call(), [3.0, 3.0, 2.0])
	await seconds(1.5)
	same("asleep", read.call(), [0.0, 3.0, 0.0])


func check_the_library_holds_no_test_hooks() -> void:
	same("ImpetusDispatch exists", ClassDB.class_exists("ImpetusDispatch"), false)


func check_sleep_thresholds() -> void:
	var drifting := func(y: float, speed: float, spin: float) -> Node:
		return rigid(ball(0.5), xy(0, y), {"gravity_scale": 0.0, "velocity": xy(speed, 0), "spin": spin})
	var usual: Node = drifting.call(0, 0.5, 0)
	var lax: Node = drifting.call(3, 0.5, 0.5)
	var spinning: Node = drifting.call(6, 0.5, 1.5)
	var strict: Node = drifting.call(9, 0.01, 0)
	for body: Node in [lax, spinning]:
		_impetus.body_set_sleep_thresholds(body.get_rid(), unit, 1.0)
	_impetus.body_set_sleep_thresholds(strict.get_rid(), 0.005 * unit, 1.0)
	await expect_error("threshold", func() -> void: _impetus.body_set_sleep_thresholds(lax.get_rid(), -1.0, 1.0))
	await expect_error("body", func() -> void: _impetus.body_set_sleep_thresholds(RID(), 1.0, 1.0))
	await seconds(1)
	same("sleeping", [usual.sleeping, lax.sleeping, spinning.sleeping, strict.sleeping], [false, true, false, false])
