extends Node
## What the 2D and 3D physics drivers for the netfox addon share. Add one of those to the scene.
##
## It names nothing of netfox's at compile time, so that projects without netfox can hold it. There it does nothing.

## The members of this group get [code]_physics_rollback_tick(delta, tick)[/code] before each step.
const RIGID_BODIES := &"network_rigid_body"

## Physics steps in each network tick. It counts from when the driver enters the tree.
@export_range(1, 8, 1, "or_greater") var physics_factor := 2

## The ImpetusHistory2D or ImpetusHistory3D that steps the space, or null without netfox.
var history: Node

var _time: Node
var _rollback: Node
var _steps := 1
## The network tick that would be the history's tick 0.
var _origin := 0
## The first network tick since the clock last jumped, and the one that it should reach next.
var _earliest := 0
var _expected := -1


func _enter_tree() -> void:
	_time = get_node_or_null(^"/root/NetworkTime")
	_rollback = get_node_or_null(^"/root/NetworkRollback")
	if _time == null or _rollback == null:
		return
	if history == null:
		history = _make_history()
		add_child(history, false, INTERNAL_MODE_BACK)
	_steps = maxi(physics_factor, 1)
	_expected = -1
	history.length = (_rollback.history_limit + 1) * _steps
	# In netfox a node is spawned once, and not again in each replay.
	history.keep_spawns = true
	_time.before_tick.connect(_on_tick)
	_rollback.on_prepare_tick.connect(_prepare)
	_rollback.on_process_tick.connect(_simulate)


func _exit_tree() -> void:
	if history and is_instance_valid(_time) and is_instance_valid(_rollback):
		_time.before_tick.disconnect(_on_tick)
		_rollback.on_prepare_tick.disconnect(_prepare)
		_rollback.on_process_tick.disconnect(_simulate)


## The history's tick for a network tick, as [code]intersect_ray_at[/code] takes it.
func to_history_tick(tick: float) -> float:
	return (tick - _origin) * _steps


func _make_history() -> Node:
	return null


## Every tick also goes through netfox's rollback loop, so stepping here as well would make the world run fast.
func _on_tick(_delta: float, tick: int) -> void:
	if tick != _expected:
		_earliest = tick
		@warning_ignore("integer_division")
		_origin = tick - history.tick / _steps
	_expected = tick + 1
	if not _rollback.enabled:
		_simulate(tick)


## The loop may begin before the first tick that was simulated, or after the next one that is due.
func _prepare(tick: int) -> void:
	var goal := int(to_history_tick(maxi(tick, _earliest)))
	if goal < history.tick:
		history.rewind(goal)
	@warning_ignore("integer_division")
	for missed: int in range(_origin + history.tick / _steps, tick):
		_simulate(missed)


## It saves once netfox has restored its own state, so that the server's corrections are part of the past.
func _simulate(tick: int) -> void:
	if history.tick != to_history_tick(tick):
		return
	var delta: float = _time.ticktime / _steps
	for step: int in _steps:
		history.save()
		get_tree().call_group(RIGID_BODIES, &"_physics_rollback_tick", delta, tick)
		history.step(delta)
