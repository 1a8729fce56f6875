extends "res://api/pixel/level.gd"
## Pixel nodes in replayed ticks, many of which pass within one frame.


func engines() -> Array[String]:
	return [IMPETUS]


func check_a_second_solid_takes_over_at_once_in_a_replay() -> void:
	var history := ImpetusHistory2D.new()
	add_child(history)
	var floors := [solid_at(-32, 16, 32), solid_at(0, 16, 32)]
	var rider := actor_at(-8, 0)
	for platform: PixelSolid2D in floors:
		platform.move(Vector2(2, 0))
		history.step(DT)
	same("carried", rider.position.x, -4.0)


func check_assigning_the_remainder_begins_a_tick_of_a_replay_by_hand() -> void:
	var floors := [solid_at(-32, 16, 32), solid_at(0, 16, 32)]
	var rider := actor_at(-8, 0)
	for platform: PixelSolid2D in floors:
		rider.remainder = rider.remainder
		platform.move(Vector2(2, 0))
	same("carried", rider.position.x, -4.0)
