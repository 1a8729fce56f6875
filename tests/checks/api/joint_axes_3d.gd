extends "res://lib/check.gd"
## The signs, limits, motors and springs of the 3D joints. Jolt runs these too, as a second opinion.

const NAMES: Array[String] = ["x", "y", "z"]
const AXES: Array[Vector3] = [Vector3.RIGHT, Vector3.UP, Vector3.BACK]

var _count := 0


func engines() -> Array[String]:
	return [IMPETUS, JOLT]


## A weightless ball on a joint of its own. A lone one has the world in place of a post.
func _mount(kind: String, options: Dictionary, lone := false) -> RigidBody3D:
	_count += 1
	var at := xy(3 * _count, 0)
	var body := floating(ball(0.5), at)
	if lone:
		spawn(make(kind), null, at, options).node_a = body.get_path()
	else:
		join(kind, post(at), body, at, options)
	body.set_meta("home", at)
	return body


## Gives each key's % the name of an axis.
func _on(axis: int, options: Dictionary) -> Dictionary:
	var named := {}
	for key: String in options:
		named[key % NAMES[axis]] = options[key]
	return named


func _turn(body: Node3D) -> Vector3:
	var rotation := body.quaternion if body.quaternion.w >= 0 else -body.quaternion
	return rotation.get_axis().normalized() * rotation.get_angle()


func check_a_hinge_turns_clockwise() -> void:
	var options := {"motor/enable": true, "angular_limit/enable": true, "angular_limit/upper": 0.6}
	var bodies := [_mount("HingeJoint", options), _mount("HingeJoint", options, true)]
	await seconds(0.3)
	for body: RigidBody3D in bodies:
		near_vector("spin", body.angular_velocity, Vector3(0, 0, -1), 0.01)
	await seconds(1)
	for body: RigidBody3D in bodies:
		near_vector("upper stop", _turn(body), Vector3(0, 0, -0.6), 0.02)


## The ball's inertia is 0.1, and 0.002 N·m·s in each tick is 0.12 N·m. Godot Physics allows that much in each
## iteration, so with one it agrees with Jolt.
func check_a_hinge_motor_is_limited_per_iteration() -> void:
	if on_impetus:
		server.space_set_param(space, server.SPACE_PARAM_SOLVER_ITERATIONS, 1)
	var body := _mount("HingeJoint", {"motor/enable": true, "motor/target_velocity": 9.0, "motor/max_impulse": 0.002})
	await seconds(1)
	within("spin", body.angular_velocity.z, -1.2, 0.03)
	if on_impetus:
		server.space_set_param(space, server.SPACE_PARAM_SOLVER_ITERATIONS, 4)
		await seconds(1)
		within("spin with four", body.angular_velocity.z, -6, 0.03)


func check_a_hinge_limit_may_pass_half_a_turn() -> void:
	var body := _mount("HingeJoint", {
		"motor/enable": true,
		"motor/target_velocity": 4.0,
		"angular_limit/enable": true,
		"angular_limit/lower": -0.5,
		"angular_limit/upper": 4.0,
	})
	await seconds(2)
	near_vector("stop", _turn(body), Vector3(0, 0, TAU - 4), 0.03)


func check_six_dof_motors_and_limits() -> void:
	var spinners := []
	var stoppers := []
	for axis in 3:
		var motors := {
			"angular_motor_%s/enabled": true,
			"angular_motor_%s/target_velocity": 5.0,
			"linear_motor_%s/enabled": true,
			"linear_motor_%s/target_velocity": 1.0,
			"linear_motor_%s/force_limit": 20.0,
			"linear_limit_%s/lower_distance": -0.1,
			"linear_limit_%s/upper_distance": 0.4,
		}
		var stops := {"angular_limit_%s/lower_angle": -0.2, "angular_limit_%s/upper_angle": 0.9}
		stops["angular_motor_%s/force_limit"] = 1.0
		spinners.append(_mount("Generic6DOFJoint", _on(axis, motors.merged({"angular_limit_%s/enabled": false}))))
		stoppers.append(_mount("Generic6DOFJoint", _on(axis, motors.merged(stops)), true))
	await seconds(2)
	for axis in 3:
		near_vector("spin about " + NAMES[axis], spinners[axis].angular_velocity, AXES[axis] * -5, 0.05)
		near_vector("stop about " + NAMES[axis], _turn(stoppers[axis]), AXES[axis] * -0.9, 0.03)
		var travel: Vector3 = stoppers[axis].position - stoppers[axis].get_meta("home")
		near_vector("stop along " + NAMES[axis], travel, AXES[axis] * 0.4, 0.01)


func check_six_dof_springs_reach_their_equilibrium() -> void:
	var angles := Vector3(0.5, -0.4, 0.8)
	var offset := Vector3(0.2, 0.3, -0.1)
	for limited: bool in [false, true]:
		var options := {}
		for axis in 3:
			options.merge(_on(axis, {
				"linear_limit_%s/enabled": false,
				"linear_spring_%s/enabled": true,
				"linear_spring_%s/stiffness": 100.0,
				"linear_spring_%s/damping": 20.0,
				"linear_spring_%s/equilibrium_point": offset[axis],
				"angular_limit_%s/enabled": limited,
				"angular_limit_%s/lower_angle": -1.4,
				"angular_limit_%s/upper_angle": 1.4,
				"angular_spring_%s/enabled": true,
				"angular_spring_%s/stiffness": 10.0,
				"angular_spring_%s/damping": 2.0,
				"angular_spring_%s/equilibrium_point": angles[axis],
			}))
		var body := _mount("Generic6DOFJoint", options)
		await seconds(2)
		near_vector("offset", body.position - body.get_meta("home"), offset, 0.005)
		var wanted := Basis.from_euler(-angles, EULER_ORDER_ZYX).get_rotation_quaternion()
		near("angle from the target, limited %s" % limited, body.quaternion.angle_to(wanted), 0, 0.01)


## 0.1 kg·m² on 2.5 N·m/rad.
func check_an_angular_spring_has_its_period() -> void:
	var body := _mount("Generic6DOFJoint", {
		"angular_limit_z/enabled": false, "angular_spring_z/enabled": true, "angular_spring_z/stiffness": 2.5
	})
	body.angular_velocity = Vector3(0, 0, 1)
	within("period", await period_of(func() -> float: return angle_of(body), 4), TAU / 5, 0.02)


func check_a_slider_keeps_its_line_and_its_ends() -> void:
	var body := _mount("SliderJoint", {"linear_limit/lower_distance": -0.2, "linear_limit/upper_distance": 0.7})
	for side: int in [1, -1]:
		body.constant_force = Vector3(5 * side, 3, -4)
		body.constant_torque = Vector3(1, 1, 1)
		await seconds(1.5)
		near_vector("end", body.position - body.get_meta("home"), xy(0.7 if side > 0 else -0.2, 0), 0.005)
		near_vector("turn", _turn(body), Vector3.ZERO, 0.005)


func check_parameters_read_back() -> void:
	var a: RID = floating(ball(0.5), xy(0, 0)).get_rid()
	var b: RID = floating(ball(0.5), xy(2, 0)).get_rid()
	var joint := PhysicsServer3D.joint_create()
	PhysicsServer3D.joint_make_pin(joint, a, xy(1, 0), b, xy(-1, 0))
	PhysicsServer3D.pin_joint_set_local_b(joint, xy(-1, 2))
	same("local A", PhysicsServer3D.pin_joint_get_local_a(joint), xy(1, 0))
	same("local B", PhysicsServer3D.pin_joint_get_local_b(joint), xy(-1, 2))
	var counts := {"hinge": 8, "slider": 22, "cone_twist": 5} if on_impetus else {}
	for stem: String in counts:
		server.call("joint_make_" + stem, joint, a, Transform3D(), b, Transform3D())
		same("type", server.joint_get_type(joint), counts.keys().find(stem) + 1)
		for number: int in counts[stem]:
			server.call(stem + "_joint_set_param", joint, number, 0.25 * number)
		for number: int in counts[stem]:
			same("%s %d" % [stem, number], server.call(stem + "_joint_get_param", joint, number), 0.25 * number)
	PhysicsServer3D.free_rid(joint)
