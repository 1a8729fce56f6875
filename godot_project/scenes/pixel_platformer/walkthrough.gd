extends RefCounted
## Plays the level to its end, with one death under the crusher on purpose.

const Autoplay := preload("res://shared/autoplay.gd")
const Player := preload("res://scenes/pixel_platformer/player.gd")
const Shuttle := preload("res://scenes/pixel_platformer/shuttle.gd")
const PATIENCE_SECONDS := 6

var _level: Node
var _player: Player
var _platform: Shuttle
var _crusher: Shuttle


func _init(level: Node) -> void:
	_level = level
	_player = level.get_node(^"Player")
	_platform = level.get_node(^"Platform")
	_crusher = level.get_node(^"Crusher")


func play() -> void:
	await _jump()
	Autoplay.expect(_player.right == 64, "a jump slips past the corner overhead")

	await _cross_the_lava()
	await _let_the_crusher_rise()
	await _run_to(316)
	await _until(func() -> bool: return not _level.deaths.is_empty())
	Autoplay.expect(_level.deaths == ["Squished"], "the crusher squishes")

	await _cross_the_lava()
	await _let_the_crusher_rise()
	await _run_to(404)
	await _jump()
	Autoplay.expect(_player.bottom == 288, "a jump goes through a ledge and lands on it")
	await Autoplay.hold(_level, &"move_down", 0.6)
	Autoplay.expect(_player.bottom == 320, "down drops through the ledge")
	for ledge: int in 3:
		if ledge == 2:
			Input.action_press(&"move_right")
		await _jump()
	await _run_to(565)
	await _climb_the_shaft()
	Autoplay.expect(_level.has_won and _level.deaths.size() == 1, "wall jumps reach the flag")


func _cross_the_lava() -> void:
	await _run_to(112)
	await _until(func() -> bool: return _platform.progress() > 0.0)
	await _until(func() -> bool: return _platform.progress() == 0.0)
	await _run_to(144)
	var seat := _player.left - _platform.left
	await _until(func() -> bool: return _platform.progress() == 1.0)
	Autoplay.expect(_player.left - _platform.left == seat, "the platform carries the player")
	await _run_to(276)


func _let_the_crusher_rise() -> void:
	await _until(func() -> bool: return _crusher.progress() == 1.0)
	await _until(func() -> bool: return _crusher.progress() < 0.5)


func _climb_the_shaft() -> void:
	var side := 1
	for kick: int in 12:
		await _until(func() -> bool: return _player.is_on_floor() or _player.collides_at(Vector2i(side, 0)), side)
		if _player.bottom <= 160 and side == 1:
			break
		if not _player.is_on_floor():
			side = -side
		Input.action_release(&"jump")
		await Autoplay.wait(_level, 0.02)
		Input.action_press(&"jump")
		await Autoplay.wait(_level, 0.15)
	await _run_to(610)
	await _until(func() -> bool: return _level.has_won)


func _jump() -> void:
	await Autoplay.hold(_level, &"jump", 0.35)
	await _until(_player.is_on_floor)


func _run_to(x: int) -> void:
	await _until(func() -> bool: return _player.position.x >= x, 1)
	await Autoplay.wait(_level, 0.1)


## Waits for a condition, and meanwhile steers to one [param side] if that is not zero.
func _until(holds: Callable, side := 0) -> void:
	var action := &"move_right" if side > 0 else &"move_left"
	if side:
		Input.action_press(action)
	for tick: int in PATIENCE_SECONDS * Engine.physics_ticks_per_second:
		if holds.call():
			break
		await _level.get_tree().physics_frame
	Input.action_release(action)
	Autoplay.expect(holds.call(), "the player gets on from %s" % _player.position)
