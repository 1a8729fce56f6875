extends Node2D
## Puts planets and a moon on circular orbits, and draws their trails.

const Autoplay := preload("res://shared/autoplay.gd")
const Bodies := preload("res://shared/bodies_2d.gd")
const Palette := preload("res://shared/palette.gd")
const Readout := preload("res://shared/readout.gd")
const TRAIL_TICKS := 240
const INNER_ORBIT := 95.0

var _trails: Dictionary[RigidBody2D, Line2D] = {}
var _inner: RigidBody2D
var _giant: RigidBody2D
var _moon: RigidBody2D

@onready var _gravity: BodyAttractor2D = $Sun/Gravity
@onready var _readout: Readout = $Readout


func _ready() -> void:
	_inner = _add_satellite(_gravity, Vector2.RIGHT * INNER_ORBIT, 9.0, Palette.ORANGE)
	_add_satellite(_gravity, Vector2.UP * 145.0, 12.0, Palette.TEAL)
	_giant = _add_satellite(_gravity, Vector2.LEFT * 270.0, 16.0, Palette.BLUE)
	_giant.mass = 1000.0
	var giant_gravity := BodyAttractor2D.new()
	giant_gravity.falloff = BodyAttractor2D.INVERSE_SQUARE
	giant_gravity.radius = 90.0
	giant_gravity.strength = 900.0
	_giant.add_child(giant_gravity)
	_moon = _add_satellite(giant_gravity, Vector2.UP * 32.0, 4.0, Palette.WHITE)
	# A moon that goes against its planet's orbit is the harder for the sun to steal.
	_moon.linear_velocity = _giant.linear_velocity - _moon.linear_velocity


func _physics_process(_delta: float) -> void:
	for body: RigidBody2D in _trails:
		_trails[body].add_point(body.position)
		if _trails[body].get_point_count() > TRAIL_TICKS:
			_trails[body].remove_point(0)
	_readout.text = "Inner orbit %.1f px" % _inner.position.distance_to(_gravity.global_position)


func _unhandled_input(event: InputEvent) -> void:
	var click := event as InputEventMouseButton
	if click and click.pressed and click.button_index == MOUSE_BUTTON_LEFT:
		var offset := get_canvas_transform().affine_inverse() * click.position - _gravity.global_position
		# Too slow for a circle, so it falls into an ellipse.
		_add_satellite(_gravity, offset, 5.0, Palette.cycle(_trails.size())).linear_velocity *= 0.6


func self_play() -> void:
	Autoplay.click(self, Vector2(1000, 300))
	await Autoplay.wait(self, 5.0)
	var orbit := _inner.position.distance_to(_gravity.global_position)
	Autoplay.expect(absf(orbit - INNER_ORBIT) < 3.0, "the inner planet keeps its orbit")
	Autoplay.expect(_moon.position.distance_to(_giant.position) < 50.0, "the moon stays with its planet")
	Autoplay.expect(_trails.size() == 5, "a click launches a comet")


## A body on a circular orbit, where the pull equals v² / r.
func _add_satellite(centre: BodyAttractor2D, offset: Vector2, radius: float, color: Color) -> RigidBody2D:
	var body := Bodies.add_rigid(self, Bodies.ball(radius), centre.global_position + offset, color)
	body.gravity_scale = 0.0
	body.linear_damp_mode = RigidBody2D.DAMP_MODE_REPLACE
	var speed := sqrt(centre.get_field_at(body.position).length() * offset.length())
	body.linear_velocity = offset.orthogonal().normalized() * speed

	var trail := Line2D.new()
	trail.width = 2.0
	trail.z_index = -1
	trail.gradient = Gradient.new()
	trail.gradient.colors = [Color(color, 0.0), color]
	add_child(trail)
	_trails[body] = trail
	return body
