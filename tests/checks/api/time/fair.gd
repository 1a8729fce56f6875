extends "res://api/time/rig.gd"
## A scene of nodes with every feature in play, and a script of inputs for it.

## A bullet is spawned and freed within each round of this many ticks. None is there in its second half.
const ROUND := 40

var _heard: Array[String] = []
var _bodies: Array[Node] = []
var _sensors: Array[Node] = []
var _walker: Node
var _lift: Node
var _door: Node
var _breaker: Node
var _bullet: Node


func build_fair() -> void:
	stop_time()
	ground()
	fixed(strip([xy(-26, 3), xy(-22, 0.5), xy(-19, 0.2), xy(-14, 3)]), Vector3.ZERO)
	for i in 14:
		var shape: Resource = [ball(0.3), box(0.6, 0.6), capsule(0.25, 0.9)][i % 3]
		_add_body(shape, Vector3(-24 + 0.7 * i, 4 + i % 3, 0.1 * (i % 4)), {"angle": 0.4 * i, "bounce": 0.3})
	for i in 3:
		_add_body(box(0.6, 0.6), xy(8, 0.3 + 0.6 * i))
	_add_mechanisms()
	_add_fields()
	_add_character()
	_lift = animatable(box(3, 0.4), xy(-6, 1))
	_add_body(box(0.6, 0.6), xy(-6, 1.5))
	_door = fixed(box(2, 0.2), xy(40, 1))
	_add_body(box(0.6, 0.6), xy(40, 1.4))
	if not flat:
		var cloth := SoftBody3D.new()
		cloth.mesh = PlaneMesh.new()
		cloth.mesh.subdivide_width = 3
		cloth.mesh.subdivide_depth = 3
		cloth.position = Vector3(8, 2.5, 0)
		add_child(cloth)


## Plays the ticks from [param from] up to [param to]. Returns, for each, all that a game could notice.
func play(from: int, to: int) -> Array[String]:
	var record: Array[String] = []
	for tick in range(from, to):
		_heard.clear()
		_steer(tick)
		step()
		var seen := [_walker.transform, _walker.velocity, _walker.is_on_floor(), _breaker.is_broken(), _lift.transform]
		for body in _bodies:
			seen.append_array([body.transform, body.linear_velocity, VelocityTracker.get_previous_velocity(body)])
		for sensor in _sensors:
			seen.append_array([sensor.get_impact().sequence, sensor.get_impact().value])
		record.append("%x %x %s" % [state_hash(), hash(var_to_bytes(seen)), " ".join(_heard)])
	return record


func same_ticks(what: String, replay: Array, original: Array) -> void:
	var tick := 0
	while tick < replay.size() - 1 and replay[tick] == original[tick]:
		tick += 1
	same("%s, after %d ticks" % [what, tick + 1], replay[tick], original[tick])


func _steer(tick: int) -> void:
	_lift.position = to_engine(xy(-6 + pingpong(tick / 40.0, 2), 1))
	if tick % 90 == 0:
		teleport(_door, xy(40 + 3 * (floori(tick / 90.0) % 2), 1))
	var fall := 4.0 if tick % 70 == 30 and _walker.is_on_floor() else from_engine(_walker.velocity).y - G * DT
	_walker.velocity = to_engine(xy(2.0 if tick % 200 < 100 else -2.0, fall))
	_walker.move_and_slide()
	if tick % ROUND == 3:
		_bullet = bullet(ball(0.1), xy(2, 1.5 if tick > 100 else 6.0), {"velocity": xy(80, 0), "mass": 0.05})
		_bullet.name = "bullet"
	elif tick % ROUND == 15:
		_bullet.free()


func _add_body(shape: Resource, at: Vector3, options := {}) -> Node:
	var body := rigid(shape, at, options.merged({"contact_monitor": true, "max_contacts_reported": 4}))
	body.name = "body%d" % _bodies.size()
	body.body_entered.connect(func(_other: Node) -> void: _heard.append("%s touches" % body.name))
	_bodies.append(body)
	_add_sensor(body)
	return body


func _add_sensor(body: Node) -> void:
	var sensor: Node = make("ImpactSensor")
	sensor.impacted.connect(func(impact: Object) -> void: _heard.append("impact %d" % impact.sequence))
	body.add_child(sensor)
	_sensors.append(sensor)


func _watch(zone: Node) -> void:
	zone.body_entered.connect(func(body: Node) -> void: _heard.append("enters %s" % body.get_class()))
	zone.body_exited.connect(func(body: Node) -> void: _heard.append("exits %s" % body.get_class()))


func _add_mechanisms() -> void:
	var above := post(xy(14, 5))
	for i in 3:
		var link := _add_body(box(0.9, 0.2), xy(14.5 + i, 5))
		join("PinJoint", above, link, xy(14 + i, 5))
		above = link
	_breaker = make("JointBreaker")
	_breaker.max_force = 22.0 * unit
	_breaker.broken.connect(func(_force: float, _torque: float) -> void: _heard.append("broken"))
	join("PinJoint", post(xy(20, 4)), _add_body(ball(0.3), xy(22, 4)), xy(20, 4)).add_child(_breaker)
	var pushed := probe(ball(0.3), xy(50, 0.3))
	pushed.integrating.connect(func(state: Object) -> void: state.apply_central_impulse(to_engine(xy(0.01, 0))))
	_bodies.append(pushed)


func _add_fields() -> void:
	_watch(area(ball(2), xy(-20, 3), {"gravity_space_override": 3, "gravity": 3.0 * unit}))
	var attractor: Node = make("BodyAttractor")
	attractor.radius = 4.0 * unit
	_add_body(box(0.6, 0.6), xy(-60, 0.3) if flat else xy(-40, 0.3)).add_child(attractor)
	_add_body(ball(0.3), position_of(_bodies[-1]) + xy(2, 0))
	_carry_area(_bodies[0], 1.5)


func _add_character() -> void:
	_walker = character(capsule(0.4, 1.8), xy(26, 1.5))
	fixed(prism([xy(0, 0), xy(3, 0), xy(3, 0.8)], 3), xy(27, 0))
	_add_sensor(_walker)
	_add_body(ball(0.3), xy(24, 0.3))
	_carry_area(_walker, 1.7)


func _carry_area(carrier: Node, radius: float) -> void:
	var zone: Node = make("Area")
	zone.position = to_engine(xy(0.3, 0.1))
	attach(zone, ball(radius))
	carrier.add_child(zone)
	_watch(zone)
