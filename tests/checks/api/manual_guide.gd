extends "res://api/manual/rig.gd"
## The guide's scripts that are in 2D now and were in 3D before. Each check runs both.

const Hurtable := preload("res://api/manual/hurtable.gd")


func check_a_fragile_body_loses_health_and_dies() -> void:
	ground()
	var dropped: Array[Node] = []
	for height: float in [2, 40]:
		dropped.append(spawn(sample("fragile") if flat else former("fragile"), box(1, 1), xy(height, height + 0.5)))
	await seconds(3.5)
	near("health after 2 m", dropped[0].health, 100 - 4 * sqrt(2 * G * 2), 1)
	same("alive after 40 m", is_instance_valid(dropped[1]), false)


func check_an_explosion_pushes_and_hurts_by_distance() -> void:
	var detonator := spawn(sample("detonator") if flat else former("detonator"), null, xy(9, 9))
	var victim := floating(box(1, 1), xy(2 if flat else 3.5, 0))
	victim.set_script(Hurtable)
	detonator.explode(to_engine(Vector3.ZERO))
	await ticks(2)
	near("damage at half the radius", victim.damage, 50, 0.1)
	near("speed", velocity_of(victim).x, 5 if flat else 20, 0.01)


func check_a_character_runs_on_the_floor() -> void:
	ground()
	var runner := spawn(sample("runner") if flat else former("runner"), capsule(0.3, 1.8), xy(0, 1))
	await seconds(0.5)
	await hold(&"ui_right", 1)
	near_vector("place", position_of(runner), xy(3 if flat else 5, 0.9), 0.1)
	if flat:
		await hold(&"ui_accept", 0.4)
		near("the top of a jump", position_of(runner).y - 0.9, 4 * 4 / (2 * G), 0.05)


func check_a_shot_target_reels_and_returns() -> void:
	var guide := spawn(make("Marker"), null, xy(0, 2))
	var reeler := sample("reeler") if flat else former("reeler")
	if flat:
		reeler.guide = guide
	else:
		var blend := named(RigidBodyBlend3D.new(), "RigidBodyBlend3D")
		blend.target = guide
		reeler.add_child(blend)
	spawn(reeler, box(1, 1), xy(0, 2))
	await ticks(3)
	reeler.take_shot(to_engine(xy(10, 0)), reeler.global_position)
	await ticks(5)
	at_least("how far it reels", position_of(reeler).x, 0.1)
	await seconds(1.5)
	near_vector("back", position_of(reeler), xy(0, 2), 1e-3)
	same("frozen", reeler.freeze, true)


func check_a_joint_creaks_and_then_breaks() -> void:
	var weight := rigid(ball(0.2), xy(0, -1), {"mass": 10.0 if flat else 100.0})
	var joint := sample("weak_pin") if flat else former("weak_hinge")
	joint.node_a = post(Vector3.ZERO).get_path()
	joint.node_b = weight.get_path()
	add_child(joint)
	await ticks(5)
	same("creaks under a light load", printed("Creak").size(), 0)
	weight.mass *= 1.8
	await ticks(5)
	at_least("creaks under a heavy one", printed("Creak").size(), 3)
	near("height", position_of(weight).y, -1, 0.01)
	weight.mass *= 1.5
	await seconds(1)
	within("the load", printed_number("under " if flat else "off at "), 27.0 if flat else 270 * G, 0.02)
	at_most("height once it broke", position_of(weight).y, -4)


func check_a_cast_ends_at_the_wall() -> void:
	fixed(box(1, 10), xy(4.5, 0))
	var dasher := spawn(sample("dasher") if flat else former("dasher"), null, xy(1, 0))
	near("distance", dasher.free_distance(ball(0.5), to_engine(xy(10, 0))) / unit, 2.5, 1e-3)


func check_backspace_runs_time_backward() -> void:
	var stone := rigid(ball(0.5), xy(0, 10))
	add_child(sample("rewinder") if flat else former("rewinder"))
	await seconds(1)
	near("height after a second", position_of(stone).y, 10 - G / 2, 0.2)
	set_key(KEY_BACKSPACE, true)
	await seconds(1.1)
	set_key(KEY_BACKSPACE, false)
	same("height after rewinding", position_of(stone).y, 10.0)


func check_bodies_without_nodes_are_drawn_where_they_fall() -> void:
	var grains := sample("grains") if flat else former("grains")
	add_child(grains)
	await seconds(0.5)
	var buffer: PackedFloat32Array = grains.multimesh.buffer
	same("floats", buffer.size(), 2000 * 8 if flat else 10_000 * 12)
	near("the first one's fall", buffer[7] / unit if flat else 6 - buffer[7], G * 0.5 * 0.5 / 2, 0.1)
