extends "res://api/support/impacts.gd"
## The hits that are hard to measure, and the guarantees of reported contacts.

const TILES := 50


func check_an_impulse_on_the_tick_of_the_hit() -> void:
	var build := func(lane: Vector3, phase: float) -> Node:
		wall(lane)
		return floating(ball(0.5), lane + xy(-0.5 - 2 * DT * 3 - (0.04 + phase * 0.12), 0), {"velocity": xy(2, 0)})
	var bodies := in_lanes(Vector3.UP, build)
	var lanes := bodies.map(impacts_on)
	await ticks(3)
	all_near("impacts before", counts(lanes), 0, 0)
	bodies.map(func(body: Node) -> void: body.apply_central_impulse(to_engine(xy(8, 0))))
	await ticks(4)
	all_near("impacts", counts(lanes), 1, 0)
	all_within("speed", firsts(lanes, "speed"), 10, 0.02)


func check_a_spinning_paddle() -> void:
	const SPIN := 4.0
	var paddles := []
	var build := func(lane: Vector3, phase: float) -> Array:
		paddles.append(animatable(box(6, 0.2, 1), lane, {"angle": -SPIN * DT * (3 + phase)}))
		return impacts_on(floating(ball(0.4), lane + xy(2.5, 0.5)))
	var lanes := in_lanes(Vector3.UP, build)
	await ticks(1)
	for tick in 6:
		for paddle: Node in paddles:
			paddle.transform = pose(position_of(paddle), angle_of(paddle) + SPIN * DT)
		await ticks(1)
	all_within("speed", firsts(lanes, "speed"), SPIN * 2.5, 0.02)


func check_a_free_spinning_bar() -> void:
	const SPIN := 4.0
	var build := func(lane: Vector3, phase: float) -> Array:
		floating(box(6, 0.2, 1), lane, {"angle": -SPIN * DT * (3 + phase), "spin": SPIN, "mass": 50.0})
		return impacts_on(floating(ball(0.4), lane + xy(2.5, 0.5)))
	var lanes := in_lanes(Vector3.UP, build)
	await ticks(7)
	all_within("speed", firsts(lanes, "speed"), SPIN * 2.5, 0.02)


func check_a_moving_platform() -> void:
	var platforms := []
	var build := func(lane: Vector3, phase: float) -> Array:
		platforms.append(animatable(box(2, 2), lane + xy(-1 - 5 * DT * (3 + phase), 0)))
		return impacts_on(rigid(box(1, 1), lane + xy(0.5, 0), {"gravity_scale": 0.0, "mass": 2.0}))
	var lanes := in_lanes(Vector3.UP, build)
	await seconds(1)
	for tick in 12:
		platforms.map(func(platform: Node) -> void: platform.position += to_engine(xy(5 * DT, 0)))
		await ticks(1)
	all_near("impacts", counts(lanes), 1, 0)
	all_within("speed", firsts(lanes, "speed"), 5, 0.02)
	all_within("value", firsts(lanes, "value"), 10, 0.02)


func check_a_bullet_on_a_thin_wall() -> void:
	await _shoot_at(func(at: Vector3) -> Node: return fixed(box(0.1, 4, 4), at), 0.01)


func check_a_bullet_on_a_sleeping_board() -> void:
	var board := func(at: Vector3) -> Node: return rigid(box(0.1, 4, 4), at, {"gravity_scale": 0.0, "mass": 0.99})
	await _shoot_at(board, 0.0099)


func check_each_bounce_is_one_impact_of_the_right_value() -> void:
	const BOUNCE := 0.6
	fixed(box(200, 2), xy(0, -1))
	for shape: Resource in [ball(0.5), box(1, 1)]:
		var drop := func(lane: Vector3, phase: float) -> Node:
			return rigid(shape, lane + xy(0, 5.5 + phase * 10 * DT), {"mass": 2.0, "bounce": BOUNCE})
		var bodies := in_lanes(Vector3.RIGHT, drop)
		var lanes := bodies.map(impacts_on)
		await seconds(1.2)
		var speed := sqrt(2 * G * (5 + 5 * DT))
		all_near("impacts after one bounce", counts(lanes), 1, 0)
		all_within("value", firsts(lanes, "value"), 2 * (1 + BOUNCE) * speed, 0.03)
		all_within("solver_impulse", firsts(lanes, "solver_impulse"), 2 * (1 + BOUNCE) * speed, 0.03)
		all_near("spin after a flat landing", bodies.map(spin_of), 0, 0.01)
		await seconds(1.2)
		all_near("impacts after two", counts(lanes), 2, 0)
		var later := lanes.map(func(impacts: Array) -> Array: return impacts.slice(1))
		all_within("second value", firsts(later, "value"), 2 * (1 + BOUNCE) * speed * BOUNCE, 0.05)
		bodies.map(func(body: Node) -> void: body.free())


func check_value_leaves_out_the_load_and_counts_inertia() -> void:
	ground()
	var anvil := rigid(box(2, 1), xy(0, 0.5), {"mass": 2.0})
	await seconds(1)
	var on_anvil := impacts_on(floating(ball(0.5), xy(0, 1.7), {"mass": 2.0, "velocity": xy(0, -6)}))
	fixed(ball(0.05), xy(11.95, 9.8))
	var on_rod := impacts_on(floating(box(4, 0.1, 0.1), xy(10, 10), {"mass": 3.0, "velocity": xy(0, -2)}))
	await ticks(8)
	same("collider", on_anvil[0].collider, anvil)
	within("the two bodies alone", on_anvil[0].value / unit, 6, 0.01)
	at_least("with the ground behind", on_anvil[0].solver_impulse / unit, 9)
	within("the end of a rod", on_rod[0].value / unit, 2 / (1 / 3.0 + 1.95 * 1.95 / 4), 0.02)


func check_rolling_over_tiles_is_no_impact() -> void:
	var one_body := fixed(null, Vector3.ZERO)
	for tile in TILES:
		fixed(box(1, 1, 4), xy(tile, 9.5))
		attach(one_body, box(1, 1, 4), xy(tile, 19.5))
	fixed(level_strip(-1, TILES), xy(0, 30))
	for speed: float in [3.0, 12.0]:
		var roll := func(floor_height: float) -> Node:
			return rigid(ball(0.4), xy(0, floor_height + 0.4), {"velocity": xy(speed, 0), "spin": -speed / 0.4})
		var bodies := [10.0, 20.0, 30.0].map(roll)
		var lanes := bodies.map(impacts_on)
		await seconds((TILES - 1) / speed)
		same("impacts on bodies, shapes and a mesh at %d m/s" % speed, counts(lanes), [0, 0, 0])
		at_least("distance", bodies.map(func(body: Node) -> float: return position_of(body).x).min(), TILES - 3)
		bodies.map(func(body: Node) -> void: body.free())


func check_sliding_over_tiles_is_no_impact() -> void:
	for tile in TILES:
		fixed(box(1, 1, 4), xy(tile, -0.5), {"friction": 0.0})
	var body := rigid(box(0.8, 0.8), xy(0, 0.4), {"velocity": xy(10, 0)})
	var impacts := impacts_on(body)
	await seconds(4.5)
	same("impacts", impacts.size(), 0)
	within("distance", position_of(body).x, 45, 0.02)


func check_a_wall_in_the_floors_own_mesh_counts() -> void:
	var build := func(lane: Vector3, phase: float) -> Array:
		fixed(strip([xy(-4, 0), xy(-1, 0), xy(0, 0), xy(0, 3)]), lane, {"friction": 0.0})
		return impacts_on(rigid(ball(0.5), lane + xy(-0.5 - 5 * DT * (20 + phase), 0.5), {"velocity": xy(5, 0)}))
	var lanes := in_lanes(Vector3.UP, build)
	await ticks(30)
	all_near("impacts", counts(lanes), 1, 0)
	all_within("speed", firsts(lanes, "speed"), 5, 0.02)


func check_a_near_miss_and_heavy_gravity_are_no_impacts() -> void:
	ground()
	var skimmer := floating(ball(0.5), xy(-20, 0.51), {"velocity": xy(5, 0)})
	var heavy := rigid(box(1, 1), xy(0, 0.5), {"gravity_scale": 20.0, "can_sleep": false})
	var lanes := [impacts_on(skimmer), impacts_on(heavy), impacts_on(heavy, {"include_touching": true})]
	await seconds(1)
	same("impacts", counts(lanes), [0, 0, 0])


func check_a_toppling_plank_needs_include_touching() -> void:
	const LEAN := 0.5
	ground()
	var plank := rigid(box(0.2, 2, 1), xy(-0.1, 1).rotated(Vector3.BACK, -LEAN), {"angle": -LEAN})
	var plain := impacts_on(plank, {"min_speed": 0.5 * unit})
	var touching := impacts_on(plank, {"min_speed": 0.5 * unit, "include_touching": true})
	await seconds(2)
	same("impacts without and with", counts([plain, touching]), [0, 1])
	# Its tip has the speed of a rod that pivots on its foot, less what slipping takes.
	within("speed", firsts([touching], "speed")[0], sqrt(3 * G * 2 * cos(LEAN)), 0.1)


func check_a_bounce_within_one_step_is_reported_with_its_impulse() -> void:
	var seen := {}
	var build := func(lane: Vector3, phase: float) -> void:
		wall(lane)
		var body := launch(lane, phase, 10, {"bounce": 1.0, "mass": 2.0})
		var integrate := func(state: Object) -> void:
			if state.get_contact_count() > 0:
				var before := from_engine(state.get_contact_local_velocity_at_position(0)).x
				seen.get_or_add(phase, [from_engine(state.get_contact_impulse(0)).x, before, velocity_of(body).x])
		body.integrating.connect(integrate)
	in_lanes(Vector3.UP, build)
	await ticks(10)
	var expected := {"impulse": -40.0, "velocity before": 10.0, "velocity after": -10.0}
	for index in 3:
		var values := seen.values().map(func(record: Array) -> float: return record[index])
		all_within(expected.keys()[index], values, expected.values()[index], 0.02)


func check_contacts_of_a_bullet_have_its_full_speed() -> void:
	var speeds := {}
	var build := func(lane: Vector3, phase: float) -> void:
		var target := probe(box(0.2, 4, 4), lane + xy(0.1, 0), {"gravity_scale": 0.0, "mass": 100.0})
		bullet(ball(0.05), lane + xy(-200 * DT * (2 + phase), 0), {"velocity": xy(200, 0), "mass": 0.01})
		var integrate := func(state: Object) -> void:
			if state.get_contact_count() > 0:
				speeds.get_or_add(phase, from_engine(state.get_contact_collider_velocity_at_position(0)).x)
		target.integrating.connect(integrate)
	in_lanes(Vector3.UP, build)
	await ticks(8)
	all_within("speed", speeds.values(), 200, 0.02)


func check_a_new_contact_wins_the_only_place() -> void:
	ground()
	var crate := probe(box(1, 2), xy(0.5, 1), {"max_contacts_reported": 1, "mass": 100.0})
	var events := watch_overlaps(crate)
	await ticks(20)
	launch(xy(0, 1), 0.5, 1, {"name": "Pebble", "mass": 0.01})
	await ticks(8)
	same("reported", "+Pebble" in events, true)


func check_queries_and_forces_inside_integrate_forces() -> void:
	var other := floating(ball(0.5), xy(3, 0))
	var body := probe(ball(0.5), Vector3.ZERO, {"gravity_scale": 0.0})
	var push := func(state: Object) -> void:
		for hit: Dictionary in state.get_space_state().intersect_shape(shape_query(ball(1), xy(3, 0))):
			hit.collider.apply_central_force(to_engine(xy(0, 6)))
	body.integrating.connect(push)
	await ticks(11)
	near_vector("velocity", velocity_of(other), xy(0, 1), 0.001)


## Fires a 10 g bullet at 200 m/s in each lane. [param mass] is what the pair has against a head-on hit.
func _shoot_at(make_target: Callable, mass: float) -> void:
	var targets := in_lanes(Vector3.UP, func(lane: Vector3, _phase: float) -> Node: return make_target.call(lane))
	var on_targets := targets.map(impacts_on)
	await seconds(1)
	var shoot := func(lane: Vector3, phase: float) -> Array:
		return impacts_on(bullet(ball(0.05), lane + xy(-200 * DT * (2 + phase), 0), {"velocity": xy(200, 0), "mass": 0.01}))
	var on_bullets := in_lanes(Vector3.UP, shoot)
	await ticks(10)
	for lanes: Array in [on_bullets, on_targets]:
		all_near("impacts", counts(lanes), 1, 0)
		all_within("speed", firsts(lanes, "speed"), 200, 0.02)
		all_within("value", firsts(lanes, "value"), 200 * mass, 0.02)
