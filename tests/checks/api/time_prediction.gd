extends "res://api/time/rig.gd"
## body_predict_path against mechanics, and against the throw itself.


## As in Godot, each step moves at the velocity that it ends with.
func check_a_parabola() -> void:
	var path := predict(rigid(ball(0.2), xy(50, 50)), xy(0, 1), xy(3, 4), 60)
	same("points", path.size(), 60)
	near_vector("after one step", path[0], xy(3 * DT, 1 + (4 - G * DT) * DT), 0.0001)
	near_vector("after a second", path[59], xy(3, 5 - G * (1 + DT) / 2), 0.001)


func check_a_frozen_body_then_flies_as_predicted() -> void:
	ground()
	fixed(box(0.2, 10, 10), xy(6, 5))
	area(box(2, 10, 10), xy(2, 5), {"gravity_space_override": 3, "gravity": 2.0 * unit})
	spawn(make("BodyAttractor"), null, xy(5, 4), {"radius": 3.0 * unit})
	var body := rigid(ball(0.25), xy(0, 2), {"freeze": true, "bounce": 0.7, "linear_damp": 0.2})
	await ticks(2)
	var path := predict(body, xy(0, 2), xy(7, 1), 150)
	body.freeze = false
	body.linear_velocity = to_engine(xy(7, 1))
	var miss := 0.0
	for point: Vector3 in path:
		await ticks(1)
		miss = peak(miss, position_of(body).distance_to(point))
	at_most("the widest miss", miss, 0.01)
	at_most("it came back from the wall", path[-1].x, 4)


func check_it_leaves_no_trace() -> void:
	stop_time()
	ground()
	var target := probe(box(1, 1), xy(3, 0.5), {"can_sleep": true})
	var body := probe(ball(0.25), xy(0, 0.25))
	var sensor: Node = make("ImpactSensor")
	body.add_child(sensor)
	var overlaps := watch_overlaps(area(box(0.5, 0.5), xy(1.5, 0.5)))
	step(60)
	var touches := watch_overlaps(target)
	var saved := save()
	step(10)
	var without := state_hash()
	restore(saved)
	var before := state_hash()
	at_most("the box stops it", predict(body, xy(0, 0.6), xy(10, 0), 60)[-1].x, 2.3)
	same("hash", state_hash(), before)
	step(10)
	same("hash later", state_hash(), without)
	same("signals", [overlaps.size(), touches.size(), sensor.get_impact().hit, target.sleeping], [0, 0, false, true])


func check_bad_input_is_refused() -> void:
	var body := rigid(ball(0.2), Vector3.ZERO)
	same("no steps", predict(body, Vector3.ZERO, Vector3.ZERO, 0), [])
	await refuses("number of steps", [], predict.bind(body, Vector3.ZERO, Vector3.ZERO, -1))
	await refuses("number of steps", [], predict.bind(body, Vector3.ZERO, Vector3.ZERO, 1 << 40))
	await refuses("velocity", [], predict.bind(body, Vector3.ZERO, xy(NAN, 0), 5))
	await refuses("transform", [], predict.bind(body, xy(INF, 0), Vector3.ZERO, 5))
	await refuses("wrong kind", [], predict.bind(area(ball(1), Vector3.ZERO), Vector3.ZERO, Vector3.ZERO, 5))
	remove_child(body)
	await refuses("in no space", [], predict.bind(body, Vector3.ZERO, Vector3.ZERO, 5))
	body.free()
