extends "res://api/motion/walker.gd"
## Characters against bodies that move, and as queries see them.


func check_no_block_passes_through() -> void:
	ground()
	var shapes := character_shapes()
	for kind in shapes:
		for speed: float in [3.0, 25.0, 90.0]:
			var block := animatable(box(0.1, 3, 3), xy(-2, 1.5))
			var body := character(shapes[kind], xy(0, half_height(kind) + 0.001))
			await ticks(2)
			var least := INF
			for tick in 12 + roundi(2 / speed / DT):
				block.position = to_engine(xy(-2 + speed * DT * (tick + 1), 1.5))
				stride(body, Vector3.ZERO)
				least = minf(least, position_of(body).x - position_of(block).x)
				await ticks(1)
			near("%s at %s m/s: least lead" % [kind, speed], least, 0.45, 0.005)
			block.free()
			body.free()


func check_a_fast_block_shoves_nobody_through_a_wall() -> void:
	ground()
	fixed(box(0.05, 4, 4), xy(0.6, 2))
	var block := animatable(box(0.1, 3, 3), xy(-0.5, 1.5))
	var body := character(capsule(0.4, 1.8), xy(0, 0.901))
	await ticks(2)
	block.position = to_engine(xy(1.5, 1.5))
	for tick in 4:
		await walk(body, Vector3.ZERO)
	near("place", position_of(body).x, 0.175, 0.005)


func check_a_fast_floor_of_plates_drags_nobody_who_is_not_on_it() -> void:
	var belt := animatable(null, xy(0, -0.25))
	for plate in 60:
		attach(belt, box(1, 0.5, 3), xy(5 - plate, 0))
	var body := character(box(0.8, 1.8), xy(0, 0.9), {"platform_floor_layers": 0})
	await ticks(2)
	for tick in 60:
		belt.position = to_engine(xy(0.7 * tick, -0.25))
		await walk(body, Vector3.ZERO)
	near_vector("place", position_of(body), xy(0, 0.9), 0.005)


func check_a_sliding_wall_carries_nobody_3d() -> void:
	var shapes := character_shapes()
	for degrees: int in [0, 15, -15]:
		for has_steady_gravity: bool in [false, true]:
			for kind in shapes:
				ground({"angle": deg_to_rad(degrees)})
				var door := animatable(box(0.2, 6, 40), xy(0.7, 1))
				var body := character(shapes[kind], xy(0, half_height(kind) + 0.15))
				for tick in 40:
					door.position.z = 2 * DT * tick
					var falls: bool = has_steady_gravity or not body.is_on_floor()
					body.velocity = Vector3(3, body.velocity.y - G * DT * int(falls), -1.5)
					body.move_and_slide()
					await ticks(1)
				var label := "%s on %d degrees, steady gravity %s" % [kind, degrees, has_steady_gravity]
				near(label, position_of(body).z, -1, 0.1)
				clear()


func check_a_pushed_crate_carries_nobody() -> void:
	ground()
	for has_steady_gravity: bool in [false, true]:
		var body := character(capsule(0.4, 1.8), xy(-1, 0.91))
		var crate := rigid(box(1, 1), xy(0, 0.5), {"mass": 40.0, "friction": 0.5})
		var fastest := 0.0
		for tick in 150:
			var falls: bool = has_steady_gravity or not body.is_on_floor()
			body.velocity = to_engine(xy(3, from_engine(body.velocity).y - G * DT * int(falls)))
			body.move_and_slide()
			if body.is_on_wall():
				crate.apply_central_force(to_engine(xy(400, 0)))
			fastest = peak(fastest, from_engine(body.get_real_velocity()).x)
			await ticks(1)
		between("top speed, steady gravity %s" % has_steady_gravity, fastest, 2.9, 3.01)
		same("the crate has a state", server.body_get_direct_state(crate.get_rid()) != null, true)
		body.free()
		crate.free()


func check_a_rising_door_carries_nobody() -> void:
	ground()
	var door := animatable(box(0.2, 20, 4), xy(0.6, 0))
	var body := character(capsule(0.4, 1.8), xy(0, 0.901))
	var highest := 0.0
	for tick in 60:
		door.position = to_engine(xy(0.6, 2 * DT * tick))
		await walk(body, xy(3, 0))
		highest = peak(highest, position_of(body).y)
		test_motion(body, xy(1, 0), {"recovery_as_collision": true})
		if not server.body_get_direct_state(door.get_rid()):
			highest = NAN
	near("height", highest, 0.9, 0.005)


func check_a_floor_carries_along_a_still_wall_3d() -> void:
	ground({"constant_linear_velocity": Vector3(0, 0, 2)})
	fixed(box(0.2, 3, 40), xy(0.6, 1.6))
	var body := character(capsule(0.4, 1.8), xy(0, 0.901))
	strides(body, xy(3, 0), 61)
	near("carried to", position_of(body).z, 2, 0.05)


func check_queries_find_a_moved_character() -> void:
	var body := character(box(0.3, 0.3), Vector3.ZERO, {"name": "mover"})
	attach(body, ball(0.1), xy(0, 1))
	await ticks(2)
	for x: float in [30.0, 0.1, -4.0, 0.0, 9.0]:
		teleport(body, xy(x, 0))
		near_vector("ray", hit_point(ray(xy(x, 3), xy(x, -3))), xy(x, 1.1), 0.001)
		same("point", hit_names(at_point(xy(x, 0))), "mover")
		same("shape", hit_names(space_state().intersect_shape(shape_query(ball(0.2), xy(x, 1)))), "mover")
	same("at the old place", hit_names(at_point(Vector3.ZERO)), "")
	body.collision_layer = 2
	same("on its old layer", hit_names(at_point(xy(9, 0), {"collision_mask": 1})), "")
	await ticks(1)
	same("after the step", hit_names(at_point(xy(9, 0))), "mover")
	teleport(body, xy(5, 0))
	same("moved again", hit_names(at_point(xy(5, 0))), "mover")
	body.free()
	same("freed", at_point(xy(5, 0)).size(), 0)


## With sync_to_physics the node itself stays until the step.
func check_queries_find_a_synced_platform_with_its_node() -> void:
	var platform := animatable(box(1, 1), Vector3.ZERO, {"name": "platform"})
	await ticks(2)
	platform.position = to_engine(xy(3, 0))
	same("found", hit_names(at_point(position_of(platform))), "platform")
