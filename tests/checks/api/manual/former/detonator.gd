extends Node3D


func explode(at: Vector3) -> void:
	var blast := RadialImpulse3D.new()
	blast.radius = 6.0
	blast.force = 40.0
	blast.falloff = RadialImpulse3D.LINEAR
	blast.body_hit.connect(_on_body_hit)
	add_child(blast)
	blast.global_position = at
	blast.apply_impulse()
	blast.queue_free()


func _on_body_hit(body: Node3D, _impulse: Vector3, _position: Vector3, strength: float) -> void:
	if body.has_method(&"take_damage"):
		body.call(&"take_damage", 100.0 * strength)
