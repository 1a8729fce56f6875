extends CharacterBody3D

const SPEED := 5.0


func _physics_process(delta: float) -> void:
	var steer := Input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down") * SPEED
	velocity = Vector3(steer.x, velocity.y, steer.y) + get_gravity() * delta
	move_and_slide()
