extends "res://api/motion/walker.gd"
## What the tests of the movers share.

const STEP := 0.4

## What the mover of the last [method walker] has emitted.
var steps: Array[float] = []
var pushes: Array[Array] = []
var crushers: Array[Node] = []
var dt := DT


func after() -> void:
	Engine.physics_ticks_per_second = 60


## Godot's own 3D engine cannot keep a cylinder, or a ball against an edge, where it has put it.
func character_shapes() -> Dictionary[String, Resource]:
	var shapes := super()
	if engine_name == GODOT_PHYSICS and not flat:
		shapes.erase("cylinder")
		shapes.erase("ball")
	return shapes


func set_rate(rate: int) -> void:
	Engine.physics_ticks_per_second = rate
	dt = 1.0 / rate
	await ticks(10)


## A character with default settings and a mover, whose feet are at [param feet].
func walker(kind: String, feet: Vector3, options := {}) -> Node:
	var lift := xy(0, half_height(kind) + 0.0008)
	var body := spawn(make("CharacterBody"), character_shapes()[kind], feet + lift)
	body.set_meta("half_height", half_height(kind))
	add_mover(body, options)
	return body


func add_mover(body: Node, options := {}) -> Node:
	var mover: Node = make("ImpetusMover")
	mover.name = "Mover"
	mover.step_height = STEP * unit
	for key: String in options:
		mover.set(key, options[key])
	body.add_child(mover)
	steps.clear()
	pushes.clear()
	crushers.clear()
	mover.stepped.connect(func(height: float) -> void: steps.append(height / unit))
	mover.pushed.connect(func(by: Node, impulse: Variant) -> void: pushes.append([by, from_engine(impulse)]))
	mover.crushed.connect(func(by: Node) -> void: crushers.append(by))
	return mover


func feet_of(body: Node) -> Vector3:
	return position_of(body) - xy(0, body.get_meta("half_height"))


## One move of Godot's template, which adds gravity only in the air, or of a controller that always does.
func go(body: Node, speed: Vector3, steady_gravity := false) -> void:
	var fall := from_engine(body.velocity).y - G * dt * int(steady_gravity or not body.is_on_floor())
	body.velocity = to_engine(Vector3(speed.x, fall, speed.z))
	if body.has_node("Mover"):
		body.get_node("Mover").move()
	else:
		body.move_and_slide()


## Among bodies that stand still.
func land(body: Node) -> void:
	for i in 200:
		go(body, Vector3.ZERO, true)
		if body.is_on_floor():
			return


## Walks for a time, with a step after each move.
func march(body: Node, speed: Vector3, time: float) -> void:
	for tick in roundi(time / dt):
		go(body, speed)
		await ticks(1)


## A block whose near top edge is at [param corner].
func ledge(corner: Vector3, length := 20.0, depth := 40.0) -> Node:
	return fixed(box(length, corner.y + 1, depth), xy(corner.x + length / 2, (corner.y - 1) / 2))
