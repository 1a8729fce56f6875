extends "res://api/pixel/level.gd"
## PixelSolid2D pushing, carrying and squishing.


class Climber:
	extends PixelActor2D

	var rides: Callable

	func _is_riding(solid: PixelSolid2D) -> bool:
		return rides.call(solid)


func check_it_carries_riders_and_is_never_blocked() -> void:
	var platform := solid_at(0, 16, 64)
	var rider := actor_at(0, 0)
	var hovering := actor_at(20, -1)
	solid_at(70, 16)
	platform.move(Vector2(10.25, 5.5))
	same("platform", [platform.position, platform.remainder], [Vector2(10, 22), Vector2(0.25, -0.5)])
	same("rider", [rider.position, rider.is_standing_on(platform)], [Vector2(10, 6), true])
	same("not a rider", hovering.position, Vector2(20, -1))
	platform.position.x += 5
	same("setting position carries nobody", rider.position, Vector2(10, 6))


func check_it_pushes_along_x_and_then_y_at_any_speed() -> void:
	var solid := solid_at(0, 0)
	var actors := [actor_at(500, 0), actor_at(990, 700), actor_at(0, 100)]
	solid.move(Vector2(1000, 1000))
	same("ahead on x", actors[0].position, Vector2(1016, 0))
	same("ahead on y", actors[1].position, Vector2(990, 1016))
	same("off the path", actors[2].position, Vector2(0, 100))


func check_pushing_beats_carrying() -> void:
	var lift := solid_at(0, 16)
	var rider := actor_at(0, 0)
	lift.move(Vector2(0, -7))
	same("lifted once", rider.position.y, -7.0)


func check_a_blocked_rider_is_left_behind_unharmed() -> void:
	var platform := solid_at(0, 16, 64)
	var rider := actor_at(10, 0)
	var squishes := watch_squishes(rider)
	solid_at(30, 0)
	platform.move(Vector2(9, 0))
	same("rider", [rider.right, squishes.size()], [30, 0])


func check_a_blocked_push_squishes_after_the_whole_move() -> void:
	var crusher := solid_at(-20, 0)
	var actor := actor_at(0, 0)
	var wall := solid_at(20, 0)
	var seen := []
	actor.squished.connect(func(by: PixelSolid2D) -> void: seen.append([by, by.position, actor.position]))
	crusher.move(Vector2(8, 0))
	same("an exact fit", [actor.position.x, seen], [4.0, []])
	crusher.move(Vector2(3, 2))
	same("squished", seen, [[crusher, Vector2(-9, 2), Vector2(4, 0)]])
	same("against", actor.get_last_collider(), wall)


func check_one_way_solids_lift_and_never_squish() -> void:
	var ledge := ledge_at(0, 20, 64)
	var above := actor_at(0, 0)
	var within_it := actor_at(20, 5)
	var beside := actor_at(64, 10)
	var squishes := watch_squishes(above)
	solid_at(0, -26)
	ledge.move(Vector2(5, -10))
	same("lifted", above.position, Vector2(0, -6))
	same("passed", [within_it.position, beside.position], [Vector2(20, 5), Vector2(64, 10)])
	ledge.move(Vector2(0, -10))
	same("under a ceiling", [above.position.y, squishes.size()], [-10.0, 0])


func check_two_solids_carry_once() -> void:
	for speed: Vector2 in [Vector2(2, 0), Vector2(0.5, 0), Vector2(0, 2), Vector2(1, -1), Vector2(-1, 3)]:
		for in_one_tick: bool in [false, true]:
			var floors := [solid_at(-32, 16, 32), solid_at(0, 16, 32)]
			floors[1].remainder.x = 0.25
			var rider := actor_at(-8, 0)
			for tick in 8:
				floors[0].move(speed)
				rider.move_y(1)
				floors[1].move(speed)
				if not in_one_tick:
					await get_tree().physics_frame
			same("at %s" % speed, rider.position, Vector2(-8, 0) + speed * 8)
			for node: Node in floors + [rider]:
				node.free()


func check_a_resting_floor_does_not_hold_a_rider_back() -> void:
	var resting := solid_at(-32, 16, 32)
	var moving := solid_at(0, 16, 32)
	var rider := actor_at(-8, 0)
	resting.move(Vector2.ZERO)
	moving.move(Vector2(3, 0))
	same("carried", rider.position.x, -5.0)


func check_a_rider_that_is_its_child_moves_once() -> void:
	var platform := solid_at(0, 16)
	var rider := actor_at(0, -16, platform)
	platform.move(Vector2(5, -3))
	same("rider", rider.global_position, Vector2(5, -3))


func check_layers_and_enabled_apply() -> void:
	var solid := solid_at(0, 0)
	var actor := actor_at(16, 0)
	actor.collision_mask = 2
	solid.move(Vector2(4, 0))
	same("not scanned", actor.position.x, 16.0)
	actor.position.x = 20
	solid.collision_layer = 2
	solid.enabled = false
	solid.move(Vector2(4, 0))
	same("disabled", [solid.position.x, actor.position.x], [8.0, 20.0])


func check_is_riding_can_be_overridden() -> void:
	var wall := solid_at(16, 0)
	var platform := solid_at(0, 16)
	var climber: Climber = put(Climber.new(), 0, 0)
	climber.rides = func(solid: PixelSolid2D) -> bool: return climber.intersects(solid, Vector2i.RIGHT)
	platform.move(Vector2(-3, 0))
	wall.move(Vector2(0, -40))
	same("holds the wall, as it was before the move", climber.position, Vector2(0, -40))
	var late := actor_at(500, 500)
	late.set_script(Climber)
	late.set(&"rides", func(_solid: PixelSolid2D) -> bool: return true)
	platform.move(Vector2(-3, 0))
	same("a script set later", late.position.x, 497.0)


func check_is_riding_may_free_nodes() -> void:
	var platform := solid_at(0, 16, 64)
	var climbers := [put(Climber.new(), 0, 0), put(Climber.new(), 20, 0)]
	climbers[0].rides = func(_solid: PixelSolid2D) -> bool: return true
	climbers[1].rides = func(_solid: PixelSolid2D) -> bool:
		climbers[0].free()
		return true
	platform.move(Vector2(2, 0))
	same("the survivor", climbers[1].position.x, 22.0)
	climbers[1].rides = func(solid: PixelSolid2D) -> bool:
		solid.free()
		return true
	platform.move(Vector2(2, 0))
	same("no solid, no move", climbers[1].position.x, 22.0)


func check_squished_may_do_anything() -> void:
	var crusher := solid_at(0, -16, 100)
	solid_at(0, 16, 100)
	var actors := [actor_at(0, 0), actor_at(20, 0), actor_at(40, 0), actor_at(60, 0)]
	var retreat := func(solid: PixelSolid2D) -> void:
		actors[1].free()
		actors[0].position.y = -500
		solid.move(Vector2(0, -10))
	actors[0].squished.connect(retreat)
	actors[2].squished.connect(func(solid: PixelSolid2D) -> void: solid.free())
	var last := watch_squishes(actors[3])
	crusher.move(Vector2(0, 4))
	same("respawned", actors[0].position.y, -500.0)
	same("the crusher is gone", [is_instance_valid(crusher), last.size(), actors[3].move_y(-99)], [false, 0, false])


func check_a_bad_move_changes_nothing() -> void:
	var solid := solid_at(1, 2)
	await expect_error("not finite", solid.move.bind(Vector2(3.25, NAN)))
	same("state", [solid.position, solid.remainder], [Vector2(1, 2), Vector2.ZERO])
	var rider := actor_at(1, -14)
	solid.move(Vector2(0, -1e9))
	var short := 2 if OS.has_feature("double") else 64
	same("a billion pixels", [solid.top, rider.intersects(solid)], [-1_000_000_000 + short, false])
