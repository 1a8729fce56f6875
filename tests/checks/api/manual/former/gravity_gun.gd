extends Camera3D

@onready var _hand: SpringAnchor3D = $SpringAnchor3D  # A few metres in front of the camera.
@onready var _ray: RayCast3D = $RayCast3D


func _unhandled_input(event: InputEvent) -> void:
	var body := _ray.get_collider() as RigidBody3D
	if event.is_action_pressed(&"ui_accept") and body:
		_hand.attach(body, _ray.get_collision_point())
	elif event.is_action_released(&"ui_accept"):
		_hand.release()  # The body keeps its velocity, so it can be thrown.
