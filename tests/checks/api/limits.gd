extends "res://lib/bystander.gd"
## Large scenes need no setting, and what is too large is refused. The harness caps time and memory.

## Metres a second. The manual says that bodies in one spot ease apart at about 3 at most.
const EASING_SPEED := 3.0 * 1.1


func _position(body: RID) -> Vector3:
	return from_engine(server.body_get_state(body, server.BODY_STATE_TRANSFORM).origin)


func _speed(body: RID) -> float:
	return from_engine(server.body_get_state(body, server.BODY_STATE_LINEAR_VELOCITY)).length()


## The greatest distance of a body from its place in [param places], moved by [param offset].
func _worst_distance(bodies: Array[RID], places: Array, offset := Vector3.ZERO) -> float:
	var worst := 0.0
	for i in bodies.size():
		worst = peak(worst, _position(bodies[i]).distance_to(places[i] + offset))
	return worst


## They fall onto the floor and onto each other, so a contact that is dropped leaves one far too low.
func check_a_hundred_thousand_bodies_all_land() -> void:
	const COUNT := 100_000
	const LEVELS := 4
	const GAP := 0.1
	fixed(make("WorldBoundaryShape"), xy(0, 10))
	var shape := server_ball()
	var bodies: Array[RID] = []
	var starts: Array[Vector3] = []
	var ends: Array[Vector3] = []
	var columns := COUNT if flat else 160
	var home := space
	for i in COUNT:
		var pile := floori(float(i) / LEVELS)
		ends.append(Vector3(pile % columns * 1.25, 10.5 + i % LEVELS, floori(float(pile) / columns) * 1.25))
		starts.append(ends[i] + xy(0, GAP * (1 + i % LEVELS)))
		bodies.append(server_body(shape, starts[i], home))
	await seconds(0.1)
	at_least("awake", server.get_process_info(server.INFO_ACTIVE_OBJECTS), COUNT)
	at_most("error of the free fall", _worst_distance(bodies, starts, xy(0, -G * 0.1 * 0.1 / 2)), 0.01)
	# The top ones land after 0.29 s.
	await seconds(0.4)
	at_most("distance from the place of rest", _worst_distance(bodies, ends), 0.02)
	at_most("speed", bodies.map(_speed).reduce(peak), 0.05)
	free_all(bodies)
	server.free_rid(shape)


func check_a_level_of_two_million_pieces() -> void:
	const SIDE := 1000
	var shape: Resource = make("ConcavePolygonShape")
	var row: Variant = level_strip(0, SIDE).segments if flat else PackedVector3Array()
	for x in 0 if flat else SIDE:
		for corner: Vector3 in [xy(0, 0), xy(1, 0), Vector3(1, 0, 1), xy(0, 0), Vector3(1, 0, 1), Vector3.BACK]:
			row.append(corner + xy(x, 0))
	var points: Variant = row.duplicate()
	for i in range(1, 2 * SIDE if flat else SIDE):
		points.append_array(pose(xy(0, 3 * i) if flat else Vector3.BACK * i) * row)
	shape.call("set_segments" if flat else "set_faces", points)
	at_least("pieces", points.size() / (2.0 if flat else 3.0), 2e6)
	fixed(shape, xy(100, 20))
	var bodies := []
	for i in 50:
		bodies.append(rigid(box(1, 1) if i % 2 else ball(0.5), Vector3(103.3 + 20 * i, 21, 997 - 20 * i)))
	await seconds(1)
	for body: Node in bodies:
		near("height", position_of(body).y, 20.5, 0.02)
		body.free()


func _weightless_at_one_point(shape: RID, count: int) -> Array[RID]:
	var bodies: Array[RID] = []
	for i in count:
		bodies.append(server_body(shape, xy(20, 20)))
		server.body_set_param(bodies[i], server.BODY_PARAM_GRAVITY_SCALE, 0.0)
	return bodies


## Looks at each move as well as at the velocity, since a solver may move a body without giving it speed.
func _check_easing(bodies: Array[RID], tick_count: int) -> void:
	var fastest_move := 0.0
	var fastest := 0.0
	for tick in tick_count:
		var before_step := bodies.map(_position)
		await ticks(1)
		fastest_move = peak(fastest_move, _worst_distance(bodies, before_step) / DT)
		fastest = bodies.map(_speed).reduce(peak, fastest)
	at_most("the fastest move", fastest_move, EASING_SPEED)
	at_most("the greatest speed", fastest, EASING_SPEED)


## The most memory that the process has held so far; zero without procfs.
func _peak_mib() -> float:
	var status := FileAccess.open("/proc/self/status", FileAccess.READ)
	while status and not status.eof_reached():
		var line := status.get_line()
		if line.begins_with("VmHWM"):
			return line.to_int() / 1024.0
	return 0.0


func check_ten_thousand_bodies_at_one_point() -> void:
	const COUNT := 10_000
	var shape := server_ball()
	var bodies := _weightless_at_one_point(shape, COUNT)
	await _check_easing(bodies, 60)
	at_most("pairs of a body", server.get_process_info(server.INFO_COLLISION_PAIRS) / float(COUNT), 20)
	at_most("MiB", _peak_mib(), 500)
	var distances := bodies.map(func(body: RID) -> float: return _position(body).distance_to(xy(20, 20)))
	distances.sort()
	at_least("the median distance from the point", distances[COUNT >> 1], 0.5)
	free_all(bodies)
	server.free_rid(shape)


## Fewer bodies, so that there is time to watch them to the end.
func check_bodies_at_one_point_ease_apart() -> void:
	var shape := server_ball()
	var bodies := _weightless_at_one_point(shape, 50)
	await _check_easing(bodies, 1200)
	var places := bodies.map(_position)
	var nearest := INF
	for i in places.size():
		for j in i:
			nearest = minf(nearest, places[i].distance_to(places[j]))
	at_least("the least distance between two", nearest, 0.98)
	free_all(bodies)
	server.free_rid(shape)


func check_refusals() -> void:
	var body := floating(ball(0.5), xy(5, 5))
	var rid: RID = body.get_rid()
	var far: Variant = pose(xy(1.1e9 / unit, 0))
	await expect_error("outside -1000000000", server.body_set_state.bind(rid, server.BODY_STATE_TRANSFORM, far))
	await expect_error("the mass is", server.body_set_param.bind(rid, server.BODY_PARAM_MASS, 1e-10))
	await expect_error("the contact limit is", server.body_set_max_contacts_reported.bind(rid, 4097))
	await expect_error("the ray's end is", ray.bind(xy(0, 0), xy(1.1e9 / unit, 0)))
	var ends: Variant = PackedVector2Array() if flat else PackedVector3Array()
	ends.resize((1 << 22) + 1)
	var batch := ["Impetus2D" if flat else "Impetus3D", "space_intersect_rays", space, ends, ends]
	await expect_error("above the limit of 4194304", ClassDB.callv.bind("class_call_static", batch))
	body.linear_velocity = to_engine(xy(0, 1e6))
	await ticks(2)
	within("the speed that it is cut to", velocity_of(body).length(), 1e4, 1e-4)
