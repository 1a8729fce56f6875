extends "res://lib/scene_3d.gd"
## A fracture on each of 2,000 boxes that rest in stacks of five and may not sleep.

const BASELINE := "the same scene without fractures"


func build() -> void:
	var side := scaled(20, 2)
	add_floor(side * PITCH)
	for i in side * side * 5:
		var body := add_rigid_node(mixed[1], Transform3D(Basis.IDENTITY, grid(i, side, PITCH, 0.7) + Vector3.UP * 0.35))
		body.can_sleep = false
		if not is_baseline:
			body.add_child(ImpetusFracture3D.new())


func check(_n: int) -> void:
	check_contained(AABB(Vector3(-500, 0, -500), Vector3(1000, 4, 1000)), 0.1)
	at_most("bodies", get_child_count(), nodes.size())
