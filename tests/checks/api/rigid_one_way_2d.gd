extends "res://lib/check.gd"
## One-way shapes and rigid bodies.


func _ledge(shape: Resource, at: Vector3, angle := 0.0) -> Node:
	var body := fixed(null, at, {"angle": angle, "friction": 0.0})
	attach(body, shape).one_way_collision = true
	return body


func check_a_body_jumps_through_and_lands_on_top() -> void:
	for ledge_shape: Resource in [box(4, 0.1), level_strip(-2, 2)]:
		var top := 0.05 if ledge_shape is RectangleShape2D else 0.0
		var ledge := _ledge(ledge_shape, Vector3.ZERO)
		for shape: Resource in [box(0.4, 0.4), ball(0.2)]:
			var body := probe(shape, xy(0, -1), {"velocity": xy(0, 6)})
			var events := watch_overlaps(body)
			await seconds(0.6)
			near("height at the top of the jump", position_of(body).y, 36 / (2 * G) - 1, 0.05)
			same("signals on the way up", events.size(), 0)
			await seconds(1)
			near("resting height", position_of(body).y, top + 0.2, 0.01)
			same("signals after landing", events.size(), 1)
			body.free()
		ledge.free()


func check_a_jump_that_falls_short_drops_back() -> void:
	_ledge(box(4, 0.1), Vector3.ZERO)
	var body := rigid(box(0.4, 0.4), xy(0, -1), {"velocity": xy(0, sqrt(2 * G * 1.2))})
	await seconds(1.5)
	at_most("height", position_of(body).y, -2)


func check_the_sides_are_open() -> void:
	_ledge(box(1, 1), Vector3.ZERO)
	var body := floating(box(0.4, 0.4), xy(-2, 0.3), {"velocity": xy(3, 0)})
	await seconds(1.5)
	near_vector("position", position_of(body), xy(2.5, 0.3), 0.01)


func check_a_turned_ledge_stops_only_its_own_way() -> void:
	_ledge(box(40, 0.02), Vector3.ZERO, PI / 2)
	for speed: float in [3.0, 90.0]:
		var stopped := floating(ball(0.1), xy(-1, 1), {"velocity": xy(speed, 0)})
		var passing := floating(ball(0.1), xy(1, -1), {"velocity": xy(-speed, 0)})
		await seconds(1)
		near("stopped at %d m/s" % speed, position_of(stopped).x, -0.11, 0.01)
		within("passed at %d m/s" % speed, position_of(passing).x, 1 - speed, 0.01)
		stopped.free()
		passing.free()


func check_a_row_of_ledges_is_one_floor() -> void:
	for i in 30:
		_ledge(box(0.5, 0.1), xy(0.5 * i, -0.05))
	var body := rigid(box(0.4, 0.4), xy(0, 0.6), {"velocity": xy(5, 0), "friction": 0.0})
	await seconds(2)
	near_vector("position", position_of(body), xy(10, 0.2), 0.02)
