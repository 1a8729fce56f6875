extends "res://lib/scene_3d.gd"
## Towers of pillars and slabs that stand for a second, and are then knocked down by heavy balls. Server bodies.

const STOREYS := 10
const BAYS := 3
const BAY := 3.0
const STOREY := 2.3

var _start := PackedVector3Array()
var _balls: Array[RID] = []


func build() -> void:
	var towers := scaled(3)
	add_floor(100 + 10 * towers)
	var pillar := box(Vector3(0.6, 2, 0.6))
	var slab := box(Vector3(BAY - 0.02, 0.3, BAY - 0.02))
	for tower in towers:
		var foot := Vector3((tower - (towers - 1) / 2.0) * 20, 0, 0)
		for cell in BAYS * BAYS * STOREYS:
			var place := foot + grid(cell, BAYS, BAY, STOREY)
			for corner in 4:
				_add_part(pillar, place + grid(corner, 2, 2.0) + Vector3.UP, 2)
			_add_part(slab, place + Vector3(0, 2.15, 0), 4)
		_balls.append(_add_part(ball(3), foot + Vector3(0.7, 3, -12), 600))


func tick(n: int) -> void:
	if n == warmup_ticks + 1:
		for wrecker in _balls:
			launch(wrecker, Vector3(0, 0, 14))


func check(n: int) -> void:
	var now := positions()
	for i in now.size():
		at_least("lowest centre", now[i].y, 0.05)
		if n <= warmup_ticks:
			at_most("shift before the hit", now[i].distance_to(_start[i]), 0.3)
	check_contained(AABB(Vector3(-1e3, 0, -1e3), Vector3(2e3, 30, 2e3)), 60)


func check_outcome() -> void:
	var now := positions()
	var fallen := 0
	for i in now.size():
		fallen += int(now[i].y < _start[i].y - 1.5)
	at_least("share fallen", share(fallen, now.size()), 0.4)


func _add_part(shape: Shape3D, place: Vector3, mass: float) -> RID:
	var body := add_body(shape, Transform3D(Basis.IDENTITY, place))
	PhysicsServer3D.body_set_param(body, PhysicsServer3D.BODY_PARAM_MASS, mass)
	_start.append(place)
	return body
