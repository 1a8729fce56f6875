extends "res://api/support/impacts.gd"
## What ImpactSensor does on every engine.

const Callbacks := preload("res://api/support/callbacks.gd")
const ZEROS: Array[String] = [
	"sequence", "value", "solver_impulse", "speed", "slide_speed", "position", "normal", "velocity",
	"collider_velocity", "collider", "collider_id", "collider_rid", "collider_shape", "local_shape"
]


func engines() -> Array[String]:
	return ALL_ENGINES


func check_defaults_and_the_empty_impact() -> void:
	var sensor := sensor_on(floating(ball(0.5), Vector3.ZERO))
	same("switches", [sensor.enabled, sensor.include_touching, sensor.collision_mask], [true, false, 0xFFFFFFFF])
	near("min_value", sensor.min_value, 0, 0)
	near("min_speed", sensor.min_speed / unit, 0.05, 1e-6)
	var impact: RefCounted = sensor.get_impact()
	same("hit", impact.hit, false)
	same("not zero", ZEROS.filter(func(key: String) -> bool: return true if impact.get(key) else false).size(), 0)


func check_every_field_on_both_sides() -> void:
	var target := floating(null, xy(0.5, 0), {"mass": 6.0, "velocity": xy(-1, 0), "lock_rotation": true})
	attach(target, ball(0.1), xy(5, 0))
	attach(target, box(1, 4))
	var body := floating(ball(0.5), xy(-1, 0), {"mass": 2.0, "velocity": xy(3, 1)})
	var sensors := [sensor_on(body), sensor_on(target)]
	await ticks(15)
	var own: RefCounted = sensors[0].get_impact()
	var other: RefCounted = sensors[1].get_impact()
	same("hit", [own.hit, own.sequence, other.hit, other.sequence], [true, 1, true, 1])
	within("value", own.value / unit, 2.0 * 6.0 / 8.0 * 4.0, 0.01)
	within("mirrored value", other.value, own.value, 0.001)
	within("speed", own.speed / unit, 4, 0.01)
	within("slide_speed", own.slide_speed / unit, 1, 0.01)
	near_vector("position", from_engine(own.position), xy(-0.125, 0.125), 0.08)
	near_vector("normal", direction(own.normal), xy(-1, 0), 0.01)
	near_vector("mirrored normal", direction(other.normal), xy(1, 0), 0.01)
	near_vector("velocity", from_engine(own.velocity), xy(3, 1), 0.01)
	near_vector("collider_velocity", from_engine(own.collider_velocity), xy(-1, 0), 0.01)
	same("collider", [own.collider, own.collider_id], [target, target.get_instance_id()])
	same("collider_rid", own.collider_rid, target.get_rid())
	same("shapes", [own.local_shape, own.collider_shape, other.local_shape, other.collider_shape], [0, 1, 1, 0])
	same("solver_impulse is NAN", is_nan(own.solver_impulse), not on_impetus)
	target.free()
	same("freed collider", own.collider, null)


func check_a_hit_on_a_wall_at_any_phase() -> void:
	var build := func(lane: Vector3, phase: float) -> Array:
		wall(lane)
		return impacts_on(launch(lane, phase, 10, {"mass": 3.0, "contact_monitor": false, "max_contacts_reported": 0}))
	var lanes := in_lanes(Vector3.UP, build)
	await ticks(20)
	all_near("impacts", counts(lanes), 1, 0)
	all_within("speed", firsts(lanes, "speed"), 10, 0.02)
	all_within("value", firsts(lanes, "value"), 30, 0.02)


## Jolt bounces nothing below 1 m/s.
func check_a_slow_hit_counts_the_bounce_that_the_engine_gives() -> void:
	fixed(box(1, 4), xy(1.2, 0))
	var body := floating(ball(0.5), xy(0, 0), {"velocity": xy(0.8, 0), "bounce": 0.5})
	var impacts := impacts_on(body)
	await seconds(0.5)
	within("value", impacts[0].value / unit, 0.8 - velocity_of(body).x, 0.02)


func check_a_graze() -> void:
	var build := func(lane: Vector3, phase: float) -> Array:
		fixed(box(2, 7.5), lane + xy(1, 0))
		return impacts_on(launch(lane - xy(0, 2), phase, 1, {"velocity": xy(1, 20)}))
	var lanes := in_lanes(Vector3.UP, build)
	await ticks(10)
	all_near("impacts", counts(lanes), 1, 0)
	all_within("speed", firsts(lanes, "speed"), 1, 0.02)
	all_within("slide_speed", firsts(lanes, "slide_speed"), 20, 0.02)


func check_a_side_hit_on_a_standing_body() -> void:
	fixed(box(200, 2), xy(0, -1))
	var stand := func(lane: Vector3, _phase: float) -> Array:
		return impacts_on(rigid(box(1, 2), lane + xy(0.5, 1), {"max_contacts_reported": 1, "can_sleep": false}))
	var lanes := in_lanes(Vector3.RIGHT, stand)
	await ticks(20)
	all_near("impacts while standing", counts(lanes), 0, 0)
	in_lanes(Vector3.RIGHT, func(lane: Vector3, phase: float) -> void: launch(lane + xy(0, 1), phase, 6))
	await ticks(7)
	all_within("speed", firsts(lanes, "speed"), 6, 0.02)


func check_a_sleeping_target() -> void:
	var lay := func(lane: Vector3, _phase: float) -> Node:
		return rigid(box(1, 1), lane + xy(0.5, 0), {"gravity_scale": 0.0})
	var targets := in_lanes(Vector3.UP, lay)
	var lanes := targets.map(impacts_on)
	await seconds(1)
	same("asleep", targets.all(func(body: Node) -> bool: return body.sleeping), true)
	in_lanes(Vector3.UP, func(lane: Vector3, phase: float) -> void: launch(lane, phase, 10))
	await ticks(10)
	all_near("impacts", counts(lanes), 1, 0)
	all_within("speed", firsts(lanes, "speed"), 10, 0.02)
	all_within("value", firsts(lanes, "value"), 5, 0.02)


func check_a_sensor_on_a_static_body() -> void:
	var impacts := impacts_on(ground())
	rigid(ball(0.5), xy(0, 0.6), {"velocity": xy(0, -4), "gravity_scale": 0.0})
	await ticks(30)
	same("impacts", impacts.size(), 1)
	near("speed", firsts([impacts], "speed")[0], 4, 0.08)


func check_resting_sliding_waking_and_areas_are_no_impacts() -> void:
	ground({"friction": 0.1})
	area(box(1, 4), xy(12, 0))
	var sleeper := rigid(box(1, 1), xy(0, 0.5))
	var heavy := rigid(box(1, 1), xy(-5, 0.5), {"gravity_scale": 3.0, "can_sleep": false})
	var slider := rigid(box(1, 1), xy(10, 0.5), {"velocity": xy(3, 0)})
	var buried := rigid(box(1, 1), xy(-10, 0.4), {"velocity": xy(0, -1)})
	var lanes := [sleeper, heavy, slider, buried].map(impacts_on)
	await seconds(1.5)
	same("asleep", sleeper.sleeping, true)
	sleeper.sleeping = false
	await ticks(10)
	same("impacts", counts(lanes), [0, 0, 0, 0])


func check_thresholds_and_the_mask() -> void:
	wall(Vector3.ZERO, {"collision_layer": 3})
	var body := launch(Vector3.ZERO, 0.5, 4, {"mass": 2.0})
	var settings_of_each: Array[Dictionary] = [
		{"min_speed": 3.9 * unit}, {"min_value": 7.9 * unit}, {"collision_mask": 2},
		{"min_speed": 4.1 * unit}, {"min_value": 8.1 * unit}, {"collision_mask": 4}, {"enabled": false},
	]
	var lanes := settings_of_each.map(func(options: Dictionary) -> Array: return impacts_on(body, options))
	await ticks(10)
	same("impacts", counts(lanes), [1, 1, 1, 0, 0, 0, 0])


func check_several_hits_in_one_step_come_strongest_first() -> void:
	var target := floating(box(1, 6), xy(0.5, 0), {"mass": 1000.0})
	var sensor := sensor_on(target)
	var impacts := heard_by(sensor)
	var balls := [1.0, 3.0, 2.0].map(func(mass: float) -> Node: return launch(xy(0, mass * 2 - 4), 0.5, 6, {"mass": mass}))
	await ticks(8)
	same("order", impacts.map(func(impact: RefCounted) -> Object: return impact.collider), [balls[1], balls[2], balls[0]])
	same("stored", [sensor.get_impact().collider, sensor.get_impact().sequence], [balls[1], 1])
	balls.map(func(body: Node) -> void: body.free())
	var weak := launch(Vector3.ZERO, 0.5, 2)
	await ticks(12)
	same("the latest is kept", [sensor.get_impact().collider, sensor.get_impact().sequence], [weak, 2])
	same("an old impact never changes", impacts[0].sequence, 1)


func check_what_clears_the_impact() -> void:
	wall(Vector3.ZERO)
	var body := launch(Vector3.ZERO, 0.5, 4)
	var sensors := [sensor_on(body), sensor_on(body), sensor_on(body), sensor_on(body)]
	await seconds(1)
	sensors[0].reset()
	sensors[1].enabled = false
	sensors[1].enabled = true
	sensors[2].enabled = true
	sensors[2].min_speed = 100.0 * unit
	sensors[2].min_value = 100.0 * unit
	remove_child(body)
	add_child(body)
	await ticks(3)
	same("hit", sensors.map(func(sensor: Node) -> bool: return sensor.get_impact().hit), [false, false, true, true])
	same("sequence", sensors.map(func(sensor: Node) -> int: return sensor.get_impact().sequence), [0, 0, 1, 1])


func check_signals_come_after_the_sync_and_before_physics_process() -> void:
	var order: Array[String] = []
	var callbacks := Callbacks.new()
	add_child(callbacks)
	wall(Vector3.ZERO)
	var body := launch(Vector3.ZERO, 0.5, 4)
	probe(ball(0.5), xy(0, 20)).integrating.connect(func(_state: Object) -> void: order.append("sync"))
	callbacks.physics_processing.connect(func() -> void: order.append("process"))
	sensor_on(body).impacted.connect(func(_impact: RefCounted) -> void: order.append("impact"))
	await ticks(8)
	var place := order.find("impact")
	same_events("around the impact", order.slice(place - 1, place + 2), "sync impact process")


func check_handlers_may_add_and_free_nodes() -> void:
	var target := floating(box(1, 6), xy(0.5, 0))
	var debris: Array[Node] = []
	var on_impact := func(impact: RefCounted) -> void:
		debris.append(floating(ball(0.1), xy(10, debris.size())))
		sensor_on(debris[-1])
		impact.collider.free()
	sensor_on(target).impacted.connect(on_impact)
	var unheard := [-2.0, 2.0].map(func(y: float) -> Array: return impacts_on(launch(xy(0, y), 0.5, 6)))
	await ticks(10)
	same("debris", debris.size(), 2)
	at_most("signals of the freed", counts(unheard).max(), 1)


func check_bad_values_and_a_wrong_parent_are_refused() -> void:
	var sensor := sensor_on(floating(ball(0.5), Vector3.ZERO), {"min_value": 2.0, "min_speed": 3.0})
	for bad: float in [-1.0, NAN]:
		await expect_error("min_value", func() -> void: sensor.min_value = bad)
		await expect_error("min_speed", func() -> void: sensor.min_speed = bad)
	same("kept", [sensor.min_value, sensor.min_speed], [2.0, 3.0])
	var misplace := func() -> void:
		sensor_on(self)
		await ticks(5)
	await expect_error("child of a PhysicsBody", misplace)


func check_sensors_by_rid() -> void:
	var statics := "Impetus2D" if flat else "Impetus3D"
	var set_sensor := func(body: RID, enabled: bool, least: float) -> bool:
		return ClassDB.class_call_static(statics, "body_set_impact_sensor", body, enabled, least)
	var get_impact := func(body: RID) -> RefCounted: return ClassDB.class_call_static(statics, "body_get_impact", body)
	wall(Vector3.ZERO)
	var rids := [-2.0, 2.0].map(func(y: float) -> RID: return launch(xy(0, y), 0.5, 4).get_rid())
	if not on_impetus:
		await expect_error("needs Impetus", func() -> void: same("set", set_sensor.call(rids[0], true, 0.0), false))
		await expect_error("needs Impetus", func() -> void: same("hit", get_impact.call(rids[0]).hit, false))
		return
	same("set", [set_sensor.call(rids[0], true, 3.9 * unit), set_sensor.call(rids[1], true, 4.1 * unit)], [true, true])
	await expect_error("min_value", func() -> void: same("bad value", set_sensor.call(rids[0], true, -1.0), false))
	await expect_error("body", func() -> void: same("bad body", set_sensor.call(RID(), true, 0.0), false))
	await ticks(10)
	within("value", get_impact.call(rids[0]).value / unit, 4, 0.01)
	same("too weak", get_impact.call(rids[1]).hit, false)
	set_sensor.call(rids[0], false, 0.0)
	same("taken away", get_impact.call(rids[0]).hit, false)
