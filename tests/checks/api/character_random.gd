extends "res://api/motion/walker.gd"
## Seeded walks through random scenery. Overlap queries and rays are the oracles.

## The deepest that a character may end up in anything: the height of a lip that counts as a seam.
const SEAM := 0.0045

var _random := RandomNumberGenerator.new()


func _spread(reach: float) -> Vector3:
	return Vector3(_random.randf_range(-reach, reach), 0, 0 if flat else _random.randf_range(-reach, reach))


func _height(x: float, z: float) -> float:
	return 0.5 * sin(x * 0.7) * cos(z * 0.5) + 0.04 * sin(x * 3.1 + z * 2.3)


## Hills no steeper than 30 degrees, in pieces of [param cell] metres.
func _add_hills(cell: float, half: float) -> void:
	var count := roundi(half / cell)
	if flat:
		var line: Array[Vector3] = []
		for i in range(-count, count + 1):
			line.append(xy(i * cell, _height(i * cell, 0)))
		fixed(strip(line), Vector3.ZERO)
		return
	var faces := PackedVector3Array()
	for x in range(-count, count):
		for z in range(-count, count):
			for corner: Vector2 in [Vector2.ZERO, Vector2.RIGHT, Vector2.ONE, Vector2.ZERO, Vector2.ONE, Vector2.DOWN]:
				var place := (Vector2(x, z) + corner) * cell
				faces.append(Vector3(place.x, _height(place.x, place.y), place.y))
	var mesh := ConcavePolygonShape3D.new()
	mesh.set_faces(faces)
	fixed(mesh, Vector3.ZERO)


func _add_clutter() -> void:
	var kinds: Array[Resource] = [box(1.5, 0.6), ball(0.7), capsule(0.3, 2), prism([xy(-1, 0), xy(1, 0), xy(1, 1)], 2)]
	kinds.append(box(3, 0.02) if flat else cylinder(0.6, 1.5))
	for i in 14 if flat else 70:
		var body := fixed(kinds[i % kinds.size()], _spread(9) + xy(0, _random.randf_range(0, 2.5)))
		var turn := Vector3(_random.randf(), _random.randf(), _random.randf()) * TAU * (i % 2)
		body.rotation = turn.z if flat else turn


func _depth(body: Node) -> float:
	var query := shape_query(body.get_child(0).shape, position_of(body), {"exclude": [body.get_rid()]})
	var points: Array = space_state().collide_shape(query, 1)
	return points[0].distance_to(points[1]) / unit if points else 0.0


func check_hills_are_all_floor() -> void:
	_random.seed = 3
	var shapes := character_shapes()
	for cell: float in [0.2, 1.0]:
		_add_hills(cell, 10)
		for kind in shapes:
			var faults := 0
			var deepest := 0.0
			var slowest := INF
			for walk_number in 8:
				var heading := xy(-1 if walk_number % 2 else 1, 0) if flat else _spread(1).normalized()
				var body := character(shapes[kind], heading * -7 + _spread(1) + xy(0, 2))
				body.floor_snap_length = 0.2 * unit
				strides(body, Vector3.ZERO, 60)
				for i in 180:
					stride(body, heading * 4)
					faults += int(not body.is_on_floor_only())
					deepest = peak(deepest, _depth(body))
					slowest = minf(slowest, from_engine(body.get_real_velocity()).dot(heading))
				body.free()
			var label := "%s on %s m pieces" % [kind, cell]
			same(label + ": moves not on the floor alone", faults, 0)
			at_most(label + ": depth", deepest, SEAM)
			at_least(label + ": least speed", slowest, 4 * 0.7)
		clear()


func check_no_cast_ends_inside_or_beyond_anything() -> void:
	var shapes := character_shapes()
	for world in 4:
		_random.seed = world
		_add_hills(1, 12)
		_add_clutter()
		for kind in shapes:
			var body := character(shapes[kind], xy(0, 6))
			var deepest := 0.0
			var tunnels := 0
			var early := 0
			var motion := Vector3.ZERO
			for i in 1500:
				if i % 100 == 0:
					body.position = to_engine(_spread(8) + xy(0, 6))
				var from := position_of(body)
				if i % 4 == 0:
					motion = (_spread(1) + xy(0, _random.randf_range(-1, 0.5)) - from * 0.03) * 3 * _random.randf()
				var hit: RefCounted = body.move_and_collide(to_engine(motion))
				motion = from_engine(hit.get_remainder().slide(hit.get_normal())) if hit else Vector3.ZERO
				deepest = peak(deepest, _depth(body))
				tunnels += ray(from, position_of(body), {"exclude": [body.get_rid()]}).size()
				var near_it := {"exclude": [body.get_rid()], "margin": 0.003 * unit}
				if hit and space_state().intersect_shape(shape_query(shapes[kind], position_of(body), near_it)).is_empty():
					early += 1
			at_most("%s in world %d: depth" % [kind, world], deepest, SEAM)
			same("%s in world %d: tunnels" % [kind, world], tunnels, 0)
			same("%s in world %d: stops short" % [kind, world], early, 0)
			body.free()
		clear()


func check_walkers_stay_outside_and_come_to_rest() -> void:
	var shapes := character_shapes()
	for world in 4:
		_random.seed = 10 + world
		_add_hills(1, 14)
		_add_clutter()
		for kind in shapes:
			var deepest := 0.0
			var restless := 0
			for walk_number in 12:
				var body := character(shapes[kind], _spread(6) + xy(0, 6))
				for leg in 4:
					var speed := _spread(4) - position_of(body).slide(Vector3.UP) * 0.4
					body.velocity.y += to_engine(xy(0, 5 * (leg % 2) * int(body.is_on_floor()))).y
					for i in 60:
						stride(body, speed)
						deepest = peak(deepest, _depth(body))
				strides(body, Vector3.ZERO, 180)
				restless += int(straying(body, Vector3.ZERO, 30) > 0.001)
				body.free()
			at_most("%s in world %d: depth" % [kind, world], deepest, SEAM)
			same("%s in world %d: restless" % [kind, world], restless, 0)
		clear()
