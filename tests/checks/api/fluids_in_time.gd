extends "res://api/support/pools.gd"
## Fluids, rolling and giving way in predictions and snapshots.


func _impetus(method: String, arguments: Array) -> Variant:
	return ClassDB.class_call_static.callv(["Impetus2D" if flat else "Impetus3D", method] + arguments)


func check_a_prediction_floats() -> void:
	pool()
	var thrown := rigid(ball(0.3), xy(0, 2), {"velocity": xy(3, 0), "can_sleep": false})
	await ticks(1)
	var throw := [thrown.get_rid(), thrown.global_transform, thrown.linear_velocity, 180]
	var path: Variant = _impetus("body_predict_path", throw)
	await ticks(180)
	near_vector("place", position_of(thrown), from_engine(path[-1]), 0.01)


func check_a_replay_is_exact() -> void:
	var clock := {"tick": 0}
	wavy_pool(func(x: float) -> float: return 0.0 if clock.tick < 200 else 0.2 * sin(x + 0.05 * clock.tick))
	var grass := ImpetusMaterial.new()
	grass.rolling_resistance = 0.05
	fixed(box(40, 1), xy(0, 5), {"physics_material_override": grass})
	rigid(ball(0.3), xy(-15, 5.8), {"velocity": xy(5, 0)})
	var sensor: Node = make("ImpactSensor")
	sensor.break_impulse = unit
	fixed(box(3, 2), xy(-4, 6.5)).add_child(sensor)
	for index in 6:
		rigid(box(1, 0.4), xy(1.1 * index, 0.0 if index < 3 else 0.3 * index))
	server.space_set_active(space, false)
	var run := func(from: int, to: int) -> void:
		for tick in range(from, to):
			clock.tick = tick
			_impetus("space_step", [space, DT])
	run.call(0, 190)
	var saved: RefCounted = _impetus("space_save", [space])
	run.call(190, 400)
	var expected: int = _impetus("space_get_hash", [space])
	for snapshot: RefCounted in [saved, ImpetusSnapshot.from_bytes(saved.to_bytes())]:
		_impetus("space_restore", [space, snapshot, true])
		run.call(190, 400)
		same("hash", _impetus("space_get_hash", [space]), expected)
	server.space_set_active(space, true)
