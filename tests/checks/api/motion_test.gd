extends "res://api/motion/walker.gd"
## What body_test_motion returns.


func check_every_field_of_a_hit() -> void:
	var wall := fixed(ball(0.1), xy(5.5, 9), {"constant_linear_velocity": to_engine(xy(0, 2))})
	attach(wall, box(1, 4, 4), xy(0, -9))
	var body := character(ball(0.1), Vector3.ZERO)
	attach(body, ball(0.5), xy(1, 0))
	var hit := test_motion(body, xy(10, 0))
	near_vector("travel", from_engine(hit.get_travel()), xy(3.5, 0), 0.001)
	near_vector("remainder", from_engine(hit.get_remainder()), xy(6.5, 0), 0.001)
	between("safe", hit.get_collision_safe_fraction(), 0.3499, 0.35)
	between("unsafe", hit.get_collision_unsafe_fraction(), 0.35, 0.3501)
	near_vector("point", from_engine(hit.get_collision_point()), xy(5, 0), 0.001)
	near_vector("normal", direction(hit.get_collision_normal()), Vector3.LEFT, 0.0001)
	near_vector("velocity", from_engine(hit.get_collider_velocity()), xy(0, 2), 0.0001)
	between("depth", hit.get_collision_depth() / unit, 0.0005, 0.0011)
	same("shapes", [hit.get_collision_local_shape(), hit.get_collider_shape()], [1, 1])
	same("collider", hit.get_collider() == wall and hit.get_collider_rid() == wall.get_rid(), true)
	near_vector("the body has not moved", position_of(body), Vector3.ZERO, 0)


func check_a_graze_stops_where_it_touches() -> void:
	fixed(ball(1), xy(5, 1.499))
	var hit := test_motion(character(ball(0.5), Vector3.ZERO), xy(10, 0))
	near("travel", from_engine(hit.get_travel()).x, 5 - sqrt(1.5 * 1.5 - 1.499 * 1.499), 0.025)


func check_what_is_left_out() -> void:
	area(box(1, 1), xy(2, 0))
	fixed(box(1, 1), xy(4, 0), {"collision_layer": 2})
	var walls: Array[Node] = []
	for i in 6:
		walls.append(fixed(box(1, 1), xy(6 + 2 * i, 0), {"collision_mask": 0}))
	var body := character(ball(0.5), Vector3.ZERO)
	same("areas and other layers", test_motion(body, xy(20, 0)).get_collider(), walls[0])
	body.add_collision_exception_with(walls[0])
	walls[1].add_collision_exception_with(body)
	walls[2].get_child(0).disabled = true
	var excluded := {"exclude_bodies": [walls[3].get_rid()], "exclude_objects": [walls[4].get_instance_id()]}
	same("exceptions and exclusions", test_motion(body, xy(20, 0), excluded).get_collider(), walls[5])
	body.get_child(0).disabled = true
	same("a body without shapes", body.move_and_collide(to_engine(xy(20, 0))) == null, true)
	near("goes all the way", position_of(body).x, 20, 0.0001)


func check_recovery() -> void:
	ground()
	var body := character(box(1, 1), xy(0, 0.49))
	same("is no collision by default", test_motion(body, Vector3.ZERO), null)
	var hit := test_motion(body, Vector3.ZERO, {"recovery_as_collision": true})
	near_vector("travel", from_engine(hit.get_travel()), xy(0, 0.01), 0.001)
	near_vector("normal", direction(hit.get_collision_normal()), Vector3.UP, 0.0001)
	same("safe", hit.get_collision_safe_fraction(), 1.0)
	same("leaving is no collision", test_motion(body, xy(0, 1), {"recovery_as_collision": true}), null)


func check_starting_deep_inside_is_a_collision() -> void:
	var wall := fixed(box(1, 4, 4), xy(2, 0))
	var body := character(ball(0.5), Vector3.ZERO)
	same("a free place", body.test_move(pose(xy(0.9, 0)), to_engine(Vector3.ZERO)), false)
	same("a taken place", body.test_move(pose(xy(1.2, 0)), to_engine(Vector3.ZERO)), true)
	var hit := test_motion(body, xy(-1, 0), {"from": pose(xy(1.2, 0))})
	same("collider", hit.get_collider(), wall)
	near_vector("normal", direction(hit.get_collision_normal()), Vector3.LEFT, 0.0001)
	near_vector("it still gets out and away", from_engine(hit.get_travel()), xy(-1.2, 0), 0.001)


func check_priority_decides_a_squeeze() -> void:
	var left := fixed(box(1, 4, 4), xy(-0.9, 0))
	fixed(box(1, 4, 4), xy(0.9, 0))
	for priority: float in [1.0, 9.0]:
		left.collision_priority = priority
		var body := character(box(1, 1), xy(0.05, 0), {"collision_layer": 0})
		var hit := test_motion(body, Vector3.ZERO, {"recovery_as_collision": true})
		near("priority %s" % priority, 0.05 + from_engine(hit.get_travel()).x, 0.1 * (priority - 1) / (priority + 1), 0.002)


func check_several_collisions_3d() -> void:
	ground()
	fixed(box(1, 4, 4), xy(1, 0))
	fixed(box(4, 4, 1), Vector3(0, 0, 1))
	var body := character(ball(0.5), xy(0, 0.5))
	var hit := test_motion(body, Vector3(1, -0.5, 0.25), {"max_collisions": 6})
	same("count", hit.get_collision_count(), 3)
	var sum := Vector3.ZERO
	for i: int in hit.get_collision_count():
		sum += hit.get_collision_normal(i)
		at_most("deepest first", hit.get_collision_depth(i), hit.get_collision_depth(maxi(i - 1, 0)))
	near_vector("normals", sum, Vector3(-1, 1, -1), 0.0001)
	same("limited", test_motion(body, Vector3(1, -0.5, 0.25), {"max_collisions": 2}).get_collision_count(), 2)


## The server still has the body unscaled.
func check_the_scale_of_the_starting_transform() -> void:
	fixed(box(1, 4, 4), xy(5.5, 0))
	var body := character(null, Vector3.ZERO)
	attach(body, box(1, 1), xy(1, 0))
	for scale: float in [2.0, -1.0]:
		var from: Variant = body.transform.scaled(Vector2(scale, 1) if flat else Vector3(scale, 1, 1))
		var front := maxf(1.5 * scale, 0.5 * scale)
		near("scale %s" % scale, from_engine(test_motion(body, xy(10, 0), {"from": from}).get_travel()).x, 5 - front, 0.002)


func check_sees_edits_of_the_same_tick() -> void:
	var body := character(ball(0.5), Vector3.ZERO)
	var wall := fixed(box(1, 4, 4), xy(5.5, 0))
	near("added", from_engine(test_motion(body, xy(10, 0)).get_travel()).x, 4.5, 0.002)
	teleport(wall, xy(7.5, 0))
	near("moved", from_engine(test_motion(body, xy(10, 0)).get_travel()).x, 6.5, 0.002)
	body.get_child(0).shape.radius = unit
	near("resized", from_engine(test_motion(body, xy(10, 0)).get_travel()).x, 6, 0.002)
	wall.free()
	same("freed", test_motion(body, xy(10, 0)), null)


func check_bad_input_is_refused() -> void:
	var body := character(ball(0.5), Vector3.ZERO)
	await expect_error("motion", func() -> void: same("NaN", test_motion(body, xy(NAN, 0)), null))
	await expect_error("margin", func() -> void: test_motion(body, xy(1, 0), {"margin": INF}))
	var squashed: Variant = body.transform.scaled(Vector2(0, 1) if flat else Vector3(0, 1, 1))
	await expect_error("singular", func() -> void: test_motion(body, xy(1, 0), {"from": squashed}))
	server.body_set_space(body.get_rid(), RID())
	await expect_error("no space", func() -> void: test_motion(body, xy(1, 0)))
