extends "res://lib/check.gd"
## Calls that reach the server from other threads.


func _pile() -> void:
	ground()
	for i in 60:
		rigid(box(1, 1), xy(i % 10 * 1.1 - 30, 0.5 + floori(i / 10.0)), {"can_sleep": false})


func check_shapes_load_while_the_world_steps() -> void:
	_pile()
	var paths: Array[String] = []
	for i in 20:
		paths.append("user://impetus_%d_%d.tres" % [OS.get_process_id(), i])
		ResourceSaver.save(box(1, i + 1), paths[i])
	for path in paths:
		ResourceLoader.load_threaded_request(path)
	for path in paths:
		while ResourceLoader.load_threaded_get_status(path) == ResourceLoader.THREAD_LOAD_IN_PROGRESS:
			await ticks(1)
	# Godot can leak a load's token if the result is taken before the loading thread has let go of it.
	OS.delay_msec(100)
	for i in paths.size():
		fixed(ResourceLoader.load_threaded_get(paths[i]), xy(2 * i, 30))
		DirAccess.remove_absolute(paths[i])
		near("top %d" % i, hit_point(ray(xy(2 * i, 50), xy(2 * i, 30))).y, 30 + (i + 1) / 2.0, 1e-3)


func check_threads_make_and_query_at_once() -> void:
	const TASKS := 4
	const ROUNDS := 400
	_pile()
	var home := space
	var state := space_state()
	var physics := server
	var right: PackedInt32Array = []
	right.resize(TASKS)
	var work := func(task: int) -> void:
		var query := _query("Ray", {"from": to_engine(xy(task * 10, 50)), "to": to_engine(xy(task * 10, 10))})
		for round in ROUNDS:
			var radius := 1 + round % 3
			var shape := ball(radius)
			var body: RID = physics.body_create()
			physics.body_set_mode(body, physics.BODY_MODE_STATIC)
			physics.body_add_shape(body, shape.get_rid(), pose(xy(task * 10, 20)))
			physics.body_set_space(body, home)
			query.exclude = []
			var hit: Dictionary = state.intersect_ray(query)
			query.exclude = [body]
			var excluded: bool = state.intersect_ray(query).is_empty()
			if hit.get("rid") == body and absf(hit_point(hit).y - 20 - radius) < 1e-3 and excluded:
				right[task] += 1
			physics.free_rid(body)
	var group := WorkerThreadPool.add_group_task(work, TASKS, TASKS, true)
	while not WorkerThreadPool.is_group_task_completed(group):
		await ticks(1)
	WorkerThreadPool.wait_for_group_task_completion(group)
	for task in TASKS:
		same("right answers of task %d" % task, right[task], ROUNDS)
