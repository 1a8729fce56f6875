extends CharacterBody3D
## Godot's own first-person template, with the mover's move() in place of move_and_slide().

const SPEED := 4.5
const JUMP_SPEED := 4.5
const EYE_HEIGHT := 0.7
## Radians for each pixel that the mouse moves.
const LOOK_RATE := 0.003

@onready var mover: ImpetusMover3D = $Mover
@onready var eye: Camera3D = $Eye


func _exit_tree() -> void:
	Input.mouse_mode = Input.MOUSE_MODE_VISIBLE


func _unhandled_input(event: InputEvent) -> void:
	var is_looking := Input.mouse_mode == Input.MOUSE_MODE_CAPTURED
	var motion := event as InputEventMouseMotion
	if event is InputEventMouseButton and event.is_pressed():
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE if is_looking else Input.MOUSE_MODE_CAPTURED
	elif motion and is_looking:
		rotate_y(-motion.relative.x * LOOK_RATE)
		eye.rotation.x = clampf(eye.rotation.x - motion.relative.y * LOOK_RATE, -1.5, 1.5)


func _physics_process(delta: float) -> void:
	if not is_on_floor():
		velocity += get_gravity() * delta
	elif Input.is_action_just_pressed(&"jump"):
		velocity.y = JUMP_SPEED
	var steer := Input.get_vector(&"move_left", &"move_right", &"move_up", &"move_down")
	velocity = basis * Vector3(steer.x * SPEED, velocity.y, steer.y * SPEED)
	mover.move()
	eye.position.y = EYE_HEIGHT + mover.get_step_offset()
