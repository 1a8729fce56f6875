extends Node3D
## Puts a ring of rocks and two moons on circular orbits, and drops crates on the planet.

const Autoplay := preload("res://shared/autoplay.gd")
const Bodies := preload("res://shared/bodies_3d.gd")
const Palette := preload("res://shared/palette.gd")
const Readout := preload("res://shared/readout.gd")
const RINGS: Array[float] = [6.0, 6.5, 7.0]
const ROCKS_PER_RING := 60
const CRATES := 30
const MOON_ORBIT := 9.0
const GOLDEN_ANGLE := 2.39996

var _crates: Array[RigidBody3D] = []
var _crate := Bodies.box(Vector3.ONE * 0.6)
var _moon: RigidBody3D

@onready var _camera: Camera3D = $Camera
@onready var _gravity: BodyAttractor3D = $Planet/Gravity
@onready var _readout: Readout = $Readout


func _ready() -> void:
	var rock := Bodies.ball(0.12)
	var axis := Vector3.UP.rotated(Vector3.BACK, 0.2)
	for radius: float in RINGS:
		for index: int in ROCKS_PER_RING:
			var at := axis.cross(Vector3.BACK).rotated(axis, TAU * index / ROCKS_PER_RING) * radius
			_add_satellite(rock, at, axis, Palette.WHITE.lerp(Palette.AMBER, radius - RINGS[0]))
	_moon = _add_satellite(Bodies.ball(0.6), Vector3.BACK * MOON_ORBIT, Vector3.UP, Palette.PURPLE)
	_add_satellite(Bodies.ball(0.45), Vector3.RIGHT * 10.5, Vector3(0, 1, 0.3), Palette.TEAL)
	for index: int in CRATES:
		var latitude := asin(2.0 * (index + 0.5) / CRATES - 1.0)
		_drop_crate(Vector3.BACK.rotated(Vector3.RIGHT, latitude).rotated(Vector3.UP, index * GOLDEN_ANGLE) * 4.5)


func _physics_process(_delta: float) -> void:
	_readout.text = "Moon's orbit %.2f m\nCrates asleep %d of %d" % [_moon.position.length(), _asleep(), _crates.size()]


func _unhandled_input(event: InputEvent) -> void:
	var click := event as InputEventMouseButton
	if click and click.pressed and click.button_index == MOUSE_BUTTON_LEFT:
		_drop_crate(_camera.project_position(click.position, _camera.position.length() - 5.0))
	elif event.is_action_pressed(&"jump"):
		_gravity.enabled = not _gravity.enabled


func self_play() -> void:
	await Autoplay.wait(self, 4.5)
	Autoplay.expect(absf(_moon.position.length() - MOON_ORBIT) < 0.1, "the moon keeps its orbit")
	Autoplay.expect(_asleep() > CRATES * 0.9 or not Impetus3D.is_active(), "the crates fall asleep")
	Autoplay.click(self, Vector2(640, 300))
	await Autoplay.wait(self, 1.5)
	Autoplay.expect(_crates.size() > CRATES and _crates[-1].position.length() < 4.5, "a new crate lands")


func _asleep() -> int:
	return _crates.filter(func(crate: RigidBody3D) -> bool: return crate.sleeping).size()


func _drop_crate(at: Vector3) -> void:
	var crate := Bodies.add_rigid(self, _crate, at, Palette.AMBER.lerp(Palette.RED, _crates.size() % 5 / 4.0))
	crate.gravity_scale = 0.0
	crate.angular_damp = 2.0
	crate.quaternion = Quaternion(Vector3.UP, at.normalized())
	_crates.append(crate)


## A body on a circular orbit, where the pull equals v² / r.
func _add_satellite(shape: Shape3D, at: Vector3, axis: Vector3, color: Color) -> RigidBody3D:
	var body := Bodies.add_rigid(self, shape, at, color)
	body.gravity_scale = 0.0
	body.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	body.linear_velocity = axis.cross(at).normalized() * sqrt(_gravity.get_field_at(at).length() * at.length())
	return body
