extends Node2D
## Two players shoot at each other among crates and a see-saw, each in a process of its own.

const Arena := preload("res://scenes/netplay_2d/arena.gd")
const Autoplay := preload("res://shared/autoplay.gd")
const Bot := preload("res://scenes/netplay_2d/bot.gd")
const Link := preload("res://scenes/netplay_2d/link.gd")
const Readout := preload("res://shared/readout.gd")
const Rollback := preload("res://scenes/netplay_2d/rollback.gd")

var _arena: Arena
var _rollback: Rollback
## Set while the scene plays itself.
var _bot: Bot

@onready var _link: Link = $Link
@onready var _readout: Readout = $Readout


func _ready() -> void:
	if not Impetus2D.is_active():
		_readout.text = "Only Impetus can roll back."
		set_physics_process(false)
		return
	_build()
	_link.started.connect(_start)
	_link.open()


func _physics_process(_delta: float) -> void:
	if not _link.is_linked:
		_arena.play([_read_keys(), 0])
		_readout.text = "Playing alone"
		return
	if _bot:
		_bot.block_until(func() -> bool: return _can_advance() or not _link.is_linked)
	if _link.is_linked and _can_advance():
		var input := _read_keys() | _rollback.lag() << Arena.LAG_SHIFT
		_link.send_input(input)
		_rollback.advance(input)
	var score: Array[int] = [_arena.state.deaths[1], _arena.state.deaths[0], _arena.history.tick, _link.lag_ticks]
	_readout.text = "Score %d : %d\nTick %d, inputs %d ticks late\n" % score
	var figures: Array[int] = [_rollback.rollbacks, _link.compared, _link.desyncs]
	_readout.text += "Rollbacks %d\nHashes compared %d, different %d" % figures


func _unhandled_key_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if key.pressed and key.keycode == KEY_N and Impetus2D.is_active():
		_link.launch_guest([], ["netplay_2d"])


func self_play() -> void:
	if Impetus2D.is_active():
		_bot = Bot.new(_link)
		await _bot.play(func() -> int: return _rollback.rollbacks if _rollback else 0)
		var state := _arena.state
		Autoplay.expect(state.bullet_hits > 0 and state.beam_hits > 0, "bullets and beams hit")
		Autoplay.expect(state.deaths[0] + state.deaths[1] > 0, "a player dies")


func _build() -> void:
	if _arena:
		_arena.free()
	_arena = Arena.new()
	add_child(_arena)


## Both sides build the scene anew, so no state is ever sent.
func _start() -> void:
	_build()
	_rollback = Rollback.new(_arena, _link.is_guest)
	_rollback.confirmed.connect(_link.send_hash)
	_link.input_arrived.connect(_rollback.receive)


func _can_advance() -> bool:
	_link.deliver(_arena.history.tick)
	return _rollback.can_advance()


func _read_keys() -> int:
	if _bot:
		var ball := _arena.player(int(_link.is_guest))
		return _bot.choose_keys(Arena.Keys.LEFT if ball and ball.position.x > Arena.MIDDLE else Arena.Keys.RIGHT)
	var keys := 0
	var actions: Array[StringName] = [&"move_left", &"move_right", &"jump", &"move_up", &"move_down"]
	for bit: int in actions.size():
		keys |= int(Input.is_action_pressed(actions[bit])) << bit
	return keys
