extends "res://api/support/fractures.gd"
## Snapshots from before, during and after the breaking of a wall.

const TICKS := 60

var _statics: String:
	get:
		return "Impetus2D" if flat else "Impetus3D"
var _fractures: Array[Node] = []
var _step := _call.bind("space_step", [DT])


func before() -> void:
	server.space_set_active(space, false)
	_build()


func after() -> void:
	server.space_set_active(space, true)


func check_any_tick_replays_from_any_other() -> void:
	var run := _play()
	for tick: int in [0, 50, 12, 3, 30, 5, 59, 8, 22, 0]:
		same("restored to %d" % tick, _call("space_restore", [run.snapshots[tick]]), OK)
		same("its nodes", _census(), run.censuses[tick])
		same("the replay from it", _replay(tick, mini(tick + 25, TICKS)), run.hashes.slice(tick, tick + 25))
		if tick % 2:
			await ticks(1)


func check_bytes_bring_the_pieces_to_a_world_built_anew() -> void:
	var run := _play()
	for tick: int in [7, 20, 50]:
		for child in get_children():
			child.free()
		_build()
		var snapshot := ImpetusSnapshot.from_bytes(run.snapshots[tick].to_bytes())
		same("restored to %d" % tick, _call("space_restore", [snapshot]), OK)
		same("its nodes", _census(), run.censuses[tick])
		same("the replay from it", _replay(tick, TICKS), run.hashes.slice(tick))


func check_a_refused_restore_leaves_the_wreck() -> void:
	var run := _play()
	floating(ball(0.1), xy(30, 30))
	var before_it := [_census(), _call("space_get_hash")]
	await expect_error("entered", _call.bind("space_restore", [run.snapshots[0]]))
	same("afterwards", [_census(), _call("space_get_hash")], before_it)


func check_a_history_rewinds_across_the_break() -> void:
	var history: Node = make("ImpetusHistory")
	add_child(history)
	_step = history.step.bind(DT)
	var run := _play()
	for tick: int in [50, 30, 7, 5, 0]:
		same("rewound to %d" % tick, history.rewind(tick), OK)
		same("its nodes", _census(), run.censuses[tick])
		same("the replay from it", _replay(tick, TICKS), run.hashes.slice(tick))
		if tick % 2:
			await ticks(1)


func _build() -> void:
	ground({"collision_layer": 1 | FRAME})
	_fractures = [wall(0.2, {"anchor_mask": FRAME, "piece_count": 24, "debris_lifetime": 0.6})]
	dress(_fractures[0].get_parent(), Vector3(0.2, 3, 3))
	_fractures.append(breakable(rigid(box(1, 1), xy(3, 0.5), {"mass": 30.0}), {"strength": 30.0}))
	rigid(ball(0.2), xy(-2, 0.8), {"mass": 10.0, "velocity": xy(25, 0)})


func _play() -> Dictionary:
	var run := {"snapshots": [], "hashes": [], "censuses": []}
	for tick in TICKS:
		run.snapshots.append(_call("space_save"))
		run.censuses.append(_census())
		run.hashes.append_array(_replay(tick, tick + 1))
	same("both have broken", _fractures.map(func(fracture: Node) -> bool: return fracture.is_broken()), [true, true])
	return run


## The hash after each step.
func _replay(from: int, to: int) -> Array:
	var hashes := []
	for tick in range(from, to):
		if tick == 6:
			damage(_fractures[1], xy(3, 1), xy(0, -70))
		elif tick == 45:
			_fractures[1].shatter()
		_step.call()
		hashes.append(_call("space_get_hash"))
	return hashes


func _census() -> Array:
	var shown := get_children().filter(func(child: Node) -> bool: return child.get("visible") == true)
	var broken := _fractures.map(func(fracture: Node) -> bool: return fracture.is_broken())
	return [shown.size(), broken, _fractures[1].get_parent().mass, looks_of(_fractures[0].get_parent()).size()]


func _call(function: String, arguments := []) -> Variant:
	return ClassDB.callv("class_call_static", [_statics, function, space] + arguments)
