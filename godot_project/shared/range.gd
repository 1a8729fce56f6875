extends Node
## The rules of both destruction ranges: what a hit costs, and how loud and bright it is.

const Autoplay := preload("res://shared/autoplay.gd")
const Readout := preload("res://shared/readout.gd")
const Thuds := preload("res://shared/thuds.gd")
## Of a shot, in m/s, for the keys 1 to 3.
const MUZZLE_SPEEDS: Array[float] = [12.0, 24.0, 60.0]
## The change of speed, in m/s, that destroys a whole block.
const LETHAL_KICK := 22.0
## At the heart of a blast.
const BLAST_KICK := 1.5 * LETHAL_KICK
const MOST_SPARKS := 60
const BLAST_SPARKS := 3 * MOST_SPARKS
const SPARK_COLOR := Color(1.0, 0.9, 0.5)
const BLOCK_MASS := 4.0
const SHOT_MASS := 6.0
const SHOT_SECONDS := 6.0
const COVER_LAYER := 2
## In m/s². A shot is aimed high by as much as it will fall.
const GRAVITY := 9.8

var power := 1
## The `damage`, `volume` and `sparks` of the hardest hit since the last shot.
var hardest: Dictionary[String, float] = {}
var blocks_broken := 0

var _thuds := Thuds.new()

@onready var _readout: Readout = $Readout


func _ready() -> void:
	add_child(_thuds)
	begin_shot()


func _unhandled_key_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if key.pressed and key.keycode >= KEY_1 and key.keycode <= KEY_3:
		power = key.keycode - KEY_1
		_show()


## Returns the muzzle speed.
func begin_shot() -> float:
	hardest = {"damage": 0.0, "volume": 0.0, "sparks": 0.0}
	_show()
	return MUZZLE_SPEEDS[power]


## Sounds a hit that changed a block's speed by [param kick], and returns its `damage` and `sparks`.
func rate(kick: float) -> Dictionary[String, float]:
	var severity := minf(kick / LETHAL_KICK, 1.0)
	var hit: Dictionary[String, float] = {
		"damage": 100.0 * severity,
		"volume": _thuds.play(severity).volume_linear,
		"sparks": ceilf(MOST_SPARKS * severity),
	}
	if hit.damage > hardest.damage:
		hardest = hit
		_show()
	return hit


## Fires a slow and a fast shot with a click at each of two [param targets], then a blast at [param ground].
func self_play_with(targets: Array[Vector2], ground: Vector2) -> void:
	await Autoplay.wait(self, 0.5)
	Autoplay.expect(hardest.damage == 0.0, "standing blocks take no damage")
	var results: Array[Dictionary] = []
	for shot: int in 2:
		power = shot * 2
		Autoplay.click(self, targets[shot])
		await Autoplay.wait(self, 1.5)
		results.append(hardest)
	for measure: String in hardest:
		var scales: bool = results[0][measure] > 0.0 and results[1][measure] > 1.5 * results[0][measure]
		Autoplay.expect(scales, "the %s of a fast shot is well above that of a slow one" % measure)
	var broken := blocks_broken
	Autoplay.expect(broken > 0, "a fast shot breaks a block")
	Autoplay.click(self, ground, MOUSE_BUTTON_RIGHT)
	await Autoplay.wait(self, 2.0)
	Autoplay.expect(blocks_broken > broken, "the blast breaks more")


func _show() -> void:
	var figures := [MUZZLE_SPEEDS[power], hardest.damage, linear_to_db(maxf(hardest.volume, 0.001)), hardest.sparks]
	_readout.text = "Shots fly at %.0f m/s\nHardest hit: %.0f damage, %.0f dB, %d sparks" % figures
