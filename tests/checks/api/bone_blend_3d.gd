extends "res://lib/check.gd"
## PhysicalBoneBlend3D, on every engine.

const Figure := preload("res://api/support/figure_3d.gd")

var _figure: Figure
var _blend: PhysicalBoneBlend3D
var _events: Array[String] = []


func engines() -> Array[String]:
	return ALL_ENGINES


func before() -> void:
	ground()
	_figure = Figure.new()
	_blend = _figure.blend
	_blend.recovered.connect(_events.append.bind("recovered"))
	_blend.recovery_blocked.connect(_events.append.bind("blocked"))
	add_child(_figure)
	await ticks(3)


func check_defaults() -> void:
	same("shared", [_blend.physics_weight, _blend.frequency, _blend.recovery_time], [0.0, 6.0, 0.5])
	same("own", [_blend.pin_root, _blend.max_torque, _blend.get_bone_weight(&"Arm")], [true, INF, 0.0])
	same("dynamic", [_figure.dynamic(), _figure.simulator.is_simulating_physics()], ["", false])


func check_a_runner_flinches_where_it_is_shot_and_recovers_without_a_jump() -> void:
	await _shoot_a_runner(0.08)


func check_the_same_with_a_skeleton_that_is_posed_in_physics_ticks() -> void:
	_figure.skeleton.modifier_callback_mode_process = Skeleton3D.MODIFIER_CALLBACK_MODE_PROCESS_PHYSICS
	await _shoot_a_runner(0.03)


func check_the_impulse_lands_in_the_same_call() -> void:
	_shoot(&"Forearm", Vector3(6, 0, 0), 0.4)
	var state := PhysicsServer3D.body_get_direct_state(_figure.bodies.Forearm.get_rid())
	near_vector("velocity", state.linear_velocity, Vector3(2, 0, 0), 0.001)
	near("weight", _blend.get_bone_weight(&"Forearm"), 0.4, 1e-6)
	await ticks(15)
	_shoot(&"Forearm", Vector3.ZERO, 0.1)
	await ticks(15)
	near("a second hit restarts the ramp", _blend.get_bone_weight(&"Forearm"), 0.1, 0.001)


func check_a_bone_without_a_body_passes_the_hit_up() -> void:
	_blend.hit(&"Shoulder", Vector3.RIGHT, Vector3.UP)
	same("dynamic", _figure.dynamic(), "Chest Head Arm Forearm OtherArm")


func check_it_goes_limp_with_its_speed_and_gets_up() -> void:
	_figure.speed = 4.0
	await ticks(10)
	_blend.go_limp()
	_figure.speed = 0.0
	await ticks(2)
	within("inherited speed", _figure.bodies.Chest.linear_velocity.x, 4, 0.02)
	await seconds(1)
	_shoot(&"Chest", Vector3(0, 20, 0), 0.3)
	await seconds(3)
	same("still limp", [_blend.physics_weight, _blend.get_bone_weight(&"Chest")], [1.0, 0.0])
	at_most("head height", _figure.shown.Head.origin.y, 0.5)
	var lying := _figure.shown.Hips.origin
	_figure.position = lying * Vector3(1, 0, 1)
	await ticks(1)
	near_vector("moving the skeleton leaves the mesh lying", _figure.shown.Hips.origin, lying, 0.02)
	_blend.recovery_time = 1.0
	_blend.recover()
	var jump := await _longest_move(90)
	same_events("signals", _events, "recovered")
	same("dynamic", [_figure.dynamic(), _figure.simulator.is_simulating_physics()], ["", false])
	at_most("longest move in a tick", jump, 0.2)
	near("head height", _figure.shown.Head.origin.y, 1.675, 0.001)
	at_most("mesh from collider", _figure.worst_mismatch, 0.001)


func check_a_figure_that_is_placed_and_made_limp_in_one_call() -> void:
	var other := Figure.new()
	add_child(other)
	other.position = Vector3(10, 0, 0)
	other.blend.go_limp()
	_figure.position = Vector3(-10, 0, 0)
	_blend.go_limp()
	await ticks(5)
	near_vector("a new one", other.shown.Hips.origin, Vector3(10, 1.07, 0), 0.05)
	near_vector("a teleported one", _figure.shown.Hips.origin, Vector3(-10, 1.07, 0), 0.05)


func check_a_weight_that_is_set_before_it_enters_the_tree() -> void:
	var other := Figure.new()
	other.position = Vector3(10, 0, 0)
	other.blend.set_bone_weight(&"Arm", 1.0)
	add_child(other)
	await seconds(1)
	same("dynamic", other.dynamic(), "Arm Forearm")
	at_least("the arm hangs", other.error_of("Forearm"), 0.3)


func check_bone_weights() -> void:
	_calm_the_arms()
	_blend.set_bone_weight(&"Shoulder", 1.0)
	same("weights", [&"Chest", &"Arm", &"Forearm"].map(_blend.get_bone_weight), [0.0, 1.0, 1.0])
	await seconds(4)
	same("dynamic", _figure.dynamic(), "Arm Forearm")
	near_vector("the arm hangs", _figure.shown.Forearm.origin, Vector3(0, 1.05, 0.2), 0.08)
	_shoot(&"Shin", Vector3(5, 0, 0))
	await seconds(1)
	same_events("a hit elsewhere", _events, "recovered")
	same("dynamic after it", _figure.dynamic(), "Arm Forearm")
	near_vector("the arm still hangs", _figure.shown.Forearm.origin, Vector3(0, 1.05, 0.2), 0.08)
	_blend.recover()
	await seconds(1)
	same("after recover()", [_figure.dynamic(), _blend.get_bone_weight(&"Arm")], ["", 0.0])


func check_a_firm_bone_keeps_its_angle_to_a_limp_parent() -> void:
	_figure.turn("Forearm", Vector3.RIGHT, 1.0)
	await ticks(2)
	_blend.set_bone_weight(&"Arm", 1.0, false)
	await seconds(3)
	same("weight of the child", _blend.get_bone_weight(&"Forearm"), 0.0)
	at_least("the arm hangs", _figure.error_of("Arm"), 0.1)
	near("the elbow", _bend("Arm", "Forearm"), 1.0, 0.1 if on_impetus else 0.4)


func check_a_bone_uses_the_larger_weight() -> void:
	_blend.set_bone_weight(&"Arm", 0.1)
	_blend.set_bone_weight(&"OtherArm", 1.0)
	_blend.physics_weight = 0.3
	await seconds(2)
	at_most("held", _figure.error_of("Forearm"), 0.03)
	at_least("limp by its own weight", _figure.error_of("OtherArm"), 0.2)
	_blend.physics_weight = 1.0
	await seconds(1)
	at_least("limp by the node's", _figure.error_of("Forearm"), 0.5)


func check_joint_limits_beat_the_pose() -> void:
	_blend.set_bone_weight(&"Head", 0.3)
	for tick in 30:
		_figure.turn("Head", Vector3.BACK, deg_to_rad(2.0 * tick + 2.0))
		await ticks(1)
	_blend.recover()
	await seconds(2)
	near("degrees", rad_to_deg(_bend("Chest", "Head")), 30, 2 if on_impetus else 10)
	same_events("signals", _events, "blocked")


func check_without_pin_root_it_keeps_its_pose_but_falls_over() -> void:
	_figure.turn("Forearm", Vector3.RIGHT, -1.0)
	await ticks(2)
	_blend.pin_root = false
	_blend.physics_weight = 0.1
	await ticks(15)
	_figure.bodies.Chest.apply_central_impulse(Vector3(40, 0, 0))
	await seconds(3)
	at_most("head height", _figure.shown.Head.origin.y, 0.5)
	near("the elbow", _bend("Arm", "Forearm"), 1.0, 0.15 if on_impetus else 0.4)
	near("the knee", _bend("Thigh", "Shin"), 0, 0.15 if on_impetus else 0.4)
	_blend.pin_root = true
	_blend.recover()
	await seconds(1.4)
	same_events("pinned again", _events, "recovered")


func check_max_torque() -> void:
	_calm_the_arms()
	_blend.set_bone_weight(&"OtherArm", 0.5)
	# Half of the arm's weight, 0.25 m out, is a torque of 3.7 N·m.
	_blend.max_torque = 5.0
	await seconds(2)
	at_most("sag with enough", _figure.error_of("OtherArm"), 0.03)
	_blend.max_torque = 0.5
	await seconds(4)
	at_least("sag with too little", _figure.error_of("OtherArm"), 0.2)


func check_freeing_a_bone_or_the_node_in_mid_reaction() -> void:
	_shoot(&"Chest", Vector3(20, 0, 0))
	await ticks(3)
	var lost := _figure.bodies.Forearm
	_figure.bodies.erase("Forearm")
	lost.free()
	await seconds(1)
	same_events("signals", _events, "recovered")
	_blend.go_limp()
	await ticks(3)
	_blend.free()
	await ticks(3)
	same("dynamic", _figure.dynamic(), "")


func check_earlier_modifiers_are_part_of_the_target() -> void:
	var look := LookAtModifier3D.new()
	_figure.skeleton.add_child(look)
	_figure.skeleton.move_child(look, 0)
	look.bone_name = "Arm"
	look.target_node = look.get_path_to(spawn(Node3D.new(), null, Vector3(5, 1.5, 0.2)))
	await ticks(3)
	_shoot(&"Arm", Vector3.ZERO)
	at_most("longest move in a tick", await _longest_move(45), 0.02)
	near_vector("still pointing", _figure.shown.Forearm.origin, Vector3(0.45, 1.5, 0.2), 0.01)
	same_events("signals", _events, "recovered")


func check_a_limp_figure_falls_asleep() -> void:
	_calm_the_arms()
	_blend.go_limp()
	_shoot(&"Chest", Vector3(20, 0, 0))
	await seconds(8)
	same("asleep", PhysicsServer3D.body_get_direct_state(_figure.bodies.Hips.get_rid()).sleeping, true)
	_blend.recover()
	await seconds(1.4)
	same_events("recover() wakes it", _events, "recovered")


func check_bad_input_is_refused() -> void:
	await expect_error("Tail", func() -> void: _blend.hit(&"Tail", Vector3.UP, Vector3.ZERO))
	await expect_error("Tail", func() -> void: _blend.set_bone_weight(&"Tail", 0.5))
	await expect_error("Tail", func() -> void: _blend.get_bone_weight(&"Tail"))
	await expect_error("weight", func() -> void: _blend.set_bone_weight(&"Arm", 1.5))
	await expect_error("position", func() -> void: _blend.hit(&"Arm", Vector3.UP, Vector3.INF))
	await expect_error("max_torque", func() -> void: _blend.max_torque = -1.0)
	await ticks(2)
	same("untouched", [_figure.dynamic(), _blend.max_torque], ["", INF])
	var misplace := func() -> void:
		_figure.skeleton.move_child(_blend, -1)
		await ticks(50)
	await expect_error("just before a PhysicalBoneSimulator3D", misplace)


## [param pop] is how much further than its animation a bone may move in the tick when that takes over.
func _shoot_a_runner(pop: float) -> void:
	_figure.speed = 5.0
	_figure.stride = 0.6
	await ticks(20)
	_shoot(&"Chest", Vector3(0, 0, 60))
	same("dynamic", _figure.dynamic(), "Chest Head Arm Forearm OtherArm")
	near("weight of the subtree", _blend.get_bone_weight(&"Forearm"), 0.7, 1e-6)
	same("other weights", [_blend.get_bone_weight(&"Hips"), _blend.physics_weight], [0.0, 0.0])
	await ticks(6)
	at_least("the head swings away", _figure.shown.Head.origin.z, 0.05)
	near("it keeps up", _figure.shown.Chest.origin.x, _figure.position.x, 0.03)
	at_most("the legs run on", _figure.error_of("Shin"), 0.0001)
	var last_error := NAN
	for tick in 50:
		if _figure.dynamic():
			last_error = _figure.bodies.keys().map(_figure.error_of).max()
		await ticks(1)
	same_events("signals", _events, "recovered")
	same("dynamic afterwards", _figure.dynamic(), "")
	at_most("error as the animation takes over", last_error, pop)
	at_most("mesh from collider", _figure.worst_mismatch, 0.001)


## So that a limp arm comes to hang still.
func _calm_the_arms() -> void:
	for key: String in ["Arm", "Forearm", "OtherArm"]:
		_figure.bodies[key].linear_damp = 4.0


func _shoot(bone: StringName, impulse: Vector3, weight := 0.7) -> void:
	_blend.hit(bone, impulse, _figure.bodies[bone].global_position, weight)


func _bend(parent: String, child: String) -> float:
	return _figure.shown[parent].basis.get_rotation_quaternion().angle_to(
		_figure.shown[child].basis.get_rotation_quaternion()
	)


## Of any bone in the mesh, in one of the next [param count] ticks.
func _longest_move(count: int) -> float:
	var longest := 0.0
	for tick in count:
		var earlier := _figure.shown.duplicate()
		await ticks(1)
		for key: String in earlier:
			longest = peak(longest, _figure.shown[key].origin.distance_to(earlier[key].origin))
	return longest
