extends "res://lib/check.gd"
## What the `areas` checks leave out: shape-level events, edits in mid-overlap, sleep, and the server's API.

const REPLACE := Area3D.SPACE_OVERRIDE_REPLACE

var _owned: Array[RID] = []


func after() -> void:
	for rid in _owned:
		server.free_rid(rid)


## A list that gains "+AB" and "-AB" as shape A of a body enters and leaves shape B of the area.
func _watch_shapes(zone: Node) -> Array[String]:
	var events: Array[String] = []
	var record := func(_rid: RID, _body: Node, theirs: int, own: int, sign_text: String) -> void:
		events.append("%s%d%d" % [sign_text, theirs, own])
	zone.body_shape_entered.connect(record.bind("+"))
	zone.body_shape_exited.connect(record.bind("-"))
	return events


func _server_area(shape: Resource) -> RID:
	var zone: RID = server.area_create()
	set_meta("shape_%d" % _owned.size(), shape)
	server.area_add_shape(zone, shape.get_rid())
	server.area_set_space(zone, space)
	_owned.append(zone)
	return zone


func _recorder(calls: Array) -> Callable:
	return func(status: int, rid: RID, id: int, theirs: int, own: int) -> void:
		calls.append([status, rid, id, theirs, own])


func _gravity_of(body: Node) -> Vector3:
	return from_engine(server.body_get_direct_state(body.get_rid()).total_gravity)


func _pulling(pull: Vector3, options := {}) -> Dictionary:
	var toward: Variant = to_engine(pull).normalized()
	var gravity := {"gravity_space_override": REPLACE, "gravity": pull.length() * unit, "gravity_direction": toward}
	return options.merged(gravity)


func check_crossing_between_shapes_is_no_exit() -> void:
	var zone := area(box(2, 2), Vector3.ZERO)
	attach(zone, box(2, 2), xy(5, 0))
	var events := watch_overlaps(zone)
	var shapes := _watch_shapes(zone)
	var body := floating(ball(0.3), Vector3.ZERO, {"name": "ball"})
	for x: float in [5, 0, 10]:
		await ticks(8)
		teleport(body, xy(x, 0))
	await ticks(2)
	same_events("shapes", shapes, "+00 +01 -00 +00 -01 -00")
	same_events("bodies", events, "+ball -ball")


func check_leaving_one_area_comes_before_entering_the_next() -> void:
	var events: Array[String] = []
	for x: int in [0, 5]:
		var room := area(box(2, 2), xy(x, 0))
		room.body_entered.connect(func(_body: Node) -> void: events.append("+%d" % x))
		room.body_exited.connect(func(_body: Node) -> void: events.append("-%d" % x))
	var body := floating(ball(0.3), Vector3.ZERO)
	for x: float in [5, 0]:
		await ticks(2)
		teleport(body, xy(x, 0))
	await ticks(2)
	same_events("order", events, "+0 -0 +5 -5 +0")


func check_shape_edits() -> void:
	var zone := area(box(4, 4), Vector3.ZERO)
	var shapes := _watch_shapes(zone)
	var body := fixed(ball(0.5), xy(-10, 0))
	var inner := attach(body, ball(0.5), xy(10, 0))
	await ticks(8)
	same_events("the second shape is inside", shapes, "+10")
	body.get_child(0).free()
	await ticks(2)
	same_events("its index has shifted", shapes, "+10 +00 -10")
	shapes.clear()
	inner.position = to_engine(xy(13, 0))
	await ticks(8)
	inner.shape.radius = 1.5 * unit
	await ticks(8)
	zone.get_child(0).disabled = true
	await ticks(8)
	zone.get_child(0).disabled = false
	await ticks(8)
	zone.scale *= 0.5
	await ticks(2)
	same_events("moved out, grown in, disabled, enabled, shrunk", shapes, "-00 +00 -00 +00 -00")


func check_layers_and_monitorable() -> void:
	var zone := area(box(4, 4), Vector3.ZERO)
	var other := area(ball(1), Vector3.ZERO, {"name": "other"})
	var events := watch_overlaps(zone, "area")
	var expected := "+other"
	for edit: Array in [[zone, "collision_mask", 0], [other, "collision_layer", 2], [other, "monitorable", false]]:
		await ticks(8)
		var old: Variant = edit[0].get(edit[1])
		edit[0].set(edit[1], edit[2])
		await ticks(8)
		edit[0].set(edit[1], old)
		await ticks(1)
		expected += " -other +other"
		same_events(edit[1], events, expected)


func check_an_edit_that_is_undone_within_a_tick_is_silent() -> void:
	var shapes := _watch_shapes(area(box(4, 4), Vector3.ZERO))
	var body := floating(ball(0.5), Vector3.ZERO)
	await ticks(8)
	server.body_set_space(body.get_rid(), RID())
	server.body_set_space(body.get_rid(), space)
	body.collision_layer = 2
	body.collision_layer = 1
	body.freeze = true
	await ticks(3)
	same_events("shapes", shapes, "+00")


## The node itself emits an exit and an entry as the body leaves and enters the tree.
func check_reparenting() -> void:
	var zone := area(box(4, 4), Vector3.ZERO)
	var events := watch_overlaps(zone)
	var body := floating(ball(0.5), Vector3.ZERO, {"name": "ball"})
	var holder: Node = make("Node")
	add_child(holder)
	await ticks(8)
	body.reparent(holder)
	await ticks(3)
	same_events("before a step", events, "+ball -ball +ball")
	events.clear()
	await get_tree().process_frame
	body.reparent(self)
	await ticks(3)
	same_events("between a step and its flush", events, "-ball +ball")
	events.clear()
	zone.reparent(holder)
	await ticks(3)
	teleport(body, xy(9, 0))
	await ticks(2)
	same_events("the area itself, and then the body leaves", events, "-ball +ball -ball")


func check_monitoring_again_reports_anew() -> void:
	var zone := area(box(4, 4), Vector3.ZERO, _pulling(xy(0, 0.001)))
	var events := watch_overlaps(zone)
	var body := rigid(ball(0.5), Vector3.ZERO, {"name": "ball"})
	await seconds(1)
	zone.monitoring = false
	await ticks(3)
	near_vector("it still overrides", _gravity_of(body), xy(0, 0.001), 1e-5)
	zone.monitoring = true
	await ticks(2)
	same_events("signals", events, "+ball -ball +ball")
	same("the body slept through it", body.sleeping, true)


func check_server_callbacks() -> void:
	var zone := _server_area(box(4, 4))
	var calls := []
	server.area_set_monitor_callback(zone, _recorder(calls))
	var body := fixed(ball(0.5), xy(10, 0))
	attach(body, ball(0.5), xy(-10, 0))
	var entry := [0, body.get_rid(), body.get_instance_id(), 1, 0]
	await ticks(1)
	same("entered", calls, [entry])
	var later := []
	server.area_set_monitor_callback(zone, _recorder(later))
	await ticks(1)
	await get_tree().process_frame
	body.free()
	await ticks(1)
	same("the old callback hears no more", calls, [entry])
	same("the new one hears of the dead body at the next flush", later, [entry, [1] + entry.slice(1)])


func check_a_callback_may_free_anything() -> void:
	var zones: Array[RID] = [_server_area(box(4, 4)), _server_area(box(4, 4))]
	_owned.clear()
	var bodies: Array[Node] = [fixed(ball(0.5), Vector3.ZERO), fixed(ball(0.5), Vector3.ZERO)]
	var calls := []
	var destroy := func(_status: int, _rid: RID, _id: int, _theirs: int, _own: int) -> void:
		calls.append(true)
		zones.map(server.free_rid)
		bodies.map(func(body: Node) -> void: body.free())
	for zone in zones:
		server.area_set_monitor_callback(zone, destroy)
	await ticks(3)
	same("calls", calls.size(), 1)


func check_overlaps_are_found_while_time_stands_still() -> void:
	var zone := area(ball(1), xy(5, 0))
	var events := watch_overlaps(zone)
	fixed(ball(1), Vector3.ZERO, {"name": "rock"})
	Engine.time_scale = 0.0
	await ticks(2)
	teleport(zone, Vector3.ZERO)
	await ticks(2)
	Engine.time_scale = 1.0
	same_events("signals", events, "+rock")


func check_parameters() -> void:
	var zone := _server_area(ball(1))
	var down: Variant = Vector2.UP if flat else Vector3.DOWN
	var defaults := [0, 9.80665, down, false, 0.0, 0, 0.1, 0, 1.0 if flat else 0.1, 0]
	var values := [3, 2.0, down * 2, true, 1.5, 1, 0.5, 4, 0.25, -7]
	if not flat:
		defaults += [0.0, Vector3.ZERO, Vector3.ZERO, 0.0]
		values += [3.0, Vector3.ONE, Vector3.LEFT, 0.5]
	for parameter in values.size():
		var default: Variant = server.area_get_param(zone, parameter)
		if default is float:
			near("default %d" % parameter, default, defaults[parameter], 1e-5)
		else:
			same("default %d" % parameter, default, defaults[parameter])
		server.area_set_param(zone, parameter, values[parameter])
	await expect_error("not finite", server.area_set_param.bind(zone, 1, NAN))
	await expect_error("override mode", server.area_set_param.bind(zone, 0, 5))
	await expect_error("expected", server.area_set_param.bind(zone, 2, "down"))
	await expect_error("area parameter", server.area_set_param.bind(zone, values.size(), 1.0))
	for parameter in values.size():
		same("value %d" % parameter, server.area_get_param(zone, parameter), values[parameter])
	server.area_set_transform(zone, pose(xy(1, 2), 0.5))
	await expect_error("not finite", server.area_set_transform.bind(zone, pose(xy(NAN, 0))))
	same("transform", server.area_get_transform(zone), pose(xy(1, 2), 0.5))


func check_only_an_override_wakes_a_sleeper() -> void:
	ground()
	var body := rigid(box(1, 1), xy(0, 0.5))
	await seconds(1.5)
	var zone := area(box(4, 4), Vector3.ZERO)
	await ticks(8)
	same("asleep in a plain area", body.sleeping, true)
	var pull := _pulling(xy(0, -20))
	for key: String in pull:
		zone.set(key, pull[key])
	await ticks(1)
	same("woken by an override", body.sleeping, false)
	await seconds(1.5)
	same("asleep under it", body.sleeping, true)
	teleport(zone, xy(0.5, 0))
	await ticks(2)
	same("asleep when the same gravity moves", body.sleeping, true)
	zone.free()
	await ticks(1)
	same("woken when it goes", body.sleeping, false)


func check_an_override_acts_in_the_first_step() -> void:
	area(box(40, 40), Vector3.ZERO, _pulling(xy(6, 0)))
	await ticks(8)
	var body := rigid(ball(0.5), Vector3.ZERO, {"gravity_scale": 2.0})
	var walker := character(ball(0.5), xy(5, 0))
	await ticks(1)
	near_vector("velocity", velocity_of(body), xy(12 * DT, 0), 1e-4)
	near_vector("a character's gravity", from_engine(walker.get_gravity()), xy(6, 0), 1e-4)


func check_priorities() -> void:
	var body := floating(ball(0.5), Vector3.ZERO)
	body.gravity_scale = 1.0
	var second := area(box(40, 40), xy(100, 0), _pulling(xy(2, 0)))
	var first := area(box(40, 40), Vector3.ZERO, _pulling(xy(1, 0)))
	attach(first, box(30, 30))
	await ticks(2)
	teleport(second, Vector3.ZERO)
	await ticks(2)
	near_vector("of equals, the one entered first", _gravity_of(body), xy(1, 0), 1e-4)
	second.priority = 1
	await ticks(1)
	near_vector("the higher", _gravity_of(body), xy(2, 0), 1e-4)
	second.gravity_space_override = Area3D.SPACE_OVERRIDE_COMBINE
	first.gravity_space_override = Area3D.SPACE_OVERRIDE_COMBINE
	await ticks(1)
	near_vector("each counts once", _gravity_of(body), xy(3, -G), 1e-4)
	server.area_set_param(space, PhysicsServer3D.AREA_PARAM_GRAVITY, 5 * unit)
	await ticks(1)
	near_vector("with the space's new gravity", _gravity_of(body), xy(3, -5), 1e-4)
	second.collision_mask = 2
	await ticks(1)
	near_vector("masked out", _gravity_of(body), xy(1, -5), 1e-4)


## A circular orbit of 4 m at 8 m/s takes π seconds.
## A velocity is that of the middle of the last step, when the moon was still rising toward x = 4.
func check_an_orbit_in_point_gravity_stays_closed() -> void:
	area(ball(20), Vector3.ZERO, {
		"gravity_space_override": REPLACE,
		"gravity_point": true,
		"gravity_point_center": to_engine(Vector3.ZERO),
		"gravity_point_unit_distance": 4 * unit,
		"gravity": 16 * unit,
	})
	var moon := rigid(ball(0.2), xy(4, 0), {"velocity": xy(16 * DT / 2, 8)})
	var drift := 0.0
	for i in 100:
		await ticks(10)
		drift = peak(drift, absf(position_of(moon).length() - 4))
	at_most("drift of the radius over five turns", drift, 0.04)
	var at := position_of(moon)
	near_vector("scripts read it where the body is", _gravity_of(moon), -at * 256 / pow(at.length(), 3), 0.01)


## A pull of constant strength toward a point holds a body in a circle at v² = g r.
func check_a_space_with_point_gravity() -> void:
	var vector: Variant = server.area_get_param(space, server.AREA_PARAM_GRAVITY_VECTOR)
	ground()
	var sleeper := rigid(box(1, 1), xy(30, 0.5))
	await seconds(1)
	server.area_set_param(space, server.AREA_PARAM_GRAVITY_VECTOR, to_engine(xy(0, 20)))
	server.area_set_param(space, server.AREA_PARAM_GRAVITY_IS_POINT, true)
	var moon := rigid(ball(0.2), xy(5, 20), {"velocity": xy(0, sqrt(G * 5))})
	var walker := character(ball(0.2), xy(-9, 20))
	await seconds(1)
	near("radius", position_of(moon).distance_to(xy(0, 20)), 5, 0.1)
	near_vector("a character's gravity", from_engine(walker.get_gravity()), xy(G, 0), 0.01)
	at_least("the sleeper's height", position_of(sleeper).y, 2)
	server.area_set_param(space, server.AREA_PARAM_GRAVITY_IS_POINT, false)
	server.area_set_param(space, server.AREA_PARAM_GRAVITY_VECTOR, vector)
	await ticks(2)
	for body: Node in [moon, walker]:
		near_vector("gravity afterwards", from_engine(body.get_gravity()), xy(0, -G), 0.01)
