extends Node3D
## Godot's own VehicleBody3D, towing a trailer that is built from joints.

const Autoplay := preload("res://shared/autoplay.gd")
const Bodies := preload("res://shared/bodies_3d.gd")
const Palette := preload("res://shared/palette.gd")
const Readout := preload("res://shared/readout.gd")
const Stage := preload("res://shared/stage_3d.gd")
const START := Vector3(0, 0.8, -24)
const WHEEL_RADIUS := 0.42
const TYRE := Color("252a35")
const ENGINE_FORCE := 1200.0
const BRAKE := 40.0
## In radians, and radians a second.
const STEERING := 0.45
const STEERING_SPEED := 2.0
## The hills reach this far from the middle.
const HILLS := 18
const CAMERA_OFFSET := Vector3(10, 5, 3)

var _car := VehicleBody3D.new()
var _trailer: RigidBody3D
var _tyre := Bodies.cylinder(WHEEL_RADIUS, 0.3)

@onready var _readout: Readout = $Readout
@onready var _stage: Stage = $Stage


func _ready() -> void:
	_add_hills()
	_add_car()
	_add_trailer()


func _physics_process(delta: float) -> void:
	_car.engine_force = Input.get_axis(&"move_down", &"move_up") * ENGINE_FORCE
	var steer := Input.get_axis(&"move_right", &"move_left")
	_car.steering = move_toward(_car.steering, steer * STEERING, STEERING_SPEED * delta)
	_car.brake = BRAKE if Input.is_action_pressed(&"jump") else 0.0
	var middle := _car.position.lerp(_trailer.position, 0.4)
	_stage.camera.look_at_from_position(middle + CAMERA_OFFSET, middle)
	_readout.text = "%.0f km/h" % (_car.linear_velocity.length() * 3.6)


func self_play() -> void:
	await Autoplay.wait(self, 0.3)
	await Autoplay.hold(self, &"move_up", 2.2)
	Autoplay.expect(_car.position.z > START.z + 6.0, "the car drives")
	await Autoplay.hold(self, &"move_left", 1.2)
	Autoplay.expect(_car.basis.z.x > 0.3, "the car steers")
	await Autoplay.hold(self, &"jump", 2.5)
	Autoplay.expect(_car.linear_velocity.length() < 0.5, "the car brakes")
	Autoplay.expect(_trailer.position.distance_to(_car.position) < 4.4, "the trailer follows")
	Autoplay.expect(_trailer.basis.y.y > 0.8, "the trailer stays upright")


func _add_hills() -> void:
	var corners: Array[Vector2] = [Vector2.ZERO, Vector2.RIGHT, Vector2.DOWN, Vector2.RIGHT, Vector2.ONE, Vector2.DOWN]
	var faces := PackedVector3Array()
	for x: int in range(-HILLS, HILLS):
		for z: int in range(-HILLS, HILLS):
			for corner: Vector2 in corners:
				var at := Vector2(x, z) + corner
				var inland := smoothstep(HILLS, HILLS - 8, maxf(absf(at.x), absf(at.y)))
				faces.append(Vector3(at.x, inland * (0.7 + 0.45 * sin(at.x * 0.5) * cos(at.y * 0.45 + 1.0)) - 0.02, at.y))
	var terrain := ConcavePolygonShape3D.new()
	terrain.set_faces(faces)
	Bodies.add_static(self, terrain, Vector3.ZERO, Palette.GREEN.darkened(0.35))


func _add_car() -> void:
	_car.mass = 900.0
	for corner: Vector2 in [Vector2(1, 1), Vector2(-1, 1), Vector2(1, -1), Vector2(-1, -1)]:
		var wheel := VehicleWheel3D.new()
		wheel.position = Vector3(0.95 * corner.x, -0.1, 1.25 * corner.y)
		wheel.wheel_radius = WHEEL_RADIUS
		wheel.wheel_rest_length = 0.25
		wheel.suspension_stiffness = 40.0
		wheel.suspension_max_force = 20_000.0
		wheel.use_as_traction = true
		wheel.use_as_steering = corner.y > 0
		var picture := Bodies.picture(_tyre, TYRE)
		picture.rotation.z = PI / 2
		wheel.add_child(picture)
		_car.add_child(wheel)
	Bodies.attach(_car, Bodies.box(Vector3(1.5, 0.55, 1.8)), Palette.WHITE).position = Vector3(0, 0.52, -0.3)
	_car.center_of_mass_mode = RigidBody3D.CENTER_OF_MASS_MODE_CUSTOM
	Bodies.add(self, _car, Bodies.box(Vector3(1.7, 0.5, 3.8)), START, Palette.RED)


func _add_trailer() -> void:
	var middle := START + Vector3(0, -0.15, -4.2)
	_trailer = Bodies.add_rigid(self, Bodies.box(Vector3(1.5, 0.2, 2.2)), middle, Palette.BLUE)
	_trailer.mass = 120.0
	Bodies.attach(_trailer, Bodies.box(Vector3(0.12, 0.12, 1.2)), Palette.WHITE).position.z = 1.7
	Bodies.attach(_trailer, Bodies.box(Vector3(0.9, 0.6, 0.9)), Palette.AMBER).position.y = 0.4
	var hitch := ConeTwistJoint3D.new()
	hitch.rotation.y = PI / 2
	hitch.swing_span = 1.2
	hitch.twist_span = 0.4
	Bodies.join(self, hitch, _car, _trailer, middle + Vector3(0, 0, 2.3))

	for side: float in [-1.0, 1.0]:
		var wheel := RigidBody3D.new()
		wheel.mass = 15.0
		wheel.rotation.z = PI / 2
		Bodies.add(self, wheel, _tyre, middle + Vector3(0.95 * side, -0.2, -0.2), TYRE)
		# It spins freely about x, and slides along y on a spring.
		var axle := Generic6DOFJoint3D.new()
		axle.set_flag_x(Generic6DOFJoint3D.FLAG_ENABLE_ANGULAR_LIMIT, false)
		axle.set_flag_y(Generic6DOFJoint3D.FLAG_ENABLE_LINEAR_SPRING, true)
		axle.set_param_y(Generic6DOFJoint3D.PARAM_LINEAR_LOWER_LIMIT, -0.1)
		axle.set_param_y(Generic6DOFJoint3D.PARAM_LINEAR_UPPER_LIMIT, 0.2)
		axle.set_param_y(Generic6DOFJoint3D.PARAM_LINEAR_SPRING_STIFFNESS, 9000.0)
		axle.set_param_y(Generic6DOFJoint3D.PARAM_LINEAR_SPRING_DAMPING, 700.0)
		Bodies.join(self, axle, _trailer, wheel, wheel.position)
