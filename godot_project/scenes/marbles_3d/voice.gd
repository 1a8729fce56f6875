extends ImpactSensor3D
## Makes its body heard: a knock for each impact, and a rumble or a hiss for as long as it rolls or slides.

const Thuds := preload("res://shared/thuds.gd")
const MIX_RATE := 11025
## The pitch and the loudness of each surface.
const TONES: Dictionary[StringName, Vector2] = {
	&"wood": Vector2(0.8, 1.0), &"steel": Vector2(2.2, 0.8), &"felt": Vector2(0.45, 0.25), &"ice": Vector2(3.2, 0.3)
}

static var _noise := _synthesise()

var thuds: Thuds
## The surfaces that it has rolled on, slid on and hit, such as "rolls on wood".
var heard: Dictionary[String, bool] = {}

var _player := AudioStreamPlayer.new()


func _ready() -> void:
	min_speed = 0.4
	impacted.connect(_knock)
	_player.stream = _noise
	_player.volume_linear = 0.0
	add_child(_player)
	if AudioServer.get_driver_name() != "Dummy":
		_player.play(randf())


func _physics_process(_delta: float) -> void:
	var contact := get_contact()
	var volume := 0.0
	if contact.collider_material:
		var tone := TONES[contact.collider_material.surface]
		var slides := contact.slide_speed > contact.roll_speed
		var speed := maxf(contact.slide_speed, contact.roll_speed)
		volume = tone.y * minf(0.05 * speed, 0.25)
		_player.pitch_scale = tone.x * (2.0 if slides else 0.5) * (1.0 + 0.1 * speed)
		if speed > 0.3:
			heard["%s on %s" % ["slides" if slides else "rolls", contact.collider_material.surface]] = true
	_player.volume_linear = lerpf(_player.volume_linear, volume, 0.3)


func _knock(impact: ImpetusImpact3D) -> void:
	var tone := TONES[impact.collider_material.surface] if impact.collider_material else Vector2(3.0, 0.5)
	thuds.play(tone.y * minf(impact.speed / 5.0, 1.0)).pitch_scale *= tone.x
	if impact.collider_material:
		heard["hits %s" % impact.collider_material.surface] = true


## A second of smoothed noise, in a loop.
static func _synthesise() -> AudioStreamWAV:
	var samples := PackedByteArray()
	samples.resize(MIX_RATE * 2)
	var level := 0.0
	for index: int in MIX_RATE:
		level = lerpf(level, randf_range(-1.0, 1.0), 0.3)
		samples.encode_s16(index * 2, int(level * 32767.0))
	var stream := AudioStreamWAV.new()
	stream.format = AudioStreamWAV.FORMAT_16_BITS
	stream.mix_rate = MIX_RATE
	stream.data = samples
	stream.loop_mode = AudioStreamWAV.LOOP_FORWARD
	stream.loop_end = MIX_RATE
	return stream
