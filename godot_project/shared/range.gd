extends Node
## The rules of both destruction ranges: how strong things are, and how loud and bright a hit is.

const Autoplay := preload("res://shared/autoplay.gd")
const Readout := preload("res://shared/readout.gd")
const Thuds := preload("res://shared/thuds.gd")
## Of a shot, in m/s, for the keys 1 to 3.
const MUZZLE_SPEEDS: Array[float] = [9.0, 24.0, 60.0]
const SHOT_MASS := 25.0
const SHOT_SECONDS := 6.0
## In N·s. The wall bears the slowest shot.
const WALL_STRENGTH := 250.0
const GLASS_STRENGTH := 4.0
const STONE_STRENGTH := 120.0
## The impulse, in N·s, that is loudest and brightest.
const LOUDEST := 1500.0
const DEBRIS_SECONDS := 20.0
const MOST_SPARKS := 60
const BLAST_SPARKS := 3 * MOST_SPARKS
const SPARK_COLOR := Color(1.0, 0.9, 0.5)
const BRICK_COLOR := Color("d9663f")
const GLASS_COLOR := Color(0.55, 0.85, 1.0, 0.55)
## In m/s². A shot is aimed high by as much as it will fall.
const GRAVITY := 9.8

var power := 2
## The `impulse`, `volume` and `sparks` of the hardest hit since the last shot.
var hardest: Dictionary[String, float] = {}
## The fractures of the wall and the window, and the body on top of the tower.
var wall: Node
var glass: Node
var roof: Node

var _freed: Dictionary[Node, int] = {}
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


## Two courses of two bricks, which tile.
static func bricks() -> ImageTexture:
	var image := Image.create_empty(128, 64, false, Image.FORMAT_RGB8)
	image.fill(Color("e6d5bd"))
	for brick: int in 5:
		var corner := Vector2i(brick * 64, 0) if brick < 2 else Vector2i(brick * 64 - 160, 32)
		var shade: float = [0.0, 0.16, 0.08, 0.24, 0.08][brick]
		image.fill_rect(Rect2i(corner + Vector2i(2, 2), Vector2i(60, 28)), BRICK_COLOR.darkened(shade))
	image.generate_mipmaps()
	return ImageTexture.create_from_image(image)


## Puts a new [param fracture] on a body, anchored to the scenery. [param strength] is in the engine's units.
func make_breakable(body: Node, fracture: Node, strength: float, piece_count: int) -> Node:
	fracture.strength = strength
	fracture.piece_count = piece_count
	fracture.seed = _freed.size()
	fracture.anchor_mask = 1
	fracture.debris_lifetime = DEBRIS_SECONDS
	fracture.fractured.connect(_count.bind(fracture))
	body.add_child(fracture)
	_freed[fracture] = 0
	return fracture


## Returns the muzzle speed.
func begin_shot() -> float:
	hardest = {"impulse": 0.0, "volume": 0.0, "sparks": 0.0}
	_show()
	return MUZZLE_SPEEDS[power]


## Sounds a hit of so many N·s, and returns its number of sparks.
func rate(impulse: float) -> int:
	var severity := minf(impulse / LOUDEST, 1.0)
	var hit: Dictionary[String, float] = {
		"impulse": impulse,
		"volume": _thuds.play(severity).volume_linear,
		"sparks": ceilf(MOST_SPARKS * severity),
	}
	if hit.impulse > hardest.impulse:
		hardest = hit
		_show()
	return int(hit.sparks)


## Clicks on the wall for a slow and a fast shot, then on the window, and blasts the tower's foot.
func self_play_with(at_wall: Vector2, at_glass: Vector2, at_foot: Vector2) -> void:
	var roof_at: Variant = roof.position
	await Autoplay.wait(self, 0.5)
	power = 0
	Autoplay.click(self, at_wall)
	await Autoplay.wait(self, 1.5)
	Autoplay.expect(not wall.is_broken(), "the wall bears a slow shot")
	Autoplay.expect(roof.position.distance_to(roof_at) < 0.01 * absf(roof_at.y), "the tower stands")
	var slow := hardest
	Autoplay.click(self, at_foot, MOUSE_BUTTON_RIGHT)
	await Autoplay.wait(self, 0.2)
	power = 1
	Autoplay.click(self, at_glass)
	await Autoplay.wait(self, 0.25)
	power = 2
	Autoplay.click(self, at_wall)
	await Autoplay.wait(self, 3.0)
	for measure: String in hardest:
		var scales: bool = slow[measure] > 0.0 and hardest[measure] > 1.5 * slow[measure]
		Autoplay.expect(scales, "the %s of a fast shot is well above that of a slow one" % measure)
	Autoplay.expect(_freed[wall] > 2 and _freed[wall] < wall.piece_count / 2.0, "a fast shot leaves a hole in the wall")
	Autoplay.expect(_freed[glass] > glass.piece_count / 4.0, "the glass shatters")
	var has_fallen: bool = not roof.visible or roof.position.distance_to(roof_at) > 0.3 * absf(roof_at.y)
	Autoplay.expect(has_fallen, "the tower comes down")


func _count(pieces: Array, _at: Variant, fracture: Node) -> void:
	_freed[fracture] += pieces.size()
	_show()


func _show() -> void:
	var pieces: int = _freed.values().reduce(func(sum: int, count: int) -> int: return sum + count, 0)
	var figures := [MUZZLE_SPEEDS[power], hardest.impulse, pieces]
	_readout.text = "Shots fly at %.0f m/s\nHardest hit: %.0f N·s\nPieces freed: %d" % figures
