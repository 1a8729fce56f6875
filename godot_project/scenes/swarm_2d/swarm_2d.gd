extends Node2D
## Makes ten thousand bodies on the server, and draws them all with one call a tick.

const Autoplay := preload("res://shared/autoplay.gd")
const Bodies := preload("res://shared/bodies_2d.gd")
const Readout := preload("res://shared/readout.gd")
const COUNT := 10_000
const COLUMNS := 200
const RADIUS := 2.5
const PITCH := 6.0
## Floats for each body in a MultiMesh's buffer, and where its y is among them.
const STRIDE := 8
const ORIGIN_Y := 7

var _bodies: Array[RID] = []
var _grain := Bodies.ball(RADIUS)

@onready var _grains: MultiMesh = ($Grains as MultiMeshInstance2D).multimesh
@onready var _magnet: BodyAttractor2D = $Magnet
@onready var _readout: Readout = $Readout


func _ready() -> void:
	for index: int in COUNT:
		var at := Vector2(40 + index % COLUMNS * PITCH + sin(index), 630 - floori(float(index) / COLUMNS) * PITCH)
		var body := PhysicsServer2D.body_create()
		PhysicsServer2D.body_add_shape(body, _grain.get_rid())
		PhysicsServer2D.body_set_param(body, PhysicsServer2D.BODY_PARAM_FRICTION, 0.1)
		PhysicsServer2D.body_set_param(body, PhysicsServer2D.BODY_PARAM_GRAVITY_SCALE, 0.3)
		PhysicsServer2D.body_set_state(body, PhysicsServer2D.BODY_STATE_TRANSFORM, Transform2D(0.0, at))
		PhysicsServer2D.body_set_space(body, get_world_2d().space)
		_bodies.append(body)
	_grains.instance_count = COUNT


func _exit_tree() -> void:
	for body: RID in _bodies:
		PhysicsServer2D.free_rid(body)


func _physics_process(_delta: float) -> void:
	var began := Time.get_ticks_usec()
	_grains.buffer = Impetus2D.bodies_get_transforms(_bodies)
	_readout.text = "%d bodies\nMultiMesh filled in %.2f ms" % [COUNT, (Time.get_ticks_usec() - began) / 1000.0]


func _unhandled_input(event: InputEvent) -> void:
	var click := event as InputEventMouseButton
	if click and click.pressed and click.button_index in [MOUSE_BUTTON_LEFT, MOUSE_BUTTON_RIGHT]:
		_magnet.global_position = get_canvas_transform().affine_inverse() * click.position
		_magnet.enabled = click.button_index == MOUSE_BUTTON_LEFT


func self_play() -> void:
	await Autoplay.wait(self, 1.0)
	Autoplay.expect(_count_above(340.0) == 0, "the grains settle")
	Autoplay.click(self, Vector2(640, 250))
	await Autoplay.wait(self, 1.5)
	Autoplay.expect(_count_above(340.0) > 300, "the magnet lifts them")


func _count_above(y: float) -> int:
	var buffer := Impetus2D.bodies_get_transforms(_bodies)
	return range(COUNT).filter(func(index: int) -> bool: return buffer[STRIDE * index + ORIGIN_Y] < y).size()
