extends "res://lib/check.gd"
## What joints do in both dimensions: they hold, read their loads, and survive rewiring and bad input.


func _force_getter() -> Callable:
	return Impetus2D.joint_get_force if flat else Impetus3D.joint_get_force


func _force(joint: Node) -> Vector3:
	return from_engine(_force_getter().call(joint.get_rid()))


func _server_pin(joint: RID, a: RID, b: RID, at := Vector3.ZERO) -> void:
	if flat:
		server.joint_make_pin(joint, to_engine(at), a, b)
	else:
		var local := func(body: RID) -> Vector3:
			return at * server.body_get_state(body, server.BODY_STATE_TRANSFORM) if body.is_valid() else at
		server.joint_make_pin(joint, a, local.call(a), b, local.call(b))


func check_a_chain_bears_a_hundred_times_a_link() -> void:
	for angle: float in [-PI / 2, -0.3]:
		var links: Array[Node] = [post(Vector3.ZERO)]
		for i in 20:
			links.append(rigid(box(0.5, 0.1, 0.1), on_slope(angle, 0.25 + 0.5 * i, 0), {"angle": angle}))
		links.append(rigid(ball(0.4), on_slope(angle, 10, 0), {"mass": 100.0}))
		for i in 21:
			join("PinJoint", links[i], links[i + 1], on_slope(angle, 0.5 * i, 0))
		var longest := 0.0
		for i in 300:
			await ticks(1)
			longest = peak(longest, position_of(links[-1]).length())
		at_most("stretch in percent from %.1f" % angle, (longest / 10 - 1) * 100, 3)
		for child in get_children():
			child.free()


## 2 kg on 50 N/m and 2 N·s/m, let go at the spring's rest. A 2D spring's damping counts eight times.
func check_a_spring_is_the_same_at_any_tick_rate() -> void:
	var decay := 0.5
	var omega := sqrt(25 - decay * decay)
	for rate: int in [30, 60, 120]:
		Engine.physics_ticks_per_second = rate
		await ticks(3)
		var weight := rigid(ball(0.2), xy(0, -2), {"mass": 2.0, "can_sleep": false})
		hang_on_spring(weight, 50.0, 0.25 if flat else 2.0)
		var worst := 0.0
		for tick in 3 * rate:
			await ticks(1)
			# A velocity is that of the middle of the last step, so the weight was let go half a step early.
			var time := (tick + 1.5) / rate
			var swing := exp(-decay * time) * (cos(omega * time) + decay / omega * sin(omega * time))
			worst = peak(worst, absf(position_of(weight).y + 2 + 2 * G / 50 * (1 - swing)))
		at_most("distance from the exact motion at %d ticks" % rate, worst, 0.012)
		for child in get_children():
			child.free()
	Engine.physics_ticks_per_second = 60


func check_hanging_masses_read_their_weight() -> void:
	var upper := rigid(ball(0.2), xy(0, -1), {"mass": 3.0})
	var lower := rigid(ball(0.2), xy(0, -2), {"mass": 7.0})
	var top := join("PinJoint", post(Vector3.ZERO), upper, Vector3.ZERO)
	var middle := join("PinJoint", lower, upper, xy(0, -1.5))
	for state: String in ["awake", "asleep"]:
		await seconds(0.4 if state == "awake" else 1.0)
		same("sleeping", lower.sleeping, state == "asleep")
		near_vector("top, " + state, _force(top), xy(0, 10 * G), 0.02 * 10 * G)
		near_vector("on B, which is the upper one, " + state, _force(middle), xy(0, -7 * G), 0.02 * 7 * G)


func check_a_locked_arm_reads_its_torque() -> void:
	var arm := rigid(box(2, 0.2, 0.2), xy(1, 0), {"mass": 4.0})
	var options := {"angular_limit_enabled": true} if flat else {}
	var joint := join("PinJoint" if flat else "Generic6DOFJoint", post(Vector3.ZERO), arm, Vector3.ZERO, options)
	await seconds(0.4)
	var rid: RID = joint.get_rid()
	var read: float = -Impetus2D.joint_get_torque(rid) if flat else Impetus3D.joint_get_torque(rid).z
	within("torque", read / (unit * unit), 4 * G, 0.02)
	near("sag", angle_of(arm), 0, 0.002)


func check_a_lone_body_hangs_from_the_world() -> void:
	var bob := rigid(ball(0.2), xy(5, 2), {"mass": 2.0})
	var joint: RID = server.joint_create()
	_server_pin(joint, bob.get_rid(), RID(), xy(5, 3))
	await seconds(1)
	near_vector("position", position_of(bob), xy(5, 2), 0.005)
	near_vector("force", from_engine(_force_getter().call(joint)), xy(0, 2 * G), 0.1)
	server.free_rid(joint)
	await seconds(0.5)
	within("fall once it is freed", velocity_of(bob).y, -G / 2, 0.05)


func check_rewiring_moves_the_load() -> void:
	var first := rigid(ball(0.2), xy(0, -1), {"collision_mask": 0})
	var second := rigid(ball(0.2), xy(0, -2), {"freeze": true, "collision_mask": 0})
	var joint := join("PinJoint", post(Vector3.ZERO), first, Vector3.ZERO)
	await seconds(1)
	same("asleep", first.sleeping, true)
	second.freeze = false
	joint.node_b = second.get_path()
	await seconds(0.5)
	within("the first falls", velocity_of(first).y, -G / 2, 0.05)
	near_vector("the second hangs", position_of(second), xy(0, -2), 0.005)


func check_the_collision_switch_works_at_run_time() -> void:
	var shelf := fixed(box(4, 0.5), xy(2, -0.5))
	var bob := rigid(ball(0.25), xy(2, 0))
	var joint: RID = server.joint_create()
	_server_pin(joint, shelf.get_rid(), bob.get_rid())
	await seconds(1)
	near("rests on the shelf", position_of(bob).y, 0, 0.02)
	server.joint_disable_collisions_between_bodies(joint, true)
	same("the switch", server.joint_is_disabled_collisions_between_bodies(joint), true)
	server.body_remove_collision_exception(bob.get_rid(), shelf.get_rid())
	await seconds(0.7)
	at_most("swings through it", position_of(bob).y, -1.5)
	server.free_rid(joint)


func check_a_joint_outlives_its_bodies_and_their_space() -> void:
	var hook := rigid(ball(0.2), Vector3.ZERO, {"freeze": true})
	var bob := rigid(ball(0.2), xy(0, -1))
	var joint: RID = server.joint_create()
	_server_pin(joint, hook.get_rid(), bob.get_rid())
	await ticks(5)
	remove_child(bob)
	await ticks(5)
	add_child(bob)
	await seconds(1)
	near_vector("back in the space", position_of(bob), xy(0, -1), 0.005)
	hook.free()
	await seconds(0.5)
	within("fall once the hook is freed", velocity_of(bob).y, -G / 2, 0.05)
	near_vector("force", from_engine(_force_getter().call(joint)), Vector3.ZERO, 0)
	server.pin_joint_set_param(joint, 0, 0.5)
	server.joint_clear(joint)
	same("type when cleared", server.joint_get_type(joint), server.JOINT_TYPE_MAX)
	server.free_rid(joint)


func check_a_moving_hook_wakes_and_carries_its_load() -> void:
	var hook := animatable(ball(0.1), Vector3.ZERO)
	var bob := rigid(ball(0.2), xy(0, -1))
	join("PinJoint", hook, bob, Vector3.ZERO)
	await seconds(1)
	same("asleep", bob.sleeping, true)
	for i in 90:
		hook.position += to_engine(xy(0, 0.05 * DT))
		await ticks(1)
	same("asleep on a slow hook", bob.sleeping, false)
	near_vector("velocity", velocity_of(bob), xy(0, 0.05), 0.005)
	near("distance", position_of(hook).y - position_of(bob).y, 1, 0.003)


func check_anchors_stay_put_when_the_centre_of_mass_moves() -> void:
	var plank := rigid(box(2, 0.2, 0.2), Vector3.ZERO, {"angular_damp": 4.0, "linear_damp": 4.0})
	join("PinJoint", post(Vector3.ZERO), plank, Vector3.ZERO)
	await seconds(1)
	plank.center_of_mass_mode = 1
	plank.center_of_mass = to_engine(xy(0.5, 0))
	await seconds(3)
	near_vector("origin", position_of(plank), Vector3.ZERO, 0.003)
	near("angle", angle_of(plank), -PI / 2, 0.1)


func check_bad_input_is_refused_and_changes_nothing() -> void:
	var bob := rigid(ball(0.2), xy(0, -1))
	var body: RID = bob.get_rid()
	var joint: RID = server.joint_create()
	await expect_error("not a pin joint", func() -> void: server.pin_joint_set_param(joint, 0, 0.5))
	_server_pin(joint, body, RID())
	await expect_error("to itself", func() -> void: _server_pin(joint, body, body))
	await expect_error("empty", func() -> void: _server_pin(joint, RID(), body))
	await expect_error("not finite", func() -> void: _server_pin(joint, body, RID(), xy(NAN, 0)))
	await expect_error("not finite", func() -> void: server.pin_joint_set_param(joint, 0, NAN))
	await expect_error("not a known joint parameter", func() -> void: server.pin_joint_set_param(joint, 9, 1.0))
	await expect_error("wrong kind", func() -> void: _force_getter().call(body))
	if flat:
		await expect_error("not a damped spring", func() -> void: server.damped_spring_joint_set_param(joint, 0, 1.0))
		await expect_error("outside", func() -> void: server.joint_set_param(joint, server.JOINT_PARAM_MAX_FORCE, -1.0))
	else:
		var flattened := Transform3D(Basis.from_scale(Vector3(1, 0, 1)))
		await expect_error("singular", func() -> void: server.joint_make_hinge(joint, body, flattened, RID(), pose(xy(0, 0))))
	await seconds(1)
	same("type", server.joint_get_type(joint), server.JOINT_TYPE_PIN)
	near_vector("it still hangs", position_of(bob), xy(0, -1), 0.005)
	server.free_rid(joint)


func check_a_lid_with_collisions_on_rests_on_its_box() -> void:
	var lid := rigid(box(1, 0.1, 1), on_slope(1.0, 0.5, 0.05), {"angle": 1.0})
	var options := {"disable_collision" if flat else "exclude_nodes_from_collision": false}
	join("PinJoint" if flat else "HingeJoint", fixed(box(1, 1), xy(0.5, -0.5)), lid, Vector3.ZERO, options)
	await seconds(2)
	near("angle", angle_of(lid), 0, 0.01)
	same("asleep", lid.sleeping, true)


## Godot's 2D angles are clockwise on the screen, which the rig reads as negative.
func check_pin_signs_2d() -> void:
	var wheel := floating(ball(0.5), Vector3.ZERO)
	var joint := join("PinJoint", post(Vector3.ZERO), wheel, Vector3.ZERO, {
		"motor_enabled": true,
		"motor_target_velocity": 1.0,
		"angular_limit_enabled": true,
		"angular_limit_lower": -0.2,
		"angular_limit_upper": 0.7,
	})
	await seconds(0.3)
	within("speed", wheel.angular_velocity, 1, 0.01)
	await seconds(1)
	near("upper stop", wheel.rotation, 0.7, 0.003)
	joint.motor_target_velocity = -5.0
	await seconds(0.5)
	near("lower stop", wheel.rotation, -0.2, 0.003)


## In Godot Physics at 60 ticks, the pin gives by softness · impulse per tick / (0.2 · 60).
func check_a_soft_pin_sags_as_in_godot_2d() -> void:
	var weight := rigid(ball(0.2), Vector3.ZERO, {"mass": 3.0})
	join("PinJoint", post(Vector3.ZERO), weight, Vector3.ZERO, {"softness": 4.0})
	await seconds(3)
	within("sag", -position_of(weight).y, 4 * 3 * G * DT / (0.2 * 60), 0.03)


func check_getters_of_an_invalid_joint_answer_as_in_godot() -> void:
	var answers := []
	await expect_error("joint_get_type", func() -> void: answers.append(server.joint_get_type(RID())))
	var is_disabled := func() -> void: answers.append(server.joint_is_disabled_collisions_between_bodies(RID()))
	await expect_error("joint_is_disabled_collisions_between_bodies", is_disabled)
	same("type and switch", answers, [server.JOINT_TYPE_MAX, true])


func _racing_wheel(at: Vector3) -> Array[Node]:
	var wheel := floating(ball(0.5), at, {"mass": 100.0})
	return [wheel, join("PinJoint", post(at), wheel, at, {"motor_enabled": true, "motor_target_velocity": 6000.0})]


## The wheels' inertia is 125,000, and Godot's motor gives 16 times the missing speed as an impulse in each tick.
func check_a_racing_motor_is_weak_and_warned_of_once_2d() -> void:
	var wheels := []
	var race := func() -> void:
		for i in 3:
			wheels.append(_racing_wheel(xy(2 * i, 0))[0])
			await seconds(1)
	await expect_warning("set motor_target_velocity to", race)
	within("spin after a second", wheels[-1].angular_velocity, 6000 * (1 - exp(-16 * 60 / 125e3)), 0.02)


func check_a_racing_motor_with_a_torque_has_that_torque_2d() -> void:
	var parts := _racing_wheel(xy(0, 0))
	server.joint_set_param(parts[1].get_rid(), server.JOINT_PARAM_MAX_FORCE, 250e3)
	await seconds(1)
	within("spin after a second", parts[0].angular_velocity, 2, 0.02)
