extends "res://lib/check.gd"
## BodyAttractor and the round query parameters, on every engine.

enum { CONSTANT, LINEAR, INVERSE_SQUARE }


func engines() -> Array[String]:
	return ALL_ENGINES


## Lengths and strength are in metres.
func _attractor(parent: Node, at: Vector3, options := {}) -> Node:
	var attractor: Node = make("BodyAttractor")
	attractor.position = to_engine(at)
	var all := options.merged({"radius": 8.0, "core_radius": 0.5, "strength": 10.0, "falloff": CONSTANT})
	for key: String in all:
		attractor.set(key, all[key] * unit if key in ["radius", "core_radius", "strength"] else all[key])
	parent.add_child(attractor)
	return attractor


## From rest at a point, over one step.
func _acceleration(body: Node, at: Vector3) -> Vector3:
	teleport(body, at)
	body.linear_velocity = to_engine(Vector3.ZERO)
	await ticks(1)
	return velocity_of(body) / DT


func check_defaults() -> void:
	var attractor: Node = make("BodyAttractor")
	add_child(attractor)
	var expected := {
		"enabled": true, "ignore_mass": true, "falloff": LINEAR, "drag": 0.0, "collision_mask": 1,
		"apply_reaction": true, "radius": 400.0 if flat else 8.0, "core_radius": 16.0 if flat else 0.5,
	}
	for key: String in expected:
		same(key, attractor.get(key), expected[key])
	near("strength", attractor.strength, 9.8 * unit, 1e-4)
	same("falloffs", [attractor.CONSTANT, attractor.LINEAR, attractor.INVERSE_SQUARE], [0, 1, 2])


func check_bad_values_are_refused() -> void:
	var attractor := _attractor(self, Vector3.ZERO)
	for bad: Array in [["radius", -1.0], ["core_radius", -1.0], ["drag", -1.0], ["strength", NAN], ["falloff", 3]]:
		var old: Variant = attractor.get(bad[0])
		await expect_error(bad[0], func() -> void: attractor.set(bad[0], bad[1]))
		same(bad[0], attractor.get(bad[0]), old)


func check_falloffs() -> void:
	var attractor := _attractor(self, xy(1, 1), {"core_radius": 2.0})
	var body := floating(ball(0.2), xy(20, 0), {"mass": 3.0})
	await ticks(2)
	# At 4 m, and half way into the core.
	var shares := {CONSTANT: [1.0, 0.5], LINEAR: [0.5, 0.375], INVERSE_SQUARE: [0.25, 0.5]}
	for falloff: int in shares:
		attractor.falloff = falloff
		for place: Array in [[xy(0, 4), shares[falloff][0]], [xy(-1, 0), shares[falloff][1]], [xy(8.1, 0), 0.0]]:
			var at: Vector3 = xy(1, 1) + place[0]
			var pull: Vector3 = -place[0].normalized() * 10 * place[1]
			near_vector("field %d" % falloff, from_engine(attractor.get_field_at(to_engine(at))), pull, 1e-3)
			near_vector("pull %d" % falloff, await _acceleration(body, at), pull, 0.02)
	near_vector("at the centre", from_engine(attractor.get_field_at(attractor.position)), Vector3.ZERO, 0)


func check_force_repulsion_mask_and_switch() -> void:
	var attractor := _attractor(self, Vector3.ZERO, {"ignore_mass": false, "strength": -10.0})
	var body := floating(ball(0.2), xy(20, 0), {"mass": 4.0})
	await ticks(2)
	near_vector("10 N on 4 kg", await _acceleration(body, xy(3, 0)), xy(2.5, 0), 0.02)
	attractor.collision_mask = 2
	near_vector("masked out", await _acceleration(body, xy(3, 0)), Vector3.ZERO, 0)
	attractor.collision_mask = 1
	attractor.enabled = false
	near_vector("disabled", await _acceleration(body, xy(3, 0)), Vector3.ZERO, 0)
	near_vector("no field", from_engine(attractor.get_field_at(to_engine(xy(3, 0)))), Vector3.ZERO, 0)
	attractor.enabled = true
	remove_child(attractor)
	near_vector("out of the tree", await _acceleration(body, xy(3, 0)), Vector3.ZERO, 0)
	add_child(attractor)
	near_vector("back", await _acceleration(body, xy(3, 0)), xy(2.5, 0), 0.02)


func check_it_adds_up_and_acts_on_the_centre_of_mass() -> void:
	_attractor(self, xy(4, 1))
	_attractor(self, xy(0, 5), {"strength": 3.0})
	var body := rigid(ball(0.2), xy(20, 0), {"gravity_scale": 0.5, "center_of_mass_mode": 1})
	body.center_of_mass = to_engine(xy(0, 1))
	await ticks(2)
	near_vector("acceleration", await _acceleration(body, Vector3.ZERO), xy(10, 3 - G / 2), 0.03)
	near("spin", spin_of(body), 0, 1e-4)


func check_drag() -> void:
	_attractor(self, Vector3.ZERO, {"strength": 0.0, "drag": 1.0})
	var inside := floating(ball(0.2), Vector3.ZERO, {"velocity": xy(2, 0), "mass": 5.0})
	var outside := floating(ball(0.2), xy(0, 10), {"velocity": xy(2, 0)})
	await seconds(1)
	within("inside", velocity_of(inside).x, 2 * exp(-1), 0.03)
	within("outside", velocity_of(outside).x, 2, 1e-4)


func check_a_magnet_and_a_ball_conserve_momentum() -> void:
	var magnet := floating(ball(0.5), Vector3.ZERO, {"mass": 3.0})
	_attractor(magnet, Vector3.ZERO)
	var iron := floating(ball(0.3), xy(4, 0))
	await seconds(0.5)
	within("the magnet's speed", velocity_of(magnet).x, 10 * 0.5 / 3, 0.05)
	var momentum := 0.0
	for i in 30:
		await ticks(6)
		momentum = peak(momentum, (velocity_of(magnet) * 3 + velocity_of(iron)).length())
	at_most("momentum", momentum, 0.01)
	near("they end up together", position_of(magnet).distance_to(position_of(iron)), 0.8, 0.05)


func check_it_follows_its_parent_and_never_pulls_it() -> void:
	var magnet := floating(ball(0.5), Vector3.ZERO, {"velocity": xy(6, 0)})
	var arm: Node = make("Node")
	arm.position = to_engine(xy(0, 1))
	magnet.add_child(arm)
	_attractor(arm, xy(0, 1), {"apply_reaction": false, "radius": 3.0})
	var iron := floating(ball(0.2), xy(20, 0))
	await seconds(1)
	magnet.linear_velocity = to_engine(Vector3.ZERO)
	await ticks(2)
	near_vector("pull", await _acceleration(iron, position_of(magnet) + xy(2, 2)), xy(-10, 0), 0.05)
	near_vector("the parent's velocity", velocity_of(magnet), Vector3.ZERO, 0)


func check_a_reaction_off_centre_turns_the_parent() -> void:
	var magnet := floating(ball(0.5), Vector3.ZERO)
	magnet.inertia = 2.0 * unit * unit if flat else Vector3.ONE * 2
	var attractor := _attractor(magnet, xy(0, 1), {"enabled": false})
	floating(ball(0.2), xy(4, 1))
	await ticks(2)
	attractor.enabled = true
	await ticks(1)
	within("spin from 10 N at 1 m", spin_of(magnet), -10 * DT / 2, 0.01)


func check_round_query_parameters() -> void:
	var query: RefCounted = make("PhysicsCircleQueryParameters" if flat else "PhysicsSphereQueryParameters")
	fixed(box(1, 1), xy(3, 0), {"name": "near"})
	fixed(box(1, 1), xy(6, 0), {"name": "far"})
	await ticks(2)
	same("it is a shape query", query.is_class("PhysicsShapeQueryParameters" + ("2D" if flat else "3D")), true)
	query.transform = pose(xy(1, 0))
	for case: Array in [[1.4, ""], [1.6, "near"], [4.6, "far,near"]]:
		query.radius = case[0] * unit
		same("within %s" % case[0], hit_names(space_state().intersect_shape(query)), case[1])
	await expect_error("radius", func() -> void: query.radius = -1.0)
	near("radius", query.radius, 4.6 * unit, 1e-3)


## With linear drag k, the speed after t is g (1 - e^-kt) / k.
func check_a_script_with_its_own_gravity_and_drag() -> void:
	var body := probe(ball(0.5), Vector3.ZERO, {"custom_integrator": true})
	body.integrating.connect(func(state: Object) -> void:
		state.linear_velocity += (to_engine(xy(4, 0)) - state.linear_velocity * 2) * state.step
	)
	await seconds(2)
	near_vector("velocity", velocity_of(body), xy(2 * (1 - exp(-4)), 0), 0.02)
	near_vector("position", position_of(body), xy(3 + exp(-4), 0), 0.1)


## A hand-written magnet that hangs from a spring of 120 N/m and 14 N s/m.
func check_a_script_with_its_own_field_and_spring() -> void:
	var magnet := probe(ball(0.3), xy(0, 1), {"mass": 2.0, "collision_layer": 2, "collision_mask": 2})
	var near_ball := floating(ball(0.2), xy(3, -2 * G / 120))
	var far_ball := floating(ball(0.2), xy(-6, 0))
	var pulls := [0]
	var integrate := func(state: Object) -> void:
		var query: RefCounted = make("PhysicsCircleQueryParameters" if flat else "PhysicsSphereQueryParameters")
		query.radius = 4 * unit
		query.transform = state.transform
		for hit: Dictionary in state.get_space_state().intersect_shape(query, 16):
			if hit.collider != magnet:
				hit.collider.apply_central_force(to_engine(xy(-0.5, 0)))
				pulls[0] += 1
		state.apply_central_force(-state.transform.origin * 120 - state.linear_velocity * 14)
	magnet.integrating.connect(integrate)
	await seconds(2.5)
	near_vector("the magnet sags by mg / k", position_of(magnet), xy(0, -2 * G / 120), 0.005)
	between("pulls", pulls[0], 147, 150)
	within("the ball in range", velocity_of(near_ball).x, -0.5 * 2.5, 0.03)
	near_vector("the ball out of range", velocity_of(far_ball), Vector3.ZERO, 0)
