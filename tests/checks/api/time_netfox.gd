extends "res://api/time/rig.gd"
## The driver for netfox, against a stand-in for its clock.

const Clock := preload("res://api/time/netfox_clock.gd")

var _clocks: Array[Node] = []


func after() -> void:
	for clock in _clocks:
		clock.free()


func _add_driver() -> Node:
	var driver: Node = load("res://addons/impetus/netfox/driver_%dd.gd" % (2 if flat else 3)).new()
	add_child(driver)
	return driver


func _start_clock() -> void:
	await ticks(1)
	for singleton: String in ["NetworkTime", "NetworkRollback"]:
		_clocks.append(Clock.new())
		_clocks[-1].name = singleton
		get_tree().root.add_child(_clocks[-1])


func check_without_netfox_it_does_nothing() -> void:
	var stone := rigid(ball(0.5), xy(0, 0))
	same("history", _add_driver().history, null)
	await ticks(10)
	at_most("height", position_of(stone).y, -0.05)


func check_the_world_keeps_the_clock_s_pace() -> void:
	await _start_clock()
	var driver := _add_driver()
	var stone := floating(ball(0.5), xy(0, 0), {"velocity": xy(1, 0)})
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var passed := 0
	var late: Node
	for frame in 90:
		var count := random.randi_range(1, 3)
		# A client's clock starts late, and jumps after a pause.
		_clocks[0].tick += 500 if frame % 40 == 0 else 0
		_clocks[1].enabled = frame < 80
		_clocks[0].run(_clocks[1], count, random.randi_range(1, 16))
		passed += count
		if frame == 50:
			late = floating(ball(0.5), xy(0, 5), {"velocity": xy(1, 0)})
			late.set_meta("born", passed)
		await ticks(1)
	near("distance", position_of(stone).x, passed / 30.0, 1e-3)
	near("distance of one that was spawned once", position_of(late).x, (passed - late.get_meta("born")) / 30.0, 1e-3)
	same("the present", driver.to_history_tick(_clocks[0].tick), float(driver.history.tick))
	driver.free()
