extends "res://api/manual/rig.gd"
## The 3D scripts of `docs/recipes.md`.

const Figure := preload("res://api/support/figure_3d.gd")


func check_a_wall_damages_a_car_and_a_can_does_not() -> void:
	fixed(box(1, 10), xy(8, 0))
	floating(box(0.1, 0.1), xy(3, 0), {"mass": 0.3})
	var options := {"mass": 1000.0, "gravity_scale": 0.0, "linear_damp_mode": 1, "velocity": xy(10, 0)}
	var car := spawn(sample("crasher"), box(2, 1), xy(0, 0), options)
	await seconds(0.4)
	same("after the can", car.health, 100.0)
	get_child(1).free()
	await seconds(1)
	near("after the wall", car.health, 100 - 5 * (10 - 3), 0.2)


func check_a_crate_knocks_by_its_surface_and_scrapes_until_it_stops() -> void:
	var wood := ImpetusMaterial.new()
	wood.surface = &"wood"
	wood.friction = 0.3
	ground({"physics_material_override": wood})
	var crate := sample("noisy")
	crate.sounds[&"wood"] = AudioStreamWAV.new()
	for player: String in ["knock", "scrape"]:
		crate.set(player, AudioStreamPlayer3D.new())
		crate.add_child(crate.get(player))
	spawn(crate, box(1, 0.4), xy(0, 1), {"velocity": xy(6, 0), "linear_damp_mode": 1})
	await seconds(0.2)
	near("scrape in the air", crate.scrape.volume_db, -80, 0.01)
	await seconds(0.6)
	same("the knock", crate.knock.stream, crate.sounds[&"wood"])
	near("its speed", 8 * db_to_linear(crate.knock.volume_db), sqrt(2 * G * 0.8), 1.5 * G * DT)
	within("scrape", db_to_linear(crate.scrape.volume_db), velocity_of(crate).x / 8, 0.05)
	await seconds(3)
	near("scrape at rest", crate.scrape.volume_db, -80, 0.01)
	crate.knock.stop()


func check_a_grenade_throws_what_has_no_cover() -> void:
	var grenade := spawn(sample("grenade"), ball(0.05), xy(0, 0), {"gravity_scale": 0.0})
	var exposed := floating(box(1, 1), xy(4.5, 0), {"mass": 20.0, "linear_damp_mode": 1})
	var covered := floating(box(1, 1), xy(-4.5, 0), {"mass": 20.0})
	fixed(box(0.2, 4, 4), xy(-2, 0), {"collision_layer": 2})
	await seconds(1.9)
	near("speed before", velocity_of(exposed).x, 0, 0)
	await seconds(0.2)
	within("speed", velocity_of(exposed).x, 300 * 0.5 / 20, 0.03)
	near("speed under cover", velocity_of(covered).x, 0, 0)
	same("the grenade is left", is_instance_valid(grenade), false)


func check_hands_carry_and_throw() -> void:
	ground()
	var crate := rigid(box(0.4, 0.4), Vector3(0, 0.2, -2.5), {"mass": 4.0})
	var hands := spawn(sample("hands"), null, xy(0, 0.2))
	await ticks(2)
	hands.grab()
	for tick in 60:
		hands.position.y += 1.5 * DT
		await ticks(1)
	await seconds(1)
	near_vector("held", position_of(crate), Vector3(0, 1.7, -2), 0.03)
	hands.throw(10.0)
	await ticks(2)
	within("thrown", velocity_of(crate).z, -10, 0.01)


func check_the_hover_car_rides_at_its_height_and_turns() -> void:
	ground()
	var car := spawn(sample("hover_car"), box(2, 0.4, 3), xy(0, 2), {"mass": 300.0})
	await seconds(4)
	near("height", position_of(car).y, 1.2 - G / (TAU * TAU), 0.005)
	car.throttle = 1.0
	await seconds(1)
	within("speed", velocity_of(car).z, -8, 0.06)
	car.steering = 1.0
	await seconds(3)
	within("turn", car.angular_velocity.y, 1.5, 0.05)
	near("level", car.global_basis.y.y, 1, 0.001)


func check_the_boat_rights_itself_and_steers_left() -> void:
	var boat := sample("boat")
	boat.water = ImpetusFluidVolume3D.new()
	area(box(200, 20), xy(0, -10)).add_child(boat.water)
	spawn(boat, box(2, 1, 4), xy(0, 0.5), {"mass": 500.0, "angle": 1.3})
	await seconds(10)
	near("upright", boat.global_basis.y.y, 1, 0.001)
	boat.throttle = 1.0
	await seconds(5)
	between("speed", -velocity_of(boat).z, 1.5, 4)
	boat.rudder = 1.0
	await seconds(2)
	at_least("turn", boat.angular_velocity.y, 0.2)


## A ball that slides without spin keeps 5/7 of its speed as it begins to roll; one struck at 0.4 radii keeps it all.
func check_pool_balls_roll_stop_and_draw() -> void:
	ground({"friction": 0.2, "bounce": 1.0, "absorbent": true})
	var balls: Array[Node] = []
	for at: Vector3 in [Vector3(0, 0, 0), Vector3(0, 0, 1), Vector3(0, 0, 2), Vector3(0.2, 0, 2)]:
		balls.append(spawn(sample("pool_ball"), ball(0.0286), at + xy(0, 0.0286)))
	await ticks(5)
	balls[0].strike(xy(1, 0), 0.0)
	balls[1].strike(xy(1, 0), 0.4)
	balls[2].strike(xy(2, 0), -0.5)
	await seconds(0.5)
	var slowing := 5 * 0.015 * G / 7
	near("struck in the centre", velocity_of(balls[0]).x, 5.0 / 7 - slowing * 0.5, 0.02)
	near("struck high", velocity_of(balls[1]).x, 1 - slowing * 0.5, 0.02)
	at_most("struck low, after its hit", velocity_of(balls[2]).x, -0.1)
	await seconds(11)
	within("the distance that it rolls", position_of(balls[1]).x, 1 / (2 * slowing), 0.03)
	same("asleep", balls[1].sleeping, true)


func check_a_brick_goes_through_a_window_and_leaves_shards_in_the_frame() -> void:
	for y: float in [-1.05, 1.05]:
		fixed(box(0.1, 0.1, 2), xy(0, y), {"collision_layer": 2})
	var pane := spawn(sample("pane"), box(0.02, 2, 2), xy(0, 0))
	var places := []
	pane.smashed.connect(places.append)
	var brick := floating(box(0.2, 0.1), xy(-1, 0), {"mass": 3.0, "velocity": xy(12, 0)})
	await seconds(0.5)
	near_vector("where", places.front(), xy(0, 0), 0.2)
	at_least("the brick's speed", velocity_of(brick).x, 5)
	same("shards are left", pane.visible, true)


func check_a_fighter_falls_and_gets_up_where_it_lay() -> void:
	ground()
	var fighter := sample("fighter")
	var figure := Figure.new()
	fighter.add_child(figure)
	add_child(fighter)
	fighter.blend = figure.blend
	fighter.hips = figure.bodies.Hips
	await ticks(3)
	fighter.knock_down(xy(100, 0))
	await seconds(2.5)
	var lying := position_of(fighter.hips)
	at_most("the hips' height", lying.y, 0.4)
	at_least("how far it was thrown", lying.x, 0.3)
	await seconds(3)
	same("dynamic bones", figure.dynamic(), "")
	near_vector("standing", position_of(fighter.hips), Vector3(lying.x, 1.1, lying.z), 0.1)
