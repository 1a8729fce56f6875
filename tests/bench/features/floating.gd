extends "res://lib/scene_3d.gd"
## 2,000 mixed bodies that float and may not sleep.

const BASELINE := "the same bodies awake on a floor"


func build() -> void:
	var side := scaled(45, 2)
	if is_baseline:
		add_floor(side * 2.0 * PITCH)
	else:
		var sea := Area3D.new()
		sea.add_child(ImpetusFluidVolume3D.new())
		add_node(sea, box(Vector3(1000, 20, 1000)), at(0, -10, 0))
	for i: int in side * side:
		add_rigid_node(mixed[i % mixed.size()], tumbled(grid(i, side, 2.0 * PITCH) + Vector3.UP * 0.6)).can_sleep = false


func check(_n: int) -> void:
	check_contained(AABB(Vector3(-500, -1.5, -500), Vector3(1000, 3, 1000)), 5.0)
