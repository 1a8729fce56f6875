extends "res://lib/scene_3d.gd"
## Cars circle over a triangle-mesh landscape. Half are VehicleBody3D nodes, and half roll on jointed wheels.

const CELL := 14.0
const SPEED := 4.0
const STEERING := 0.55
const WHEEL_RADIUS := 0.45
const CORNERS: Array[Vector3] = [Vector3(1, 0, 1.2), Vector3(-1, 0, 1.2), Vector3(1, 0, -1.2), Vector3(-1, 0, -1.2)]

var _hull := box(Vector3(1.4, 0.4, 3.2))
var _tyre := ball(WHEEL_RADIUS)
var _vehicles: Array[VehicleBody3D] = []
var _cars: Array[RigidBody3D] = []
## Each jointed wheel, with its car and its place on it.
var _axles: Array[Array] = []
var _room: AABB


func build() -> void:
	warmup_ticks = 120
	var side := scaled(14, 2)
	var half := int(side * CELL / 2) + 12
	_room = AABB(Vector3(-half, -2, -half), Vector3(2 * half, 8, 2 * half))
	add_node(StaticBody3D.new(), hills_mesh(half), Transform3D.IDENTITY)
	for i in side * side:
		var place := grid(i, side, CELL)
		var where := at(place.x, hills(place.x, place.z) + 1.3, place.z)
		_cars.append(_add_vehicle(where) if i % 2 else _add_jointed_car(where))


func tick(_n: int) -> void:
	for vehicle in _vehicles:
		vehicle.engine_force = 600.0 * (SPEED - vehicle.linear_velocity.length())


func check(n: int) -> void:
	check_contained(_room, 20)
	var upright := 0
	var driving := 0
	for car in _cars:
		upright += int(car.basis.y.y > 0.7)
		driving += int(car.linear_velocity.dot(car.basis.z) > SPEED / 2)
		at_least("lowest car", car.position.y - hills(car.position.x, car.position.z), 0.1)
	at_least("share upright", share(upright, _cars.size()), 0.95)
	if n >= warmup_ticks:
		at_least("share driving", share(driving, _cars.size()), 0.8)
	for axle in _axles:
		var offset: Vector3 = axle[1].to_local(axle[0].position) - axle[2]
		at_most("wheel off its axle", Vector2(offset.x, offset.z).length(), 0.1)


func _add_vehicle(where: Transform3D) -> RigidBody3D:
	var vehicle := VehicleBody3D.new()
	vehicle.mass = 400
	vehicle.can_sleep = false
	for corner in CORNERS:
		var wheel := VehicleWheel3D.new()
		wheel.position = corner
		wheel.wheel_radius = WHEEL_RADIUS
		wheel.wheel_rest_length = 0.3
		wheel.suspension_stiffness = 40
		wheel.use_as_traction = true
		wheel.use_as_steering = corner.z > 0
		vehicle.add_child(wheel)
	add_node(vehicle, _hull, where)
	vehicle.steering = STEERING
	_vehicles.append(vehicle)
	nodes.append(vehicle)
	return vehicle


## Each wheel slides on a spring and is turned by a motor. The front ones are set at an angle.
func _add_jointed_car(where: Transform3D) -> RigidBody3D:
	var car := add_rigid_node(_hull, where)
	car.mass = 300
	for corner in CORNERS:
		var hub := corner + Vector3.DOWN * 0.25
		var wheel := add_rigid_node(_tyre, where.translated(hub))
		wheel.mass = 25
		var axle := Generic6DOFJoint3D.new()
		axle.transform = wheel.transform.rotated_local(Vector3.UP, STEERING if corner.z > 0 else 0.0)
		var settings := {
			"linear_limit_y/lower_distance": -0.1,
			"linear_limit_y/upper_distance": 0.2,
			"linear_spring_y/enabled": true,
			"linear_spring_y/stiffness": 15000.0,
			"linear_spring_y/damping": 1000.0,
			"angular_limit_x/enabled": false,
			"angular_motor_x/enabled": true,
			"angular_motor_x/target_velocity": -SPEED / WHEEL_RADIUS,
			"node_a": car.get_path(),
			"node_b": wheel.get_path(),
		}
		for key: String in settings:
			axle.set(key, settings[key])
		add_child(axle)
		_axles.append([wheel, car, hub])
	return car
