extends "res://lib/check.gd"
## What the character tests share. Among bodies that stand still, a whole walk takes one tick.


func before() -> void:
	await ticks(1)


## Each is 0.8 m wide, and as tall as [method half_height] says.
func character_shapes() -> Dictionary[String, Resource]:
	var shapes: Dictionary[String, Resource] = {
		"box": box(0.8, 1.8), "ball": ball(0.4), "capsule": capsule(0.4, 1.8)
	}
	if not flat:
		shapes.cylinder = cylinder(0.4, 1.8)
	return shapes


func half_height(kind: String) -> float:
	return 0.4 if kind == "ball" else 0.9


## How far a shape reaches from its centre towards a surface with this normal.
func reach_of(kind: String, normal: Vector3) -> float:
	var across := 0.4 * absf(normal.x) if kind in ["box", "cylinder"] else 0.4 - 0.4 * absf(normal.y)
	return across + half_height(kind) * absf(normal.y)


## One move of the usual controller: a set speed along x and z, and gravity.
func stride(body: Node, speed: Vector3) -> void:
	body.velocity = to_engine(Vector3(speed.x, from_engine(body.velocity).y - G * DT, speed.z))
	body.move_and_slide()


## Returns the number of moves that ended off the floor.
func strides(body: Node, speed: Vector3, count: int) -> int:
	var airborne := 0
	for i in count:
		stride(body, speed)
		airborne += int(not body.is_on_floor())
	return airborne


## The furthest that a body gets from where it is, in [param count] moves.
func straying(body: Node, speed: Vector3, count := 120) -> float:
	var start: Variant = body.global_position
	var furthest := 0.0
	for i in count:
		stride(body, speed)
		furthest = peak(furthest, body.global_position.distance_to(start) / unit)
	return furthest


func clear() -> void:
	for child in get_children():
		child.free()


## The result of body_test_motion, or null if it finds no collision. [param options] holds parameters.
func test_motion(body: Node, motion: Vector3, options := {}) -> RefCounted:
	var parameters: RefCounted = make("PhysicsTestMotionParameters")
	parameters.from = body.global_transform
	parameters.motion = to_engine(motion)
	for key: String in options:
		parameters.set(key, options[key])
	var result: RefCounted = make("PhysicsTestMotionResult")
	return result if server.body_test_motion(body.get_rid(), parameters, result) else null
