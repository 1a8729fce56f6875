extends "res://lib/check.gd"
## Builds boxes and tile maps. An actor's default box is 16 px square, from its position.

const FULL := Vector2i(0, 0)
const LEDGE := Vector2i(1, 0)
const LEFT_STRIP := Vector2i(2, 0)
const SLOPE := Vector2i(3, 0)
const DECOR := Vector2i(4, 0)


func engines() -> Array[String]:
	return ALL_ENGINES


func actor_at(x: float, y: float, parent: Node = self) -> PixelActor2D:
	return put(PixelActor2D.new(), x, y, parent)


func solid_at(x: float, y: float, width := 16, height := 16, parent: Node = self) -> PixelSolid2D:
	var solid := PixelSolid2D.new()
	solid.rect = Rect2i(0, 0, width, height)
	return put(solid, x, y, parent)


func ledge_at(x: float, y: float, width := 16) -> PixelSolid2D:
	var ledge := solid_at(x, y, width, 4)
	ledge.one_way = true
	return ledge


func put(node: Node2D, x: float, y: float, parent: Node = self) -> Node2D:
	node.position = Vector2(x, y)
	parent.add_child(node)
	return node


## Lists the solids that squish an actor.
func watch_squishes(actor: PixelActor2D) -> Array[PixelSolid2D]:
	var solids: Array[PixelSolid2D] = []
	actor.squished.connect(func(solid: PixelSolid2D) -> void: solids.append(solid))
	return solids


## An empty layer of 16 px tiles, whose first child is a PixelTileSolid2D.
func tile_map() -> TileMapLayer:
	var atlas := TileSetAtlasSource.new()
	atlas.texture = ImageTexture.create_from_image(Image.create_empty(80, 16, false, Image.FORMAT_L8))
	var layer := TileMapLayer.new()
	layer.collision_enabled = false
	layer.tile_set = TileSet.new()
	layer.tile_set.add_physics_layer()
	layer.tile_set.add_source(atlas, 0)
	for tile: Vector2i in [FULL, LEDGE, LEFT_STRIP, SLOPE, DECOR]:
		atlas.create_tile(tile)
	add_polygon(layer, FULL, corners(Rect2(-8, -8, 16, 16)))
	add_polygon(layer, LEDGE, corners(Rect2(-8, -8, 16, 4))).set_collision_polygon_one_way(0, 0, true)
	add_polygon(layer, LEFT_STRIP, corners(Rect2(-8, -8, 4, 16)))
	add_polygon(layer, SLOPE, [Vector2(-8, 8), Vector2(8, -8), Vector2(8, 8)])
	layer.add_child(PixelTileSolid2D.new())
	add_child(layer)
	return layer


func add_polygon(layer: TileMapLayer, tile: Vector2i, points: PackedVector2Array, physics_layer := 0) -> TileData:
	var data := (layer.tile_set.get_source(0) as TileSetAtlasSource).get_tile_data(tile, 0)
	data.add_collision_polygon(physics_layer)
	data.set_collision_polygon_points(physics_layer, data.get_collision_polygons_count(physics_layer) - 1, points)
	return data


func corners(rect: Rect2) -> PackedVector2Array:
	return [rect.position, Vector2(rect.end.x, rect.position.y), rect.end, Vector2(rect.position.x, rect.end.y)]
