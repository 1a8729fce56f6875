extends "res://lib/scene_2d.gd"
## A fracture on each of 2,000 boxes that rest in stacks of five and may not sleep.

const BASELINE := "the same scene without fractures"


func build() -> void:
	var columns := scaled(400)
	add_floor(columns * PITCH)
	for i in columns * 5:
		var body := add_rigid_node(mixed[1], Transform2D(0, grid(i, columns, PITCH, 28) + Vector2.UP * 14))
		body.can_sleep = false
		if not is_baseline:
			body.add_child(ImpetusFracture2D.new())


func check(_n: int) -> void:
	check_contained(Rect2(-1e5, -150, 2e5, 150), 5)
	at_most("bodies", get_child_count(), nodes.size())
