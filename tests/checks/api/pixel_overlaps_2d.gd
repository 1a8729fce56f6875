extends "res://api/pixel/level.gd"
## The signals of overlaps, the cells of tiles, and boxes as Godot's areas and rays see them.


func check_a_move_reports_what_it_crosses_in_order() -> void:
	var actor := _named(actor_at(0, 0), "actor")
	var far := _named(put(PixelHitbox2D.new(), 100, 0), "far")
	var thin := _named(put(PixelHitbox2D.new(), 40, 0), "thin")
	thin.rect = Rect2i(0, 0, 1, 16)
	_named(put(PixelHitbox2D.new(), 60, 0), "unscanned").collision_layer = 2
	var own := _watch(actor)
	var others := _watch(thin)
	actor.move_x(24)
	same_events("touching", own, "")
	actor.move_x(70)
	same_events("the mover's", own, "+thin -thin +far")
	same_events("the trigger's", others, "+actor -actor")
	await ticks(2)
	far.free()
	same_events("after a free", own, "+thin -thin +far -far")


func check_a_child_crosses_with_its_parent() -> void:
	var actor := actor_at(0, 0)
	actor.collision_layer = 0
	var hurtbox := put(PixelHitbox2D.new(), 0, -30, put(Node2D.new(), 0, 0, actor))
	_named(put(PixelHitbox2D.new(), 50, -30), "spike")
	await ticks(2)
	var events := _watch(hurtbox)
	actor.move_x(100)
	same_events("events", events, "+spike -spike")


func check_other_changes_are_found_by_the_next_tick() -> void:
	var trigger := put(PixelHitbox2D.new(), 0, 0)
	var other := _named(actor_at(50, 0), "other")
	var layer := tile_map()
	layer.get_child(0).name = "tiles"
	var events := _watch(trigger)
	var changes: Array[Callable] = [
		func() -> void: other.position.x = 8,
		func() -> void: other.enabled = false,
		layer.set_cell.bind(Vector2i.ZERO, 0, FULL),
		layer.erase_cell.bind(Vector2i.ZERO),
	]
	for change in changes:
		change.call()
		await ticks(1)
	same_events("events", events, "+other -other +tiles -tiles")


func check_a_platform_never_enters_its_rider() -> void:
	var platform := solid_at(0, 16, 48, 8)
	var rider := actor_at(8, 0)
	_named(put(PixelHitbox2D.new(), 8, -40), "coin")
	var events := _watch(rider)
	platform.move(Vector2(3, -80))
	same_events("events", events, "+coin -coin")


func check_a_jump_crosses_one_way_tiles() -> void:
	var layer := tile_map()
	layer.get_child(0).name = "tiles"
	layer.set_cell(Vector2i(0, -2), 0, LEDGE)
	layer.set_cell(Vector2i(1, -2), 0, LEDGE)
	var actor := actor_at(8, 0)
	var events := _watch(actor)
	actor.move_y(-80)
	same_events("events", events, "+tiles -tiles")


func check_cells_are_listed_whatever_the_mask() -> void:
	var layer := tile_map()
	var tiles: PixelTileSolid2D = layer.get_child(0)
	for cell: Vector2i in [Vector2i(1, 1), Vector2i(0, 0), Vector2i(1, 0), Vector2i(2, 0)]:
		layer.set_cell(cell, 0, FULL)
	var sensor: PixelHitbox2D = put(PixelHitbox2D.new(), 16, 0)
	sensor.collision_mask = 0
	same("cells", sensor.get_overlapping_cells(tiles), [Vector2i(1, 0)] as Array[Vector2i])
	var expected: Array[Vector2i] = [Vector2i(0, 0), Vector2i(1, 0), Vector2i(1, 1)]
	same("with an offset", sensor.get_overlapping_cells(tiles, Vector2i(-1, 1)), expected)
	await expect_error("tiles", func() -> void: sensor.get_overlapping_cells(null))


func check_areas_and_rays_see_a_box_on_a_physics_layer() -> void:
	var actor := _named(actor_at(0, 0), "actor")
	var events := watch_overlaps(area(box(0.2, 0.2), xy(0.5, -0.08)))
	await ticks(2)
	same("unseen by default", hit_names([ray(xy(0.08, 1), xy(0.08, -1))]), "")
	actor.physics_layer = 1
	await ticks(2)
	same("ray", hit_names([ray(xy(0.08, 1), xy(0.08, -1))]), "actor")
	near_vector("its point", hit_point(ray(xy(0.08, 1), xy(0.08, -1))), xy(0.08, 0), 0.001)
	for pixels: int in [24, 4, 60]:
		actor.move_x(pixels)
		await ticks(3)
		events.append(str(actor.left))
	same_events("the area's events", events, "24 +actor 28 -actor 88")
	actor.enabled = false
	same("disabled", hit_names([ray(xy(0.96, 1), xy(0.96, -1))]), "")


func _named(node: Node2D, title: String) -> PixelHitbox2D:
	node.name = title
	return node


func _watch(watcher: PixelHitbox2D) -> Array[String]:
	var events: Array[String] = []
	watcher.entered.connect(func(other: Node2D) -> void: events.append("+" + other.name))
	watcher.exited.connect(func(other: Node2D) -> void: events.append("-" + other.name))
	return events
