extends Node3D
## Throws a ball along a predicted path, and takes it all back.

const Autoplay := preload("res://shared/autoplay.gd")
const Bodies := preload("res://shared/bodies_3d.gd")
const Palette := preload("res://shared/palette.gd")
const Readout := preload("res://shared/readout.gd")
const Stage := preload("res://shared/stage_3d.gd")
const HAND := Vector3(-7, 1.5, 2)
## Seconds after which a throw comes down where it was aimed.
const FLIGHT := 1.0
const PREDICTED_TICKS := 150
const REMEMBERED_TICKS := 1200
const ROWS := 6
## Only the crates scan it, so the ball is not in the way of its twin.
const BALL_LAYER := 2

## A frozen twin of the ball that nothing can hit. It waits in the hand, and is what gets predicted.
var _twin: RigidBody3D
var _ball: RigidBody3D
var _top_crate: RigidBody3D
var _aim := Vector3(0.5, 0, 0.3)
var _path := PackedVector3Array()
var _past: Array[ImpetusSnapshot] = []

@onready var _dots: MultiMesh = ($Path as MultiMeshInstance3D).multimesh
@onready var _readout: Readout = $Readout
@onready var _space := get_world_3d().space


func _ready() -> void:
	var crate := Bodies.box(Vector3.ONE * 0.7)
	for row: int in ROWS:
		for column: int in ROWS - row:
			var at := Vector3(2.8 + (column + row / 2.0) * 0.74, 0.35 + 0.7 * row, -0.4)
			_top_crate = Bodies.add_rigid(self, crate, at, Palette.AMBER.lerp(Palette.RED, float(row) / ROWS))
			_top_crate.collision_mask |= BALL_LAYER
	Bodies.add_static(self, Bodies.box(Vector3(18, 4, 0.4)), Vector3(0, 2, -4), Palette.SLATE)
	_ball = _add_ball(Vector3(-6, 0.35, 4), BALL_LAYER)
	_twin = _add_ball(HAND, 0)
	_twin.freeze = true
	if not Impetus3D.is_active():
		_readout.text = "Only Impetus can predict and rewind."
		set_physics_process(false)


func _exit_tree() -> void:
	PhysicsServer3D.space_set_active(_space, true)


func _physics_process(_delta: float) -> void:
	var rewinds := Input.is_action_pressed(&"jump")
	PhysicsServer3D.space_set_active(_space, not rewinds)
	if not rewinds:
		_past.append(Impetus3D.space_save(_space))
		if _past.size() > REMEMBERED_TICKS:
			_past.pop_front()
	elif not _past.is_empty():
		Impetus3D.space_restore(_space, _past.pop_back())
	_readout.text = "%.1f s to rewind" % (float(_past.size()) / Engine.physics_ticks_per_second)

	_path = Impetus3D.body_predict_path(_twin.get_rid(), _twin.global_transform, _velocity(), PREDICTED_TICKS)
	_dots.instance_count = _path.size() >> 1
	for dot: int in _dots.instance_count:
		_dots.set_instance_transform(dot, Transform3D(Basis.IDENTITY, _path[2 * dot]))


func _unhandled_input(event: InputEvent) -> void:
	var mouse := event as InputEventMouse
	if mouse:
		_aim = ($Stage as Stage).pick(mouse.position).get("position", _aim)
	var click := event as InputEventMouseButton
	if click and click.pressed and click.button_index == MOUSE_BUTTON_LEFT:
		PhysicsServer3D.body_set_state(_ball.get_rid(), PhysicsServer3D.BODY_STATE_TRANSFORM, _twin.global_transform)
		_ball.linear_velocity = _velocity()
		_ball.angular_velocity = Vector3.ZERO


func self_play() -> void:
	if not Impetus3D.is_active():
		return
	await Autoplay.wait(self, 0.2)
	var stacked := _top_crate.position
	Autoplay.click(self, get_viewport().get_camera_3d().unproject_position(_aim))
	await Autoplay.wait(self, 1.15)
	var is_at_ball := func(point: Vector3) -> bool: return point.distance_to(_ball.position) < 0.01
	var bounced := _ball.linear_velocity.y > 0.0
	Autoplay.expect(bounced and Array(_path).any(is_at_ball), "the ball bounces along the predicted path")
	await Autoplay.wait(self, 2.0)
	Autoplay.expect(_top_crate.position.distance_to(stacked) > 0.5, "the ball topples the crates")
	await Autoplay.hold(self, &"jump", 3.3)
	Autoplay.expect(_top_crate.position.distance_to(stacked) < 0.01, "rewinding stacks them again")


func _add_ball(at: Vector3, layer: int) -> RigidBody3D:
	var ball := Bodies.add_rigid(self, Bodies.ball(0.35), at, Palette.TEAL)
	ball.collision_layer = layer
	ball.mass = 60.0
	ball.physics_material_override = PhysicsMaterial.new()
	ball.physics_material_override.bounce = 0.7
	return ball


func _velocity() -> Vector3:
	var gravity: float = ProjectSettings.get_setting("physics/3d/default_gravity")
	# Each step moves at the velocity that it ends with, which adds half a step of falling.
	return (_aim - HAND) / FLIGHT + Vector3.UP * (gravity * (FLIGHT + get_physics_process_delta_time()) / 2.0)
