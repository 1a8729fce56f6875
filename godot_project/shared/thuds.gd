extends Node
## Plays a synthesised thud for an impact: louder and brighter for a harder one.

const VOICES := 12
const MIX_RATE := 22050
const SECONDS := 0.25
const FULL_VOLUME := 0.5

var _voices: Array[AudioStreamPlayer] = []
var _next := 0


func _ready() -> void:
	var thud := _synthesise()
	for index: int in VOICES:
		_voices.append(AudioStreamPlayer.new())
		_voices[index].stream = thud
		add_child(_voices[index])


## [param severity] runs from 0, silent, to 1. Returns the voice, whose volume is that share of the full one.
func play(severity: float) -> AudioStreamPlayer:
	var voice := _voices[_next]
	_next = (_next + 1) % VOICES
	voice.volume_linear = severity * FULL_VOLUME
	voice.pitch_scale = lerpf(0.7, 1.4, severity)
	# Without a device, nothing would ever finish the sound.
	if AudioServer.get_driver_name() != "Dummy":
		voice.play()
	return voice


## A falling tone under a short burst of noise.
static func _synthesise() -> AudioStreamWAV:
	var count := int(SECONDS * MIX_RATE)
	var samples := PackedByteArray()
	samples.resize(count * 2)
	for index: int in count:
		var time := float(index) / MIX_RATE
		var tone := sin(TAU * (170.0 - 200.0 * time) * time) * exp(-22.0 * time)
		var crack := randf_range(-1.0, 1.0) * exp(-90.0 * time)
		samples.encode_s16(index * 2, int((0.65 * tone + 0.35 * crack) * 32767.0))
	var stream := AudioStreamWAV.new()
	stream.format = AudioStreamWAV.FORMAT_16_BITS
	stream.mix_rate = MIX_RATE
	stream.data = samples
	return stream
