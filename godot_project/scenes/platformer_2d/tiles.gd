## Paints the level's TileSet, so that the scene needs no image file.

const Palette := preload("res://shared/palette.gd")
const SIZE := 40
## In the order of the atlas: rock, turf, two slopes and a one-way plank.
const SYMBOLS := "#T/`="
const TURF_DEPTH := 9.0
const PLANK_DEPTH := 12.0


static func build() -> TileSet:
	var image := Image.create_empty(SIZE * SYMBOLS.length(), SIZE, false, Image.FORMAT_RGBA8)
	for x: int in image.get_width():
		for y: int in SIZE:
			image.set_pixel(x, y, _paint(SYMBOLS[floori(float(x) / SIZE)], Vector2i(x % SIZE, y)))
	var atlas := TileSetAtlasSource.new()
	atlas.texture = ImageTexture.create_from_image(image)
	atlas.texture_region_size = Vector2i(SIZE, SIZE)
	var tiles := TileSet.new()
	tiles.tile_size = atlas.texture_region_size
	tiles.add_physics_layer()
	tiles.add_source(atlas)
	for index: int in SYMBOLS.length():
		atlas.create_tile(Vector2i(index, 0))
		var data := atlas.get_tile_data(Vector2i(index, 0), 0)
		data.add_collision_polygon(0)
		data.set_collision_polygon_points(0, 0, Transform2D(0, Vector2.ONE * SIZE / -2.0) * _outline(SYMBOLS[index]))
		data.set_collision_polygon_one_way(0, 0, SYMBOLS[index] == "=")
	return tiles


static func _outline(symbol: String) -> PackedVector2Array:
	if symbol in "/`":
		return [Vector2(SIZE if symbol == "/" else 0, 0), Vector2(SIZE, SIZE), Vector2(0, SIZE)]
	var depth := PLANK_DEPTH if symbol == "=" else float(SIZE)
	return [Vector2.ZERO, Vector2(SIZE, 0), Vector2(SIZE, depth), Vector2(0, depth)]


static func _paint(symbol: String, pixel: Vector2i) -> Color:
	var surfaces: Dictionary[String, int] = {"#": -SIZE, "/": SIZE - 1 - pixel.x, "`": pixel.x}
	var depth: float = pixel.y - surfaces.get(symbol, 0)
	if depth < 0.0 or (symbol == "=" and depth >= PLANK_DEPTH):
		return Color.TRANSPARENT
	if symbol == "=":
		return Palette.AMBER.darkened(0.4 if pixel.x == 0 or depth > 8.0 else 0.1)
	var turf := TURF_DEPTH + 2.0 * sin(pixel.x * TAU / 10.0)
	if depth < turf:
		return Palette.GREEN.darkened(0.0 if depth < 4.0 else 0.2)
	var is_joint := pixel.y % 20 == 19 or (pixel.x + (20 if pixel.y < 20 else 0)) % SIZE == 0
	return Palette.SLATE.darkened(0.35 if is_joint or depth < turf + 3.0 else 0.12)
