extends "res://lib/check.gd"
## Scenes that come and go, and a clock that stops, races and changes its rate.


func runs_alone() -> bool:
	return true


## A floor, two jointed bodies that rest on it, an area around them and some of Impetus's nodes.
func _level() -> PackedScene:
	var level: Node = make("Node")
	var first := rigid(box(1, 1), xy(0, 0.5), {"name": "First"})
	var second := rigid(ball(0.5), xy(1, 0.5), {"name": "Second"})
	var joint := spawn(make("PinJoint"), null, xy(0.5, 0.5))
	first.add_child(make("ImpactSensor"))
	joint.add_child(make("JointBreaker"))
	var magnet := spawn(make("BodyAttractor"), null, xy(0, -2), {"strength": unit})
	for node: Node in [ground(), first, second, joint, magnet, area(ball(2), xy(0, 0))]:
		remove_child(node)
		level.add_child(node)
	joint.node_a = ^"../First"
	joint.node_b = ^"../Second"
	for node in level.find_children("*", "", true, false):
		node.owner = level
	var scene := PackedScene.new()
	scene.pack(level)
	level.free()
	return scene


func check_a_thousand_scene_changes() -> void:
	var scene := _level()
	var objects := []
	for change in 1000:
		get_tree().change_scene_to_packed(scene)
		await ticks(1 + change % 3)
		if change % 450 == 98:
			objects.append(Performance.get_monitor(Performance.OBJECT_COUNT))
	await seconds(1)
	near_vector("the last level's body", position_of(get_tree().current_scene.get_node("First")), xy(0, 0.5), 0.05)
	same("objects", objects[-1], objects[0])


func check_many_worlds_at_once() -> void:
	var bodies: Array[Node] = []
	for i in 200:
		var port := SubViewport.new()
		port.own_world_3d = true
		add_child(port)
		# In one world, each floor would stop the bodies of all later ones.
		var height := -0.1 * i
		for node: Node in [fixed(box(4, 2), xy(0, height - 1)), rigid(ball(0.5), xy(0, height + 2))]:
			node.reparent(port)
			bodies.append(node)
	await seconds(1.5)
	var worst := 0.0
	for i in range(0, bodies.size(), 2):
		worst = peak(worst, position_of(bodies[i + 1]).distance_to(position_of(bodies[i]) + xy(0, 1.5)))
	at_most("distance from resting on its own floor", worst, 0.02)


func check_pause_holds_everything() -> void:
	var body := rigid(ball(0.5), xy(0, 0))
	await seconds(0.5)
	get_tree().paused = true
	await ticks(2)
	var before_pause := position_of(body)
	var late := fixed(ball(1), xy(10, 0))
	await seconds(1)
	same("position", position_of(body), before_pause)
	same("a query finds a new body", ray(xy(10, 5), xy(10, 0)).get("collider"), late)
	get_tree().paused = false
	await seconds(0.5)
	near("speed after a second of falling", velocity_of(body).y, -G, 2 * G * DT)


func check_time_scales() -> void:
	ground()
	var crate := rigid(box(1, 1), xy(0, 0.5), {"can_sleep": false})
	var drifter := floating(ball(0.5), xy(0, 10), {"velocity": xy(1, 0)})
	for scale: float in [0.0, 1e-9, 0.01, 4.0, 0.0, 1.0]:
		Engine.time_scale = scale
		await ticks(2)
		var start := position_of(drifter).x
		await ticks(30)
		near("travel at %s" % scale, position_of(drifter).x - start, 30 * DT * scale, 1e-3)
		near_vector("crate at %s" % scale, position_of(crate), xy(0, 0.5), 0.05)
	for scale: float in [20.0, 100.0, 1e4, 1.0]:
		Engine.time_scale = scale
		await seconds(1)
	near_vector("crate after huge steps", position_of(crate), xy(0, 0.5), 0.05)


func check_the_tick_rate_changes() -> void:
	ground()
	var stack := range(4).map(func(i: int) -> Node: return rigid(box(1, 1), xy(0, 0.5 + i), {"can_sleep": false}))
	var faller := rigid(ball(0.5), xy(60, 0))
	for rate: int in [240, 30, 120, 20, 480, 60]:
		Engine.physics_ticks_per_second = rate
		await ticks(12)
		var speed := velocity_of(faller).y
		await ticks(rate)
		near("a second's fall at %d Hz" % rate, velocity_of(faller).y - speed, -G, 0.01)
		near_vector("top of the stack at %d Hz" % rate, position_of(stack[-1]), xy(0, 3.5), 0.1)


## The harness fails a check whose process then crashes, hangs or warns of a leak.
func check_quitting_mid_simulation() -> void:
	var scene := _level()
	var levels := range(70).map(scene.instantiate.unbind(1))
	for i in levels.size():
		levels[i].transform = pose(xy(0, 10 * i))
		levels[i].get_node("First").can_sleep = false
		get_tree().root.add_child(levels[i])
	await ticks(5)
	at_least("awake bodies", server.get_process_info(server.INFO_ACTIVE_OBJECTS), 140)


func check_quitting_with_a_callback_on_a_body_that_was_never_freed() -> void:
	var forgotten: RID = server.body_create()
	var calls := []
	var port := get_tree().root
	server.body_set_space(forgotten, port.find_world_2d().space if flat else port.find_world_3d().space)
	server.body_set_force_integration_callback(forgotten, func(_state: Object) -> void: calls.append(true))
	await ticks(5)
	at_least("calls", calls.size(), 4)
	# Godot rightly warns of this leak, after the check has ended.
	port.tree_exiting.connect(func() -> void: print('@@{"event":"expecting","errors":true}'))
