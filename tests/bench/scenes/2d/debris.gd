extends "res://lib/pit_2d.gd"
## Bodies of three or four shapes each, stirred by paddles. Server bodies.


func build() -> void:
	var limbs: Array[Shape2D] = [box(Vector2(9, 20)), capsule(5, 22), polygon(9, 5)]
	for place in add_pit(scaled(10), 8):
		var body := add_body(disc(CORE), tumbled(place))
		for limb in rng.randi_range(2, 3):
			attach(body, limbs[rng.randi() % limbs.size()], tumbled(Vector2.ZERO).translated_local(Vector2(0, 10)))


func check(n: int) -> void:
	check_contained(room, 2000)
	check_moving(n, 0.3)


func check_last(_n: int) -> void:
	check_solid()
