extends "res://lib/idle_2d.gd"
## Ten times the sleeping bodies. The ratio should be 1.

const BASELINE := "a tenth of the sleeping bodies"


func build() -> void:
	add_pile_among(PhysicsServer2D.BODY_MODE_RIGID)
