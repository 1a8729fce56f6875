extends "res://lib/check.gd"
## Scenes with characters, after public bug reports against physics engines.


## 5 m/s at 45 degrees into a wall leaves 3.54 m/s along it in every tick.
func check_slide_along_wall_on_floor_3d() -> void:
	ground()
	fixed(box(60, 3, 1), Vector3(0, 1.5, -1))
	var body := character(capsule(0.5, 2), Vector3(-10, 1.01, 0.1))
	var slowest := INF
	for i in 300:
		var before := position_of(body).x
		await walk(body, Vector3(3.536, 0, -3.536))
		if i > 10:
			slowest = minf(slowest, (position_of(body).x - before) / DT)
	within("slowest tick", slowest, 3.536, 0.01)


## A character wedged between two upright walls stands still, on the floor.
func check_wedged_character_3d() -> void:
	ground()
	for side: int in [-1, 1]:
		var turn := Basis(Vector3.UP, side * 0.1)
		fixed(box(8, 12, 1), Vector3(0, 0, side * 0.475) + turn * Vector3(-4, 0, side * 0.5), {"basis": turn})
	for shape: Resource in [capsule(0.5, 2), cylinder(0.5, 2), box(1, 2)]:
		var body := character(shape, Vector3(-4, 1.01, 0.1))
		for i in 90:
			await walk(body, xy(5, 0))
		var shake := 0.0
		var airborne := 0
		for i in 60:
			var before := position_of(body)
			await walk(body, xy(5, 0))
			shake = peak(shake, position_of(body).distance_to(before))
			airborne += int(not body.is_on_floor())
		at_most(shape.get_class() + " move in a tick", shake, 0.001)
		same(shape.get_class() + " ticks off the floor", airborne, 0)
		body.free()


## A box whose side is level with a block's side has nothing under it.
func check_corner_to_corner_fall_2d() -> void:
	fixed(box(0.25, 0.25), xy(0.25, -0.25))
	for start: float in [0.0, 0.5]:
		var body := character(box(0.25, 0.25), xy(0, start))
		for i in 45:
			await walk(body, Vector3.ZERO)
		at_most("height, from %s" % start, position_of(body).y, -1.5)
		body.free()


## A box fits a shaft of its own width.
func check_exact_fit_shaft_2d() -> void:
	for side: int in [-1, 1]:
		fixed(box(1, 4, 1), xy(0.625 * side, -2))
	var body := character(box(0.25, 0.25), xy(0, 0.5))
	for i in 45:
		await walk(body, Vector3.ZERO)
	at_most("character's height", position_of(body).y, -1.5)
	body.free()
	var crate := rigid(box(0.25, 0.25), xy(0, 0.5), {"lock_rotation": true, "friction": 0.0})
	await ticks(45)
	at_most("rigid body's height", position_of(crate).y, -1.5)


## Every piece is under 45 degrees, so all of it is floor.
func check_character_climbs_gentle_curve() -> void:
	var line: Array[Vector3] = [xy(-2, 0), Vector3.ZERO]
	for i in 21:
		line.append(line[-1] + on_slope(deg_to_rad(2 * i), 0.3, 0))
	for solid: bool in [false, true]:
		var hill := fixed(null if solid else strip(line), Vector3.ZERO)
		for i in line.size() - 1 if solid else 0:
			attach(hill, prism([line[i], line[i + 1], xy(line[i + 1].x, -1), xy(line[i].x, -1)]))
		var body := character(capsule(0.1, 0.4), xy(-1, 0.201))
		var slowest := INF
		var airborne := 0
		for i in 200:
			var before := position_of(body)
			await walk(body, xy(3, 0))
			if i > 5 and before.x < line[-2].x:
				slowest = minf(slowest, position_of(body).distance_to(before) / DT)
				airborne += int(not body.is_on_floor())
		at_least("slowest tick, solid %s" % solid, slowest, 2)
		same("ticks off the floor, solid %s" % solid, airborne, 0)
		body.free()
		hill.free()


## A rider keeps its place on a platform.
func check_rider_keeps_offset() -> void:
	var platform := animatable(box(4, 0.5), xy(0, -0.25))
	var body := character(capsule(0.4, 1.8), xy(0, 0.91))
	for i in 20:
		await walk(body, Vector3.ZERO)
	var x := 0.0
	var worst := 0.0
	for i in 120:
		x += DT * (10 if i % 60 < 30 else -10)
		platform.position = to_engine(xy(x, -0.25))
		body.velocity = to_engine(xy(0, -G * DT))
		body.move_and_slide()
		await get_tree().process_frame
		worst = peak(worst, absf(position_of(body).x - position_of(platform).x))
		await ticks(1)
	at_most("offset as drawn", worst, 0.001)


## A rising one-way platform carries what stands on it.
func check_rising_one_way_platform_2d() -> void:
	var platform := animatable(box(2, 0.08), xy(0, -0.04))
	platform.get_child(0).one_way_collision = true
	var body := character(box(0.16, 0.16), xy(-0.5, 0.09))
	var crate := rigid(box(0.16, 0.16), xy(0.5, 0.1))
	for i in 60:
		await walk(body, Vector3.ZERO)
	for i in 600:
		platform.position = to_engine(xy(0, 3 * DT * (i + 1) - 0.04))
		await walk(body, Vector3.ZERO)
	near("character", position_of(body).y, 30.08, 0.06)
	near("crate", position_of(crate).y, 30.08, 0.02)


## A character is stopped by a crate, and does not press it into the floor.
func check_character_lands_on_crate() -> void:
	ground()
	var crate := rigid(box(1, 1), xy(0, 0.5))
	var body := character(capsule(0.4, 1.8), xy(0.1, 3))
	var deepest := 0.0
	for i in 180:
		body.velocity = to_engine(xy(0, -5))
		body.move_and_slide()
		await ticks(1)
		deepest = peak(deepest, position_of(crate).distance_to(xy(0, 0.5)))
	at_most("crate moves", deepest, 0.01)
	near("character stands at", position_of(body).y, 1.9, 0.01)
