extends "res://scenes/3d/node_pile.gd"
## An impact sensor on each of about 2,000 nodes in a stirred pile.

const Sensors := preload("res://lib/sensors.gd")
const BASELINE := "the same scene without sensors"

var _sensors := Sensors.new()


func build() -> void:
	size_scale *= 2.25
	timed_ticks = 200
	super()
	if not is_baseline:
		nodes.map(_sensors.add_to)


func check_outcome() -> void:
	if not is_baseline:
		at_least("impacts per sensor", _sensors.mean_impacts(), 2)
