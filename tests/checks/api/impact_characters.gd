extends "res://api/support/impacts.gd"
## The impacts of character bodies.


func engines() -> Array[String]:
	return ALL_ENGINES


func check_a_landing_is_reported_on_both_sides() -> void:
	var on_floors := in_lanes(Vector3.RIGHT, func(lane: Vector3, _phase: float) -> Array:
		return impacts_on(fixed(box(4, 2), lane + xy(0, -1))))
	var bodies := in_lanes(Vector3.RIGHT, func(lane: Vector3, phase: float) -> Node:
		return character(capsule(0.4, 2), lane + xy(0, 1 + 6 * DT * (5 + phase))))
	var on_bodies := bodies.map(impacts_on)
	await ticks(1)
	for tick in 20:
		for body: Node in bodies:
			body.velocity = to_engine(xy(0, -G * DT if body.is_on_floor() else -6.0))
			body.move_and_slide()
		await ticks(1)
	for lanes: Array in [on_bodies, on_floors]:
		all_near("impacts", counts(lanes), 1, 0)
		all_within("speed", firsts(lanes, "speed"), 6, 0.02)
		all_within("value", firsts(lanes, "value"), 6, 0.02)
	near_vector("normal", direction(on_bodies[0][0].normal), Vector3.UP, 0.01)
	near_vector("mirrored normal", direction(on_floors[0][0].normal), Vector3.DOWN, 0.01)
	same("collider", on_floors[0][0].collider, bodies[0])


func check_running_into_a_crate_is_reported_on_both_sides() -> void:
	fixed(box(200, 2), xy(0, -1))
	var on_crates := in_lanes(Vector3.RIGHT, func(lane: Vector3, _phase: float) -> Array:
		return impacts_on(rigid(box(2, 2), lane + xy(1, 1), {"mass": 99.0})))
	var bodies := in_lanes(Vector3.RIGHT, func(lane: Vector3, phase: float) -> Node:
		return character(capsule(0.4, 2), lane + xy(-0.4 - 5 * DT * (10 + phase), 1)))
	var on_bodies := bodies.map(impacts_on)
	await ticks(1)
	await _walk_all(bodies, 5, 30)
	for lanes: Array in [on_bodies, on_crates]:
		all_near("impacts", counts(lanes), 1, 0)
		all_within("speed", firsts(lanes, "speed"), 5, 0.02)
		all_within("value", firsts(lanes, "value"), 5 * 0.99, 0.02)


func check_walking_over_tiles_is_no_impact() -> void:
	for tile in 20:
		fixed(box(1, 1, 4), xy(tile, -0.5))
	var body := character(capsule(0.4, 2), xy(0, 1))
	var impacts := impacts_on(body)
	await ticks(1)
	await _walk_all([body], 6, 180)
	same("impacts", impacts.size(), 0)
	within("distance", position_of(body).x, 18, 0.02)


func check_walking_over_hills_is_no_impact() -> void:
	var line: Array[Vector3] = [xy(-2, 0)]
	for corner in 12:
		line.append(xy(1 + corner, 0.4 * (corner % 2)))
	fixed(strip(line), Vector3.ZERO)
	var body := character(capsule(0.4, 2), xy(0, 1))
	var impacts := impacts_on(body)
	await ticks(1)
	await _walk_all([body], 4, 150)
	same("impacts", impacts.size(), 0)
	at_least("distance", position_of(body).x, 8)


func check_stairs_are_no_impact_and_the_wall_above_them_is() -> void:
	fixed(box(200, 2), xy(0, -1))
	for step in 6:
		fixed(box(9, 0.2, 4), xy(5.5 + 0.3 * step, 0.1 + 0.2 * step))
	var end := fixed(box(1, 9, 4), xy(5, 0))
	var body := character(capsule(0.4, 2), xy(0, 1))
	var mover: Node = make("ImpetusMover")
	mover.step_height = 0.4 * unit
	body.add_child(mover)
	var impacts := impacts_on(body)
	await ticks(1)
	for tick in 90:
		body.velocity = to_engine(xy(4, from_engine(body.velocity).y - G * DT))
		mover.move()
		await ticks(1)
	same("colliders", impacts.map(func(impact: Object) -> Object: return impact.collider), [end])


func check_a_character_that_stops_moving_reports_once() -> void:
	wall(Vector3.ZERO)
	var body := character(capsule(0.4, 2), xy(-0.6, 0))
	var impacts := impacts_on(body)
	await ticks(3)
	body.velocity = to_engine(xy(30, 0))
	body.move_and_slide()
	same("impacts at once", impacts.size(), 0)
	await ticks(1)
	same("on the next tick", impacts.size(), 1)
	await ticks(10)
	same("later", impacts.size(), 1)
	within("the speed that it attempted", firsts([impacts], "speed")[0], 30, 0.02)


func check_a_character_feels_a_thrown_ball() -> void:
	var impacts := impacts_on(character(box(1, 2), xy(0.5, 0)))
	launch(Vector3.ZERO, 0.5, 8, {"mass": 2.0})
	await ticks(20)
	same("impacts", impacts.size(), 1)
	within("value", firsts([impacts], "value")[0], 16, 0.02)


func _walk_all(bodies: Array, speed: float, count: int) -> void:
	for tick in count:
		for body: Node in bodies:
			body.velocity = to_engine(xy(speed, from_engine(body.velocity).y - G * DT))
			body.move_and_slide()
		await ticks(1)
