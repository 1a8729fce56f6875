extends RefCounted
## Plays the level to its end, with one death under the crusher on purpose.

const Autoplay := preload("res://shared/autoplay.gd")
const Player := preload("res://scenes/pixel_platformer/player.gd")
const PATIENCE_SECONDS := 6

var _level: Node
var _player: Player


func _init(level: Node) -> void:
	_level = level
	_player = level.get_node(^"Player")


func play() -> void:
	await _jump()
	Autoplay.expect(_player.right == 32, "a jump slips past the corner overhead")

	await _cross_the_spikes()
	await _run_to(300)
	await _until(func() -> bool: return not _level.deaths.is_empty())
	Autoplay.expect(_level.deaths == ["Squished"], "the crusher squishes")

	await _cross_the_spikes()
	await _run_to(395)
	Autoplay.expect(_level.get_node(^"Crate").right == 416, "the crate is pushed to the cliff")
	for hop: int in 2:
		Input.action_press(&"move_right")
		await _jump()
	await _run_to(444)
	await _jump()
	Autoplay.expect(_player.bottom == 240, "a jump goes through a ledge and lands on it")
	await Autoplay.hold(_level, &"move_down", 0.6)
	Autoplay.expect(_player.bottom == 272, "down drops through the ledge")
	await _run_to(500)

	await _board(_level.get_node(^"Lift"), Vector2(512, 272), 530)
	await _until(func() -> bool: return _player.bottom == 176)
	await _run_to(600)
	Autoplay.expect(_level.has_won and _level.deaths.size() == 1, "the gate and the lift lead to the flag")
	Autoplay.expect(_level.coins >= 5, "the coins on the way are taken")


## Ends before the crusher, as that rises.
func _cross_the_spikes() -> void:
	var ferry: PixelSolid2D = _level.get_node(^"Ferry")
	var crusher: PixelSolid2D = _level.get_node(^"Crusher")
	await _until(func() -> bool: return _player.position.x >= 146 or not _player.is_on_floor(), 1)
	Autoplay.expect(_player.is_on_floor(), "the player keeps to the ground over the hill")
	await _board(ferry, Vector2(160, 320), 176)
	var seat := _player.left - ferry.left
	await _until(func() -> bool: return ferry.left == 216)
	Autoplay.expect(_player.left - ferry.left == seat, "the ferry carries the player")
	await _run_to(272)
	await _until(func() -> bool: return crusher.bottom == 320)
	await _until(func() -> bool: return crusher.bottom < 296)


func _board(platform: Node2D, home: Vector2, x: int) -> void:
	await _until(func() -> bool: return platform.position != home)
	await _until(func() -> bool: return platform.position == home)
	await _run_to(x)


func _jump() -> void:
	await Autoplay.hold(_level, &"jump", 0.35)
	await _until(_player.is_on_floor)
	await Autoplay.wait(_level, 0.05)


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
