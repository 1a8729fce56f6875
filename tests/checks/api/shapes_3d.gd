extends "res://lib/check.gd"
## The shapes of 3D in every pairing, grid maps and CSG.

## Resting bodies may sink this far, in metres.
const SAG := 0.01
const LYING := Basis(Vector3.RIGHT, PI / 2)


func _hull(points: PackedVector3Array) -> ConvexPolygonShape3D:
	var shape := ConvexPolygonShape3D.new()
	shape.points = points
	return shape


func _cube_hull(size: Vector3) -> ConvexPolygonShape3D:
	var points: PackedVector3Array = []
	for corner in 8:
		points.append(AABB(-size / 2, size).get_endpoint(corner))
	return _hull(points)


## [param height] takes x and z.
func _height_map(cells: int, height: Callable) -> HeightMapShape3D:
	var heights: Array[float] = []
	for z in cells + 1:
		for x in cells + 1:
			heights.append(height.call(x - cells / 2.0, z - cells / 2.0))
	var shape := HeightMapShape3D.new()
	shape.map_width = cells + 1
	shape.map_depth = cells + 1
	shape.map_data = heights
	return shape


func _level_map(cells: int) -> HeightMapShape3D:
	return _height_map(cells, func(_x: float, _z: float) -> float: return 0.0)


## A level square of small triangles.
func _fine_mesh(size: float, cells: int) -> ConcavePolygonShape3D:
	var plane := PlaneMesh.new()
	plane.size = Vector2(size, size)
	plane.subdivide_width = cells - 1
	plane.subdivide_depth = cells - 1
	return plane.create_trimesh_shape()


func _separation_ray(length: float, slides := false) -> SeparationRayShape3D:
	var shape := SeparationRayShape3D.new()
	shape.length = length
	shape.slide_on_slope = slides
	return shape


## A rigid body whose shape has the basis [param turn].
func _turned(shape: Shape3D, turn: Basis, at: Vector3, options := {}) -> RigidBody3D:
	var body := rigid(shape, at, options)
	body.get_child(0).basis = turn
	return body


func _top(x: float, z: float) -> Dictionary:
	return ray(Vector3(x, 20, z), Vector3(x, -20, z))


func check_every_pairing_rests() -> void:
	# Each with the depth of its centre below its top, and whether that top is flat.
	var floors := {
		"box": [box(3, 1), 0.5, true], "hull": [_cube_hull(Vector3(3, 1, 3)), 0.5, true],
		"cylinder": [cylinder(2, 1), 0.5, true], "mesh": [level_strip(-2, 2), 0.0, true],
		"fine mesh": [_fine_mesh(3, 30), 0.0, true], "height map": [_level_map(4), 0.0, true],
		"boundary": [WorldBoundaryShape3D.new(), 0.0, true], "ball": [ball(2), 2.0, false],
		"capsule": [capsule(1, 4), 2.0, false],
	}
	# Each with its basis and the height of its centre at rest.
	var loads := {
		"ball": [ball(0.4), Basis(), 0.4], "box": [box(0.8, 0.6), Basis(), 0.3],
		"hull": [_cube_hull(Vector3(0.8, 0.6, 0.8)), Basis(), 0.3], "capsule": [capsule(0.3, 1.2), LYING, 0.3],
		"cylinder": [cylinder(0.4, 0.6), Basis(), 0.3], "lying cylinder": [cylinder(0.4, 1), LYING, 0.4],
		"ellipsoid": [ball(0.5), Basis.from_scale(Vector3(1, 0.5, -1.5)), 0.25],
		"separation ray": [_separation_ray(0.7), LYING, 0.7],
	}
	var bodies := {}
	for row in floors.size():
		var under: Array = floors.values()[row]
		for column in loads.size():
			var load: Array = loads.values()[column]
			var place := Vector3(6 * column, 0, 6 * row)
			var layers := {"collision_layer": 1 << row, "collision_mask": 1 << row}
			fixed(under[0], place + Vector3.DOWN * under[1], layers)
			layers.lock_rotation = not under[2] or load[0] is SeparationRayShape3D
			place.y = load[2]
			var body := _turned(load[0], load[1], place + Vector3.UP * 0.2, layers)
			bodies["%s on %s" % [loads.keys()[column], floors.keys()[row]]] = [body, place]
	await seconds(3)
	for pairing: String in bodies:
		near_vector(pairing, bodies[pairing][0].position, bodies[pairing][1], SAG)
		same(pairing + " sleeps", bodies[pairing][0].sleeping, true)


func check_a_cylinder_rolls_smoothly_on_every_floor() -> void:
	var floors := {
		"box": [box(40, 1), 0.5], "hull": [_cube_hull(Vector3(40, 1, 40)), 0.5],
		"mesh": [_fine_mesh(40, 90), 0.0], "height map": [_level_map(40), 0.0],
	}
	for kind: String in floors:
		var under := fixed(floors[kind][0], Vector3.DOWN * floors[kind][1])
		var wheel := _turned(cylinder(0.5, 0.6), LYING, Vector3(-10, 0.5, 0.1), {"velocity": xy(5, 0), "spin": -10.0})
		await ticks(15)
		var hop := 0.0
		for i in 180:
			await ticks(1)
			hop = peak(hop, absf(wheel.linear_velocity.y))
		at_most(kind + " vertical speed", hop, 0.02)
		near_vector(kind + " velocity", wheel.linear_velocity, xy(5, 0), 0.05)
		near(kind + " height", wheel.position.y, 0.5, 0.003)
		wheel.free()
		under.free()


func check_a_cylinder_rolls_downhill_at_two_thirds_of_gravity() -> void:
	var angle := atan(0.25)
	fixed(_height_map(40, func(x: float, _z: float) -> float: return 0.25 * x), Vector3.ZERO)
	var wheel := _turned(cylinder(0.5, 1), LYING, on_slope(angle, 15, 0.5))
	await seconds(3)
	within("speed", wheel.linear_velocity.length(), 2.0 / 3 * G * sin(angle) * 3, 0.02)
	near("drift", wheel.position.z, 0, 0.02)


func check_tall_stacks_of_hulls_and_cylinders_stand_and_sleep() -> void:
	fixed(_level_map(20), Vector3.ZERO)
	var tops := {}
	for stack: Array in [[_cube_hull(Vector3.ONE), 40, -3], [cylinder(0.5, 1), 15, 3]]:
		for level: int in stack[1]:
			tops[stack] = rigid(stack[0], xy(stack[2], level + 0.5))
	await seconds(8)
	for stack: Array in tops:
		var top: RigidBody3D = tops[stack]
		near("height of %d" % stack[1], top.position.y, stack[1] - 0.5, 0.01 * stack[1])
		near("lean of %d" % stack[1], Vector2(top.position.x - stack[2], top.position.z).length(), 0, 0.05)
		same("%d sleep" % stack[1], top.sleeping, true)


func check_every_shape_slides_down_a_slope_of_triangles() -> void:
	var angle := 0.3
	var shapes := {
		"hull": _cube_hull(Vector3.ONE * 0.8), "box": box(0.8, 0.8), "cylinder": cylinder(0.4, 0.8), "ball": ball(0.4)
	}
	for under: Shape3D in [_fine_mesh(40, 150), _level_map(40)]:
		var slope := fixed(under, Vector3.ZERO, {"angle": angle, "friction": 0.0})
		var bodies := {}
		for kind: String in shapes:
			var place := on_slope(angle, 15, 0.4) + Vector3.BACK * (3.1 * bodies.size() - 9)
			bodies[kind] = rigid(shapes[kind], place, {"angle": angle, "friction": 0.0, "velocity": Vector3.BACK})
		await seconds(3)
		for kind: String in bodies:
			var expected := on_slope(angle, -G * sin(angle) * 3, 0) + Vector3.BACK
			near_vector(kind + " velocity", bodies[kind].linear_velocity, expected, 0.08)
			near(kind + " spin", bodies[kind].angular_velocity.length(), 0, 0.05)
			bodies[kind].free()
		slope.free()


func check_all_shapes_sleep_on_rough_ground() -> void:
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var bowl := func(x: float, z: float) -> float: return 0.01 * (x * x + z * z) + 0.25 * random.randf()
	fixed(_height_map(30, bowl), Vector3.ZERO)
	var shapes := [box(0.8, 0.5), box(2.5, 0.3, 1), _cube_hull(Vector3(1.5, 0.4, 0.7)), cylinder(0.6, 0.3)]
	var bodies: Array[Node] = []
	for i in 36:
		var options := {"angle": random.randf(), "angular_damp": 1.0}
		bodies.append(rigid(shapes[i % 4], Vector3(i % 6 * 3 - 7.7, 4, floori(i / 6.0) * 3 - 7.3), options))
	await seconds(10)
	at_most("awake", bodies.filter(func(body: Node) -> bool: return not body.sleeping).size(), 0)
	var deepest := 0.0
	for body in bodies:
		var query := shape_query(body.get_child(0).shape, Vector3.ZERO, {"exclude": [body.get_rid()] as Array[RID]})
		query.transform = body.transform
		var points: Array = space_state().collide_shape(query)
		for i in range(0, points.size(), 2):
			deepest = peak(deepest, points[i].distance_to(points[i + 1]))
	at_most("deepest overlap", deepest, SAG)


func check_rays_name_the_face_and_respect_its_back() -> void:
	var shape: ConcavePolygonShape3D = level_strip(0, 3)
	fixed(shape, Vector3.ZERO)
	var faces := shape.get_faces()
	for face in range(0, faces.size(), 3):
		var middle := (faces[face] + faces[face + 1] + faces[face + 2]) / 3
		same("face", _top(middle.x, middle.z).face_index * 3, face)
	same("from behind", ray(xy(1.2, -1), xy(1.2, 1)), {})
	shape.backface_collision = true
	near_vector("normal from behind", hit_normal(ray(xy(1.2, -1), xy(1.2, 1))), Vector3.DOWN, 1e-6)
	same("without back faces", ray(xy(1.2, -1), xy(1.2, 1), {"hit_back_faces": false}), {})
	fixed(_level_map(2), xy(10, 0))
	same("face of a height map", _top(10, 0).face_index, -1)


func check_bodies_pass_the_back_of_a_one_sided_mesh() -> void:
	var two_sided: ConcavePolygonShape3D = level_strip(8, 12)
	two_sided.backface_collision = true
	fixed(level_strip(-2, 2), Vector3.ZERO)
	fixed(two_sided, Vector3.ZERO)
	var passing := rigid(box(0.5, 0.5), xy(0.3, -1), {"velocity": xy(0, 7)})
	var stopped := rigid(box(0.5, 0.5), xy(10.3, -1), {"velocity": xy(0, 7)})
	await seconds(2.5)
	near("the box that passed", passing.position.y, 0.25, SAG)
	at_most("the box that was stopped", stopped.position.y, -1)


func check_a_scaled_height_map_has_its_heights_and_holes() -> void:
	var height := func(x: float, z: float) -> float: return NAN if x == 2 and z == 2 else 0.1 * x
	fixed(_height_map(8, height), Vector3.ZERO).get_child(0).scale = Vector3(2, 3, 2)
	var hit := _top(-3, 1)
	near("height", hit_point(hit).y, -0.45, 1e-4)
	near_vector("normal", hit_normal(hit), Vector3(-0.15, 1, 0).normalized(), 1e-4)
	same("the hole", _top(4.2, 4.1), {})
	var falling := rigid(ball(0.3), Vector3(4, 2, 4))
	await seconds(1.5)
	at_most("a ball in the hole", falling.position.y, -5)


func check_a_hull_of_thousands_of_points_and_a_flat_one_rest() -> void:
	ground()
	var points: PackedVector3Array = []
	for i in 3000:
		points.append(Vector3(0.8, 0.3 if i % 2 else -0.3, 0).rotated(Vector3.UP, i % 500 * TAU / 500))
	var drum := rigid(_hull(points), xy(0, 1), {"angle": 0.2})
	var sheet := rigid(_cube_hull(Vector3(1, 0, 1)), xy(4, 0.5), {"angle": 0.2})
	await seconds(4)
	near("the drum", drum.position.y, 0.3, SAG)
	near("the sheet", sheet.position.y, 0, SAG)
	same("asleep", [drum.sleeping, sheet.sleeping], [true, true])


func check_a_separation_ray_holds_or_slides_on_a_slope() -> void:
	ground({"angle": 0.3, "friction": 0.0})
	var options := {"lock_rotation": true, "friction": 0.0}
	var holding := _turned(_separation_ray(1), LYING, xy(0, 1), options)
	var sliding := _turned(_separation_ray(1, true), LYING, Vector3(0, 1, 5), options)
	await seconds(2)
	near_vector("the ray that holds", holding.position, xy(0, 1), SAG)
	within("the ray that slides", sliding.linear_velocity.length(), G * sin(0.3) * 2, 0.03)


func check_a_grid_map_is_one_smooth_floor() -> void:
	var library := MeshLibrary.new()
	for shape: Shape3D in [box(2, 2), BoxMesh.new().create_trimesh_shape()]:
		var item := library.get_last_unused_item_id()
		library.create_item(item)
		library.set_item_shapes(item, [shape, Transform3D().scaled(Vector3.ONE * (1 + item))])
	var grid := GridMap.new()
	grid.mesh_library = library
	grid.physics_material = PhysicsMaterial.new()
	grid.physics_material.friction = 0
	for x in range(-1, 12):
		for item in 2:
			grid.set_cell_item(Vector3i(x, -1, 2 * item), item, [0, 10, 16, 22][x % 4])
	add_child(grid)
	await ticks(2)
	var options := {"friction": 0.0, "velocity": xy(6, 0)}
	var sliders := [rigid(box(0.8, 0.8), Vector3(0, 0.4, 1), options), rigid(box(0.8, 0.8), Vector3(0, 0.4, 5), options)]
	await seconds(3)
	for slider: RigidBody3D in sliders:
		near_vector("velocity", slider.linear_velocity, xy(6, 0), 0.05)
		near("height", slider.position.y, 0.4, SAG)
	same("collider", _top(3, 5).get("collider"), grid)


func check_buried_walls_in_one_mesh_do_not_catch() -> void:
	var faces: PackedVector3Array = []
	for x in range(-1, 25):
		for z in 8:
			faces.append_array(Transform3D(Basis(), Vector3(x, -0.5, z)) * BoxMesh.new().get_faces())
	var blocks := ConcavePolygonShape3D.new()
	blocks.set_faces(faces)
	fixed(blocks, Vector3.ZERO, {"friction": 0.0})
	var sliders: Array[Node] = []
	for shape: Shape3D in [box(0.8, 0.8), _cube_hull(Vector3.ONE * 0.8), cylinder(0.4, 0.8), ball(0.4)]:
		var options := {"friction": 0.0, "velocity": Vector3(6.3, 0, 0.2)}
		sliders.append(rigid(shape, Vector3(0, 0.4, 0.3 + 1.7 * sliders.size()), options))
	await seconds(3)
	for slider in sliders:
		near_vector(slider.get_child(0).shape.get_class(), slider.linear_velocity, Vector3(6.3, 0, 0.2), 0.05)


func check_csg_has_its_holes_and_no_seams() -> void:
	var slab := CSGBox3D.new()
	slab.size = Vector3(30, 1, 8)
	slab.position = xy(0, -0.5)
	slab.use_collision = true
	for x in range(-12, 13, 4):
		var hole := CSGCylinder3D.new()
		hole.operation = CSGShape3D.OPERATION_SUBTRACTION
		hole.radius = 1
		hole.sides = 24
		hole.position = Vector3(x, 0, 2)
		slab.add_child(hole)
	add_child(slab)
	await ticks(3)
	var falling := rigid(ball(0.4), Vector3(0, 1, 2))
	var slider := rigid(box(0.8, 0.8), Vector3(-12, 0.4, 0), {"friction": 0.0, "velocity": xy(7, 0)})
	await seconds(3)
	at_most("the ball in the hole", falling.position.y, -5)
	near_vector("the box's velocity", slider.linear_velocity, xy(7, 0), 0.05)
	near("the box's height", slider.position.y, 0.4, SAG)


func check_malformed_surfaces_leave_the_old_shape() -> void:
	var mesh := level_strip(-1, 1)
	var map := _level_map(2)
	fixed(mesh, xy(0, 1))
	fixed(map, xy(10, 2))
	var heights := PackedFloat32Array([0, 0, 0, 0])
	for case: Array in [
		[mesh, "multiple of 3", {"faces": PackedVector3Array([Vector3.ONE])}],
		[mesh, "not finite", {"faces": PackedVector3Array([Vector3.ONE, Vector3.INF, Vector3.UP])}],
		[mesh, "faces", {}],
		[map, "width times the depth", {"width": 3, "depth": 2, "heights": heights}],
		[map, "negative", {"width": -2, "depth": -2, "heights": heights}],
		[map, "limit", {"width": 60000, "depth": 60000, "heights": heights}],
		[map, "FORMAT_RF", {"width": 2, "depth": 2, "heights": Image.create_empty(2, 2, false, Image.FORMAT_R8)}],
	]:
		await expect_error(case[1], func() -> void: server.shape_set_data(case[0].get_rid(), case[2]))
	near("the mesh", hit_point(_top(0.3, 0.1)).y, 1, 1e-5)
	near("the map", hit_point(_top(10.3, 0.1)).y, 2, 1e-5)


func check_a_level_of_two_million_triangles() -> void:
	var tile := _fine_mesh(10, 10).get_faces()
	var faces: PackedVector3Array = []
	for z in 100:
		for x in 100:
			faces.append_array(Transform3D(Basis(), Vector3(x, 0, z) * 10) * tile)
	var level := ConcavePolygonShape3D.new()
	level.set_faces(faces)
	fixed(level, Vector3.ZERO)
	var crate := rigid(box(1, 1), Vector3(990, 1, 980))
	await seconds(2)
	near_vector("the crate", crate.position, Vector3(990, 0.5, 980), SAG)
	at_least("the face at the far corner", _top(993.3, 993.4).get("face_index", 0), 1999800)
