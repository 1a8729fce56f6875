extends "res://lib/check.gd"
## Constant spawning, with memory and the time of a tick read along the way. SOAK_MINUTES sets the length.

const LIFETIME := 90
const SPAWN_PERIOD := 6
const PARTS := 6


func runs_alone() -> bool:
	return true


## Godot's own count leaves out what Impetus allocates. Zero without procfs.
func _resident_kib() -> int:
	var status := FileAccess.open("/proc/self/status", FileAccess.READ)
	while status and not status.eof_reached():
		var line := status.get_line()
		if line.begins_with("VmRSS"):
			return line.to_int()
	return 0


## A body with a new shape, and in turn something that goes with it.
func _spawn(number: int, previous: Node) -> Node:
	var size := 0.3 + number % 7 * 0.03
	var shapes := [ball.bind(size), box.bind(size, 2 * size), capsule.bind(size, 1)]
	var body := rigid(shapes[number % 3].call(), xy(number % 5 * 0.4, 2 + number % 2), {"velocity": xy(0, -4)})
	match number % 4:
		0:
			body.add_child(make("ImpactSensor"))
			body.contact_monitor = true
			body.max_contacts_reported = 4
		1:
			join("PinJoint", body, previous, position_of(body)).reparent(body)
		2:
			area(ball(1), position_of(body)).reparent(body)
		3:
			body.add_child(make("BodyAttractor"))
	return body


func check_memory_stays_flat() -> void:
	var minutes := OS.get_environment("SOAK_MINUTES").to_float() if OS.has_environment("SOAK_MINUTES") else 1.5
	var spawns := roundi(minutes * 60 / DT / SPAWN_PERIOD / PARTS)
	ground()
	area(box(6, 1), xy(0, 0.5))
	var bodies: Array[Node] = []
	var memory: Array[int] = []
	var objects: Array[float] = []
	var lowest := INF
	for part in PARTS:
		var times: PackedInt32Array = []
		for number in spawns:
			var began := Time.get_ticks_usec()
			bodies.append(_spawn(number, bodies.back() if bodies else null))
			if bodies.size() * SPAWN_PERIOD > LIFETIME:
				lowest = minf(lowest, position_of(bodies[0]).y)
				bodies.pop_front().queue_free()
			await ticks(SPAWN_PERIOD)
			times.append(Time.get_ticks_usec() - began)
		times.sort()
		memory.append(_resident_kib())
		objects.append(Performance.get_monitor(Performance.OBJECT_COUNT))
		# Printed rather than checked, since the machine may be busy.
		print("part %d: %d KiB, median tick %.1f us" % [part, memory[-1], times[spawns >> 1] / float(SPAWN_PERIOD)])
	at_least("the lowest body", lowest, 0.1)
	at_most("growth in KiB after the first part", memory[-1] - memory[0], 512)
	same("objects", objects[-1], objects[0])
