extends "res://api/support/pools.gd"
## Buoyancy, drag and waves, on every engine. All boxes are 1 m deep, so 2D has the same figures.


func engines() -> Array[String]:
	return ALL_ENGINES


func check_everything_floats_half_under_and_sleeps() -> void:
	var water := pool()
	var shapes: Array[Resource] = [box(2, 0.4), ball(0.5), capsule(0.3, 2), prism([xy(-1, 0), xy(1, 0), xy(0, 0.5)])]
	if not flat:
		shapes.append(cylinder(0.8, 0.4))
	var bodies := []
	for shape in shapes:
		bodies.append(rigid(shape, xy(5 * bodies.size(), 0.5), {"angle": 0.4, "mass": 1.0 + 50 * bodies.size()}))
	await seconds(25)
	for body: Node in bodies:
		near("share", water.get_submerged_share(body), 0.5, 0.01)
		same("asleep", body.sleeping, true)
	near("the plank's angle", angle_of(bodies[0]), 0, 0.02)
	near("the capsule lies", absf(angle_of(bodies[2])), PI / 2, 0.03)
	water.buoyancy = 4.0
	await seconds(20)
	near("share in denser water", water.get_submerged_share(bodies[0]), 0.25, 0.01)
	water.free()
	await seconds(1)
	at_most("height once it is gone", position_of(bodies[0]).y, -4)


func check_a_box_bobs_with_its_period() -> void:
	pool({"ignore_mass": false, "drag": 0.0, "viscous_drag": 0.0})
	var raft := rigid(box(3, 1, 1), xy(0, 0.2), {"mass": 1500.0, "can_sleep": false, "lock_rotation": true})
	var period := await period_of(func() -> float: return position_of(raft).y, 8)
	within("period", period, TAU * sqrt(1500 / (1000 * G * 3)), 0.01)
	var highest := 0.0
	for tick in 100:
		await ticks(1)
		highest = peak(highest, position_of(raft).y)
	within("swing", highest, 0.2, 0.02)


## A square beam floats on a face below 0.211 of the water's density, and on an edge between 0.281 and 0.719.
func check_which_way_up_a_beam_floats() -> void:
	pool({"ignore_mass": false, "viscous_drag": 3.0})
	var beams := []
	for share: float in [0.1, 0.5, 0.9]:
		var mass := share * 1000 * (1 if flat else 4)
		beams.append(rigid(box(1, 1, 4), xy(10 * share, 0.5 - share), {"mass": mass, "angle": 0.3, "can_sleep": false}))
	await seconds(25)
	for index in 3:
		near("angle", angle_of(beams[index]), PI / 4 * (index % 2), 0.02)


func check_a_light_crate_in_real_water_stays_calm() -> void:
	pool({"ignore_mass": false})
	var crate := rigid(box(1, 1), xy(0, 2.5))
	await seconds(1)
	var highest := 0.0
	for tick in 120:
		await ticks(1)
		highest = peak(highest, position_of(crate).y)
	near("height", highest, 0.499, 0.005)


func check_a_loaded_raft_lists_and_a_keel_rights_a_boat() -> void:
	pool({"ignore_mass": false, "viscous_drag": 4.0})
	var raft := rigid(box(4, 0.5, 1), xy(0, 0), {"mass": 800.0, "can_sleep": on_impetus})
	rigid(box(0.4, 0.4), xy(1, 0.45), {"mass": 100.0})
	var low := {"mass": 500.0, "angle": 2.5, "center_of_mass_mode": 1, "center_of_mass": to_engine(xy(0, -0.4))}
	var boat := rigid(box(1, 1), xy(10, 0), low)
	await seconds(15)
	within("list", angle_of(raft), -100.0 / (1000 * 64 / 12.0 - 800 * 0.1375 - 100 * 0.5875), 0.15)
	near("heel", wrapf(angle_of(boat), -PI, PI), 0, 0.05)


## The water under it is far stiffer than the raft's own mass could follow.
func check_a_light_raft_floats_as_its_load_says() -> void:
	pool({"ignore_mass": false, "viscous_drag": 4.0})
	# Godot's own 3D engine tips this stack over even without water.
	var is_locked := engine_name == GODOT_PHYSICS and not flat
	for aside: float in [0.0] if is_locked else [0.0, 0.4]:
		var raft := rigid(box(4, 0.5, 1), xy(0, 0.1), {"mass": 20.0, "can_sleep": false, "lock_rotation": is_locked})
		var cargo := rigid(box(1, 0.2), xy(aside, 0.45), {"mass": 580.0})
		await seconds(25)
		near("draft", 0.25 - position_of(raft).y, 600 / 4000.0, 0.003)
		near("list", angle_of(raft), -580 * aside / (1000 * 64 / 12.0 - 580 * 0.525), 0.003)
		raft.free()
		cargo.free()


func check_overlapping_shapes_and_a_mesh_displace_what_they_fill() -> void:
	pool({"ignore_mass": false, "viscous_drag": 4.0})
	var options := {"mass": 900.0, "lock_rotation": true}
	var twice := rigid(box(2, 1, 1), xy(0, 0), options)
	attach(twice, box(2, 1, 1), xy(1, 0))
	var wedge: Resource = make("ConcavePolygonShape")
	var corners := [xy(-2, 0.5), xy(0, -0.5), xy(2, 0.5)]
	if flat:
		wedge.segments = PackedVector2Array([0, 1, 2, 1].map(func(at: int) -> Vector2: return to_engine(corners[at])))
	else:
		var corner := func(at: int) -> Vector3: return corners[at % 3] + Vector3.BACK * (0.5 if at < 3 else -0.5)
		wedge.set_faces([0, 2, 1, 3, 4, 5, 0, 1, 3, 1, 4, 3, 1, 2, 4, 2, 5, 4].map(corner))
	var boat := rigid(wedge, xy(10, 0), options)
	await seconds(15)
	near("the draft of two boxes", 0.5 - position_of(twice).y, 0.3, 0.01)
	near("that of an open hull", 0.5 - position_of(boat).y, sqrt(0.9 / 2), 0.01)


func check_terminal_speed_a_current_and_lift() -> void:
	var air := {"ignore_mass": false, "density": 1.2, "viscous_drag": 0.0, "lift": 1.0}
	pool(air, 10.0).flow_velocity = to_engine(xy(5, 0))
	var falling := rigid(ball(0.5), xy(-50, 0), {"mass": 2.0, "velocity": xy(5, 0)})
	var sail := floating(box(2, 0.002, 1), xy(0, 0), {"mass": 1000.0, "angle": -PI / 4, "lock_rotation": true})
	await seconds(5)
	var outline := 1.0 if flat else PI / 4
	var weight := (2.0 - 1.2 * (PI / 4 if flat else PI / 6)) * G
	near_vector("velocity", velocity_of(falling), xy(5, -sqrt(2 * weight / (1.2 * outline))), 0.05)
	var force := 0.5 * 1.2 * 25 * 2 * xy(sqrt(0.5), 1)
	near_vector("the sail's velocity", velocity_of(sail), force * 5 / 1000, 0.008)


func check_the_higher_priority_decides_and_the_mask_counts() -> void:
	var water := pool()
	var brine := pool({"buoyancy": 4.0})
	brine.get_parent().priority = 1
	pool({"ignore_mass": false, "density": 0.001, "viscous_drag": 0.0}, 50.0)
	var raft := rigid(box(2, 0.4), xy(0, 0.1), {"can_sleep": false})
	var stone := rigid(ball(0.5), xy(9, 0), {"collision_layer": 2})
	await seconds(2)
	near("the stone falls freely", velocity_of(stone).y, -2 * G, 0.2)
	await seconds(8)
	near("share", water.get_submerged_share(raft), 0.25, 0.01)
	brine.enabled = false
	await seconds(20)
	near("share without the brine", water.get_submerged_share(raft), 0.5, 0.01)


func check_one_splash_and_a_rising_tide() -> void:
	var water := pool({"viscous_drag": 6.0})
	var splashes := []
	water.splashed.connect(func(body: Node, at: Variant, speed: float) -> void: splashes.append([body, at, speed]))
	var dropped := rigid(ball(0.5), xy(3, 2.5))
	rigid(ball(0.5), xy(-3, -0.1))
	await seconds(10)
	same("splashes", splashes.size(), 1)
	same("body", splashes[0][0], dropped)
	near_vector("place", from_engine(splashes[0][1]), xy(3, 0), 0.01)
	within("speed", splashes[0][2] / unit, sqrt(2 * G * 2), 0.03)
	same("asleep", dropped.sleeping, true)
	teleport(water.get_parent(), xy(0, -49))
	await seconds(8)
	near("height", position_of(dropped).y, 1, 0.03)


func check_waves_lift_tilt_and_wake() -> void:
	var sea := {"height": 1.0, "slope": 0.0}
	var water := wavy_pool(func(x: float) -> float: return sea.height + sea.slope * x, {"viscous_drag": 6.0})
	var raft := rigid(box(3, 0.4), xy(0, 1))
	await seconds(4)
	near("height", position_of(raft).y, 1, 0.01)
	same("asleep", raft.sleeping, true)
	near("share", water.get_submerged_share(raft), 0.5, 0.02)
	sea.height = 1.5
	sea.slope = 0.1
	await seconds(6)
	near("height on the wave", position_of(raft).y, 1.5 + 0.1 * position_of(raft).x, 0.03)
	near("angle", angle_of(raft), atan(0.1), 0.01)


func check_bad_input_changes_nothing() -> void:
	var answer := {"heights": PackedFloat32Array([1.0])}
	var water := pool({}, 0.0, Waves.volume("2D" if flat else "3D", func(_at: Variant) -> Variant: return answer.heights))
	var raft := rigid(box(3, 0.4), xy(0, 0), {"can_sleep": false})
	await expect_error("returned 1 heights", ticks.bind(20))
	answer.heights = PackedFloat32Array([NAN, NAN] if flat else [NAN, NAN, NAN, NAN])
	await expect_error("not finite", ticks.bind(20))
	# Another engine knows no body's gravity before its first step, in which that falls.
	near("height", position_of(raft).y, 0, 0.001 if on_impetus else G * DT / 7)
	for property: String in ["buoyancy", "density", "drag", "viscous_drag", "lift"]:
		await expect_error(property, water.set.bind(property, -1.0))
	await expect_error("get_submerged_share", water.get_submerged_share.bind(null))
	water.free()
	await expect_error("child of a Area", add_child.bind(make("ImpetusFluidVolume")))
