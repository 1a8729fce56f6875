extends Node2D
## A bridge of pinned planks. Each pin has a JointBreaker2D, and the planks redden as their load rises.

const Autoplay := preload("res://shared/autoplay.gd")
const Bodies := preload("res://shared/bodies_2d.gd")
const PaintedShape := preload("res://shared/painted_shape_2d.gd")
const Palette := preload("res://shared/palette.gd")
const Readout := preload("res://shared/readout.gd")
const PLANKS := 20
const LEFT := Vector2(240, 340)
const SPAN := 800.0
const SAG := 70.0
const STRENGTH := 400_000.0
const CRATE_MASS := 4.0
const BALL_MASS := 60.0

var _pins: Array[PinJoint2D] = []
var _paint: Array[PaintedShape] = []
var _broken := 0

@onready var _readout: Readout = $Readout


func _ready() -> void:
	var cliff := Bodies.box(Vector2(LEFT.x, 308))
	var last: PhysicsBody2D = Bodies.add_static(self, cliff, LEFT + Vector2(-LEFT.x / 2, 148), Palette.SLATE)
	for index: int in PLANKS:
		var span := _pin_position(index + 1) - _pin_position(index)
		var plank := RigidBody2D.new()
		plank.rotation = span.angle()
		Bodies.add(self, plank, Bodies.box(Vector2(span.length() - 2, 12)), _pin_position(index) + span / 2, Palette.GREEN)
		_paint.append(plank.get_child(0))
		_add_pin(last, plank)
		last = plank
	_add_pin(last, Bodies.add_static(self, cliff, LEFT + Vector2(SPAN + LEFT.x / 2, 148), Palette.SLATE))


func _physics_process(_delta: float) -> void:
	var greatest := 0.0
	for index: int in PLANKS:
		var strain := Impetus2D.joint_get_force(_pins[index].get_rid()).length() / STRENGTH
		_paint[index].color = Palette.GREEN.lerp(Palette.RED, minf(strain * 3.0, 1.0))
		greatest = maxf(greatest, strain)
	_readout.text = "Load %.0f%% of the limit\nBroken pins %d" % [100 * greatest, _broken]


func _unhandled_input(event: InputEvent) -> void:
	var click := event as InputEventMouseButton
	if not (click and click.pressed):
		return
	var at := get_canvas_transform().affine_inverse() * click.position
	if click.button_index == MOUSE_BUTTON_LEFT:
		Bodies.add_rigid(self, Bodies.box(Vector2(44, 44)), at, Palette.AMBER).mass = CRATE_MASS
	elif click.button_index == MOUSE_BUTTON_RIGHT:
		Bodies.add_rigid(self, Bodies.ball(40), at, Palette.PURPLE).mass = BALL_MASS


func self_play() -> void:
	for index: int in 4:
		Autoplay.click(self, Vector2(490 + 100 * index, 350))
		await Autoplay.wait(self, 0.4)
	await Autoplay.wait(self, 1.0)
	Autoplay.expect(_broken == 0, "the bridge bears four crates")
	Autoplay.click(self, Vector2(640, 80), MOUSE_BUTTON_RIGHT)
	await Autoplay.wait(self, 2.0)
	Autoplay.expect(_broken > 0 and _broken < 5, "the ball breaks the bridge where it lands")


func _pin_position(index: int) -> Vector2:
	var along := float(index) / PLANKS
	return LEFT + Vector2(SPAN * along, 4 * SAG * along * (1 - along))


func _add_pin(a: PhysicsBody2D, b: PhysicsBody2D) -> void:
	var pin := PinJoint2D.new()
	var breaker := JointBreaker2D.new()
	breaker.max_force = STRENGTH
	breaker.broken.connect(func(_force: float, _torque: float) -> void: _broken += 1)
	pin.add_child(breaker)
	Bodies.join(self, pin, a, b, _pin_position(_pins.size()))
	_pins.append(pin)
