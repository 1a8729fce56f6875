extends "res://lib/scene_2d.gd"
## Towers of pillars and slabs that stand for a second, and are then knocked down by heavy balls. Server bodies.

const STOREYS := 10
const BAYS := 5
const BAY := 120.0
const STOREY := 96.0
const PLOT := 2400.0

var _start := PackedVector2Array()
var _balls: Array[RID] = []


func build() -> void:
	var towers := scaled(12)
	add_floor(towers * PLOT + 10000)
	var pillar := box(Vector2(28, 80))
	var slab := box(Vector2(BAY - 1, 16))
	for tower in towers:
		var foot := grid(tower, towers, PLOT)
		for cell in BAYS * STOREYS:
			var place := foot + grid(cell, BAYS, BAY, STOREY)
			for side in 2:
				_add_part(pillar, place + grid(side, 2, 80) - Vector2(0, 40), 2)
			_add_part(slab, place - Vector2(0, 88), 2)
		_balls.append(_add_part(disc(110), foot - Vector2(520, 110), 300))


func tick(n: int) -> void:
	if n == warmup_ticks + 1:
		for wrecker in _balls:
			launch(wrecker, Vector2(1200, 0))


func check(n: int) -> void:
	var now := positions()
	for i in now.size():
		at_least("lowest centre", -now[i].y, 2)
		if n <= warmup_ticks:
			at_most("shift before the hit", now[i].distance_to(_start[i]), 15)
	check_contained(Rect2(-1e6, -3000, 2e6, 3000), 5000)


func check_outcome() -> void:
	var now := positions()
	var fallen := 0
	for i in now.size():
		fallen += int(now[i].y > _start[i].y + 60)
	at_least("share fallen", share(fallen, now.size()), 0.4)


func _add_part(shape: Shape2D, place: Vector2, mass: float) -> RID:
	var body := add_body(shape, Transform2D(0, place))
	PhysicsServer2D.body_set_param(body, PhysicsServer2D.BODY_PARAM_MASS, mass)
	_start.append(place)
	return body
