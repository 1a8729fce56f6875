extends "res://lib/scene_3d.gd"
## A pile of 1,000 awake server bodies above 50,000 idle ones, of which the baseline has a tenth.

const AWAKE := 1000

var _room: AABB


## The awake bodies are made among the idle ones, so that they do not lie side by side in memory.
func add_pile_among(mode: PhysicsServer3D.BodyMode) -> void:
	warmup_ticks = 150
	add_floor(20)
	_room = add_walls(7.5, 12)
	add_static(box(Vector3(400, 2, 400)), at(0, -31, 0))
	var crate := box(Vector3.ONE)
	var count := 5000 if is_baseline else 50000
	for i in count:
		var body := make_body(mode, Transform3D(Basis.IDENTITY, grid(i, 100, 3.0, 1.0) + Vector3(0, -29.5, 0)))
		attach(body, crate)
		enter(body)
		if mode == PhysicsServer3D.BODY_MODE_RIGID:
			PhysicsServer3D.body_set_state(body, PhysicsServer3D.BODY_STATE_SLEEPING, true)
		if i % (count / AWAKE) == 0:
			add_body(mixed[rng.randi() % mixed.size()], tumbled(grid(bodies.size(), 12, PITCH, PITCH) + Vector3.UP))


func check_last(_n: int) -> void:
	check_contained(_room, 20)
	close_to("awake bodies", PhysicsServer3D.get_process_info(PhysicsServer3D.INFO_ACTIVE_OBJECTS), AWAKE, 0)
