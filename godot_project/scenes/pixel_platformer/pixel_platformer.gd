extends Node2D
## One screen of a precision platformer: cross the lava, pass the crusher and climb to the flag.

const Player := preload("res://scenes/pixel_platformer/player.gd")
const Readout := preload("res://shared/readout.gd")
const Walkthrough := preload("res://scenes/pixel_platformer/walkthrough.gd")

var deaths: Array[String] = []
var has_won := false

@onready var _player: Player = $Player
@onready var _lava: PixelHitbox2D = $Lava
@onready var _flag: PixelHitbox2D = $Flag
@onready var _readout: Readout = $Readout


func _ready() -> void:
	_readout.text = "Reach the green flag"


func _physics_process(_delta: float) -> void:
	var touched := _player.get_overlapping()
	if _lava in touched:
		_player.die("Burnt")
	elif _flag in touched and not has_won:
		has_won = true
		_readout.text = "You made it. Lives lost: %d" % deaths.size()


func _draw() -> void:
	draw_rect(_lava.get_global_rect(), Color(_lava.debug_color, 1.0))
	var flag := Rect2(_flag.get_global_rect())
	draw_rect(Rect2(flag.position, Vector2(2, flag.size.y)), Color.WHITE)
	draw_rect(Rect2(flag.position + Vector2(2, 0), Vector2(12, 9)), Color(_flag.debug_color, 1.0))


func self_play() -> void:
	var walkthrough := Walkthrough.new(self)
	await walkthrough.play()


func _on_player_died(cause: String) -> void:
	deaths.append(cause)
	_readout.text = "%s. Lives lost: %d" % [cause, deaths.size()]
