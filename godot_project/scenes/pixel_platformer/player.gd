extends PixelActor2D
## Runs, jumps, jumps off walls, slips past corners and drops through ledges.

signal died(cause: String)

const Palette := preload("res://shared/palette.gd")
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
## How far it slips sideways to clear a corner overhead.
const CORNER_PIXELS := 4

var velocity := Vector2.ZERO

var _since_floor := INF
var _since_press := INF
var _since_kick := INF

@onready var _start := position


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
	move_y(velocity.y * delta, _on_vertical_hit)


func _draw() -> void:
	draw_rect(rect, Palette.TEAL)
	for x: int in [-3, 1]:
		draw_rect(Rect2(x, -11, 2, 3), Palette.WHITE)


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
	_since_floor = INF
	_since_press = INF


func _on_vertical_hit() -> void:
	if velocity.y < 0.0:
		for pixels: int in range(1, CORNER_PIXELS + 1):
			for slip: int in [-pixels, pixels]:
				if not collides_at(Vector2i(slip, -1)) and not move_x_exact(slip):
					return
	velocity.y = 0.0


func _on_squished(_solid: PixelSolid2D) -> void:
	die("Squished")
