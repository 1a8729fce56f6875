extends RigidBody2D
## A projectile as people write it: it blasts, hides, and frees itself once the impulse has been applied.

var blast := RadialImpulse2D.new()


func _ready() -> void:
	add_child(blast)
	body_entered.connect(_explode)
	blast.impulse_applied.connect(queue_free)


func _explode(_other: Node) -> void:
	blast.apply_impulse()
	hide()
