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


func check_every_new_joint_takes_one() -> void:
	var breakers: Array[Node] = []
	for kind: String in ["Weld", "Distance", "Wheel", "Pulley"]:
		var at := xy(3 * breakers.size(), 0)
		var weight := rigid(ball(0.2), at + xy(0, -1), {"mass": 5.0})
		breakers.append(_watch(join("Impetus%sJoint" % kind, post(at + xy(1, 0)), weight, at), 4 * G))
	var wheels := [floating(ball(0.2), xy(0, 5)), floating(ball(0.2), xy(1, 5), {"constant_torque": torque(2)})]
	var gear := spawn(make("ImpetusGearJoint"), null, Vector3.ZERO)
	gear.joint_a = join("ImpetusWheelJoint", post(xy(0, 5)), wheels[0], xy(0, 5)).get_path()
	gear.joint_b = join("ImpetusWheelJoint", post(xy(0, 5)), wheels[1], xy(1, 5)).get_path()
	breakers.append(_watch(gear, INF, 0.9))
	await seconds(1)
	same("broken", breakers.map(func(breaker: Node) -> bool: return breaker.is_broken()), [true, true, true, true, true])


func check_what_breaks_does_not_stop_the_ram() -> void:
	var panel := floating(box(0.2, 2, 2), Vector3.ZERO, {"mass": 10.0})
	_watch(join("ImpetusWeldJoint", post(xy(0, 3)), panel, Vector3.ZERO), 500)
	var ram := floating(box(1, 1), xy(-3, 0), {"mass": 100.0, "velocity": xy(20, 0)})
	await seconds(0.5)
	near("speed", velocity_of(ram).x, (2000 - 500 * DT) / 110, 0.1)
	near("way", position_of(ram).x, -0.6 + (0.5 - 2.4 / 20) * 18.1, 0.15)
	same("signals", _reports.size(), 1)
	within("the load that was asked", _reports[0].x, 2000 / DT, 0.05)


func check_a_bounce_passes_no_more_than_the_limit() -> void:
	var panel := floating(box(0.2, 2, 2), Vector3.ZERO, {"mass": 10.0, "bounce": 0.5})
	_watch(join("PinJoint", post(xy(0, 3)), panel, Vector3.ZERO), 5000)
	var ram := floating(box(1, 1), xy(-3, 0), {"mass": 100.0, "velocity": xy(20, 0)})
	await seconds(0.5)
	within("momentum lost", 2000 - 100 * velocity_of(ram).x - 10 * velocity_of(panel).x, 5000 * DT, 0.02)


func check_a_cannonball_makes_a_hole_in_a_welded_wall() -> void:
	var bricks := {}
	var base := post(xy(0, -1))
	for row in 12:
		for column in 2 if flat else 12:
			var at := xy(0.4 * column, 0.4 * row)
			var brick := rigid(box(0.39, 0.39), at, {"mass": 4.0})
			bricks[Vector2i(column, row)] = brick
			_watch(join("ImpetusWeldJoint", bricks.get(Vector2i(column, row - 1), base), brick, at - xy(0, 0.2)), 3000, 3000)
			if column > 0:
				_watch(join("ImpetusWeldJoint", bricks[Vector2i(column - 1, row)], brick, at - xy(0.2, 0)), 3000, 3000)
	await seconds(0.5)
	same("broken by its own weight", _reports.size(), 0)
	var start := xy(-2, 2.0) if flat else Vector3(2.2, 2.2, -2)
	var shot := floating(ball(0.3), start, {"mass": 50.0, "velocity": xy(40, 0) if flat else Vector3(0, 0, 40)})
	await seconds(0.3)
	at_least("speed", velocity_of(shot).length(), 15)
	between("broken joints", _reports.size(), 4, 60)
	if not flat:
		await seconds(2)
		var standing := bricks.values().filter(func(brick: Node) -> bool: return absf(brick.position.z) < 0.05)
		at_least("bricks that still stand", standing.size(), 125)


## Twenty planks of 1 kg, which hang as a chain does under a level pull of [param pull] newtons.
func _bridge(pull: float, strength: float) -> Array[Node]:
	var planks: Array[Node] = []
	var at := Vector3.ZERO
	var last := post(at)
	for index in 20:
		var span := xy(pull, (index - 9.5) * G).normalized() * 0.5
		planks.append(rigid(box(0.48, 0.1, 1), at + span / 2, {"angle": atan2(span.y, span.x)}))
		_watch(join("PinJoint" if flat else "HingeJoint", last, planks[-1], at), strength)
		last = planks[-1]
		at += span
	_watch(join("PinJoint" if flat else "HingeJoint", last, post(at), at), strength)
	return planks


func check_a_bridge_bears_only_its_weight_on_spawning_and_parts_at_one_place() -> void:
	var planks := _bridge(300, 1.05 * Vector2(300, 10 * G).length())
	await seconds(2)
	same("broken with 5% to spare", _reports.size(), 0)
	planks[6].mass = 10.0
	await seconds(0.2)
	same("broken under a load", _reports.size(), 1)


func check_misuse_gives_one_error() -> void:
	var breaker: Node = make("JointBreaker")
	await expect_error("child of a Joint", func() -> void: add_child(breaker))
	await expect_error("max_force", func() -> void: breaker.max_force = -1.0)
	await expect_error("max_torque", func() -> void: breaker.max_torque = NAN)
	same("values", [breaker.max_force, breaker.max_torque, breaker.is_broken()], [INF, INF, false])
