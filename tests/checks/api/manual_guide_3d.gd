extends "res://api/manual/rig.gd"
## The guide's other 3D scripts.

const Figure := preload("res://api/support/figure_3d.gd")
const Tables := preload("res://api/manual/tables.gd")


func check_the_first_game_climbs_pushes_swings_and_shoots() -> void:
	var level := Tables.build("first-game-3d.md", Node3D.new())
	add_child(level)
	var player: Node3D = level.get_node(^"Player")
	await seconds(0.3)
	await hold(&"ui_up", 0.75)
	near_vector("on the step", player.position, Vector3(0, 1.3, 3), 0.1)
	await hold(&"ui_up", 1.2)
	between("the crate's z", level.get_node(^"Crate").position.z, -4.4, -1.5)
	var weight: Node3D = level.get_node(^"Weight")
	near("the rope's length", weight.position.distance_to(Vector3(3, 4.5, -2)), 2.5, 0.03)
	await hold(&"ui_accept", 0.5)
	same("the wall is broken", level.get_node(^"Wall/Fracture").is_broken(), true)
	near("the speed of the hit", printed_number("A hit at "), 30, 1)
	var shots := level.find_children("*", "ImpactSensor3D", true, false)
	at_most("the ball's z", shots[0].get_parent().position.z, -6)


func check_the_readmes_stack_explodes() -> void:
	var game := spawn(sample("main"), null, Vector3.ZERO)
	await seconds(0.9)
	same("damage while it stands", printed("damage").size(), 0)
	await seconds(3)
	var crates := game.find_children("*", "RigidBody3D", false, false)
	at_least("thrown crates", crates.filter(func(crate: Node3D) -> bool: return crate.position.z < -2).size(), 8)
	at_least("damage", printed("damage").size(), 8)


func check_the_closing_speed_is_printed() -> void:
	spawn(sample("closing_speed"), ball(0.5), xy(0, 0), {"gravity_scale": 0.0, "max_contacts_reported": 1})
	floating(ball(0.5), xy(3, 0), {"velocity": xy(-8, 0)})
	await seconds(0.5)
	near("speed", printed_number("hit at "), 8, 0.01)


func check_a_body_without_a_node_is_heard_once() -> void:
	ground()
	var watcher := former("watcher")
	watcher.body = rigid(box(1, 1), xy(0, 0.51), {"mass": 7.0, "velocity": xy(0, -3)}).get_rid()
	watcher.watch()
	add_child(watcher)
	await seconds(0.5)
	var heard := printed(".").filter(func(line: String) -> bool: return line.is_valid_float())
	same("impacts", heard.size(), 1)
	near("value", float(heard[0]), 7 * 3, 7 * G * DT * 1.01)


func check_a_rocket_bursts_on_the_wall() -> void:
	fixed(box(1, 10), xy(3, 0))
	var bystander := floating(ball(0.2), xy(2.3, 2))
	var rocket := sample("rocket")
	rocket.add_child(named(RadialImpulse3D.new(), "RadialImpulse3D"))
	var options := {"velocity": xy(20, 0), "gravity_scale": 0.0, "contact_monitor": true, "max_contacts_reported": 1}
	spawn(rocket, ball(0.2), xy(0, 0), options)
	await seconds(0.5)
	near("the bystander's speed", velocity_of(bystander).y, 10, 0.1)
	same("the rocket is left", is_instance_valid(rocket), false)


func check_a_satellite_keeps_its_orbit() -> void:
	var satellite := sample("satellite")
	var options := {"falloff": BodyAttractor3D.INVERSE_SQUARE, "core_radius": 2.0}
	satellite.planet = spawn(BodyAttractor3D.new(), null, Vector3.ZERO, options)
	spawn(satellite, ball(0.1), xy(4, 0))
	var period := await period_of(func() -> float: return satellite.position.z, 21)
	within("period", period, TAU * sqrt(4.0 ** 3 / (G * 2 * 2)), 0.01)
	within("radius", satellite.position.length(), 4, 0.01)


func check_a_whirlwind_turns_what_is_in_range() -> void:
	spawn(sample("whirlwind"), ball(0.1), Vector3.ZERO, {"gravity_scale": 0.0})
	var leaves := [floating(ball(0.1), xy(2, 0)), floating(ball(0.1), xy(5, 0))]
	await seconds(0.3)
	near("in range", velocity_of(leaves[0]).z, -5 * 0.3, 0.2)
	near("out of range", velocity_of(leaves[1]).length(), 0, 0)


func check_a_gravity_gun_holds_and_drops() -> void:
	var crate := floating(box(0.5, 0.5), Vector3(0, 0, -4))
	var gun := former("gravity_gun")
	gun.add_child(named(SpringAnchor3D.new(), "SpringAnchor3D"))
	gun.add_child(named(RayCast3D.new(), "RayCast3D"))
	gun.get_child(0).position.z = -2
	gun.get_child(1).target_position = Vector3(0, 0, -10)
	add_child(gun)
	await ticks(2)
	var trigger := InputEventAction.new()
	trigger.action = &"ui_accept"
	for pressed: bool in [true, false]:
		trigger.pressed = pressed
		get_viewport().push_input(trigger)
		await seconds(1.5)
		same("holding", gun.get_child(0).body == crate, pressed)
	near_vector("the crate", crate.position, Vector3(0, 0, -2.25), 0.01)


func check_a_guard_flinches_falls_and_gets_up() -> void:
	ground()
	var figure := Figure.new()
	add_child(figure)
	var guard := sample("guard")
	var player := named(AnimationPlayer.new(), "AnimationPlayer")
	player.add_animation_library(&"", AnimationLibrary.new())
	player.get_animation_library(&"").add_animation(&"get_up", Animation.new())
	guard.add_child(player)
	named(figure.skeleton, "Skeleton3D").reparent(guard, false)
	named(figure.blend, "PhysicalBoneBlend3D")
	named(figure.simulator, "PhysicalBoneSimulator3D")
	named(figure.bodies.Hips, "Hips")
	add_child(guard)
	await ticks(3)
	guard.take_shot(figure.bodies.Arm, xy(5, 0), figure.bodies.Arm.global_position)
	await ticks(3)
	same("dynamic after a shot", figure.dynamic(), "Arm Forearm")
	guard.knock_out()
	await seconds(2.5)
	at_most("the hips' height when limp", position_of(figure.bodies.Hips).y, 0.4)
	await seconds(3)
	same("the animation", player.assigned_animation, &"get_up")
	same("dynamic in the end", figure.dynamic(), "")


func check_the_car_drives_off_and_turns_left() -> void:
	fixed(box(400, 2), xy(0, -1))
	var car := spawn(sample("car_3d"), box(1.8, 0.6, 4), xy(0, 0.8))
	await hold(&"ui_up", 3)
	at_least("speed", velocity_of(car).z, 10)
	await hold(&"ui_left", 1)
	at_least("speed to its left", velocity_of(car).x, 3)
	at_least("upright", car.global_basis.y.y, 0.98)


func check_the_curtain_hangs_from_its_edge() -> void:
	var curtain: SoftBody3D = spawn(sample("curtain"), null, Vector3.ZERO).get_child(0)
	await seconds(6)
	near("a pinned corner", curtain.get_point_transform(0).y, 3, 1e-3)
	near("a free corner", curtain.get_point_transform(399).y, 1, 0.1)


func check_a_shot_is_judged_where_the_target_was() -> void:
	var target := floating(ball(0.3), xy(0, 0), {"velocity": xy(6, 0)})
	var referee := spawn(sample("referee"), null, Vector3.ZERO)
	referee.history = ImpetusHistory3D.new()
	add_child(referee.history)
	await ticks(1)
	for tick in 30:
		referee.history.step(DT)
	same("as it was seen", referee.judge_shot(xy(1, 5), xy(1, -5), 10.4), target)
	same("later", referee.judge_shot(xy(1, 5), xy(1, -5), 29.0), null)


func check_a_railgun_pierces_in_order() -> void:
	for x: int in [4, 2]:
		named(fixed(box(1, 1), xy(x, 0)), "Wall%d" % x)
	spawn(sample("railgun"), null, Vector3.ZERO).shoot_through(xy(10, 0))
	same("hits", printed("Wall").map(func(line: String) -> String: return line.left(5)), ["Wall2", "Wall4"])


func check_a_ball_drains_through_the_valleys_hole() -> void:
	add_child(sample("valley"))
	var roller := rigid(ball(0.2), Vector3(8, 2, 0.3), {"linear_damp": 0.5})
	await seconds(1.5)
	between("height on the slope", roller.position.y, 0.3, 1.5)
	await seconds(12)
	at_most("height in the end", roller.position.y, -5)


func check_debris_sleeps_by_its_own_thresholds() -> void:
	var options := {"gravity_scale": 0.0, "velocity": xy(0.3, 0)}
	var bodies := [spawn(sample("debris"), ball(0.1), xy(0, 0), options), rigid(ball(0.1), xy(0, 1), options)]
	await seconds(1)
	same("asleep", [bodies[0].sleeping, bodies[1].sleeping], [true, false])
