extends "res://shared/range.gd"
## Towers of breakable blocks to shoot at and blow up. The grey wall gives cover.

const Block := preload("res://scenes/range_3d/block.gd")
const Bodies := preload("res://shared/bodies_3d.gd")
const Palette := preload("res://shared/palette.gd")
const Stage := preload("res://shared/stage_3d.gd")
const POST := Vector3(0.45, 1.2, 1.0)
const BEAM := Vector3(2.2, 0.3, 1.2)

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
	for tower: int in 4:
		for storey: int in 2 + tower % 2:
			var foot := Vector3(tower * 3.2 - 4.8, storey * (POST.y + BEAM.y), 0)
			for side: float in [-0.8, 0.8]:
				_add_block(POST, foot + Vector3(side, POST.y / 2.0, 0), Palette.GREEN)
			_add_block(BEAM, foot + Vector3.UP * (POST.y + BEAM.y / 2.0), Palette.AMBER)
	var wall := Bodies.add_static(self, Bodies.box(Vector3(0.3, 2.0, 3.0)), Vector3(3.2, 1, 0), Palette.SLATE)
	wall.collision_layer |= COVER_LAYER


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
	var targets: Array[Vector2] = [on_screen.call(Vector3(-5.6, 2.1, 0.5)), on_screen.call(Vector3(-0.8, 2.1, 0.5))]
	await self_play_with(targets, on_screen.call(Vector3(1.6, 0, 0.3)))


func _add_block(size: Vector3, at: Vector3, color: Color) -> void:
	var block := Block.new(size, color)
	block.position = at
	block.mass = BLOCK_MASS
	block.struck.connect(_on_struck.bind(block))
	block.broke.connect(func() -> void: blocks_broken += 1)
	add_child(block)


func _shoot(target: Vector3) -> void:
	var muzzle := _stage.camera.position.lerp(target, 0.4) + Vector3.DOWN
	var shot := Bodies.add_rigid(self, Bodies.ball(0.22), muzzle, Palette.WHITE)
	var time := muzzle.distance_to(target) / begin_shot()
	shot.mass = SHOT_MASS
	shot.continuous_cd = true
	shot.linear_velocity = (target - muzzle) / time + Vector3.UP * (GRAVITY / 2.0) * time
	shot.create_tween().tween_callback(shot.queue_free).set_delay(SHOT_SECONDS)


func _on_struck(impact: ImpetusImpact3D, block: Block) -> void:
	var hit := rate(impact.value / block.mass)
	_throw_sparks(impact.position, -impact.normal, int(hit.sparks))
	block.hurt(hit.damage)


func _on_blast_hit(body: Node3D, _impulse: Vector3, _at: Vector3, strength: float) -> void:
	if body is Block:
		(body as Block).hurt(rate(BLAST_KICK * strength).damage)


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
