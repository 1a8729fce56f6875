extends Node3D
## An oval with a ramp on one straight and ice in the bend after it.

const Autoplay := preload("res://shared/autoplay.gd")
const Bodies := preload("res://shared/bodies_3d.gd")
const Palette := preload("res://shared/palette.gd")
const Readout := preload("res://shared/readout.gd")
const Stage := preload("res://shared/stage_3d.gd")
## Half the length of a straight, the radius of a bend, and half the width of the road.
const STRAIGHT := 45.0
const BEND := 28.0
const HALF_WIDTH := 6.0
const PIECES_PER_BEND := 24
const MARK_SPACING := 5.0
const TREES := 48
const ICE := 0.15
const GRASS := 0.6
const START := Vector3(-BEND, 0.7, -STRAIGHT)
const TYRE := Color("252a35")
## Of the full lock, in a second.
const STEERING_SPEED := 3.0
const CAMERA_OFFSET := Vector3(-1.5, 3.2, -9)

var _car := RigidBody3D.new()
var _vehicle := ImpetusVehicle3D.new()
var _tires: Array[ImpetusTire3D] = []
var _heading := 0.0

@onready var _readout: Readout = $Readout
@onready var _stage: Stage = $Stage


func _ready() -> void:
	$Stage/Floor.free()
	$Stage/Environment.environment = preload("res://shared/daylight.tres")
	_add_ground(Bodies.box(Vector3(600, 2, 600)), Vector3(0, -1.02, 0), Palette.GREEN.darkened(0.55), GRASS)
	_add_road(0, 2, Palette.SLATE, 1.0)
	_add_road(2, 10, Palette.BLUE.lightened(0.25), ICE)
	_add_road(10, 2 * PIECES_PER_BEND + 2, Palette.SLATE, 1.0)
	_add_ground(Bodies.box(Vector3(6, 1, 10)), Vector3(-BEND, 0.25, -14), Palette.AMBER, 1.0).rotation.x = -0.16
	for index: int in 16:
		for side: float in [-1.0, 1.0]:
			var at := Vector3(side * HALF_WIDTH - BEND, 0.3, 6 * index - STRAIGHT)
			Bodies.add_rigid(self, Bodies.cylinder(0.2, 0.6), at, Palette.ORANGE)
	_add_scenery()
	_add_car()


func _physics_process(delta: float) -> void:
	_vehicle.throttle = Input.get_axis(&"move_down", &"move_up")
	_vehicle.handbrake = Input.get_action_strength(&"jump")
	var steer := Input.get_axis(&"move_right", &"move_left")
	_vehicle.steering = move_toward(_vehicle.steering, steer, STEERING_SPEED * delta)
	_heading = lerp_angle(_heading, atan2(_car.basis.z.x, _car.basis.z.z), 3.0 * delta)
	var behind := Basis(Vector3.UP, _heading)
	_stage.camera.look_at_from_position(_car.position + behind * CAMERA_OFFSET, _car.position + behind.z * 8.0)
	var figures: Array = [absf(_vehicle.get_speed()) * 3.6, _vehicle.gear, _vehicle.get_rpm()]
	_readout.text = "%.0f km/h\nGear %d\n%.0f rpm" % figures


func self_play() -> void:
	await Autoplay.hold(self, &"move_up", 3.3)
	Autoplay.expect(_vehicle.gear > 1, "the car shifts up")
	Autoplay.expect(not _tires[0].is_in_contact() and _car.position.y > 1.5, "the car takes the jump")
	await Autoplay.wait(self, 1.2)
	Autoplay.expect(_car.basis.y.y > 0.95, "the car lands on its wheels")
	Input.action_press(&"move_left")
	await Autoplay.hold(self, &"jump", 1.0)
	Input.action_release(&"move_left")
	Autoplay.expect(absf(_tires[3].get_slip_angle()) > 0.3, "the handbrake swings the tail out")


func _add_ground(shape: Shape3D, at: Vector3, color: Color, friction: float) -> StaticBody3D:
	var body := Bodies.add_static(self, shape, at, color)
	body.physics_material_override = PhysicsMaterial.new()
	body.physics_material_override.friction = friction
	return body


## The inner or the outer kerb, where a piece of the road begins. The first piece is the straight with the ramp.
func _kerb(piece: int, side: float) -> Vector3:
	var along := posmod(piece - 1, 2 * PIECES_PER_BEND + 2)
	var half := 1.0 if along <= PIECES_PER_BEND else -1.0
	var angle := PI * (along % (PIECES_PER_BEND + 1)) / PIECES_PER_BEND
	return (Vector3(-cos(angle), 0, sin(angle)) * (BEND + side * HALF_WIDTH) + Vector3.BACK * STRAIGHT) * half


func _add_road(first: int, end: int, color: Color, friction: float) -> void:
	var faces := PackedVector3Array()
	for piece: int in range(first, end):
		for corner: int in [0, 1, 2, 1, 3, 2]:
			faces.append(_kerb(piece + (corner >> 1), -1.0 if corner & 1 else 1.0))
	var road := ConcavePolygonShape3D.new()
	road.set_faces(faces)
	_add_ground(road, Vector3.ZERO, color, friction)


## Marks on the road and trees beside it, by which a driver sees the bends and the speed.
func _add_scenery() -> void:
	for piece: int in 2 * PIECES_PER_BEND + 2:
		for side: float in [-1.0, 0.0, 1.0]:
			var from := _kerb(piece, side)
			var way := _kerb(piece + 1, side) - from
			var count := ceili(way.length() / MARK_SPACING)
			for index: int in count:
				var size := Vector3(0.6, 0.02, way.length() / count) if side else Vector3(0.2, 0.02, 2)
				var color := Palette.RED if side and (piece + index) % 2 else Palette.WHITE
				var mark := Bodies.decorate(self, Bodies.box(size), from + way * (index + 0.5) / count, color)
				mark.basis = Basis.looking_at(way)
	for index: int in TREES:
		var at := Vector3(BEND + 25, 0, STRAIGHT + BEND + 25) * Vector3.RIGHT.rotated(Vector3.UP, TAU * index / TREES)
		at *= 1.0 + 0.12 * (index * 7 % 5)
		Bodies.add_static(self, Bodies.cylinder(0.4, 4), at + Vector3.UP * 2, Palette.ORANGE.darkened(0.6))
		Bodies.decorate(self, Bodies.capsule(2.4, 6 + index % 3), at + Vector3.UP * 6, Palette.GREEN.darkened(0.4))


func _add_car() -> void:
	_car.mass = 1000.0
	_car.add_child(_vehicle)
	for corner: Vector2 in [Vector2(1, 1), Vector2(-1, 1), Vector2(1, -1), Vector2(-1, -1)]:
		var tire := ImpetusTire3D.new()
		tire.position = Vector3(0.9 * corner.x, -0.4, 1.3 * corner.y)
		tire.max_steering = 0.5 if corner.y > 0 else 0.0
		tire.handbrake_torque = 0.0 if corner.y > 0 else 3000.0
		var picture := Bodies.picture(Bodies.cylinder(tire.radius, tire.width), TYRE)
		picture.rotation.z = PI / 2
		tire.add_child(picture)
		tire.add_child(Bodies.picture(Bodies.box(Vector3(0.27, 0.45, 0.1)), Palette.WHITE))
		_car.add_child(tire)
		_tires.append(tire)
	Bodies.attach(_car, Bodies.box(Vector3(1.4, 0.45, 1.7)), Palette.WHITE).position = Vector3(0, 0.45, -0.3)
	Bodies.decorate(_car, Bodies.box(Vector3(1.44, 0.24, 1.74)), Vector3(0, 0.47, -0.3), TYRE)
	for side: float in [-0.55, 0.55]:
		Bodies.decorate(_car, Bodies.box(Vector3(0.35, 0.12, 3.84)), Vector3(side, 0.08, 0), Palette.AMBER)
	_car.center_of_mass_mode = RigidBody3D.CENTER_OF_MASS_MODE_CUSTOM
	Bodies.add(self, _car, Bodies.box(Vector3(1.6, 0.45, 3.8)), START, Palette.RED)
