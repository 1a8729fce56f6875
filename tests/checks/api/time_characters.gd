extends "res://api/time/rig.gd"
## A character replays to the bit from any tick, though Godot keeps part of its state out of reach.

const TICKS := 150

var _walker: Node
var _lift: Node


func before() -> void:
	await ticks(1)
	stop_time()
	ground()


func check_jumping_against_a_wall_under_a_turned_parent() -> void:
	fixed(box(1, 6), xy(3, 3))
	_walker = character(capsule(0.4, 1.8), xy(0, 1))
	var parent := spawn(make("Node"), null, xy(1.3, 0.7), {"angle": 0.37})
	parent.name = "Turned"
	_walker.reparent(parent)
	_compare_replays(2.5)


func check_over_a_hump() -> void:
	fixed(prism([xy(0, 0), xy(5, 0), xy(2, 0.9)], 3), xy(0.6, 0))
	_walker = character(capsule(0.4, 1.8), xy(0, 1))
	_compare_replays(3.0)


func check_riding_and_leaving_a_platform() -> void:
	_lift = animatable(box(3, 0.4), xy(0, 1))
	_walker = character(capsule(0.4, 1.8), xy(-1, 2.2))
	_compare_replays(1.2)


func check_under_a_ceiling_and_off_ledges() -> void:
	for i in 6:
		fixed(box(0.7, 0.1 + 0.08 * (i % 3)), xy(1.1 * i, 0))
	fixed(box(3, 1), xy(2, 2.7))
	_walker = character(box(0.5, 1.8), xy(0, 1.1), {"floor_constant_speed": true})
	_compare_replays(3.0)


func check_floating_along_a_wall() -> void:
	fixed(box(1, 6), xy(2, 3), {"angle": 0.3})
	_walker = character(capsule(0.4, 1.8), xy(0, 1.5), {"motion_mode": 1})
	_compare_replays(2.5)


## It meets a belt twice and then a ramp, which so becomes its platform.
func check_a_still_platform_that_is_lost_leaves_it_no_velocity_2d() -> void:
	fixed(box(6, 1), xy(0, 0.5), {"constant_linear_velocity": to_engine(xy(1, 0))})
	var ramp := fixed(prism([xy(0, 0), xy(2, 0), xy(2, 1)], 3), xy(0.5, 1))
	_walker = character(box(0.8, 1.8), xy(0, 1.92), {"max_slides": 3})
	step()
	_walker.velocity = to_engine(xy(12, -6))
	_walker.move_and_slide()
	var met := [_walker.get_slide_collision_count(), _walker.get_platform_velocity()]
	same("collisions and platform velocity", met, [3, Vector2.ZERO])
	ramp.free()
	var saved := save()
	_play(0, -1.0)
	same("restore", restore(saved), OK)
	near_vector("platform velocity", from_engine(_walker.get_platform_velocity()), Vector3.ZERO, 0.0)


func check_a_note_of_format_1_gives_the_floor_back() -> void:
	_walker = character(capsule(0.4, 1.8), xy(0, 3))
	var bytes := FileAccess.get_file_as_bytes("res://api/time/character_1_%s.bin" % ("2d" if flat else "3d"))
	same("restore", restore(ImpetusSnapshot.from_bytes(bytes)), OK)
	near("height", position_of(_walker).y, 0.9, 0.01)
	same("on the floor, and speed", [_walker.is_on_floor(), from_engine(_walker.velocity).x], [true, 2.0])


## They were saved 1,000 km out, with a walker on a second ground there and a ball thrown beside it.
func check_bytes_of_a_double_precision_godot_open_in_either() -> void:
	var far := xy(1e6, 0)
	fixed(box(100, 2), far + xy(0, -1))
	_walker = character(capsule(0.4, 1.8), far + xy(0, 3))
	var thrown := floating(ball(0.5), far + xy(0, 9))
	var bytes := FileAccess.get_file_as_bytes("res://api/time/double_2_%s.bin" % ("2d" if flat else "3d"))
	same("restore", restore(ImpetusSnapshot.from_bytes(bytes)), OK)
	near("height", position_of(_walker).y, 0.9, 0.01)
	same("on the floor, and speed", [_walker.is_on_floor(), from_engine(_walker.velocity).x], [true, 2.0])
	near_vector("the ball's velocity", velocity_of(thrown), xy(1, 2), 1e-6)
	near_vector("its place", position_of(thrown) - far, xy(0.01, 5), 1e-6 if OS.has_feature("double") else 0.1)


func _compare_replays(speed: float) -> void:
	var snapshots: Array[ImpetusSnapshot] = []
	var original := []
	var stances := []
	for tick in TICKS:
		snapshots.append(save())
		stances.append(_stance())
		original.append(_play(tick, speed))
	var parted: Array[int] = []
	var misread := []
	for from in TICKS - 8:
		# Out of order, so that each restore meets a character in another state.
		var start := from * 37 % (TICKS - 8)
		restore(ImpetusSnapshot.from_bytes(snapshots[start].to_bytes()) if from % 2 else snapshots[start])
		if _stance() != stances[start]:
			misread.append([start, _stance(), stances[start]])
		if range(start, start + 8).map(_play.bind(speed)) != original.slice(start, start + 8):
			parted.append(start)
	same("restores after which the node reads otherwise", misread.slice(0, 1), [])
	same("ticks from which the replay parts", parted, [] as Array[int])
	at_least("distance walked", position_of(_walker).length(), 1.0)


func _stance() -> Array:
	var getters := ["is_on_floor", "is_on_wall", "is_on_ceiling", "get_floor_normal", "get_wall_normal"]
	var stance := (getters + ["get_platform_velocity", "get_last_motion"]).map(_walker.call)
	# Godot rounds a global position on its way through a turned parent.
	var rounding := 0.01 if _walker.get_parent().name == "Turned" else 0.0
	stance.append(from_engine(_walker.get_real_velocity()).snappedf(rounding))
	for index: int in _walker.get_slide_collision_count():
		var hit: Object = _walker.get_slide_collision(index)
		stance.append(["get_collider", "get_normal", "get_position", "get_travel", "get_depth"].map(hit.call))
		stance.append(hit.get_remainder())
	return stance


func _play(tick: int, speed: float) -> Array:
	if _lift:
		_lift.position = to_engine(xy(0.02 * tick, 1 + pingpong(0.01 * tick, 0.5)))
	var jumps: bool = tick % 60 == 25 and _walker.is_on_floor()
	_walker.velocity = to_engine(xy(speed, 3.0 if jumps else from_engine(_walker.velocity).y - G * DT))
	_walker.move_and_slide()
	step()
	return [state_hash(), _walker.transform, _walker.velocity, _walker.is_on_floor(), _walker.is_on_wall()]
