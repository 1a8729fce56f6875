extends "res://lib/check.gd"
## What crosses a thin area between two ticks enters it and exits. What is teleported does neither.


func check_a_dash_crosses_and_a_teleport_does_not() -> void:
	ground({"collision_layer": 3})
	var events := watch_overlaps(area(box(0.01, 1), xy(2, 1)))
	var runner := character(capsule(0.2, 1.8), xy(0, 0.91), {"name": "runner"})
	for speed: float in [0, 0, 0, 240, 0, 0]:
		runner.velocity = to_engine(xy(speed, -1))
		runner.move_and_slide()
		await ticks(1)
	same_events("a dash", events, "+runner -runner")
	events.clear()
	runner.position = to_engine(xy(0, 0.91))
	runner.move_and_slide()
	await ticks(4)
	same_events("a teleport", events, "")


func check_a_slide_crosses_what_lies_on_its_legs() -> void:
	ground()
	var at_bend := watch_overlaps(area(ball(0.02), xy(2, 0.1)))
	var on_line := watch_overlaps(area(ball(0.02), xy(2, 1.1)))
	var slider := character(ball(0.1), xy(0, 2.1), {"name": "slider"})
	await ticks(3)
	slider.velocity = to_engine(xy(240, -240))
	slider.move_and_slide()
	await ticks(4)
	same_events("at the bend", at_bend, "+slider -slider")
	same_events("on the straight line", on_line, "")


func check_area_bullets_hit_a_thin_wall_once() -> void:
	fixed(box(0.01, 20), Vector3.ZERO, {"name": "wall"})
	fixed(strip([xy(3, 10), xy(3, -10)]), Vector3.ZERO, {"name": "mesh"})
	var shots: Array[Node] = []
	var heard := []
	for i in 10:
		shots.append(area(ball(0.02), xy(-0.1 - 0.23 * i, i - 5)))
		heard.append(watch_overlaps(shots[i]))
	await ticks(1)
	for tick in 14:
		for shot in shots:
			shot.position += to_engine(xy(0.7, 0))
		await ticks(1)
	for events: Array[String] in heard:
		same_events("signals", events, "+wall -wall +mesh -mesh")


func check_a_ball_that_bounces_back_crosses_twice() -> void:
	fixed(box(1, 4), xy(1.5, 0), {"bounce": 1.0})
	var events := watch_overlaps(area(box(0.01, 4), xy(0.4, 0)))
	bullet(ball(0.02), xy(-2.1, 0), {"name": "ball", "velocity": xy(60, 0), "bounce": 1.0})
	await ticks(10)
	same_events("signals", events, "+ball -ball +ball -ball")
