extends "res://lib/check.gd"
## Godot's own ragdoll and vehicle nodes.

## Each bone's parent, its start and its end. Neighbours overlap, and so do the thighs and the arms with the chest.
const BONES := [
	[-1, Vector3(0, 1.0, 0), Vector3(0, 1.25, 0)],
	[0, Vector3(0, 1.25, 0), Vector3(0, 1.55, 0)],
	[1, Vector3(0, 1.55, 0), Vector3(0, 1.8, 0)],
	[1, Vector3(0.12, 1.5, 0), Vector3(0.25, 1.2, 0)],
	[3, Vector3(0.25, 1.2, 0), Vector3(0.35, 0.9, 0)],
	[1, Vector3(-0.12, 1.5, 0), Vector3(-0.25, 1.2, 0)],
	[5, Vector3(-0.25, 1.2, 0), Vector3(-0.4, 0.9, 0)],
	[0, Vector3(0.06, 1.0, 0), Vector3(0.12, 0.55, 0)],
	[7, Vector3(0.12, 0.55, 0), Vector3(0.2, 0.15, 0)],
	[0, Vector3(-0.06, 1.0, 0), Vector3(-0.1, 0.55, 0)],
	[9, Vector3(-0.1, 0.55, 0), Vector3(-0.1, 0.15, 0)],
]
const RADIUS := 0.09


## Gives a body, whose origin is the start of its bone, a capsule that reaches past both ends.
func _flesh(body: Node, index: int) -> void:
	var span: Vector3 = BONES[index][2] - BONES[index][1]
	attach(body, capsule(RADIUS, span.length() + RADIUS), span / 2, atan2(-span.x, span.y))
	body.linear_damp = 0.1
	# Joints have no friction. With the default of 0.1, a hanging limb takes 46 s to slow to a tenth.
	body.angular_damp = 2.0


func _offset(index: int) -> Vector3:
	var parent: int = BONES[index][0]
	return BONES[index][1] - (BONES[parent][1] if parent >= 0 else Vector3.ZERO)


func _state(bone: Node, state: int) -> Variant:
	return server.body_get_state(bone.get_rid(), state)


## A fall from head height ends at 6 m/s, and a whipping limb may pass that.
func _watch_it_settle(bones: Array[Node], what: String) -> void:
	var fastest := 0.0
	var widest := 0.0
	for tick in 480:
		await ticks(1)
		for index in bones.size():
			var bone := bones[index]
			fastest = peak(fastest, from_engine(_state(bone, server.BODY_STATE_LINEAR_VELOCITY)).length())
			if index > 0:
				var socket: Variant = bones[BONES[index][0]].global_transform * to_engine(_offset(index))
				widest = peak(widest, from_engine(socket).distance_to(position_of(bone)))
	between(what + ": top speed", fastest, 2, 9)
	at_most(what + ": widest joint", widest, 0.04)
	at_most(what + ": distance from the start", position_of(bones[0]).length(), 1.5)
	var places := bones.map(position_of)
	await seconds(2)
	var creep := 0.0
	for index in bones.size():
		creep = peak(creep, position_of(bones[index]).distance_to(places[index]))
	at_most(what + ": creep in two more seconds", creep, 0.005)


func check_overlapping_bones_settle_3d() -> void:
	ground()
	var types := {
		"pin": PhysicalBone3D.JOINT_TYPE_PIN,
		"cone": PhysicalBone3D.JOINT_TYPE_CONE,
		"hinge": PhysicalBone3D.JOINT_TYPE_HINGE,
	}
	for type: String in types:
		var skeleton := Skeleton3D.new()
		var simulator := PhysicalBoneSimulator3D.new()
		var bones: Array[Node] = []
		for index in BONES.size():
			skeleton.add_bone("bone%d" % index)
			skeleton.set_bone_parent(index, BONES[index][0])
			skeleton.set_bone_rest(index, pose(_offset(index)))
		skeleton.reset_bone_poses()
		skeleton.rotation.x = 0.1
		skeleton.add_child(simulator)
		add_child(skeleton)
		for index in BONES.size():
			var bone := PhysicalBone3D.new()
			bone.set("bone_name", "bone%d" % index)
			_flesh(bone, index)
			simulator.add_child(bone)
			bone.joint_rotation = Vector3(0, 0, PI / 2)
			bone.joint_type = types[type] if index else PhysicalBone3D.JOINT_TYPE_NONE
			bones.append(bone)
		await ticks(2)
		simulator.physical_bones_start_simulation()
		await _watch_it_settle(bones, type)
		# A bone on a pin may keep turning about its own length.
		if type != "pin":
			same(type + ": asleep", _state(bones[0], server.BODY_STATE_SLEEPING), true)
		skeleton.free()


func check_overlapping_bones_settle_2d() -> void:
	ground()
	var skeleton := Skeleton2D.new()
	var rig: Array[Bone2D] = []
	var bones: Array[Node] = []
	for index in BONES.size():
		var bone := Bone2D.new()
		bone.set_autocalculate_length_and_angle(false)
		bone.position = to_engine(_offset(index))
		bone.rest = bone.transform
		(rig[BONES[index][0]] if index else skeleton as Node).add_child(bone)
		rig.append(bone)
	add_child(skeleton)
	for index in BONES.size():
		var bone := PhysicalBone2D.new()
		bone.position = to_engine(_offset(index))
		bone.bone2d_index = rig[index].get_index_in_skeleton()
		_flesh(bone, index)
		if index:
			bone.add_child(PinJoint2D.new())
		(bones[BONES[index][0]] if index else skeleton as Node).add_child(bone)
		bones.append(bone)
	for bone in bones:
		bone.simulate_physics = true
		# On any engine, the node leaves its body static until its mode changes.
		bone.freeze = true
		bone.freeze = false
	# In a plane its legs can lean on each other as an arch, so it is tipped over.
	bones[1].apply_central_impulse(to_engine(xy(2, 0)))
	await _watch_it_settle(bones, "pin")
	at_most("the height of its hips", position_of(bones[0]).y, 0.5)


## 500 kg, driven by 1000 N over gentle waves.
func check_a_car_drives_steers_and_brakes_on_a_mesh_3d() -> void:
	var faces := PackedVector3Array()
	for cell in 3600:
		for corner: Vector2 in [Vector2(0, 0), Vector2(1, 0), Vector2(0, 1), Vector2(1, 0), Vector2(1, 1), Vector2(0, 1)]:
			var at := (corner + Vector2(cell % 60 - 30, cell / 60 - 30)) * 2
			faces.append(Vector3(at.x, 0.05 * sin(at.x) * sin(at.y), at.y))
	var terrain := ConcavePolygonShape3D.new()
	terrain.set_faces(faces)
	fixed(terrain, Vector3.ZERO)
	var car := VehicleBody3D.new()
	for corner: Vector3 in [Vector3(1, 0, 1.5), Vector3(-1, 0, 1.5), Vector3(1, 0, -1.5), Vector3(-1, 0, -1.5)]:
		var wheel := VehicleWheel3D.new()
		wheel.position = corner
		wheel.use_as_traction = true
		wheel.use_as_steering = corner.z > 0
		wheel.suspension_stiffness = 50
		car.add_child(wheel)
	spawn(car, box(2, 0.4, 4), xy(0, 0.7), {"mass": 500.0, "can_sleep": false})
	await seconds(1)
	car.engine_force = 250
	await seconds(3)
	within("speed after 3 s", car.linear_velocity.z, 6, 0.1)
	car.engine_force = 0
	car.steering = 0.2
	var start := car.position
	await seconds(2)
	# A bicycle with a wheelbase of 3 m follows a circle of 3 / tan(steering).
	var heading := atan2(car.basis.z.x, car.basis.z.z)
	within("turning radius", car.position.distance_to(start) / (2 * sin(heading / 2)), 3 / tan(0.2), 0.15)
	car.brake = 15
	await seconds(2)
	at_most("speed after braking", car.linear_velocity.length(), 0.1)
	between("ride height", car.position.y, 0.45, 0.7)
	at_least("upright", car.basis.y.y, 0.99)
