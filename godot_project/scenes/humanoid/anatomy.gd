## Builds a figure that faces -z: its bones, their bodies and meshes, and its animations.

const Bodies := preload("res://shared/bodies_3d.gd")
const Palette := preload("res://shared/palette.gd")
const BONE_LAYER := 2
const HIP_HEIGHT := 1.0
const RUN_CYCLE := 0.7
## Name: parent, place in the parent, length (negative if it hangs down), radius, mass, and the degrees that it may
## swing; or for a hinge, bend back and forth. Names that end in L are mirrored.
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
			twin[0] = _mirrored(twin[0])
			twin[1] *= Vector3(-1, 1, 1)
			bones[_mirrored(title)] = twin
	for title: String in bones:
		var bone := skeleton.add_bone(title)
		skeleton.set_bone_parent(bone, skeleton.find_bone(bones[title][0]))
		skeleton.set_bone_rest(bone, Transform3D(Basis.IDENTITY, bones[title][1]))
	skeleton.reset_bone_poses()
	skeleton.get_parentless_bones()  # The simulator hears of new bones only once they have been sorted.
	for title: String in bones:
		var body := _body(title, bones[title])
		simulator.add_child(body)
		skeleton.add_child(_mesh(title, body))


static func animations() -> AnimationLibrary:
	var library := AnimationLibrary.new()
	library.add_animation(&"run", _clip(RUN_CYCLE, _running))
	library.get_animation(&"run").loop_mode = Animation.LOOP_LINEAR
	library.add_animation(&"get_up", _clip(1.8, _rising))
	return library


static func _mirrored(title: String) -> String:
	return title.trim_suffix("L") + "R" if title.ends_with("L") else title


static func _body(title: String, bone: Array) -> PhysicalBone3D:
	var holder := CollisionShape3D.new()
	holder.shape = Bodies.capsule(bone[3], maxf(absf(bone[2]) + bone[3], 2.0 * bone[3]))
	var body := PhysicalBone3D.new()
	body.add_child(holder)
	body.set("bone_name", title)
	body.body_offset = Transform3D(Basis.IDENTITY, Vector3.UP * bone[2] / 2.0)
	body.mass = bone[4]
	body.collision_layer = BONE_LAYER
	body.angular_damp = 2.0
	if bone[5] is Vector2:
		# A hinge turns clockwise about its z, and a cone opens along its x.
		body.joint_type = PhysicalBone3D.JOINT_TYPE_HINGE
		body.joint_rotation = Vector3(0, -PI / 2.0, 0)
		body.set("joint_constraints/angular_limit_enabled", true)
		body.set("joint_constraints/angular_limit_lower", bone[5].x)
		body.set("joint_constraints/angular_limit_upper", bone[5].y)
	else:
		body.joint_type = PhysicalBone3D.JOINT_TYPE_CONE
		body.joint_rotation = Vector3(0, 0, PI / 2.0)
		body.set("joint_constraints/swing_span", bone[5])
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


## Samples [param pose], which gives for a share of the clip the hips' height and each bone's pitch.
static func _clip(length: float, pose: Callable) -> Animation:
	const KEYS := 28
	var clip := Animation.new()
	clip.length = length
	for title: String in pose.call(0.0):
		var is_height := title == "height"
		var track := clip.add_track(Animation.TYPE_POSITION_3D if is_height else Animation.TYPE_ROTATION_3D)
		clip.track_set_path(track, "Skeleton:" + ("Hips" if is_height else title))
		for key: int in KEYS + 1:
			var value: float = pose.call(float(key) / KEYS)[title]
			if is_height:
				clip.position_track_insert_key(track, length * key / KEYS, Vector3.UP * value)
			else:
				clip.rotation_track_insert_key(track, length * key / KEYS, Quaternion(Vector3.RIGHT, value))
	return clip


static func _running(share: float) -> Dictionary[String, float]:
	var pose: Dictionary[String, float] = {
		"height": HIP_HEIGHT + 0.02 - 0.02 * cos(2.0 * TAU * share), "Chest": -0.2, "Head": 0.15
	}
	for side: String in ["L", "R"]:
		var phase := TAU * share + (PI if side == "R" else 0.0)
		pose["Thigh" + side] = 0.2 + 0.65 * sin(phase)
		pose["Shin" + side] = -0.85 - 0.65 * cos(phase + 0.5)
		pose["Arm" + side] = -0.7 * sin(phase)
		pose["Forearm" + side] = 1.4 - 0.2 * sin(phase)
	return pose


## From a deep squat to standing, with the feet under the hips.
static func _rising(share: float) -> Dictionary[String, float]:
	var squat := lerpf(1.2, 0.1, smoothstep(0.3, 1.0, share))
	var pose: Dictionary[String, float] = {"height": 0.06 + 0.94 * cos(squat), "Chest": -0.5 * squat, "Head": 0.3 * squat}
	for side: String in ["L", "R"]:
		pose["Thigh" + side] = squat
		pose["Shin" + side] = -2.0 * squat
		pose["Arm" + side] = 0.7 * squat
		pose["Forearm" + side] = 0.4
	return pose
