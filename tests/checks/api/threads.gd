extends "res://lib/check.gd"
## Queries from thread groups, and steps on a machine that has no core to spare.


class Looker:
	extends Node

	var look: Callable
	var right := 0
	var wrong := 0

	func _physics_process(_delta: float) -> void:
		for i in 20:
			if look.call():
				right += 1
			else:
				wrong += 1


## Large enough to be stepped by several threads.
func _heap() -> Array[Node]:
	var bodies: Array[Node] = [ground()]
	var shape := box(1, 1)
	for i in 200:
		var row := floori(i / 20.0)
		bodies.append(rigid(shape, xy(i % 20 * 1.2 - 45 + row * 0.3, 1 + row * 1.2), {"angle": i * 0.1}))
	return bodies


func check_thread_groups_query_and_edit_at_once() -> void:
	_heap()
	var state := space_state()
	var physics := server
	var lookers: Array[Looker] = []
	for i in 6:
		var target: RID = fixed(ball(1), xy(10 * i, 20)).get_rid()
		var beam := _query("Ray", {"from": to_engine(xy(10 * i, 50)), "to": to_engine(xy(10 * i, 10))})
		var sweep := shape_query(ball(0.5), xy(10 * i, 40), {"motion": to_engine(xy(0, -30))})
		var rng := RandomNumberGenerator.new()
		var looker := Looker.new()
		looker.process_thread_group = Node.PROCESS_THREAD_GROUP_SUB_THREAD
		looker.look = func() -> bool:
			var height := rng.randf_range(15, 25)
			physics.body_set_state(target, physics.BODY_STATE_TRANSFORM, pose(xy(10 * i, height)))
			var hit: Dictionary = state.intersect_ray(beam)
			var stop: float = 40 - 30 * state.cast_motion(sweep)[0]
			return hit.get("rid") == target and absf(hit_point(hit).y - height - 1) + absf(stop - height - 1.5) < 0.01
		lookers.append(looker)
		add_child(looker)
	await ticks(40)
	for looker in lookers:
		at_least("right answers", looker.right, 38 * 20)
		same("wrong answers", looker.wrong, 0)


func check_busy_cores_change_nothing() -> void:
	var outcomes := []
	for rivals: int in [0, 2 * OS.get_processor_count()]:
		var stop := Semaphore.new()
		var spin := func() -> void:
			while not stop.try_wait():
				pass
		var threads := range(rivals).map(Thread.new.unbind(1))
		for thread: Thread in threads:
			thread.start(spin)
		# A world of its own each time, since the ids of an old one would change the order of solving.
		var port := SubViewport.new()
		port.own_world_3d = true
		get_parent().add_child(port)
		reparent(port)
		var bodies := _heap()
		await ticks(40)
		outcomes.append(bodies.map(position_of))
		for thread: Thread in threads:
			stop.post()
		for thread: Thread in threads:
			thread.wait_to_finish()
		for body in bodies:
			body.free()
	at_most("the top body has fallen to", outcomes[0][-1].y, 11)
	same("the same positions", outcomes[0] == outcomes[1], true)
