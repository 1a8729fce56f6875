extends "res://lib/idle_3d.gd"
## Ten times the static bodies. The ratio should be 1.

const BASELINE := "a tenth of the static bodies"


func build() -> void:
	add_pile_among(PhysicsServer3D.BODY_MODE_STATIC)
