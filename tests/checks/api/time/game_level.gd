extends "res://lib/rig.gd"
## The part of the random shooter that is there from the start.

const Pixels := preload("res://api/pixel/level.gd")
const TILE := 16

var players: Array[Node] = []
var zone: Node
var water: Node
## The sensor of a body that bullets go through.
var pane: Node
var fractures: Array[Node] = []
## Only in 2D.
var pixel_trigger: Node

var _lift: Node
var _gate: Node
var _motor: Node
## Of the second player.
var _mover: Node
var _car: Node
var _belt: Node
var _winch: Node
var _pool: Array[Node] = []
var _tiles: TileMapLayer
var _pixel_actor: Node
var _pixel_lift: Node


func build() -> void:
	fixed(box(14, 1), xy(0, -0.5), {"collision_layer": 3})
	for side: int in [-1, 1]:
		fixed(box(1, 8, 14), xy(6.5 * side, 3))
		players.append(character(capsule(0.25, 1.0), xy(3 * side, 1.2)))
	_mover = _add_to(players[1], "ImpetusMover", {"step_height": 0.3 * unit})
	fixed(box(1, 0.4), xy(2.5, 0))
	fixed(prism([xy(0, 0), xy(2, 0), xy(2, 0.8)], 3), xy(4, 0))
	_belt = _add_to(fixed(box(2, 0.2), xy(2, 1.7)), "ImpetusSurface", {"material": ImpetusMaterial.new()})
	water = _add_to(area(box(2, 1), xy(-5, 0.5)), "ImpetusFluidVolume")
	pane = _add_to(fixed(box(0.05, 0.6), xy(0, 1.3)), "ImpactSensor", {"break_impulse": unit})
	for body: Node in [fixed(box(0.3, 0.8), xy(-0.7, 1.2)), rigid(box(0.6, 0.6), xy(1.6, 0.6))]:
		var options := {"strength": 1.5 * unit, "piece_count": 6, "debris_lifetime": 0.8, "anchor_mask": 2}
		fractures.append(_add_to(body, "ImpetusFracture", options))
	_lift = animatable(box(1.5, 0.2), xy(-4, 0.2))
	_gate = fixed(box(0.2, 1), xy(1, 0.5))
	zone = area(box(2, 2), xy(0, 1))
	var wheel := rigid(box(1, 0.1), xy(-1.5, 0.7))
	_motor = join("PinJoint" if flat else "HingeJoint", post(xy(-1.5, 0.7)), wheel, xy(-1.5, 0.7))
	_motor.set("motor_enabled" if flat else "motor/enable", true)
	var cog := rigid(ball(0.2), xy(-1.5, 2.5))
	var axle := join("ImpetusWheelJoint", post(xy(-1.5, 2.5)), cog, xy(-1.5, 2.5))
	spawn(make("ImpetusGearJoint"), null, Vector3.ZERO, {"joint_a": _motor.get_path(), "joint_b": axle.get_path()})
	_winch = join("ImpetusDistanceJoint", post(xy(-3, 4)), rigid(box(0.3, 0.3), xy(-2.5, 2.5)), xy(-3, 4))
	for i in 3:
		_pool.append(rigid(ball(0.2), xy(i, 4), {"process_mode": PROCESS_MODE_DISABLED, "visible": false}))
	if flat:
		_build_tiles()
	else:
		_build_car()


func advance(tick: int, inputs: Array) -> void:
	_lift.position = to_engine(xy(-4 + pingpong(0.02 * tick, 1.5), 0.2 + pingpong(0.01 * tick, 0.6)))
	for side in 2:
		var player := players[side]
		var keys: int = inputs[side]
		var fall := 5.0 if keys & 4 and player.is_on_floor() else from_engine(player.velocity).y - G * DT
		player.velocity = to_engine(xy(3 * ((keys >> 1 & 1) - (keys & 1)), fall))
		if side:
			_mover.move()
		else:
			player.move_and_slide()
		if absf(position_of(player).y) > 6:
			teleport(player, xy(0, 3))
	if flat:
		_pixel_lift.move(Vector2(0.7 if tick % 80 < 40 else -0.7, 0))
		_pixel_actor.move_x(1.3 * ((inputs[0] >> 1 & 1) - (inputs[0] & 1)))
		_pixel_actor.move_y(-2.4 if inputs[1] & 4 and _pixel_actor.position.y > -60 else 1.7)
	else:
		_car.throttle = (inputs[0] >> 1 & 1) - (inputs[0] & 1)
		_car.steering = 0.5 * (inputs[1] & 1)


## What scripts can read, and no hash covers.
func describe() -> Array:
	var seen := [zone.get_overlapping_bodies().size(), zone.get_overlapping_areas().size()]
	for player in players:
		seen.append([player.transform, player.velocity, player.get_slide_collision_count()])
		seen.append([player.is_on_floor(), player.is_on_wall(), player.is_on_ceiling(), player.get_platform_velocity()])
	seen.append(_mover.get_step_offset())
	for ball_node in _pool:
		seen.append([ball_node.can_process(), ball_node.visible])
	if flat:
		seen.append(_tiles.get_used_cells().size())
	else:
		seen.append([_car.gear, _car.get_rpm()])
	return seen


func change(random: RandomNumberGenerator, without: PackedStringArray) -> void:
	var event: String = ["pool", "gate", "motor", "zone", "belt", "water", "winch", "tile", "tile"][random.randi() % 9]
	match "" if event in without else event:
		"pool":
			var pooled := _pool[random.randi() % _pool.size()]
			pooled.visible = not pooled.visible
			pooled.process_mode = PROCESS_MODE_INHERIT if pooled.visible else PROCESS_MODE_DISABLED
			if pooled.visible:
				teleport(pooled, xy(random.randf_range(-3, 3), 3))
		"gate":
			_gate.transform = pose(xy(1, 0.5), random.randi() % 2)
			_gate.force_update_transform()
		"motor":
			_motor.set("motor_target_velocity" if flat else "motor/target_velocity", random.randf_range(-3, 3))
		"zone":
			zone.collision_mask ^= 1
		"belt":
			_belt.velocity = to_engine(xy(random.randf_range(-2, 2), 0))
			_belt.material.rolling_resistance = random.randf()
		"water":
			water.flow_velocity = to_engine(xy(random.randf(), 0))
		"winch":
			_winch.reel_speed = random.randf_range(-1, 1) * unit
		"tile" when flat:
			var cell := Vector2i(random.randi_range(-24, 23), random.randi_range(-2, -1))
			if _tiles.get_cell_source_id(cell) < 0:
				_tiles.set_cell(cell, 0, Pixels.LEDGE if cell.x % 5 == 0 else Pixels.FULL)
			else:
				_tiles.erase_cell(cell)


func _add_to(parent: Node, kind: String, options := {}) -> Node:
	var node: Node = make(kind)
	for key: String in options:
		node.set(key, options[key])
	parent.add_child(node)
	return node


func _build_car() -> void:
	var chassis := rigid(box(1.2, 0.3, 2), Vector3(0, 0.7, -4), {"mass": 400.0})
	for corner in 4:
		var at := Vector3(0.7 * signf(corner % 2 - 0.5), -0.3, 0.8 * signf(corner - 1.5))
		_add_to(chassis, "ImpetusTire", {"position": at, "max_steering": 0.5 if at.z > 0 else 0.0})
	_car = _add_to(chassis, "ImpetusVehicle")
	for side: int in [-1, 1]:
		fixed(box(14, 8, 1), Vector3(0, 3, 6.5 * side))


func _build_tiles() -> void:
	var maker := Pixels.new()
	_tiles = maker.tile_map()
	maker.remove_child(_tiles)
	maker.free()
	_tiles.collision_enabled = true
	for x in range(-24, 24):
		_tiles.set_cell(Vector2i(x, -1), 0, Pixels.FULL)
	add_child(_tiles)
	_pixel_lift = _pixel_box("PixelSolid", Rect2i(-400, 0, 800, 8), Vector2.ZERO)
	_pixel_actor = _pixel_box("PixelActor", Rect2i(0, 0, 8, 8), Vector2(0, -50))
	pixel_trigger = _pixel_box("PixelHitbox", Rect2i(-20, -30, 40, 10), Vector2.ZERO)


func _pixel_box(kind: String, rect: Rect2i, at: Vector2) -> Node:
	var node: Node = make(kind)
	node.rect = rect
	node.position = at
	add_child(node)
	return node
