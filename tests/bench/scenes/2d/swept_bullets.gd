extends "res://lib/scene_2d.gd"
## Thousands of small elastic balls with continuous collision ricochet in rooms with thin walls. Server bodies.
## As a game's bullets do, they pass through each other.

const RADIUS := 5.0
const WALL := 4.0
const ROOM := 600.0
## How far a bullet's centre can get from the middle of its room.
const REACH := (ROOM - WALL) / 2 - RADIUS

var _homes := PackedVector2Array()
var _speeds := PackedFloat32Array()
## At the last check.
var _places := PackedVector2Array()
var _velocities := PackedVector2Array()
var _checked_at := 0


func build() -> void:
	var side := scaled(11, 2)
	var slab := box(Vector2(side * ROOM + WALL, WALL))
	for angle: float in [0.0, PI / 2]:
		for i in side + 1:
			_make_elastic(add_static(slab, at(0, (i - side / 2.0) * ROOM).rotated(angle)))
	var shape := disc(RADIUS)
	for i in scaled(5000):
		_homes.append(grid(i % (side * side), side, ROOM, ROOM) + Vector2.DOWN * (side - 1) * ROOM / 2)
		_speeds.append(rng.randf_range(4000, 8000))
		var bullet := add_body(shape, Transform2D(0, _homes[i] + _within_square() * 0.9 * REACH))
		_make_elastic(bullet)
		PhysicsServer2D.body_set_collision_layer(bullet, 2)
		PhysicsServer2D.body_set_continuous_collision_detection_mode(bullet, PhysicsServer2D.CCD_MODE_CAST_SHAPE)
		PhysicsServer2D.body_set_param(bullet, PhysicsServer2D.BODY_PARAM_GRAVITY_SCALE, 0.0)
		PhysicsServer2D.body_set_param(
			bullet, PhysicsServer2D.BODY_PARAM_LINEAR_DAMP_MODE, PhysicsServer2D.BODY_DAMP_MODE_REPLACE
		)
		launch(bullet, _within_square().normalized() * _speeds[i])


## Between mirrors, a path is a straight line that is folded back into the room.
func check(n: int) -> void:
	var places := positions()
	var seconds := (n - _checked_at) * DT
	var escaped := 0
	var speed_error := 0.0
	var distance_error := 0.0
	_velocities.resize(bodies.size())
	for i in bodies.size():
		places[i] -= _homes[i]
		escaped += int(not Rect2(-Vector2.ONE * ROOM / 2, Vector2.ONE * ROOM).has_point(places[i]))
		if seconds > 0 and not _places.is_empty():
			var line := _places[i] + _velocities[i] * seconds
			var expected := Vector2(_folded(line.x), _folded(line.y))
			distance_error += expected.distance_to(places[i]) / (_speeds[i] * seconds)
		_velocities[i] = PhysicsServer2D.body_get_state(bodies[i], PhysicsServer2D.BODY_STATE_LINEAR_VELOCITY)
		speed_error += absf(_velocities[i].length() / _speeds[i] - 1)
	at_most("escaped bullets", escaped, 0)
	at_most("mean speed error", speed_error / bodies.size(), 0.02)
	at_most("mean distance error", distance_error / bodies.size(), 0.01)
	_places = places
	_checked_at = n


func _folded(along: float) -> float:
	return pingpong(along + REACH, 2 * REACH) - REACH


func _within_square() -> Vector2:
	return Vector2(rng.randf_range(-1, 1), rng.randf_range(-1, 1))


func _make_elastic(body: RID) -> void:
	PhysicsServer2D.body_set_param(body, PhysicsServer2D.BODY_PARAM_BOUNCE, 1.0)
	PhysicsServer2D.body_set_param(body, PhysicsServer2D.BODY_PARAM_FRICTION, 0.0)
