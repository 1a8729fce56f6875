extends "res://lib/rig.gd"
## A random shooter for two players, in which all that a history winds back happens. What a tick does follows from
## its number and the two inputs.

enum Keys { LEFT = 1, RIGHT = 2, JUMP = 4, FIRE = 8 }

const Level := preload("res://api/time/game_level.gd")
const MOST_THINGS := 14
const BULLET_TICKS := 40

var history: Node
## Whether a tick is a save, the inputs and a step, or a step and the inputs.
var saves_early := false
## Whether a replay takes back the nodes that it spawned the first time.
var keeps := false
## Leaves out the kinds of event that are named here.
var without: PackedStringArray = []
## By tick: the hash, and all else that the game could see.
var records := {}
## How often each kind of event has happened, replays included.
var counts := {}
var level: Level

## What the game itself winds back. Each list holds nodes.
var _state := {"things": [], "bullets": [], "sparks": [], "joints": [], "born": {}, "score": 0}
var _states := {}
var _spawned := {}
var _random := RandomNumberGenerator.new()
var _seed := 0


func begin(seed_value: int) -> void:
	_seed = seed_value
	history = make("ImpetusHistory")
	add_child(history)
	level = Level.new()
	level.flat = flat
	add_child(level)
	level.build()
	level.zone.body_entered.connect(_score.bind(3).unbind(1))
	level.zone.body_exited.connect(_score.bind(5).unbind(1))
	level.water.splashed.connect(_score.bind(19).unbind(3))
	level.pane.gave_way.connect(_score.bind(23).unbind(1))
	level.zone.area_entered.connect(_score.bind(7).unbind(1))
	for fracture in level.fractures:
		fracture.fractured.connect(_on_event.bind("fractured").unbind(2))
	if flat:
		level.pixel_trigger.entered.connect(_score.bind(29).unbind(1))
	# A tile set that was just made rebuilds its layers once more, at the end of the frame.
	await ticks(1)


func play(inputs: Array) -> void:
	var tick: int = history.tick
	_states[tick] = _state.duplicate(true)
	_states.erase(tick - history.length - 1)
	if saves_early:
		history.save()
	else:
		history.step(DT)
	var seen := [_state.score, level.describe()]
	_act(tick, inputs)
	if saves_early:
		history.step(DT)
	records[tick] = [history.get_hash(tick), seen]


func rewind(tick: int) -> Error:
	var result: Error = history.rewind(tick)
	_state = _states[tick].duplicate(true)
	return result


func _act(tick: int, inputs: Array) -> void:
	_random.seed = hash([_seed, tick, inputs])
	level.advance(tick, inputs)
	for side in 2:
		if inputs[side] & Keys.FIRE and tick % 6 == side:
			_fire(side, [tick, side, inputs])
	for spark: Node in _state.sparks:
		spark.position += to_engine(xy(0.15, 0.01))
		spark.rotation += about_z(0.1)
	for node: Node in _state.bullets + _state.sparks:
		if tick - _state.born[node] > BULLET_TICKS:
			_kill(node)
	for thing: Node in _state.things.duplicate():
		if position_of(thing).length() > 20:
			_kill(thing)
	var events := ["crate", "death", "settings", "joint", "level", "level"]
	var event: String = events[_random.randi() % events.size()]
	if _random.randf() < 0.3 and event not in without:
		counts[event] = counts.get(event, 0) + 1
		call("_do_" + event, [tick, inputs])


func _pick(list: Array) -> Variant:
	return list[_random.randi() % list.size()] if list else null


## Adds what [param build] makes, or keeps what it made for the same [param key] before a rewind.
func _spawn(list: String, key: Array, build: Callable) -> Node:
	var node: Variant = _spawned.get([list, key])
	if keeps and is_instance_valid(node) and history.is_vanished(node) and not node.is_queued_for_deletion():
		history.keep(node)
		counts.kept = counts.get("kept", 0) + 1
	else:
		node = build.call()
		if keeps:
			_spawned[[list, key]] = node
	_state[list].append(node)
	_state.born[node] = key[0]
	return node


func _kill(node: Node) -> void:
	history.despawn(node)
	_state.born.erase(node)
	for list: String in ["things", "bullets", "sparks", "joints"]:
		_state[list].erase(node)


func _score(points: int) -> void:
	if not history.is_rewinding():
		_state.score = (_state.score * 31 + points) % 1000003


func _fire(side: int, key: Array) -> void:
	var way := 1 - 2 * side
	var from := position_of(level.players[side]) + xy(0.6 * way, 0.1)
	key.append(from)
	if key[0] % 4 == 3:
		_spawn("sparks", key, _make_spark).position = to_engine(from)
	else:
		_spawn("bullets", key, _make_bullet.bind(from)).apply_central_impulse(to_engine(xy(3 * way, 0.4)))


func _make_bullet(at: Vector3) -> Node:
	var shot := bullet(ball(0.08), at, {"mass": 0.2, "contact_monitor": true, "max_contacts_reported": 2})
	shot.body_entered.connect(_on_hit.bind(shot))
	return shot


## An area that a script moves by its parent, and that is put together only once that is in the tree.
func _make_spark() -> Node:
	var spark := spawn(make("Node"), null, Vector3.ZERO)
	var zone: Node = make("Area")
	attach(zone, box(0.3, 0.1), xy(0.1, 0))
	spark.add_child(zone)
	zone.body_entered.connect(_score.bind(11).unbind(1))
	return spark


func _on_hit(other: Node, shot: Node) -> void:
	if history.is_rewinding() or shot not in _state.bullets:
		return
	counts.hit = counts.get("hit", 0) + 1
	_score(13)
	_kill(shot)
	if other in _state.things and _state.score % 3 == 0:
		_kill(other)


func _do_crate(key: Array) -> void:
	var at := xy(_random.randf_range(-4, 4), _random.randf_range(1, 3))
	var shape: Resource = _pick([box(0.5, 0.4), ball(0.25), capsule(0.15, 0.7)])
	var options := {"angle": _random.randf(), "velocity": xy(_random.randf_range(-2, 2), 0)}
	if _state.things.size() < MOST_THINGS:
		_spawn("things", key, func() -> Node: return _make_crate(shape, at, options))


func _make_crate(shape: Resource, at: Vector3, options: Dictionary) -> Node:
	var crate := rigid(shape, at, options)
	attach(crate, ball(0.15), xy(0.25, 0.1))
	if not flat:
		crate.axis_lock_linear_z = true
	return crate


func _do_death(_key: Array) -> void:
	var node: Node = _pick(_state.things + _state.joints)
	if node and _random.randf() < 0.5:
		_kill(node)


func _do_settings(_key: Array) -> void:
	var thing: Node = _pick(_state.things)
	if not thing:
		return
	match _random.randi() % 8:
		0:
			thing.freeze = not thing.freeze
		1:
			thing.collision_layer ^= 1
		2:
			thing.collision_mask ^= 2
		3:
			thing.mass = _random.randf_range(0.5, 5)
		4:
			thing.get_child(1).disabled = not thing.get_child(1).disabled
		5:
			thing.linear_damp = _random.randf()
		6:
			thing.process_mode = PROCESS_MODE_DISABLED if thing.can_process() else PROCESS_MODE_INHERIT
		7:
			thing.get_child(1).shape.radius = _random.randf_range(0.1, 0.25) * unit


func _do_joint(key: Array) -> void:
	var ends := [_pick(_state.things), _pick(_state.things)]
	var strength := _random.randf_range(10, 300) * unit
	var kind: String = _pick(["PinJoint", "ImpetusWeldJoint", "ImpetusDistanceJoint"])
	if kind not in without and ends[0] != ends[1] and _state.joints.size() < 5:
		var places := ends.map(func(end: Node) -> Variant: return end.transform)
		_spawn("joints", key + ends + places, _make_joint.bind(kind, ends, strength))


func _make_joint(kind: String, ends: Array, strength: float) -> Node:
	var options := {"node_a": ends[0].get_path(), "node_b": ends[1].get_path()}
	if kind == "ImpetusDistanceJoint":
		options.reel_speed = -0.5 * unit
	var joint := spawn(make(kind), null, (position_of(ends[0]) + position_of(ends[1])) / 2, options)
	var breaker: Node = make("JointBreaker")
	breaker.max_force = strength
	breaker.broken.connect(_on_event.bind("broken").unbind(2))
	joint.add_child(breaker)
	return joint


func _on_event(event: String) -> void:
	counts[event] = counts.get(event, 0) + 1
	_score(event.length())


func _do_level(_key: Array) -> void:
	level.change(_random, without)
