extends "res://lib/scene_3d.gd"
## Bodies of three or four shapes each, stirred by a paddle. Server bodies.

var _paddle: RID
var _spin := 0.0
var _room: AABB


func build() -> void:
	var side := maxi(4, scaled(12, 2))
	var half := side * 1.8 / 2
	add_floor(half)
	_room = add_walls(half, 14)
	_paddle = make_body(PhysicsServer3D.BODY_MODE_KINEMATIC, at(0, 0.4, 0))
	attach(_paddle, box(Vector3(2 * half - 3.6, 0.8, 0.4)))
	enter(_paddle)
	_spin = 3.0 / half
	var limbs: Array[Shape3D] = [box(Vector3(0.25, 0.7, 0.25)), capsule(0.15, 0.7), rock(0.3)]
	for i in side * side * 4:
		var body := add_body(mixed[rng.randi() % mixed.size()], tumbled(grid(i, side, 1.8, 1.8) + Vector3(0, 1.8, 0)))
		for limb in rng.randi_range(2, 3):
			attach(body, limbs[rng.randi() % limbs.size()], tumbled(Vector3.ZERO).translated_local(Vector3(0, 0.45, 0)))


func tick(n: int) -> void:
	move(_paddle, at(0, 0.4, 0).rotated(Vector3.UP, _spin * DT * n))


func check(n: int) -> void:
	check_contained(_room, 20)
	check_moving(n, 0.15)


func check_last(_n: int) -> void:
	check_solid()
