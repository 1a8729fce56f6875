extends "res://lib/check.gd"
## ImpetusDistanceJoint and ImpetusPulleyJoint.


func _hang(weight: Node, options := {}) -> Node:
	return join("ImpetusDistanceJoint", post(Vector3.ZERO), weight, Vector3.ZERO, options)


func _force(joint: Node) -> Vector3:
	return from_engine(ClassDB.class_call_static("Impetus2D" if flat else "Impetus3D", "joint_get_force", joint.get_rid()))


func check_its_length_is_measured_once_both_ends_are_known() -> void:
	var weight := rigid(ball(0.2), xy(3, -4), {"mass": 2.0})
	var rope := _hang(weight)
	within("max_length", rope.max_length / unit, 5, 0.001)
	await seconds(1)
	within("length", rope.get_length() / unit, 5, 0.001)
	rope.anchor_b = to_engine(xy(0, 0.1))
	within("max_length after a later change", rope.max_length / unit, 5, 0.001)


func check_a_rope_is_slack_below_its_length_and_then_holds() -> void:
	var weight := rigid(ball(0.2), xy(0, -1), {"mass": 2.0})
	var rope := _hang(weight, {"max_length": 3 * unit})
	await seconds(0.5)
	within("free fall", velocity_of(weight).y, -G / 2, 0.04)
	near_vector("slack force", _force(rope), Vector3.ZERO, 0.001)
	await seconds(2)
	near_vector("position", position_of(weight), xy(0, -3), 0.003)
	near_vector("force", _force(rope), xy(0, 2 * G), 0.1)
	same("asleep", weight.sleeping, true)


func check_a_rope_pulls_on_both_ends() -> void:
	var a := floating(ball(0.2), Vector3.ZERO, {"mass": 3.0})
	var b := floating(ball(0.2), xy(1, 0), {"velocity": xy(4, 0)})
	join("ImpetusDistanceJoint", a, b, Vector3.ZERO, {"max_length": 2 * unit})
	await seconds(1)
	near_vector("first", velocity_of(a), xy(1, 0), 0.01)
	near_vector("second", velocity_of(b), xy(1, 0), 0.01)


func check_a_pendulum_keeps_its_period_and_swing() -> void:
	var bob := rigid(ball(0.1), xy(0, -2).rotated(Vector3.BACK, 0.2))
	_hang(bob)
	within("period", await period_of(func() -> float: return position_of(bob).x, 12), TAU * sqrt(2 / G), 0.005)
	var energy := velocity_of(bob).length_squared() / 2 + G * (position_of(bob).y + 2)
	within("energy", energy, 2 * G * (1 - cos(0.2)), 0.06)


func check_a_rod_also_pushes() -> void:
	var weight := rigid(ball(0.2), xy(0, 2))
	var rod := _hang(weight, {"min_length": 2 * unit, "max_length": 2 * unit})
	await seconds(0.4)
	near_vector("position", position_of(weight), xy(0, 2), 0.002)
	near_vector("force", _force(rod), xy(0, G), 0.1)


func check_a_spring_sags_and_swings_by_its_frequency() -> void:
	var weight := rigid(ball(0.2), xy(0, -1), {"mass": 30.0})
	var spring := _hang(weight, {"max_length": 9 * unit, "rest_length": unit, "frequency": 1.0, "damping_ratio": 0.0})
	var rest := -1 - G / TAU / TAU
	within("period", await period_of(func() -> float: return position_of(weight).y - rest, 5), 1, 0.01)
	spring.damping_ratio = 1.0
	weight.mass = 3.0
	await seconds(3)
	near("sag at any mass", position_of(weight).y, rest, 0.005)


func check_a_winch_reels_in_as_far_as_the_least_length_and_pays_out() -> void:
	var weight := rigid(ball(0.2), xy(0, -4), {"mass": 500.0})
	var winch := _hang(weight, {"min_length": unit})
	await seconds(1)
	winch.reel_speed = -2 * unit
	await seconds(1)
	near("length after a second", winch.max_length / unit, 2, 0.04)
	near("speed", velocity_of(weight).y, 2, 0.02)
	await seconds(2)
	near("least length", winch.max_length / unit, 1, 0.0001)
	near("height", position_of(weight).y, -1, 0.005)
	same("asleep", weight.sleeping, true)
	winch.reel_speed = 0.05 * unit
	await seconds(2)
	near("paid out", position_of(weight).y, -1.1, 0.005)


func check_a_winch_stalls_under_too_large_a_load() -> void:
	var weight := rigid(ball(0.2), xy(0, -4), {"mass": 10.0})
	var winch := _hang(weight, {"reel_speed": -unit, "max_reel_force": 9.5 * G * unit})
	await seconds(2)
	near("stalled", position_of(weight).y, -4, 0.005)
	near("length", winch.max_length / unit, 4, 0.005)
	winch.max_reel_force = 10.5 * G * unit
	await seconds(1)
	within("speed that the spare force gives", velocity_of(weight).y, 0.05 * G, 0.05)


func check_a_light_hook_bears_ten_thousand_times_its_mass() -> void:
	var hook := rigid(ball(0.1), xy(1.5, -1.5))
	var weight := rigid(box(1, 1), xy(3, -3), {"mass": 10_000.0})
	var upper := _hang(hook, {"reel_speed": -0.2 * unit})
	var lower := join("ImpetusDistanceJoint", hook, weight, xy(1.5, -1.5), {"anchor_b": to_engine(xy(0, 0.5))})
	var stretch := 0.0
	for tick in 300:
		await ticks(1)
		stretch = peak(stretch, maxf(upper.get_length() / upper.max_length, lower.get_length() / lower.max_length) - 1)
	at_most("stretch", stretch, 0.01)
	near("reeled in", upper.max_length / unit, 1.5 * sqrt(2) - 1, 0.02)


func _atwood(masses: Array, ratio: float) -> Array:
	var a := rigid(ball(0.2), xy(-1, -5), {"mass": masses[0]})
	var b := rigid(ball(0.2), xy(1, -5), {"mass": masses[1]})
	var options := {"pivot_a": to_engine(xy(-1, -1)), "pivot_b": to_engine(xy(1, -1)), "ratio": ratio}
	return [a, b, join("ImpetusPulleyJoint", a, b, xy(0, 1), options)]


func check_atwoods_machine() -> void:
	var parts := _atwood([3.0, 1.0], 1.0)
	await seconds(1)
	within("heavy side", velocity_of(parts[0]).y, -G / 2, 0.02)
	within("light side", velocity_of(parts[1]).y, G / 2, 0.02)
	near_vector("tension", _force(parts[2]), xy(0, 1.5 * G), 0.1)
	await seconds(4)
	near_vector("the light side stops at its pivot", position_of(parts[1]), xy(1, 0), 0.02)
	near_vector("the heavy side hangs on", position_of(parts[0]), xy(-1, -10), 0.02)


func check_a_block_and_tackle_balances_twice_the_weight_and_goes_slack() -> void:
	var parts := _atwood([1.0, 2.0], 2.0)
	await seconds(1)
	near("height", position_of(parts[1]).y, -5, 0.005)
	parts[0].linear_velocity = to_engine(xy(0, 9))
	await ticks(6)
	within("free fall of the other", velocity_of(parts[1]).y, -G / 10, 0.2)
