extends Node3D
## A figure with a torso, a head, two arms and two legs that runs on the spot, or along x at [member speed].

## Name: parent, place in the parent, and where the far end of its body is. The shoulder has no body.
const BONES := {
	"Hips": ["", Vector3(0, 1.0, 0), Vector3(0, 0.2, 0)],
	"Chest": ["Hips", Vector3(0, 0.2, 0), Vector3(0, 0.35, 0)],
	"Head": ["Chest", Vector3(0, 0.35, 0), Vector3(0, 0.25, 0)],
	"Shoulder": ["Chest", Vector3(0, 0.3, 0.1), Vector3.ZERO],
	"Arm": ["Shoulder", Vector3(0, 0, 0.1), Vector3(0, 0, 0.3)],
	"Forearm": ["Arm", Vector3(0, 0, 0.3), Vector3(0, 0, 0.3)],
	"OtherArm": ["Chest", Vector3(0, 0.3, -0.2), Vector3(0, 0, -0.5)],
	"Thigh": ["Hips", Vector3(0, 0, 0.1), Vector3(0, -0.45, 0)],
	"Shin": ["Thigh", Vector3(0, -0.45, 0), Vector3(0, -0.45, 0)],
	"OtherThigh": ["Hips", Vector3(0, 0, -0.1), Vector3(0, -0.45, 0)],
	"OtherShin": ["OtherThigh", Vector3(0, -0.45, 0), Vector3(0, -0.45, 0)],
}

var skeleton := Skeleton3D.new()
var blend := PhysicalBoneBlend3D.new()
var simulator := PhysicalBoneSimulator3D.new()
var bodies: Dictionary[String, PhysicalBone3D] = {}
var speed := 0.0
## Radians that the limbs swing.
var stride := 0.0
## For each bone, where the animation wants its body, and where the mesh last showed it.
var animated: Dictionary[String, Transform3D] = {}
var shown: Dictionary[String, Transform3D] = {}
## The furthest that the mesh has been from a dynamic body.
var worst_mismatch := 0.0

var _time := 0.0


func _init() -> void:
	add_child(skeleton)
	skeleton.add_child(blend)
	skeleton.add_child(simulator)
	for bone_name: String in BONES:
		var bone := skeleton.add_bone(bone_name)
		skeleton.set_bone_parent(bone, skeleton.find_bone(BONES[bone_name][0]))
		skeleton.set_bone_rest(bone, Transform3D(Basis.IDENTITY, BONES[bone_name][1]))
	skeleton.reset_bone_poses()
	blend.modification_processed.connect(_note.bind(animated))
	skeleton.skeleton_updated.connect(_note_picture)


func _ready() -> void:
	for bone_name: String in BONES:
		if BONES[bone_name][2]:
			_add_body(bone_name, BONES[bone_name][2])


func _physics_process(delta: float) -> void:
	_time += delta
	position.x += speed * delta
	if stride:
		var swing := stride * sin(TAU * 1.5 * _time)
		turn("Thigh", Vector3.BACK, swing)
		turn("OtherThigh", Vector3.BACK, -swing)
		turn("Shin", Vector3.BACK, swing - stride)
		turn("Arm", Vector3.UP, -swing)
		turn("OtherArm", Vector3.UP, -swing)


func turn(bone_name: String, axis: Vector3, angle: float) -> void:
	skeleton.set_bone_pose_rotation(skeleton.find_bone(bone_name), Quaternion(axis, angle))


## How far the mesh shows a bone from where the animation wants it.
func error_of(bone_name: String) -> float:
	return shown[bone_name].origin.distance_to(animated[bone_name].origin)


## The names of the dynamic bones.
func dynamic() -> String:
	return " ".join(bodies.keys().filter(func(key: String) -> bool: return bodies[key].is_simulating_physics()))


func _add_body(bone_name: String, end: Vector3) -> void:
	var holder := CollisionShape3D.new()
	holder.shape = BoxShape3D.new()
	holder.shape.size = end.abs().max(Vector3.ONE * 0.14)
	var body := PhysicalBone3D.new()
	body.add_child(holder)
	body.set("bone_name", bone_name)
	body.body_offset = Transform3D(Basis.IDENTITY, end / 2)
	body.mass = 10.0 if bone_name in ["Hips", "Chest"] else 3.0
	body.collision_layer = 2
	body.angular_damp = 2.0
	body.joint_type = PhysicalBone3D.JOINT_TYPE_PIN
	if bone_name == "Head":
		body.joint_type = PhysicalBone3D.JOINT_TYPE_HINGE
		body.set("joint_constraints/angular_limit_enabled", true)
		body.set("joint_constraints/angular_limit_upper", 30.0)
		body.set("joint_constraints/angular_limit_lower", -30.0)
	bodies[bone_name] = body
	simulator.add_child(body)


func _note(poses: Dictionary[String, Transform3D]) -> void:
	for key in bodies:
		var pose := skeleton.get_bone_global_pose(skeleton.find_bone(key))
		poses[key] = skeleton.global_transform * pose * bodies[key].body_offset


func _note_picture() -> void:
	_note(shown)
	for key in bodies:
		if bodies[key].is_simulating_physics():
			var state := PhysicsServer3D.body_get_direct_state(bodies[key].get_rid())
			worst_mismatch = maxf(worst_mismatch, shown[key].origin.distance_to(state.transform.origin))
			worst_mismatch = maxf(worst_mismatch, shown[key].origin.distance_to(bodies[key].global_position))
