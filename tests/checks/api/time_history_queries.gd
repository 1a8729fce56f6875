extends "res://api/time/rig.gd"
## Queries in the past give what queries in the present gave then.

var _history: Node


func before() -> void:
	await ticks(1)
	_history = make("ImpetusHistory")
	add_child(_history)


func _ray_at(tick: float, from: Vector3, to: Vector3, options := {}) -> Dictionary:
	return _history.intersect_ray_at(tick, _query("Ray", options.merged({"from": to_engine(from), "to": to_engine(to)})))


## Where a ray from the left meets something at a height.
func _front_at(tick: float, height: float) -> float:
	return hit_point(_ray_at(tick, xy(-50, height), xy(50, height), {"collide_with_areas": true})).x


func check_random_queries_in_a_changing_world() -> void:
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var spot := func() -> Vector3: return xy(random.randf_range(-4, 4), random.randf_range(0, 5))
	ground()
	var things: Array[Node] = []
	var asked: Array[Array] = []
	for tick in 60:
		things.append([rigid, rigid, fixed, area, character][tick % 5].call([box(1, 0.6), ball(0.4)][tick % 2], spot.call()))
		var thing := things[random.randi() % things.size()]
		match random.randi() % 5:
			0:
				_history.despawn(thing)
			1:
				thing.collision_layer ^= 3
			2:
				thing.get_child(0).disabled = not thing.get_child(0).disabled
			3:
				teleport(thing, spot.call())
		_history.save()
		for i in 10:
			var options := {"collide_with_areas": i % 2 == 0, "collision_mask": 1 + i % 3, "exclude": [things[0].get_rid()]}
			var line := _query("Ray", options.merged({"from": to_engine(spot.call()), "to": to_engine(spot.call())}))
			var blob := shape_query(ball(0.7), spot.call(), options)
			asked.append([tick, line, space_state().intersect_ray(line), blob, space_state().intersect_shape(blob)])
		_history.step(DT)
	var digest := state_hash()
	var wrong := asked.filter(
		func(one: Array) -> bool:
			return [_history.intersect_ray_at(one[0], one[1]), _history.intersect_shape_at(one[0], one[3])] != [one[2], one[4]]
	)
	same("wrong answers", wrong.slice(0, 2), [])
	at_least("hits", asked.filter(func(one: Array) -> bool: return not one[2].is_empty()).size(), 150)
	same("hash", state_hash(), digest)


func check_between_ticks_bodies_are_on_their_way() -> void:
	floating(ball(0.5), xy(0, 0), {"velocity": xy(60, 0)})
	var walker := character(ball(0.5), xy(0, 3))
	var hitbox := area(ball(0.5), xy(0, 6))
	var events := watch_overlaps(area(box(1, 20), xy(4, 0)))
	for tick in 10:
		_history.step(DT)
		teleport(walker, xy(0.5 * (tick + 1), 3))
		teleport(hitbox, xy(0.5 * (tick + 1), 6))
	events.clear()
	for tick: float in [0.0, 3.25, 7.5, 9.75, 10.0]:
		near("rigid at %s" % tick, hit_point(_ray_at(tick, xy(-9, 0), xy(20, 0))).x, tick - 0.5, 1e-3)
		near("character at %s" % tick, hit_point(_ray_at(tick, xy(-9, 3), xy(9, 3))).x, 0.5 * tick - 0.5, 1e-3)
	near("area", _front_at(2.5, 6), 0.75, 1e-3)
	same_events("signals", events, "")


func check_a_turn_is_interpolated() -> void:
	floating(box(4, 0.02), xy(0, 0), {"spin": 6.0})
	for tick in 5:
		_history.step(DT)
	var angle := 6.0 * 2.5 * DT
	near("height of the plank", hit_point(_ray_at(2.5, xy(1, 5), xy(1, -5))).y, tan(angle) + 0.01 / cos(angle), 2e-3)


func check_no_body_is_found_halfway_through_a_teleport() -> void:
	var bodies := [floating(ball(0.5), xy(0, 0)), character(ball(0.5), xy(0, 3))]
	for tick in 5:
		_history.step(DT)
		if tick == 2:
			teleport(bodies[0], xy(0.4, 0))
			teleport(bodies[1], xy(10, 3))
	near_vector("before", xy(_front_at(2.9, 0), _front_at(2.9, 3)), xy(-0.5, -0.5), 1e-3)
	near_vector("after", xy(_front_at(3, 0), _front_at(3, 3)), xy(-0.1, 9.5), 1e-3)


func check_a_replay_replaces_the_past() -> void:
	var stone := floating(ball(0.5), xy(0, 0), {"velocity": xy(60, 0)})
	for tick in 5:
		_history.step(DT)
	near("at first", _front_at(2.5, 0), 2, 1e-3)
	_history.rewind(2)
	stone.linear_velocity *= -1
	_history.step(DT)
	near("in the replay", _front_at(2.5, 0), 1, 1e-3)
	for tick: float in [-0.5, 3.5, NAN]:
		await expect_error("is not kept", _front_at.bind(tick, 0))
	await expect_error("null", _history.intersect_shape_at.bind(1, null))
