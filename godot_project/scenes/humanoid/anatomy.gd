## Builds a figure that faces -z: its bones, and their bodies and meshes.

## The columns of [constant BONES]. A negative length hangs down. The limit is the degrees that the bone may swing,
## or for a hinge, bend back and forth.
enum { PARENT, PLACE, LENGTH, RADIUS, MASS, LIMIT }

const Bodies := preload("res://shared/bodies_3d.gd")
const Palette := preload("res://shared/palette.gd")
const BONE_LAYER := 2
const HIP_HEIGHT := 1.0
## Names that end in L are mirrored.
const BONES: Dictionary[String, Array] = {
	"Hips": ["", Vector3(0, HIP_HEIGHT, 0), 0.2, 0.15, 12.0, 0.0],
	"Chest": ["Hips", Vector3(0, 0.2, 0), 0.32, 0.18, 18.0, 45.0],
	"Head": ["Chest", Vector3(0, 0.38, 0), 0.24, 0.12, 5.0, 50.0],
	"ArmL": ["Chest", Vector3(-0.25, 0.28, 0), -0.3, 0.06, 3.0, 120.0],
	"ForearmL": ["ArmL", Vector3(0, -0.3, 0), -0.32, 0.05, 2.0, Vector2(0, 140)],
	"ThighL": ["Hips", Vector3(-0.1, 0, 0), -0.47, 0.085, 8.0, 100.0],
	"ShinL": ["ThighL", Vector3(0, -0.47, 0), -0.47, 0.065, 5.0, Vector2(-150, 0)],
}


static func build(skeleton: Skeleton3D, simulator: PhysicalBoneSimulator3D) -> void:
	var bones: Dictionary[String, Array] = {}
	for title: String in BONES:
		bones[title] = BONES[title]
		if title.ends_with("L"):
			var twin := BONES[title].duplicate()
			twin[PARENT] = _mirrored(twin[PARENT])
			twin[PLACE] *= Vector3(-1, 1, 1)
			bones[_mirrored(title)] = twin
	for title: String in bones:
		var bone := skeleton.add_bone(title)
		skeleton.set_bone_parent(bone, skeleton.find_bone(bones[title][PARENT]))
		skeleton.set_bone_rest(bone, Transform3D(Basis.IDENTITY, bones[title][PLACE]))
	skeleton.reset_bone_poses()
	skeleton.get_parentless_bones()  # The simulator hears of new bones only once they have been sorted.
	for title: String in bones:
		var body := _body(title, bones[title])
		simulator.add_child(body)
		skeleton.add_child(_mesh(title, body))


static func _mirrored(title: String) -> String:
	return title.trim_suffix("L") + "R" if title.ends_with("L") else title


static func _body(title: String, bone: Array) -> PhysicalBone3D:
	var holder := CollisionShape3D.new()
	holder.shape = Bodies.capsule(bone[RADIUS], maxf(absf(bone[LENGTH]) + bone[RADIUS], 2.0 * bone[RADIUS]))
	var body := PhysicalBone3D.new()
	body.add_child(holder)
	body.set("bone_name", title)
	body.body_offset = Transform3D(Basis.IDENTITY, Vector3.UP * bone[LENGTH] / 2.0)
	body.mass = bone[MASS]
	body.collision_layer = BONE_LAYER
	body.angular_damp = 2.0
	if bone[LIMIT] is Vector2:
		# A hinge turns clockwise about its z, and a cone opens along its x.
		body.joint_type = PhysicalBone3D.JOINT_TYPE_HINGE
		body.joint_rotation = Vector3(0, -PI / 2.0, 0)
		body.set("joint_constraints/angular_limit_enabled", true)
		body.set("joint_constraints/angular_limit_lower", bone[LIMIT].x)
		body.set("joint_constraints/angular_limit_upper", bone[LIMIT].y)
	else:
		body.joint_type = PhysicalBone3D.JOINT_TYPE_CONE
		body.joint_rotation = Vector3(0, 0, PI / 2.0)
		body.set("joint_constraints/swing_span", bone[LIMIT])
		body.set("joint_constraints/twist_span", 30.0)
	return body


## The mesh follows the skeleton, as a skin would, and not the body.
static func _mesh(title: String, body: PhysicalBone3D) -> BoneAttachment3D:
	var color := Palette.BLUE if title.begins_with("Thigh") or title == "Hips" else Palette.AMBER
	if title == "Chest" or title.begins_with("Arm"):
		color = Palette.TEAL
	var mesh := Bodies.picture((body.get_child(0) as CollisionShape3D).shape, color)
	mesh.transform = body.body_offset
	var attachment := BoneAttachment3D.new()
	attachment.bone_name = title
	attachment.add_child(mesh)
	return attachment
