extends "res://api/pixel/level.gd"
## PixelTileSolid2D.


func check_tiles_block_and_are_named() -> void:
	var layer := tile_map()
	layer.position = Vector2(100.5, -7)
	layer.set_cell(Vector2i(-3, 2), 0, DECOR)
	layer.set_cell(Vector2i(-3, 4), 0, FULL)
	layer.set_cell(Vector2i(-2, 4), 0, FULL)
	var actor := actor_at(55, 0)
	same("lands", [actor.move_y(1e9), actor.bottom, actor.is_on_floor()], [true, 57, true])
	same("on", [actor.get_last_collider(), actor.get_last_cell()], [layer.get_child(0), Vector2i(-3, 4)])
	same("crosses the seam", actor.move_x(14), false)


func check_changes_count_at_once() -> void:
	var layer := tile_map()
	var actor := actor_at(0, 0)
	var atlas: TileSetAtlasSource = layer.tile_set.get_source(0)
	var tile_set := layer.tile_set
	var solid := layer.get_child(0)
	var changes: Array[Callable] = [
		layer.set_cell.bind(Vector2i(0, 1), 0, FULL),
		layer.erase_cell.bind(Vector2i(0, 1)),
		layer.set_cell.bind(Vector2i(0, 1), 0, FULL),
		layer.set_position.bind(Vector2(16, 0)),
		layer.set_position.bind(Vector2.ZERO),
		layer.set_enabled.bind(false),
		layer.set_enabled.bind(true),
		tile_set.set_physics_layer_collision_layer.bind(0, 2),
		actor.set_collision_mask.bind(3),
		layer.set_tile_set.bind(null),
		layer.set_tile_set.bind(tile_set),
		layer.remove_child.bind(solid),
		layer.add_child.bind(solid),
		atlas.get_tile_data(FULL, 0).remove_collision_polygon.bind(0, 0),
	]
	same("empty", actor.is_on_floor(), false)
	for i in changes.size():
		changes[i].call()
		same("after %s" % changes[i].get_method(), actor.is_on_floor(), i % 2 == 0)


func check_a_block_can_be_broken_from_on_collide() -> void:
	var layer := tile_map()
	layer.set_cell(Vector2i(0, -2), 0, FULL)
	var actor := actor_at(0, 0)
	same("bumps", actor.move_y(-99, func() -> void: layer.erase_cell(actor.get_last_cell())), true)
	same("then passes", actor.move_y(-99), false)


func check_one_way_tiles() -> void:
	tile_map().set_cell(Vector2i(0, 0), 0, LEDGE)
	var actor := actor_at(0, 30)
	same("up, down and through", [actor.move_y(-90), actor.move_y(90), actor.drop_through()], [false, true, true])
	same("bottom", actor.bottom, 1)


func check_boxes_follow_flips_and_may_leave_their_cell() -> void:
	var layer := tile_map()
	var flip_h := TileSetAtlasSource.TRANSFORM_FLIP_H
	var flip_v := TileSetAtlasSource.TRANSFORM_FLIP_V
	var transpose := TileSetAtlasSource.TRANSFORM_TRANSPOSE
	var expected := {0: [0, 0], flip_h: [12, 0], transpose: [0, 0], transpose | flip_v: [0, 12]}
	for flags: int in expected:
		layer.set_cell(Vector2i.ZERO, 0, LEFT_STRIP, flags)
		var actors := [actor_at(-50, 0), actor_at(0, -50)]
		actors[0].move_x(99)
		actors[1].move_y(99)
		same("left and top", [actors[0].right, actors[1].bottom], expected[flags])
	add_polygon(layer, DECOR, corners(Rect2(-8, -8, 16, 16)))
	add_polygon(layer, DECOR, corners(Rect2(-8, -56, 16, 8)))
	layer.set_cell(Vector2i.ZERO, 0, DECOR)
	same("a second polygon, three cells up", actor_at(0, -64).is_on_floor(), true)


func check_physics_layer_chooses_boxes_and_collision_layer() -> void:
	var layer := tile_map()
	var solid: PixelTileSolid2D = layer.get_child(0)
	same("default", solid.physics_layer, 0)
	layer.tile_set.add_physics_layer()
	layer.tile_set.set_physics_layer_collision_layer(1, 4)
	add_polygon(layer, DECOR, corners(Rect2(-8, -8, 16, 16)), 1)
	layer.set_cell(Vector2i(0, 1), 0, DECOR)
	var actor := actor_at(0, 0)
	actor.collision_mask = 4
	same("layer 0", actor.is_on_floor(), false)
	solid.physics_layer = 1
	same("layer 1", actor.is_on_floor(), true)
	await expect_error("negative", func() -> void: solid.physics_layer = -1)
	solid.physics_layer = 2
	await expect_error("no physics layer 2", actor.is_on_floor)
	same("said once", actor.is_on_floor(), false)


func check_a_slope_warns_once_and_is_a_box() -> void:
	var layer := tile_map()
	var actor := actor_at(0, 0)
	actor.move_y(-1)
	layer.set_cell(Vector2i(2, 0), 0, SLOPE)
	await expect_warning("slope", actor.move_x.bind(99))
	same("stops at its bounds", [actor.right, actor.move_x(1)], [32, true])
	tile_map().set_cell(Vector2i(50, 50), 0, SLOPE)
	await expect_warning("(50, 50)", actor.is_on_floor)


func check_a_wrong_parent_or_tile_shape_is_an_error() -> void:
	await expect_error("child of a TileMapLayer", add_child.bind(PixelTileSolid2D.new()))
	tile_map().tile_set.tile_shape = TileSet.TILE_SHAPE_ISOMETRIC
	await expect_error("square", actor_at(0, 0).is_on_floor)


func check_solids_squish_against_tiles() -> void:
	tile_map().set_cell(Vector2i(0, 1), 0, FULL)
	var actor := actor_at(0, -3)
	var squishes := watch_squishes(actor)
	var crusher := solid_at(0, -30)
	crusher.move(Vector2(0, 20))
	same("squished", [squishes, actor.bottom, actor.get_last_cell()], [[crusher], 16, Vector2i(0, 1)])


func check_huge_moves_over_a_sparse_map() -> void:
	var layer := tile_map()
	for cell: Vector2i in [Vector2i(-30000, -30000), Vector2i(30000, 30000), Vector2i(29000, 0)]:
		layer.set_cell(cell, 0, FULL)
	var actor := actor_at(0, 0)
	same("far wall", [actor.move_x(1e9), actor.right], [true, 29000 * 16])
	same("nothing there", actor.move_y(1e9), false)
	actor.position = Vector2.ZERO
	actor.rect = Rect2i(-1_000_000, -1_000_000, 2_000_000, 2_000_000)
	same("a level-sized actor", actor.collides_at(Vector2i.ZERO), true)
