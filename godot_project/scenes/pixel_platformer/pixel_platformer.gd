extends Node2D
## One screen of a platformer: over the hill, across the spikes, under the crusher, through the gate and up to the flag.

const Art := preload("res://scenes/pixel_platformer/art.gd")
const Level := preload("res://scenes/pixel_platformer/level.gd")
const Player := preload("res://scenes/pixel_platformer/player.gd")
const Readout := preload("res://shared/readout.gd")
const Walkthrough := preload("res://scenes/pixel_platformer/walkthrough.gd")
const GRAVITY := 900.0
const GATE_LIFT := 48.0

var deaths: Array[String] = []
var coins := 0
var has_won := false

var _crate_speed := 0.0

@onready var _level: Level = $Level
@onready var _ground: PixelTileSolid2D = $Level/Ground
@onready var _spikes: PixelTileSolid2D = $Level/Spikes
@onready var _lift: TileMapLayer = $Lift
@onready var _player: Player = $Player
@onready var _crate: PixelActor2D = $Crate
@onready var _gate: PixelSolid2D = $Gate
@onready var _gate_shut := _gate.position.y
@onready var _flag: PixelHitbox2D = $Flag
@onready var _readout: Readout = $Readout


func _ready() -> void:
	_lift.tile_set = _level.tile_set
	for x: int in 3:
		_lift.set_cell(Vector2i(x, 0), 0, Vector2i(Art.Tile.STONE, 0))
	_shuttle($Ferry, Vector2(56, 0), 1.1, 1.1)
	_shuttle($Crusher, Vector2(0, 56), 0.2, 0.8)
	_shuttle(_lift, Vector2(0, -96), 0.9, 1.4)
	_show_score()


func _physics_process(delta: float) -> void:
	_crate_speed = 0.0 if _crate.move_y(_crate_speed * delta) else _crate_speed + GRAVITY * delta
	if not _player.get_overlapping_cells(_spikes).is_empty():
		_player.die("Spiked")
	elif _player.get_floor() == _ground:
		_level.tread_on(_player.get_floor_cell())


func _draw() -> void:
	var flag := Rect2(_flag.get_global_rect())
	draw_rect(Rect2(flag.position, Vector2(2, flag.size.y)), Art.INKS.w)
	for row: int in 10:
		draw_rect(Rect2(flag.position + Vector2(2, row + 1), Vector2(14 - absi(2 * row - 9), 1)), Art.INKS.r)
	draw_rect(Rect2($Plate.position + Vector2(-6, -2), Vector2(12, 2)), Art.INKS.y)


func self_play() -> void:
	var walkthrough := Walkthrough.new(self)
	await walkthrough.play()


## Out and back for ever. The node has follow_position, so a plain tween pushes and carries.
func _shuttle(node: Node2D, travel: Vector2, out_time: float, back_time: float) -> void:
	var tween := create_tween().set_loops().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	tween.tween_property(node, ^"position", node.position + travel, out_time).set_delay(0.8)
	tween.tween_property(node, ^"position", node.position, back_time).set_delay(0.8)


func _show_score() -> void:
	var news := "You made it!" if has_won else "Reach the flag."
	_readout.text = "%s   Coins %d of %d   Lives lost %d" % [news, coins, _level.coins, deaths.size()]


## The plate is an Area2D, which sees the crate by its physics_layer.
func _on_plate_changed(_body: Node2D, is_pressed: bool) -> void:
	if _gate.is_inside_tree():
		var tween := create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
		tween.tween_property(_gate, ^"position:y", _gate_shut - GATE_LIFT * int(is_pressed), 0.5)


func _on_coin_taken() -> void:
	coins += 1
	_show_score()


func _on_flag_entered(_other: Node2D) -> void:
	has_won = true
	_show_score()


func _on_player_died(cause: String) -> void:
	deaths.append(cause)
	_show_score()
