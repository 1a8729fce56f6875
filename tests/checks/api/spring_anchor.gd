extends "res://lib/check.gd"
## SpringAnchor, on every engine.


func engines() -> Array[String]:
	return ALL_ENGINES


func check_defaults() -> void:
	var anchor := _anchor(null, Vector3.ZERO)
	same("body", [anchor.body, anchor.body_offset], [null, to_engine(Vector3.ZERO)])
	same("spring", [anchor.frequency, anchor.damping_ratio, anchor.angular_frequency], [2.0, 1.0, 0.0])
	same("limits", [anchor.rest_length, anchor.max_force, anchor.max_torque], [0.0, INF, INF])
	near_vector("force", from_engine(anchor.get_force()), Vector3.ZERO, 0)


func check_it_holds_any_mass_at_any_frequency() -> void:
	var cases := []
	for mass: float in [0.001, 1.0, 1000.0]:
		for frequency: float in [1.0, 2.0, 10.0, 60.0, 1000.0]:
			var at := xy(3 * cases.size(), 0)
			var body := rigid(box(0.5, 0.5), at + xy(0.5, 0.5), {"mass": mass, "can_sleep": false})
			cases.append([body, _anchor(body, at, {"frequency": frequency})])
	await seconds(3)
	for case: Array in cases:
		var sag := G / pow(TAU * case[1].frequency, 2)
		var what := "%s kg at %s Hz" % [case[0].mass, case[1].frequency]
		near_vector(what, position_of(case[0]) - position_of(case[1]), xy(0, -sag), 0.002 + 0.02 * sag)
		near_vector(what + ": force per kg", from_engine(case[1].get_force()) / case[0].mass, xy(0, G), 0.2)


func check_undamped_it_keeps_its_amplitude_and_frequency() -> void:
	var body := floating(ball(0.2), xy(1, 0))
	_anchor(body, Vector3.ZERO, {"damping_ratio": 0.0})
	await seconds(0.9)
	var amplitude := 0.0
	for tick in 12:
		await ticks(1)
		amplitude = peak(amplitude, position_of(body).x)
	between("amplitude after a second", amplitude, 0.9, 1.01)
	within("period", await period_of(func() -> float: return position_of(body).x, 2), 0.5, 0.02)


func check_critical_damping_does_not_overshoot() -> void:
	var body := floating(ball(0.2), xy(1, 0))
	_anchor(body, Vector3.ZERO)
	var overshoot := 0.0
	for tick in 60:
		await ticks(1)
		overshoot = peak(overshoot, -position_of(body).x)
		if tick == 14:
			near("after 0.25 s", position_of(body).x, (1 + PI) * exp(-PI), 0.02)
	at_most("overshoot", overshoot, 0.001)


func check_damping_is_relative_to_the_anchor() -> void:
	var body := floating(ball(0.2), Vector3.ZERO)
	var anchor := _anchor(body, Vector3.ZERO)
	for tick in 90:
		anchor.position += to_engine(xy(5 * DT, 0))
		await ticks(1)
	near_vector("lag", position_of(anchor) - position_of(body), Vector3.ZERO, 0.02)
	anchor.release()
	await ticks(10)
	near_vector("thrown at", velocity_of(body), xy(5, 0), 0.01)


func check_a_tween_moves_the_anchor_in_the_same_tick() -> void:
	var body := floating(ball(0.2), Vector3.ZERO)
	var anchor := _anchor(body, Vector3.ZERO, {"frequency": 5.0})
	var tween := create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	tween.tween_property(anchor, "position", to_engine(xy(12, 0)), 2)
	await seconds(1)
	near_vector("lag", position_of(anchor) - position_of(body), Vector3.ZERO, 0.02)


func check_reset_motion_after_a_teleport() -> void:
	var body := floating(ball(0.2), Vector3.ZERO)
	var anchor := _anchor(body, Vector3.ZERO)
	await ticks(3)
	teleport(body, xy(30, 0))
	anchor.position = to_engine(xy(30, 0))
	anchor.reset_motion()
	await ticks(3)
	near_vector("velocity", velocity_of(body), Vector3.ZERO, 0.001)


func check_it_may_sleep_and_a_moved_anchor_wakes_it() -> void:
	var body := rigid(ball(0.2), Vector3.ZERO)
	var anchor := _anchor(body, Vector3.ZERO)
	await seconds(2)
	if not on_impetus:
		body.sleeping = true
		await ticks(5)
	same("asleep", body.sleeping, true)
	near_vector("force while asleep", from_engine(anchor.get_force()), xy(0, G), 0.2)
	anchor.position = to_engine(xy(1, 0))
	await seconds(2)
	near("followed", position_of(body).x, 1, 0.01)
	anchor.free()
	await seconds(0.5)
	at_most("falls once the anchor is freed", position_of(body).y, -1)


func check_a_held_crate_does_not_sink_into_a_wall() -> void:
	fixed(box(2, 8), xy(1, 0))
	var body := floating(box(1, 1), xy(-1, 0), {"mass": 20.0})
	var anchor := _anchor(body, xy(-1, 0), {"frequency": 4.0, "angular_frequency": 4.0})
	var depth := 0.0
	for tick in 120:
		anchor.position = to_engine(xy(minf(-1 + 2 * DT * tick, 1), 0))
		await ticks(1)
		depth = peak(depth, position_of(body).x + 0.5)
	at_most("depth", depth, 0.01 if on_impetus else 0.1)


func check_attach_grabs_at_a_point() -> void:
	var body := rigid(box(2, 0.4, 0.4), xy(3, 1), {"angle": 0.5, "angular_damp": 8.0, "can_sleep": false})
	var grip := xy(3, 1) + on_slope(0.5, 0.9, 0)
	var anchor := _anchor(null, grip, {"frequency": 4.0})
	anchor.attach(body, to_engine(grip))
	same("body", anchor.body, body)
	near_vector("offset", from_engine(anchor.body_offset), xy(0.9, 0), 0.001)
	await seconds(5)
	near_vector("it hangs below the grip", position_of(body), grip - xy(0, 0.9 + G / pow(TAU * 4, 2)), 0.01)


func check_a_stiff_hold_by_a_corner_is_stable() -> void:
	var body := rigid(box(2, 0.2, 0.2), xy(2, 0), {"angular_damp": 8.0, "can_sleep": false})
	var anchor := _anchor(body, Vector3.ZERO, {"frequency": 1000.0, "body_offset": to_engine(xy(1, 0.1))})
	await seconds(6)
	near_vector("held point", from_engine(body.to_global(anchor.body_offset)), Vector3.ZERO, 0.01)
	at_most("speed", velocity_of(body).length(), 0.1)


func check_the_angular_spring_matches_the_rotation() -> void:
	var turned := floating(box(2, 0.4), Vector3.ZERO)
	var free := floating(box(2, 0.4), xy(5, 0))
	var only_turned := rigid(box(2, 0.4), xy(10, 0))
	_anchor(turned, Vector3.ZERO, {"angle": 1.0, "angular_frequency": 2.0})
	_anchor(free, xy(5, 0), {"angle": 1.0})
	_anchor(only_turned, xy(10, 0), {"angle": 1.0, "angular_frequency": 2.0, "frequency": 0.0})
	await ticks(15)
	near("after 0.25 s", angle_of(turned), 1 - (1 + PI) * exp(-PI), 0.04)
	await ticks(45)
	near("turned", angle_of(turned), 1, 0.01)
	near("without it", angle_of(free), 0, 0.001)
	near("without the linear spring", angle_of(only_turned), 1, 0.01)
	within("which lets it fall", velocity_of(only_turned).y, -G, 0.01)


func check_rest_length_pulls_and_pushes() -> void:
	var far := floating(ball(0.2), xy(3, 4))
	var close := floating(ball(0.2), xy(-0.5, 0))
	for body: Node in [far, close]:
		_anchor(body, Vector3.ZERO, {"rest_length": 2 * unit})
	await seconds(1.5)
	near_vector("pulled in", position_of(far), xy(1.2, 1.6), 0.01)
	near_vector("pushed out", position_of(close), xy(-2, 0), 0.01)


func check_the_limits_on_force_and_torque() -> void:
	var body := floating(ball(0.5), xy(30, 40), {"mass": 2.0})
	var anchor := _anchor(body, Vector3.ZERO, {"max_force": 10 * unit})
	var wheel := floating(ball(0.5), xy(-9, 0), {"inertia": 4 * unit * unit if flat else Vector3.ONE * 4})
	await ticks(2)
	_anchor(wheel, xy(-9, 0), {"angle": 2.0, "angular_frequency": 5.0, "max_torque": 2 * unit * unit})
	await ticks(28)
	near_vector("force", from_engine(anchor.get_force()), xy(-6, -8), 0.1)
	near_vector("velocity", velocity_of(body), xy(-1.5, -2), 0.03)
	within("spin", spin_of(wheel), 0.5 * 28 * DT, 0.02)


func check_set_stiffness_converts_with_the_mass() -> void:
	var cases := []
	for mass: float in [0.001, 0.1, 50.0]:
		var body := rigid(ball(0.2), xy(cases.size(), 0), {"mass": mass, "can_sleep": false})
		cases.append([body, _anchor(body, position_of(body))])
		cases[-1][1].set_stiffness(120, 14)
	within("frequency", cases[2][1].frequency, sqrt(120 / 50.0) / TAU, 0.001)
	within("damping_ratio", cases[2][1].damping_ratio, 14 / (2 * sqrt(120 * 50.0)), 0.001)
	await seconds(40)
	for case: Array in cases:
		var sag: float = case[0].mass * G / 120
		near("sag of %s kg" % case[0].mass, -position_of(case[0]).y, sag, 0.002 + 0.01 * sag)


func check_when_released_is_emitted() -> void:
	var bodies := range(4).map(func(x: int) -> Node: return floating(ball(0.2), xy(x, 0)))
	var anchor := _anchor(bodies[0], Vector3.ZERO)
	var events: Array[String] = []
	anchor.released.connect(func() -> void: events.append("held" if anchor.body else "empty"))
	anchor.body = bodies[0]
	anchor.release()
	anchor.release()
	same_events("release, twice", events, "empty")
	anchor.body = bodies[1]
	anchor.body = bodies[2]
	await ticks(2)
	remove_child(bodies[2])
	bodies[2].free()
	anchor.body = bodies[3]
	bodies[3].queue_free()
	bodies[1].free()
	await ticks(2)
	same_events("replaced, removed and freed", events, "empty held empty empty")


func check_an_anchor_that_leaves_with_its_body_keeps_it() -> void:
	var level := spawn(make("Node"), null, Vector3.ZERO)
	var body := rigid(ball(0.2), Vector3.ZERO)
	var anchor := _anchor(body, Vector3.ZERO)
	anchor.reparent(level)
	var packed := PackedScene.new()
	anchor.release()
	body.reparent(level)
	anchor.body = body
	for node: Node in [body, anchor]:
		node.owner = level
	packed.pack(level)
	await ticks(2)
	remove_child(level)
	await ticks(2)
	add_child(level)
	var copy := packed.instantiate()
	copy.position = to_engine(xy(5, 0))
	add_child(copy)
	await seconds(1)
	near("still held", position_of(body).y, 0, 0.1)
	near_vector("a saved copy holds its own body", position_of(copy.get_child(1)), xy(5, 0), 0.1)


func check_a_pause_stops_it() -> void:
	var body := floating(ball(0.2), xy(1, 0))
	_anchor(body, Vector3.ZERO)
	await ticks(3)
	var speed := velocity_of(body).x
	get_tree().paused = true
	await ticks(30)
	get_tree().paused = false
	await ticks(1)
	near("speed", velocity_of(body).x, speed, 0.6)
	await seconds(1)
	near_vector("it goes on", position_of(body), Vector3.ZERO, 0.01)


func check_a_frozen_body_is_left_alone() -> void:
	var body := floating(ball(0.2), xy(1, 0), {"freeze": true})
	_anchor(body, Vector3.ZERO)
	await ticks(10)
	near_vector("frozen", position_of(body), xy(1, 0), 0)
	body.freeze = false
	await seconds(1)
	near_vector("thawed", position_of(body), Vector3.ZERO, 0.01)


func check_bad_input_is_refused() -> void:
	var anchor := _anchor(null, Vector3.ZERO)
	for property: String in ["frequency", "damping_ratio", "angular_frequency", "rest_length", "max_force", "max_torque"]:
		var old: float = anchor.get(property)
		for bad: float in [-1.0, NAN]:
			await expect_error(property, func() -> void: anchor.set(property, bad))
		same(property, anchor.get(property), old)
	var body := floating(ball(0.2), Vector3.ZERO)
	await expect_error("body_offset", func() -> void: anchor.body_offset = to_engine(Vector3.ONE * NAN))
	await expect_error("needs a body", func() -> void: anchor.set_stiffness(1, 1))
	await expect_error("null", func() -> void: anchor.attach(null, to_engine(Vector3.ZERO)))
	await expect_error("position", func() -> void: anchor.attach(body, to_engine(Vector3.ONE * INF)))
	same("unchanged", [anchor.body, anchor.body_offset, anchor.frequency], [null, to_engine(Vector3.ZERO), 2.0])
	anchor.body = body
	await expect_error("stiffness", func() -> void: anchor.set_stiffness(-1, 1))


func _anchor(body: Node, at: Vector3, options := {}) -> Node:
	return spawn(make("SpringAnchor"), null, at, options.merged({"body": body}))
