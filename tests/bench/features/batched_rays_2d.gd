extends "res://lib/scene_2d.gd"
## Ten thousand rays a tick among static obstacles, in one call or one by one.

const BASELINE := "intersect_ray in a GDScript loop"
const BASELINE_ENGINE := "GodotPhysics"
const CELL := 100.0

var _from := PackedVector2Array()
var _to := PackedVector2Array()
var _positions := PackedVector2Array()
var _query := PhysicsRayQueryParameters2D.new()

@onready var _world := get_viewport().find_world_2d()


func build() -> void:
	warmup_ticks = 10
	timed_ticks = 60
	var side := maxi(4, scaled(40, 2))
	for i in side * side:
		add_static(mixed[i % 3], tumbled(grid(i, side, CELL, CELL)))
	for i in scaled(10000):
		# Rays start between the obstacles.
		_from.append(grid(rng.randi() % (side * side), side, CELL, CELL) + Vector2(0.5, 0.5) * CELL)
		_to.append(_from[i] + Vector2.from_angle(rng.randf() * TAU) * CELL * 8)
	_positions.resize(_from.size())


func tick(n: int) -> void:
	if n > 0:
		time_only(_cast_one_by_one if is_baseline else _cast_in_one_call)


func check_last(_n: int) -> void:
	var timed := _positions.duplicate()
	_cast_one_by_one()
	var wrong := 0
	var hits := 0
	for i in timed.size():
		wrong += int(timed[i] != _positions[i])
		hits += int(timed[i] != _to[i])
	at_most("rays that differ from single ones", wrong, 0)
	at_least("share of rays that hit", share(hits, timed.size()), 0.5)


func _cast_in_one_call() -> void:
	_positions = Impetus2D.space_intersect_rays(_world.space, _from, _to).position


func _cast_one_by_one() -> void:
	var state := _world.direct_space_state
	for i in _from.size():
		_query.from = _from[i]
		_query.to = _to[i]
		_positions[i] = state.intersect_ray(_query).get("position", _to[i])
