extends "res://api/support/fractures.gd"
## ImpetusFracture: cutting, and what `damage()` and `shatter()` free.


func check_defaults_and_bad_values() -> void:
	var fracture := breakable(floating(box(1, 1), Vector3.ZERO))
	var values := func() -> Array:
		return [fracture.strength, fracture.piece_count, fracture.seed, fracture.anchor_mask, fracture.debris_lifetime]
	same("defaults", values.call() + [fracture.pieces], [20.0 * unit, 16, 0, 0, INF, null])
	for bad: Array in [["strength", -1.0], ["piece_count", 0], ["debris_lifetime", NAN], ["static_mass", 0.0]]:
		await expect_error(bad[0], fracture.set.bind(bad[0], bad[1]))
	await expect_error("impulse", damage.bind(fracture, Vector3.ZERO, xy(NAN, 0)))
	await expect_error("child of a RigidBody", breakable.bind(character(ball(0.5), xy(5, 0))))
	await expect_error("another fracture", breakable.bind(fracture.get_parent()))
	same("afterwards", values.call() + [fracture.is_broken()], [20.0 * unit, 16, 0, 0, INF, false])


func check_random_bodies_keep_their_mass_and_momentum() -> void:
	var rng := RandomNumberGenerator.new()
	var shapes := [box(1, 0.4, 0.7), ball(0.5), capsule(0.3, 1.4), prism([xy(0, 0), xy(1, 0), xy(0.2, 0.8)], 0.5)]
	shapes.append(box(1.5, 0.03) if flat else cylinder(0.4, 1))
	for trial in 20:
		rng.seed = trial
		var options := {"mass": rng.randf_range(0.1, 500), "angle": rng.randf() * TAU, "spin": rng.randf_range(-5, 5)}
		var body := floating(shapes[trial % 5], xy(1, 2), options.merged({"velocity": xy(rng.randf() * 9, -3)}))
		for extra in trial % 3:
			var holder := attach(body, shapes[rng.randi() % 5], xy(rng.randf(), rng.randf()) * 0.3, rng.randf())
			holder.scale *= rng.randf_range(0.5, 1.5)
		if trial % 2:
			body.scale *= Vector2(2, 0.5) if flat else Vector3(2, 0.5, 1.5)
		var fracture := breakable(body, {"seed": trial, "piece_count": 5 + 2 * trial})
		await ticks(2)
		var before := [body.mass, momentum_of([body]), angular_momentum_of([body])]
		breaks.clear()
		fracture.shatter()
		same("count", pieces.size(), fracture.piece_count)
		within("mass", mass_of(pieces), before[0], 1e-4)
		near_vector("velocity", momentum_of(pieces) / before[0], before[1] / before[0], 1e-3)
		near_vector("angular momentum a kilogram", angular_momentum_of(pieces) / before[0], before[2] / before[0], 0.02)
		var velocities := pieces.map(velocity_of)
		for piece in pieces + [body]:
			piece.free()
		same("nodes know their velocity", velocities.has(Vector3.ZERO), false)


func check_pieces_fill_the_body_and_stay_put() -> void:
	var material := PhysicsMaterial.new()
	var body := floating(box(2, 1, 1), xy(0, 0), {"physics_material_override": material, "collision_layer": 5})
	attach(body, box(0.5, 2, 0.5), xy(0.5, 0.5))
	var fracture := breakable(body, {"piece_count": 30})
	fracture.shatter()
	var places := pieces.map(position_of)
	await ticks(30)
	for i in pieces.size():
		near_vector("no overlap moves a piece", position_of(pieces[i]), places[i], 1e-3)
	for i in 100:
		var hits := at_point(Vector3(i * 0.0197 - 0.98, sin(i) * 0.49, 0.0 if flat else cos(i * 3) * 0.49))
		same("one piece at each point", hits and hits.all(func(hit: Dictionary) -> bool: return hit.rid == hits[0].rid), true)
	same("inherited", [pieces[0].physics_material_override, pieces[0].collision_layer], [material, 5])
	same("parent", [fracture.is_broken(), body.visible, is_solid_at(body, xy(0, 0))], [true, false, false])
	fracture.shatter()
	same("signals", breaks.size(), 1)


func check_pieces_and_the_remnant_keep_the_surface_of_each_shape() -> void:
	var body := fixed(box(2, 1), xy(-1, 0))
	var materials := [ImpetusMaterial.new(), ImpetusMaterial.new()]
	for side in 2:
		var surface: Node = make("ImpetusSurface")
		surface.material = materials[side]
		(attach(body, box(2, 1), xy(2, 0)) if side else body).add_child(surface)
	var fracture := breakable(body)
	for strike: Callable in [damage.bind(fracture, xy(0, 0), xy(20, 0)), fracture.shatter]:
		strike.call()
		for side in 2:
			var hit := at_point(xy(3.8 * side - 1.9, 0))[0]
			var arguments := ["Impetus2D" if flat else "Impetus3D", "body_get_material", hit.rid, hit.shape]
			same("material", ClassDB.callv("class_call_static", arguments) == materials[side], true)


func check_a_seed_decides_the_pieces_wherever_the_body_is() -> void:
	for trial in 3:
		var body := floating(box(1, 1), xy(100 * trial, 0), {"angle": 0.7 * trial})
		breakable(body, {"seed": [4, 4, 5][trial]}).shatter()
	var hulls := breaks.map(func(freed: Array) -> Array: return freed.map(func(piece: Node) -> Variant:
		return piece.get_child(0).shape.points))
	same("the same seed", hulls[0] == hulls[1], true)
	same("another seed", hulls[0] == hulls[2], false)


func check_the_picture_is_cut_with_the_shape() -> void:
	var body := fixed(box(2, 1, 0.5), xy(3, 1), {"angle": 0.4})
	body.scale *= 1.5
	var look := dress(body, Vector3(2, 1, 0.5))
	var fracture := breakable(body)
	var whole := 2.0 * 1.5 * 1.5 * (1.0 if flat else 0.75)
	damage(fracture, xy(3, 1), xy(100, 0))
	same("the whole picture shows", look.visible, false)
	within("after a blow", shown_volume(pieces + [body]), whole, 1e-3)
	fracture.shatter()
	within("in pieces", shown_volume(pieces), whole, 1e-3)
	same("count", pieces.size(), 16)


func check_a_sprite_keeps_its_pixels_2d() -> void:
	var body := fixed(box(2, 1), xy(1, 1))
	var sprite := dress(body, Vector3(4, 1, 0))
	var sheet: Texture2D = sprite.texture
	sprite.texture = AtlasTexture.new()
	sprite.texture.atlas = sheet
	sprite.texture.region = Rect2(8, 4, 48, 24)
	sprite.hframes = 2
	sprite.frame = 1
	sprite.flip_h = true
	sprite.modulate = Color.RED
	breakable(body).shatter()
	for polygon: Polygon2D in looks_of(self):
		same("style", [polygon.texture, polygon.modulate], [sheet, Color.RED])
		for i in polygon.uv.size():
			var on_sprite: Vector2 = sprite.to_local(polygon.to_global(polygon.polygon[i]))
			near("pixel", polygon.uv[i].distance_to(Vector2(44 - on_sprite.x, 16 + on_sprite.y)), 0, 0.01)


func check_a_one_way_ledge_stays_one_way_2d() -> void:
	var ledge := fixed(box(6, 0.2), xy(0, 0))
	ledge.get_child(0).one_way_collision = true
	damage(breakable(ledge), xy(3, 0), xy(0, 20))
	var jumper := rigid(ball(0.1), xy(-2, -0.5), {"velocity": xy(0, 5)})
	await seconds(1.5)
	near("it came up through, and landed", position_of(jumper).y, 0.2, 0.02)


func check_a_dented_polygon_2d() -> void:
	var body := fixed(null, Vector3.ZERO)
	var outline: PackedVector2Array = [Vector2(0, 0), Vector2(300, 0), Vector2(300, 200), Vector2(200, 200)]
	outline.append_array([Vector2(200, 50), Vector2(100, 50), Vector2(100, 200), Vector2(0, 200)])
	for node: Node in [CollisionPolygon2D.new(), Polygon2D.new()]:
		node.polygon = outline
		body.add_child(node)
	breakable(body, {"piece_count": 12}).shatter()
	same("count", pieces.size(), 12)
	within("area", shown_volume(pieces), 4.5, 1e-3)


func check_meshes_keep_their_materials_and_get_an_inner_one_3d() -> void:
	var inner := StandardMaterial3D.new()
	for mesh: Mesh in [SphereMesh.new(), CylinderMesh.new(), CapsuleMesh.new(), TorusMesh.new(), PrismMesh.new()]:
		var body := fixed(box(2, 2), Vector3.ZERO)
		var look := MeshInstance3D.new()
		look.mesh = mesh
		look.material_override = StandardMaterial3D.new()
		body.add_child(look)
		var whole := shown_volume([body])
		look.scale.x = -1
		breaks.clear()
		breakable(body, {"inner_material": inner}).shatter()
		within(mesh.get_class(), shown_volume(pieces), whole, 1e-3)
		var materials := {}
		for piece in pieces:
			for part in looks_of(piece):
				for surface: int in part.mesh.get_surface_count():
					materials[part.get_active_material(surface)] = true
		same("materials", materials.size() == 2 and materials.has_all([inner, look.material_override]), true)


func check_what_cannot_be_cut_warns_and_stays_whole() -> void:
	var cases := {"concave": fixed(level_strip(-1, 1), xy(0, 0)), "limit of 1024": fixed(box(1, 1), xy(5, 0))}
	if not flat:
		cases["open mesh"] = fixed(box(1, 1), xy(10, 0))
		dress(cases["open mesh"], Vector3.ONE).mesh = PlaneMesh.new()
	for cause: String in cases:
		var try := func() -> void:
			var fracture := breakable(cases[cause], {"piece_count": 1_000_000 if "limit" in cause else 8})
			await ticks(2)
			fracture.shatter()
			same("broken", fracture.is_broken(), false)
		await expect_warning(cause, try)
	same("pieces", pieces.size(), 0)


func check_a_harder_blow_frees_more_nearest_first() -> void:
	var counts := []
	for impulse: float in [19.0, 21.0, 100.0, 400.0]:
		var fracture := breakable(fixed(box(4, 4, 0.1), xy(0, 0)), {"piece_count": 60})
		breaks.clear()
		damage(fracture, xy(1, 1), xy(impulse, 0))
		counts.append(pieces.size())
		same("broken", fracture.is_broken(), impulse > 20)
		same("solid at the blow", is_solid_at(fracture.get_parent(), xy(1, 1)), impulse < 20)
		same("solid far off", is_solid_at(fracture.get_parent(), xy(-1.5, -1.5)), true)
		near_vector("momentum", momentum_of(pieces), xy(maxf(impulse - 20, 0), 0), 0.01)
		for node in pieces + [fracture.get_parent()]:
			node.free()
	same("counts %s" % [counts], counts[0] == 0 and counts[1] == 1 and counts[2] >= 3 and counts[3] > counts[2], true)


func check_a_rigid_remnant_keeps_the_rest_of_the_mass_and_momentum() -> void:
	var body := floating(box(2, 2, 0.5), xy(0, 0), {"mass": 40.0, "velocity": xy(1, 2), "spin": 3.0})
	var fracture := breakable(body, {"piece_count": 30})
	await ticks(2)
	for blow in 2:
		damage(fracture, position_of(body) + xy(0.9, 0.9 - blow), xy(60, 0))
		within("mass", mass_of(pieces + [body]), 40, 1e-4)
		near_vector("momentum", momentum_of(pieces + [body]), xy(100 + 60 * blow, 80), 0.02)
	between("what is left", body.mass, 20, 39)


func check_anchors_hold_and_what_loses_its_hold_falls() -> void:
	for is_hanging: bool in [false, true]:
		var frame := fixed(box(4, 1), xy(0, 6.5 if is_hanging else -0.5), {"collision_layer": FRAME})
		var post_body := fixed(box(0.3, 6, 0.3), xy(0, 3))
		var fracture := breakable(post_body, {"anchor_mask": FRAME, "piece_count": 12})
		breaks.clear()
		damage(fracture, xy(0, 2), xy(45, 0))
		same("foot and head", [0.1, 5.9].map(func(y: float) -> bool: return is_solid_at(post_body, xy(0, y))),
			[not is_hanging, is_hanging])
		damage(fracture, xy(0, 5 if is_hanging else 1), xy(1e4, 0))
		same("the anchored end", is_solid_at(post_body, xy(0, 5.99 if is_hanging else 0.01)), true)
		for node in pieces + [frame, post_body]:
			node.free()


func check_a_storey_falls_with_the_one_that_it_stood_on() -> void:
	ground()
	var storeys := []
	for y: float in [0.5, 1.5, 2.5]:
		storeys.append(breakable(fixed(box(1, 1), xy(0, y)), {"anchor_mask": 1}))
	await ticks(1)
	storeys[1].shatter()
	same("broken", storeys.map(func(storey: Node) -> bool: return storey.is_broken()), [false, true, true])
	same("pieces", pieces.size(), 32)


func check_ready_made_pieces() -> void:
	for has_bodies: bool in [true, false]:
		var root: Node = make("Node")
		for i in 4:
			var brick: Node
			if has_bodies:
				brick = make("RigidBody")
				attach(brick, box(1, 1))
				root.add_child(brick)
				dress(brick, Vector3.ONE)
			else:
				brick = dress(root, Vector3.ONE)
			brick.position = to_engine(xy(i - 1.5, 0))
		for node in root.find_children("*", "", true, false):
			node.owner = root
		var scene := PackedScene.new()
		scene.pack(root)
		root.free()
		var body := floating(box(4, 1, 1), xy(0, 5), {"mass": 8.0, "velocity": xy(0, 1)})
		var fracture := breakable(body, {"pieces": scene})
		breaks.clear()
		damage(fracture, xy(1.9, 5), xy(20, 0))
		near_vector("the nearest", position_of(pieces[0]), xy(1.5, 5), 1e-4)
		same("the rest", [pieces.size(), body.mass, is_solid_at(body, xy(0.5, 5))], [1, 6.0, true])
		fracture.shatter()
		same("all", pieces.map(func(piece: Node) -> float: return piece.mass), [2.0, 2.0, 2.0, 2.0])
		near_vector("momentum", momentum_of(pieces), xy(20, 8), 1e-3)
		for node in pieces + [body]:
			node.free()


func check_debris_is_deleted_on_time_even_without_its_parent() -> void:
	var fracture := wall(0.2, {"debris_lifetime": 0.5})
	fracture.fractured.connect(fracture.get_parent().queue_free.unbind(2))
	fracture.shatter()
	var alive := func() -> int: return breaks[0].filter(is_instance_valid).size()
	await ticks(28)
	same("before", alive.call(), 16)
	await ticks(5)
	same("after", alive.call(), 0)


func check_pieces_are_in_place_under_a_moved_or_moving_node() -> void:
	for host: Node in [make("Node"), floating(ball(0.1), xy(0, 0))]:
		host.transform = pose(xy(3, 4), 1.0)
		if not host.is_inside_tree():
			add_child(host)
		var pane: Node = make("StaticBody")
		attach(pane, box(1, 1), xy(2, 0))
		host.add_child(pane)
		breaks.clear()
		breakable(pane, {"piece_count": 1}).shatter()
		near_vector("centre", centre_of(pieces[0]), xy(3 + 2 * cos(1), 4 + 2 * sin(1)), 1e-3)
		same("free of a body above", pieces[0].top_level, host.has_method("get_rid"))
		host.free()


func check_a_body_that_changes_after_the_cut_is_cut_again() -> void:
	var body := floating(box(1, 1), xy(0, 0), {"freeze": true, "mass": 3.0})
	var fracture := breakable(body)
	await ticks(2)
	attach(body, box(1, 1), xy(3, 0))
	fracture.piece_count = 6
	fracture.shatter()
	same("count", pieces.size(), 6)
	near("mass", mass_of(pieces.filter(func(piece: Node) -> bool: return position_of(piece).x > 2)), 1.5, 1e-4)
	same("frozen", pieces[0].freeze, false)


func check_a_fracture_that_moves_to_another_body_starts_whole() -> void:
	var fracture := wall(0.2)
	var old := fracture.get_parent()
	fracture.shatter()
	fracture.reparent(fixed(box(1, 1), xy(5, 0)))
	old.free()
	same("broken", fracture.is_broken(), false)
	fracture.shatter()
	same("pieces", pieces.size(), 32)


func check_a_call_while_the_scene_loads_takes_effect() -> void:
	var level: Node = make("Node")
	var body: Node = make("RigidBody")
	attach(body, box(1, 1))
	body.ready.connect(breakable(body).shatter)
	level.add_child(body)
	add_child(level)
	await ticks(2)
	same("pieces", pieces.size(), 16)


func check_an_emptied_body_lets_go_of_its_joints() -> void:
	var body := rigid(box(1, 1), xy(0, 0), {"collision_mask": 0, "collision_layer": 0})
	var weight := rigid(ball(0.2), xy(0, -2))
	join("PinJoint", post(xy(0, 1)), body, xy(0, 1))
	join("PinJoint", body, weight, xy(0, -1))
	var fracture := breakable(body)
	await ticks(10)
	fracture.shatter()
	await ticks(30)
	near("the weight falls freely", velocity_of(weight).y, -G / 2, 0.2)
