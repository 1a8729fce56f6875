extends "res://lib/check.gd"
## Tall stacks stand, and then sleep within seconds.


func _expect_rest(bodies: Array, size: float) -> void:
	var start := position_of(bodies[-1])
	await seconds(5)
	near_vector("top", position_of(bodies[-1]), start, 0.02 * start.y + 0.1 * size)
	same("awake", bodies.filter(func(body: Node) -> bool: return not body.sleeping).size(), 0)
	for body: Node in bodies:
		body.free()


func check_forty_convex_cubes_3d() -> void:
	ground()
	var cube := prism([xy(-0.5, -0.5), xy(0.5, -0.5), xy(0.5, 0.5), xy(-0.5, 0.5)])
	await _expect_rest(range(40).map(func(level: int) -> Node: return rigid(cube, xy(0, level + 0.5))), 1)


func check_thirty_boxes_2d() -> void:
	ground()
	for size: float in [0.16, 0.64]:
		var square := box(size, size)
		var place := func(level: int) -> Node: return rigid(square, xy(0, level + 0.5) * size)
		await _expect_rest(range(30).map(place), size)


func check_a_pyramid_of_1600_small_boxes_2d() -> void:
	ground()
	var square := box(0.16, 0.16)
	var bodies := []
	for row in 57:
		for i in 57 - row:
			bodies.append(rigid(square, xy(i + 0.5 * row - 28, row + 0.5) * 0.16))
	await _expect_rest(bodies, 0.16)


func check_dice_planks_and_barrels_3d() -> void:
	ground()
	for shape: Array in [[box(0.05, 0.05), 0.05], [box(3, 0.1, 0.5), 0.1], [cylinder(0.4, 1), 1.0]]:
		var place := func(level: int) -> Node: return rigid(shape[0], xy(0, level + 0.5) * shape[1])
		await _expect_rest(range(10).map(place), shape[1])


func check_boxes_dropped_on_each_other() -> void:
	ground()
	var bodies := range(12).map(func(level: int) -> Node: return rigid(box(1, 1), xy(0.02 * (level % 3), 1.3 * level + 1)))
	await seconds(4)
	near("height", position_of(bodies[-1]).y, 11.5, 0.1)
	await _expect_rest(bodies, 1)
