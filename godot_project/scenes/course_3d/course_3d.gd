extends Node3D
## An obstacle course along x: stairs, a seesaw, crates, a swinging log and a crusher.

const Autoplay := preload("res://shared/autoplay.gd")
const Bodies := preload("res://shared/bodies_3d.gd")
const Palette := preload("res://shared/palette.gd")
const Player := preload("res://scenes/course_3d/player.gd")
const Readout := preload("res://shared/readout.gd")
const STAIR := Vector2(0.3, 0.18)
const STAIRS := 8
const LOG_PIVOT := Vector3(8, 5.2, 0)
const LOG_ROPE := 4.2
const CRUSHER_UP := Vector3(15, 3.6, 0)
## A crushed player starts again before the crusher.
const CHECKPOINT := Vector3(11.5, 0.95, 0)
const WALL := Color("8794ab")
const PATIENCE_SECONDS := 8

var _steps := 0
var _crushings := 0
var _last_push := "nothing"
var _seesaw: RigidBody3D
var _light_crate: RigidBody3D
var _heavy_crate: RigidBody3D
var _crusher := AnimatableBody3D.new()

@onready var _player: Player = $Player
@onready var _readout: Readout = $Readout


func _ready() -> void:
	$Stage/Environment.environment = preload("res://shared/daylight.tres")
	_add_walls()
	_build_stairs()
	_build_seesaw()
	_add_crates()
	_hang_log()
	_build_crusher()
	_add_arch(Vector3(22, 0, 0), Vector2(2, 3.5), Palette.GREEN)


func _physics_process(_delta: float) -> void:
	_readout.text = "Steps %d   Crushed %d\nLast push: %s" % [_steps, _crushings, _last_push]


func self_play() -> void:
	await Autoplay.wait(self, 0.3)
	Autoplay.expect(await _walk_to(-12, 0), "the player keeps to the floor up and down the stairs")
	Autoplay.expect(_steps == 2 * STAIRS, "each stair is one step")
	await _walk_to(-5.5, 0)
	await Autoplay.wait(self, 1.0)
	Autoplay.expect(_seesaw.rotation.z < -0.1, "the seesaw tips")
	await _walk_to(1.5, 0)
	Autoplay.expect(_light_crate.position.x > 2.0, "the light crate is pushed")
	await _walk_to(-2, -2.5)
	_face(Vector3.RIGHT)
	await Autoplay.hold(self, &"move_up", 1.0)
	Autoplay.expect(absf(_heavy_crate.position.x) < 0.01, "the heavy crate stays")
	await _walk_to(-1.5, -4.2)
	await _walk_to(6, -4.2)
	await _walk_to(LOG_PIVOT.x, -1)
	await _until(func() -> bool: return _last_push == "Log")
	await Autoplay.wait(self, 0.3)
	await _walk_to(11, 0)
	await _until(func() -> bool: return _crusher.position.y < 1.5)
	await _until(func() -> bool: return _crusher.position.y > 3.0)
	await _walk_to(CRUSHER_UP.x, 0)
	await _until(func() -> bool: return _crushings == 1)


## Returns whether the player stayed on the floor all the way.
func _walk_to(x: float, z: float) -> bool:
	var airborne: Array[bool] = []
	var is_there := func() -> bool:
		var way := Vector3(x - _player.position.x, 0, z - _player.position.z)
		_face(way)
		airborne.append(not _player.is_on_floor())
		return way.length() < 0.1
	Input.action_press(&"move_up")
	await _until(is_there)
	Input.action_release(&"move_up")
	return true not in airborne


func _face(way: Vector3) -> void:
	_player.rotation.y = atan2(-way.x, -way.z)


func _until(holds: Callable) -> void:
	for tick: int in PATIENCE_SECONDS * Engine.physics_ticks_per_second:
		if holds.call():
			return
		await get_tree().physics_frame
	Autoplay.expect(false, "the player gets on from %s" % _player.position)


func _add_walls() -> void:
	for side: float in [-1.0, 1.0]:
		Bodies.add_static(self, Bodies.box(Vector3(54, 3, 0.5)), Vector3(0, 1.5, 8 * side), WALL)
		Bodies.add_static(self, Bodies.box(Vector3(0.5, 3, 16.5)), Vector3(27.25 * side, 1.5, 0), WALL)


func _build_stairs() -> void:
	for step: int in STAIRS:
		var size := Vector3(2.0 + 2.0 * STAIR.x * (STAIRS - 1 - step), STAIR.y, 3)
		var color := Palette.BLUE.lerp(Palette.PURPLE, float(step) / STAIRS)
		Bodies.add_static(self, Bodies.box(size), Vector3(-17, STAIR.y * (step + 0.5), 0), color)


func _build_seesaw() -> void:
	var pivot := Vector3(-7.5, 0.5, 0)
	var trestle := Bodies.add_static(self, Bodies.box(Vector3(0.3, 0.44, 1.8)), pivot - Vector3(0, 0.28, 0), Palette.SLATE)
	_seesaw = Bodies.add_rigid(self, Bodies.box(Vector3(6, 0.1, 1.5)), pivot, Palette.AMBER)
	_seesaw.name = "Seesaw"
	_seesaw.mass = 40.0
	_seesaw.rotation.z = 0.15
	Bodies.join(self, HingeJoint3D.new(), trestle, _seesaw, pivot)


func _add_crates() -> void:
	_light_crate = _add_crate(Vector3(0, 0.45, 0), 0.9, 25.0, Palette.ORANGE)
	_heavy_crate = _add_crate(Vector3(0, 0.75, -2.5), 1.5, 400.0, Palette.SLATE.lightened(0.2))
	for row: int in 3:
		for column: int in 3 - row:
			_add_crate(Vector3(0, 0.25 + 0.5 * row, 2.0 + 0.55 * column + 0.275 * row), 0.5, 3.0, Palette.TEAL)


func _add_crate(at: Vector3, size: float, mass: float, color: Color) -> RigidBody3D:
	var crate := Bodies.add_rigid(self, Bodies.box(Vector3.ONE * size), at, color)
	crate.set_meta(&"title", "%d kg crate" % mass)
	crate.mass = mass
	Bodies.label(crate, "%d kg" % mass, Vector3.LEFT * 0.51 * size, 0.26 * size).rotation.y = -PI / 2.0
	crate.physics_material_override = PhysicsMaterial.new()
	crate.physics_material_override.friction = 0.5
	return crate


func _hang_log() -> void:
	var beam := _add_arch(LOG_PIVOT * Vector3(1, 0, 1), Vector2(6, LOG_PIVOT.y), Palette.SLATE)
	var trunk := RigidBody3D.new()
	trunk.name = "Log"
	trunk.mass = 600.0
	trunk.can_sleep = false
	trunk.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	trunk.angular_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	Bodies.attach(trunk, Bodies.cylinder(0.45, 2.4), Color("a9713f")).rotation.z = PI / 2.0
	for side: float in [-0.8, 0.8]:
		var rope := Bodies.picture(Bodies.cylinder(0.03, LOG_ROPE), Palette.WHITE)
		rope.position = Vector3(side, LOG_ROPE / 2.0, 0)
		trunk.add_child(rope)
	trunk.transform = Transform3D(Basis(Vector3.RIGHT, 0.9), LOG_PIVOT).translated_local(Vector3.DOWN * LOG_ROPE)
	add_child(trunk)
	var hinge := HingeJoint3D.new()
	hinge.rotation.y = PI / 2.0
	Bodies.join(self, hinge, beam, trunk, LOG_PIVOT)


func _build_crusher() -> void:
	_add_arch(CRUSHER_UP * Vector3(1, 0, 1), Vector2(2.3, 5), Palette.SLATE)
	Bodies.add(self, _crusher, Bodies.box(Vector3(2.5, 2, 4)), CRUSHER_UP, Palette.RED)
	var tween := create_tween().set_loops().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	tween.tween_property(_crusher, ^"position:y", 1.05, 0.35).set_delay(1.5)
	tween.tween_property(_crusher, ^"position:y", CRUSHER_UP.y, 1.2).set_delay(0.4)


## [param size] is half its width, and its height. Returns its beam.
func _add_arch(at: Vector3, size: Vector2, color: Color) -> StaticBody3D:
	for side: float in [-size.x, size.x]:
		Bodies.add_static(self, Bodies.box(Vector3(0.4, size.y, 0.4)), at + Vector3(0, size.y / 2.0, side), color)
	var beam := Bodies.box(Vector3(2, 0.3, 2.0 * size.x + 0.4))
	return Bodies.add_static(self, beam, at + Vector3.UP * (size.y + 0.15), color)


func _on_stepped(_height: float) -> void:
	_steps += 1


func _on_pushed(collider: Node3D, _impulse: Vector3) -> void:
	_last_push = collider.get_meta(&"title", String(collider.name))


func _on_crushed(_collider: Node3D) -> void:
	_crushings += 1
	_player.position = CHECKPOINT
	_player.velocity = Vector3.ZERO
	_player.mover.push_velocity = Vector3.ZERO
