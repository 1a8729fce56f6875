extends "res://api/motion/walker.gd"
## Seeded laws: characters of any shape and size neither stick nor hang in corners and gaps.

const SEEDS := 60

var _random := RandomNumberGenerator.new()


## Fits a box of [param width] by [param height].
func _any_shape(width: float, height: float) -> Resource:
	var half := xy(width, height) / 2
	var gem: Array[Vector3] = [-half, xy(half.x, -half.y), xy(half.x / 2, half.y), xy(-half.x / 2, half.y)]
	var shapes: Array[Resource] = [box(width, height), capsule(width / 2, height), ball(width / 2), prism(gem, width)]
	if not flat:
		shapes.append(cylinder(width / 2, height))
	return shapes[_random.randi() % shapes.size()]


func _depth(body: Node) -> float:
	var query := shape_query(body.get_child(0).shape, Vector3.ZERO, {"exclude": [body.get_rid()]})
	query.transform = body.global_transform
	var points: Array = space_state().collide_shape(query, 1)
	return points[0].distance_to(points[1]) / unit if points else 0.0


## An upright wall of a box or a mesh, whose face holds [param at] and looks along [param heading].
func _add_wall(at: Vector3, heading: float, size: float) -> void:
	var turn := Basis(Vector3.UP, heading)
	if _random.randf() < 0.6:
		fixed(box(1, 200, 40 * size), at + turn * xy(-0.5, 0), {"basis": turn})
		return
	var mesh := BoxMesh.new()
	mesh.size = Vector3(1, 200, 40 * size)
	mesh.subdivide_height = 40
	fixed(mesh.create_trimesh_shape(), at + turn * xy(-0.5, 0), {"basis": turn})


## Upright walls bear no weight, however a character steers among them.
func check_falls_and_jumps_freely_between_upright_walls_3d() -> void:
	for number in SEEDS:
		_random.seed = number
		var size := _random.randf_range(0.2, 2)
		var heading := _random.randf() * TAU
		var corner := deg_to_rad(_random.randf_range(15, 130))
		var out := Vector3.RIGHT.rotated(Vector3.UP, heading)
		var start := out * size / sin(corner / 2)
		for side: int in [-1, 1]:
			_add_wall(Vector3.ZERO, heading + side * (PI - corner) / 2, size)
		_add_wall(start + out * size * 2, heading + PI + _random.randf_range(-0.5, 0.5), size)
		var body := character(_any_shape(size, size * _random.randf_range(1, 3)), start)
		body.rotation.y = _random.randf() * TAU
		var rise := _random.randf_range(0, 12)
		body.velocity.y = rise
		var steer := Vector3.ZERO
		var height := 0.0
		var lag := 0.0
		var deepest := 0.0
		for i in 150:
			if i % 30 == 0:
				steer = -out.rotated(Vector3.UP, _random.randf_range(-1.5, 1.5)) * _random.randf_range(1, 12) * size
			rise -= G * DT
			height += rise * DT
			stride(body, steer)
			lag = peak(lag, absf(position_of(body).y - height))
			deepest = peak(deepest, _depth(body))
		at_most("seed %d: off its free fall" % number, lag, 0.05)
		at_most("seed %d: depth" % number, deepest, 0.0045)
		clear()


## On a grid, a gap is often exactly as wide as the character.
func check_drops_through_a_gap_that_it_fits() -> void:
	for number in SEEDS:
		_random.seed = number
		var width := _random.randi_range(2, 32) / 16.0
		var gap := width + (0.0 if number % 3 else _random.randf_range(0, 0.01))
		var at := xy(_random.randi_range(-20, 20), _random.randi_range(-20, 20))
		var turn := Basis(Vector3.UP, 0.0 if flat or number % 2 else _random.randf() * TAU)
		var turned := {} if flat else {"basis": turn}
		for side: int in [-1, 1]:
			for row in 3:
				fixed(box(1, 1, 4), at + turn * xy(side * (gap + 1) / 2, -row - 0.5), turned)
		var height := width * _random.randf_range(1, 2)
		var body := character(_any_shape(width, height), at + xy(0, height / 2 + _random.randf()), turned)
		strides(body, Vector3.ZERO, 90)
		near("seed %d: fall" % number, -from_engine(body.velocity).y, 1.5 * G, 0.01)
		at_most("seed %d: height" % number, position_of(body).y - at.y, -5)
		clear()


## The default capsule is 1 m wide, and so is many a door.
func check_walks_through_a_door_that_it_fits_3d() -> void:
	ground()
	for side: int in [-1, 1]:
		fixed(box(1, 4, 4), Vector3(2, 2, side * 2.4))
	var shapes := character_shapes()
	for kind in shapes:
		for speed: float in [0.5, 1.7, 5.0]:
			var body := character(shapes[kind], xy(0, half_height(kind) + 0.001))
			strides(body, xy(speed, 0), roundi(4 / speed / DT))
			near("%s at %s m/s" % [kind, speed], position_of(body).x, 4, 0.05)
			body.free()


## Wherever a walk among leaning blocks ends, the character is held up by something and can leave.
func check_never_sticks_among_leaning_blocks() -> void:
	for number in SEEDS:
		_random.seed = number
		var size := _random.randf_range(0.2, 2)
		fixed(box(400, 2), xy(0, -1))
		for i in 8:
			var out := xy(1 if i % 2 else -1, 0) if flat else Vector3.RIGHT.rotated(Vector3.UP, i * TAU / 8)
			var block := fixed(box(size, size * 12, size * 4), out * size * _random.randf_range(4, 6))
			var lean := _random.randf_range(-0.3, 0.3)
			block.rotation = lean if flat else Vector3(0, _random.randf() * TAU, lean)
		var body := character(_any_shape(size, size * _random.randf_range(1, 2)), xy(0, size * 1.1))
		var deepest := 0.0
		var hanging := 0
		for leg in 6:
			var steer := xy(_random.randf_range(-9, 9), 0) * size
			steer = steer if flat else steer.rotated(Vector3.UP, _random.randf() * TAU)
			if body.is_on_floor():
				body.velocity.y = to_engine(xy(0, _random.randf_range(0, 6))).y
			for i in 90:
				var before := position_of(body)
				stride(body, steer)
				deepest = peak(deepest, _depth(body))
				var is_still := from_engine(body.velocity).y < -2 and position_of(body).y > before.y - 1e-4
				hanging += int(is_still and test_motion(body, xy(0, -0.02)) == null)
		at_most("seed %d: depth" % number, deepest, 0.0045)
		at_most("seed %d: moves hanging in the air" % number, hanging, 2)
		clear()
