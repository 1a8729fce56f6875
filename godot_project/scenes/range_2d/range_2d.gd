extends "res://shared/range.gd"
## Towers of breakable blocks to shoot at and blow up. The grey wall gives cover.

const Block := preload("res://scenes/range_2d/block.gd")
const Bodies := preload("res://shared/bodies_2d.gd")
const Palette := preload("res://shared/palette.gd")
const METRE := 100.0
const POST := Vector2(24, 76)
const BEAM := Vector2(130, 20)
const MUZZLE := Vector2(90, 520)
const FLOOR := 640.0

@onready var _blast: RadialImpulse2D = $Blast


func _ready() -> void:
	super()
	for tower: int in 4:
		for storey: int in 2 + tower:
			var foot := Vector2(520 + tower * 200, FLOOR - storey * (POST.y + BEAM.y))
			for side: float in [-48.0, 48.0]:
				_add_block(POST, foot + Vector2(side, -POST.y / 2.0), Palette.GREEN)
			_add_block(BEAM, foot + Vector2.UP * (POST.y + BEAM.y / 2.0), Palette.AMBER)
	var wall := Bodies.add_static(self, Bodies.box(Vector2(24, 200)), Vector2(1020, FLOOR - 100), Palette.SLATE)
	wall.collision_layer |= COVER_LAYER
	Bodies.add_static(self, Bodies.box(Vector2(60, 100)), Vector2(MUZZLE.x, FLOOR - 50), Palette.SLATE)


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
	await self_play_with([Vector2(460, 505), Vector2(660, 400)], Vector2(920, 600))


func _add_block(size: Vector2, at: Vector2, color: Color) -> void:
	var block := Block.new(size, color)
	block.position = at
	block.mass = BLOCK_MASS
	block.struck.connect(_on_struck.bind(block))
	block.broke.connect(func() -> void: blocks_broken += 1)
	add_child(block)


func _shoot(target: Vector2) -> void:
	var shot := Bodies.add_rigid(self, Bodies.ball(13.0), MUZZLE, Palette.WHITE)
	var time := maxf(MUZZLE.distance_to(target), 1.0) / (begin_shot() * METRE)
	shot.mass = SHOT_MASS
	shot.continuous_cd = RigidBody2D.CCD_MODE_CAST_SHAPE
	shot.linear_velocity = (target - MUZZLE) / time + Vector2.UP * (GRAVITY / 2.0) * METRE * time
	shot.create_tween().tween_callback(shot.queue_free).set_delay(SHOT_SECONDS)


func _on_struck(impact: ImpetusImpact2D, block: Block) -> void:
	var hit := rate(impact.value / block.mass / METRE)
	_throw_sparks(impact.position, -impact.normal, int(hit.sparks))
	block.hurt(hit.damage)


func _on_blast_hit(body: Node2D, _impulse: Vector2, _at: Vector2, strength: float) -> void:
	if body is Block:
		(body as Block).hurt(rate(BLAST_KICK * strength).damage)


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
