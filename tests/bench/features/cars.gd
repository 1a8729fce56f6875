extends "res://lib/scene_3d.gd"
## Two hundred cars circle over a triangle mesh. Each wheel has a node that follows it, and a script sets each throttle.

const BASELINE := "VehicleBody3D"
const BASELINE_ENGINE := "Jolt Physics"
const CELL := 14.0
const SPEED := 4.0
const STEERING := 0.55
const CORNERS: Array[Vector3] = [Vector3(1, 0, 1.2), Vector3(-1, 0, 1.2), Vector3(1, 0, -1.2), Vector3(-1, 0, -1.2)]

var _hull := box(Vector3(1.4, 0.4, 3.2))
var _vehicles: Array[ImpetusVehicle3D] = []
var _bodies: Array[VehicleBody3D] = []


func build() -> void:
	warmup_ticks = 120
	var columns := scaled(20, 2)
	add_node(StaticBody3D.new(), hills_mesh(int(columns * CELL / 2) + 12), Transform3D.IDENTITY)
	for i in columns * columns / 2:
		var place := grid(i, columns, CELL)
		var car := _stock_car() if is_baseline else _car()
		car.mass = 400
		car.can_sleep = false
		add_node(car, _hull, at(place.x, hills(place.x, place.z) + 1.3, place.z))
		nodes.append(car)
	for body in _bodies:
		body.steering = STEERING


func tick(_n: int) -> void:
	for i in _bodies.size():
		_bodies[i].engine_force = 600.0 * (SPEED - nodes[i].linear_velocity.length())
	for i in _vehicles.size():
		_vehicles[i].throttle = clampf(0.23 * (SPEED - nodes[i].linear_velocity.length()), -1, 1)


func check(n: int) -> void:
	var upright := 0
	var driving := 0
	for car in nodes:
		upright += int(car.basis.y.y > 0.7)
		driving += int(car.linear_velocity.dot(car.basis.z) > SPEED / 2)
		at_least("lowest car", car.position.y - hills(car.position.x, car.position.z), 0.1)
	at_least("share upright", share(upright, nodes.size()), 0.95)
	if n >= warmup_ticks:
		at_least("share driving", share(driving, nodes.size()), 0.8)


func _car() -> RigidBody3D:
	var car := RigidBody3D.new()
	for corner in CORNERS:
		var tire := ImpetusTire3D.new()
		tire.position = corner + Vector3.DOWN * 0.3
		tire.radius = 0.45
		tire.max_steering = STEERING if corner.z > 0 else 0.0
		tire.add_child(Node3D.new())
		car.add_child(tire)
	_vehicles.append(ImpetusVehicle3D.new())
	_vehicles[-1].steering = 1.0
	car.add_child(_vehicles[-1])
	return car


func _stock_car() -> RigidBody3D:
	_bodies.append(VehicleBody3D.new())
	for corner in CORNERS:
		var wheel := VehicleWheel3D.new()
		wheel.position = corner
		wheel.wheel_radius = 0.45
		wheel.wheel_rest_length = 0.3
		wheel.suspension_stiffness = 40
		wheel.use_as_traction = true
		wheel.use_as_steering = corner.z > 0
		wheel.add_child(Node3D.new())
		_bodies[-1].add_child(wheel)
	return _bodies[-1]
