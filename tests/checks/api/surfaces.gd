extends "res://api/support/materials.gd"
## Materials for bodies, shapes and faces; rolling resistance; belts.


func _slowing(resistance: float) -> float:
	return resistance * G * (2.0 / 3 if flat else 5.0 / 7)


func _rolling_ball(x: float, speed: float, options := {}) -> Node:
	return rigid(ball(0.25), xy(x, 0.25), options.merged({"velocity": xy(speed, 0), "spin": -speed / 0.25}))


func check_a_material_on_the_body_brakes_a_ball_and_edits_act() -> void:
	var grass := material_of(&"grass", 1.0, 0.1)
	var lawn := ground({"physics_material_override": grass})
	var rolling := _rolling_ball(0, 3)
	await seconds(2)
	within("speed", velocity_of(rolling).x, 3 - 2 * _slowing(0.1), 0.02)
	same("material", material_at(lawn.get_rid(), 0), &"grass")
	grass.rolling_resistance = 0.0
	var speed := velocity_of(rolling).x
	await seconds(1)
	within("speed without it", velocity_of(rolling).x, speed, 0.01)
	grass.rolling_resistance = 0.2
	await seconds(2.5)
	same("asleep", rolling.sleeping, true)
	lawn.physics_material_override = PhysicsMaterial.new()
	same("material once replaced", material_at(lawn.get_rid(), 0), &"")


func check_an_edit_wakes_a_ball_on_a_slope() -> void:
	var grass := material_of(&"grass", 1.0, 0.2)
	surface_on(ground({"angle": 0.15}), {"material": grass})
	var resting := rigid(ball(0.25), on_slope(0.15, 0, 0.25))
	await seconds(1.5)
	same("asleep", resting.sleeping, true)
	near_vector("place", position_of(resting), on_slope(0.15, 0, 0.25), 0.003)
	grass.rolling_resistance = 0.05
	await seconds(1)
	within("speed", velocity_of(resting).length(), _slowing(sin(0.15) - 0.05 * cos(0.15)), 0.04)


func check_a_spin_on_the_spot_ends_3d() -> void:
	ground({"physics_material_override": material_of(&"felt", 1.0, 0.05)})
	var top := rigid(ball(0.25), xy(0, 0.25), {"angular_velocity": Vector3(0, 10, 0)})
	await seconds(1)
	within("spin", top.angular_velocity.y, 10 - 0.05 * G / (0.4 * 0.25), 0.03)


func check_a_shape_wins_over_its_body_and_keeps_its_material() -> void:
	var road := fixed(null, Vector3.ZERO, {"physics_material_override": material_of(&"own")})
	var holders := [-20, 0, 20].map(func(x: float) -> Node: return attach(road, box(20, 2), xy(x, -1)))
	same("own", material_at(road.get_rid(), 1), &"own")
	var all := surface_on(road, {"material": material_of(&"tarmac", 0.5)})
	var icy := surface_on(holders[1], {"material": material_of(&"ice", 0.1)})
	var crates := [-20, 0].map(func(x: float) -> Node: return rigid(box(1, 1), xy(x, 0.5), {"velocity": xy(6, 0)}))
	await seconds(1)
	within("on tarmac", velocity_of(crates[0]).x, 6 - 0.5 * G, 0.02)
	within("on ice", velocity_of(crates[1]).x, 6 - 0.1 * G, 0.02)
	holders[0].free()
	same("after a shape before it went", material_at(road.get_rid(), 0), &"ice")
	holders[1].shape = box(10, 2)
	same("on a new shape", [material_at(road.get_rid(), 0), material_at(road.get_rid(), 1)], [&"tarmac", &"ice"])
	icy.free()
	same("without its surface", material_at(road.get_rid(), 1), &"tarmac")
	all.free()
	same("without any", material_at(road.get_rid(), 1), &"own")


func check_a_shape_material_is_held_for_a_body_without_nodes() -> void:
	var slab := ground().get_rid() as RID
	for round_number in 10:
		impetus("body_set_shape_material", [slab, 0, material_of(&"ice", 0.1)])
	var crate := rigid(box(1, 1), xy(0, 0.5), {"velocity": xy(6, 0)})
	await seconds(1)
	within("speed", velocity_of(crate).x, 6 - 0.1 * G, 0.02)
	same("material", material_at(slab, 0), &"ice")
	impetus("body_set_shape_material", [slab, 0, null])
	same("once taken away", material_at(slab, 0), &"")
	await expect_error("no shape 3", impetus.bind("body_set_shape_material", [slab, 3, null]))
	await expect_error("body_get_material", impetus.bind("body_get_material", [RID(), 0, -1]))


func check_the_edge_of_ice_is_sharp_and_no_seam() -> void:
	var road := two_sided_floor(material_of(&"ice", 0.0), material_of(&"rock", 0.4))
	var crate := rigid(box(0.5, 0.2), xy(-3, 0.1), {"velocity": xy(5, 0)})
	var impacts := impacts_on(crate)
	var highest := 0.0
	for tick in 150:
		await ticks(1)
		highest = peak(highest, position_of(crate).y)
		if position_of(crate).x < -0.3:
			near("speed on ice", velocity_of(crate).x, 5, 0.01)
	near("where it stops", position_of(crate).x, 25 / (2 * 0.4 * G), 0.15)
	at_most("height", highest, 0.103)
	same("impacts", impacts.size(), 0)
	for x: float in [-0.01, 0.01]:
		var found: Resource = impetus("body_get_material_at", [road.get_rid(), 0, to_engine(Vector3(x, 0.2, 0.5))])
		same("material by position", material_name(found), &"ice" if x < 0 else &"rock")
	same("material by face", material_at(road.get_rid(), 0, 39 if flat else 319), &"rock")


func check_a_plank_across_the_edge_has_the_friction_of_both() -> void:
	two_sided_floor(material_of(&"ice", 0.0), material_of(&"rock", 0.8))
	var plank := rigid(box(4, 0.1, 1), xy(0, 0.05), {"velocity": xy(1, 0)})
	await ticks(12)
	# Rigid supports share a load in no set way once there are over two in a row.
	between("share on the rock", (1 - velocity_of(plank).x) / (12 * DT * 0.8 * G), 0.25, 0.75)


func check_a_height_map_has_a_material_for_each_cell_3d() -> void:
	var map := HeightMapShape3D.new()
	map.map_width = 4
	map.map_depth = 3
	var terrain := fixed(map, Vector3.ZERO)
	var materials := [material_of(&"grass"), material_of(&"mud")]
	surface_on(terrain, {"face_materials": materials, "face_indices": PackedByteArray([0, 0, 0, 0, 0, 1])})
	var heard := [-0.5, 0.5].map(func(z: float) -> Array: return impacts_on(rigid(ball(0.2), Vector3(1, 1, z))))
	await seconds(0.6)
	same("what was hit", [heard[0][0].collider_material, heard[1][0].collider_material], materials)


func check_faces_that_do_not_fit_are_refused() -> void:
	var road := two_sided_floor(material_of(&"ice"), material_of(&"rock"))
	var surface := road.get_child(0).get_child(0)
	var indices: PackedByteArray = surface.face_indices
	var too_high := indices.duplicate()
	too_high[0] = 2
	await expect_error("3 entries", func() -> void: surface.face_indices = PackedByteArray([0, 1, 0]))
	await expect_error("out of range", func() -> void: surface.face_indices = too_high)
	await expect_error("out of range", func() -> void: surface.face_materials = surface.face_materials.slice(0, 1))
	await expect_error("not finite", func() -> void: surface.velocity = to_engine(xy(NAN, 0)))
	await expect_error("rolling_resistance", func() -> void: material_of(&"", 1.0, -1.0))
	same("indices", surface.face_indices, indices)
	same("material", material_at(road.get_rid(), 0, 0), &"ice")
	var misfit := func() -> void:
		surface_on(ground(), {"face_materials": [null], "face_indices": PackedByteArray([0])})
		await ticks(3)
	await expect_error("has 0 faces", misfit)
	await expect_error("only works on a PhysicsBody", surface_on.bind(self, {}))


func check_a_belt_carries_crates_and_characters() -> void:
	var belt := surface_on(ground().get_child(0), {})
	var crate := rigid(box(1, 1), xy(0, 0.5))
	var walker := character(capsule(0.3, 1.8), xy(-5, 0.91))
	await seconds(1.5)
	same("asleep before it runs", crate.sleeping, true)
	belt.velocity = to_engine(xy(2, 0))
	for tick in 60:
		await walk(walker, Vector3.ZERO)
	near_vector("the crate's velocity", velocity_of(crate), xy(2, 0), 0.01)
	near("the walker's way", position_of(walker).x + 5, 2, 0.15)


func check_a_belt_drives_its_own_body() -> void:
	ground()
	var tank := rigid(box(2, 0.5), xy(0, 0.25))
	surface_on(tank, {"velocity": to_engine(xy(-1.5, 0))})
	await seconds(2)
	near_vector("velocity", velocity_of(tank), xy(1.5, 0), 0.01)


func check_footsteps_and_landings_name_the_floor() -> void:
	two_sided_floor(material_of(&"ice"), material_of(&"rock"))
	var walker := character(capsule(0.3, 1.8), Vector3(-2, 1.5, 0.5))
	var impacts := impacts_on(walker)
	var floors: Array[StringName] = []
	for tick in 90:
		await walk(walker, xy(2, 0))
		var under := material_name(impetus("body_get_floor_material", [walker]))
		if floors.is_empty() or floors[-1] != under:
			floors.append(under)
	same("floors", str(floors), str([&"", &"ice", &"rock"]))
	same("the landing", material_name(impacts[0].collider_material), &"ice")


func check_an_impact_names_both_materials_and_bounces_by_them() -> void:
	var rubber := material_of(&"rubber")
	rubber.bounce = 0.5
	surface_on(ground(), {"material": rubber})
	var dropped := floating(ball(0.25), xy(0, 1), {"velocity": xy(0, -4)})
	dropped.physics_material_override = material_of(&"wood")
	var impacts := impacts_on(dropped)
	await seconds(0.5)
	same("materials", [impacts[0].material.surface, impacts[0].collider_material.surface], [&"wood", &"rubber"])
	within("value", impacts[0].value / unit, 6, 0.01)
	within("rebound", velocity_of(dropped).y, 2, 0.01)


func check_tiles_have_their_own_material_2d() -> void:
	var tiles := TileSet.new()
	tiles.tile_size = Vector2i(100, 100)
	tiles.add_physics_layer()
	tiles.set_physics_layer_physics_material(0, material_of(&"moss", 1.0, 0.1))
	var source := TileSetAtlasSource.new()
	source.texture = ImageTexture.create_from_image(Image.create_empty(100, 100, false, Image.FORMAT_L8))
	source.texture_region_size = tiles.tile_size
	tiles.add_source(source, 0)
	source.create_tile(Vector2i.ZERO)
	var data := source.get_tile_data(Vector2i.ZERO, 0)
	data.add_collision_polygon(0)
	data.set_collision_polygon_points(0, 0, [Vector2(-50, -50), Vector2(50, -50), Vector2(50, 50), Vector2(-50, 50)])
	var layer := TileMapLayer.new()
	layer.tile_set = tiles
	for x in range(-2, 10):
		layer.set_cell(Vector2i(x, 0), 0, Vector2i.ZERO)
	add_child(layer)
	layer.update_internals()
	await _expect_moss()


func check_a_grid_map_has_its_own_material_3d() -> void:
	var grid := GridMap.new()
	grid.mesh_library = MeshLibrary.new()
	grid.mesh_library.create_item(0)
	grid.mesh_library.set_item_shapes(0, [box(2, 2), Transform3D.IDENTITY])
	grid.physics_material = material_of(&"moss", 1.0, 0.1)
	grid.position.z = -1
	add_child(grid)
	for x in range(-1, 5):
		grid.set_cell_item(Vector3i(x, -1, 0), 0)
	await _expect_moss()


func _expect_moss() -> void:
	await ticks(2)
	var rolling := _rolling_ball(0, 3)
	await seconds(2)
	within("speed", velocity_of(rolling).x, 3 - 2 * _slowing(0.1), 0.03)
	var hit := ray(xy(-1.5, 1), xy(-1.5, -1))
	same("material", material_at(hit.rid, hit.shape), &"moss")
