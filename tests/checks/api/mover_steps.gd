extends "res://api/motion/mover.gd"
## What a mover climbs, and what it does not. Among scenery, a whole walk takes one tick.


func engines() -> Array[String]:
	return ALL_ENGINES


func check_it_climbs_the_step_height_and_no_more() -> void:
	ground()
	for rate: int in [30, 240]:
		await set_rate(rate)
		for height: float in [0.03, 0.18, STEP, STEP + 0.02]:
			var block := ledge(xy(0.401, height))
			await ticks(2)
			for kind in character_shapes():
				for speed: float in [0.3, 4.0, 15.0]:
					var body := walker(kind, Vector3.ZERO)
					land(body)
					var count := ceili(1.0 / speed / dt)
					var airborne := _walk(body, xy(speed, 0), count)
					var label := "%s, %s m at %s m/s and %d Hz" % [kind, height, speed, rate]
					near(label, feet_of(body).y, height if height <= STEP else 0.0, 0.006)
					same(label + ": ticks in the air", airborne, 0)
					if height <= STEP and on_impetus:
						within(label + ": distance", feet_of(body).x, count * speed * dt, 0.01)
					body.free()
			block.free()


func check_a_pixel_sized_character_climbs_by_default_2d() -> void:
	ground()
	for pixels: int in [1, 4, 8, 10]:
		var block := ledge(xy(0.3, pixels / 100.0))
		await ticks(2)
		for shape: Resource in [box(0.12, 0.24), capsule(0.06, 0.24)]:
			for speed: float in [0.3, 3.0]:
				var body := spawn(make("CharacterBody"), shape, xy(0, 0.121))
				var mover: Node = make("ImpetusMover")
				mover.name = "Mover"
				body.add_child(mover)
				body.scale.x = -1
				land(body)
				var label := "%s, %d px at %s" % [shape.get_class(), pixels, speed]
				var airborne := _walk(body, xy(speed, 0), roundi(0.6 / speed / dt))
				near(label, position_of(body).y - 0.12, pixels / 100.0 * int(pixels <= 8), 0.003)
				same(label + ": ticks in the air", airborne + _walk(body, xy(-speed, 0), roundi(0.6 / speed / dt)), 0)
				body.free()
		block.free()


func check_a_step_counts_from_the_head_of_a_ramp() -> void:
	ground()
	fixed(prism([xy(1, 0), xy(3, 1), xy(3, 0)], 9), Vector3.ZERO)
	for height: float in [0.38, 0.45]:
		var block := ledge(xy(3, 1 + height))
		await ticks(2)
		for kind in character_shapes():
			var body := walker(kind, Vector3.ZERO)
			land(body)
			_walk(body, xy(2, 0), 150)
			same("%s is up %s m" % [kind, height], feet_of(body).x > 3.3, height < STEP)
			body.free()
		block.free()


func check_a_drop_of_more_than_a_step_is_a_fall() -> void:
	ground()
	for height: float in [STEP, 0.6]:
		var block := ledge(xy(-19, height))
		await ticks(2)
		for kind in character_shapes():
			var body := walker(kind, xy(0, height))
			land(body)
			same("%s falls %s m" % [kind, height], _walk(body, xy(3, 0), 60) > 0, height > STEP)
			near(kind + ": height", feet_of(body).y, 0, 0.005)
			body.free()
		block.free()


func check_it_reads_as_after_a_walk_on_the_flat() -> void:
	ground()
	ledge(xy(1, 0.3))
	await ticks(2)
	for kind in character_shapes():
		var body := walker(kind, Vector3.ZERO)
		land(body)
		var walls := 0
		var worst := 0.0
		for tick in 60:
			go(body, xy(2, 0), true)
			walls += int(body.is_on_wall())
			worst = peak(worst, (from_engine(body.velocity) - xy(2, 0)).length())
			worst = peak(worst, absf(from_engine(body.get_real_velocity()).x - 2))
			if on_impetus:
				worst = peak(worst, body.get_floor_angle(body.up_direction) - body.floor_max_angle)
		same(kind + ": ticks on a wall", walls, 0)
		at_most(kind + ": error of the velocities", worst, 0.01 if on_impetus else 0.1)
		_walk(body, xy(-2, 0), 60)
		same(kind + ": steps", steps.map(snappedf.bind(0.01)), [snappedf(0.3, 0.01), snappedf(-0.3, 0.01)])
		body.free()


func check_it_may_stop_on_an_edge() -> void:
	ground()
	ledge(xy(0.401, 0.35))
	await ticks(2)
	var body := walker("capsule", Vector3.ZERO)
	land(body)
	_walk(body, xy(1, 0), 3)
	var place := position_of(body)
	same("ticks in the air", _walk(body, Vector3.ZERO, 60), 0)
	near_vector("place", position_of(body), place, 0.003)
	at_least("height", feet_of(body).y, 0.1)


func check_the_offset_hides_a_step_and_fades() -> void:
	ground()
	ledge(xy(0.5, 0.3))
	await ticks(2)
	var body := walker("box", Vector3.ZERO)
	var mover := body.get_node("Mover")
	land(body)
	var eye := 0.0
	var jolt := 0.0
	for tick in 12:
		go(body, xy(3, 0))
		var now: float = feet_of(body).y + mover.get_step_offset() / unit
		jolt = peak(jolt, absf(now - eye))
		eye = now
	near("the eye's greatest move", jolt, 0.3 * DT / 0.1, 0.005)
	near("offset afterwards", mover.get_step_offset(), 0, 1e-4)


func check_it_climbs_no_steep_slope() -> void:
	ground()
	for degrees: int in [47, 60, 85]:
		var slope := fixed(prism([xy(1, 0), xy(1 + 3 / tan(deg_to_rad(degrees)), 3), xy(6, 3), xy(6, 0)], 9), xy(0, 0))
		await ticks(2)
		for kind in character_shapes():
			for speed: float in [0.5, 15.0]:
				var body := walker(kind, Vector3.ZERO)
				land(body)
				_walk(body, xy(speed, 0), 150)
				at_most("%s on %d degrees at %s m/s" % [kind, degrees, speed], feet_of(body).y, 0.02)
				body.free()
		slope.free()


func check_it_climbs_no_wall_by_its_flaws() -> void:
	ground()
	for course in 6:
		ledge(xy(1 + 0.02 * course, 0.3 * (course + 1)))
	await ticks(2)
	for kind in character_shapes():
		var body := walker(kind, Vector3.ZERO)
		land(body)
		_walk(body, xy(3, 0), 90)
		at_most(kind, feet_of(body).y, 0.01)
		body.free()


func check_a_step_needs_headroom() -> void:
	ground()
	ledge(xy(1, 0.2))
	for from: float in [-5.0, 1.0]:
		for room: float in [1.75, 1.83]:
			var ceiling := fixed(box(20, 1, 9), xy(from + 10, 0.2 + room + 0.5))
			await ticks(2)
			for kind: String in ["box", "capsule"]:
				var body := walker(kind, Vector3.ZERO)
				land(body)
				_walk(body, xy(2, 0), 60)
				near("%s in %s m from %s" % [kind, room, from], feet_of(body).y, 0.2 * int(room > 1.8), 0.01)
				body.free()
			ceiling.free()


func check_it_climbs_nothing_in_the_air() -> void:
	ledge(xy(0.401, 0.3))
	await ticks(2)
	var body := walker("box", Vector3.ZERO)
	_walk(body, xy(3, 0), 30)
	at_most("height", feet_of(body).y, -1)


func check_no_step_height_is_no_climbing() -> void:
	ground()
	ledge(xy(1, 0.05))
	await ticks(2)
	var body := walker("box", Vector3.ZERO, {"step_height": 0.0})
	land(body)
	_walk(body, xy(3, 0), 30)
	near_vector("place", feet_of(body), xy(0.6, 0), 0.03)


func check_stairs_along_a_wall_3d() -> void:
	ground()
	for step in 8:
		ledge(xy(1 + 0.3 * step, 0.18 * (step + 1)))
	fixed(box(40, 9, 1), Vector3(0, 0, 0.901))
	await ticks(2)
	for kind in character_shapes():
		for speed: float in [0.4, 5.0]:
			var body := walker(kind, xy(0.59, 0))
			land(body)
			var count := roundi(3.6 / speed / dt)
			same(kind + ": ticks in the air", _walk(body, Vector3(speed, 0, speed), count), 0)
			near("%s at %s m/s: height" % [kind, speed], feet_of(body).y, 8 * 0.18, 0.006)
			at_most(kind + ": distance", feet_of(body).x, 0.6 + 3.6 * 1.01)
			same(kind + " is on the wall", body.is_on_wall(), true)
			body.free()


func check_stairs_on_a_moving_platform() -> void:
	var ship := animatable(box(30, 1), xy(0, -0.5))
	for step in 5:
		attach(ship, box(10, 0.2, 4), xy(6 + 0.4 * step, 0.6 + 0.2 * step))
	var body := walker("capsule", Vector3.ZERO)
	var airborne := 0
	for tick in 140:
		ship.position = to_engine(xy(2, 0.5) * DT * maxi(tick - 10, 0) + xy(0, -0.5))
		go(body, xy(2 * int(tick >= 20), 0))
		airborne += int(tick > 10 and not body.is_on_floor())
		var aboard := feet_of(body) - position_of(ship)
		if tick == 139:
			near_vector("place aboard", aboard, xy(4, 1.5), 0.05 if on_impetus else 0.2)
		await ticks(1)
	same("ticks in the air", airborne, 0)


## Hills, ramps, walls, a cliff and jumps, but no step.
func check_it_moves_as_move_and_slide_elsewhere() -> void:
	var line: Array[Vector3] = []
	for i in 60:
		line.append(xy(0.5 * i - 2, 0.6 * sin(0.4 * i) - 0.6))
	fixed(strip(line), Vector3.ZERO)
	fixed(box(20, 1, 9), xy(35, -4))
	fixed(prism([xy(30, 0), xy(34, 2), xy(34, 0)], 9), xy(0, -3.5))
	fixed(box(1, 9, 9), xy(38, 0))
	await ticks(2)
	for kind in character_shapes():
		for steady_gravity: bool in [false, true]:
			var pair := [walker(kind, xy(0, 0.3)), walker(kind, xy(0, 0.3))]
			pair[1].get_node("Mover").free()
			var apart := 0.0
			for body: Node in pair:
				body.collision_layer = 0
			for tick in 700:
				for body: Node in pair:
					if tick % 200 == 150 and body.is_on_floor():
						body.velocity = to_engine(xy(0, 4))
					go(body, xy(5, 0), steady_gravity)
				apart = peak(apart, position_of(pair[0]).distance_to(position_of(pair[1])))
			at_most("%s, steady gravity %s" % [kind, steady_gravity], apart, 0.0 if on_impetus else 0.1)
			pair.map(func(body: Node) -> void: body.free())


func check_bad_input_is_refused() -> void:
	var mover := walker("box", Vector3.ZERO).get_node("Mover")
	for property: String in ["step_height", "mass", "max_push_force"]:
		var value: float = mover.get(property)
		await expect_error(property, func() -> void: mover.set(property, -1.0))
		await expect_error(property, func() -> void: mover.set(property, NAN))
		same(property, mover.get(property), value)
	var stray: Node = make("ImpetusMover")
	same("defaults", [stray.mass, stray.max_push_force, stray.pushable], [70.0, 500.0 * unit, true])
	near("step height", stray.step_height, 8.0 if flat else 0.4, 1e-6)
	await expect_error("CharacterBody", add_child.bind(stray))
	await expect_error("CharacterBody", stray.move)


## Returns the number of moves that ended off the floor.
func _walk(body: Node, speed: Vector3, count: int) -> int:
	var airborne := 0
	for i in count:
		go(body, speed)
		airborne += int(not body.is_on_floor())
	return airborne
