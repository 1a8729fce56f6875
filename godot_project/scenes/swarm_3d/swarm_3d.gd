extends Node3D
## Makes ten thousand bodies on the server, and draws them all with one call a tick.

const Autoplay := preload("res://shared/autoplay.gd")
const Bodies := preload("res://shared/bodies_3d.gd")
const Readout := preload("res://shared/readout.gd")
const Stage := preload("res://shared/stage_3d.gd")
const COUNT := 10_000
const SIDE := 50
const SIZE := 0.25
const PITCH := 0.45
## Floats for each body in a MultiMesh's buffer, and where its y is among them.
const STRIDE := 12
const ORIGIN_Y := 7

var _bodies: Array[RID] = []
var _cube := Bodies.box(Vector3.ONE * SIZE)

@onready var _blast: RadialImpulse3D = $Blast
@onready var _cubes: MultiMesh = ($Cubes as MultiMeshInstance3D).multimesh
@onready var _readout: Readout = $Readout
@onready var _stage: Stage = $Stage


func _ready() -> void:
	for index: int in COUNT:
		var cell := Vector3(index % SIDE, 0, floori(float(index) / SIDE) % SIDE)
		var at := (cell - Vector3(SIDE, 0, SIDE) / 2.0) * PITCH
		at.y = 2.0 + floori(float(index) / (SIDE * SIDE)) * PITCH + cos(at.length() * 0.8)
		var body := PhysicsServer3D.body_create()
		PhysicsServer3D.body_add_shape(body, _cube.get_rid())
		var where := Transform3D(Basis.from_euler(Vector3(index, index * 0.3, 0)), at)
		PhysicsServer3D.body_set_state(body, PhysicsServer3D.BODY_STATE_TRANSFORM, where)
		PhysicsServer3D.body_set_space(body, get_world_3d().space)
		_bodies.append(body)
	_cubes.instance_count = COUNT


func _exit_tree() -> void:
	for body: RID in _bodies:
		PhysicsServer3D.free_rid(body)


func _physics_process(_delta: float) -> void:
	var began := Time.get_ticks_usec()
	_cubes.buffer = Impetus3D.bodies_get_transforms(_bodies)
	_readout.text = "%d bodies\nMultiMesh filled in %.2f ms" % [COUNT, (Time.get_ticks_usec() - began) / 1000.0]


func _unhandled_input(event: InputEvent) -> void:
	var click := event as InputEventMouseButton
	if click and click.pressed and click.button_index == MOUSE_BUTTON_LEFT:
		var hit := _stage.pick(click.position)
		if hit:
			_blast.global_position = hit.position * Vector3(1, 0, 1) + Vector3.DOWN * 1.5
			_blast.apply_impulse()


func self_play() -> void:
	await Autoplay.wait(self, 1.4)
	Autoplay.expect(_count_above(1.5) < 100, "the cubes land")
	Autoplay.click(self, _stage.camera.unproject_position(Vector3(0, 0.3, 2)))
	await Autoplay.wait(self, 0.6)
	Autoplay.expect(_count_above(1.5) > 100, "the blast throws them up")


func _count_above(height: float) -> int:
	var buffer := Impetus3D.bodies_get_transforms(_bodies)
	return range(COUNT).filter(func(index: int) -> bool: return buffer[STRIDE * index + ORIGIN_Y] > height).size()
