extends Node2D
## A gantry crane. A motor turns a pinion, that a large wheel, and that the trolley's belt.

const Autoplay := preload("res://shared/autoplay.gd")
const Bodies := preload("res://shared/bodies_2d.gd")
const Palette := preload("res://shared/palette.gd")
const Readout := preload("res://shared/readout.gd")
const RAIL := Vector2(300, 170)
const RAIL_LENGTH := 640.0
const PINION_RADIUS := 24.0
const WHEEL_RADIUS := 72.0
const TOOTH_PITCH := 18.85
## In pixels a second.
const TROLLEY_SPEED := 200.0
const WINCH_SPEED := 180.0
const MAGNET_REACH := 55.0
const PIVOTS: Array[Vector2] = [Vector2(1020, 260), Vector2(1160, 260)]
const LIFT_ANCHOR := Vector2(120, 0)

var _gears: Array[RigidBody2D] = []
var _crates: Array[RigidBody2D] = []
var _frame: StaticBody2D
var _trolley: RigidBody2D
var _magnet: RigidBody2D
var _lift: RigidBody2D
var _weight: RigidBody2D
var _motor := ImpetusWheelJoint2D.new()
var _winch := ImpetusDistanceJoint2D.new()
var _grip := ImpetusWeldJoint2D.new()
var _was_pressed := false

@onready var _readout: Readout = $Readout


func _ready() -> void:
	_frame = Bodies.add_static(self, Bodies.box(Vector2(820, 16)), Vector2(570, 144), Palette.SLATE)
	Bodies.attach(_frame, Bodies.box(Vector2(28, 504)), Palette.SLATE).position = Vector2(-400, 244)
	_frame.show_behind_parent = true
	_add_drive()
	_add_hoist()
	_add_lift()
	for x: float in [420.0, 540.0, 660.0]:
		_crates.append(_add_body(Bodies.box(Vector2(60, 60)), Vector2(x, 610), Palette.AMBER, 20.0))


func _physics_process(_delta: float) -> void:
	_motor.motor_speed = Input.get_axis(&"move_right", &"move_left") * TROLLEY_SPEED / PINION_RADIUS
	var reel := Input.get_axis(&"move_up", &"move_down") * WINCH_SPEED
	_winch.reel_speed = 0.0 if reel > 0.0 and _winch.max_length > 470.0 else reel
	if Input.is_action_pressed(&"jump") and not _was_pressed:
		_toggle_magnet()
	_was_pressed = Input.is_action_pressed(&"jump")
	_readout.text = "Load on the rope %.0f kg" % (Impetus2D.joint_get_force(_winch.get_rid()).length() / 980.0)
	queue_redraw()


func _draw() -> void:
	# The lift's tower stands behind the bodies.
	var corner := PIVOTS[1] + Vector2(50, 0)
	draw_polyline([Vector2(PIVOTS[0].x + 16, 640), PIVOTS[0] + Vector2(16, 0)], Palette.SLATE, 12.0)
	draw_polyline([PIVOTS[0] + Vector2(-10, 0), corner, Vector2(corner.x, 640)], Palette.SLATE, 12.0)
	for gear: RigidBody2D in _gears:
		var radius := PINION_RADIUS if gear == _gears[0] else WHEEL_RADIUS
		var color: Color = gear.get_child(0).color.darkened(0.3)
		var teeth := roundi(TAU * radius / TOOTH_PITCH)
		for tooth: int in teeth:
			var out := Vector2.from_angle(gear.rotation + TAU * (tooth + 0.25) / teeth)
			draw_line(gear.position + out * (radius - 8), gear.position + out * (radius + 5), color, 7.0, true)
	draw_line(Vector2(_gears[1].position.x, RAIL.y), RAIL + Vector2(RAIL_LENGTH + 30, 0), Palette.TEAL, 3.0)
	draw_line(_trolley.position, _magnet.to_global(_winch.anchor_b), Palette.WHITE, 2.0, true)
	draw_polyline([_lift.to_global(LIFT_ANCHOR), PIVOTS[0], PIVOTS[1], _weight.position], Palette.WHITE, 2.0, true)
	for pivot: Vector2 in PIVOTS:
		draw_circle(pivot, 10.0, Palette.TEAL, true, -1.0, true)


func self_play() -> void:
	await Autoplay.hold(self, &"move_down", 1.3)
	await Autoplay.hold(self, &"jump", 0.1)
	await Autoplay.hold(self, &"move_up", 1.9)
	Autoplay.expect(_crates[0].position.y < 400.0, "the winch lifts the crate")
	await Autoplay.hold(self, &"move_right", 2.4)
	await Autoplay.wait(self, 1.5)
	Autoplay.expect(absf(_trolley.position.x - _lift.position.x) < 40.0, "the gears take the trolley to the lift")
	await Autoplay.hold(self, &"jump", 2.5)
	Autoplay.expect(_weight.position.y < 500.0, "the loaded lift raises its weight")


func _toggle_magnet() -> void:
	var is_near := func(crate: RigidBody2D) -> bool: return crate.position.distance_to(_magnet.position) < MAGNET_REACH
	var near := _crates.filter(is_near)
	_grip.enabled = not (_grip.enabled or near.is_empty())
	if _grip.enabled:
		_grip.node_b = near[0].get_path()


func _add_body(shape: Shape2D, at: Vector2, color: Color, mass: float) -> RigidBody2D:
	var body := Bodies.add_rigid(self, shape, at, color)
	body.mass = mass
	return body


func _join(joint: ImpetusJoint2D, a: PhysicsBody2D, b: PhysicsBody2D, at: Vector2) -> void:
	joint.position = at
	joint.node_a = a.get_path()
	joint.node_b = b.get_path()
	add_child(joint)


## The body slides from [param start] along the groove's y, without turning.
func _add_groove(body: RigidBody2D, start: Vector2, length: float, angle: float) -> GrooveJoint2D:
	var groove := GrooveJoint2D.new()
	groove.rotation = angle
	groove.length = length
	groove.initial_offset = start.distance_to(body.position)
	body.lock_rotation = true
	Bodies.join(self, groove, _frame, body, start)
	return groove


func _add_gear(a: Node2D, b: Node2D, ratio: float) -> void:
	var gear := ImpetusGearJoint2D.new()
	gear.joint_a = a.get_path()
	gear.joint_b = b.get_path()
	gear.ratio = ratio
	add_child(gear)


func _add_drive() -> void:
	var hub := Vector2(170, RAIL.y + WHEEL_RADIUS)
	var below := hub + Vector2.DOWN * (WHEEL_RADIUS + PINION_RADIUS)
	_gears.append(_add_body(Bodies.ball(PINION_RADIUS - 5), below, Palette.ORANGE, 1.0))
	_gears.append(_add_body(Bodies.ball(WHEEL_RADIUS - 5), hub, Palette.TEAL, 5.0))
	_trolley = _add_body(Bodies.box(Vector2(70, 30)), Vector2(420, RAIL.y), Palette.RED, 10.0)
	_motor.travel = 0.0
	_motor.max_motor_torque = 600_000.0
	_join(_motor, _frame, _gears[0], below)
	var axle := PinJoint2D.new()
	Bodies.join(self, axle, _frame, _gears[1], hub)
	_add_gear(_motor, axle, PINION_RADIUS / WHEEL_RADIUS)
	_add_gear(axle, _add_groove(_trolley, RAIL, RAIL_LENGTH, -PI / 2), -WHEEL_RADIUS)


func _add_hoist() -> void:
	_magnet = _add_body(Bodies.box(Vector2(50, 20)), Vector2(420, 400), Palette.BLUE, 4.0)
	_magnet.linear_damp = 4.0
	_winch.min_length = 60.0
	_winch.anchor_b = Vector2(0, -10)
	_winch.exclude_nodes_from_collision = false
	_join(_winch, _trolley, _magnet, _trolley.position)
	_grip.enabled = false
	_grip.node_a = _magnet.get_path()
	_magnet.add_child(_grip)


func _add_lift() -> void:
	_lift = _add_body(Bodies.box(Vector2(250, 16)), Vector2(900, 450), Palette.GREEN, 10.0)
	_weight = _add_body(Bodies.box(Vector2(50, 80)), Vector2(PIVOTS[1].x, 600), Palette.PURPLE, 18.0)
	_add_groove(_lift, _lift.position + Vector2.UP * 20, 220.0, 0.0)
	var pulley := ImpetusPulleyJoint2D.new()
	pulley.anchor_a = LIFT_ANCHOR
	pulley.pivot_a = PIVOTS[0]
	pulley.pivot_b = PIVOTS[1]
	_join(pulley, _lift, _weight, Vector2.ZERO)
