extends "res://lib/check.gd"
## What an attractor gains from living in the engine: sleep, waking, and closed orbits.


func _attractor(parent: Node, strength: float, radius := 8.0) -> Node:
	var attractor: Node = make("BodyAttractor")
	attractor.radius = radius * unit
	attractor.strength = strength * unit
	attractor.falloff = attractor.CONSTANT
	parent.add_child(attractor)
	return attractor


func _weightless(shape: Resource, at: Vector3, options := {}) -> Node:
	return rigid(shape, at, options.merged({"gravity_scale": 0.0}))


func _pile(options := {}) -> Array[Node]:
	var crates: Array[Node] = []
	for i in 12:
		var angle := TAU * (i % 4) / 4
		crates.append(_weightless(box(0.5, 0.5), on_slope(angle, 0, 1.6 + 0.7 * floori(i / 4.0)), options))
	return crates


func _awake(bodies: Array[Node]) -> int:
	return bodies.filter(func(body: Node) -> bool: return not body.sleeping).size()


func check_a_pile_sleeps_and_any_change_wakes_it() -> void:
	var planet := fixed(box(2, 2), Vector3.ZERO)
	var attractor := _attractor(planet, 10)
	var crates := _pile({"bounce": 0.3, "linear_damp": 1.0})
	var bystander := _weightless(ball(0.2), xy(7, 7))
	var changes := {
		"changed": func() -> void: attractor.strength *= 1.1,
		"moved": func() -> void: attractor.position = to_engine(xy(0.02, 0)),
		"disabled": func() -> void: attractor.enabled = false,
		"enabled": func() -> void: attractor.enabled = true,
		"freed": func() -> void: attractor.free(),
	}
	await seconds(2)
	for change: String in changes:
		await seconds(2)
		same("awake before it is " + change, _awake(crates), 0)
		changes[change].call()
		await ticks(1)
		same("awake once it is " + change, _awake(crates), 12)
		same("out of range", bystander.sleeping, true)


func check_a_free_magnet_sleeps_with_its_pile() -> void:
	var magnet := _weightless(box(2, 2), Vector3.ZERO, {"mass": 10.0})
	_attractor(magnet, 10)
	var crates := _pile()
	await seconds(4)
	same("awake", _awake(crates) + int(not magnet.sleeping), 0)
	near_vector("the magnet has not wandered", position_of(magnet), Vector3.ZERO, 0.05)


## Seconds until all of a disorderly crowd of balls and boxes, and the magnet if it is a body, are asleep.
func _time_to_sleep(parent: Node, gravity_scale: float) -> float:
	var attractor := _attractor(parent, 9.8)
	attractor.falloff = attractor.LINEAR
	attractor.drag = 1.0
	var bodies: Array[Node] = []
	if parent != self:
		bodies.append(parent)
	for i in 20:
		var at := on_slope(0.15 * i, 2 + i % 3, 0) + Vector3(0, 1, sin(i * 7.0))
		var options := {"gravity_scale": gravity_scale, "angular_damp": 1.0, "angle": float(i)}
		bodies.append(rigid(ball(0.2) if i % 2 else box(0.3, 0.3), at, options))
	for second in 20:
		await seconds(1)
		if _awake(bodies) == 0:
			return second + 1
	return INF


func check_a_loose_crowd_sleeps_round_a_bare_attractor() -> void:
	at_most("seconds", await _time_to_sleep(self, 0), 20)


func check_a_loose_crowd_sleeps_round_a_floating_magnet() -> void:
	var magnet := _weightless(box(1, 1), Vector3.ZERO, {"mass": 5.0, "angular_damp": 1.0})
	at_most("seconds", await _time_to_sleep(magnet, 0), 20)


func check_a_loose_crowd_sleeps_round_a_magnet_on_the_ground() -> void:
	ground()
	at_most("seconds", await _time_to_sleep(rigid(box(1, 1), xy(0, 0.5), {"mass": 5.0}), 1), 20)


## So heavy that it would never pass the speed of sleep.
func check_a_sleeping_parent_pulls_and_wakes() -> void:
	var magnet := _weightless(ball(0.5), Vector3.ZERO, {"mass": 100.0})
	_attractor(magnet, 2)
	await seconds(1)
	same("asleep alone", magnet.sleeping, true)
	var iron := _weightless(ball(0.2), xy(6, 0))
	await seconds(1.5)
	near("the ball's velocity", velocity_of(iron).x, -3, 0.01)
	same("woken", magnet.sleeping, false)
	near("momentum", velocity_of(magnet).x * 100 + velocity_of(iron).x, 0, 1e-3)


func check_a_balanced_reaction_lets_the_parent_sleep_on() -> void:
	var magnet := _weightless(ball(0.5), Vector3.ZERO)
	_attractor(magnet, 2)
	await seconds(1)
	var balls: Array[Node] = [_weightless(ball(0.2), xy(6, 0)), _weightless(ball(0.2), xy(-6, 0))]
	await seconds(0.4)
	near("the pull", velocity_of(balls[1]).x, 0.8, 0.01)
	same("asleep", magnet.sleeping, true)


func check_a_weak_pull_is_not_slept_through() -> void:
	_attractor(self, 0.05)
	var body := _weightless(ball(0.2), xy(5, 0))
	await seconds(3)
	within("speed", velocity_of(body).x, -0.15, 0.01)


func check_a_parent_that_leaves_the_space_and_returns_is_still_its_parent() -> void:
	var magnet := floating(ball(0.5), Vector3.ZERO)
	_attractor(magnet, 10).position = to_engine(xy(1, 0))
	await ticks(2)
	server.body_set_space(magnet.get_rid(), RID())
	await ticks(2)
	server.body_set_space(magnet.get_rid(), space)
	await ticks(5)
	near_vector("velocity", velocity_of(magnet), Vector3.ZERO, 0)


## A circular orbit of 4 m at 8 m/s takes π seconds.
func check_an_orbit_stays_closed() -> void:
	var sun := _attractor(self, 256, 20)
	sun.core_radius = unit
	sun.falloff = sun.INVERSE_SQUARE
	var moon := _weightless(ball(0.2), xy(4, 0), {"velocity": xy(0, 8)})
	within("period", await period_of(func() -> float: return position_of(moon).y, 16), PI, 0.01)
	near("radius after five turns", position_of(moon).length(), 4, 0.04)
