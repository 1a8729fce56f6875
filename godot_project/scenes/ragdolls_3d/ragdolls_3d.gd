extends Node3D
## Throws ragdolls down a flight of stairs.

const Autoplay := preload("res://shared/autoplay.gd")
const Bodies := preload("res://shared/bodies_3d.gd")
const Palette := preload("res://shared/palette.gd")
const Ragdoll := preload("res://scenes/ragdolls_3d/ragdoll.gd")
const Readout := preload("res://shared/readout.gd")
const Stage := preload("res://shared/stage_3d.gd")
const STEPS := 9
const RISE := 0.36
const TREAD := 0.45
const FIRST_THROWS := 12
const TICKS_BETWEEN_THROWS := 12
const KICK := 350.0

var _ragdolls: Array[Ragdoll] = []
var _random := RandomNumberGenerator.new()

@onready var _readout: Readout = $Readout
@onready var _stage: Stage = $Stage


func _ready() -> void:
	_random.seed = 1
	for step: int in STEPS:
		var size := Vector3(7, RISE * (step + 1), TREAD)
		Bodies.add_static(self, Bodies.box(size), Vector3(0, size.y / 2, -TREAD * step), Palette.SLATE.lightened(0.15))


func _physics_process(_delta: float) -> void:
	var due := _ragdolls.size() < FIRST_THROWS and Engine.get_physics_frames() % TICKS_BETWEEN_THROWS == 0
	if due or Input.is_action_just_pressed(&"jump"):
		_throw()


func _unhandled_input(event: InputEvent) -> void:
	var click := event as InputEventMouseButton
	if click and click.pressed and click.button_index == MOUSE_BUTTON_LEFT:
		var part := _stage.pick(click.position).get("collider") as RigidBody3D
		if part:
			part.apply_central_impulse((_stage.camera.project_ray_normal(click.position) + Vector3.UP * 1.5) * KICK)


func self_play() -> void:
	await Autoplay.wait(self, 5.0)
	for ragdoll: Ragdoll in _ragdolls:
		var hips := ragdoll.parts[0].global_position
		Autoplay.expect(hips.y > 0.0 and hips.y < RISE * STEPS, "each ragdoll comes down the stairs")
		Autoplay.expect(hips.distance_to(ragdoll.parts[2].global_position) < 0.8, "each keeps its head")
	await Autoplay.hold(self, &"jump", 0.1)
	Autoplay.expect(_ragdolls.size() == FIRST_THROWS + 1, "the key throws in another")


func _throw() -> void:
	var ragdoll := Ragdoll.new()
	ragdoll.color = Palette.cycle(_ragdolls.size())
	ragdoll.position = Vector3((_ragdolls.size() * 2 % 5 - 2) * 1.25, RISE * STEPS + 1.3, -TREAD * STEPS)
	ragdoll.rotation = Vector3(_random.randf_range(0.3, 1.2), _random.randf_range(-0.6, 0.6), 0)
	add_child(ragdoll)
	ragdoll.launch(Vector3(0, 0.5, _random.randf_range(2.5, 4.0)))
	_ragdolls.append(ragdoll)
	_readout.text = "%d ragdolls" % _ragdolls.size()
