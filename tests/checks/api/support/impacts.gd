extends "res://lib/check.gd"
## What the tests of impacts share. A hit depends on when in a tick it happens, so a scene is built once for each
## of [constant PHASES] moments, side by side.

const PHASES := 20
const LANE_WIDTH := 8.0


## Calls [param build] with the origin of each lane and a share of a tick, and lists what it returns.
func in_lanes(across: Vector3, build: Callable) -> Array:
	var built := []
	for lane in PHASES:
		built.append(build.call(across * LANE_WIDTH * (lane - PHASES / 2.0), (lane + 0.5) / PHASES))
	return built


## Records the worst of [param values], of which there must be one for each phase.
func all_near(what: String, values: Array, expected: float, tolerance: float) -> void:
	var worst: float = expected if values.size() == PHASES else NAN
	for value: float in values:
		if is_nan(value) or absf(value - expected) > absf(worst - expected):
			worst = value
	near(what, worst, expected, tolerance)


func all_within(what: String, values: Array, expected: float, share: float) -> void:
	all_near(what, values, expected, absf(expected) * share)


## A sensor on [param body]. [param options] holds its properties.
func sensor_on(body: Node, options := {}) -> Node:
	var sensor: Node = make("ImpactSensor")
	for key: String in options:
		assert(key in sensor, "no property " + key)
		sensor.set(key, options[key])
	body.add_child(sensor)
	return sensor


## A list that from now on gains each impact of [param sensor].
func heard_by(sensor: Node) -> Array:
	var impacts := []
	sensor.impacted.connect(func(impact: RefCounted) -> void: impacts.append(impact))
	return impacts


func impacts_on(body: Node, options := {}) -> Array:
	return heard_by(sensor_on(body, options))


func counts(lanes: Array) -> Array:
	return lanes.map(func(impacts: Array) -> int: return impacts.size())


## A speed or an impulse of each lane's first impact, in metres; NaN where there was none.
func firsts(lanes: Array, property: String) -> Array:
	return lanes.map(func(impacts: Array) -> float: return impacts[0].get(property) / unit if impacts else NAN)


func previous(body: Variant) -> Vector3:
	return from_engine(VelocityTracker.get_previous_velocity(body))


## A weightless ball, 1 m across, that reaches x = 0 of its lane after three ticks and a [param phase].
func launch(lane: Vector3, phase: float, speed: float, options := {}) -> Node:
	var start := lane + xy(-0.5 - speed * DT * (3 + phase), 0)
	return probe(ball(0.5), start, options.merged({"velocity": xy(speed, 0), "gravity_scale": 0.0}))


## A static wall whose left face is at x = 0 of its lane.
func wall(lane: Vector3, options := {}) -> Node:
	return fixed(box(2, 6), lane + xy(1, 0), options)
