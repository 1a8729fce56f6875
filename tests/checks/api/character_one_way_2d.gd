extends "res://api/motion/walker.gd"
## Characters and one-way shapes.


func _platform(shape: Resource, at: Vector3, angle := 0.0) -> Node:
	var body := fixed(shape, at, {"angle": angle})
	body.get_child(0).one_way_collision = true
	return body


func _tiles() -> void:
	for i in 40:
		_platform(box(0.32, 0.32), xy((i - 20) * 0.32, -0.16))


func check_solid_from_one_side_at_any_angle() -> void:
	var shapes := character_shapes()
	for degrees in range(0, 360, 15):
		var angle := deg_to_rad(degrees)
		var normal := on_slope(angle, 0, 1)
		for platform: Resource in [box(6, 0.2), strip([xy(-3, 0.1), xy(0.1, 0.1), xy(3, 0.1)])]:
			_platform(platform, normal * -0.1, angle)
			for kind in shapes:
				var label := "%s at %d degrees" % [kind, degrees]
				var body := character(shapes[kind], normal * -2)
				var hits := 0
				for i in 80:
					hits += int(body.move_and_collide(to_engine(normal * 0.05)) != null)
				same(label + ": hits from behind", hits, 0)
				body.move_and_collide(to_engine(normal * -5))
				near_vector(label + ": stopped at", position_of(body), normal * reach_of(kind, normal), 0.002)
				body.position = to_engine(on_slope(angle, -5, -0.05))
				same(label + ": from the side", body.move_and_collide(to_engine(on_slope(angle, 1, 0))) == null, true)
				body.free()
			clear()


func check_a_box_walks_in_from_the_side() -> void:
	fixed(box(20, 1), xy(0, -0.7))
	_tiles()
	var body := character(box(0.8, 1.8), xy(-8, 0.71))
	strides(body, xy(4, 0), 120)
	near_vector("at", position_of(body), xy(0, 0.7), 0.002)


func check_walks_over_tiles() -> void:
	_tiles()
	var shapes := character_shapes()
	for kind in shapes:
		var body := character(shapes[kind], xy(-5, half_height(kind)))
		same(kind + ": moves off the floor", strides(body, xy(4, 0), 120), 0)
		near_vector(kind, position_of(body), xy(3, half_height(kind)), 0.002)
		body.free()


## The usual way to drop is to move down by one pixel, the default one-way margin.
func check_drops_through_tiles_without_catching() -> void:
	_tiles()
	var shapes := character_shapes()
	for kind in shapes:
		for speed: float in [0.0, 1.0, -3.0]:
			var body := character(shapes[kind], xy(0.05, half_height(kind) + 0.1))
			strides(body, Vector3.ZERO, 30)
			body.position.y += 1
			same("%s at %s m/s: moves in the air" % [kind, speed], strides(body, xy(speed, 0), 60), 60)
			near("%s at %s m/s: across" % [kind, speed], position_of(body).x, 0.05 + speed, 0.002)
			body.free()


func check_a_jump_through_tiles_is_not_disturbed() -> void:
	_tiles()
	var shapes := character_shapes()
	for kind in shapes:
		for rise: float in [1.9, 2.5]:
			var label := "%s rising %s m" % [kind, rise]
			var body := character(shapes[kind], xy(0, half_height(kind) - 2.2))
			body.velocity = to_engine(xy(0, sqrt(2 * G * rise)))
			same(label + ": moves in the air", strides(body, xy(1, 0), 40), 40)
			strides(body, xy(1, 0), 50)
			same(label + ": landed", body.is_on_floor(), rise > 2.2)
			near(label + ": across", position_of(body).x, 1.5, 0.002)
			body.free()


func check_the_margin_sets_how_deep_a_character_is_lifted_from() -> void:
	var platform := _platform(box(4, 0.5), xy(0, -0.25))
	for margin: float in [1.0, 8.0]:
		platform.get_child(0).one_way_collision_margin = margin
		var body := character(box(0.8, 1.8), xy(0, 0.85))
		strides(body, Vector3.ZERO, 30)
		same("lifted 5 px with a margin of %s" % margin, body.is_on_floor(), margin > 5)
		body.free()


func check_a_rising_platform_picks_up_a_falling_character() -> void:
	var lift := animatable(box(4, 0.1), xy(0, -3))
	lift.get_child(0).one_way_collision = true
	var body := character(box(0.8, 1.8), xy(0, 1))
	await ticks(2)
	for tick in 60:
		lift.position = to_engine(xy(0, -3 + tick * 0.1))
		await walk(body, Vector3.ZERO)
	stride(body, Vector3.ZERO)
	near("above the platform", position_of(body).y - position_of(lift).y, 0.95, 0.002)


func check_walks_up_a_one_way_slope() -> void:
	ground()
	_platform(box(10, 0.1), on_slope(PI / 6, 4, -0.05), PI / 6)
	var body := character(capsule(0.4, 1.8), xy(-2, 0.91))
	strides(body, Vector3.ZERO, 5)
	same("moves off the floor", strides(body, xy(3, 0), 120), 0)
	near("height above the slope", position_of(body).dot(on_slope(PI / 6, 0, 1)), 0.4 + 0.5 * cos(PI / 6), 0.002)
	at_least("climbed", position_of(body).y, 2)


func check_a_mirrored_platform_faces_the_other_way() -> void:
	_platform(box(4, 0.2), Vector3.ZERO).scale.y = -1
	await ticks(1)
	var body := character(ball(0.4), xy(0, 2))
	same("from above", body.move_and_collide(to_engine(xy(0, -4))) == null, true)
	body.move_and_collide(to_engine(xy(0, 4)))
	near("from below", position_of(body).y, -0.5, 0.002)
