extends "res://api/motion/walker.gd"
## CharacterBody at rest, against walls, on platforms and on separation rays.


func _places() -> Array[Vector3]:
	return [Vector3.ZERO, Vector3(10000, 0, 0), Vector3(-7000, 9000, 0 if flat else 10000)]


func check_still_at_rest() -> void:
	var shapes := character_shapes()
	for origin in _places():
		for degrees: int in [0, 7, 30, 44]:
			var angle := deg_to_rad(degrees)
			fixed(box(100, 2), origin + on_slope(angle, 0, -1), {"angle": angle})
			for kind in shapes:
				var label := "%s on %d degrees at %s" % [kind, degrees, origin]
				var body := character(shapes[kind], origin + xy(0, 1.7))
				strides(body, Vector3.ZERO, 60)
				same(label + ": strays", straying(body, Vector3.ZERO), 0.0)
				same(label + ": moves off the floor", strides(body, Vector3.ZERO, 20), 0)
				body.free()
			clear()


func check_still_against_a_wall() -> void:
	var shapes := character_shapes()
	for origin in _places():
		for degrees: int in [90, 65, 110]:
			var angle := deg_to_rad(degrees)
			fixed(box(100, 2), origin + xy(0, -1))
			fixed(box(20, 2), origin + on_slope(angle, 0, -1), {"angle": angle})
			for kind in shapes:
				var label := "%s against %d degrees at %s" % [kind, degrees, origin]
				var body := character(shapes[kind], origin + xy(-2, half_height(kind) + 0.01))
				strides(body, xy(4, 0), 60)
				at_most(label + ": strays", straying(body, xy(4, 0)), 0.0001)
				same(label + ": on the wall and the floor", body.is_on_wall() and body.is_on_floor(), true)
				body.free()
			clear()


func check_a_jump_against_a_wall_leaves_the_floor() -> void:
	ground()
	fixed(box(1, 10, 10), xy(0.9, 0))
	var shapes := character_shapes()
	for kind in shapes:
		var body := character(shapes[kind], xy(-0.2, half_height(kind) + 0.01))
		strides(body, xy(4, 0), 20)
		body.velocity = to_engine(xy(0, 5))
		same(kind + ": moves in the air", strides(body, xy(4, 0), 30), 30)
		near(kind + ": rise", position_of(body).y - half_height(kind), 2.5 - G * DT * DT * 465, 0.005)
		body.free()


## The part of the speed that lies along a wall is kept on every move.
func check_slides_along_a_turned_wall_3d() -> void:
	var shapes := character_shapes()
	for origin in _places():
		for degrees: int in [0, 13, 37, 101]:
			var turn := Basis(Vector3.UP, deg_to_rad(degrees))
			fixed(box(100, 2), origin + xy(0, -1))
			for i in 12:
				fixed(box(1, 4, 1), origin + turn * Vector3(i - 1, 0, 1.2), {"basis": turn})
			for kind in shapes:
				var body := character(shapes[kind], origin + xy(0, half_height(kind) + 0.01))
				var speed := turn * Vector3(3, 0, 3)
				strides(body, speed, 30)
				var slowest := INF
				for i in 120:
					stride(body, speed)
					slowest = minf(slowest, body.get_real_velocity().dot(turn.x))
				at_least("%s at %d degrees and %s" % [kind, degrees, origin], slowest, 2.9)
				body.free()
			clear()


## Grounded in 3D, and from above in 2D.
func check_slides_round_a_pillar() -> void:
	if flat:
		fixed(ball(1), Vector3.ZERO)
	else:
		ground()
		fixed(cylinder(1, 6), Vector3.ZERO)
	var shapes := character_shapes()
	for kind: String in ["ball"] if flat else ["ball", "capsule", "cylinder"]:
		var body := character(shapes[kind], xy(-3, 0.5) if flat else Vector3(-3, half_height(kind), 0.5))
		body.motion_mode = int(flat)
		var nearest := INF
		var slowest := INF
		for i in 120:
			body.velocity = to_engine(xy(4, 0 if flat else -G * DT))
			body.move_and_slide()
			nearest = minf(nearest, (position_of(body) * Vector3(1, int(flat), 1)).length())
			slowest = minf(slowest, from_engine(body.get_real_velocity()).length())
		near(kind + ": nearest", nearest, 1.4, 0.002)
		at_least(kind + ": least speed", slowest, 0.9 * 4 * 0.5 / 1.4)
		at_least(kind + ": got past", position_of(body).x, 2)
		body.free()


func check_rests_in_a_steep_valley() -> void:
	for side: int in [-1, 1]:
		fixed(box(20, 2), on_slope(side * PI / 3, 0, -1), {"angle": side * PI / 3})
	var body := character(capsule(0.4, 1.8), xy(0.3, 3))
	strides(body, Vector3.ZERO, 120)
	near_vector("wedged at", position_of(body), xy(0, 1.3), 0.005)
	at_most("strays", straying(body, Vector3.ZERO), 0.001)


func check_a_fast_character_stops_at_a_thin_wall() -> void:
	fixed(box(0.02, 100, 100), xy(50, 0))
	var shapes := character_shapes()
	for kind in shapes:
		var body := character(shapes[kind], Vector3.ZERO)
		strides(body, xy(2000, 0), 5)
		near(kind, position_of(body).x, 49.59, 0.002)
		body.free()


func check_rides_a_fast_lift() -> void:
	for one_way: bool in [false, true] if flat else [false]:
		var lift := animatable(box(4, 0.2), xy(0, -0.1))
		if one_way:
			lift.get_child(0).one_way_collision = true
		var body := character(box(0.8, 1.8), xy(0, 0.91))
		await ticks(2)
		strides(body, Vector3.ZERO, 10)
		var airborne := 0
		var gap := 0.0
		for tick in 180:
			lift.position = to_engine(xy(0, 2.9 - 3 * cos(tick * DT * PI)))
			stride(body, Vector3.ZERO)
			airborne += int(not body.is_on_floor())
			gap = peak(gap, absf(position_of(body).y - position_of(lift).y - 1))
			await ticks(1)
		same("moves off the floor", airborne, 0)
		at_most("gap", gap, 0.003)
		clear()


func check_rides_a_turntable_3d() -> void:
	var table := animatable(cylinder(4, 0.5), xy(0, -0.25))
	var body := character(capsule(0.4, 1.8), xy(2, 0.91))
	await ticks(2)
	strides(body, Vector3.ZERO, 10)
	var airborne := 0
	for tick in 122:
		table.rotation.y = mini(tick, 120) * DT * PI / 4
		airborne += strides(body, Vector3.ZERO, 1)
		if tick == 60:
			near_vector("spin", body.get_platform_angular_velocity(), Vector3.UP * PI / 4, 0.01)
		await ticks(1)
	near_vector("carried to", position_of(body), Vector3(0, 0.9, -2), 0.04)
	same("moves off the floor", airborne, 0)


func check_rides_a_seesaw() -> void:
	var plank := animatable(box(8, 0.2), Vector3.ZERO)
	var body := character(ball(0.4), xy(2, 0.51))
	await ticks(2)
	strides(body, Vector3.ZERO, 10)
	var airborne := 0
	for tick in 180:
		plank.transform = pose(Vector3.ZERO, 0.4 * sin(tick * DT * PI / 1.5))
		airborne += strides(body, Vector3.ZERO, 1)
		await ticks(1)
	near_vector("back at", position_of(body), on_slope(angle_of(plank), 2, 0.5), 0.05)
	same("moves off the floor", airborne, 0)


func check_rides_a_conveyor() -> void:
	ground({"constant_linear_velocity": to_engine(xy(2, 0))})
	var body := character(box(0.8, 1.8), xy(0, 0.901))
	strides(body, Vector3.ZERO, 61)
	near_vector("carried to", position_of(body), xy(2, 0.9), 0.04)


func check_is_pushed_by_a_moving_wall() -> void:
	ground()
	var wall := animatable(box(1, 4, 4), xy(-1, 2))
	var body := character(capsule(0.4, 1.8), xy(0, 0.91))
	await ticks(2)
	for tick in 70:
		wall.position = to_engine(xy(-1 + mini(tick, 60) * 0.05, 2))
		await walk(body, Vector3.ZERO)
	near_vector("pushed to", position_of(body), xy(2.9, 0.9), 0.02)


func check_two_characters_settle_face_to_face() -> void:
	ground()
	var left := character(capsule(0.4, 1.8), xy(-1.025, 0.91))
	var right := character(capsule(0.4, 1.8), xy(1.025, 0.91))
	await ticks(2)
	var trembling := 0.0
	for tick in 120:
		stride(left, xy(4, 0))
		stride(right, xy(-4, 0))
		if tick > 60:
			trembling = peak(trembling, from_engine(left.get_position_delta()).length())
		await ticks(1)
	at_most("trembling", trembling, 0.002)
	near("apart", position_of(right).x - position_of(left).x, 0.8, 0.025)


func _on_a_leg(at: Vector3, slides: bool) -> Node:
	var body := character(ball(0.3), at)
	var leg: Resource = make("SeparationRayShape")
	leg.length = unit
	leg.slide_on_slope = slides
	var holder := attach(body, leg)
	if not flat:
		holder.rotation.x = PI / 2
	return body


func check_a_separation_ray_climbs_stairs() -> void:
	ground()
	for i in 5:
		fixed(box(20, 0.2, 4), xy(11 + i * 0.5, 0.1 + i * 0.2))
	var body := _on_a_leg(xy(0, 1.1), false)
	body.floor_snap_length = 0.3 * unit
	strides(body, Vector3.ZERO, 30)
	at_most("strays at rest", straying(body, Vector3.ZERO), 0.0001)
	same("moves off the floor going up", strides(body, xy(2, 0), 120), 0)
	near_vector("at the top", position_of(body), xy(4, 2), 0.02)
	same("moves off the floor going down", strides(body, xy(-2, 0), 120), 0)
	near_vector("at the bottom", position_of(body), xy(0, 1), 0.02)


func check_a_separation_ray_on_a_slope() -> void:
	ground({"angle": PI / 6})
	for slides: bool in [false, true]:
		var body := _on_a_leg(xy(0, 1.1), slides)
		strides(body, Vector3.ZERO, 60)
		near_vector("stands at", position_of(body), xy(0, 1), 0.01)
		var normal := on_slope(PI / 6 if slides else 0.0, 0, 1)
		near_vector("normal", direction(body.get_floor_normal()), normal, 0.001)
		body.free()


func check_a_wide_safe_margin() -> void:
	ground()
	fixed(box(1, 4, 4), xy(5.5, 0))
	var body := character(capsule(0.4, 1.8), xy(0, 1.2), {"safe_margin": 0.05 * unit})
	strides(body, Vector3.ZERO, 30)
	same("moves off the floor", strides(body, xy(4, 0), 120), 0)
	between("gap to the floor", position_of(body).y - 0.9, 0, 0.05)
	between("gap to the wall", 4.6 - position_of(body).x, 0, 0.05)
	at_most("strays", straying(body, xy(4, 0)), 0.001)


func check_stands_on_a_rigid_crate() -> void:
	ground()
	var crate := rigid(box(1, 1), xy(0, 0.5))
	var body := character(capsule(0.4, 1.8), xy(0.1, 2.5))
	for tick in 120:
		await walk(body, Vector3.ZERO)
	near_vector("the crate", position_of(crate), xy(0, 0.5), 0.02)
	near_vector("the character", position_of(body), xy(0.1, 1.9), 0.02)
	same("on the floor", body.is_on_floor(), true)


func check_a_slab_ten_kilometres_long() -> void:
	var angle := deg_to_rad(20)
	fixed(box(10000, 2), on_slope(angle, 4900, -1), {"angle": angle})
	var shapes := character_shapes()
	for kind in shapes:
		var body := character(shapes[kind], xy(0, 1.5))
		strides(body, Vector3.ZERO, 60)
		at_most(kind + ": strays", straying(body, Vector3.ZERO), 0.002)
		for speed: float in [4.0, -4.0]:
			var start := position_of(body)
			same(kind + ": moves off the floor", strides(body, xy(speed, 0), 120), 0)
			at_least(kind + ": distance", position_of(body).distance_to(start), 7.3)
		body.free()


## Many controllers add gravity only in the air.
func check_finds_its_floor_without_gravity() -> void:
	ground()
	var shapes := character_shapes()
	for kind in shapes:
		var body := character(shapes[kind], xy(0, half_height(kind)))
		var airborne := 0
		for i in 60:
			body.velocity = to_engine(xy(4 * int(i > 20), 0))
			body.move_and_slide()
			airborne += int(not body.is_on_floor())
		same(kind + ": moves off the floor", airborne, 0)
		body.free()
