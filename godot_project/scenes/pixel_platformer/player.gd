extends PixelActor2D
## Runs, jumps, jumps off walls, slips past corners and drops through ledges.

signal died(cause: String)

const Art := preload("res://scenes/pixel_platformer/art.gd")
const RUN_SPEED := 110.0
const ACCELERATION := 1400.0
const GRAVITY := 900.0
const JUMP_SPEED := 270.0
const FALL_SPEED := 280.0
const WALL_SLIDE_SPEED := 60.0
## Seconds for which a jump still works after leaving the floor, or waits for a landing.
const GRACE := 0.1
## Seconds without steering after a wall jump.
const KICK_TIME := 0.15

var velocity := Vector2.ZERO

var _since_floor := INF
var _since_press := INF
var _since_kick := INF
var _facing := 1.0
var _poses: Array[Texture2D] = []

@onready var _start := position


func _ready() -> void:
	for legs: String in Art.LEGS:
		var rows := Art.HERO.duplicate()
		rows.append_array([legs, legs])
		_poses.append(Art.sprite(rows))


func _physics_process(delta: float) -> void:
	_since_floor = 0.0 if is_on_floor() else _since_floor + delta
	_since_press = 0.0 if Input.is_action_just_pressed(&"jump") else _since_press + delta
	_since_kick += delta
	var steer := Input.get_axis(&"move_left", &"move_right")
	if _since_kick > KICK_TIME:
		velocity.x = move_toward(velocity.x, steer * RUN_SPEED, ACCELERATION * delta)

	var slides := steer != 0.0 and collides_at(Vector2i(signi(roundi(steer)), 0))
	var cuts_jump := velocity.y < 0.0 and not Input.is_action_pressed(&"jump")
	velocity.y += GRAVITY * delta * (2.0 if cuts_jump else 1.0)
	velocity.y = minf(velocity.y, WALL_SLIDE_SPEED if slides else FALL_SPEED)
	if _since_press < GRACE:
		_try_jump()
	if Input.is_action_just_pressed(&"move_down"):
		drop_through()

	if move_x(velocity.x * delta):
		velocity.x = 0.0
	if move_y(velocity.y * delta):
		velocity.y = 0.0
	_facing = signf(steer) if steer else _facing
	queue_redraw()


func _draw() -> void:
	var stride := 1 + int(position.x / 10.0) % 2 if velocity.x else 0
	draw_set_transform(Vector2.ZERO, 0.0, Vector2(_facing, 1))
	draw_texture(_poses[stride if _since_floor == 0.0 else 1], rect.position)


func die(cause: String) -> void:
	position = _start
	remainder = Vector2.ZERO
	velocity = Vector2.ZERO
	died.emit(cause)


func _try_jump() -> void:
	if _since_floor > GRACE:
		var away := int(collides_at(Vector2i(-2, 0))) - int(collides_at(Vector2i(2, 0)))
		if away == 0:
			return
		velocity.x = away * RUN_SPEED
		_since_kick = 0.0
	velocity.y = -JUMP_SPEED
	velocity += get_lift_velocity().min(Vector2(INF, 0))
	_since_floor = INF
	_since_press = INF


func _on_squished(_solid: Node2D) -> void:
	die("Squished")
