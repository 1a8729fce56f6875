extends "res://lib/check.gd"
## JointBreaker2D and JointBreaker3D.

var _reports: Array[Vector2] = []


func _watch(joint: Node, force := INF, turning := INF) -> Node:
	var breaker: Node = make("JointBreaker")
	breaker.max_force = force * unit
	breaker.max_torque = turning * unit * unit
	breaker.broken.connect(func(f: float, t: float) -> void: _reports.append(Vector2(f / unit, t / unit / unit)))
	joint.add_child(breaker)
	return breaker


func check_it_holds_below_the_limit_and_breaks_above() -> void:
	var weight := rigid(ball(0.2), xy(0, -1), {"mass": 5.0})
	var breaker := _watch(join("PinJoint", post(Vector3.ZERO), weight, Vector3.ZERO), 5.3 * G)
	await seconds(1)
	same("broken at 5 kg", breaker.is_broken(), false)
	weight.mass = 5.5
	await seconds(0.5)
	same("broken at 5.5 kg", breaker.is_broken(), true)
	same("signals", _reports.size(), 1)
	between("force", _reports[0].x, 5.3 * G, 5.7 * G)
	within("fall", velocity_of(weight).y, -G / 2, 0.1)


func check_torque_breaks_a_locked_joint() -> void:
	var arm := rigid(box(2, 0.2, 0.2), xy(1, 0))
	var options := {"angular_limit_enabled": true} if flat else {}
	var joint := join("PinJoint" if flat else "Generic6DOFJoint", post(Vector3.ZERO), arm, Vector3.ZERO, options)
	var breaker := _watch(joint, INF, 1.1 * G)
	await seconds(1)
	same("asleep and whole", [arm.sleeping, breaker.is_broken()], [true, false])
	breaker.max_torque = 0.9 * G * unit * unit
	await ticks(3)
	same("broken", breaker.is_broken(), true)
	within("torque", _reports[0].y, G, 0.02)


func check_repair_restores_the_anchors() -> void:
	var weight := rigid(ball(0.2), xy(0, -1))
	var breaker := _watch(join("PinJoint", post(Vector3.ZERO), weight, Vector3.ZERO), 1.0)
	await seconds(0.5)
	at_most("height when broken", position_of(weight).y, -2)
	breaker.max_force = INF
	breaker.repair()
	same("broken", breaker.is_broken(), false)
	await seconds(0.5)
	near_vector("position", position_of(weight), xy(0, -1), 0.01)
	same("signals", _reports.size(), 1)


func check_the_bodies_collide_once_it_has_broken() -> void:
	var weight := rigid(ball(0.25), xy(0, 1))
	_watch(join("PinJoint", ground(), weight, xy(0, 2)), 1.0)
	await seconds(1.5)
	near("height", position_of(weight).y, 0.25, 0.02)


func check_a_handler_may_free_the_joint() -> void:
	var weights := [rigid(ball(0.2), xy(0, -1)), rigid(ball(0.2), xy(1, -1))]
	var joints := [0, 1].map(func(i: int) -> Node: return join("PinJoint", post(xy(i, 0)), weights[i], xy(i, 0)))
	var free_both := func(_force: float, _torque: float) -> void:
		joints[0].queue_free()
		joints[1].free()
		weights[1].free()
	_watch(joints[0], 1.0).broken.connect(free_both)
	_watch(joints[1], 1.0)
	await ticks(5)
	same("signals", _reports.size(), 1)


func check_a_removed_breaker_leaves_the_joint_unbreakable() -> void:
	var weight := rigid(ball(0.2), xy(0, -1))
	_watch(join("PinJoint", post(Vector3.ZERO), weight, Vector3.ZERO), 1.0).free()
	await seconds(0.5)
	near_vector("position", position_of(weight), xy(0, -1), 0.01)


func check_misuse_gives_one_error() -> void:
	var breaker: Node = make("JointBreaker")
	await expect_error("child of a Joint", func() -> void: add_child(breaker))
	await expect_error("max_force", func() -> void: breaker.max_force = -1.0)
	await expect_error("max_torque", func() -> void: breaker.max_torque = NAN)
	same("values", [breaker.max_force, breaker.max_torque, breaker.is_broken()], [INF, INF, false])
