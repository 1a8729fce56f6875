extends Node2D
## Pool for one, with standard nodes only. A shape cast shows where the cue ball will strike.

const Autoplay := preload("res://shared/autoplay.gd")
const Ball := preload("res://scenes/pool_2d/ball.gd")
const Bodies := preload("res://shared/bodies_2d.gd")
const Readout := preload("res://shared/readout.gd")
const Table := preload("res://scenes/pool_2d/table.gd")
const RACK: Array[int] = [1, 9, 2, 10, 8, 3, 11, 4, 12, 5, 6, 13, 7, 14, 15]
const HEAD_SPOT := Vector2(-Table.HALF.x / 2, 0)
## Pixels a second for each pixel from the cue ball to the pointer, and the most.
const POWER := 6.0
const TOP_SPEED := 3600.0
## Pixels. In a perfect rack the blow would run down the two sides, and move only the corner balls.
const LOOSENESS := 1.5
const GUIDE := Color(1, 1, 1, 0.5)

var _balls: Array[Ball] = []
## Null from when it is potted until the others have stopped.
var _cue_ball: Ball
var _pointer := Vector2(850, 390)
var _shots := 0
var _random := RandomNumberGenerator.new()
var _sight := ShapeCast2D.new()

@onready var _readout: Readout = $Readout
@onready var _table: Table = $Table


func _ready() -> void:
	_random.seed = 3
	_table.potted.connect(_on_potted)
	_sight.shape = Bodies.ball(Ball.RADIUS)
	_sight.enabled = false
	add_child(_sight)
	_rack_up()
	_spot_cue_ball()


func _physics_process(_delta: float) -> void:
	if _is_still():
		if not _cue_ball:
			_spot_cue_ball()
		elif _balls.size() == 1:
			_on_potted(_cue_ball)
			_rack_up()
		else:
			_sight.position = _cue_ball.position
			_sight.target_position = _cue_ball.position.direction_to(_pointer) * 3 * Table.HALF.x
			_sight.force_shapecast_update()
	var left := _balls.size() - int(_cue_ball != null)
	_readout.text = "Potted %d of %d\nShots %d" % [RACK.size() - left, RACK.size(), _shots]
	queue_redraw()


func _unhandled_input(event: InputEvent) -> void:
	var mouse := event as InputEventMouse
	if not mouse:
		return
	_pointer = get_canvas_transform().affine_inverse() * mouse.position
	var click := event as InputEventMouseButton
	if click and click.pressed and click.button_index == MOUSE_BUTTON_LEFT and _cue_ball and _is_still():
		_cue_ball.linear_velocity = _shot()
		_shots += 1


func _draw() -> void:
	if not (_cue_ball and _is_still()):
		return
	var aim := _sight.target_position.normalized()
	var tip := _cue_ball.position - aim * (Ball.RADIUS + 6 + 60 * _shot().length() / TOP_SPEED)
	draw_line(tip, tip - aim * 340, Color("d9b27c"), 6.0, true)
	var strike := _sight.position + _sight.target_position * _sight.get_closest_collision_safe_fraction()
	draw_dashed_line(_cue_ball.position, strike, GUIDE, 1.5, 8.0)
	draw_circle(strike, Ball.RADIUS, GUIDE, false, 1.5, true)
	var struck := _sight.get_collider(0) as Ball if _sight.is_colliding() else null
	if struck:
		draw_line(struck.position, struck.position + strike.direction_to(struck.position) * 90, GUIDE, 1.5, true)


func self_play() -> void:
	await Autoplay.wait(self, 0.1)
	Autoplay.click(self, _table.position + Vector2(400, 3))
	await _wait_until_still()
	var rack := Rect2(_table.position - HEAD_SPOT - Vector2(15, 70), Vector2(130, 140))
	var unmoved := _balls.filter(func(ball: Ball) -> bool: return rack.has_point(ball.position))
	Autoplay.expect(unmoved.size() < 6, "the break scatters the rack")
	var bed := Rect2(_table.position - Table.HALF, Table.HALF * 2).grow(Table.CUSHION)
	Autoplay.expect(_balls.all(func(ball: Ball) -> bool: return bed.has_point(ball.position)), "no ball leaves the table")

	# A cut at 30 degrees, on an otherwise empty table.
	for ball: Ball in _balls.duplicate():
		_on_potted(ball)
	var line := Vector2.ONE.normalized()
	var target := _add_ball(Ball.EIGHT, Table.HALF - line * 200)
	var strike := target.position - line * 2 * Ball.RADIUS
	var aim := line.rotated(-PI / 6)
	_set_cue_ball(strike - aim * 300 - _table.position)
	await Autoplay.wait(self, 0.1)
	Autoplay.click(self, strike)
	await Autoplay.wait(self, 0.8)
	Autoplay.expect(not is_instance_valid(target), "a cut shot pots its ball")


func _wait_until_still() -> void:
	await Autoplay.wait(self, 0.1)
	while not (_cue_ball and _is_still()):
		await get_tree().physics_frame


func _shot() -> Vector2:
	return ((_pointer - _cue_ball.position) * POWER).limit_length(TOP_SPEED)


func _is_still() -> bool:
	return _balls.all(func(ball: Ball) -> bool: return ball.linear_velocity.length() < 2.0)


func _rack_up() -> void:
	_shots = 0
	var pitch := 2 * Ball.RADIUS + 2 * LOOSENESS
	for row: int in 5:
		for place: int in row + 1:
			var offset := Vector2(row * sqrt(0.75), place - row / 2.0) * pitch
			offset += Vector2.from_angle(_random.randf() * TAU) * LOOSENESS
			_add_ball(RACK[row * (row + 1) / 2 + place], offset - HEAD_SPOT)


## On the head spot, or as near to it as there is room.
func _spot_cue_ball() -> void:
	var at := _table.position + HEAD_SPOT
	for step: int in 2 * RACK.size():
		var spot := at + Vector2(step * 2 * Ball.RADIUS, 0)
		if _balls.all(func(ball: Ball) -> bool: return ball.position.distance_to(spot) > 2 * Ball.RADIUS):
			_set_cue_ball(spot - _table.position)
			return


func _set_cue_ball(at: Vector2) -> void:
	_cue_ball = _add_ball(0, at)
	_sight.clear_exceptions()
	_sight.add_exception(_cue_ball)


## [param at] is from the middle of the table.
func _add_ball(number: int, at: Vector2) -> Ball:
	var ball := Ball.new()
	ball.number = number
	ball.position = _table.position + at
	add_child(ball)
	_balls.append(ball)
	return ball


func _on_potted(ball: Ball) -> void:
	_balls.erase(ball)
	ball.queue_free()
	if ball == _cue_ball:
		_cue_ball = null
