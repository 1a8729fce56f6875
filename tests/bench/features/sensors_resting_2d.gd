extends "res://lib/scene_2d.gd"
## An impact sensor on each of 2,000 boxes that rest in stacks of five and may not sleep.

const Sensors := preload("res://lib/sensors.gd")
const BASELINE := "the same scene without sensors"

var _sensors := Sensors.new()


func build() -> void:
	var columns := scaled(400)
	add_floor(columns * PITCH)
	for i in columns * 5:
		add_rigid_node(mixed[1], Transform2D(0, grid(i, columns, PITCH, 28) + Vector2.UP * 14)).can_sleep = false
	if not is_baseline:
		nodes.map(_sensors.add_to)


func check(_n: int) -> void:
	check_contained(Rect2(-1e5, -150, 2e5, 150), 5)


func check_outcome() -> void:
	if not is_baseline:
		at_most("impacts per sensor", _sensors.mean_impacts(), 0)
