extends "res://lib/scene_3d.gd"
## An impact sensor on each of 2,000 boxes that rest in stacks of five and may not sleep.

const Sensors := preload("res://lib/sensors.gd")
const BASELINE := "the same scene without sensors"

var _sensors := Sensors.new()


func build() -> void:
	var side := scaled(20, 2)
	add_floor(side * PITCH)
	for i in side * side * 5:
		var place := grid(i, side, PITCH, 0.7) + Vector3.UP * 0.35
		add_rigid_node(mixed[1], Transform3D(Basis.IDENTITY, place)).can_sleep = false
	if not is_baseline:
		nodes.map(_sensors.add_to)


func check(_n: int) -> void:
	check_contained(AABB(Vector3(-500, 0, -500), Vector3(1000, 4, 1000)), 0.1)


func check_outcome() -> void:
	if not is_baseline:
		at_most("impacts per sensor", _sensors.mean_impacts(), 0)
