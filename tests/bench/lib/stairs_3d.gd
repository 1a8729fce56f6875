extends "res://lib/scene_3d.gd"
## 200 capsules walk over a ridge and back. Movers take its stairs. For the baseline, which would stick at the first
## stair, a ramp is laid over them, as games do.

const SPEED := 4.0
const STAIR := Vector2(0.3, 0.18)
const STAIRS := 12
const TURN_PERIOD := 130

var _walkers: Array[CharacterBody3D] = []
var _movers: Array[ImpetusMover3D] = []
var _highest := PackedFloat32Array()


func build() -> void:
	var count := scaled(200)
	add_node(StaticBody3D.new(), box(Vector3(40, 2, count + 4)), at(0, -1, count / 2.0))
	var half := STAIR.x * STAIRS
	for step in STAIRS:
		var size := Vector3(2.0 * (half - STAIR.x * step), STAIR.y, count + 4)
		add_node(StaticBody3D.new(), box(size), at(0, STAIR.y * (step + 0.5), count / 2.0))
	if is_baseline:
		var ramp := ConvexPolygonShape3D.new()
		var points := PackedVector3Array()
		for corner: Vector2 in [Vector2(-1, -1), Vector2(-1, 1), Vector2(1, -1), Vector2(1, 1)]:
			points.append(Vector3(corner.x * (half + STAIR.x), 0.01, corner.y * (count / 2.0 + 2)))
			points.append(Vector3(corner.x * STAIR.x, STAIR.y * STAIRS + 0.01, corner.y * (count / 2.0 + 2)))
		ramp.points = points
		add_node(StaticBody3D.new(), ramp, at(0, 0, count / 2.0))
	var shape := capsule(0.4, 1.8)
	for i in count:
		_walkers.append(CharacterBody3D.new())
		if not is_baseline:
			_movers.append(ImpetusMover3D.new())
			_walkers[i].add_child(_movers[i])
		add_node(_walkers[i], shape, at(-half - rng.randf_range(0.8, 1.0), 0.901, i))
	_highest.resize(count)


func tick(n: int) -> void:
	var speed := SPEED if n % (2 * TURN_PERIOD) < TURN_PERIOD else -SPEED
	for i in _walkers.size():
		var walker := _walkers[i]
		walker.velocity = Vector3(speed, walker.velocity.y - 9.8 * DT, 0)
		if is_baseline:
			walker.move_and_slide()
		else:
			_movers[i].move()


func check(n: int) -> void:
	var grounded := 0
	for i in _walkers.size():
		grounded += int(_walkers[i].is_on_floor())
		_highest[i] = maxf(_highest[i], _walkers[i].position.y - 0.9)
	if n >= warmup_ticks:
		at_least("share on the floor", share(grounded, _walkers.size()), 0.9 if is_baseline else 1.0)


func check_outcome() -> void:
	for height in _highest:
		at_least("height reached", height, 0.75 * STAIR.y * STAIRS)
