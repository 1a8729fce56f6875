extends "res://lib/scene_2d.gd"
## Fills a MultiMesh from ten thousand drifting server bodies.

const BASELINE := "body_get_state in a GDScript loop"

var _multimesh := MultiMesh.new()


func build() -> void:
	warmup_ticks = 10
	timed_ticks = 60
	var count := scaled(10000)
	_multimesh.transform_format = MultiMesh.TRANSFORM_2D
	_multimesh.instance_count = count
	for i in count:
		add_body(mixed[0], tumbled(grid(i, 100, PITCH * 2, PITCH * 2)))


func tick(_n: int) -> void:
	time_only(_fill_one_by_one if is_baseline else _fill_in_one_call)


## A headless MultiMesh does not keep what it is given, so this reads the bodies again.
func check_last(_n: int) -> void:
	var buffer := Impetus2D.bodies_get_transforms(bodies)
	var wrong := 0
	for i in bodies.size():
		wrong += int(Vector2(buffer[8 * i + 3], buffer[8 * i + 7]) != pose(bodies[i]).origin)
	at_most("origins that differ from body_get_state", wrong, 0)
	at_least("distance fallen", absf(pose(bodies[0]).origin.y), PITCH)


func _fill_in_one_call() -> void:
	_multimesh.buffer = Impetus2D.bodies_get_transforms(bodies)


func _fill_one_by_one() -> void:
	for i in bodies.size():
		var where: Transform2D = PhysicsServer2D.body_get_state(bodies[i], PhysicsServer2D.BODY_STATE_TRANSFORM)
		_multimesh.set_instance_transform_2d(i, where)
