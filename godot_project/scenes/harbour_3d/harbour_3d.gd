extends Node3D
## A quay, cargo that drifts in a current, and a boat in the wind.

const Autoplay := preload("res://shared/autoplay.gd")
const Boat := preload("boat.gd")
const Bodies := preload("res://shared/bodies_3d.gd")
const Palette := preload("res://shared/palette.gd")
const Readout := preload("res://shared/readout.gd")
## In kg/m³: from cork to waterlogged oak.
const DENSITIES: Array[float] = [150.0, 400.0, 650.0, 850.0]
const CAMERA_OFFSET := Vector3(5, 4.5, 13)

var _boat := Boat.new()
var _cargo: Array[RigidBody3D] = []
var _splashes := 0

@onready var _camera: Camera3D = $Camera
@onready var _sea: ImpetusFluidVolume3D = $Sea/Water
@onready var _readout: Readout = $Readout


func _ready() -> void:
	_build_quay()
	_boat.position = Vector3(-7, 0, 1)
	add_child(_boat)
	var raft := Bodies.add_rigid(self, Bodies.box(Vector3(3, 0.3, 2)), Vector3(4, 0, -4), Palette.GREEN)
	raft.mass = 400.0
	Bodies.add_rigid(self, Bodies.box(Vector3.ONE * 0.7), Vector3(4.7, 0.6, -4), Palette.PURPLE).mass = 120.0
	for index: int in 16:
		_drop(Vector3(1.3 * index - 17.0, 1.0 + index % 3, -5.5 + 1.6 * (index % 3)))
	_sea.splashed.connect(func(_body: Node3D, _at: Vector3, _speed: float) -> void: _splashes += 1)


func _physics_process(_delta: float) -> void:
	var middle := _boat.position * Vector3(1, 0, 1)
	_camera.look_at_from_position(middle + CAMERA_OFFSET, middle + Vector3(0, 1.8, -2))
	var heel := rad_to_deg(_boat.basis.y.angle_to(Vector3.UP))
	_readout.text = "Speed %.1f m/s\nHeel %.0f°\nSplashes %d" % [_boat.linear_velocity.length(), heel, _splashes]


func _unhandled_input(event: InputEvent) -> void:
	var click := event as InputEventMouseButton
	if click and click.pressed and click.button_index == MOUSE_BUTTON_LEFT:
		_drop(_camera.project_position(click.position, 9.0).max(Vector3(-INF, 1.5, -INF)))


func self_play() -> void:
	await Autoplay.wait(self, 6.0)
	Autoplay.expect(_boat.position.x > -3.0, "the boat sails across the wind")
	Autoplay.expect(_boat.basis.y.y > 0.8, "it stays upright")
	Autoplay.expect(_cargo.all(func(body: Node3D) -> bool: return absf(body.position.y) < 1.2), "the cargo floats")
	var before := _splashes
	Autoplay.click(self, Vector2(900, 300))
	await Autoplay.wait(self, 1.5)
	Autoplay.expect(_splashes > before, "a new piece splashes")


func _build_quay() -> void:
	Bodies.add_static(self, Bodies.box(Vector3(60, 40, 12)), Vector3(0, -19, -13.5), Palette.SLATE.lightened(0.3))
	for index: int in 14:
		var post := Vector3(4.0 * index - 26.0, -0.9, -7.3)
		Bodies.add_static(self, Bodies.cylinder(0.2, 5.0), post, Palette.ORANGE.darkened(0.5))
	for index: int in 12:
		var height := 2.5 + 0.6 * (index * 2 % 3)
		var house := Vector3(4.4 * index - 27.0, 1.0 + height / 2.0, -15)
		Bodies.decorate(self, Bodies.box(Vector3(3.6, height, 4)), house, Palette.cycle(index).lerp(Palette.WHITE, 0.3))
		var roof := Bodies.decorate(self, Bodies.box(Vector3(2.54, 2.54, 3.9)), house, Palette.RED.darkened(0.4))
		roof.position.y += height / 2.0
		roof.rotation.z = PI / 4.0
		for side: float in [-0.9, 0.9]:
			Bodies.decorate(self, Bodies.box(Vector3(0.7, 1, 4.1)), house + Vector3(side, 0.2, 0), Palette.SLATE)


func _drop(at: Vector3) -> void:
	var index := _cargo.size()
	var shapes: Array[Shape3D] = [Bodies.box(Vector3.ONE * 0.7), Bodies.cylinder(0.33, 1.0), Bodies.ball(0.43)]
	var body := Bodies.add_rigid(self, shapes[index % 3], at, Palette.cycle(index % DENSITIES.size()))
	body.mass = 0.34 * DENSITIES[index % DENSITIES.size()]
	body.rotation = Vector3(index, 0.5 * index, 0)
	_cargo.append(body)
