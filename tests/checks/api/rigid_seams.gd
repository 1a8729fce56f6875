extends "res://lib/check.gd"
## Seams that the ghost checks leave out: slopes, walls, rolling, real tile maps, and far from the origin.


func _rollers() -> Dictionary:
	var shapes := {"ball": ball(0.4)}
	if not flat:
		shapes.merge({"capsule": capsule(0.4, 2), "cylinder": cylinder(0.4, 1)})
	return shapes


## The fastest that a body leaves the plane of a slope, and the least of its speed along it.
func _travel(body: Node, angle: float, count: int) -> Vector2:
	var extremes := Vector2(0, INF)
	for i in count:
		await ticks(1)
		var velocity := velocity_of(body).rotated(Vector3.BACK, -angle)
		extremes = Vector2(peak(extremes.x, absf(velocity.y)), minf(extremes.y, velocity.x))
	return extremes


func _roll_each_shape(origin: Vector3, angle: float, speed: float, hop: float) -> void:
	var shapes := _rollers()
	for kind: String in shapes:
		var body := rigid(null, origin + on_slope(angle, 0.3, 0.4), {"can_sleep": false})
		var holder := attach(body, shapes[kind])
		if not flat:
			holder.rotation.x = PI / 2
		await ticks(3)
		body.linear_velocity = to_engine(on_slope(angle, speed, 0))
		body.angular_velocity = about_z(-speed / 0.4)
		var extremes := await _travel(body, angle, 90)
		at_most(kind + " hop", extremes.x, hop)
		at_least(kind + " speed", extremes.y, 0.99 * speed)
		body.free()


func check_rolling_down_separate_tiles() -> void:
	for i in 30:
		fixed(box(1, 1, 4), on_slope(-0.2, i, -0.5), {"angle": -0.2})
	await _roll_each_shape(Vector3.ZERO, -0.2, 6, 0.03)


func check_rolling_far_from_the_origin() -> void:
	var origin := xy(100 if flat else 10000, 50)
	for i in 30:
		fixed(box(1, 1, 4), origin + xy(i, -0.5))
	await _roll_each_shape(origin, 0, 8, 0.03)


func check_rolling_over_separate_meshes() -> void:
	for i in 15:
		fixed(level_strip(-1, 1), xy(2 * i, 0))
	await _roll_each_shape(Vector3.ZERO, 0, 8, 0.03)


func check_sliding_over_separate_meshes_and_hulls() -> void:
	var tile := prism([xy(-1, 0), xy(1, 0), xy(0.6, -1), xy(-0.6, -1)], 4)
	for i in 15:
		fixed(tile if i % 3 == 0 else level_strip(-1, 1), xy(2 * i, 0), {"friction": 0.0})
	var shapes := [box(0.8, 0.8), prism([xy(-0.5, -0.4), xy(0.5, -0.4), xy(0, 0.3)])]
	for shape: Resource in shapes + ([] if flat else [cylinder(0.4, 0.8)]):
		var body := rigid(shape, xy(0, 0.4), {"velocity": xy(9, 0), "friction": 0.0})
		var extremes := await _travel(body, 0, 120)
		at_most("hop", extremes.x, 0.05)
		at_least("speed", extremes.y, 8.95)
		body.free()


func check_a_hard_landing_keeps_its_forward_speed() -> void:
	for i in 30:
		fixed(box(1, 1, 4), xy(i, -0.5), {"friction": 0.0})
	for phase in 12:
		var options := {"velocity": xy(6, -5 - phase), "friction": 0.0, "lock_rotation": true}
		var body := rigid(box(0.8, 0.8), xy(phase * 0.083, 1), options)
		await seconds(0.5)
		near("speed", velocity_of(body).x, 6, 0.02)
		body.free()


func check_falling_down_a_tiled_wall() -> void:
	for i in 30:
		fixed(box(1, 1, 4), xy(0.5, -i), {"friction": 0.0})
	var options := {"friction": 0.0, "lock_rotation": true, "constant_force": to_engine(xy(30, 0))}
	var body := rigid(box(0.8, 0.8), xy(-0.4, 0), options)
	await seconds(2)
	within("speed", -velocity_of(body).y, 2 * G, 0.01)


func check_a_pushed_crate_starts_from_a_seam() -> void:
	for i in 10:
		fixed(box(1, 1, 4), xy(i, -0.5), {"friction": 0.0})
	var body := rigid(box(1, 1), xy(0, 0.5), {"friction": 0.0})
	await seconds(1)
	body.constant_force = to_engine(xy(0.5, 0))
	await seconds(2)
	within("distance", position_of(body).x, 1, 0.02)


## Slides a new crate at 4 m/s from x = -7, along a deck at y = 0.5.
func _cross_deck(label: String, crate: Node) -> void:
	await ticks(20)
	crate.linear_velocity = to_engine(xy(4, 0))
	var extremes := await _travel(crate, 0, 170)
	at_most(label + ": hop", extremes.x, 0.05)
	at_least(label + ": speed", extremes.y, 3.96)


func _crate(shape: Resource) -> Node:
	return rigid(shape, xy(-7, 0.75), {"friction": 0.0, "mass": 20.0, "can_sleep": false})


func check_rigid_decks() -> void:
	ground()
	for shape: Resource in [box(0.5, 0.5), ball(0.25)]:
		for deck: String in ["barge", "blocks", "blocks and quays"]:
			for is_crate_older: bool in [false, true]:
				var crate := _crate(shape) if is_crate_older else null
				var barge := rigid(null, xy(0, 0.25), {"mass": 200.0}) if deck == "barge" else null
				for plate in 16:
					if barge:
						attach(barge, box(1, 0.5, 3), xy(plate - 7.5, 0))
					elif deck == "blocks" or plate % 2:
						rigid(box(1, 0.5, 3), xy(plate - 7.5, 0.25), {"mass": 50.0})
					else:
						fixed(box(1, 0.5, 3), xy(plate - 7.5, 0.25))
				var label := "%s on %s, older %s" % [shape.get_class(), deck, is_crate_older]
				await _cross_deck(label, crate if crate else _crate(shape))
				for child in get_children().slice(1):
					child.free()


func check_very_wide_tiles_3d() -> void:
	for plate in 16:
		fixed(box(1, 0.5, 400), xy(plate - 7.5, 0.25))
	var crate := _crate(box(0.5, 0.5))
	crate.rotation.y = 0.3
	await _cross_deck("crate", crate)


func check_a_box_drops_down_a_shaft_of_its_own_width() -> void:
	for is_rigid: bool in [false, true]:
		for drop: float in [0.0, 0.01, 0.4, 3.0]:
			fixed(box(9, 1), xy(0, -4.5))
			for side: int in [-1, 1]:
				var options := {"friction": 0.0, "lock_rotation": true} if is_rigid else {"friction": 0.0}
				spawn(make("RigidBody" if is_rigid else "StaticBody"), box(1, 4), xy(0.75 * side, -2), options)
			var crate := rigid(box(0.5, 0.5), xy(0, 0.25 + drop))
			await seconds(1.6)
			near("from %s m, rigid sides %s" % [drop, is_rigid], position_of(crate).y, -3.75, 0.01)
			for child in get_children():
				child.free()


func check_a_tile_map_2d() -> void:
	var source := TileSetAtlasSource.new()
	source.texture = PlaceholderTexture2D.new()
	source.texture.size = Vector2(16, 16)
	source.create_tile(Vector2i.ZERO)
	var layer := TileMapLayer.new()
	layer.tile_set = TileSet.new()
	layer.tile_set.add_physics_layer()
	layer.tile_set.add_source(source, 0)
	var tile := source.get_tile_data(Vector2i.ZERO, 0)
	tile.add_collision_polygon(0)
	tile.set_collision_polygon_points(0, 0, [Vector2(-8, -8), Vector2(8, -8), Vector2(8, 8), Vector2(-8, 8)])
	for x in 120:
		layer.set_cell(Vector2i(x, 0), 0, Vector2i.ZERO)
	add_child(layer)
	await ticks(2)
	await _roll_each_shape(Vector3.ZERO, 0, 8, 0.03)
	var body := rigid(box(0.14, 0.14), xy(0.1, 0.07), {"velocity": xy(6, 0), "friction": 0.0})
	var extremes := await _travel(body, 0, 120)
	at_most("box hop", extremes.x, 0.05)
	at_least("box speed", extremes.y, 5.95)
