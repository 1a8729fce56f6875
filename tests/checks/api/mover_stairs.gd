extends "res://api/motion/mover.gd"
## Random flights of stairs, walked up and down by random characters. Set LAWS_SEED for others.

const FLIGHTS_PER_RATE := 10
## Metres. Those of a height map are as steep as its cells allow.
const CELL := 0.04
## Metres by which a character may be inside something.
const OVERLAP := 0.002

var _rng := RandomNumberGenerator.new()


func check_boxes() -> void:
	await _try(_boxes)


func check_meshes() -> void:
	await _try(_mesh)


func check_height_maps_3d() -> void:
	await _try(_height_map, 2)


func check_csg_3d() -> void:
	await _try(_csg)


func check_tiles_2d() -> void:
	await _try(_tiles)


## Under steady gravity the node sinks into its margin, and an edge then pushes it off sideways.
func check_a_stride_may_end_at_any_distance_from_an_edge() -> void:
	var faults := []
	await set_rate(240)
	for build: Callable in [_boxes, _mesh]:
		build.call(0.31, 0.36, 1)
		await ticks(3)
		for kind in 2 if flat else 3:
			for tenth_of_mm in range(-20, 21):
				var body := spawn(make("CharacterBody"), _shape(kind, 0.4, 1.8), xy(0.1, 1.211))
				add_mover(body)
				land(body)
				var stride := (0.5 + tenth_of_mm * 1e-4) / 11
				for tick in 14:
					go(body, xy(-stride / dt, 0), true)
					if not body.is_on_floor():
						faults.append([build.get_method(), kind, tenth_of_mm, tick])
						break
				body.free()
		clear()
	same("in the air", faults, [])


func _try(build: Callable, flights := FLIGHTS_PER_RATE) -> void:
	var first := int(OS.get_environment("LAWS_SEED"))
	var faults := []
	for rate: int in [30, 60, 144, 240]:
		await set_rate(rate)
		for flight in flights:
			_rng.seed = first + rate * 1000 + flight
			var rise := snappedf(_rng.randf_range(0.05, STEP), 0.01)
			var run := snappedf(_rng.randf_range(0.2, 0.6), CELL)
			var count := _rng.randi_range(2, 7)
			build.call(rise, run, count)
			await ticks(3)
			for attempt in 4:
				var fault := _fault(rise, run, count)
				if fault:
					faults.append("seed %d, %s by %s: %s" % [_rng.seed, rise, run, fault])
			clear()
	same("faults", faults.slice(0, 4), [])
	same("their number", faults.size(), 0)


## The stairs begin at x = 0.
func _fault(rise: float, run: float, count: int) -> String:
	var radius := _rng.randf_range(0.15, 0.5)
	var kind := _rng.randi() % (2 if flat else 3)
	var shape := _shape(kind, radius, 1.8)
	var core := _shape(kind, radius - OVERLAP, 1.8 - 2 * OVERLAP)
	var speed := 0.3 * pow(50, _rng.randf())
	var turn := 0.0 if flat else _rng.randf_range(-1, 1) * atan2(1.2, run * count + 2)
	var steady_gravity := _rng.randf() < 0.5
	var body := spawn(make("CharacterBody"), shape, xy(-0.8, 0.901))
	body.set_meta("half_height", 0.9)
	if not flat:
		body.rotation.y = _rng.randf() * TAU
	add_mover(body)
	land(body)
	var fault := ""
	for way: int in [1, -1]:
		var velocity := Vector3(cos(turn), 0, sin(turn)) * speed * way
		for tick in ceili((run * count + 1.6) / (absf(velocity.x) * dt)):
			var before := position_of(body)
			go(body, velocity, steady_gravity)
			var error := ((position_of(body) - before) / dt - velocity).slide(Vector3.UP).length()
			if not body.is_on_floor():
				fault = "in the air"
			elif error > 0.02 * speed + 0.001 / dt:
				fault = "speed off by %s" % error
			elif tick % 8 == 0 and deepest_overlap_of([body], core) > 0:
				fault = "inside"
			if fault:
				break
		var expected := rise * count * int(way > 0)
		var climbed: float = steps.reduce(func(sum: float, step: float) -> float: return sum + step, 0.0)
		if not fault and maxf(absf(feet_of(body).y - expected), absf(climbed - expected)) > 0.01:
			fault = "steps %s" % [steps]
		if fault:
			fault = "%s of %.3f at %.2f m/s: %s at %s" % [shape.get_class(), radius, way * speed, fault, feet_of(body)]
			break
	body.free()
	return fault


func _shape(kind: int, radius: float, height: float) -> Resource:
	return box(2 * radius, height) if kind == 1 else cylinder(radius, height) if kind else capsule(radius, height)


## From far before the stairs to far beyond.
func _profile(rise: float, run: float, count: int) -> Array[Vector3]:
	var line: Array[Vector3] = [xy(-3, 0)]
	for step in count:
		line.append_array([xy(run * step, rise * step), xy(run * step, rise * (step + 1))])
	line.append(xy(run * count + 3, rise * count))
	return line


func _boxes(rise: float, run: float, count: int) -> void:
	ground()
	var is_open := _rng.randf() < 0.4
	for step in count:
		if is_open and step < count - 1:
			fixed(box(run, 0.04, 6), xy(run * (step + 0.5), rise * (step + 1) - 0.02))
		else:
			ledge(xy(run * step, rise * (step + 1)), 9)


func _mesh(rise: float, run: float, count: int) -> void:
	fixed(strip(_profile(rise, run, count)), Vector3.ZERO)


func _height_map(rise: float, run: float, count: int) -> void:
	var map := HeightMapShape3D.new()
	map.map_width = 321
	map.map_depth = 9
	var row: Array[float] = []
	for i in map.map_width:
		row.append(rise * clampi(ceili((i - 160) * CELL / run - 1e-4), 0, count))
	var heights: Array[float] = []
	for i in map.map_depth:
		heights.append_array(row)
	map.map_data = heights
	attach(fixed(null, Vector3.ZERO), map).scale = Vector3(CELL, 1, 0.7)


func _csg(rise: float, run: float, count: int) -> void:
	var outline := PackedVector2Array([Vector2(run * count + 3, -1), Vector2(-3, -1)])
	for corner in _profile(rise, run, count):
		outline.append(Vector2(corner.x, corner.y))
	var stairs := CSGPolygon3D.new()
	stairs.polygon = outline
	stairs.depth = 6
	stairs.position.z = 3
	stairs.use_collision = true
	add_child(stairs)


func _tiles(rise: float, run: float, count: int) -> void:
	var size := Vector2i(roundi(run * unit), roundi(rise * unit))
	var tile_set := TileSet.new()
	tile_set.tile_size = size
	tile_set.add_physics_layer()
	var atlas := TileSetAtlasSource.new()
	atlas.texture = ImageTexture.create_from_image(Image.create_empty(16, 16, false, Image.FORMAT_L8))
	tile_set.add_source(atlas, 0)
	atlas.create_tile(Vector2i.ZERO)
	var corners := [Vector2(-1, -1), Vector2(1, -1), Vector2(1, 1), Vector2(-1, 1)]
	var tile := atlas.get_tile_data(Vector2i.ZERO, 0)
	tile.add_collision_polygon(0)
	tile.set_collision_polygon_points(0, 0, corners.map(func(it: Vector2) -> Vector2: return it * Vector2(size) / 2))
	var layer := TileMapLayer.new()
	layer.tile_set = tile_set
	for x in range(-15, count + 15):
		for y in clampi(x + 1, 0, count) + 1:
			layer.set_cell(Vector2i(x, -y), 0, Vector2i.ZERO)
	add_child(layer)
	layer.update_internals()
