extends "res://lib/scene_2d.gd"
## A pile of 1,000 awake server bodies above 50,000 idle ones, of which the baseline has a tenth.

const AWAKE := 1000

var _room: Rect2


## The awake bodies are made among the idle ones, so that they do not lie side by side in memory.
func add_pile_among(mode: PhysicsServer2D.BodyMode) -> void:
	warmup_ticks = 150
	add_floor(1200)
	_room = add_walls(1100, 2000)
	add_floor(50000, 5000)
	var crate := box(Vector2(64, 64))
	var count := 5000 if is_baseline else 50000
	for i in count:
		var body := make_body(mode, Transform2D(0, grid(i, 1000, 100.0, 64.0) + Vector2(0, 4968)))
		attach(body, crate)
		enter(body)
		if mode == PhysicsServer2D.BODY_MODE_RIGID:
			PhysicsServer2D.body_set_state(body, PhysicsServer2D.BODY_STATE_SLEEPING, true)
		if i % (count / AWAKE) == 0:
			add_body(mixed[rng.randi() % mixed.size()], tumbled(grid(bodies.size(), 48, PITCH, PITCH) + Vector2(0, -30)))


func check_last(_n: int) -> void:
	check_contained(_room, 2500)
	close_to("awake bodies", PhysicsServer2D.get_process_info(PhysicsServer2D.INFO_ACTIVE_OBJECTS), AWAKE, 0)
