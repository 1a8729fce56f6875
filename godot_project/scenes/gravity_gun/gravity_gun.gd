extends Node3D
## Picks things up with a SpringAnchor3D that follows the pointer. One setting serves every mass.

const Autoplay := preload("res://shared/autoplay.gd")
const Bodies := preload("res://shared/bodies_3d.gd")
const Palette := preload("res://shared/palette.gd")
const Readout := preload("res://shared/readout.gd")
const Stage := preload("res://shared/stage_3d.gd")
const MASSES: Dictionary[String, float] = {"1 g": 0.001, "1 kg": 1.0, "30 kg": 30.0, "1,000 kg": 1000.0}
const PUNT_SPEED := 22.0
## Metres a second at which the keys move the held body away or nearer.
const REEL_SPEED := 6.0
const NEAREST := 3.0
const FARTHEST := 30.0
## Where the beam starts, seen from the camera.
const MUZZLE := Vector3(0.5, -0.5, -1.0)

var _pointer := Vector2.ZERO
var _distance := 0.0
var _crates: Array[RigidBody3D] = []

@onready var _anchor: SpringAnchor3D = $Anchor
@onready var _beam: MeshInstance3D = $Beam
@onready var _readout: Readout = $Readout
@onready var _stage: Stage = $Stage


func _ready() -> void:
	for title: String in MASSES:
		var size := 0.5 + 0.25 * _crates.size()
		var at := Vector3(_crates.size() * 1.7 - 4.5, size / 2.0, 1.5)
		_crates.append(Bodies.add_rigid(self, Bodies.box(Vector3.ONE * size), at, Palette.cycle(_crates.size())))
		_crates[-1].mass = MASSES[title]
		_crates[-1].continuous_cd = true
		_label(_crates[-1], title, size)
	Bodies.add_static(self, Bodies.box(Vector3(0.4, 4, 6)), Vector3(5, 2, 0), Palette.SLATE)
	for row: int in 5:
		for column: int in 5 - row:
			var at := Vector3(column * 0.85 + row * 0.425 - 1.7, row * 0.8 + 0.4, -5)
			Bodies.add_rigid(self, Bodies.box(Vector3.ONE * 0.8), at, Palette.TEAL).mass = 5.0


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouse:
		_pointer = (event as InputEventMouse).position
	var click := event as InputEventMouseButton
	if click and click.button_index == MOUSE_BUTTON_LEFT:
		if click.pressed:
			_grab()
		else:
			_anchor.release()
	elif click and click.pressed and click.button_index == MOUSE_BUTTON_RIGHT and _anchor.body:
		_anchor.body.linear_velocity = _stage.camera.project_ray_normal(_pointer) * PUNT_SPEED
		_anchor.release()


func _physics_process(delta: float) -> void:
	_beam.visible = _anchor.body != null
	if not _anchor.body:
		_readout.text = "Holding nothing"
		return
	_distance = clampf(_distance + Input.get_axis(&"move_down", &"move_up") * REEL_SPEED * delta, NEAREST, FARTHEST)
	_anchor.global_position = _stage.camera.project_position(_pointer, _distance)
	_readout.text = "Pulling with %.2f N" % _anchor.get_force().length()
	var muzzle := _stage.camera.to_global(MUZZLE)
	var grip := _anchor.body.to_global(_anchor.body_offset)
	_beam.look_at_from_position(muzzle.lerp(grip, 0.5), grip)
	_beam.scale = Vector3(1, 1, muzzle.distance_to(grip))


func self_play() -> void:
	await Autoplay.wait(self, 0.3)
	for crate: RigidBody3D in [_crates[0], _crates[3]]:
		Autoplay.set_button(self, _stage.camera.unproject_position(crate.position), MOUSE_BUTTON_LEFT, true)
		await _drag_to(Vector3(crate.position.x, 3.2, 1.5), 0.5)
		await Autoplay.wait(self, 0.7)
		Autoplay.expect(crate.position.y > 2.8, "%s kg is lifted" % crate.mass)
	await _drag_to(Vector3(6.5, 2, 1.5), 1.0)
	await Autoplay.wait(self, 0.5)
	Autoplay.expect(_crates[3].position.x < 4.3, "a crate that is pressed against the wall stays out of it")
	await _drag_to(Vector3(0, 2.5, 1.5), 0.7)
	Autoplay.click(self, _pointer, MOUSE_BUTTON_RIGHT)
	await Autoplay.wait(self, 1.0)
	Autoplay.expect(_anchor.body == null and _crates[3].position.z < -5.0, "a punt sends it through the pyramid")


func _grab() -> void:
	var hit := _stage.pick(_pointer)
	var body := hit.get("collider") as RigidBody3D
	if body:
		_distance = -_stage.camera.to_local(hit.position).z
		_anchor.global_transform = Transform3D(body.global_basis, hit.position)
		_anchor.attach(body, hit.position)
		_anchor.reset_motion()


func _label(crate: RigidBody3D, title: String, size: float) -> void:
	var label := Label3D.new()
	label.text = title
	label.pixel_size = 0.007 * size
	label.position.z = size / 2.0 + 0.01
	crate.add_child(label)


func _drag_to(point: Vector3, seconds: float) -> void:
	create_tween().tween_property(self, ^"_pointer", _stage.camera.unproject_position(point), seconds)
	await Autoplay.wait(self, seconds)
