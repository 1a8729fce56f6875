extends Label
## Shows how long the scripts and the physics step of a tick take.

const TICKS_AVERAGED := 30

var _began_usec := 0
var _total_usec := 0
var _ticks := 0


func _ready() -> void:
	get_tree().physics_frame.connect(_begin_tick)
	get_tree().process_frame.connect(_end_tick)


func _begin_tick() -> void:
	_end_tick()
	_began_usec = Time.get_ticks_usec()


func _end_tick() -> void:
	if _began_usec == 0:
		return
	_total_usec += Time.get_ticks_usec() - _began_usec
	_began_usec = 0
	_ticks += 1
	if _ticks == TICKS_AVERAGED:
		text = "%.2f ms a tick" % (_total_usec / 1000.0 / _ticks)
		_total_usec = 0
		_ticks = 0
