extends "res://lib/check.gd"
## RigidBodyBlend, on every engine.

var _target: Node
var _body: Node
var _blend: Node
var _events: Array[String] = []


func engines() -> Array[String]:
	return ALL_ENGINES


func before() -> void:
	_target = spawn(make("Node"), null, Vector3.ZERO)
	_body = rigid(box(1, 1), Vector3.ZERO, {"mass": 2.0, "can_sleep": false})
	_blend = make("RigidBodyBlend")
	_blend.target = _target
	_blend.recovered.connect(_events.append.bind("recovered"))
	_blend.recovery_blocked.connect(_events.append.bind("blocked"))
	_body.add_child(_blend)


func check_defaults() -> void:
	same("tuning", [_blend.physics_weight, _blend.frequency, _blend.damping_ratio], [0.0, 6.0, 1.0])
	same("recovery_time", _blend.recovery_time, 0.5)
	near("snap_distance", _blend.snap_distance / unit, 0.02, 1e-6)


func check_at_weight_zero_it_is_kinematic_and_follows_exactly() -> void:
	_target.transform = pose(xy(0, 5))
	var crate := floating(box(1, 1), xy(2, 5))
	var bystander := floating(ball(0.3), xy(0, 0.8))
	await ticks(1)
	same("frozen", [_body.freeze, _body.freeze_mode], [true, RigidBody3D.FREEZE_MODE_KINEMATIC])
	await _move_target(xy(3, 0), 0, 40)
	near_vector("position", position_of(_body), xy(2, 5), 0.001)
	at_least("it pushes others", position_of(crate).x, 2.9)
	near_vector("it began on its target without a sweep", velocity_of(bystander), Vector3.ZERO, 0.001)
	await _move_target(Vector3.ZERO, 2, 15)
	near("angle", angle_of(_body), 0.5, 0.001)
	same_events("signals", _events, "")


func check_above_zero_it_inherits_the_animations_velocity() -> void:
	_body.gravity_scale = 0.0
	await _move_target(xy(4, 1), 3, 10)
	_blend.go_limp()
	same("frozen", _body.freeze, false)
	await ticks(30)
	near_vector("velocity", velocity_of(_body), xy(4, 1), 0.01)
	near("spin", spin_of(_body), 3, 0.01)
	near_vector("way", position_of(_body) - position_of(_target), xy(2, 0.5), 0.01)


func check_the_weight_softens_the_drive_and_lets_gravity_in() -> void:
	for weight: float in [0.25, 0.5, 0.8]:
		_blend.physics_weight = weight
		await seconds(2)
		var sag := weight * G / pow(TAU * 6 * (1 - weight), 2)
		near("sag at %s" % weight, -position_of(_body).y, sag, 0.0003 + 0.03 * sag)
	_blend.physics_weight = 1.0
	await seconds(0.5)
	within("limp", velocity_of(_body).y, -G / 2, 0.01)


func check_the_drive_has_its_frequency_and_damping_ratio() -> void:
	_body.gravity_scale = 0.0
	_blend.frequency = 4.0
	_blend.damping_ratio = 0.0
	_blend.physics_weight = 0.5
	_body.apply_central_impulse(to_engine(xy(4, 0)))
	within("period", await period_of(func() -> float: return position_of(_body).x, 2), 0.5, 0.02)


func check_a_hit_acts_at_once_and_recovers_without_a_jump() -> void:
	await ticks(2)
	_blend.hit(to_engine(xy(12, 0)), to_engine(xy(-0.5, 0.25)))
	near("weight", _blend.physics_weight, 0.7, 1e-6)
	var speed: Variant = server.body_get_state(_body.get_rid(), PhysicsServer3D.BODY_STATE_LINEAR_VELOCITY)
	near_vector("velocity in the same call", from_engine(speed), xy(6, 0), 0.01)
	await ticks(1)
	at_most("it spins", spin_of(_body), -4)
	var farthest := 0.0
	for tick in 14:
		await ticks(1)
		farthest = peak(farthest, position_of(_body).x)
	near("weight half way", _blend.physics_weight, 0.35, 0.001)
	# The drive's whole 6 Hz, critically damped, would stop it after v / (e ω).
	at_least("knocked away", farthest, 6 / (exp(1) * TAU * 6))
	var jump := 0.0
	for tick in 30:
		var before_tick := position_of(_body)
		await ticks(1)
		jump = peak(jump, position_of(_body).distance_to(before_tick))
	at_most("longest move in a tick", jump, 0.021)
	same_events("signals", _events, "recovered")
	same("kinematic again", [_body.freeze, _blend.physics_weight], [true, 0.0])
	near_vector("position", position_of(_body), Vector3.ZERO, 0.0001)


func check_it_recovers_on_a_swinging_target() -> void:
	var error := 0.0
	for tick in 120:
		_target.transform = pose(xy(cos(8 * DT * tick) - 1, sin(8 * DT * tick)), 8 * DT * tick)
		if tick == 20:
			_blend.hit(to_engine(xy(8, 0)), _body.global_position)
		await ticks(1)
		if tick > 70:
			error = peak(error, position_of(_body).distance_to(position_of(_target)))
	same_events("signals", _events, "recovered")
	at_most("error afterwards", error, 0.001)


func check_a_second_hit_restarts_the_ramp_and_never_lowers_the_weight() -> void:
	_hit(0.8)
	await ticks(15)
	_hit(0.1)
	near("kept", _blend.physics_weight, 0.4, 0.001)
	await ticks(15)
	near("half way again", _blend.physics_weight, 0.2, 0.001)
	same_events("so far", _events, "")
	await ticks(30)
	same_events("signals", _events, "recovered")


func check_a_hit_after_go_limp_starts_no_recovery() -> void:
	fixed(box(100, 2), xy(0, -3))
	_blend.go_limp()
	_hit(0.5)
	await seconds(2)
	same("weight", _blend.physics_weight, 1.0)
	near("on the floor", position_of(_body).y, -1.5, 0.03)
	same_events("while limp", _events, "")
	_blend.recovery_time = 1.0
	_blend.recover()
	await seconds(0.5)
	near("half way", _blend.physics_weight, 0.5, 0.001)
	await seconds(0.7)
	same_events("signals", _events, "recovered")
	near_vector("back", position_of(_body), Vector3.ZERO, 0.0001)


func check_it_never_pops_through_a_wall() -> void:
	var wall := fixed(box(1, 20, 20), xy(1.5, 0))
	_blend.go_limp()
	_body.gravity_scale = 0.0
	_target.transform = pose(xy(1.2, 0))
	_blend.recover()
	await seconds(1.4)
	same_events("0.9 s after the ramp", _events, "")
	await seconds(2)
	same_events("later", _events, "blocked")
	same("dynamic", _body.freeze, false)
	near("at the wall", position_of(_body).x, 0.5, 0.02 if on_impetus else 0.1)
	wall.free()
	await seconds(1)
	same_events("once the wall is gone", _events, "blocked recovered")


func check_a_target_behind_a_thin_wall() -> void:
	fixed(box(0.2, 20, 20), xy(1, 0))
	_hit(0.5)
	await _move_target(xy(1.5, 0), 0, 80)
	await seconds(0.5)
	at_most("still before the wall", position_of(_body).x, 0.42 if on_impetus else 0.7)
	same_events("signals", _events, "blocked")


func check_snap_distance_and_angle() -> void:
	_body.gravity_scale = 0.0
	_blend.frequency = 0.0
	_blend.snap_distance = 0.5 * unit
	for case: Array in [[0.51, 0.0, false], [0.4, 2.1, false], [0.49, 1.9, true]]:
		_blend.physics_weight = 1.0
		_target.transform = pose(xy(case[0], 0), deg_to_rad(case[1]))
		await ticks(2)
		_blend.physics_weight = 0.0
		await ticks(2)
		same("kinematic at %s m and %s degrees" % case.slice(0, 2), _body.freeze, case[2])


func check_an_animation_player_keyframes_the_target_and_the_weight() -> void:
	var clip := Animation.new()
	clip.length = 2.0
	var keys := {
		"%s:position" % get_path_to(_target): {0.0: to_engine(Vector3.ZERO), 2.0: to_engine(xy(4, 0))},
		"%s:physics_weight" % get_path_to(_blend): {0.0: 0.0, 0.3: 0.0, 0.6: 1.0, 0.9: 1.0, 1.3: 0.0, 2.0: 0.0},
	}
	for path: String in keys:
		var track := clip.add_track(Animation.TYPE_VALUE)
		clip.track_set_path(track, path)
		for time: float in keys[path]:
			clip.track_insert_key(track, time, keys[path][time])
	var player := AnimationPlayer.new()
	player.add_animation_library("", AnimationLibrary.new())
	player.get_animation_library("").add_animation("sag", clip)
	add_child(player)
	player.play("sag")
	await seconds(0.9)
	at_most("it drops while limp", position_of(_body).y, -0.3)
	await seconds(1.3)
	same_events("signals", _events, "recovered")
	near_vector("end", position_of(_body), xy(4, 0), 0.001)


func check_a_new_target_is_reached_as_a_dynamic_body() -> void:
	await ticks(2)
	_blend.target = spawn(make("Node"), null, xy(3, 0))
	await ticks(2)
	between("on its way", position_of(_body).x, 0.1, 2.5)
	await seconds(0.6)
	same("kinematic", _body.freeze, true)
	near_vector("there", position_of(_body), xy(3, 0), 0.0001)


func check_recover_at_rest_still_signals() -> void:
	_blend.recover()
	await ticks(2)
	same_events("signals", _events, "recovered")


func check_freeing_it_gives_the_body_back() -> void:
	await ticks(2)
	_blend.free()
	same("as it was", [_body.freeze, _body.freeze_mode], [false, RigidBody3D.FREEZE_MODE_STATIC])
	await seconds(0.5)
	within("falling", velocity_of(_body).y, -G / 2, 0.01)


func check_a_handler_may_free_the_body() -> void:
	_blend.recovered.connect(_body.queue_free)
	_hit(0.5)
	await seconds(1)
	same("freed", is_instance_valid(_body), false)


func check_bad_input_is_refused() -> void:
	for property: String in ["physics_weight", "frequency", "damping_ratio", "recovery_time", "snap_distance"]:
		var old: float = _blend.get(property)
		for bad: float in [-1.0, NAN]:
			await expect_error(property, func() -> void: _blend.set(property, bad))
		same(property, _blend.get(property), old)
	await expect_error("physics_weight", func() -> void: _blend.physics_weight = 1.1)
	await expect_error("weight", _hit.bind(2.0))
	await expect_error("impulse", func() -> void: _blend.hit(to_engine(Vector3.ONE * NAN), _body.position))
	same("untouched", [_blend.physics_weight, _body.freeze], [0.0, true])
	var lose_target := func() -> void:
		_target.free()
		await ticks(50)
	await expect_error("no target", lose_target)
	await expect_error("child of a RigidBody", func() -> void: add_child(make("RigidBodyBlend")))


func _hit(weight: float) -> void:
	_blend.hit(to_engine(xy(2, 0)), _body.global_position, weight)


func _move_target(velocity: Vector3, spin: float, count: int) -> void:
	for tick in count:
		_target.transform = pose(position_of(_target) + velocity * DT, angle_of(_target) + spin * DT)
		await ticks(1)
