extends Node3D
## A runner that flinches where it is shot, collapses when it has had enough, and gets up again.

enum State { RUNNING, LIMP, RISING }

const Anatomy := preload("res://scenes/humanoid/anatomy.gd")
const Autoplay := preload("res://shared/autoplay.gd")
const Clips := preload("res://scenes/humanoid/clips.gd")
const Readout := preload("res://shared/readout.gd")
const Stage := preload("res://shared/stage_3d.gd")
const SPEED := 3.0
const LAP_RADIUS := 2.2
## Metres a second that a shot gives the bone that it hits.
const KICK := 9.0
const SHOTS_TO_FELL := 4
const SECONDS_DOWN := 2.0

var _state := State.RUNNING
var _shots := 0

@onready var _blend: PhysicalBoneBlend3D = $Runner/Skeleton/Blend
@onready var _player: AnimationPlayer = $Runner/Player
@onready var _readout: Readout = $Readout
@onready var _runner: Node3D = $Runner
@onready var _simulator: PhysicalBoneSimulator3D = $Runner/Skeleton/Simulator
@onready var _stage: Stage = $Stage


func _ready() -> void:
	Anatomy.build($Runner/Skeleton as Skeleton3D, _simulator)
	_player.add_animation_library(&"", Clips.library())
	_player.play(&"run")


func _unhandled_input(event: InputEvent) -> void:
	var click := event as InputEventMouseButton
	if click and click.pressed and click.button_index == MOUSE_BUTTON_LEFT:
		_shoot(click.position)
	elif event.is_action_pressed(&"jump"):
		_collapse()


func _physics_process(delta: float) -> void:
	if _state == State.RUNNING:
		# It steers toward a point further along the lap, which also brings it back after a fall.
		var ahead := _runner.position.normalized().rotated(Vector3.UP, 0.6) * LAP_RADIUS * 1.1 - _runner.position
		_runner.rotation.y = rotate_toward(_runner.rotation.y, atan2(-ahead.x, -ahead.z), 3.0 * delta)
		_runner.translate(Vector3.FORWARD * SPEED * delta)
	var figures := [State.keys()[_state].capitalize(), _shots, SHOTS_TO_FELL, _dynamic_bones()]
	_readout.text = "%s, with %d of %d shots taken\n%d bones are dynamic" % figures


func self_play() -> void:
	await Autoplay.wait(self, 1.0)
	_click_on(&"Chest")
	await Autoplay.wait(self, 0.1)
	Autoplay.expect(_dynamic_bones() in range(1, 11), "a shot loosens the part that it hits")
	await Autoplay.wait(self, 1.0)
	Autoplay.expect(_dynamic_bones() == 0, "the runner recovers in its stride")
	for shot: int in SHOTS_TO_FELL - 1:
		_click_on(&"Chest")
		await Autoplay.wait(self, 0.2)
	await Autoplay.wait(self, 1.5)
	Autoplay.expect(_bone(&"Head").global_position.y < 0.6, "the last shot fells it")
	await Autoplay.wait(self, 3.0)
	Autoplay.expect(_state == State.RUNNING and _dynamic_bones() == 0, "it gets up and runs on")


func _shoot(screen_point: Vector2) -> void:
	var hit := _stage.pick(screen_point)
	var bone := hit.get("collider") as PhysicalBone3D
	if bone:
		var impulse := _stage.camera.project_ray_normal(screen_point) * KICK * bone.mass
		_shots += 1
		if _shots >= SHOTS_TO_FELL:
			_collapse()
		_blend.hit(bone.get("bone_name"), impulse * (1.0 if _state == State.RUNNING else 0.5), hit.position, 0.8)


func _collapse() -> void:
	if _state != State.RUNNING:
		return
	_state = State.LIMP
	_blend.go_limp()
	await create_tween().tween_interval(SECONDS_DOWN).finished
	# The animation starts where the body lies, so the drives have only a short way to pull it.
	_runner.position = _bone(&"Hips").global_position * Vector3(1, 0, 1)
	_state = State.RISING
	_player.play(&"get_up")
	_blend.recovery_time = 2.0
	_blend.recover()
	await _player.animation_finished
	_blend.recovery_time = 0.5
	_player.play(&"run", 0.3)
	_state = State.RUNNING
	_shots = 0


func _bone(title: StringName) -> PhysicalBone3D:
	return _simulator.get_child(_blend.get_skeleton().find_bone(title))


func _dynamic_bones() -> int:
	return _simulator.get_children().filter(func(bone: PhysicalBone3D) -> bool: return bone.is_simulating_physics()).size()


func _click_on(title: StringName) -> void:
	Autoplay.click(self, _stage.camera.unproject_position(_bone(title).global_position))
