extends "res://lib/check.gd"
## The shapes of 2D in every pairing, and tile maps.

const TILE := 32
## Resting bodies may sink this far, in metres.
const SAG := 0.01


func _segment(from: Vector3, to: Vector3) -> SegmentShape2D:
	var shape := SegmentShape2D.new()
	shape.a = to_engine(from)
	shape.b = to_engine(to)
	return shape


func _separation_ray(length: float, slides := false) -> SeparationRayShape2D:
	var shape := SeparationRayShape2D.new()
	shape.length = length * unit
	shape.slide_on_slope = slides
	return shape


func _regular(sides: int, inner_radius: float) -> Resource:
	var corners: Array[Vector3] = []
	for i in sides:
		corners.append(on_slope(TAU * (i + 0.5) / sides, 0, -inner_radius / cos(PI / sides)))
	return prism(corners)


## Each has its top at the origin once it is moved down by its "depth".
func _floors() -> Dictionary:
	return {
		"rectangle": {"shape": box(2, 1), "depth": 0.5},
		"polygon": {"shape": _regular(6, 2), "depth": 2.0},
		"capsule": {"shape": capsule(0.5, 3), "depth": 0.5, "angle": PI / 2},
		"circle": {"shape": ball(1), "depth": 1.0},
		"segment": {"shape": _segment(xy(-1, 0), xy(1, 0)), "depth": 0.0},
		"concave": {"shape": level_strip(-1, 1), "depth": 0.0},
		"boundary": {"shape": WorldBoundaryShape2D.new(), "depth": 0.0},
	}


## Each reaches 0.25 m below its origin.
func _loads() -> Dictionary:
	return {
		"rectangle": box(1, 0.5),
		"polygon": _regular(6, 0.25),
		"polygon of 300": _regular(300, 0.25),
		"capsule": capsule(0.1, 0.5),
		"circle": ball(0.25),
		"segment": _segment(xy(-0.5, -0.25), xy(0.5, -0.25)),
		"concave": strip([xy(-0.5, 0.25), xy(-0.5, -0.25), xy(0.5, -0.25), xy(0.5, 0.25)]),
		"ray": _separation_ray(0.25),
	}


func check_every_pairing_rests_2d() -> void:
	var bodies := {}
	var floors := _floors()
	var loads := _loads()
	var layer := 1
	for floor_name: String in floors:
		var under: Dictionary = floors[floor_name]
		var x := 0.0
		for load_name: String in loads:
			if floor_name == "concave" and load_name == "concave":
				continue
			x += 6
			var layers := {"collision_layer": layer, "collision_mask": layer}
			fixed(under.shape, xy(x, -under.depth), layers.merged({"angle": under.get("angle", 0.0)}))
			# What would balance on one point may not turn.
			layers.lock_rotation = floor_name == "circle" or load_name in ["capsule", "ray"]
			bodies["%s on %s" % [load_name, floor_name]] = rigid(loads[load_name], xy(x, 0.3), layers)
		layer *= 2
	await seconds(2)
	for pairing: String in bodies:
		near(pairing, position_of(bodies[pairing]).y, 0.25, SAG)
		same(pairing + " sleeps", bodies[pairing].sleeping, true)


func check_a_separation_ray_holds_or_slides_on_a_slope_2d() -> void:
	var slope := 0.3
	ground({"angle": slope, "friction": 0.0})
	var options := {"lock_rotation": true, "friction": 0.0, "linear_damp_mode": RigidBody2D.DAMP_MODE_REPLACE}
	var holds := rigid(_separation_ray(1), xy(0, 1), options)
	var slides := rigid(_separation_ray(1, true), xy(0, 1), options)
	await seconds(1)
	near_vector("held", position_of(holds), xy(0, 1), SAG)
	within("sliding speed", velocity_of(slides).length(), G * sin(slope), 0.03)
	near("height", position_of(slides).y - position_of(slides).x * tan(slope), 1, SAG)


func check_nothing_snags_on_a_concave_floor_2d() -> void:
	var line: Array[Vector3] = []
	for i in 200:
		line.append(xy(0.07 * i - 1, 0))
	fixed(strip(line), xy(0, 0), {"friction": 0.0})
	await _slide_along("segments")


## Slides a body of each kind from x = 0 for 8 m, along y = 0.
func _slide_along(what: String) -> void:
	var loads := _loads()
	var bodies := {}
	var options := {"friction": 0.0, "velocity": xy(4, 0), "collision_layer": 0}
	options.linear_damp_mode = RigidBody2D.DAMP_MODE_REPLACE
	for kind: String in ["rectangle", "polygon", "capsule", "circle"]:
		bodies[kind] = rigid(loads[kind], xy(0, 0.25), options.merged({"lock_rotation": kind == "capsule"}))
	var hop := 0.0
	for tick in 120:
		await ticks(1)
		for body: Node in bodies.values():
			hop = peak(hop, absf(position_of(body).y - 0.25))
	at_most("hop on " + what, hop, SAG)
	for kind: String in bodies:
		within("speed of the %s on %s" % [kind, what], velocity_of(bodies[kind]).x, 4, 0.002)


func check_a_concave_polygon_is_two_sided_and_hollow_2d() -> void:
	fixed(strip([xy(-2, 0), xy(2, 0), xy(2, 3), xy(-2, 3), xy(-2, 0)]), xy(0, 0))
	var inside := rigid(ball(0.25), xy(0, 1))
	var on_top := rigid(ball(0.25), xy(0, 4))
	await seconds(1.5)
	near("inside", position_of(inside).y, 0.25, SAG)
	near("on top", position_of(on_top).y, 3.25, SAG)
	near_vector("normal from within", hit_normal(ray(xy(0, 2), xy(9, 2))), xy(-1, 0), 1e-5)
	near_vector("normal from without", hit_normal(ray(xy(9, 2), xy(0, 2))), xy(1, 0), 1e-5)


## A row of square tiles whose tops are at y = 0, and a ramp tile on the row at x = 10.24 m.
func _tile_map() -> TileMapLayer:
	var tiles := TileSet.new()
	tiles.tile_size = Vector2i(TILE, TILE)
	tiles.add_physics_layer()
	var atlas := TileSetAtlasSource.new()
	atlas.texture = ImageTexture.create_from_image(Image.create_empty(2 * TILE, TILE, false, Image.FORMAT_RGB8))
	atlas.texture_region_size = tiles.tile_size
	tiles.add_source(atlas, 0)
	var corners := [Vector2(1, -1), Vector2(1, 1), Vector2(-1, 1), Vector2(-1, -1)]
	for kind in 2:
		atlas.create_tile(Vector2i(kind, 0))
		var data := atlas.get_tile_data(Vector2i(kind, 0), 0)
		data.add_collision_polygon(0)
		var outline := Transform2D.IDENTITY.scaled(Vector2.ONE * TILE / 2) * PackedVector2Array(corners)
		data.set_collision_polygon_points(0, 0, outline.slice(0, 4 - kind))
	var map := TileMapLayer.new()
	map.tile_set = tiles
	for x in range(-4, 40):
		map.set_cell(Vector2i(x, 0), 0, Vector2i.ZERO)
	map.set_cell(Vector2i(32, -1), 0, Vector2i(1, 0))
	add_child(map)
	map.update_internals()
	return map


func check_a_tile_map_carries_bodies_until_it_is_dug_away_2d() -> void:
	var map := _tile_map()
	var crate := rigid(box(0.2, 0.2), xy(0.16, 0.5))
	await seconds(2)
	near("height", position_of(crate).y, 0.1, SAG)
	same("asleep", crate.sleeping, true)
	var hit := ray(xy(10.4, 1), xy(10.4, -1))
	same("the map is the collider", hit.get("collider") == map, true)
	near("ramp", hit_point(hit).y, 0.16, 1e-3)
	near_vector("normal of the ramp", hit_normal(hit), xy(-1, 1).normalized(), 1e-4)
	map.erase_cell(Vector2i.ZERO)
	await seconds(1)
	at_most("height over the hole", position_of(crate).y, -1)


func check_nothing_snags_on_a_tile_map_2d() -> void:
	_tile_map()
	await _slide_along("tiles")


func check_skewed_and_mirrored_outlines_2d() -> void:
	var x := 0.0
	for shape: Resource in [_segment(xy(0, 0), xy(2, 1)), strip([xy(0, 0), xy(1, 0.5), xy(2, 1)])]:
		for axes: Array in [[xy(2, 0), xy(0, 3)], [xy(-1, 0), xy(0, 1)], [xy(1, 0), xy(0.5, -2)]]:
			x += 20
			var skewed := Transform2D(to_engine(axes[0]) / unit, -to_engine(axes[1]) / unit, to_engine(xy(x, 0)))
			var body := fixed(shape, Vector3.ZERO)
			server.body_set_shape_transform(body.get_rid(), 0, skewed)
			var middle: Vector3 = axes[0] + 0.5 * axes[1]
			var normal := Vector3.BACK.cross(middle).normalized() * signf(middle.x)
			middle.x += x
			var hit := ray(middle + xy(0, 9), middle - xy(0, 9))
			near_vector("point", hit_point(hit), middle, 1e-3)
			near_vector("normal", hit_normal(hit), normal, 1e-3)
			var pressed := floating(ball(0.1), middle + 0.15 * normal, {"constant_force": to_engine(-10 * normal)})
			await seconds(0.4)
			near_vector("pressed ball", position_of(pressed), middle + 0.1 * normal, SAG)


func check_shape_collide_in_every_pairing_2d() -> void:
	var floors := _floors()
	var loads := _loads()
	for floor_name: String in floors:
		var under: Dictionary = floors[floor_name]
		var place: Transform2D = pose(xy(0, -under.depth), under.get("angle", 0.0))
		for load_name: String in loads:
			var shape: Shape2D = loads[load_name]
			var pairing := "%s on %s" % [load_name, floor_name]
			var is_supported := pairing != "concave on concave"
			var high: Transform2D = pose(xy(0, 1))
			same(pairing + ", apart", shape.collide(high, under.shape, place), false)
			same(pairing + ", crossing", under.shape.collide(place, shape, pose(xy(0, 0.24), 0.1)), is_supported)
			var fall: Vector2 = to_engine(xy(0, -2))
			var points := shape.collide_with_motion_and_get_contacts(high, fall, under.shape, place, Vector2.ZERO)
			same(pairing + ", falling", not points.is_empty(), is_supported)
			for point in points:
				near(pairing + ", first touch", from_engine(point).y, 0, 1e-3)


func check_degenerate_outlines_are_hollow_2d() -> void:
	var dot := _segment(xy(0, 0), xy(0, 0))
	for shape: Resource in [dot, strip([]), strip([xy(0, 0), xy(0, 0)]), _separation_ray(0)]:
		fixed(shape, xy(0, 0))
	var falling := rigid(box(1, 1), xy(0, 0.6))
	await seconds(1)
	at_most("height", position_of(falling).y, -3)


func check_malformed_outlines_keep_the_old_shape_2d() -> void:
	var outline := level_strip(-1, 1)
	var segment := _segment(xy(4, 0), xy(6, 0))
	var foot := _separation_ray(1)
	fixed(outline, xy(0, 0))
	fixed(segment, xy(0, 0))
	var cases := [
		[outline, PackedVector2Array([Vector2.ZERO, Vector2.ONE, Vector2.UP]), "odd"],
		[outline, PackedVector2Array([Vector2.ZERO, Vector2(NAN, 0)]), "not finite"],
		[outline, 3.0, "shape_set_data"],
		[segment, Rect2(0, 0, INF, 0), "not finite"],
		[segment, Vector2.ONE, "shape_set_data"],
		[foot, {"slide_on_slope": true}, "length"],
		[foot, {"length": -1}, "negative"],
	]
	for case: Array in cases:
		var old: Variant = server.shape_get_data(case[0].get_rid())
		await expect_error(case[2], server.shape_set_data.bind(case[0].get_rid(), case[1]))
		same("data", server.shape_get_data(case[0].get_rid()), old)
	for x: float in [0, 5]:
		near("top", hit_point(ray(xy(x, 1), xy(x, -1))).y, 0, 1e-4)


func check_a_mixed_heap_settles_in_a_finely_cut_bowl_2d() -> void:
	var rim: Array[Vector3] = []
	for i in 201:
		rim.append(on_slope(PI * i / 200, -4, 0) + xy(0, 4))
	fixed(strip(rim), xy(0, 0))
	var shapes := [ball(0.2), box(0.4, 0.4), capsule(0.2, 0.6), _regular(5, 0.2)]
	var heap: Array[Node] = []
	for i in 48:
		var options := {"angle": i, "velocity": xy(0, -10), "angular_damp": 3.0}
		heap.append(rigid(shapes[i % 4], xy(0.7 * (i % 7) - 2.1, 2 + 0.1 * i), options))
	await seconds(8)
	var furthest := 0.0
	var fastest := 0.0
	for body in heap:
		furthest = peak(furthest, position_of(body).distance_to(xy(0, 4)))
		fastest = peak(fastest, velocity_of(body).length())
	near("furthest centre from the bowl's", furthest, 3.8, SAG)
	at_most("fastest", fastest, 0.05)
