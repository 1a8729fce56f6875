extends "res://lib/scene.gd"
## Building blocks and checks for 3D scenes. Lengths are metres.

## Every mixed shape holds a ball of radius CORE and fits, however turned, in a cube of side PITCH.
const CORE := 0.35
const PITCH := 1.25

## The dynamic bodies that the checks look at. A scene fills one of the two.
var bodies: Array[RID] = []
var nodes: Array[RigidBody3D] = []
var mixed: Array[Shape3D] = [ball(0.4), box(Vector3.ONE * 0.7), capsule(0.35, 1.1), rock(0.5), cylinder(0.35, 0.7)]

var _shapes: Dictionary[Shape3D, bool] = {}  # Keeps shapes alive while the server uses them.
var _owned: Array[RID] = []
var _pivots: Array[Array] = []
var _earlier := PackedVector3Array()
var _earlier_tick := 0

@onready var space := get_viewport().world_3d.space


func _exit_tree() -> void:
	_owned.reverse()
	for rid in _owned:
		PhysicsServer3D.free_rid(rid)


#region Shapes
func ball(radius: float) -> Shape3D:
	var shape := SphereShape3D.new()
	shape.radius = radius
	return shape


func box(size: Vector3) -> Shape3D:
	var shape := BoxShape3D.new()
	shape.size = size
	return shape


func capsule(radius: float, height: float) -> Shape3D:
	var shape := CapsuleShape3D.new()
	shape.radius = radius
	shape.height = height
	return shape


func cylinder(radius: float, height: float) -> Shape3D:
	var shape := CylinderShape3D.new()
	shape.radius = radius
	shape.height = height
	return shape


## A hull of 16 points spread over a sphere.
func rock(radius: float) -> Shape3D:
	var points := PackedVector3Array()
	for i in 16:
		var y := 1.0 - (i + 0.5) / 8.0
		points.append(Vector3(sqrt(1.0 - y * y), y, 0).rotated(Vector3.UP, i * 2.4) * radius)
	var shape := ConvexPolygonShape3D.new()
	shape.points = points
	return shape


## The height of the rolling ground that hills_mesh() and hills_map() sample every metre.
func hills(x: float, z: float) -> float:
	return 0.9 * sin(x * 0.31) * cos(z * 0.27) + 0.2 * sin(x * 0.7 + z * 0.6)


func hills_mesh(half: int) -> ConcavePolygonShape3D:
	var faces := PackedVector3Array()
	for z in range(-half, half):
		for x in range(-half, half):
			for corner: Vector2i in [
				Vector2i(0, 0), Vector2i(1, 0), Vector2i(0, 1), Vector2i(1, 0), Vector2i(1, 1), Vector2i(0, 1)
			]:
				faces.append(Vector3(x + corner.x, hills(x + corner.x, z + corner.y), z + corner.y))
	var shape := ConcavePolygonShape3D.new()
	shape.set_faces(faces)
	return shape


func hills_map(half: int) -> HeightMapShape3D:
	var heights := PackedFloat32Array()
	for z in range(-half, half + 1):
		for x in range(-half, half + 1):
			heights.append(hills(x, z))
	var shape := HeightMapShape3D.new()
	shape.map_width = 2 * half + 1
	shape.map_depth = 2 * half + 1
	shape.map_data = heights
	return shape
#endregion


#region Placing
func at(x: float, y: float, z: float) -> Transform3D:
	return Transform3D(Basis.IDENTITY, Vector3(x, y, z))


func tumbled(origin: Vector3) -> Transform3D:
	return Transform3D(Basis.from_euler(Vector3(rng.randf(), rng.randf(), rng.randf()) * TAU), origin)


## Place `i` of a grid centred on the origin, `side` places square, filled a layer at a time.
func grid(i: int, side: int, pitch: float, layer_height := 0.0) -> Vector3:
	var middle := (side - 1) / 2.0
	return Vector3((i % side - middle) * pitch, i / (side * side) * layer_height, (i / side % side - middle) * pitch)


## A server body with no shapes yet. Add them, then call enter().
func make_body(mode: PhysicsServer3D.BodyMode, where: Transform3D) -> RID:
	var body := PhysicsServer3D.body_create()
	PhysicsServer3D.body_set_mode(body, mode)
	move(body, where)
	_owned.append(body)
	return body


func attach(body: RID, shape: Shape3D, where := Transform3D.IDENTITY) -> void:
	_shapes[shape] = true
	PhysicsServer3D.body_add_shape(body, shape.get_rid(), where)


func enter(body: RID) -> void:
	PhysicsServer3D.body_set_space(body, space)


func add_static(shape: Shape3D, where := Transform3D.IDENTITY) -> RID:
	var body := make_body(PhysicsServer3D.BODY_MODE_STATIC, where)
	attach(body, shape)
	enter(body)
	return body


## A dynamic server body that may not sleep, so that every engine has the same work to do.
func add_body(shape: Shape3D, where: Transform3D) -> RID:
	var body := make_body(PhysicsServer3D.BODY_MODE_RIGID, where)
	attach(body, shape)
	PhysicsServer3D.body_set_state(body, PhysicsServer3D.BODY_STATE_CAN_SLEEP, false)
	enter(body)
	bodies.append(body)
	return body


func add_node(node: CollisionObject3D, shape: Shape3D, where: Transform3D, parent: Node = self) -> void:
	var collider := CollisionShape3D.new()
	collider.shape = shape
	node.add_child(collider)
	node.transform = where
	parent.add_child(node)


func add_rigid_node(shape: Shape3D, where: Transform3D) -> RigidBody3D:
	var node := RigidBody3D.new()
	add_node(node, shape, where)
	nodes.append(node)
	return node


## A floor whose top is at y = 0.
func add_floor(half: float) -> void:
	add_static(box(Vector3(2 * half + 4, 2, 2 * half + 4)), at(0, -1, 0))


## Four walls, `half` from the origin. Returns the room inside them, above y = 0.
func add_walls(half: float, height: float) -> AABB:
	var wall := box(Vector3(2 * half + 4, height + 4, 2))
	for i in 4:
		add_static(wall, at(0, height / 2 - 2, half + 1).rotated(Vector3.UP, i * PI / 2))
	return AABB(Vector3(-half, 0, -half), Vector3(2 * half, height, 2 * half))


## Joins two server bodies at the world frame `pivot`. Hinges turn about its z, cones open along its x.
func join(type: PhysicsServer3D.JointType, a: RID, b: RID, pivot: Transform3D) -> RID:
	var joint := PhysicsServer3D.joint_create()
	var in_a := pose(a).inverse() * pivot
	var in_b := pose(b).inverse() * pivot
	match type:
		PhysicsServer3D.JOINT_TYPE_PIN:
			PhysicsServer3D.joint_make_pin(joint, a, in_a.origin, b, in_b.origin)
		PhysicsServer3D.JOINT_TYPE_HINGE:
			PhysicsServer3D.joint_make_hinge(joint, a, in_a, b, in_b)
		PhysicsServer3D.JOINT_TYPE_CONE_TWIST:
			PhysicsServer3D.joint_make_cone_twist(joint, a, in_a, b, in_b)
	PhysicsServer3D.joint_disable_collisions_between_bodies(joint, true)
	_owned.append(joint)
	_pivots.append([a, in_a, b, in_b])
	return joint


func move(body: RID, where: Transform3D) -> void:
	PhysicsServer3D.body_set_state(body, PhysicsServer3D.BODY_STATE_TRANSFORM, where)


func launch(body: RID, velocity: Vector3) -> void:
	PhysicsServer3D.body_set_state(body, PhysicsServer3D.BODY_STATE_LINEAR_VELOCITY, velocity)
#endregion


#region Checks
func pose(body: RID) -> Transform3D:
	return PhysicsServer3D.body_get_state(body, PhysicsServer3D.BODY_STATE_TRANSFORM)


## Joint number `i` as each of its two bodies now sees it, in world space.
func joint_frames(i: int) -> Array[Transform3D]:
	var pivot := _pivots[i]
	return [pose(pivot[0]) * pivot[1], pose(pivot[2]) * pivot[3]]


func positions() -> PackedVector3Array:
	var found := PackedVector3Array()
	for body in bodies:
		found.append(pose(body).origin)
	for node in nodes:
		found.append(node.position)
	return found


## Every pair of `points` closer than `reach`, as indices with x < y.
func close_pairs(points: PackedVector3Array, reach: float) -> Array[Vector2i]:
	var pairs: Array[Vector2i] = []
	var cells: Dictionary[Vector3i, Array] = {}
	for i in points.size():
		var home := Vector3i((points[i] / reach).floor())
		for k in 27:
			for j: int in cells.get(home + Vector3i(k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1), []):
				if points[i].distance_to(points[j]) < reach:
					pairs.append(Vector2i(j, i))
		cells.get_or_add(home, []).append(i)
	return pairs


## Nothing has left `room` or been flung faster than `top_speed`.
func check_contained(room: AABB, top_speed: float) -> void:
	var escaped := 0
	for point in positions():
		escaped += int(not (point.is_finite() and room.has_point(point)))
	at_most("escaped bodies", escaped, 0)
	for body in bodies:
		var velocity: Vector3 = PhysicsServer3D.body_get_state(body, PhysicsServer3D.BODY_STATE_LINEAR_VELOCITY)
		at_most("top speed", velocity.length(), top_speed)
	for node in nodes:
		at_most("top speed", node.linear_velocity.length(), top_speed)


## At least the share `least` of the bodies has moved since the last call.
func check_moving(n: int, least: float) -> void:
	var now := positions()
	if n - _earlier_tick >= 30 and not _earlier.is_empty():
		var moved := 0
		for i in now.size():
			moved += int(now[i].distance_to(_earlier[i]) > 0.02)
		at_least("share moving", share(moved, now.size()), least)
	_earlier = now
	_earlier_tick = n


## Hardly any bodies, each holding a ball of radius `core`, are a fifth of the way into each other.
func check_solid(core := CORE) -> void:
	var points := positions()
	at_most("deep overlaps per body", share(close_pairs(points, 1.6 * core).size(), points.size()), 0.02)


func check_joints(mean_gap: float, worst_gap: float) -> void:
	var total := 0.0
	for i in _pivots.size():
		var frames := joint_frames(i)
		var gap := frames[0].origin.distance_to(frames[1].origin)
		total += gap
		at_most("worst joint gap", gap, worst_gap)
	at_most("mean joint gap", total / _pivots.size(), mean_gap)
#endregion
