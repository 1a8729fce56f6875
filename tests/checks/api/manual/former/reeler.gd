extends RigidBody3D  # A target on a rail, moved by an AnimationPlayer.

@onready var _blend: RigidBodyBlend3D = $RigidBodyBlend3D


func take_shot(impulse: Vector3, at: Vector3) -> void:
	_blend.hit(impulse, at)
