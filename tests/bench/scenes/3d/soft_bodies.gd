extends "res://lib/scene_3d.gd"
## Curtains that a ball swings through, and inflated balls that are tossed on a floor. SoftBody3D nodes.

const SIDE := 32
const SPACING := 5.0
const HEIGHT := 3.0
const RADIUS := 0.5

var _curtains: Array[RID] = []
var _swings: Array[RID] = []
var _balloons: Array[RID] = []
var _homes: Array[Vector3] = []
var _furthest_hem := 0.0
var _highest_toss := 0.0


func build() -> void:
	var side := scaled(4, 2)
	add_floor(side * SPACING)
	var sheet := PlaneMesh.new()
	sheet.orientation = PlaneMesh.FACE_Z
	sheet.subdivide_width = SIDE - 2
	sheet.subdivide_depth = SIDE - 2
	var sphere := SphereMesh.new()
	sphere.radial_segments = 24
	sphere.rings = 11
	var vertices: PackedVector3Array = sheet.get_mesh_arrays()[Mesh.ARRAY_VERTEX]
	for i in side * side:
		var home := grid(i, side, SPACING)
		_homes.append(home)
		var curtain := _add_soft(sheet, home + Vector3(0, HEIGHT - 1, 0), 0.0)
		for point in vertices.size():
			if vertices[point].y > 0.99:
				PhysicsServer3D.soft_body_pin_point(curtain, point, true)
		_curtains.append(curtain)
		_balloons.append(_add_soft(sphere, home + Vector3(SPACING / 2, 1, 0), 40.0))
		var swing := make_body(PhysicsServer3D.BODY_MODE_KINEMATIC, _swing_pose(i, 0))
		attach(swing, ball(0.4))
		enter(swing)
		_swings.append(swing)


func tick(n: int) -> void:
	for i in _swings.size():
		move(_swings[i], _swing_pose(i, n))
		if (n + i * 7) % 60 == 30:
			PhysicsServer3D.soft_body_apply_central_impulse(_balloons[i], Vector3(0, 3, 0))


func check(_n: int) -> void:
	for i in _curtains.size():
		var bounds := PhysicsServer3D.soft_body_get_bounds(_curtains[i])
		at_most("curtain's length", HEIGHT - bounds.position.y, 2.2)
		_furthest_hem = maxf(_furthest_hem, bounds.end.z - _homes[i].z)
		var last := PhysicsServer3D.soft_body_get_point_global_position(_curtains[i], 0)
		for row in range(1, SIDE):
			var point := PhysicsServer3D.soft_body_get_point_global_position(_curtains[i], row * SIDE)
			at_most("edge's stretch", point.distance_to(last) * (SIDE - 1) / 2.0, 1.5)
			last = point
		bounds = PhysicsServer3D.soft_body_get_bounds(_balloons[i])
		at_least("balloon's underside", bounds.position.y, -0.06)
		at_least("balloon's height", bounds.size.y, RADIUS)
		at_most("balloon's width", bounds.size.x, 3 * RADIUS)
		_highest_toss = maxf(_highest_toss, bounds.position.y)


func check_outcome() -> void:
	at_least("furthest push of a curtain", _furthest_hem, 0.6)
	at_least("highest toss", _highest_toss, 0.2)


func _swing_pose(i: int, n: int) -> Transform3D:
	return Transform3D(Basis.IDENTITY, _homes[i] + Vector3(0, HEIGHT - 1.4, -0.15 - 0.55 * cos(n * DT * 2.5)))


func _add_soft(mesh: Mesh, origin: Vector3, pressure: float) -> RID:
	var body := SoftBody3D.new()
	body.mesh = mesh
	body.position = origin
	body.total_mass = 1.0
	body.pressure_coefficient = pressure
	add_child(body)
	return body.get_physics_rid()
