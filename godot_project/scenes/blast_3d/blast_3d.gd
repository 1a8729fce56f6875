extends Node3D
## Stacks a pyramid of crates, and sets off a blast wherever the player clicks.

const Autoplay := preload("res://shared/autoplay.gd")
const Bodies := preload("res://shared/bodies_3d.gd")
const Palette := preload("res://shared/palette.gd")
const Player := preload("res://scenes/blast_3d/player.gd")
const Readout := preload("res://shared/readout.gd")
const Stage := preload("res://shared/stage_3d.gd")
const LAYERS := 6
const CRATE_SIZE := 0.8
## From one crate to the next, in crates.
const SPACING := 1.05

@onready var _blast: RadialImpulse3D = $Blast
@onready var _flash: MeshInstance3D = $Blast/Flash
@onready var _player: Player = $Player
@onready var _readout: Readout = $Readout
@onready var _stage: Stage = $Stage


func _ready() -> void:
	_readout.text = "Health %.0f" % _player.health
	var crate := Bodies.box(Vector3.ONE * CRATE_SIZE)
	for layer: int in LAYERS:
		var side := LAYERS - layer
		var color := Palette.AMBER.lerp(Palette.RED, float(layer) / LAYERS)
		for x: int in side:
			for z: int in side:
				var across := (Vector2(x, z) - Vector2.ONE * (side - 1) / 2.0) * SPACING
				Bodies.add_rigid($Crates, crate, Vector3(across.x, layer + 0.5, across.y) * CRATE_SIZE, color)


func _unhandled_input(event: InputEvent) -> void:
	var click := event as InputEventMouseButton
	if click and click.pressed and click.button_index == MOUSE_BUTTON_LEFT:
		var hit := _stage.pick(click.position)
		if hit:
			explode(hit.position)


func explode(at: Vector3) -> void:
	_blast.global_position = at
	_blast.apply_impulse()
	var tween := create_tween().set_parallel().set_trans(Tween.TRANS_QUAD).set_ease(Tween.EASE_OUT)
	tween.tween_property(_flash, ^"scale", Vector3.ONE * _blast.radius, 0.3).from(Vector3.ONE * 0.2)
	tween.tween_property(_flash.material_override, ^"albedo_color:a", 0.0, 0.3).from(0.9)


func self_play() -> void:
	await Autoplay.hold(self, &"move_up", 1.2)
	await Autoplay.wait(self, 0.5)
	Autoplay.expect(_player.health < Player.FULL_HEALTH, "rolling into the crates hurts")
	var top: Node3D = $Crates.get_child(-1)
	var before := top.position
	Autoplay.click(self, _stage.camera.unproject_position(Vector3(0.3, 1.2, 2.0)))
	await Autoplay.wait(self, 3.0)
	Autoplay.expect(top.position.distance_to(before) > CRATE_SIZE, "the blast topples the pyramid")


func _on_player_hurt(report: String) -> void:
	print(report)
	_readout.text = "Health %.0f\n%s" % [_player.health, report]
