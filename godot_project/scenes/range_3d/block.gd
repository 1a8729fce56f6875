extends RigidBody3D
## A block that reddens as it is damaged, and falls into eight pieces when it has no health left.

signal struck(impact: ImpetusImpact3D)
signal broke

const Bodies := preload("res://shared/bodies_3d.gd")
const PaintedShape := preload("res://shared/painted_shape_3d.gd")
const Palette := preload("res://shared/palette.gd")
const FULL_HEALTH := 100.0
## A piece's share of each side: just under half, so that the pieces start apart.
const PIECE_SCALE := 0.48
## A piece flies outward at this many times its offset a second.
const BURST := 4.0
const PIECE_SECONDS := 6.0

var health := FULL_HEALTH

var _size: Vector3
var _color: Color
var _shape: PaintedShape


func _init(size: Vector3, color: Color) -> void:
	_size = size
	_color = color
	_shape = Bodies.attach(self, Bodies.box(size), color)
	var sensor := ImpactSensor3D.new()
	sensor.min_speed = 1.0
	sensor.include_touching = true
	sensor.impacted.connect(struck.emit)
	add_child(sensor)


func hurt(damage: float) -> void:
	health -= damage
	_shape.color = Palette.RED.lerp(_color, maxf(health, 0.0) / FULL_HEALTH)
	if health <= 0.0 and not is_queued_for_deletion():
		_shatter()


func _shatter() -> void:
	var state := PhysicsServer3D.body_get_direct_state(get_rid())
	var shape := Bodies.box(_size * PIECE_SCALE)
	for corner: int in 8:
		var offset := basis * (AABB(-_size / 4.0, _size / 2.0).get_endpoint(corner))
		var piece := Bodies.add_rigid(get_parent(), shape, position + offset, Palette.RED.darkened(0.2))
		piece.basis = basis
		piece.mass = mass / 8.0
		piece.linear_velocity = state.get_velocity_at_local_position(offset) + offset * BURST
		piece.create_tween().tween_callback(piece.queue_free).set_delay(PIECE_SECONDS)
	broke.emit()
	queue_free()
