extends Node2D
## The game itself. What a tick does follows from the two inputs alone, so it is the same in both processes.

## The bits of an input. Above them it says how many ticks behind the player's view of the other was.
enum Keys { LEFT = 1, RIGHT = 2, HOP = 4, FIRE = 8, BEAM = 16 }

const Bodies := preload("res://shared/bodies_2d.gd")
const Palette := preload("res://shared/palette.gd")
const LAG_SHIFT := 5
const DELTA := 1.0 / 60.0
const FLOOR := 640.0
const MIDDLE := 640.0
const CRATE_SIZE := 36.0
const ROWS := 6
const RADIUS := 30.0
const PUSH := 6000.0
const HOP := 3200.0
const MUZZLE_VELOCITY := Vector2(900, -250)
const COLORS: Array[Color] = [Palette.TEAL, Palette.PURPLE]
## In ticks, as are the next four.
const RELOAD := 15
const BEAM_RELOAD := 45
const BEAM_GLOW := 20
const BULLET_LIFE := 90
const RESPAWN := 60

var history := ImpetusHistory2D.new()
## The history winds back the nodes, and the game its own variables. They are all in here.
var state := State.new()


class State:
	var deaths := PackedInt32Array([0, 0])
	## For each side, the ticks in which it may next spawn, fire and use its beam.
	var spawn_at := PackedInt32Array([0, 0])
	var fire_at := PackedInt32Array([0, 0])
	var beam_at := PackedInt32Array([0, 0])
	## The two ends of each side's last beam.
	var beams := PackedVector2Array([Vector2.ZERO, Vector2.ZERO, Vector2.ZERO, Vector2.ZERO])
	var bullet_hits := 0
	var beam_hits := 0

	func copy() -> State:
		var twin := State.new()
		for field: StringName in [&"deaths", &"spawn_at", &"fire_at", &"beam_at", &"beams"]:
			twin.set(field, get(field).duplicate())
		twin.bullet_hits = bullet_hits
		twin.beam_hits = beam_hits
		return twin


func _ready() -> void:
	add_child(history)
	for row: int in ROWS:
		for column: int in ROWS - row:
			_add_crate(Vector2(340.0, FLOOR) + Vector2((column + row / 2.0) * 1.05, -row - 0.5) * CRATE_SIZE, row)
	var pivot := Vector2(850.0, FLOOR - 40.0)
	var post := Bodies.add_static(self, Bodies.box(Vector2(16, 40)), pivot + Vector2(0, 20), Palette.SLATE)
	var plank := Bodies.add_rigid(self, Bodies.box(Vector2(300, 12)), pivot, Palette.BLUE)
	Bodies.join(self, PinJoint2D.new(), post, plank, pivot)


func _process(_delta: float) -> void:
	queue_redraw()


func _draw() -> void:
	for side: int in 2:
		if player(side):
			_draw_gun(side)
		var glow := 1.0 - float(history.tick - state.beam_at[side] + BEAM_RELOAD) / BEAM_GLOW
		if glow > 0.0:
			draw_line(state.beams[2 * side], state.beams[2 * side + 1], Color(COLORS[side], glow), 4.0, true)
			draw_circle(state.beams[2 * side + 1], 8.0, Color(Palette.WHITE, glow))


## Null while it is dead. A despawned node has left its groups.
func player(side: int) -> RigidBody2D:
	return get_tree().get_first_node_in_group("side_%d" % side)


## One tick. The host's input comes first, since the order in which bodies wake and enter is part of the state.
func play(inputs: Array[int]) -> void:
	history.save()
	for side: int in 2:
		if player(side):
			_control(side, inputs[side])
		elif history.tick >= state.spawn_at[side]:
			_add_player(side)
	for bullet: Node in get_tree().get_nodes_in_group(&"bullets"):
		if history.tick >= bullet.get_meta(&"expires"):
			history.despawn(bullet)
	if history.tick % RESPAWN == 0 and get_tree().get_node_count_in_group(&"crates") < 3 * ROWS:
		_add_crate(Vector2(300.0 + history.tick * 37 % 700, 100.0), history.tick % ROWS)
	history.step(DELTA)


## A player always aims toward the other.
func _facing(side: int) -> float:
	var rival := player(1 - side)
	return 1.0 if (rival.position.x if rival else MIDDLE) > player(side).position.x else -1.0


func _draw_gun(side: int) -> void:
	var at := player(side).position
	draw_line(at, at + Vector2(_facing(side) * (RADIUS + 16.0), 0), Palette.WHITE, 12.0)
	var above := at + Vector2(-50, -RADIUS - 12)
	var title := "Player %d" % (side + 1)
	draw_string(ThemeDB.fallback_font, above, title, HORIZONTAL_ALIGNMENT_CENTER, 100, 18, COLORS[side])


func _add_crate(at: Vector2, shade: int) -> void:
	var color := Palette.AMBER.lerp(Palette.RED, float(shade) / ROWS)
	Bodies.add_rigid(self, Bodies.box(Vector2.ONE * CRATE_SIZE), at, color).add_to_group(&"crates")


func _add_player(side: int) -> void:
	var ball := Bodies.add_rigid(self, Bodies.ball(RADIUS), Vector2(100.0 + 1080.0 * side, FLOOR - 90.0), COLORS[side])
	ball.mass = 5.0
	ball.add_to_group("side_%d" % side)


func _control(side: int, input: int) -> void:
	var ball := player(side)
	ball.apply_central_force(Vector2.RIGHT * PUSH * (signi(input & Keys.RIGHT) - signi(input & Keys.LEFT)))
	if input & Keys.HOP and ball.linear_velocity.y > -100.0 and ball.test_move(ball.global_transform, Vector2(0, 2)):
		ball.apply_central_impulse(Vector2.UP * HOP)
	var facing := _facing(side)
	var muzzle := ball.position + Vector2(facing * (RADIUS + 10.0), 0)
	if input & Keys.FIRE and history.tick >= state.fire_at[side]:
		_fire(side, muzzle, facing)
	if input & Keys.BEAM and history.tick >= state.beam_at[side]:
		_beam(side, muzzle, facing, input >> LAG_SHIFT)


func _fire(side: int, muzzle: Vector2, facing: float) -> void:
	state.fire_at[side] = history.tick + RELOAD
	var bullet := Bodies.add_rigid(self, Bodies.ball(6.0), muzzle, COLORS[side].lightened(0.5))
	bullet.linear_velocity = MUZZLE_VELOCITY * Vector2(facing, 1)
	bullet.contact_monitor = true
	bullet.max_contacts_reported = 2
	bullet.body_entered.connect(_on_bullet_hit.bind(bullet, side))
	bullet.add_to_group(&"bullets")
	bullet.set_meta(&"expires", history.tick + BULLET_LIFE)


func _on_bullet_hit(target: Node, bullet: Node, side: int) -> void:
	if not history.is_rewinding() and not history.is_vanished(bullet) and _kill(target, side):
		state.bullet_hits += 1
		history.despawn(bullet)


## A beam hits what was in its way [param lag] ticks ago, which is the last that its shooter knew for sure.
func _beam(side: int, muzzle: Vector2, facing: float, lag: int) -> void:
	var end := muzzle + Vector2(facing * 2.0 * MIDDLE, 0)
	var query := PhysicsRayQueryParameters2D.create(muzzle, end, 1, [player(side).get_rid()])
	var hit := history.intersect_ray_at(maxi(history.tick - lag, 0), query)
	state.beam_at[side] = history.tick + BEAM_RELOAD
	state.beams[2 * side] = muzzle
	state.beams[2 * side + 1] = hit.get("position", end)
	if hit and _kill(hit.collider, side):
		state.beam_hits += 1


## Returns whether [param side] could kill the target.
func _kill(target: Node, side: int) -> bool:
	if target == player(1 - side):
		state.deaths[1 - side] += 1
		state.spawn_at[1 - side] = history.tick + RESPAWN
	elif not target.is_in_group(&"crates"):
		return false
	history.despawn(target)
	return true
