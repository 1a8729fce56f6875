extends "res://lib/check.gd"
## The signals of one step come in one order, whichever nodes the process met first.

var _events: Array[String] = []


func runs_alone() -> bool:
	return true


func check_after_a_sensor_came_first() -> void:
	await _check_order([_add_sensor, _add_breaker, _add_blend])


func check_after_a_breaker_came_first() -> void:
	await _check_order([_add_breaker, _add_blend, _add_sensor])


func check_after_a_blend_came_first() -> void:
	await _check_order([_add_blend, _add_sensor, _add_breaker])


## Each of [param builders] adds a node that emits its signal after the next step.
func _check_order(builders: Array[Callable]) -> void:
	for build in builders:
		build.call()
	await ticks(1)
	same_events("signals", _events, "impacted broken recovered")


func _add_sensor() -> void:
	ground()
	var sensor: Node = make("ImpactSensor")
	sensor.impacted.connect(_events.append.bind("impacted").unbind(1))
	rigid(ball(0.5), xy(0, 0.51), {"velocity": xy(0, -5)}).add_child(sensor)


func _add_breaker() -> void:
	var breaker: Node = make("JointBreaker")
	breaker.max_force = 0.1 * G * unit
	breaker.broken.connect(_events.append.bind("broken").unbind(2))
	join("PinJoint", post(xy(5, 5)), rigid(ball(0.2), xy(5, 4)), xy(5, 5)).add_child(breaker)


func _add_blend() -> void:
	var blend: Node = make("RigidBodyBlend")
	blend.target = spawn(make("Node"), null, xy(-5, 5))
	blend.recovery_time = 0.0
	blend.recovered.connect(_events.append.bind("recovered"))
	floating(ball(0.2), xy(-5, 5)).add_child(blend)
	blend.go_limp()
	blend.recover()
