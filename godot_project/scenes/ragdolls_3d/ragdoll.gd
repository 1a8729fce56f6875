extends Node3D
## Eleven rigid bodies, with the hips at the origin.

const Bodies := preload("res://shared/bodies_3d.gd")
const Palette := preload("res://shared/palette.gd")
const BONE := 0.46

var color := Palette.AMBER
var parts: Array[RigidBody3D] = []


func _ready() -> void:
	var hips := _add_part(Bodies.box(Vector3(0.38, 0.28, 0.24)), Vector3.ZERO, 12.0, color.darkened(0.3))
	var chest := _add_part(Bodies.box(Vector3(0.44, 0.42, 0.26)), Vector3(0, 0.37, 0), 18.0, color)
	var head := _add_part(Bodies.ball(0.15), Vector3(0, 0.76, 0), 5.0, Palette.WHITE)
	_add_socket(hips, chest, Vector3(0, 0.15, 0), 0.5)
	_add_socket(chest, head, Vector3(0, 0.6, 0), 0.6)
	for side: float in [-1.0, 1.0]:
		_add_limb(chest, Vector3(0.31 * side, 0.56, 0), 0.07, 1.6, Vector2(0, 2.3))
		_add_limb(hips, Vector3(0.11 * side, -0.14, 0), 0.09, 1.0, Vector2(-2.3, 0))


func launch(velocity: Vector3) -> void:
	for part: RigidBody3D in parts:
		part.linear_velocity = velocity


func _add_part(shape: Shape3D, at: Vector3, mass: float, paint: Color) -> RigidBody3D:
	var part := Bodies.add_rigid(self, shape, at, paint)
	part.mass = mass
	part.angular_damp = 1.0
	parts.append(part)
	return part


## Two bones that hang from `top`. `bend` holds the limits of the hinge between them.
func _add_limb(trunk: RigidBody3D, top: Vector3, radius: float, swing: float, bend: Vector2) -> void:
	var bone := Bodies.capsule(radius, BONE)
	var upper := _add_part(bone, top + Vector3.DOWN * BONE * 0.5, 60 * radius, color)
	var lower := _add_part(bone, top + Vector3.DOWN * BONE * 1.5, 40 * radius, color.lightened(0.3))
	_add_socket(trunk, upper, top, swing)
	var hinge := HingeJoint3D.new()
	hinge.rotation.y = PI / 2
	hinge.set_flag(HingeJoint3D.FLAG_USE_LIMIT, true)
	hinge.set_param(HingeJoint3D.PARAM_LIMIT_LOWER, bend.x)
	hinge.set_param(HingeJoint3D.PARAM_LIMIT_UPPER, bend.y)
	Bodies.join(self, hinge, upper, lower, top + Vector3.DOWN * BONE)


func _add_socket(a: RigidBody3D, b: RigidBody3D, at: Vector3, swing: float) -> void:
	var socket := ConeTwistJoint3D.new()
	socket.rotation.z = PI / 2
	socket.swing_span = swing
	socket.twist_span = 0.4
	Bodies.join(self, socket, a, b, at)
