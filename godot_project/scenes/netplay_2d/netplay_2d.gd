extends Node2D
## Two players roll balls into crates and a see-saw, each in a process of its own.

enum Keys { LEFT = 1, RIGHT = 2, HOP = 4 }

const Bodies := preload("res://shared/bodies_2d.gd")
const Bot := preload("res://scenes/netplay_2d/bot.gd")
const Link := preload("res://scenes/netplay_2d/link.gd")
const Palette := preload("res://shared/palette.gd")
const Readout := preload("res://shared/readout.gd")
const Rollback := preload("res://scenes/netplay_2d/rollback.gd")
const FLOOR := 640.0
const MIDDLE := 640.0
const CRATE_SIZE := 36.0
const ROWS := 6
const PUSH := 6000.0
const HOP := 3200.0

## The host's ball, then the guest's.
var _players: Array[RigidBody2D] = []
var _beginning: ImpetusSnapshot
var _rollback: Rollback
## Set while the scene plays itself.
var _bot: Bot

@onready var _link: Link = $Link
@onready var _readout: Readout = $Readout
@onready var _space := get_world_2d().space


func _ready() -> void:
	if not Impetus2D.is_active():
		_readout.text = "Only Impetus can roll back."
		set_physics_process(false)
		return
	_build()
	PhysicsServer2D.space_set_active(_space, false)
	_beginning = Impetus2D.space_save(_space)
	_link.started.connect(_start)
	_link.open()


func _exit_tree() -> void:
	PhysicsServer2D.space_set_active(_space, true)


func _physics_process(_delta: float) -> void:
	if not _link.is_linked:
		_apply_inputs(_read_keys(), 0)
		Impetus2D.space_step(_space, Rollback.DELTA)
		_readout.text = "Playing alone"
		return
	if _bot:
		_bot.block_until(func() -> bool: return _can_advance() or not _link.is_linked)
	if _link.is_linked and _can_advance():
		var input := _read_keys()
		_link.send_input(input)
		_rollback.advance(input)
	var figures: Array[int] = [_rollback.tick, _link.lag_ticks, _rollback.rollbacks, _link.compared, _link.desyncs]
	_readout.text = "Tick %d, inputs %d ticks late\nRollbacks %d\nHashes compared %d, different %d" % figures


func _unhandled_key_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if key.pressed and key.keycode == KEY_N and Impetus2D.is_active():
		_link.launch_guest([], ["netplay_2d"])


func self_play() -> void:
	if Impetus2D.is_active():
		_bot = Bot.new(_link)
		await _bot.play(func() -> int: return _rollback.rollbacks if _rollback else 0)


func _build() -> void:
	for side: int in 2:
		var at := Vector2(100.0 + 1080.0 * side, FLOOR - 30.0)
		_players.append(Bodies.add_rigid(self, Bodies.ball(30.0), at, Palette.PURPLE if side else Palette.TEAL))
		_players[side].mass = 5.0
	var crate := Bodies.box(Vector2.ONE * CRATE_SIZE)
	for row: int in ROWS:
		for column: int in ROWS - row:
			var at := Vector2(340.0, FLOOR) + Vector2((column + row / 2.0) * 1.05, -row - 0.5) * CRATE_SIZE
			Bodies.add_rigid(self, crate, at, Palette.AMBER.lerp(Palette.RED, float(row) / ROWS))
	var pivot := Vector2(850.0, FLOOR - 40.0)
	var post := Bodies.add_static(self, Bodies.box(Vector2(16, 40)), pivot + Vector2(0, 20), Palette.SLATE)
	var plank := Bodies.add_rigid(self, Bodies.box(Vector2(300, 12)), pivot, Palette.BLUE)
	Bodies.join(self, PinJoint2D.new(), post, plank, pivot)
	Bodies.add_rigid(self, Bodies.ball(18.0), pivot + Vector2(90, -200), Palette.WHITE)


## Both sides go back to the scene as it was built, so no state is ever sent.
func _start() -> void:
	Impetus2D.space_restore(_space, _beginning)
	_rollback = Rollback.new(_space, _apply_inputs)
	_rollback.confirmed.connect(_link.send_hash)
	_link.input_arrived.connect(_rollback.receive)


func _can_advance() -> bool:
	_link.deliver(_rollback.tick)
	return _rollback.can_advance()


func _read_keys() -> int:
	if _bot:
		return _bot.choose_keys(Keys.LEFT if _players[int(_link.is_guest)].position.x > MIDDLE else Keys.RIGHT)
	var keys := Keys.LEFT if Input.is_action_pressed(&"move_left") else 0
	keys |= Keys.RIGHT if Input.is_action_pressed(&"move_right") else 0
	return keys | (Keys.HOP if Input.is_action_pressed(&"jump") else 0)


## Always the host's first, since the order in which bodies wake is part of the state.
func _apply_inputs(own: int, theirs: int) -> void:
	for side: int in 2:
		var keys := own if side == int(_link.is_guest) else theirs
		var ball := _players[side]
		ball.apply_central_force(Vector2.RIGHT * PUSH * (signi(keys & Keys.RIGHT) - signi(keys & Keys.LEFT)))
		if keys & Keys.HOP and ball.linear_velocity.y > -100.0 and ball.test_move(ball.global_transform, Vector2(0, 2)):
			ball.apply_central_impulse(Vector2.UP * HOP)
