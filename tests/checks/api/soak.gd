extends "res://lib/check.gd"
## Constant spawning must leave memory and the work of a tick flat. SOAK_MINUTES sets the length.

const LIFETIME := 90
const SPAWN_PERIOD := 6
## Side by side, and enough for the step to use threads.
const HEAPS := 9
const HEAP_SPACING := 7.0
const PARTS := 6
const DEFAULT_MINUTES := 1.5
## The counts that decide how long a step takes. Unlike times, they are the same on a busy machine.
const WORK: Array[String] = ["bodies", "awake_bodies", "pairs", "manifolds", "islands"]
## The heap tumbles differently in each part, so its counts wander by up to this share.
const WORK_SPREAD := 0.15

var _bodies: Array[Node] = []
var _lowest := INF


func runs_alone() -> bool:
	return true


## Asks the system, since Godot's own count leaves out what Impetus allocates.
func _resident_kib() -> int:
	var status := FileAccess.open("/proc/self/status", FileAccess.READ)
	while status and not status.eof_reached():
		var line := status.get_line()
		if line.begins_with("VmRSS"):
			return line.to_int()
	var output: Array[String] = []
	var pid := OS.get_process_id()
	if OS.has_feature("windows"):
		OS.execute("powershell", ["-NoProfile", "-Command", "(Get-Process -Id %d).WorkingSet64 -shr 10" % pid], output)
	else:
		OS.execute("ps", ["-o", "rss=", "-p", str(pid)], output)
	return "".join(output).to_int()


## A measure that is blind would show no growth either.
func _check_that_growth_shows() -> void:
	const KIB := 64 * 1024
	var before_filling := _resident_kib()
	var ballast := PackedByteArray()
	ballast.resize(KIB * 1024)
	ballast.fill(1)
	within("KiB seen of a known allocation", _resident_kib() - before_filling, KIB, 0.25)


func _foot_of(heap: int) -> Vector3:
	return xy((heap - HEAPS / 2.0) * HEAP_SPACING, 0)


## A body with a new shape, and in turn something that goes with it.
func _spawn(number: int, foot: Vector3, previous: Node) -> Node:
	var size := 0.3 + number % 7 * 0.03
	var shapes := [ball.bind(size), box.bind(size, 2 * size), capsule.bind(size, 1)]
	var at := foot + xy(number % 5 * 0.4, 2 + number % 2)
	var body := rigid(shapes[number % 3].call(), at, {"velocity": xy(0, -4)})
	match number % 4:
		0:
			body.add_child(make("ImpactSensor"))
			body.contact_monitor = true
			body.max_contacts_reported = 4
		1 when previous != null:
			join("PinJoint", body, previous, position_of(body)).reparent(body)
		2:
			area(ball(1), position_of(body)).reparent(body)
		3:
			body.add_child(make("BodyAttractor"))
	return body


## Returns the means of [constant WORK], `step_usec` and `tick_usec`, with `kib` and `objects` as they are at the end.
func _run_part(spawns: int) -> Dictionary[String, float]:
	var impetus: Variant = Impetus2D if flat else Impetus3D
	var part: Dictionary[String, float] = {}
	var began := Time.get_ticks_usec()
	for number in spawns:
		for heap in HEAPS:
			var previous: Node = _bodies[-HEAPS] if _bodies.size() >= HEAPS else null
			_bodies.append(_spawn(number + heap, _foot_of(heap), previous))
		while _bodies.size() * SPAWN_PERIOD > LIFETIME * HEAPS:
			_lowest = minf(_lowest, position_of(_bodies[0]).y)
			_bodies.pop_front().queue_free()
		await ticks(SPAWN_PERIOD)
		var stats: Dictionary = impetus.space_get_stats(space)
		for key: String in WORK + ["step_usec"]:
			part[key] = part.get(key, 0.0) + stats[key] / float(spawns)
	part.tick_usec = (Time.get_ticks_usec() - began) / float(spawns * SPAWN_PERIOD)
	part.kib = _resident_kib()
	part.objects = Performance.get_monitor(Performance.OBJECT_COUNT)
	return part


func check_memory_and_work_stay_flat() -> void:
	var asked := OS.get_environment("SOAK_MINUTES")
	var spawns := roundi((asked.to_float() if asked else DEFAULT_MINUTES) * 60 / DT / SPAWN_PERIOD / PARTS)
	ground()
	for heap in HEAPS:
		area(box(6, 1), _foot_of(heap) + xy(0, 0.5))
	var parts: Array[Dictionary] = []
	for index in PARTS:
		parts.append(await _run_part(spawns))
		print("part %d: %d KiB, mean tick %.1f us" % [index, parts[-1].kib, parts[-1].tick_usec])
	at_least("the lowest body", _lowest, 0.1)
	# Each thread's lists grow to the largest heap that it has met, so this bound is by the heap.
	at_most("growth in KiB after the first part", parts[-1].kib - parts[0].kib, 128 * HEAPS)
	# The first part starts with no bodies, so it is no measure for the rest.
	var early := parts[1]
	var late := parts[-1]
	same("objects", late.objects, early.objects)
	at_least("awake bodies", late.awake_bodies, 0.9 * HEAPS * LIFETIME / SPAWN_PERIOD)
	for key in WORK:
		near("late over early " + key, late[key] / early[key], 1, WORK_SPREAD)
	_check_that_growth_shows()
	for timer: String in ["tick", "step"]:
		print("mean %s: early %.1f us, late %.1f us" % [timer, early[timer + "_usec"], late[timer + "_usec"]])
