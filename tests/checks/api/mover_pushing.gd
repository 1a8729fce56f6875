extends "res://api/motion/mover.gd"
## What a mover does to rigid bodies.


func engines() -> Array[String]:
	return ALL_ENGINES


## Friction takes μ m g, and the rest of 500 N speeds the crate up.
func check_a_crate_moves_smoothly_ahead() -> void:
	ground()
	for kind: String in ["capsule", "box"]:
		for trial: Array in [[1.0, 3.0], [40.0, 0.4], [40.0, 3.0], [80.0, 1.5]]:
			var speed: float = trial[1]
			var crate := rigid(box(1, 1), xy(1, 0.5), {"mass": trial[0], "friction": 0.5})
			var body := walker(kind, Vector3.ZERO)
			var fastest := 0.0
			var worst := 0.0
			var mean := 0.0
			for tick in 150:
				var before := position_of(body).x
				go(body, xy(speed, 0), kind == "box")
				fastest = peak(fastest, velocity_of(crate).length())
				if tick >= 100:
					mean += velocity_of(crate).x / 50
					worst = peak(worst, absf(velocity_of(crate).x - speed))
					worst = peak(worst, absf((position_of(body).x - before) / DT - speed))
				await ticks(1)
			var label := "%s, %s kg at %s m/s" % [kind, trial[0], speed]
			at_most(label + ": top speed", fastest, speed * (1.01 if on_impetus else 1.15))
			near(label + ": mean speed", mean, speed, 0.1 * speed + 0.02)
			if engine_name != GODOT_PHYSICS:
				at_most(label + ": unevenness", worst, 0.02 * speed if on_impetus else 0.25 * speed + 0.1)
			near(label + ": tilt", angle_of(crate), 0, 0.02)
			crate.free()
			body.free()


func check_the_force_is_limited() -> void:
	ground()
	var crate := rigid(box(1, 1), xy(0.902, 0.5), {"mass": 250.0, "friction": 0.0})
	var body := walker("capsule", Vector3.ZERO)
	await march(body, Vector3.ZERO, 0.2)
	await march(body, xy(5, 0), 1)
	within("speed after a second", velocity_of(crate).x, 500.0 / 250, 0.05)
	same("collider", pushes[-1][0], crate)
	near_vector("impulse", pushes[-1][1], xy(500 * DT, 0), 0.2)


func check_a_crate_with_more_friction_stays() -> void:
	ground()
	var crate := rigid(box(1, 1), xy(2, 0.5), {"mass": 110.0, "friction": 0.5})
	var body := walker("capsule", Vector3.ZERO)
	await march(body, xy(5, 0), 2)
	near("place", position_of(crate).x, 2, 0.002 if on_impetus else 0.1)
	same("is on a wall", body.is_on_wall(), true)


func check_a_controller_that_gathers_speed_pushes_too() -> void:
	ground()
	var crate := rigid(box(1, 1), xy(0.91, 0.5), {"mass": 30.0, "friction": 0.5})
	var body := walker("capsule", Vector3.ZERO)
	for tick in 120:
		go(body, xy(move_toward(from_engine(body.velocity).x, 2, 8 * DT), 0))
		await ticks(1)
	within("speed", velocity_of(crate).x, 2, 0.02 if on_impetus else 0.2)


func check_a_can_is_kicked_and_a_pallet_is_trodden_on() -> void:
	ground()
	var can := rigid(box(0.3, 0.3), xy(1, 0.15), {"mass": 1.0})
	var body := walker("box", Vector3.ZERO)
	await march(body, xy(2, 0), 1)
	at_least("the can", position_of(can).x, 2.3)
	near("height behind the can", feet_of(body).y, 0, 0.01 if on_impetus else 0.05)
	can.free()
	var pallet := rigid(box(2, 0.2), xy(4, 0.1), {"mass": 20.0})
	await march(body, xy(2, 0), 1)
	near("height on the pallet", feet_of(body).y, 0.2, 0.03)
	near("the pallet", position_of(pallet).x, 4, 0.01 if on_impetus else 0.1)
