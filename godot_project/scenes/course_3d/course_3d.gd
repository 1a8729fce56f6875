extends Node3D
## Builds an obstacle course along x, and counts its gems.

const Autoplay := preload("res://shared/autoplay.gd")
const Bodies := preload("res://shared/bodies_3d.gd")
const Palette := preload("res://shared/palette.gd")
const Readout := preload("res://shared/readout.gd")
## The height of the raised part.
const DECK := 2.0
const FERRY_ENDS: Array[float] = [-5.0, 1.0]
const FERRY_SECONDS := 2.2
const TURNTABLE_SPIN := 0.5
## A player who falls below this height starts again.
const ABYSS := -10.0
const RESTART := Vector3(-22, 2, 0)
const GEMS: Array[Vector3] = [
	Vector3(-17, 1.2, 0),
	Vector3(-8, 3, 0),
	Vector3(-2, 3, 0),
	Vector3(5.5, 3, 0),
	Vector3(14, 2.2, 0),
	Vector3(24, 1, 0),
	Vector3(-11, 1, -6),
	Vector3(-2, 4.4, -6),
]

var _collected := 0
var _ferry := AnimatableBody3D.new()
var _turntable := AnimatableBody3D.new()

@onready var _player: CharacterBody3D = $Player
@onready var _arm: SpringArm3D = $Arm
@onready var _readout: Readout = $Readout


func _ready() -> void:
	_lay_tiles()
	_build_stairs()
	_add_platforms()
	Bodies.add_static(self, _slide_mesh(), Vector3(8.5, 0, 0), Palette.GREEN)
	Bodies.add_static(self, Bodies.box(Vector3(0.2, DECK, 4.2)), Vector3(8.4, DECK / 2.0 - 0.001, 0), Palette.GREEN)
	_add_props()
	for place: Vector3 in GEMS:
		_add_gem(place)
	_show_score()


func _physics_process(delta: float) -> void:
	_turntable.rotate_y(TURNTABLE_SPIN * delta)
	_arm.position = _arm.position.lerp(_player.position + Vector3(2.5, 0.5, 0), 6.0 * delta)
	if _player.position.y < ABYSS:
		_player.position = RESTART


func self_play() -> void:
	await Autoplay.wait(self, 0.4)
	Autoplay.expect(await Autoplay.run_to(_player, -7.6), "the player crosses the tiles and climbs the stairs on foot")
	Autoplay.expect(absf(_player.position.y - DECK - 0.95) < 0.02, "the player stands on the deck")
	while _ferry.position.x > FERRY_ENDS[0] + 0.01:
		await get_tree().physics_frame
	await Autoplay.run_to(_player, -5.3)
	await Autoplay.wait(self, FERRY_SECONDS)
	Autoplay.expect(_player.position.x > 0.0 and _player.is_on_floor(), "the ferry carries the player")
	await Autoplay.run_to(_player, 4.0)
	var before := _player.position
	await Autoplay.wait(self, 0.5)
	Autoplay.expect(_player.position.z > before.z + 0.2, "the turntable carries the player round")
	Autoplay.expect(await Autoplay.run_to(_player, 19.0), "the player keeps to the ground down the slide")
	await Autoplay.run_to(_player, 24.0)
	Autoplay.expect(_collected >= 4, "the gems on the way are collected")


## Each tile is a body of its own.
func _lay_tiles() -> void:
	var tile := Bodies.box(Vector3(1, 0.25, 1))
	for x: int in 10:
		for z: int in 4:
			var color := Palette.BLUE.lightened(0.2 * ((x + z) % 2))
			Bodies.add_static(self, tile, Vector3(x - 22.5, 0.125, z - 1.5), color)


func _build_stairs() -> void:
	for step: int in 7:
		var height := 0.5 + 0.25 * step
		var length := 3.5 if step == 6 else 0.5
		var at := Vector3(-13.0 + 0.5 * step + length / 2.0, height / 2.0, 0)
		Bodies.add_static(self, Bodies.box(Vector3(length, height, 4)), at, Palette.BLUE.lerp(Palette.PURPLE, step / 6.0))


func _add_platforms() -> void:
	Bodies.add(self, _ferry, Bodies.box(Vector3(3, 0.3, 3)), Vector3(FERRY_ENDS[0], DECK - 0.15, 0), Palette.AMBER)
	var tween := create_tween().set_loops().set_trans(Tween.TRANS_SINE).set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	for end: int in [1, 0]:
		tween.tween_property(_ferry, ^"position:x", FERRY_ENDS[end], FERRY_SECONDS)
		tween.tween_interval(0.8)
	Bodies.add(self, _turntable, Bodies.cylinder(3.1, 0.3), Vector3(5.5, DECK - 0.149, 0), Palette.ORANGE)
	for spoke: int in 3:
		var stripe := Bodies.attach(_turntable, Bodies.box(Vector3(5.8, 0.302, 0.3)), Palette.AMBER)
		stripe.rotation.y = spoke * PI / 3.0
	Bodies.add_static(self, Bodies.cylinder(0.6, DECK - 0.3), Vector3(5.5, DECK / 2.0 - 0.15, 0), Palette.SLATE)


## A rolling slope of triangles, from the deck down to the floor, with a skirt along each side.
func _slide_mesh() -> ConcavePolygonShape3D:
	var faces: PackedVector3Array = []
	for x: int in 20:
		for z: int in range(-5, 5):
			for corner: Vector2 in [Vector2.ZERO, Vector2.RIGHT, Vector2.ONE, Vector2.ZERO, Vector2.ONE, Vector2.DOWN]:
				var along := (x + corner.x) / 20.0
				var across := (z + corner.y) * 0.5
				var height := DECK * (1.0 - smoothstep(0.0, 1.0, along)) + 0.3 * sin(along * PI) * sin(along * 4.0 * PI)
				var is_skirt := absf(across) > 2.2
				faces.append(Vector3(along * 10.0, -0.01 if is_skirt else maxf(height, 0.0), clampf(across, -2.1, 2.1)))
	var mesh := ConcavePolygonShape3D.new()
	mesh.set_faces(faces)
	return mesh


func _add_props() -> void:
	for index: int in 5:
		var height := 1.0 + 0.6 * index
		var at := Vector3(-14.0 + 3.0 * index, height / 2.0, -6.0 - 2.0 * (index % 2))
		Bodies.add_static(self, Bodies.cylinder(1.0, height), at, Palette.cycle(index))
	for side: float in [-2.0, 2.0]:
		Bodies.add_static(self, Bodies.cylinder(0.3, 3.5), Vector3(24, 1.75, side), Palette.WHITE)
	Bodies.add_static(self, Bodies.box(Vector3(0.8, 0.5, 5)), Vector3(24, 3.75, 0), Palette.RED)
	for index: int in 6:
		var at := Vector3(21.0, 0.4 + 0.8 * floorf(index / 3.0), -4.5 + 0.85 * (index % 3))
		Bodies.add_rigid(self, Bodies.box(Vector3.ONE * 0.8), at, Palette.ORANGE)


func _add_gem(at: Vector3) -> void:
	var gem := Area3D.new()
	gem.collision_mask = _player.collision_layer
	gem.rotation = Vector3(0.6, 0, PI / 4.0)
	Bodies.add(self, gem, Bodies.box(Vector3.ONE * 0.45), at, Palette.RED)
	gem.create_tween().set_loops().tween_property(gem, ^"rotation:y", TAU, 3.0).from(0.0)
	gem.body_entered.connect(_collect.bind(gem).unbind(1), CONNECT_ONE_SHOT)


func _collect(gem: Area3D) -> void:
	_collected += 1
	_show_score()
	gem.queue_free()


func _show_score() -> void:
	_readout.text = "Gems %d of %d" % [_collected, GEMS.size()]
