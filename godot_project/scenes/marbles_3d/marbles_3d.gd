extends Node3D
## One static body of ramps, each of its own material, and marbles and blocks that go down it.

const Autoplay := preload("res://shared/autoplay.gd")
const Bodies := preload("res://shared/bodies_3d.gd")
const Palette := preload("res://shared/palette.gd")
const Readout := preload("res://shared/readout.gd")
const Thuds := preload("res://shared/thuds.gd")
const Voice := preload("voice.gd")
const START := Vector3(-3.4, 7.5, 0)
const SLOPE := 0.24
const WIDTH := 0.8
const MOST := 24

var _run := StaticBody3D.new()
var _thuds := Thuds.new()
var _voices: Array[Voice] = []
var _count := 0

@onready var _readout: Readout = $Readout


func _ready() -> void:
	add_child(_thuds)
	add_child(_run)
	var wood := _material(&"wood", 0.18, 0.3, 0.02)
	_add_ramp(Vector3(-1.1, 6.5, 0), -SLOPE, 5.6, wood, Palette.ORANGE)
	_add_ramp(Vector3(1.2, 4.1, 0), SLOPE, 5.8, _material(&"steel", 0.12, 0.4, 0.002), Palette.WHITE)
	_add_ramp(Vector3(-1.8, 2.0, 0), -SLOPE, 4.6, _material(&"ice", 0.01, 0.1, 0.0), Palette.BLUE)
	_add_ramp(Vector3(3.5, 0.5, 0), 0.0, 7.0, _material(&"felt", 0.6, 0.0, 0.3), Palette.GREEN)
	for at: Vector3 in [Vector3(4.1, 5.4, 0), Vector3(-4.1, 3.2, 0), Vector3(7.0, 1.0, 0)]:
		_add_part(Vector3(0.15, 1.6, WIDTH), Transform3D(Basis.IDENTITY, at), wood, Palette.ORANGE)
	Bodies.decorate(self, Bodies.box(Vector3(12.6, 8, 0.2)), Vector3(1.3, 4, -0.55), Palette.SLATE.darkened(0.2))
	for index: int in 8:
		get_tree().create_timer(0.7 * index, false, true).timeout.connect(_release)


func _physics_process(_delta: float) -> void:
	var lines: PackedStringArray = []
	for voice: Voice in _voices.slice(-4):
		var contact := voice.get_contact()
		var surface := &"marble" if contact.touching else &"air"
		if contact.collider_material:
			surface = contact.collider_material.surface
		lines.append("%s: roll %.1f, slide %.1f m/s" % [surface, contact.roll_speed, contact.slide_speed])
	_readout.text = "\n".join(lines)


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"jump"):
		_release()


func self_play() -> void:
	await Autoplay.wait(self, 15.0)
	for sound: String in ["rolls on wood", "hits steel", "rolls on steel", "rolls on felt"]:
		Autoplay.expect(sound in _voices[0].heard, "a marble " + sound)
	Autoplay.expect("slides on wood" in _voices[3].heard, "a block slides on wood")
	Autoplay.expect((_voices[0].get_parent() as Node3D).position.y < 1.0, "the marble ends on the felt")


func _material(surface: StringName, friction: float, bounce: float, rolling_resistance: float) -> ImpetusMaterial:
	var material := ImpetusMaterial.new()
	material.surface = surface
	material.friction = friction
	material.bounce = bounce
	material.rolling_resistance = rolling_resistance
	return material


func _add_ramp(at: Vector3, slope: float, length: float, material: ImpetusMaterial, color: Color) -> void:
	var place := Transform3D(Basis(Vector3.BACK, slope), at)
	_add_part(Vector3(length, 0.15, WIDTH), place, material, color)
	Bodies.label(self, material.surface, at + Vector3(-0.6, 0.8, -0.4), 0.45).modulate = color
	for side: float in [-0.5, 0.5]:
		_add_part(Vector3(length, 0.2, 0.06), place.translated_local(Vector3(0, 0.1, side * WIDTH)), material, color)


func _add_part(size: Vector3, place: Transform3D, material: ImpetusMaterial, color: Color) -> void:
	var part := Bodies.attach(_run, Bodies.box(size), color)
	part.transform = place
	var surface := ImpetusSurface3D.new()
	surface.material = material
	part.add_child(surface)


func _release() -> void:
	var shape: Shape3D = Bodies.ball(0.2)
	if _count % 4 == 3:
		shape = Bodies.box(Vector3(0.45, 0.25, 0.45))
	var body := Bodies.add_rigid(self, shape, START, Palette.cycle(_count + 2))
	body.axis_lock_linear_z = true
	var voice := Voice.new()
	voice.thuds = _thuds
	body.add_child(voice)
	_voices.append(voice)
	_count += 1
	if _voices.size() > MOST:
		(_voices.pop_front() as Voice).get_parent().queue_free()
