extends Node2D
## A buggy on two wheel joints, on hills that grow steeper.

const Autoplay := preload("res://shared/autoplay.gd")
const Bodies := preload("res://shared/bodies_2d.gd")
const Palette := preload("res://shared/palette.gd")
const Readout := preload("res://shared/readout.gd")
const LENGTH := 20_000
const STRIDE := 40
const PINES := 90
const TYRE := Color("252a35")
const START := Vector2(700, -70)
const WHEEL_RADIUS := 32.0
## In radians a second, and kg·px²/s² for each wheel.
const MOTOR_SPEED := 25.0
const MOTOR_TORQUE := 1_100_000.0

var _buggy := RigidBody2D.new()
var _axles: Array[ImpetusWheelJoint2D] = []
var _camera := Camera2D.new()

@onready var _readout: Readout = $Readout


func _ready() -> void:
	$Stage/Floor.free()
	$Stage/Walls.free()
	_add_hills()
	_add_buggy()
	_camera.process_callback = Camera2D.CAMERA2D_PROCESS_PHYSICS
	_camera.offset = Vector2(160, -60)
	_buggy.add_child(_camera)


func _physics_process(_delta: float) -> void:
	var is_braking := Input.is_action_pressed(&"jump")
	var throttle := 0.0 if is_braking else Input.get_axis(&"move_left", &"move_right")
	for axle: ImpetusWheelJoint2D in _axles:
		axle.motor_speed = MOTOR_SPEED * signf(throttle)
		axle.max_motor_torque = MOTOR_TORQUE * (2.0 if is_braking else absf(throttle))
	_readout.text = "%.0f m" % ((_buggy.position.x - START.x) / 100.0)


## Pines and milestones, without which nothing would show the speed.
func _draw() -> void:
	for index: int in range(1, PINES):
		var foot := _ground_at(float(LENGTH) * index / PINES + 70.0 * sin(index * 2.4)) + Vector2(0, 14)
		var size := 60.0 + 12.0 * (index * 7 % 5)
		var color := Palette.TEAL.darkened(0.55 + 0.05 * (index % 3))
		draw_line(foot, foot + Vector2.UP * size, Palette.ORANGE.darkened(0.7), 10.0)
		for tier: int in 3:
			var base := foot + Vector2.UP * size * (0.5 + 0.5 * tier)
			var half := Vector2(size * (0.6 - 0.13 * tier), 0)
			draw_colored_polygon([base - half, base + half, base + Vector2.UP * size], color)
	for x: int in range(1000, LENGTH - 1000, 1000):
		var foot := _ground_at(START.x + x)
		draw_line(foot, foot + Vector2.UP * 130, Palette.WHITE, 4.0)
		draw_rect(Rect2(foot + Vector2(0, -130), Vector2(70, 32)), Palette.WHITE)
		var words := "%d m" % (x / 100.0)
		draw_string(ThemeDB.fallback_font, foot + Vector2(0, -107), words, HORIZONTAL_ALIGNMENT_CENTER, 70, 20, TYRE)


func self_play() -> void:
	await Autoplay.wait(self, 0.3)
	await Autoplay.hold(self, &"move_right", 3.5)
	Autoplay.expect(_buggy.position.x > START.x + 1000.0, "the buggy drives")
	Autoplay.expect(_buggy.position.y < START.y - 100.0, "the buggy climbs")
	await Autoplay.hold(self, &"jump", 3.0)
	Autoplay.expect(_buggy.linear_velocity.length() < 10.0, "the brakes hold it on a slope")
	Autoplay.expect(absf(_buggy.rotation) < 0.8, "the buggy stays upright")


func _ground_at(x: float) -> Vector2:
	var along := maxf(x - 1000.0, 0.0)
	return Vector2(x, -0.16 * along - (30.0 + along / 160.0) * (1.0 - cos(along / 170.0)))


func _add_hills() -> void:
	var outline := PackedVector2Array([Vector2(0, 2000), Vector2(0, -400)])
	for x: int in range(STRIDE, LENGTH, STRIDE):
		outline.append(_ground_at(x))
	outline.append_array([Vector2(LENGTH, outline[-1].y - 400), Vector2(LENGTH, 2000)])
	var segments := PackedVector2Array()
	for index: int in outline.size() - 1:
		segments.append_array([outline[index], outline[index + 1]])
	var soil := Polygon2D.new()
	soil.polygon = outline
	soil.color = Palette.GREEN.darkened(0.6)
	add_child(soil)
	var hills := ConcavePolygonShape2D.new()
	hills.segments = segments
	Bodies.add_static(self, hills, Vector2.ZERO, Palette.GREEN)


func _add_buggy() -> void:
	_buggy.mass = 80.0
	Bodies.attach(_buggy, Bodies.box(Vector2(56, 44)), Palette.RED).position = Vector2(50, -34)
	Bodies.decorate(_buggy, Bodies.box(Vector2(34, 24)), Palette.BLUE.lightened(0.6)).position = Vector2(55, -36)
	Bodies.attach(_buggy, Bodies.box(Vector2(10, 26)), Palette.RED).position = Vector2(-95, -25)
	_buggy.center_of_mass_mode = RigidBody2D.CENTER_OF_MASS_MODE_CUSTOM
	Bodies.add(self, _buggy, Bodies.box(Vector2(200, 24)), START, Palette.RED)
	for x: float in [-62.0, -20.0]:
		Bodies.add_rigid(self, Bodies.box(Vector2(36, 36)), START + Vector2(x, -31), Palette.AMBER).mass = 3.0
	for x: float in [-72.0, 72.0]:
		var wheel := Bodies.add_rigid(self, Bodies.ball(WHEEL_RADIUS), START + Vector2(x, 38), TYRE)
		Bodies.decorate(wheel, Bodies.ball(0.6 * WHEEL_RADIUS), Palette.WHITE)
		wheel.mass = 8.0
		var axle := ImpetusWheelJoint2D.new()
		axle.position = wheel.position
		axle.node_a = _buggy.get_path()
		axle.node_b = wheel.get_path()
		add_child(axle)
		_axles.append(axle)
