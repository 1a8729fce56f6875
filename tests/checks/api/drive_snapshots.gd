extends "res://lib/check.gd"
## Springs and blends repeat their future after a restore, from any tick of a scene that uses all they do.

const Figure := preload("res://api/support/figure_3d.gd")
const TICKS := 150

var _anchor: Node
var _crates: Array[Node] = []
var _target: Node
var _blend: Node
var _figure: Figure
var _heard: Array[String] = []


func before() -> void:
	server.space_set_active(space, false)
	ground()
	for x: float in [5.0, 7.0]:
		_crates.append(rigid(box(0.6, 0.6), xy(x, 0.3)))
	_anchor = spawn(make("SpringAnchor"), null, xy(5, 2), {"body": _crates[0], "angular_frequency": 1.0})
	_target = spawn(make("Node"), null, xy(-5, 2))
	_blend = make("RigidBodyBlend")
	_blend.target = _target
	rigid(box(1, 1), xy(-5, 2)).add_child(_blend)
	_anchor.released.connect(_heard.append.bind("released"))
	_blend.recovered.connect(_heard.append.bind("recovered"))


func check_springs_and_a_blended_body() -> void:
	await _replay_from_many_ticks("released released recovered recovered")


func check_with_a_skeleton_too_3d() -> void:
	_figure = Figure.new()
	_figure.blend.recovered.connect(_heard.append.bind("stood"))
	add_child(_figure)
	await ticks(2)
	await _replay_from_many_ticks("released released recovered recovered", 2)


func _replay_from_many_ticks(signals: String, stands := 0) -> void:
	var snapshots := []
	var original: Array[String] = []
	for tick in TICKS:
		snapshots.append(_call("space_save", [space]))
		original.append(_play(tick))
	var heard := " ".join(original).split(" ")
	var of_bodies := Array(heard).filter(func(word: String) -> bool: return word.begins_with("re"))
	of_bodies.sort_custom(func(a: String, b: String) -> bool: return a > b)
	same("signals", [" ".join(of_bodies), heard.count("stood")], [signals, stands])
	for from: int in [100, 1, 11, 60, 25, 130, 45, 81]:
		_heard.clear()
		var bytes: PackedByteArray = snapshots[from].to_bytes()
		var snapshot: Object = ClassDB.class_call_static("ImpetusSnapshot", "from_bytes", bytes)
		same("restore", [_call("space_restore", [space, snapshot]), _heard.size()], [OK, 0])
		var tick := from
		while tick < TICKS and _play(tick) == original[tick]:
			tick += 1
		same("the tick at which a replay from %d parts" % from, tick, TICKS)


## One tick with its inputs. Returns all that a game could notice.
func _play(tick: int) -> String:
	_heard.clear()
	_anchor.transform = pose(xy(5 + sin(tick * 0.1), 2), tick * 0.01)
	_target.transform = pose(xy(-5 + sin(tick * 0.05), 2), tick * 0.02)
	match tick:
		10:
			_blend.hit(to_engine(xy(3, 1)), to_engine(xy(-5, 2.2)))
		30:
			_anchor.attach(_crates[1], _crates[1].global_position + to_engine(xy(0.2, 0.1)))
		70:
			_blend.go_limp()
		90:
			_anchor.release()
			_blend.recover()
	if _figure:
		match tick:
			10:
				_figure.blend.hit(&"Arm", Vector3(5, 0, 0), Vector3(0, 1.5, 0.3))
			70:
				_figure.blend.set_bone_weight(&"Chest", 0.9, false)
			90:
				_figure.blend.recover()
	_call("space_step", [space, DT])
	var seen := [_blend.physics_weight, _blend.get_parent().freeze, _blend.get_parent().transform, _anchor.get_force()]
	seen.append_array([_crates.find(_anchor.body), _anchor.body_offset, _figure.dynamic() if _figure else ""])
	return "%x %x %s" % [_call("space_get_hash", [space]), hash(var_to_bytes(seen)), " ".join(_heard)]


func _call(function: String, arguments: Array) -> Variant:
	return Callable(ClassDB, "class_call_static").callv(["Impetus2D" if flat else "Impetus3D", function] + arguments)
