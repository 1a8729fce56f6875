extends TileMapLayer
## The ground, its spikes and its coins. R and L are slopes, S is stone, = is a ledge, and x crumbles.

signal coin_taken

const Art := preload("res://scenes/pixel_platformer/art.gd")
const FIRST_ROW := 6
const MAP: Array[String] = [
	"                                       #",
	"                                       #",
	"#                                o     #",
	"#                             S        #",
	"#                             S        #",
	"#                                  #####",
	"#                 SS             o #####",
	"#            o   SSSS              #####",
	"#         o                oo      #####",
	"#           xx             ==      #####",
	"#        xx                        #####",
	"# S   o                   ######   #####",
	"#    R#L                  ######   #####",
	"#   R###L   o o  o        ######^^^#####",
	"##########      ########################",
	"##########^^^^^^########################",
	"########################################",
	"########################################",
]
const TILES: Dictionary[String, Art.Tile] = {
	"#": Art.Tile.EARTH,
	"R": Art.Tile.SLOPE,
	"L": Art.Tile.SLOPE,
	"S": Art.Tile.STONE,
	"=": Art.Tile.LEDGE,
	"x": Art.Tile.CRACKED,
	"^": Art.Tile.SPIKES,
}
## Seconds for which a cracked block bears the player, and for which it then stays away.
const CRUMBLE_TIMES: Array[float] = [0.4, 2.0]

var coins := 0

var _crumbling: Array[Vector2i] = []


func _init() -> void:
	tile_set = Art.tile_set()
	for row: int in MAP.size():
		for column: int in MAP[row].length():
			var sign_here := MAP[row][column]
			var cell := Vector2i(column, row + FIRST_ROW)
			if sign_here == "o":
				_add_coin(map_to_local(cell))
			elif sign_here in TILES:
				var is_turf := sign_here == "#" and (row == 0 or MAP[row - 1][column] in " o")
				var flip := TileSetAtlasSource.TRANSFORM_FLIP_H if sign_here == "L" else 0
				set_cell(cell, 0, Vector2i(Art.Tile.TURF if is_turf else TILES[sign_here], 0), flip)


## For a cell that someone stands on.
func tread_on(cell: Vector2i) -> void:
	var tile := get_cell_atlas_coords(cell)
	if tile.x == Art.Tile.CRACKED and cell not in _crumbling:
		_crumbling.append(cell)
		var tween := create_tween()
		tween.tween_callback(erase_cell.bind(cell)).set_delay(CRUMBLE_TIMES[0])
		tween.tween_callback(set_cell.bind(cell, 0, tile)).set_delay(CRUMBLE_TIMES[1])
		tween.tween_callback(func() -> void: _crumbling.erase(cell))


func _add_coin(at: Vector2) -> void:
	var coin := PixelHitbox2D.new()
	coin.rect = Rect2i(-4, -4, 8, 8)
	coin.position = at
	coin.collision_layer = 0
	coin.collision_mask = 2
	var picture := Sprite2D.new()
	picture.texture = Art.sprite(Art.COIN)
	coin.add_child(picture)
	coin.entered.connect(_take.bind(coin).unbind(1), CONNECT_ONE_SHOT)
	add_child(coin)
	coins += 1


func _take(coin: PixelHitbox2D) -> void:
	coin_taken.emit()
	var tween := coin.create_tween()
	tween.tween_property(coin, ^"position:y", coin.position.y - 12.0, 0.15)
	tween.tween_callback(coin.queue_free)
