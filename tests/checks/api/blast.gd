extends "res://lib/check.gd"
## RadialImpulse, which is the same on every engine.

const Figure := preload("res://api/support/figure_3d.gd")
const COVER := 2

const STUBBORN := """extends %s
var lives := 1
func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and lives > 0:
		lives -= 1
		cancel_free()
"""


func engines() -> Array[String]:
	return ALL_ENGINES


func check_defaults() -> void:
	var blast := _blast()
	same("numbers", [blast.radius, blast.force, blast.spin], [200.0, 1000.0, 1.0] if flat else [5.0, 10.0, 1.0])
	same("layers", [blast.collision_mask, blast.collision_layer, blast.occlusion_mask], [1, 0, 0])
	same("switches", [blast.falloff, blast.ignore_mass, blast.exclude_parent], [0, false, true])
	same("limits", [blast.max_speed, blast.upward_bias, blast.by_area], [INF, 0.0, false])
	same("enum", [RadialImpulse2D.CONSTANT, RadialImpulse3D.LINEAR, RadialImpulse3D.ImpulseFalloff.QUADRATIC], [0, 1, 2])


func check_falloff_goes_by_the_nearest_point() -> void:
	for falloff in 3:
		var body := floating(ball(0.5), xy(1.5, 0), {"mass": 2.0})
		var beyond := floating(ball(0.5), xy(-4.52, 0))
		await ticks(1)
		same("reached", _fire(Vector3.ZERO, {"falloff": falloff}), 1)
		near_vector("velocity", _velocity(body), xy(5 * pow(0.75, falloff), 0), 0.01)
		near_vector("beyond the radius", _velocity(beyond), Vector3.ZERO, 0)
		body.free()
		beyond.free()


func check_pulling_and_ignoring_mass() -> void:
	var bodies := [floating(ball(0.5), xy(2, 0), {"mass": 0.1}), floating(ball(0.5), xy(0, 2), {"mass": 50.0})]
	await ticks(1)
	_fire(Vector3.ZERO, {"force": -3.0 * unit, "ignore_mass": true})
	near_vector("light", _velocity(bodies[0]), xy(-3, 0), 0.01)
	near_vector("heavy", _velocity(bodies[1]), xy(0, -3), 0.01)


func check_spawned_fired_and_freed_in_one_call_with_fresh_debris() -> void:
	var old := floating(ball(0.5), xy(0, 2))
	await ticks(2)
	var debris := floating(ball(0.5), xy(2, 0), {"mass": 4.0})
	var moved := floating(ball(0.5), xy(50, 50), {"mass": 5.0})
	moved.global_position = to_engine(xy(-2, 0))
	same("reached", _fire(Vector3.ZERO), 3)
	await ticks(1)
	near_vector("old", velocity_of(old), xy(0, 10), 0.01)
	near_vector("debris", velocity_of(debris), xy(2.5, 0), 0.01)
	near_vector("debris placed after add_child", velocity_of(moved), xy(-2, 0), 0.01)


func check_the_first_blast_of_a_game_finds_debris_placed_after_add_child() -> void:
	var moved := floating(ball(0.5), xy(50, 50))
	moved.global_position = to_engine(xy(-2, 0))
	same("reached", _fire(Vector3.ZERO), 1)


func check_a_plank_is_pushed_and_spun_by_its_end() -> void:
	const INERTIA := 3.0 * (12 * 12 + 0.2 * 0.2) / 12
	for spin: float in [1.0, 0.5, 0.0]:
		for fresh: bool in [false, true]:
			var plank := floating(box(12, 0.2, 0.2), xy(5.5, 2), {"mass": 3.0})
			await ticks(0 if fresh else 2)
			same("reached", _fire(Vector3.ZERO, {"spin": spin}), 1)
			await ticks(1)
			near_vector("velocity", velocity_of(plank), xy(0, 10 / 3.0), 0.01)
			near("spin", spin_of(plank), -10 * 5.5 * spin / INERTIA, 0.02)
			plank.free()


func check_from_inside_a_shape() -> void:
	var around := floating(box(2, 2), xy(0.3, 0.4))
	var centred := floating(box(2, 2), xy(20, 0))
	await ticks(1)
	_fire(Vector3.ZERO, {"falloff": 2})
	_fire(xy(20, 0), {"falloff": 2})
	near_vector("toward its centre", _velocity(around), xy(6, 8), 0.01)
	near_vector("up", _velocity(centred), xy(0, 10), 0.01)


func check_each_body_once_and_no_cap() -> void:
	var lumpy := floating(null, xy(0, -3))
	for lump in 5:
		attach(lumpy, ball(0.2), xy(lump - 2, 0))
	var shape := ball(0.01)
	for i in 1200:
		floating(shape, xy(i % 40 * 0.1 - 2, floori(i / 40.0) * 0.1))
	await ticks(1)
	same("reached", _fire(xy(0, -0.2)), 1201)
	near_vector("a body of five shapes", _velocity(lumpy), xy(0, -10), 0.01)


func check_sleepers_and_bodies_without_nodes() -> void:
	var sleeper := rigid(ball(0.5), xy(2, 0), {"gravity_scale": 0.0})
	var shape := ball(0.5)
	var bare: RID = server.body_create()
	server.body_set_mode(bare, PhysicsServer3D.BODY_MODE_RIGID)
	server.body_add_shape(bare, shape.get_rid())
	server.body_set_param(bare, PhysicsServer3D.BODY_PARAM_GRAVITY_SCALE, 0.0)
	server.body_set_state(bare, PhysicsServer3D.BODY_STATE_TRANSFORM, pose(xy(-2, 0)))
	server.body_set_space(bare, space)
	await seconds(1)
	same("asleep", sleeper.sleeping, true)
	var blast := _blast({"radius": 4.0 * unit})
	var hits := _hits_of(blast)
	same("reached", blast.apply_impulse(), 2)
	same("signals", hits.size(), 1)
	await ticks(6)
	near_vector("sleeper", position_of(sleeper), xy(3, 0), 0.01)
	var place: Variant = server.body_get_state(bare, PhysicsServer3D.BODY_STATE_TRANSFORM).origin
	near_vector("bare", from_engine(place), xy(-3, 0), 0.01)
	server.free_rid(bare)


func check_a_soft_body_is_not_reached_3d() -> void:
	var cloth := SoftBody3D.new()
	cloth.mesh = PlaneMesh.new()
	add_child(cloth)
	await ticks(2)
	same("reached", _fire(xy(0, 1)), 0)


func check_mask_and_layer() -> void:
	var on_two := floating(ball(0.5), xy(2, 0), {"collision_layer": 2, "collision_mask": 0})
	var scans_four := floating(ball(0.5), xy(-2, 0), {"collision_layer": 8, "collision_mask": 4})
	await ticks(1)
	same("by default", _fire(Vector3.ZERO), 0)
	same("by mask", _fire(Vector3.ZERO, {"collision_mask": 2}), 1)
	same("by layer", _fire(Vector3.ZERO, {"collision_mask": 0, "collision_layer": 4}), 1)
	near_vector("velocities", _velocity(on_two) - _velocity(scans_four), xy(20, 0), 0.01)


func check_the_parent_is_left_out() -> void:
	var parent := floating(ball(0.5), Vector3.ZERO)
	var blast: Node = make("RadialImpulse")
	parent.add_child(blast)
	await ticks(1)
	same("reached", blast.apply_impulse(), 0)
	blast.exclude_parent = false
	same("when included", blast.apply_impulse(), 1)


func check_cover() -> void:
	fixed(box(0.2, 2, 2), xy(1.5, 0), {"collision_layer": COVER})
	var hidden := floating(ball(0.3), xy(3, 0), {"name": "Hidden"})
	var leaning := floating(box(0.4, 0.4), xy(1.8, 0.5), {"name": "Leaning"})
	floating(box(0.2, 5, 0.2), xy(3.8, 3), {"name": "Tall"})
	floating(ball(0.3), xy(-3, 0), {"name": "Open"})
	await ticks(1)
	var blast := _blast({"radius": 4.0 * unit, "occlusion_mask": COVER})
	var hits := _hits_of(blast)
	blast.apply_impulse()
	same("reached", hit_names(hits), "Open,Tall")
	near_vector("behind the wall", _velocity(hidden) + _velocity(leaning), Vector3.ZERO, 0)
	same("without the mask", _fire(Vector3.ZERO), 4)


func check_an_origin_on_cover_neither_leaks_nor_is_smothered() -> void:
	for angle: float in [0.0, 0.5, PI / 2]:
		for depth: float in [-0.001, 0.0, 0.001, 0.02]:
			var slab := fixed(box(8, 0.2, 8), on_slope(angle, 0, -0.1), {"collision_layer": COVER, "angle": angle})
			var above := floating(ball(0.3), on_slope(angle, 3, 0.3), {"name": "Above"})
			var below := floating(ball(0.3), on_slope(angle, 0, -1))
			await ticks(1)
			var blast := _blast({"radius": 4.0 * unit, "occlusion_mask": COVER})
			blast.position = to_engine(on_slope(angle, 0, -depth))
			var hits := _hits_of(blast)
			same("reached", [blast.apply_impulse(), hit_names(hits)], [1, "Above"])
			[slab, above, below].map(func(body: Node) -> void: body.free())


func check_unmoving_bodies_hear_of_it_nearest_first() -> void:
	var bodies := [
		character(ball(0.5), xy(0, 1.5)), animatable(ball(0.5), xy(-2, 0)),
		rigid(ball(0.5), xy(0, -2.5), {"freeze": true}), floating(ball(0.5), xy(3.5, 0)),
	]
	fixed(ball(0.2), xy(1, 1))
	await ticks(2)
	var blast := _blast({"radius": 4.0 * unit, "falloff": 1})
	var hits := _hits_of(blast)
	var speeds := []
	blast.body_hit.connect(func(_body: Node, _impulse: Variant, _at: Variant, _strength: float) -> void:
		speeds.append(_velocity(bodies[3]).x))
	same("reached", blast.apply_impulse(), 4)
	same("order", hits.map(func(hit: Dictionary) -> Node: return hit.collider), bodies)
	near("the last impulse lands before the first signal", speeds[0], 2.5, 0.01)
	near_vector("impulse", from_engine(hits[0].impulse), xy(0, 7.5), 0.01)
	near_vector("position", from_engine(hits[0].position), xy(0, 1), 0.01)
	near("strength", hits[0].strength, 0.75, 0.001)
	await ticks(3)
	near_vector("frozen", position_of(bodies[2]), xy(0, -2.5), 0.0001)


func check_handlers_may_free_bodies_and_blast_again() -> void:
	var bodies := [floating(ball(0.5), xy(1, 0)), floating(ball(0.5), xy(-2, 0)), floating(ball(0.5), xy(0, 3))]
	await ticks(1)
	var blast := _blast({"radius": 4.0 * unit})
	var hits := _hits_of(blast)
	var chain := func(_body: Node, _impulse: Variant, _at: Variant, _strength: float) -> void:
		bodies[1].free()
		blast.apply_impulse()
	blast.body_hit.connect(chain, CONNECT_ONE_SHOT)
	same("reached", blast.apply_impulse(), 3)
	same("signals", hits.size(), 4)


func check_impulse_applied_is_deferred_and_survives_queue_free() -> void:
	var events: Array[String] = []
	var fire := func() -> void:
		var blast := _blast()
		blast.apply_impulse()
		blast.queue_free()
		events.append("fired")
		await blast.impulse_applied
		events.append("applied")
	fire.call()
	same_events("at once", events, "fired")
	await ticks(1)
	get_tree().create_timer(0.0, true, true).timeout.connect(fire)
	await ticks(2)
	create_tween().tween_callback(fire)
	await ticks(3)
	same_events("from a tick, a timer and a tween", events, "fired applied fired applied fired applied")


func check_a_blast_that_cancels_its_free_signals_once() -> void:
	var blast := _blast()
	var stubborn := GDScript.new()
	stubborn.source_code = STUBBORN % blast.get_class()
	stubborn.reload()
	blast.set_script(stubborn)
	var events: Array[String] = []
	blast.impulse_applied.connect(events.append.bind("applied"))
	blast.apply_impulse()
	blast.free()
	await ticks(2)
	same_events("while it lives on", events, "applied")
	blast.free()
	await ticks(1)
	same_events("still, once it is gone", events, "applied")


func check_a_rocket_blasts_hides_and_frees_itself() -> void:
	fixed(box(2, 6), xy(1, 0))
	var crate := floating(ball(0.3), xy(-0.5, 1.5))
	var script: GDScript = load("res://api/support/rocket_%dd.gd" % (2 if flat else 3))
	var options := {"velocity": xy(10, 0), "gravity_scale": 0.0, "contact_monitor": true, "max_contacts_reported": 1}
	var rocket := spawn(script.new(), ball(0.2), xy(-1, 0), options)
	await ticks(10)
	same("still there", is_instance_valid(rocket), false)
	within("the crate's speed", velocity_of(crate).length(), 10, 0.01)


func check_it_fires_from_integrate_forces() -> void:
	var body := floating(ball(0.5), xy(2, 0))
	var reached := []
	var bomb := probe(ball(0.1), xy(0, 20))
	await ticks(1)
	bomb.integrating.connect(func(_state: Object) -> void: reached.append(_fire(Vector3.ZERO)), CONNECT_ONE_SHOT)
	await ticks(3)
	same("reached", reached, [1])
	near_vector("velocity", velocity_of(body), xy(10, 0), 0.01)


func check_bad_values_are_refused() -> void:
	var blast := _blast()
	var bad := {"radius": [-1.0, NAN], "force": [NAN, INF], "spin": [-0.1, 1.1, NAN], "falloff": [-1, 3]}
	for property: String in bad:
		var old: Variant = blast.get(property)
		for value: Variant in bad[property]:
			await expect_error(property, func() -> void: blast.set(property, value))
		same(property, blast.get(property), old)
	remove_child(blast)
	await expect_error("not in the scene tree", func() -> void: same("reached", blast.apply_impulse(), 0))
	blast.free()


func check_by_area_and_max_speed_move_a_can_a_crate_and_a_car_alike() -> void:
	var can := floating(ball(0.05), xy(0, 2), {"mass": 0.02})
	var crate := floating(box(1, 1), xy(2, 0), {"mass": 20.0})
	var car := floating(box(1.5, 1, 4), xy(-2, 0), {"mass": 1000.0})
	attach(car, box(1, 2, 2), xy(-0.5, 0))
	await ticks(1)
	# In 2D the force is for each pixel, so the units of length cancel.
	_fire(Vector3.ZERO, {"force": 300.0, "by_area": true, "max_speed": 30 * unit, "spin": 0.0})
	near_vector("can", _velocity(can), xy(0, 30), 0.01)
	near_vector("crate", _velocity(crate), xy(15, 0), 0.01)
	near_vector("car, whose shapes hide each other", _velocity(car), xy(-0.6 if flat else -1.8, 0), 0.01)


func check_upward_bias_turns_the_push_but_keeps_its_strength() -> void:
	var body := floating(box(1, 1), xy(2.5, 0))
	await ticks(1)
	_fire(Vector3.ZERO, {"upward_bias": 1.5 * unit, "falloff": 1, "spin": 0.0})
	near_vector("velocity", _velocity(body), xy(4, 3), 0.01)
	var blast := _blast()
	await expect_error("max_speed", blast.set.bind("max_speed", -1.0))
	await expect_error("upward_bias", blast.set.bind("upward_bias", NAN))


func check_what_a_handler_unfreezes_is_thrown_once() -> void:
	var bodies := []
	for i in 4:
		var options := {"mass": 2.0, "freeze": true, "freeze_mode": i % 2}
		bodies.append(floating(ball(0.5), xy(2, 0).rotated(Vector3.BACK, i * PI / 2), options))
	await ticks(2)
	var let_go := func(body: Node, impulse: Variant, _at: Variant, _strength: float) -> void:
		body.freeze = body == bodies[3]
		if body == bodies[2] and on_impetus:
			body.apply_central_impulse(impulse)
	var blast := _blast({"radius": 4.0 * unit})
	blast.body_hit.connect(let_go)
	blast.apply_impulse()
	await ticks(2)
	for i in 4:
		near_vector("body %d" % i, _velocity(bodies[i]), [xy(5, 0), xy(0, 5), xy(-5, 0), Vector3.ZERO][i], 0.01)


func check_a_figure_that_a_handler_makes_limp_is_thrown_3d() -> void:
	var figure := Figure.new()
	add_child(figure)
	await ticks(3)
	var blast := _blast({"position": xy(-2, 1), "force": 6.0, "ignore_mass": true, "spin": 0.0, "collision_mask": 2})
	blast.body_hit.connect(figure.blend.go_limp.unbind(4))
	blast.apply_impulse()
	await ticks(10)
	between("speed", _velocity(figure.bodies.Hips).x, 4.5, 6.5)


func _blast(options := {}) -> Node:
	var blast: Node = make("RadialImpulse")
	for key: String in options:
		blast.set(key, options[key])
	add_child(blast)
	return blast


## Spawns, fires and frees a blast of 10 N·s and 4 m.
func _fire(at: Vector3, options := {}) -> int:
	var blast := _blast(options.merged({"radius": 4.0 * unit}))
	blast.global_position = to_engine(at)
	var reached: int = blast.apply_impulse()
	blast.queue_free()
	return reached


func _hits_of(blast: Node) -> Array[Dictionary]:
	var hits: Array[Dictionary] = []
	var record := func(body: Node, impulse: Variant, at: Variant, strength: float) -> void:
		hits.append({"collider": body, "impulse": impulse, "position": at, "strength": strength})
	blast.body_hit.connect(record)
	return hits


## From the server, which knows of an impulse at once.
func _velocity(body: Node) -> Vector3:
	return from_engine(server.body_get_state(body.get_rid(), PhysicsServer3D.BODY_STATE_LINEAR_VELOCITY))
