extends "res://lib/rig.gd"
## The base of a group of checks. Each `check_*` method is one check and gets a fresh world;
## a name ending in `_2d` or `_3d` runs in that dimension only.
##
## A check passes if it records at least one measure and all of them hold. NaN never holds.

const IMPETUS := "Impetus"
## GodotPhysics2D or GodotPhysics3D.
const GODOT_PHYSICS := "GodotPhysics"
## Left out in 2D.
const JOLT := "Jolt Physics"
const ALL_ENGINES: Array[String] = [IMPETUS, GODOT_PHYSICS, JOLT]

var measures: Array[Dictionary] = []
## The engine that runs this check: one of [constant ALL_ENGINES], or another addon's name.
var engine_name: String:
	get:
		var chosen: String = ProjectSettings.get_setting("physics/%dd/physics_engine" % (2 if flat else 3))
		return GODOT_PHYSICS if chosen.begins_with(GODOT_PHYSICS) else chosen
var on_impetus: bool:
	get:
		return server.is_class("ImpetusPhysicsServer2D" if flat else "ImpetusPhysicsServer3D")


## The engines that a group in `api/` runs on, always with the Impetus addon loaded.
func engines() -> Array[String]:
	return [IMPETUS]


## Project settings for the group, by full path. An autoload is `"autoload/Name": "*res://path"`.
func settings() -> Dictionary:
	return {}


## Whether each check of the group needs a process of its own.
func runs_alone() -> bool:
	return false


func before() -> void:
	pass


func after() -> void:
	pass


func near(what: String, measured: float, expected: float, tolerance: float) -> void:
	var holds := absf(measured - expected) <= tolerance
	_record(what, holds, _show(measured), "%s +-%s" % [_show(expected), _show(tolerance)])


## Like [method near], with a tolerance that is a [param share] of the expected value.
func within(what: String, measured: float, expected: float, share: float) -> void:
	near(what, measured, expected, absf(expected) * share)


func near_vector(what: String, measured: Vector3, expected: Vector3, tolerance: float) -> void:
	var holds := measured.distance_to(expected) <= tolerance
	_record(what, holds, _show_vector(measured), "%s +-%s" % [_show_vector(expected), _show(tolerance)])


func at_most(what: String, measured: float, limit: float) -> void:
	_record(what, measured <= limit, _show(measured), "<= " + _show(limit))


func at_least(what: String, measured: float, limit: float) -> void:
	_record(what, measured >= limit, _show(measured), ">= " + _show(limit))


func between(what: String, measured: float, low: float, high: float) -> void:
	var holds := measured >= low and measured <= high
	_record(what, holds, _show(measured), "%s..%s" % [_show(low), _show(high)])


func same(what: String, measured: Variant, expected: Variant) -> void:
	var holds: bool = typeof(measured) == typeof(expected) and measured == expected
	_record(what, holds, _show_value(measured), _show_value(expected))


## Compares the list from [method watch_overlaps] with events separated by spaces.
func same_events(what: String, events: Array[String], expected: String) -> void:
	same(what, " ".join(events), expected)


## Awaits [param action] and returns what was logged meanwhile, each message beginning with "ERROR: " or
## "WARNING: ". In an API test, any message outside such a call is a failure.
func errors_during(action: Callable) -> Array[String]:
	# Loaded late because Logger came with Godot 4.5, and the other checks also run on 4.4.
	var error_log: Object = load("res://lib/error_log.gd").new()
	print('@@{"event":"expecting","errors":true}')
	OS.call("add_logger", error_log)
	await action.call()
	OS.call("remove_logger", error_log)
	print('@@{"event":"expecting","errors":false}')
	return error_log.messages


## Holds if [param action] logs [param count] errors, all containing [param fragment], and nothing else.
func expect_error(fragment: String, action: Callable, count := 1) -> void:
	_record_messages("ERROR", fragment, count, await errors_during(action))


func expect_warning(fragment: String, action: Callable, count := 1) -> void:
	_record_messages("WARNING", fragment, count, await errors_during(action))


## The larger value; unlike maxf, it keeps a NaN.
func peak(so_far: float, value: float) -> float:
	return so_far if is_nan(so_far) or so_far >= value else value


func _record(what: String, holds: bool, measured: String, expected: String) -> void:
	measures.append({"what": what, "holds": holds, "measured": measured, "expected": expected})


func _record_messages(kind: String, fragment: String, count: int, messages: Array[String]) -> void:
	var fits := func(message: String) -> bool: return message.begins_with(kind) and fragment in message
	var holds := messages.size() == count and messages.all(fits)
	_record("logged", holds, str(messages), '%d %s with "%s"' % [count, kind, fragment])


func _show(value: float) -> String:
	var text := String.num(value, 4 if absf(value) < 10 else 2).trim_suffix(".0")
	return "0" if text == "-0" else text


## Objects are named, since var_to_str would list all their properties.
func _show_value(value: Variant) -> String:
	if value is Array:
		return "[%s]" % ", ".join(value.map(_show_value))
	return str(value) if value is Object else var_to_str(value)


func _show_vector(value: Vector3) -> String:
	var parts: PackedStringArray = [_show(value.x), _show(value.y)]
	if not flat:
		parts.append(_show(value.z))
	return "(%s)" % ", ".join(parts)


## In metres, among [param bodies] that all have [param shape].
func deepest_overlap_of(bodies: Array[Node], shape: Resource) -> float:
	var deepest := 0.0
	for body in bodies:
		var query := shape_query(shape, Vector3.ZERO)
		query.transform = body.global_transform
		query.exclude = [body.get_rid()]
		var points: Array = space_state().collide_shape(query, 32)
		for i in range(0, points.size(), 2):
			deepest = peak(deepest, points[i].distance_to(points[i + 1]) / unit)
	return deepest
