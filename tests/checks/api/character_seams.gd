extends "res://api/motion/walker.gd"
## Characters cross the seams of floors, slopes, walls and ceilings as if there were none.

const LAYOUTS: Array[String] = ["mesh", "one body", "many bodies"]
const TILES := 40
const TILE := 0.5
const MOVES := 150


## A row of tiles whose open side passes through [param origin] and faces [param angle] from straight up.
## Each tile is out of line by up to [param roughness].
func _lay_tiles(layout: String, angle: float, origin := Vector3.ZERO, roughness := 0.0) -> void:
	var random := RandomNumberGenerator.new()
	random.seed = 7
	var holder := fixed(null, origin)
	var line: Array[Vector3] = [on_slope(angle, -TILES * TILE / 2, 0)]
	for i in TILES:
		var along := (i + 0.5 - TILES / 2.0) * TILE
		line.append(on_slope(angle, along + TILE / 2, 0))
		for lane: int in [0] if flat else [-1, 1]:
			var place := on_slope(angle, along, -0.25 - roughness * random.randf()) + Vector3.BACK * lane
			if layout == "one body":
				attach(holder, box(TILE, 0.5, 2), place, angle)
			elif layout == "many bodies":
				fixed(box(TILE, 0.5, 2), origin + place, {"angle": angle})
	if layout == "mesh":
		attach(holder, strip(line))


## Walks along the tiles, and checks that each move is the same as over one slab.
func _cross(label: String, angle: float, speed: float, origin: Vector3, tolerance: float) -> void:
	var normal := on_slope(angle, 0, 1)
	var shapes := character_shapes()
	for kind in shapes:
		var start := origin + on_slope(angle, -7 * signf(speed), reach_of(kind, normal) + 0.01)
		var body := character(shapes[kind], start + Vector3.FORWARD * 0.3, {"floor_constant_speed": true})
		strides(body, Vector3.ZERO, 20)
		var faults := 0
		var hop := 0.0
		var slowest := INF
		for i in MOVES:
			stride(body, Vector3(speed, 0, 0.2))
			var upright: bool = direction(body.get_floor_normal()).distance_to(normal) < 5 * tolerance
			faults += int(not (body.is_on_floor_only() and upright))
			hop = peak(hop, absf((position_of(body) - origin).dot(normal) - reach_of(kind, normal)))
			slowest = minf(slowest, from_engine(body.get_real_velocity()).length())
		same("%s, %s: moves not on the floor alone" % [label, kind], faults, 0)
		at_most("%s, %s: hop" % [label, kind], hop, tolerance)
		at_least("%s, %s: least speed" % [label, kind], slowest, 0.95 * absf(speed))
		body.free()


func check_floors_and_slopes() -> void:
	for layout in LAYOUTS:
		for degrees: int in [0, 20, 40]:
			_lay_tiles(layout, deg_to_rad(degrees))
			for speed: float in [5.0, -3.7]:
				var label := "%s at %d degrees and %s m/s" % [layout, degrees, speed]
				_cross(label, deg_to_rad(degrees), speed, Vector3.ZERO, 0.002)
			clear()


func check_tiles_a_little_out_of_line() -> void:
	for layout: String in ["one body", "many bodies"]:
		for degrees: int in [0, 25]:
			_lay_tiles(layout, deg_to_rad(degrees), Vector3.ZERO, 0.003)
			_cross("%s at %d degrees" % [layout, degrees], deg_to_rad(degrees), 5, Vector3.ZERO, 0.004)
			clear()


func check_ten_kilometres_out() -> void:
	var origin := Vector3(10000, 10000, 0 if flat else 10000)
	for layout in LAYOUTS:
		for degrees: int in [0, 25]:
			_lay_tiles(layout, deg_to_rad(degrees), origin)
			_cross("%s at %d degrees" % [layout, degrees], deg_to_rad(degrees), 5, origin, 0.006)
			clear()


## A floating character is pressed against walls and ceilings while it moves along them.
func check_walls_and_ceilings() -> void:
	var shapes := character_shapes()
	for layout in LAYOUTS:
		for degrees: int in [90, 180, 270, 125]:
			var angle := deg_to_rad(degrees)
			var normal := on_slope(angle, 0, 1)
			_lay_tiles(layout, angle)
			for kind in shapes:
				var label := "%s at %d degrees, %s" % [layout, degrees, kind]
				var body := character(shapes[kind], on_slope(angle, -7, reach_of(kind, normal)))
				var worst := 0.0
				for i in MOVES:
					var hit: RefCounted = body.move_and_collide(to_engine(on_slope(angle, 0.09, -0.03)))
					worst = peak(worst, direction(hit.get_normal()).distance_to(normal) if hit else 1.0)
					if hit and body.move_and_collide(hit.get_remainder().slide(hit.get_normal())):
						worst = 2.0
				at_most(label + ": error of the normal", worst, 0.005)
				var end := on_slope(angle, -7 + 0.09 * MOVES, reach_of(kind, normal))
				near_vector(label + ": end", position_of(body), end, 0.02)
				body.free()
			clear()


func check_falls_freely_along_a_wall() -> void:
	var shapes := character_shapes()
	for layout in LAYOUTS:
		_lay_tiles(layout, PI / 2)
		for kind in shapes:
			var body := character(shapes[kind], xy(-0.4, 8))
			same("%s, %s: moves in the air" % [layout, kind], strides(body, xy(3, 0), 90), 90)
			near("%s, %s: fall" % [layout, kind], 8 - position_of(body).y, G * DT * DT * 90 * 91 / 2, 0.01)
			body.free()
		clear()


func check_a_real_step_stops_a_box() -> void:
	for layout in LAYOUTS:
		for height: float in [0.01, 0.05, 0.3]:
			_lay_tiles(layout, 0)
			fixed(box(2, height, 4), xy(3, height / 2))
			var body := character(box(0.8, 1.8), xy(0, 0.91))
			strides(body, xy(4, 0), 60)
			var label := "%s and a step of %s m" % [layout, height]
			near_vector(label, position_of(body), xy(1.6, 0.9), 0.002)
			same(label + ": on the wall and the floor", body.is_on_wall() and body.is_on_floor(), true)
			clear()


## The ramp's foot and the landing's edge are both a little proud.
func check_onto_a_ramp_and_off_it() -> void:
	var shapes := character_shapes()
	fixed(box(10, 1, 4), xy(-5, -0.5))
	fixed(prism([xy(0, 0.002), xy(4, 2), xy(4, -1), xy(0, -1)], 4), Vector3.ZERO)
	fixed(box(20, 1, 4), xy(14, 1.502))
	for kind in shapes:
		for phase in 12:
			var body := character(shapes[kind], xy(-2 - phase * 0.0057, half_height(kind) + 0.001))
			var faults := 0
			for speed: float in [4.0, -4.0]:
				for i in 150:
					stride(body, xy(speed, 0))
					faults += int(not body.is_on_floor_only())
				var feet := position_of(body).y - half_height(kind)
				near("%s: feet" % kind, feet, 2.002 if speed > 0 else 0.0, 0.002)
			same("%s: moves not on the floor alone" % kind, faults, 0)
			body.free()


func check_a_corridor_with_no_room_to_spare() -> void:
	for layout in LAYOUTS:
		_lay_tiles(layout, 0)
		_lay_tiles(layout, PI, xy(0, 1.8))
		var body := character(box(0.8, 1.8), xy(-7, 0.9))
		strides(body, xy(5, 0), MOVES)
		near_vector(layout, position_of(body), xy(-7 + 5 * DT * MOVES, 0.9), 0.02)
		clear()


func check_a_sunken_character_rises_straight_up() -> void:
	var shapes := character_shapes()
	for layout in LAYOUTS:
		_lay_tiles(layout, 0)
		for kind in shapes:
			var body := character(shapes[kind], Vector3(0.11, half_height(kind) - 0.1, 0.38))
			stride(body, Vector3.ZERO)
			var risen := Vector3(0.11, half_height(kind), 0 if flat else 0.38)
			near_vector("%s, %s" % [layout, kind], position_of(body), risen, 0.002)
			body.free()
		clear()


func check_height_map_3d() -> void:
	var map := HeightMapShape3D.new()
	map.map_width = 21
	map.map_depth = 5
	for degrees: int in [0, 20]:
		var heights: Array[float] = []
		for i in 21 * 5:
			heights.append((i % 21 - 10) * tan(deg_to_rad(degrees)))
		map.map_data = heights
		fixed(map, Vector3.ZERO)
		_cross("%d degrees" % degrees, deg_to_rad(degrees), 5, Vector3.ZERO, 0.002)
		clear()


func check_tile_map_2d() -> void:
	var tiles := TileSet.new()
	tiles.tile_size = Vector2i(16, 16)
	tiles.add_physics_layer()
	var atlas := TileSetAtlasSource.new()
	atlas.texture = ImageTexture.create_from_image(Image.create_empty(16, 16, false, Image.FORMAT_L8))
	tiles.add_source(atlas)
	atlas.create_tile(Vector2i.ZERO)
	var data := atlas.get_tile_data(Vector2i.ZERO, 0)
	data.add_collision_polygon(0)
	data.set_collision_polygon_points(0, 0, [Vector2(-8, -8), Vector2(8, -8), Vector2(8, 8), Vector2(-8, 8)])
	var layer := TileMapLayer.new()
	layer.tile_set = tiles
	for x in range(-60, 60):
		layer.set_cell(Vector2i(x, 0), 0, Vector2i.ZERO)
	add_child(layer)
	await ticks(2)
	_cross("tile map", 0, 5, Vector3.ZERO, 0.002)


func check_grid_map_3d() -> void:
	var library := MeshLibrary.new()
	library.create_item(0)
	library.set_item_shapes(0, [box(2, 2), Transform3D.IDENTITY])
	var map := GridMap.new()
	map.mesh_library = library
	for x in range(-6, 6):
		for z: int in [-1, 0]:
			map.set_cell_item(Vector3i(x, -1, z), 0)
	add_child(map)
	await ticks(2)
	_cross("grid map", 0, 5, Vector3.ZERO, 0.002)


## Scaled and mirrored tiles of several kinds lie level with a world boundary.
func check_a_patchwork_floor() -> void:
	fixed(make("WorldBoundaryShape"), Vector3.ZERO)
	var kinds: Array[Resource] = [box(1, 2), prism([xy(-0.5, 0), xy(0.5, 0), xy(0, -1)]), level_strip(-1, 1)]
	for i in 12:
		var tile := fixed(kinds[i % 3], xy(i * 1.5 - 8, 0 if i % 3 else -0.5))
		tile.scale = Vector2(1.5 - 3 * (i % 2), 0.5) if flat else Vector3(1.5 - 3 * (i % 2), 0.5, 3)
	await ticks(2)
	_cross("patchwork", 0, 5, Vector3.ZERO, 0.002)


## From a mouse to a giant, with the default margin. A step of a fiftieth of the height is real.
func check_characters_of_any_size() -> void:
	for size: float in [0.05, 50.0]:
		for i in 30:
			fixed(box(size, size, 4 * size), xy(i - 5, -0.5) * size)
		fixed(box(size, 0.036 * size, 4 * size), xy(12.5, 0.018) * size)
		var outline: Array[Vector3] = [xy(-0.4, -0.9) * size, xy(0.4, -0.9) * size, xy(0, 0.9) * size]
		for shape: Resource in [box(0.8 * size, 1.8 * size), prism(outline, size), capsule(0.4 * size, 1.8 * size)]:
			var label := "%s of size %s" % [shape.get_class(), size]
			var body := character(shape, xy(0, 0.9) * size)
			same(label + ": moves off the floor", strides(body, xy(5 * size, 0), 120), 0)
			near(label + ": distance", position_of(body).x / size, 10, 0.01)
			strides(body, xy(5 * size, 0), 60)
			same(label + ": stopped", body.is_on_wall(), not shape.get_class().begins_with("Capsule"))
			body.free()
		clear()
