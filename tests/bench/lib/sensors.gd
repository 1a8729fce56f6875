## Impact sensors on a list of rigid body nodes of either dimension.

var _sensors: Array[Node] = []


func add_to(body: Node) -> void:
	_sensors.append(ImpactSensor2D.new() as Node if body is RigidBody2D else ImpactSensor3D.new() as Node)
	body.add_child(_sensors[-1])


## How many steps had an impact, for the average sensor.
func mean_impacts() -> float:
	var total := 0.0
	for sensor in _sensors:
		total += sensor.call(&"get_impact").sequence
	return total / _sensors.size()
