extends "res://api/pixel/level.gd"
## Slopes, corners, crates, floors, and solids that follow their position.


func check_an_actor_walks_over_solid_and_tile_slopes() -> void:
	solid_at(-100, 16, 400)
	solid_at(32, 0).slope = PixelSolid2D.RISES_RIGHT
	solid_at(56, 8, 24, 8).slope = PixelSolid2D.RISES_LEFT
	solid_at(48, 0, 8, 8).slope = PixelSolid2D.RISES_LEFT
	var layer := tile_map()
	layer.get_child(0).slopes = true
	layer.set_cell(Vector2i(7, 0), 0, SLOPE)
	layer.set_cell(Vector2i(8, 0), 0, SLOPE, TileSetAtlasSource.TRANSFORM_FLIP_H)
	var actor := actor_at(0, 0)
	same("without slope_climb", [actor.move_x_exact(99), actor.position], [true, Vector2(16, 0)])
	actor.slope_climb = 2
	var tops := []
	for tick in 60:
		actor.move_x(3)
		tops.append(actor.top if actor.is_on_floor() else 99)
	same("place", actor.position, Vector2(196, 0))
	same("highest and lowest", [tops.min(), tops.max()], [-16, 0])
	same("back in one move", [actor.move_x_exact(-92), actor.position], [false, Vector2(104, -8)])
	same("floor", [actor.get_floor(), actor.get_floor_cell()], [layer.get_child(0), Vector2i(7, 0)])
	actor.position.y -= 1
	same("floor in the air", actor.get_floor() == null, true)


func check_a_corner_is_missed_within_the_correction() -> void:
	var block := solid_at(13, -32)
	var actor := actor_at(0, 0)
	actor.corner_correction = Vector2i(2, 0)
	same("too far", [actor.move_y_exact(-40), actor.position], [true, Vector2(0, -16)])
	actor.corner_correction = Vector2i(3, 4)
	same("upward", [actor.move_y_exact(-24), actor.position], [false, Vector2(-3, -40)])
	actor.position = Vector2(-10, -44)
	same("across", [actor.move_x_exact(10), actor.position], [false, Vector2(0, -48)])
	same("never downward", [actor.move_y_exact(5), actor.get_floor()], [true, block])
	await expect_error("corner_correction", func() -> void: actor.corner_correction = Vector2i(-1, 0))
	await expect_error("slope_climb", func() -> void: actor.slope_climb = -1)
	await expect_error("slope", func() -> void: block.slope = 3)


func check_a_crate_blocks_carries_and_is_pushed() -> void:
	var ground_box := solid_at(-100, 16, 400)
	solid_at(100, 0)
	var crate := actor_at(30, 0)
	crate.solid = true
	var rider := actor_at(32, -40)
	var pusher := actor_at(0, 0)
	same("landing", [rider.move_y_exact(99), rider.get_floor()], [true, crate])
	same("the crate's own floor", crate.get_floor(), ground_box)
	same("blocked", [pusher.move_x_exact(20), pusher.left, pusher.get_last_collider()], [true, 14, crate])
	crate.pushable = true
	same("pushing", [pusher.move_x_exact(10), crate.left, rider.left], [false, 40, 42])
	same("to the wall", [pusher.move_x_exact(99), pusher.left, crate.left, rider.left], [true, 68, 84, 86])
	ground_box.move(Vector2(0, -5))
	same("lifted together", [crate.top, rider.top], [-5, -21])


func check_a_tweened_solid_carries_and_gives_its_velocity() -> void:
	for by_parent: bool in [false, true]:
		var parent := put(Node2D.new(), 0, 0)
		var platform := solid_at(0, 16, 48, 8, parent)
		platform.follow_position = true
		var rider := actor_at(8, 0)
		var child := actor_at(24, -16, platform)
		var moved: Node2D = parent if by_parent else platform
		var tween := create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
		tween.tween_property(moved, "position", moved.position + Vector2(45, -30), 0.5)
		await ticks(15)
		near_vector("lift", from_engine(rider.get_lift_velocity()), xy(0.9, 0.6), 0.001)
		await ticks(30)
		same("rider", rider.position, Vector2(53, -30))
		same("a child moves once", child.position, Vector2(24, -16))
		same("lift at rest", rider.get_lift_velocity(), Vector2.ZERO)
		parent.free()
		rider.free()


func check_a_level_that_moves_whole_carries_nobody_twice() -> void:
	var level := put(Node2D.new(), 0, 0)
	var platform := solid_at(0, 16, 48, 8, level)
	platform.follow_position = true
	var rider := actor_at(8, 0, level)
	level.position = Vector2(5, 3)
	platform.position.x += 2
	same("on the floor", rider.is_on_floor(), true)
	same("rider", rider.position, Vector2(10, 0))
	platform.position.x += 9
	platform.remainder = Vector2.ZERO
	same("after a teleport", [platform.left, rider.left], [16, 15])


func check_a_following_tile_map_pushes_carries_and_squishes() -> void:
	var layer := tile_map()
	var tiles: PixelTileSolid2D = layer.get_child(0)
	tiles.follow_position = true
	for cell: Vector2i in [Vector2i(0, 1), Vector2i(1, 1), Vector2i(2, 1)]:
		layer.set_cell(cell, 0, FULL)
	var rider := actor_at(4, 0)
	var victim := actor_at(50, 16)
	solid_at(70, 16)
	var squishers := []
	victim.squished.connect(func(by: Node2D) -> void: squishers.append(by))
	layer.position = Vector2(5, 0)
	await ticks(1)
	same("pushed and carried", [victim.position, rider.position], [Vector2(53, 16), Vector2(9, 0)])
	layer.position = Vector2(8, -3)
	await ticks(1)
	same("rider", rider.position, Vector2(12, -3))
	same("squishers", squishers, [tiles])
