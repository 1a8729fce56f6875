extends "res://shared/range.gd"
## A window, a brick wall and a tower, to shoot at and blow up.

const Bodies := preload("res://shared/bodies_2d.gd")
const Palette := preload("res://shared/palette.gd")
const METRE := 100.0
const FLOOR := 640.0
const MUZZLE := Vector2(90, 450)
const PANE := Rect2(330, 190, 16, 200)
const WALL := Rect2(560, 190, 64, 450)
const POST := Vector2(30, 90)
const BEAM := Vector2(170, 24)
const TOWER_X := 1020.0
const STOREYS := 4

@onready var _blast: RadialImpulse2D = $Blast


func _ready() -> void:
	super()
	for scenery: Rect2 in [Rect2(290, 160, 380, 30), Rect2(318, 390, 40, 14), Rect2(60, 480, 60, 160)]:
		Bodies.add_static(self, Bodies.box(scenery.size), scenery.get_center(), Palette.SLATE)
	var pane := _add_block(StaticBody2D.new(), PANE, GLASS_COLOR)
	glass = make_breakable(pane, ImpetusFracture2D.new(), GLASS_STRENGTH * METRE, 36)
	var masonry := _add_block(StaticBody2D.new(), WALL, Color.WHITE, bricks())
	wall = make_breakable(masonry, ImpetusFracture2D.new(), WALL_STRENGTH * METRE, 70)
	wall.static_mass = 150.0
	for storey: int in STOREYS:
		var top := FLOOR - (storey + 1) * (POST.y + BEAM.y)
		for side: float in [-60.0, 60.0]:
			_add_stone(Rect2(Vector2(TOWER_X + side - POST.x / 2.0, top + BEAM.y), POST), Palette.TEAL, 8)
		roof = _add_stone(Rect2(Vector2(TOWER_X - BEAM.x / 2.0, top), BEAM), Palette.AMBER, 12)


func _unhandled_input(event: InputEvent) -> void:
	var click := event as InputEventMouseButton
	if not click or not click.pressed:
		return
	var at := _blast.get_canvas_transform().affine_inverse() * click.position
	if click.button_index == MOUSE_BUTTON_LEFT:
		_shoot(at)
	elif click.button_index == MOUSE_BUTTON_RIGHT:
		_blast.global_position = at
		_blast.apply_impulse()
		_throw_sparks(at, Vector2.UP, BLAST_SPARKS)


func self_play() -> void:
	await self_play_with(Vector2(WALL.position.x, 480), PANE.get_center(), Vector2(TOWER_X + 100.0, FLOOR - 20.0))


## A box that a polygon shows, since a fracture cuts those.
func _add_block(body: PhysicsBody2D, rect: Rect2, color: Color, texture: Texture2D = null) -> PhysicsBody2D:
	var shape := CollisionShape2D.new()
	shape.shape = Bodies.box(rect.size)
	var look := Polygon2D.new()
	var half := rect.size / 2.0
	look.polygon = [-half, half * Vector2(1, -1), half, half * Vector2(-1, 1)]
	look.color = color
	look.texture = texture
	look.texture_scale = Vector2(2, 2)
	look.texture_repeat = CanvasItem.TEXTURE_REPEAT_ENABLED
	body.position = rect.get_center()
	body.add_child(shape)
	body.add_child(look)
	add_child(body)
	return body


func _add_stone(rect: Rect2, color: Color, piece_count: int) -> RigidBody2D:
	var body: RigidBody2D = _add_block(RigidBody2D.new(), rect, color)
	body.mass = 4.0 * piece_count
	make_breakable(body, ImpetusFracture2D.new(), STONE_STRENGTH * METRE, piece_count)
	return body


func _shoot(target: Vector2) -> void:
	var shot := Bodies.add_rigid(self, Bodies.ball(18.0), MUZZLE, Palette.WHITE)
	var time := maxf(MUZZLE.distance_to(target), 1.0) / (begin_shot() * METRE)
	shot.mass = SHOT_MASS
	shot.linear_velocity = (target - MUZZLE) / time + Vector2.UP * (GRAVITY / 2.0) * METRE * time
	shot.create_tween().tween_callback(shot.queue_free).set_delay(SHOT_SECONDS)
	var sensor := ImpactSensor2D.new()
	sensor.min_speed = 5.0 * METRE
	sensor.impacted.connect(_on_impacted)
	shot.add_child(sensor)


func _on_impacted(impact: ImpetusImpact2D) -> void:
	_throw_sparks(impact.position, impact.normal, rate(impact.value / METRE))


func _throw_sparks(at: Vector2, toward: Vector2, count: int) -> void:
	var sparks := CPUParticles2D.new()
	sparks.color = SPARK_COLOR
	sparks.scale_amount_min = 2.0
	sparks.scale_amount_max = 5.0
	sparks.amount = count
	sparks.position = at
	sparks.direction = toward
	sparks.spread = 80.0
	sparks.initial_velocity_max = 150.0 + 7.0 * count
	sparks.lifetime = 0.6
	sparks.explosiveness = 1.0
	sparks.one_shot = true
	sparks.finished.connect(sparks.queue_free)
	add_child(sparks)
