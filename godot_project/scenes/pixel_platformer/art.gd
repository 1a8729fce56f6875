## Paints the tiles and sprites, so that the gallery needs no image files.

enum Tile { EARTH, TURF, SLOPE, STONE, CRACKED, LEDGE, SPIKES }

const SIZE := 16
const INKS: Dictionary[String, Color] = {
	"k": Color("1d1b2e"),
	"w": Color("f4f0e6"),
	"s": Color("f2c29b"),
	"r": Color("d9453f"),
	"t": Color("2fb3a6"),
	"y": Color("ffd45c"),
	"o": Color("d98a2b"),
}
const HERO: Array[String] = [
	"  rrrrrr  ",
	" rrrrrrrr ",
	" rrrrrrrrr",
	" kssssss  ",
	" ksskssks ",
	" ksskssks ",
	"  sssssss ",
	" yyyyyyy  ",
	"yytttttt  ",
	" stttttts ",
	" stttttts ",
	"  tttttt  ",
]
## Standing, and the two halves of a stride.
const LEGS: Array[String] = ["  kk  kk  ", " kk    kk ", "   kkkk   "]
const COIN: Array[String] = [
	"  oooo  ", " oyyyyo ", "oywyyyyo", "oywyyoyo", "oywyyoyo", "oyyyyoyo", " oyyyyo ", "  oooo  "
]
const GRASS: Array[Color] = [Color("a3dc5c"), Color("63b04a"), Color("63b04a"), Color("3f8545"), Color("4a3530")]
const SOIL := Color("6e4c3a")
const ROCK := Color("7c849c")
const WOOD := Color("c08a4a")


static func sprite(rows: Array[String]) -> Texture2D:
	var image := Image.create_empty(rows[0].length(), rows.size(), false, Image.FORMAT_RGBA8)
	for y: int in rows.size():
		for x: int in rows[y].length():
			image.set_pixel(x, y, INKS.get(rows[y][x], Color.TRANSPARENT))
	return ImageTexture.create_from_image(image)


## Physics layer 0 is solid. Layer 1 has the spikes, on a collision layer that nobody scans.
static func tile_set() -> TileSet:
	var image := Image.create_empty(SIZE * Tile.size(), SIZE, false, Image.FORMAT_RGBA8)
	for x: int in image.get_width():
		for y: int in SIZE:
			image.set_pixel(x, y, _paint(floori(x / float(SIZE)), x % SIZE, y))
	var atlas := TileSetAtlasSource.new()
	atlas.texture = ImageTexture.create_from_image(image)
	var tiles := TileSet.new()
	tiles.add_physics_layer()
	tiles.add_physics_layer()
	tiles.set_physics_layer_collision_layer(1, 0)
	tiles.add_source(atlas, 0)
	for tile: Tile in Tile.values():
		atlas.create_tile(Vector2i(tile, 0))
		var data := atlas.get_tile_data(Vector2i(tile, 0), 0)
		var layer := int(tile == Tile.SPIKES)
		data.add_collision_polygon(layer)
		data.set_collision_polygon_points(layer, 0, _outline(tile))
		data.set_collision_polygon_one_way(layer, 0, tile == Tile.LEDGE)
	return tiles


static func _outline(tile: Tile) -> PackedVector2Array:
	if tile == Tile.SLOPE:
		return [Vector2(-8, 8), Vector2(8, -8), Vector2(8, 8)]
	var top := 2 if tile == Tile.SPIKES else -8
	var bottom := -4 if tile == Tile.LEDGE else 8
	return [Vector2(-8, top), Vector2(8, top), Vector2(8, bottom), Vector2(-8, bottom)]


static func _paint(tile: int, x: int, y: int) -> Color:
	var grain := (x * 7 + y * 13 + x * y * 5) % 17
	var color := Color.TRANSPARENT
	match tile:
		Tile.EARTH, Tile.TURF, Tile.SLOPE:
			var depth: int = [SIZE, y, y + x + 1 - SIZE][tile]
			var blade := maxi(depth - int(depth > 1 and x % 4 == 1), 0)
			if depth >= 0:
				color = GRASS[blade] if blade < GRASS.size() else SOIL.darkened(0.2 if grain < 2 else 0.0)
		Tile.STONE, Tile.CRACKED:
			var is_joint := y % 8 == 7 or (x + 8 * int(y > 7)) % SIZE == 15 or (tile == Tile.CRACKED and grain < 3)
			var stone := ROCK if tile == Tile.STONE else Color("c9a27a")
			color = stone.darkened(0.4) if is_joint else stone.lightened(0.25 * int(y % 8 == 0))
		Tile.LEDGE:
			if y < 4:
				color = WOOD.darkened(0.4) if y == 3 or x == 15 else WOOD.lightened(0.3 * int(y == 0))
		Tile.SPIKES:
			if y - 8 >= absi(2 * (x % 8) - 7):
				color = INKS.w if x % 8 < 4 else ROCK
	return color
