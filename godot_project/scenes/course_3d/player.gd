extends CharacterBody3D
## An ordinary third-person controller, which also shoves crates.

const SPEED := 5.0
const ACCELERATION := 40.0
const GRAVITY := 22.0
const JUMP_SPEED := 8.0
const SHOVE := 25.0

var _stride := 0.0

@onready var _figure: Node3D = $Figure
@onready var _left_foot: Node3D = $Figure/LeftFoot
@onready var _right_foot: Node3D = $Figure/RightFoot


func _physics_process(delta: float) -> void:
	var steer := Input.get_vector(&"move_left", &"move_right", &"move_up", &"move_down")
	var run := Vector2(velocity.x, velocity.z).move_toward(steer * SPEED, ACCELERATION * delta)
	var jumps := is_on_floor() and Input.is_action_just_pressed(&"jump")
	velocity = Vector3(run.x, JUMP_SPEED if jumps else velocity.y - GRAVITY * delta, run.y)
	move_and_slide()
	for index: int in get_slide_collision_count():
		var hit := get_slide_collision(index)
		var crate := hit.get_collider() as RigidBody3D
		if crate:
			crate.apply_central_force(-hit.get_normal().slide(Vector3.UP) * SHOVE)
	if steer:
		_figure.rotation.y = lerp_angle(_figure.rotation.y, atan2(steer.x, steer.y), 14.0 * delta)
	_stride += run.length() * delta * 3.0
	_left_foot.position.z = 0.22 * sin(_stride) * run.length() / SPEED
	_right_foot.position.z = -_left_foot.position.z
