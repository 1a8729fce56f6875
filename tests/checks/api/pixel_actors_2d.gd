extends "res://api/pixel/level.gd"
## PixelActor2D among solids that stand still.


func check_a_move_stops_at_the_first_wall_at_any_speed() -> void:
	for direction: Vector2 in [Vector2.LEFT, Vector2.RIGHT, Vector2.UP, Vector2.DOWN]:
		var wall := solid_at(direction.x * 100, direction.y * 100)
		for speed: float in [85.0, 1000.0, 1e9, 1e300]:
			var actor := actor_at(0, 0)
			var blocked := actor.move_x(direction.x * speed) or actor.move_y(direction.y * speed)
			same("end", [blocked, actor.position, actor.get_last_collider()], [true, direction * 84, wall])
	same("arriving is not being blocked", actor_at(0, 0).move_x(84), false)


func check_sixteen_pixels_fit_a_gap_of_sixteen() -> void:
	solid_at(-16, 20)
	solid_at(16, 20)
	same("in line", actor_at(0, 0).move_y_exact(100), false)
	same("a pixel off", actor_at(1, 0).move_y_exact(100), true)


func check_the_remainder_rounds_half_to_even() -> void:
	var actor := actor_at(0, 0)
	var states := []
	for pixels: float in [0.5, 0.0, 1.0, -2.0, 0.75]:
		actor.move_x(pixels)
		states.append([actor.position.x, actor.remainder.x])
	same("states", states, [[0.0, 0.5], [0.0, 0.5], [2.0, -0.5], [0.0, -0.5], [0.0, 0.25]])
	actor.move_y(0.25)
	actor.move_x_exact(3)
	same("an exact move keeps it", [actor.position.x, actor.remainder], [3.0, Vector2(0.25, 0.25)])
	actor.zero_remainder_x()
	same("x zeroed", actor.remainder, Vector2(0, 0.25))
	actor.zero_remainder_y()
	same("y zeroed", actor.remainder, Vector2.ZERO)


func check_on_collide_comes_after_the_move_and_the_zeroing() -> void:
	var actor := actor_at(0, 0)
	solid_at(20, 0)
	var seen := []
	var note := func() -> void: seen.append([actor.position.x, actor.remainder])
	actor.move_y(0.25, note)
	actor.move_x(1.25, note)
	actor.move_x(10.0, note)
	actor.remainder.x = 0.25
	actor.move_x_exact(1, note)
	same("calls", seen, [[4.0, Vector2(0, 0.25)], [4.0, Vector2(0, 0.25)]])


func check_it_walks_out_of_an_overlap_and_through_actors() -> void:
	var actor := actor_at(0, 0)
	solid_at(8, 0, 40)
	actor_at(60, 0)
	solid_at(100, 0)
	same("inside", actor.collides_at(Vector2i.ZERO), true)
	actor.move_x(500)
	same("x", actor.position.x, 84.0)


func check_one_way_solids_block_only_from_above() -> void:
	ledge_at(0, 0)
	same("from below", actor_at(0, 20).move_y(-60), false)
	same("from the side", actor_at(-30, -8).move_x(60), false)
	same("from one pixel in", actor_at(0, -15).move_y(60), false)
	same("looking up", actor_at(0, 4).collides_at(Vector2i.UP), false)
	same("looking down from inside", actor_at(0, -15).is_on_floor(), false)
	var actor := actor_at(0, -50)
	same("looking down", actor.collides_at(Vector2i(3, 35)), true)
	same("from above", [actor.move_y(1000), actor.bottom, actor.is_on_floor()], [true, 0, true])


func check_drop_through_needs_only_one_way_floors() -> void:
	ledge_at(0, 16)
	var actor := actor_at(0, 0)
	var solid := solid_at(15, 16)
	same("partly on a solid", [actor.drop_through(), actor.top], [false, 0])
	solid.free()
	same("on the ledge", [actor.drop_through(), actor.top, actor.is_on_floor()], [true, 1, false])
	same("in the air", [actor.drop_through(), actor.top], [false, 1])


func check_the_last_collider() -> void:
	var actor := actor_at(0, 0)
	same("none yet", actor.get_last_collider() == null, true)
	solid_at(-12, 16)
	var wider := solid_at(4, 16)
	actor.move_y(5)
	actor.move_x(1)
	same("the one met most", actor.get_last_collider(), wider)
	wider.free()
	same("freed", actor.get_last_collider() == null, true)


func check_fractional_positions_move_by_whole_pixels() -> void:
	solid_at(5000, 0)
	for x: float in [0.25, -0.5, 0.49999997]:
		var actor := actor_at(x, 0)
		actor.move_x(9000)
		same("right", actor.right, 5000)
	var child := actor_at(0.25, 0, put(Node2D.new(), 0.1, 0.3))
	child.move_x(3)
	same("the fraction stays", child.position, Vector2(3.25, 0))


func check_position_and_remainder_are_all_of_its_state() -> void:
	var actor := actor_at(0, 0)
	solid_at(40, 0, 8, 30)
	actor.move_x(0.3)
	var saved := [actor.position, actor.remainder]
	var runs := [[], []]
	for run: Array in runs:
		actor.position = saved[0]
		actor.remainder = saved[1]
		for tick in 60:
			run.append([actor.move_x(1.37), actor.move_y(0.71), actor.position, actor.remainder])
	same("replay", runs[0] == runs[1], true)


func check_huge_moves_and_solids() -> void:
	var ground := solid_at(0, 16)
	ground.rect = Rect2i(-1_000_000_000, 0, 2_100_000_000, 2_147_483_647)
	var actor := actor_at(0, 0)
	same("a billion", [actor.move_x(1e9), actor.left, actor.is_on_floor()], [false, 1_000_000_000, true])
	same("bottom", ground.bottom, 2_147_483_663)
	actor.move_x_exact(-9_223_372_036_854_775_807)
	same("the edge of the world", actor.left, -(1 << 30))
	var wall := solid_at(1e9, 0)
	same("stops short far out", [actor.move_x(3e9), actor.intersects(wall)], [true, false])


func check_bad_moves_change_nothing() -> void:
	var actor := actor_at(1, 2)
	actor.remainder = Vector2(0.25, 0.25)
	await expect_error("move_x", actor.move_x.bind(NAN))
	await expect_error("not finite", actor.move_y.bind(-INF))
	await expect_error("remainder", func() -> void: actor.remainder = Vector2(NAN, 0))
	remove_child(actor)
	await expect_error("not in the scene tree", actor.move_x.bind(5.5))
	same("state", [actor.position, actor.remainder], [Vector2(1, 2), Vector2(0.25, 0.25)])
	add_child(actor)
	solid_at(17, 2)
	await expect_error("on_collide", func() -> void: same("blocked", actor.move_x(5, actor.move_y), true))


func check_on_collide_may_do_anything() -> void:
	var actor := actor_at(0, 0)
	var walls := [solid_at(20, 0), solid_at(40, 0), solid_at(60, 0)]
	var smash := func() -> void:
		actor.get_last_collider().free()
		actor.move_x(100, walls[1].set_enabled.bind(false))
	actor.move_x(100, smash)
	same("moved again from inside", actor.right, 40)
	var elsewhere := put(Node2D.new(), 0, 100)
	actor.move_x(100, actor.reparent.bind(elsewhere, false))
	same("reparented", [actor.right, actor.top, actor.move_x(1)], [60, 100, false])
	var doomed := actor_at(0, 0)
	same("blocked", doomed.move_x(100, func() -> void: doomed.free()), true)
	same("freed from inside", is_instance_valid(doomed), false)
