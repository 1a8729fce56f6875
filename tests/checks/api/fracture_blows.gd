extends "res://api/support/fractures.gd"
## What breaks does not stop what broke it, and blasts break and throw.

const Figure := preload("res://api/support/figure_3d.gd")


func check_a_brick_goes_through_a_pane() -> void:
	for speed: float in [6.0, 20.0, 80.0]:
		var fracture := wall(0.02, {"piece_count": 40, "static_mass": 4.0})
		var brick := floating(box(0.3, 0.2), xy(-1, 1.5), {"mass": 10.0, "velocity": xy(speed, 0)})
		breaks.clear()
		while not fracture.is_broken() and position_of(brick).x < 3 and velocity_of(brick).x > 1:
			await ticks(1)
		near("it gave the pane its strength", momentum_of(pieces + [brick]).x, 10 * speed - 20, 0.5)
		await ticks(30)
		at_least("its speed beyond", velocity_of(brick).x, 0.97 * (10 * speed - 20) / (10 + mass_of(pieces)))
		at_least("its place", position_of(brick).x, 1)
		for node in pieces + [brick, fracture.get_parent()]:
			node.free()


func check_a_cannonball_leaves_a_hole_in_a_wall() -> void:
	for seed_value in 6:
		var frame := [-0.5, 3.5].map(func(y: float) -> Node: return fixed(box(4, 1), xy(0, y), {"collision_layer": FRAME}))
		var options := {"piece_count": 24 if flat else 100, "strength": 200.0, "static_mass": 300.0}
		var fracture := wall(0.3, options.merged({"seed": seed_value, "anchor_mask": FRAME}))
		var shot := floating(ball(0.2), xy(-2, 1.5), {"mass": 40.0, "velocity": xy(30, 0)})
		breaks.clear()
		await ticks(40)
		at_least("the ball's speed", velocity_of(shot).x, 0.8 * 1000 / (40 + mass_of(pieces)))
		at_least("its place", position_of(shot).x, 2)
		same("the hole", ray(xy(-1, 1.5), xy(1, 1.5)).get("collider") == fracture.get_parent(), false)
		between("pieces", pieces.size(), 3, 0.5 * options.piece_count)
		for node: Node in pieces + frame + [shot, fracture.get_parent()]:
			node.free()


func check_a_slow_car_goes_through_a_wall() -> void:
	ground({"collision_layer": 1 | FRAME, "friction": 0.0})
	for speed: float in [2.0, 4.0, 10.0]:
		var fracture := wall(0.25, {"piece_count": 50, "strength": 200.0, "static_mass": 200.0})
		var car := rigid(box(2, 1, 1.6), xy(-1.5, 0.5), {"mass": 1500.0, "velocity": xy(speed, 0), "friction": 0.0})
		breaks.clear()
		await seconds(3 / speed)
		at_least("speed from %d m/s" % speed, velocity_of(car).x, 0.8 * (1500 * speed - 200) / 1700)
		for node in pieces + [car, fracture.get_parent()]:
			node.free()


func check_a_glancing_ball_goes_through_a_pane() -> void:
	for seed_value in 6:
		var fracture := wall(0.05, {"seed": seed_value, "piece_count": 30})
		var shot := floating(ball(0.15), xy(-1, 0.5), {"mass": 20.0, "velocity": xy(15, 15)})
		breaks.clear()
		await ticks(20)
		at_least("speed across", velocity_of(shot).x, 0.9 * (300 - 20) / (20 + mass_of(pieces)))
		for node in pieces + [shot, fracture.get_parent()]:
			node.free()


func check_a_weak_blow_and_a_resting_load_break_nothing() -> void:
	var slab := breakable(fixed(box(4, 0.2), xy(0, -0.1)))
	var load_body := rigid(box(1, 1), xy(-1, 0.5), {"mass": 5000.0})
	var pebble := rigid(ball(0.1), xy(1, 0.2), {"velocity": xy(0, -15)})
	await ticks(60)
	same("broken", slab.is_broken(), false)
	near("the load", position_of(load_body).y, 0.5, 0.01)
	near("the pebble", position_of(pebble).y, 0.1, 0.01)


func check_a_dropped_crate_breaks_on_the_floor_and_stays_above_it() -> void:
	fixed(level_strip(-10, 10), Vector3.ZERO)
	var body := rigid(box(0.6, 0.6), xy(0, 1), {"mass": 10.0, "velocity": xy(0, -9), "angle": 0.3})
	var fracture := breakable(body, {"piece_count": 20})
	await ticks(90)
	at_least("pieces", pieces.size(), 3)
	var all := pieces + ([body] if body.visible else [])
	within("mass", mass_of(all), 10, 1e-3)
	for piece: Node in all:
		between("height", centre_of(piece).y, 0, 0.7)
	same("broken", fracture.is_broken(), true)


func check_two_loose_bodies_keep_their_momentum() -> void:
	var body := floating(box(1, 1), xy(0, 0), {"mass": 20.0})
	breakable(body, {"piece_count": 30})
	var shot := floating(ball(0.15), xy(-2, 0.1), {"mass": 5.0, "velocity": xy(40, 0)})
	await ticks(20)
	at_least("pieces", pieces.size(), 3)
	near_vector("momentum", momentum_of(pieces + [shot] + ([body] if body.visible else [])), xy(200, 0), 0.5)


func check_a_blast_breaks_and_throws() -> void:
	var near_wall := wall(0.2, {"piece_count": 30})
	var crate := floating(box(1, 1), xy(-3, 1.5), {"mass": 16.0})
	var far_wall := breakable(fixed(box(0.2, 3), xy(4, 1.5)))
	breakable(crate)
	var blast: Node = make("RadialImpulse")
	blast.position = to_engine(xy(-1, 1.5))
	blast.radius = 4 * unit
	blast.force = 19 * unit
	blast.max_speed = 8 * unit
	add_child(blast)
	blast.apply_impulse()
	same("too weak", pieces.size(), 0)
	blast.force = 150 * unit
	same("static bodies do not count", blast.apply_impulse(), 1)
	same("broken", [near_wall.is_broken(), breaks.size(), far_wall.is_broken()], [true, 2, false])
	for piece: Node in breaks[0]:
		near("speed", momentum_of([piece]).length() / piece.mass, 8, 0.01)
		at_least("away", momentum_of([piece]).x, 0)
	for piece: Node in breaks[1] + [crate]:
		at_most("the other way", momentum_of([piece]).x / piece.mass, -5)


func check_a_ram_goes_on_through_a_panel_on_a_weak_joint() -> void:
	var panel := floating(box(0.1, 2, 2), xy(0, 0), {"mass": 10.0})
	var breaker: Node = make("JointBreaker")
	breaker.max_force = 500 * unit
	join("PinJoint", post(xy(0, 0)), panel, xy(0, 0)).add_child(breaker)
	var ram := floating(box(1, 0.5, 0.5), xy(-2, 0), {"mass": 100.0, "velocity": xy(20, 0)})
	await ticks(15)
	near("speed", velocity_of(ram).x, (2000 - 500 * DT) / 110, 0.1)


func check_a_brick_goes_on_through_a_pane_that_a_script_frees() -> void:
	var pane := fixed(box(0.02, 2, 2), xy(0, 0))
	var sensor: Node = make("ImpactSensor")
	sensor.break_impulse = 5 * unit
	sensor.impacted.connect(pane.queue_free.unbind(1))
	pane.add_child(sensor)
	var brick := floating(box(0.2, 0.1), xy(-1, 0), {"mass": 2.0, "velocity": xy(10, 0)})
	await ticks(20)
	near_vector("velocity", velocity_of(brick), xy(7.5, 0), 0.05)
	same("the pane", is_instance_valid(pane), false)


func check_a_car_goes_on_through_a_figure_that_goes_limp_3d() -> void:
	var figure := Figure.new()
	add_child(figure)
	for bone: PhysicalBone3D in figure.bodies.values():
		var sensor := ImpactSensor3D.new()
		sensor.break_impulse = 50
		sensor.gave_way.connect(figure.blend.go_limp.unbind(1))
		bone.add_child(sensor)
	var car := floating(box(4, 1, 2), xy(-4, 1), {"mass": 1500.0, "velocity": xy(15, 0), "collision_mask": 3})
	await ticks(30)
	between("the car's speed", velocity_of(car).x, 13.5, 15)
	at_least("the figure's place", figure.bodies.Hips.global_position.x, 2)


func check_rubble_comes_to_rest() -> void:
	ground()
	var fracture := wall(0.4, {"piece_count": 40, "static_mass": 500.0, "strength": 500.0, "anchor_mask": 1})
	rigid(box(0.6, 0.6), xy(-2, 1), {"mass": 200.0, "velocity": xy(12, 0)})
	await seconds(1)
	fracture.shatter()
	await seconds(8)
	same("count", pieces.size(), 40)
	for piece in pieces:
		between("height", centre_of(piece).y, 0, 3)
		same("asleep", piece.sleeping, true)


func check_handlers_may_free_anything_and_break_more() -> void:
	var reactions: Array[Callable] = [
		func(fracture: Node) -> void: fracture.shatter(),
		func(fracture: Node) -> void: fracture.get_parent().queue_free(),
		func(fracture: Node) -> void: remove_child(fracture.get_parent()),
		func(_fracture: Node) -> void: breaks[-1].map(func(piece: Node) -> void: piece.free()),
	]
	for index in reactions.size():
		var fracture := breakable(fixed(box(0.1, 2, 2), xy(0, 5 * index)))
		var body := fracture.get_parent()
		fracture.fractured.connect(reactions[index].bind(fracture).unbind(2), CONNECT_ONE_SHOT)
		var shot := floating(ball(0.1), xy(-1, 5 * index), {"mass": 10.0, "velocity": xy(20, 0)})
		await ticks(20)
		at_least("the shot's place", position_of(shot).x, 1)
		if is_instance_valid(body):
			body.free()
