extends "res://api/time/rig.gd"
## A mover replays to the bit from any tick: on stairs, pushing, on a loose plank, pushed and crushed.

const TICKS := 330
const SPAN := 8

var _walker: Node
var _mover: Node
var _heard := []


func check_a_course_replays_from_any_tick() -> void:
	await ticks(1)
	stop_time()
	ground()
	for stair in 3:
		fixed(box(2.4 - 0.6 * stair, 0.25, 4), xy(2, 0.125 + 0.25 * stair))
	rigid(box(1.5, 0.15, 2), xy(4.6, 0.2), {"mass": 15.0, "angle": 0.1})
	rigid(box(0.7, 0.7), xy(6.5, 0.35), {"mass": 20.0, "friction": 0.4})
	rigid(box(2, 2), xy(24, 1), {"mass": 1000.0, "friction": 0.0, "velocity": xy(-4, 0)})
	_walker = character(capsule(0.3, 1.8), xy(0, 0.91))
	_mover = make("ImpetusMover")
	_mover.step_height = 0.4 * unit
	_walker.add_child(_mover)
	_mover.stepped.connect(func(height: float) -> void: _heard.append(["stepped", height]))
	_mover.pushed.connect(func(by: Node, impulse: Variant) -> void: _heard.append(["pushed", by, impulse]))
	_mover.crushed.connect(func(by: Node) -> void: _heard.append(["crushed", by]))

	var snapshots: Array[ImpetusSnapshot] = []
	var original := []
	var kinds := {}
	for tick in TICKS:
		snapshots.append(save())
		original.append(_play(tick))
		for event: Array in _heard:
			kinds[event[0]] = true
	var parted: Array[int] = []
	for from in TICKS - SPAN:
		# Out of order, so that each restore meets a mover in another state.
		var start := from * 37 % (TICKS - SPAN)
		restore(snapshots[start])
		if range(start, start + SPAN).map(_play) != original.slice(start, start + SPAN):
			parted.append(start)
	parted.sort()
	same("ticks from which the replay parts", parted, [] as Array[int])
	same("it has stepped and pushed", kinds.has_all(["stepped", "pushed"]), true)


func _play(tick: int) -> Array:
	_heard = []
	var jumps: bool = tick == 95 and _walker.is_on_floor()
	_walker.velocity = to_engine(xy(2.2, 2.0 if jumps else from_engine(_walker.velocity).y - G * DT))
	_mover.move()
	step()
	var states := [_walker.is_on_floor(), _walker.is_on_wall(), _mover.get_step_offset()]
	return [state_hash(), _walker.transform, _walker.velocity, _mover.push_velocity, states, _heard]
