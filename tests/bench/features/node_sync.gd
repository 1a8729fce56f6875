extends "res://lib/scene_3d.gd"
## 2,000 bodies that fall freely. The difference between the two times is the cost of syncing their nodes.

const BASELINE := "the same bodies without nodes"


func build() -> void:
	for i in scaled(2000):
		var where := tumbled(grid(i, 45, 4.0))
		if is_baseline:
			add_body(mixed[0], where)
		else:
			add_rigid_node(mixed[0], where)


func check_outcome() -> void:
	for point in positions():
		at_most("height", point.y, -100)
