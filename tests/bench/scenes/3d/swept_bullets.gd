extends "res://lib/scene_3d.gd"
## Thousands of small elastic balls with continuous collision ricochet in rooms with thin walls. Server bodies.
## As a game's bullets do, they pass through each other.

const RADIUS := 0.05
const WALL := 0.04
const ROOM := 6.0
## How far a bullet's centre can get from the middle of its room.
const REACH := (ROOM - WALL) / 2 - RADIUS

var _homes := PackedVector3Array()
var _speeds := PackedFloat32Array()
## At the last check.
var _places := PackedVector3Array()
var _velocities := PackedVector3Array()
var _checked_at := 0


func build() -> void:
	var side := scaled(5, 3)
	var slab := box(Vector3(side * ROOM + WALL, side * ROOM + WALL, WALL))
	for facing: Basis in [Basis.IDENTITY, Basis(Vector3.UP, PI / 2), Basis(Vector3.RIGHT, PI / 2)]:
		for i in side + 1:
			_make_elastic(add_static(slab, Transform3D(facing, facing.z * (i - side / 2.0) * ROOM)))
	var shape := ball(RADIUS)
	for i in scaled(5000):
		_homes.append(grid(i % (side * side * side), side, ROOM, ROOM) + Vector3.DOWN * (side - 1) * ROOM / 2)
		_speeds.append(rng.randf_range(40, 80))
		var bullet := add_body(shape, Transform3D(Basis.IDENTITY, _homes[i] + _within_cube() * 0.9 * REACH))
		_make_elastic(bullet)
		PhysicsServer3D.body_set_collision_layer(bullet, 2)
		PhysicsServer3D.body_set_enable_continuous_collision_detection(bullet, true)
		PhysicsServer3D.body_set_param(bullet, PhysicsServer3D.BODY_PARAM_GRAVITY_SCALE, 0.0)
		PhysicsServer3D.body_set_param(
			bullet, PhysicsServer3D.BODY_PARAM_LINEAR_DAMP_MODE, PhysicsServer3D.BODY_DAMP_MODE_REPLACE
		)
		launch(bullet, _within_cube().normalized() * _speeds[i])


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
		escaped += int(not AABB(-Vector3.ONE * ROOM / 2, Vector3.ONE * ROOM).has_point(places[i]))
		if seconds > 0 and not _places.is_empty():
			var line := _places[i] + _velocities[i] * seconds
			var expected := Vector3(_folded(line.x), _folded(line.y), _folded(line.z))
			distance_error += expected.distance_to(places[i]) / (_speeds[i] * seconds)
		_velocities[i] = PhysicsServer3D.body_get_state(bodies[i], PhysicsServer3D.BODY_STATE_LINEAR_VELOCITY)
		speed_error += absf(_velocities[i].length() / _speeds[i] - 1)
	at_most("escaped bullets", escaped, 0)
	at_most("mean speed error", speed_error / bodies.size(), 0.02)
	at_most("mean distance error", distance_error / bodies.size(), 0.01)
	_places = places
	_checked_at = n


func _folded(along: float) -> float:
	return pingpong(along + REACH, 2 * REACH) - REACH


func _within_cube() -> Vector3:
	return Vector3(rng.randf_range(-1, 1), rng.randf_range(-1, 1), rng.randf_range(-1, 1))


func _make_elastic(body: RID) -> void:
	PhysicsServer3D.body_set_param(body, PhysicsServer3D.BODY_PARAM_BOUNCE, 1.0)
	PhysicsServer3D.body_set_param(body, PhysicsServer3D.BODY_PARAM_FRICTION, 0.0)
