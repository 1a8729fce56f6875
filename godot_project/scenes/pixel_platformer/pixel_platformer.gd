extends Node2D
## One screen of a precision platformer: cross the lava, pass the crusher and climb to the flag.

const Autoplay := preload("res://shared/autoplay.gd")
const Player := preload("res://scenes/pixel_platformer/player.gd")
const Readout := preload("res://shared/readout.gd")
const Shuttle := preload("res://scenes/pixel_platformer/shuttle.gd")

var _deaths: Array[String] = []
var _has_won := false

@onready var _player: Player = $Player
@onready var _platform: Shuttle = $Platform
@onready var _crusher: Shuttle = $Crusher
@onready var _lava: PixelHitbox2D = $Lava
@onready var _flag: PixelHitbox2D = $Flag
@onready var _readout: Readout = $Readout


func _ready() -> void:
	_readout.text = "Reach the green flag"


func _physics_process(_delta: float) -> void:
	var touched := _player.get_overlapping()
	if _lava in touched:
		_player.die("Burnt")
	elif _flag in touched and not _has_won:
		_has_won = true
		_readout.text = "You made it. Lives lost: %d" % _deaths.size()


func _draw() -> void:
	draw_rect(_lava.get_global_rect(), Color(_lava.debug_color, 1.0))
	var flag := Rect2(_flag.get_global_rect())
	draw_rect(Rect2(flag.position, Vector2(2, flag.size.y)), Color.WHITE)
	draw_rect(Rect2(flag.position + Vector2(2, 0), Vector2(12, 9)), Color(_flag.debug_color, 1.0))


func self_play() -> void:
	await _jump()
	Autoplay.expect(_player.right == 64, "a jump slips past the corner overhead")

	await _cross_the_lava()
	await _let_the_crusher_rise()
	await _run_to(316)
	await _until(func() -> bool: return not _deaths.is_empty())
	Autoplay.expect(_deaths == ["Squished"], "the crusher squishes")

	await _cross_the_lava()
	await _let_the_crusher_rise()
	await _run_to(404)
	await _jump()
	Autoplay.expect(_player.bottom == 288, "a jump goes through a ledge and lands on it")
	await Autoplay.hold(self, &"move_down", 0.6)
	Autoplay.expect(_player.bottom == 320, "down drops through the ledge")
	for ledge: int in 3:
		if ledge == 2:
			Input.action_press(&"move_right")
		await _jump()
	await _run_to(565)
	await _climb_the_shaft()
	Autoplay.expect(_has_won and _deaths.size() == 1, "wall jumps reach the flag")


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
		await Autoplay.wait(self, 0.02)
		Input.action_press(&"jump")
		await Autoplay.wait(self, 0.15)
	await _run_to(610)
	await _until(func() -> bool: return _has_won)


func _jump() -> void:
	await Autoplay.hold(self, &"jump", 0.35)
	await _until(_player.is_on_floor)


func _run_to(x: int) -> void:
	await _until(func() -> bool: return _player.position.x >= x, 1)
	await Autoplay.wait(self, 0.1)


## Waits for a condition, and meanwhile steers to one [param side] if that is not zero.
func _until(holds: Callable, side := 0) -> void:
	var action := &"move_right" if side > 0 else &"move_left"
	if side:
		Input.action_press(action)
	for tick: int in 6 * Engine.physics_ticks_per_second:
		if holds.call():
			break
		await get_tree().physics_frame
	Input.action_release(action)
	Autoplay.expect(holds.call(), "the player gets on from %s" % _player.position)


func _on_player_died(cause: String) -> void:
	_deaths.append(cause)
	_readout.text = "%s. Lives lost: %d" % [cause, _deaths.size()]
