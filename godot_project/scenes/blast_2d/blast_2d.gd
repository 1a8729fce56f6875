extends Node2D
## Stacks a pyramid of crates, and sets off a blast wherever the player clicks.

const Autoplay := preload("res://shared/autoplay.gd")
const Bodies := preload("res://shared/bodies_2d.gd")
const Palette := preload("res://shared/palette.gd")
const Player := preload("res://scenes/blast_2d/player.gd")
const Readout := preload("res://shared/readout.gd")
const ROWS := 10
const CRATE_SIZE := 36.0
## From one crate to the next, in crates.
const SPACING := 1.05

@onready var _blast: RadialImpulse2D = $Blast
@onready var _flash: Sprite2D = $Blast/Flash
@onready var _player: Player = $Player
@onready var _readout: Readout = $Readout


func _ready() -> void:
	_readout.text = "Health %.0f" % _player.health
	var crate := Bodies.box(Vector2.ONE * CRATE_SIZE)
	for row: int in ROWS:
		var count := ROWS - row
		var color := Palette.AMBER.lerp(Palette.RED, float(row) / ROWS)
		for column: int in count:
			var across := (column - (count - 1) / 2.0) * SPACING
			Bodies.add_rigid($Crates, crate, Vector2(across, -row - 0.5) * CRATE_SIZE, color)


func _unhandled_input(event: InputEvent) -> void:
	var click := event as InputEventMouseButton
	if click and click.pressed and click.button_index == MOUSE_BUTTON_LEFT:
		explode(get_canvas_transform().affine_inverse() * click.position)


func explode(at: Vector2) -> void:
	_blast.global_position = at
	_blast.apply_impulse()
	var full_size := Vector2.ONE * _blast.radius * 2.0 / _flash.texture.get_width()
	var tween := create_tween().set_parallel()
	tween.tween_property(_flash, ^"scale", full_size, 0.2).from(Vector2.ZERO)
	tween.tween_property(_flash, ^"modulate:a", 0.0, 0.5).from(1.0)


func self_play() -> void:
	await Autoplay.hold(self, &"move_right", 1.2)
	await Autoplay.wait(self, 0.5)
	Autoplay.expect(_player.health < Player.FULL_HEALTH, "rolling into the crates hurts")
	var top: Node2D = $Crates.get_child(-1)
	var before := top.position
	Autoplay.click(self, Vector2(730, 600))
	await Autoplay.wait(self, 3.0)
	Autoplay.expect(top.position.distance_to(before) > CRATE_SIZE, "the blast topples the pyramid")


func _on_player_hurt(report: String) -> void:
	print(report)
	_readout.text = "Health %.0f\n%s" % [_player.health, report]
