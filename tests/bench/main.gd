extends Node
## Runs one scene and prints one line of JSON. The job comes from xtask, as JSON after `--`.
##
## A tick is timed from one _physics_process call to the next, so it holds the scene's script,
## the step, state sync and signals, wherever the engine chooses to do its work.

const Scene := preload("res://lib/scene.gd")
const SETUP_TICKS := 2  # Engines put work off until their first steps.
const CHECK_EVERY := 30

var _job: Dictionary
var _scene: Scene
var _tick := 0
var _began := 0
var _tick_began := 0
var _deadline := 0
var _setup_ms := 0.0
var _tick_ms: Array[float] = []
var _cpu_ms := 0.0
var _cpu_mark := 0.0


func _ready() -> void:
	_job = JSON.parse_string(OS.get_cmdline_user_args()[0])
	if _job.has("describe"):
		var constants: Dictionary = load(_job.describe).get_script_constant_map()
		_report({"baseline": constants.get("BASELINE", ""), "baseline_engine": constants.get("BASELINE_ENGINE", "")})
	elif _job.has("growth"):
		_report(load(_job.growth).new().measure(_job.dim, _job.count, _job.rows))
	elif not _job.has("script"):
		_report({
			"engines": {"2": _registered(2), "3": _registered(3)},
			"version": Engine.get_version_info().string,
			"debug": OS.is_debug_build(),
		})


func _physics_process(_delta: float) -> void:
	var now := Time.get_ticks_usec()
	if _tick == 0:
		if not _start():
			return
	elif _tick == SETUP_TICKS:
		_setup_ms = (now - _began) / 1000.0
		_deadline = now + int(_job.time_cap * 1e6)
		_cpu_mark = _cpu_clock_ms()
	elif _tick > SETUP_TICKS:
		_tick_ms.append((now - _tick_began if _scene.clocked_usec < 0 else _scene.clocked_usec) / 1000.0)
		var complete := _tick == _scene.warmup_ticks + _scene.timed_ticks
		if complete or now > _deadline:
			_finish(complete)
			return
		if _tick % CHECK_EVERY == 0 or _tick == _scene.warmup_ticks:
			_pause_to_check()
			_deadline += Time.get_ticks_usec() - now
	_scene.clocked_usec = mini(_scene.clocked_usec, 0)
	_tick_began = Time.get_ticks_usec()
	_scene.tick(_tick)
	_tick += 1


func _start() -> bool:
	var script: GDScript = load(_job.script)
	if script == null or not script.can_instantiate():
		_report({"error": "cannot load " + _job.script})
		return false
	_scene = script.new()
	_scene.size_scale = _job.scale
	_scene.is_baseline = _job.is_baseline
	add_child(_scene)
	_began = Time.get_ticks_usec()
	_scene.build()
	return true


func _pause_to_check() -> void:
	_cpu_ms += _cpu_clock_ms() - _cpu_mark
	if _tick == _scene.warmup_ticks:
		_tick_ms.clear()
		_cpu_ms = 0.0
	if _tick % CHECK_EVERY == 0:
		_scene.check(_tick)
	_cpu_mark = _cpu_clock_ms()


func _finish(complete: bool) -> void:
	_cpu_ms += _cpu_clock_ms() - _cpu_mark
	_scene.check(_tick)
	_scene.check_last(_tick)
	if complete:
		_scene.check_outcome()
	var dim: int = _job.dim
	var server: Object = Engine.get_singleton("PhysicsServer%dD" % dim)
	var world: Object = get_viewport().get("world_%dd" % dim)
	var state: Object = world.get("direct_space_state")
	_report({
		"registered": _registered(dim),
		"setting": ProjectSettings.get_setting("physics/%dd/physics_engine" % dim),
		"is_extension": server.is_class("PhysicsServer%dDExtension" % dim),
		"state_class": state.get_class() if state else "",
		"ticks_per_second": Engine.physics_ticks_per_second / Engine.time_scale,
		"complete": complete,
		"warmed_up": _tick > _scene.warmup_ticks,
		"setup_ms": _setup_ms,
		"tick_ms": _tick_ms,
		"cpu_ms": _cpu_ms,
		"checks": _scene.checks,
	})


func _report(result: Dictionary) -> void:
	print("BENCH_RESULT ", JSON.stringify(result))
	set_physics_process(false)
	get_tree().quit()


## The engine names on offer, which Godot exposes only as the hint of the setting.
func _registered(dim: int) -> PackedStringArray:
	for property in ProjectSettings.get_property_list():
		if property.name == "physics/%dd/physics_engine" % dim:
			return (property.hint_string as String).split(",")
	return []


## Processor time used by all threads so far; zero where there is no procfs.
func _cpu_clock_ms() -> float:
	var file := FileAccess.open("/proc/self/stat", FileAccess.READ)
	if file == null:
		return 0.0
	var fields := file.get_line().rsplit(") ", true, 1)[1].split(" ")
	return (fields[11].to_int() + fields[12].to_int()) * 10.0
