extends CharacterBody2D
## An ordinary platformer controller, which also shoves crates.

const Palette := preload("res://shared/palette.gd")
const SPEED := 300.0
const ACCELERATION := 2600.0
const GRAVITY := 1900.0
const JUMP_SPEED := 720.0
## Seconds after leaving a ledge in which a jump still works.
const GRACE := 0.1
const SHOVE := 1800.0
## Pixels to sink into a one-way plank, after which it no longer holds.
const DROP := 2.0

var _since_floor := 0.0
var _facing := 1.0
var _skin := StyleBoxFlat.new()


func _ready() -> void:
	_skin.bg_color = Palette.TEAL
	_skin.border_color = Palette.TEAL.darkened(0.35)
	_skin.set_border_width_all(2)
	_skin.set_corner_radius_all(7)


func _physics_process(delta: float) -> void:
	var steer := Input.get_axis(&"move_left", &"move_right")
	velocity = Vector2(move_toward(velocity.x, steer * SPEED, ACCELERATION * delta), velocity.y + GRAVITY * delta)
	_since_floor = 0.0 if is_on_floor() else _since_floor + delta
	if Input.is_action_just_pressed(&"jump") and _since_floor < GRACE:
		velocity.y = -JUMP_SPEED
		_since_floor = GRACE
	elif Input.is_action_just_released(&"jump") and velocity.y < 0.0:
		velocity.y *= 0.5
	elif Input.is_action_just_pressed(&"move_down") and is_on_floor():
		position.y += DROP
	move_and_slide()
	for index: int in get_slide_collision_count():
		var hit := get_slide_collision(index)
		var crate := hit.get_collider() as RigidBody2D
		if crate and hit.get_normal().x * steer < -0.7:
			crate.apply_central_force(Vector2(steer * SHOVE, 0))
	_facing = signf(steer) if steer else _facing
	queue_redraw()


func _draw() -> void:
	var stretch := 0.0 if is_on_floor() else minf(absf(velocity.y) / JUMP_SPEED, 1.0) * 3.0
	draw_style_box(_skin, Rect2(-14, -18, 28, 36).grow_individual(-stretch, 2.0 * stretch, -stretch, 0))
	for side: float in [-5.0, 5.0]:
		var eye := Vector2(side + 3.0 * _facing, -6.0 - stretch)
		draw_circle(eye, 4.0, Palette.WHITE, true, -1.0, true)
		draw_circle(eye + Vector2(1.5 * _facing, 0), 2.0, Color.BLACK, true, -1.0, true)
