extends "res://shared/range.gd"
## A brick wall, a window and a tower, to shoot at and blow up.

const Bodies := preload("res://shared/bodies_3d.gd")
const Palette := preload("res://shared/palette.gd")
const Stage := preload("res://shared/stage_3d.gd")
const WALL := Vector3(4.4, 3.2, 0.3)
const WALL_AT := Vector3(-3.7, 1.6, 0)
const PANE := Vector3(2.6, 2.8, 0.03)
const PANE_AT := Vector3(0.3, 1.5, 0.5)
const BAR := 0.1
const COLUMN_RADIUS := 0.2
const COLUMN_HEIGHT := 1.2
const SLAB := Vector3(2.0, 0.2, 2.0)
const TOWER_AT := Vector3(4.4, 0, -0.6)
const STOREYS := 4
## Behind the targets, so that their pieces fly toward the camera.
const MUZZLE := Vector3(-1.0, 1.6, -7.0)

var _spark := BoxMesh.new()

@onready var _blast: RadialImpulse3D = $Blast
@onready var _stage: Stage = $Stage


func _ready() -> void:
	super()
	var glow := StandardMaterial3D.new()
	glow.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	glow.albedo_color = SPARK_COLOR
	_spark.material = glow
	_spark.size = Vector3.ONE * 0.06
	Bodies.add_static(self, Bodies.box(Vector3(0.6, 1.2, 0.6)), MUZZLE + Vector3.DOWN, Palette.SLATE)
	_add_wall()
	_add_window()
	_add_tower()


func _unhandled_input(event: InputEvent) -> void:
	var click := event as InputEventMouseButton
	var hit := _stage.pick(click.position) if click and click.pressed else {}
	if hit and click.button_index == MOUSE_BUTTON_LEFT:
		_shoot(hit.position)
	elif hit and click.button_index == MOUSE_BUTTON_RIGHT:
		_blast.global_position = hit.position
		_blast.apply_impulse()
		_throw_sparks(hit.position, hit.normal, BLAST_SPARKS)


func self_play() -> void:
	var on_screen := _stage.camera.unproject_position
	var targets := [WALL_AT + Vector3(0.5, 0.2, 0), PANE_AT + Vector3(0, 0.2, 0), TOWER_AT + Vector3(0.2, 0, 1.1)]
	await self_play_with.callv(targets.map(on_screen))


func _add_wall() -> void:
	var body := Bodies.add_static(self, Bodies.box(WALL), WALL_AT, Color.WHITE)
	var paint := StandardMaterial3D.new()
	paint.albedo_texture = bricks()
	# A box has its six faces on one texture, three across and two down.
	paint.uv1_scale = Vector3(3.0 * WALL.x, 4.0 * WALL.y, 1.0)
	_look_of(body).material_override = paint
	var fracture := ImpetusFracture3D.new()
	fracture.static_mass = 600.0
	fracture.inner_material = _plain(BRICK_COLOR.lightened(0.25))
	wall = make_breakable(body, fracture, WALL_STRENGTH, 160)


func _add_window() -> void:
	for side: float in [-0.5, 0.5]:
		var upright := Bodies.box(Vector3(BAR, PANE.y + 2.0 * BAR, BAR))
		Bodies.add_static(self, upright, PANE_AT + Vector3.RIGHT * side * (PANE.x + BAR), Palette.WHITE)
		var rail := Bodies.box(Vector3(PANE.x, BAR, BAR))
		Bodies.add_static(self, rail, PANE_AT + Vector3.UP * side * (PANE.y + BAR), Palette.WHITE)
	var body := Bodies.add_static(self, Bodies.box(PANE), PANE_AT, Color.WHITE)
	var paint := _plain(GLASS_COLOR)
	paint.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	paint.roughness = 0.1
	_look_of(body).material_override = paint
	var fracture := ImpetusFracture3D.new()
	fracture.static_mass = 60.0
	fracture.inner_material = _plain(Palette.WHITE)
	glass = make_breakable(body, fracture, GLASS_STRENGTH, 90)


func _add_tower() -> void:
	for storey: int in STOREYS:
		var foot := TOWER_AT + Vector3.UP * storey * (COLUMN_HEIGHT + SLAB.y)
		for corner: int in 4:
			var middle := Vector3(0.7, COLUMN_HEIGHT / 2.0, 0.7).rotated(Vector3.UP, corner * PI / 2.0)
			_add_stone(Bodies.cylinder(COLUMN_RADIUS, COLUMN_HEIGHT), foot + middle, Palette.TEAL, 8)
		roof = _add_stone(Bodies.box(SLAB), foot + Vector3.UP * (COLUMN_HEIGHT + SLAB.y / 2.0), Palette.AMBER, 16)


func _add_stone(shape: Shape3D, at: Vector3, color: Color, piece_count: int) -> RigidBody3D:
	var body := Bodies.add_rigid(self, shape, at, color)
	body.mass = 4.0 * piece_count
	var fracture := ImpetusFracture3D.new()
	fracture.inner_material = _plain(color.lightened(0.5))
	make_breakable(body, fracture, STONE_STRENGTH, piece_count)
	return body


func _look_of(body: Node) -> MeshInstance3D:
	return body.get_child(0).get_child(0)


func _plain(color: Color) -> StandardMaterial3D:
	var paint := StandardMaterial3D.new()
	paint.albedo_color = color
	return paint


func _shoot(target: Vector3) -> void:
	var shot := Bodies.add_rigid(self, Bodies.ball(0.3), MUZZLE, Palette.WHITE)
	var time := maxf(MUZZLE.distance_to(target), 0.1) / begin_shot()
	shot.mass = SHOT_MASS
	shot.linear_velocity = (target - MUZZLE) / time + Vector3.UP * (GRAVITY / 2.0) * time
	shot.create_tween().tween_callback(shot.queue_free).set_delay(SHOT_SECONDS)
	var sensor := ImpactSensor3D.new()
	sensor.min_speed = 5.0
	sensor.impacted.connect(_on_impacted)
	shot.add_child(sensor)


func _on_impacted(impact: ImpetusImpact3D) -> void:
	_throw_sparks(impact.position, impact.normal, rate(impact.value))


func _throw_sparks(at: Vector3, toward: Vector3, count: int) -> void:
	var sparks := CPUParticles3D.new()
	sparks.mesh = _spark
	sparks.amount = count
	sparks.position = at
	sparks.direction = toward
	sparks.spread = 80.0
	sparks.initial_velocity_max = 2.0 + 0.1 * count
	sparks.lifetime = 0.6
	sparks.explosiveness = 1.0
	sparks.one_shot = true
	sparks.finished.connect(sparks.queue_free)
	add_child(sparks)
