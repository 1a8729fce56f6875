extends "res://lib/scene_2d.gd"
## 100 walkers run, hop and turn in rooms of four walls each, as pixel actors or as character bodies.

const ROOM := Vector2i(256, 128)
const ROOMS_PER_ROW := 50
## A floor, two sides and a step.
const WALLS: Array[Rect2i] = [
	Rect2i(0, 112, 256, 16), Rect2i(0, 0, 16, 112), Rect2i(240, 0, 16, 112), Rect2i(112, 96, 32, 16)
]
const WALKER := Rect2i(0, 0, 12, 16)
const SPEED := 130.0
const GRAVITY := 900.0
const HOP_SPEED := 240.0
const HOP_PERIOD := 70

var _walkers: Array[Node2D] = []
var _homes := PackedVector2Array()
var _velocities := PackedVector2Array()
var _walked := 0.0
var _turns := 0


func build_rooms(walls: int, as_bodies: bool) -> void:
	timed_ticks = 600
	var rooms := walls / WALLS.size()
	for room in rooms:
		for wall in WALLS:
			_add(StaticBody2D.new() if as_bodies else PixelSolid2D.new(), wall, _corner(room))
	var order := shuffled(rooms)
	for i in scaled(100):
		_homes.append(_corner(order[i % rooms]))
		_velocities.append(Vector2(SPEED if i % 2 else -SPEED, 0))
		var start := _homes[i] + Vector2(rng.randi_range(20, 220), 70)
		_walkers.append(_add(CharacterBody2D.new() if as_bodies else PixelActor2D.new(), WALKER, start))
		_walkers[i].set(&"collision_layer", 2)


func tick(n: int) -> void:
	for i in _walkers.size():
		var walker := _walkers[i]
		var hops := (n + i) % HOP_PERIOD == 0
		var velocity := _velocities[i] + Vector2(0, GRAVITY * DT)
		var before := walker.position.x
		if walker is PixelActor2D:
			_velocities[i] = _move_actor(walker, velocity, hops)
		else:
			_velocities[i] = _move_body(walker, velocity, hops)
		_walked += absf(walker.position.x - before)
		_turns += int(_velocities[i].x != velocity.x)


func check(_n: int) -> void:
	for i in _walkers.size():
		var place := Rect2(_walkers[i].position - _homes[i], WALKER.size)
		at_least("in its room", int(Rect2(Vector2.ZERO, ROOM).encloses(place)), 1)
		for wall in WALLS:
			var overlap := place.intersection(wall).size
			at_most("depth in a wall", minf(overlap.x, overlap.y), 0.1)


func check_outcome() -> void:
	at_least("share of the distance walked", _walked / (SPEED * DT * timed_ticks * _walkers.size()), 0.9)
	at_least("turns per walker", share(_turns, _walkers.size()), 5)


func _move_actor(actor: PixelActor2D, velocity: Vector2, hops: bool) -> Vector2:
	if actor.is_on_floor() and hops:
		velocity.y = -HOP_SPEED
	if actor.move_x(velocity.x * DT):
		velocity.x = -velocity.x
	if actor.move_y(velocity.y * DT):
		velocity.y = 0
	return velocity


func _move_body(body: CharacterBody2D, velocity: Vector2, hops: bool) -> Vector2:
	if body.is_on_floor() and hops:
		velocity.y = -HOP_SPEED
	body.velocity = velocity
	body.move_and_slide()
	return Vector2(SPEED * signf(body.get_wall_normal().x) if body.is_on_wall() else velocity.x, body.velocity.y)


func _corner(room: int) -> Vector2:
	return Vector2i(room % ROOMS_PER_ROW, room / ROOMS_PER_ROW) * ROOM


func _add(node: Node2D, rect: Rect2i, origin: Vector2) -> Node2D:
	if node is PixelHitbox2D:
		node.rect = rect
	else:
		var collider := CollisionShape2D.new()
		collider.shape = box(rect.size)
		collider.position = Rect2(rect).get_center()
		node.add_child(collider)
	node.position = origin
	add_child(node)
	return node
