extends RigidBody3D
## A hull, a keel, a rudder and a sail. It faces +x, and only the fluids move it.

const Bodies := preload("res://shared/bodies_3d.gd")
const Palette := preload("res://shared/palette.gd")
const MAX_RUDDER := 0.5
const MAST := Vector3(0.75, 2.0, 0)
const BOOM := 1.7

## Radians by which the sail is let out.
var trim := 0.7

var _sail: CollisionShape3D
var _rudder: CollisionShape3D


func _ready() -> void:
	mass = 500.0
	center_of_mass_mode = CENTER_OF_MASS_MODE_CUSTOM
	center_of_mass = Vector3(-0.3, -0.6, 0)
	var hull := ConvexPolygonShape3D.new()
	var corners: PackedVector3Array = [Vector3(2.1, 0.35, 0), Vector3(1.4, -0.2, 0)]
	for side: float in [-1.0, 1.0]:
		corners.append_array([Vector3(0.6, 0.3, 0.8 * side), Vector3(-1.6, 0.3, 0.7 * side)])
		corners.append_array([Vector3(0.4, -0.25, 0.55 * side), Vector3(-1.3, -0.2, 0.5 * side)])
	hull.points = corners
	Bodies.attach(self, hull, Palette.RED)
	Bodies.attach(self, Bodies.box(Vector3(0.9, 0.9, 0.02)), Palette.SLATE).position = Vector3(0, -0.7, 0)
	Bodies.attach(self, Bodies.cylinder(0.04, 3.4), Palette.AMBER).position = MAST
	_rudder = Bodies.attach(self, Bodies.box(Vector3(0.5, 0.7, 0.02)), Palette.SLATE)
	_rudder.position = Vector3(-1.8, -0.45, 0)
	_sail = Bodies.attach(self, Bodies.box(Vector3(BOOM, 2.8, 0.02)), Palette.WHITE)


func _physics_process(delta: float) -> void:
	trim = clampf(trim + Input.get_axis(&"move_up", &"move_down") * delta, -1.5, 1.5)
	_sail.transform = Transform3D(Basis(Vector3.UP, trim), MAST).translated_local(Vector3(-0.5 * BOOM, 0.2, 0))
	_rudder.rotation.y = Input.get_axis(&"move_left", &"move_right") * MAX_RUDDER
