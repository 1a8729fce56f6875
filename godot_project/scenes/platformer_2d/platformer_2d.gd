extends Node2D
## Lays out a level from a map, and counts its coins.

const Autoplay := preload("res://shared/autoplay.gd")
const Bodies := preload("res://shared/bodies_2d.gd")
const Palette := preload("res://shared/palette.gd")
const Readout := preload("res://shared/readout.gd")
const Tiles := preload("res://scenes/platformer_2d/tiles.gd")
## Besides the tiles: P is the player, o a coin, c a crate and F the ferry.
const MAP: Array[String] = [
	"#                                                              #",
	"#                                                              #",
	"#                                                              #",
	"#                                                              #",
	"#                                                              #",
	"#                          o o o                        o o    #",
	"#                         =======                      =====   #",
	"#                                                              #",
	"#                     o                            o           #",
	"#                   =====                        =====         #",
	"#                                                              #",
	"#           o o       o                                        #",
	"#          /####`   =====                              =====   #",
	"#         /######`               o  o  o         c             #",
	"#  P  o  /########`   o                       o  cc        o   #",
	"#############################F             #####################",
	"#############################              #####################",
	"#############################              #####################",
]
const FERRY_SIZE := Vector2(120, 20)
const FERRY_TRAVEL := 440.0
const FERRY_SECONDS := 2.5

var _coins := 0
var _collected := 0
var _start: Vector2
var _ferry: AnimatableBody2D

@onready var _tiles: TileMapLayer = $Tiles
@onready var _player: CharacterBody2D = $Player
@onready var _readout: Readout = $Readout


func _ready() -> void:
	_tiles.tile_set = Tiles.build()
	for row: int in MAP.size():
		for column: int in MAP[row].length():
			_place(MAP[row][column], Vector2i(column, row))
	($Player/Camera as Camera2D).limit_right = MAP[0].length() * Tiles.SIZE
	_player.position = _start
	_show_score()


func _physics_process(_delta: float) -> void:
	if _player.position.y > (MAP.size() + 3) * Tiles.SIZE:
		_player.position = _start
		_player.velocity = Vector2.ZERO


func self_play() -> void:
	await Autoplay.wait(self, 0.2)
	Autoplay.expect(await _run_to(22.0), "the player crosses the hill without leaving the ground")
	for jump: int in 2:
		await Autoplay.hold(self, &"jump", 0.7)
	Autoplay.expect(_stands_on(9), "two jumps pass through two planks and end on the upper one")
	for drop: int in 2:
		await Autoplay.hold(self, &"move_down", 0.5)
	Autoplay.expect(_stands_on(15), "the player drops through both planks")
	await _run_to(27.5)
	while _ferry.position.x > 30.55 * Tiles.SIZE:
		await get_tree().physics_frame
	Autoplay.expect(await _run_to(30.0), "the player steps onto the ferry")
	await Autoplay.wait(self, FERRY_SECONDS - 0.6)
	Autoplay.expect(await _run_to(46.5) and _stands_on(15), "the ferry carries the player over the pit")
	Autoplay.expect(_collected >= 7, "the coins on the way are collected")


func _place(symbol: String, cell: Vector2i) -> void:
	var at := _tiles.map_to_local(cell)
	match symbol:
		"P":
			_start = at
		"o":
			_add_coin(at)
		"c":
			Bodies.add_rigid(self, Bodies.box(Vector2.ONE * (Tiles.SIZE - 2)), at, Palette.ORANGE)
		"F":
			_add_ferry(at + (FERRY_SIZE - Vector2.ONE * Tiles.SIZE) / 2.0)
		"#", "/", "`", "=":
			var is_turf := symbol == "#" and cell.y > 0 and MAP[cell.y - 1][cell.x] not in "#/`"
			_tiles.set_cell(cell, 0, Vector2i(Tiles.SYMBOLS.find("T" if is_turf else symbol), 0))


func _add_coin(at: Vector2) -> void:
	var coin := Area2D.new()
	coin.collision_mask = _player.collision_layer
	Bodies.add(self, coin, Bodies.ball(10.0), at, Palette.AMBER)
	coin.body_entered.connect(_collect.bind(coin).unbind(1), CONNECT_ONE_SHOT)
	_coins += 1


func _add_ferry(at: Vector2) -> void:
	_ferry = AnimatableBody2D.new()
	Bodies.add(self, _ferry, Bodies.box(FERRY_SIZE), at, Palette.PURPLE)
	var tween := create_tween().set_loops().set_trans(Tween.TRANS_SINE).set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	for end: float in [at.x + FERRY_TRAVEL, at.x]:
		tween.tween_property(_ferry, ^"position:x", end, FERRY_SECONDS)
		tween.tween_interval(0.5)


func _collect(coin: Area2D) -> void:
	_collected += 1
	_show_score()
	var tween := coin.create_tween()
	tween.tween_property(coin, ^"position:y", coin.position.y - 40.0, 0.25)
	tween.parallel().tween_property(coin, ^"modulate:a", 0.0, 0.25)
	tween.tween_callback(coin.queue_free)


func _show_score() -> void:
	_readout.text = "Coins %d of %d" % [_collected, _coins]


func _run_to(column: float) -> bool:
	return await Autoplay.run_to(_player, column * Tiles.SIZE)


func _stands_on(row: int) -> bool:
	return _player.is_on_floor() and absf(_player.position.y + 18.0 - row * Tiles.SIZE) < 0.5
