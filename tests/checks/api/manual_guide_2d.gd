extends "res://api/manual/rig.gd"
## The guide's other 2D scripts.

const Tables := preload("res://api/manual/tables.gd")


func check_the_first_game_is_played_to_its_coin() -> void:
	var level := Tables.build("first-game-2d.md", Node2D.new())
	add_child(level)
	var player: PixelActor2D = level.get_node(^"Player")
	await seconds(0.3)
	await hold(&"ui_right", 1.3)
	same("floor after the ramp", player.get_floor(), level.get_node(^"Ferry"))
	await seconds(2.8)
	between("carried to", player.position.x, 216, 240)
	await hold(&"ui_accept", 0.7)
	same("floor after a jump", player.get_floor(), level.get_node(^"Ledge"))
	await hold(&"ui_right", 0.35)
	same("the coin is left", level.has_node(^"Coin"), false)
	await seconds(1.5)
	var sparks := level.find_children("*", "RigidBody2D", false, false)
	same("sparks", sparks.size(), 6)
	for spark: Node2D in sparks:
		near("a spark's height", spark.position.y, 144 - 1.5, 0.6)


func check_the_previous_velocity_is_printed() -> void:
	fixed(box(1, 10), xy(2, 0))
	var options := {"velocity": xy(5, 0), "gravity_scale": 0.0}
	spawn(sample("arrival"), ball(0.2), xy(0, 0), options)
	options.merge({"contact_monitor": true, "max_contacts_reported": 1})
	spawn(sample("bouncer"), ball(0.2), xy(0, 2), options)
	await seconds(0.5)
	same("lines with the velocity", printed("(500.0, 0.0)").size(), 2)
	near("the speed afterwards", printed_number("leaves at ("), 0, 0.01)


func check_a_scrape_follows_the_sliding_speed() -> void:
	ground({"friction": 0.2})
	var crate := sample("scraper")
	crate.sensor = ImpactSensor2D.new()
	crate.scrape = AudioStreamPlayer2D.new()
	crate.add_child(crate.sensor)
	crate.add_child(crate.scrape)
	spawn(crate, box(1, 0.4), xy(0, 0.2), {"velocity": xy(4, 0)})
	await seconds(0.5)
	within("volume", crate.scrape.volume_linear, (4 - 0.2 * G * 0.5) / 5, 0.05)


func check_a_ball_names_its_lawn_and_stops_on_it() -> void:
	var roller := sample("lawn_ball")
	roller.lawn = ground()
	spawn(roller, ball(0.2), xy(0, 0.5), {"velocity": xy(2, 0)})
	await seconds(4)
	same("printed", printed("landed on"), ["landed on grass"])
	near("speed", velocity_of(roller).x, 0, 0.01)


func check_the_brick_goes_through_the_pane() -> void:
	var scene := spawn(sample("brick_and_pane"), null, Vector3.ZERO)
	var brick: Node2D = scene.get_child(1)
	await seconds(0.6)
	at_least("fractures", printed("pieces fly from").size(), 1)
	at_least("the brick's x", brick.position.x, 700)


func check_the_river_splashes_rocks_and_carries() -> void:
	area(box(100, 10), xy(0, -5)).add_child(sample("river"))
	var cork := named(rigid(box(0.4, 0.2), xy(0, 1)), "Cork")
	await seconds(6)
	same("splashes", printed("Cork fell in at").size(), 1)
	var heights: Array[float] = []
	var start := position_of(cork).x
	for tick in 240:
		await ticks(1)
		heights.append(position_of(cork).y)
	near("the waves' height", heights.max() - heights.min(), 0.24, 0.05)
	near("drift", (position_of(cork).x - start) / 4, 0.4, 0.15)


func check_the_magnet_gathers_while_the_key_is_held() -> void:
	spawn(sample("magnet"), null, Vector3.ZERO)
	var loot := floating(ball(0.1), xy(2, 0))
	await seconds(0.5)
	near("before", position_of(loot).x, 2, 1e-4)
	await hold(&"ui_accept", 4)
	near_vector("after", position_of(loot), Vector3.ZERO, 0.02)


func check_the_mouse_drags_and_lets_go() -> void:
	var crate := floating(box(0.5, 0.5), xy(1, -1))
	add_child(sample("dragger"))
	await ticks(1)
	var click := InputEventMouseButton.new()
	click.button_index = MOUSE_BUTTON_LEFT
	click.position = Vector2(100, 100)
	click.pressed = true
	get_viewport().push_input(click)
	var drag := InputEventMouseMotion.new()
	drag.position = Vector2(300, 200)
	get_viewport().push_input(drag)
	await seconds(1.5)
	near_vector("dragged to", position_of(crate), xy(3, -2), 0.01)
	click.pressed = false
	get_viewport().push_input(click)
	await seconds(1)
	near_vector("left at", position_of(crate), xy(3, -2), 0.02)


func check_the_mover_climbs_a_step_and_hides_it_from_the_camera() -> void:
	ground()
	fixed(box(10, 0.07), xy(6, 0.035))
	var walker := sample("stair_walker")
	walker.add_child(named(ImpetusMover2D.new(), "ImpetusMover2D"))
	var camera := named(Camera2D.new(), "Camera2D")
	walker.add_child(camera)
	spawn(walker, box(0.4, 1), xy(0, 0.51))
	Input.action_press(&"ui_right")
	var lag := 0.0
	for tick in 60:
		await ticks(1)
		lag = maxf(lag, camera.position.y)
	near_vector("place", position_of(walker), xy(3, 0.57), 0.06)
	between("the camera's lag in pixels", lag, 3, 7.1)


func check_the_winch_holds_and_reels() -> void:
	var winch := sample("winch")
	winch.crate = rigid(box(0.5, 0.5), xy(0, -3))
	add_child(winch)
	await seconds(0.5)
	near("held", position_of(winch.crate).y, -3, 0.01)
	await hold(&"ui_up", 1)
	near("reeled", position_of(winch.crate).y, -2, 0.05)


func check_a_late_input_fires_in_the_past() -> void:
	var game := spawn(sample("replayer"), null, Vector3.ZERO)
	await ticks(40)
	var history: ImpetusHistory2D = game.get_child(0)
	game.correct(history.tick - 30, true)
	var bullets := get_tree().get_nodes_in_group(&"bullets")
	same("bullets", bullets.size(), 1)
	near("its flight so far", bullets[0].position.x, 300, 0.1)
	await seconds(2)
	same("bullets once it has fallen", get_tree().get_nodes_in_group(&"bullets").size(), 0)


func check_a_desync_names_its_body() -> void:
	var stone := named(floating(ball(0.5), xy(0, 0)), "Stone")
	var peer := sample("desync")
	peer.history = ImpetusHistory2D.new()
	add_child(peer)
	add_child(peer.history)
	await ticks(1)
	peer.history.step(DT)
	var theirs: PackedByteArray = peer.history.get_snapshot(1).to_bytes()
	peer.explain(1, theirs)
	same("lines while they agree", printed("differs").size(), 0)
	stone.linear_velocity = Vector2(60, 0)
	peer.history.step(DT)
	peer.explain(2, theirs)
	same("lines that name the body", printed("Stone").size(), 1)
	same("and what differs", printed("differs in its position").size(), 1)


func check_the_predicted_path_is_the_throw() -> void:
	var line := named(Line2D.new(), "Path")
	add_child(line)
	var thrower := spawn(sample("thrower"), ball(0.1), Vector3.ZERO, {"freeze": true})
	await ticks(2)
	var end: Vector2 = line.points[-1]
	thrower.freeze = false
	thrower.linear_velocity = thrower.throw_velocity
	await ticks(120)
	near("the miss in pixels", thrower.position.distance_to(end), 0, 0.01)


func check_the_finish_line_sees_bullets_in_order() -> void:
	var line := spawn(sample("finish_line"), box(0.01, 10), xy(7, 0))
	var slow := floating(ball(0.05), xy(0, 0), {"velocity": xy(100, 0)})
	var fast := floating(ball(0.05), xy(0, 1), {"velocity": xy(300, 0)})
	await ticks(10)
	same("order", line.order, [fast, slow])


func check_a_ball_rolls_down_the_hill() -> void:
	add_child(sample("hill"))
	var roller := rigid(ball(0.2), xy(1, -3.25))
	var lowest := 0.0
	for tick in 300:
		await ticks(1)
		lowest = minf(lowest, position_of(roller).y)
	near("its lowest height", lowest, -4.6 + 0.2, 0.01)


func check_a_pixel_actor_lands_runs_and_jumps() -> void:
	_solid(Rect2i(-200, 16, 400, 16))
	var jumper := spawn(sample("jumper"), null, Vector3.ZERO)
	await hold(&"ui_right", 1)
	near_vector("place in pixels", position_of(jumper) * unit, xy(110, 0), 2)
	await hold(&"ui_accept", 0.3)
	near("the top of a jump", -jumper.position.y, 270.0 * 270 / (2 * 900), 3)


func check_a_climber_rides_the_wall_that_it_holds() -> void:
	var wall := _solid(Rect2i(16, -50, 16, 100))
	var climber := spawn(sample("climber"), null, Vector3.ZERO)
	wall.move(Vector2(0, -5))
	same("loose", climber.position, Vector2.ZERO)
	climber.is_climbing = true
	wall.move(Vector2(0, -5))
	same("holding on", climber.position, Vector2(0, -5))


func _solid(rect: Rect2i) -> PixelSolid2D:
	return spawn(PixelSolid2D.new(), null, Vector3.ZERO, {"rect": rect})
