extends "res://api/support/impacts.gd"
## VelocityTracker in a project that lacks the stock autoload.

const BusyTracker := preload("res://api/support/busy_tracker.gd")


func engines() -> Array[String]:
	return ALL_ENGINES


func runs_alone() -> bool:
	return true


func check_only_other_engines_need_the_autoload() -> void:
	var body := rigid(ball(0.5), Vector3.ZERO)
	await ticks(3)
	var read: Array[float] = []
	var read_twice := func() -> void: read.assign([previous(body).y, previous(body).y])
	await expect_error("autoload", read_twice, 0 if on_impetus else 1)
	near("velocity", read[1], velocity_of(body).y + (G * DT if on_impetus else 0.0), 0.001)


func check_a_subclass_with_its_own_physics_process_samples_too() -> void:
	var body := rigid(ball(0.5), Vector3.ZERO)
	var tracker := BusyTracker.new()
	add_child(tracker)
	await ticks(3)
	same("its own ticks", tracker.ticks, 3)
	near("velocity", previous(body).y, velocity_of(body).y + G * DT, 0.001)
