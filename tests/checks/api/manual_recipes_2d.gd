extends "res://api/manual/rig.gd"
## The 2D scripts of `docs/recipes.md`.

const Clock := preload("res://api/time/netfox_clock.gd")


func check_fall_damage_begins_above_the_safe_height() -> void:
	ground()
	var low := spawn(sample("faller"), box(0.4, 1), xy(0, 2.5))
	var high := spawn(sample("faller"), box(0.4, 1), xy(5, 10.5))
	await seconds(3)
	same("after 2 m", low.health, 100.0)
	near("after 10 m", high.health, 100 - 0.1 * (100 * sqrt(2 * G * 10) - 700), 2)


func check_the_car_reaches_its_top_speed_and_brakes() -> void:
	ground()
	var car := sample("car_2d")
	for x: float in [-40.7, -39.3]:
		car.wheels.append(rigid(ball(0.3), xy(x, 0.3), {"mass": 10.0}))
	spawn(car, box(2, 0.4), xy(-40, 0.7), {"mass": 100.0})
	car.throttle = 1.0
	await seconds(5)
	within("speed", velocity_of(car).x, 25 * 0.3, 0.02)
	near("tilt", angle_of(car), 0, 0.1)
	car.braking = true
	await seconds(3)
	near("speed after braking", velocity_of(car).x, 0, 0.01)
	near("tilt after braking", angle_of(car), 0, 0.1)


func check_the_rope_swings_reels_and_lets_go() -> void:
	fixed(box(40, 1), xy(0, 4.5))
	var swinger := spawn(sample("swinger"), ball(0.2), xy(-3, 0))
	await ticks(1)
	swinger.shoot(to_engine(xy(3, 8)))
	var lowest := 0.0
	for tick in 120:
		await ticks(1)
		lowest = minf(lowest, position_of(swinger).y)
	near("the bottom of the swing", lowest, 4 - 5, 0.05)
	swinger.climb = 100.0
	await seconds(2)
	near("length", position_of(swinger).distance_to(xy(0, 4)), 3, 0.1)
	swinger.let_go()
	await seconds(3)
	at_most("height once it lets go", position_of(swinger).y, -10)


func check_a_flipper_throws_harder_at_its_tip() -> void:
	var speeds: Array[float] = []
	for arm: float in [0.3, 0.8]:
		var flipper := sample("flipper")
		attach(flipper, box(1, 0.1), xy(0.5, 0))
		spawn(flipper, null, xy(100 * arm, 0))
		var pinball := rigid(ball(0.1), xy(100 * arm + arm, 0.15), {"mass": 0.1})
		await seconds(0.5)
		near("at rest", angle_of(flipper), 0, 0.01)
		flipper.pressed = true
		await ticks(8)
		near("raised", angle_of(flipper), 0.9, 0.01)
		speeds.append(velocity_of(pinball).length())
	at_least("speed from the tip", speeds[1], 0.8 * 20 * 0.8)
	at_least("its lead over that from near the pivot", speeds[1] / speeds[0], 1.5)


func check_a_bumper_kicks_and_scores_once() -> void:
	var bumper := spawn(sample("bumper"), ball(0.3), xy(0, 0))
	var scores := []
	bumper.scored.connect(scores.append.bind(1))
	var pinball := floating(ball(0.1), xy(-1, 0), {"velocity": xy(4, 0)})
	await ticks(12)
	within("speed", velocity_of(pinball).x, -6, 0.02)
	await seconds(1)
	same("scores", scores.size(), 1)


func check_a_puck_takes_a_late_input_through_netfoxs_rollback() -> void:
	await ticks(1)
	var clocks: Array[Node] = [named(Clock.new(), "NetworkTime"), named(Clock.new(), "NetworkRollback")]
	for clock in clocks:
		get_tree().root.add_child(clock)
	var driver: Node = load("res://addons/impetus/netfox/driver_2d.gd").new()
	add_child(driver)
	var puck := spawn(sample("puck"), ball(0.2), xy(0, 0), {"gravity_scale": 0.0})
	clocks[0].run(clocks[1], 10, 10)
	near("speed without a push", velocity_of(puck).x, 0, 0)
	puck.push = Vector2.RIGHT
	clocks[0].run(clocks[1], 1, 6)
	near("speed after six ticks of it", velocity_of(puck).x, 6 * 6 / 30.0, 1e-3)
	driver.free()
	for clock in clocks:
		clock.free()
