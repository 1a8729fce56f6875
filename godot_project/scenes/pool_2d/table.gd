extends StaticBody2D
## Six cushions, and an area for each pocket. Its origin is the middle of the cloth.

signal potted(ball: Node2D)

const Ball := preload("res://scenes/pool_2d/ball.gd")
const Bodies := preload("res://shared/bodies_2d.gd")
## From the middle to the noses of the cushions.
const HALF := Vector2(420, 210)
const CUSHION := 22.0
const FRAME := 52.0
const POCKET := 27.0
## How far the cushions end from a corner, and from the middle of a long side.
const CORNER_JAW := 40.0
const SIDE_JAW := 31.0
const ROOM := Color("1a2136")
const WOOD := Color("6b4226")
const CLOTH := Color("1f7a5a")

var _cushions: Array[PackedVector2Array] = []
var _pockets: PackedVector2Array = []


func _ready() -> void:
	physics_material_override = PhysicsMaterial.new()
	physics_material_override.bounce = 0.34
	for side: float in [-1.0, 1.0]:
		var end := Vector2(side * HALF.x, HALF.y - CORNER_JAW)
		_add_cushion(end, end * Vector2(1, -1), Vector2(side, 0), 1.0)
		_add_pocket(Vector2(0, side * (HALF.y + CUSHION)))
		for half: float in [-1.0, 1.0]:
			var flip := Vector2(half, side)
			_add_cushion(Vector2(HALF.x - CORNER_JAW, HALF.y) * flip, Vector2(SIDE_JAW, HALF.y) * flip, Vector2(0, side), 0.2)
			_add_pocket((HALF + Vector2.ONE * 6) * flip)


func _draw() -> void:
	var bed := Rect2(-HALF, HALF * 2)
	draw_rect(bed.grow(2000), ROOM)
	var frame := StyleBoxFlat.new()
	frame.bg_color = WOOD
	frame.set_corner_radius_all(30)
	draw_style_box(frame, bed.grow(FRAME))
	draw_rect(bed.grow(CUSHION), CLOTH)
	draw_line(Vector2(-HALF.x / 2, -HALF.y), Vector2(-HALF.x / 2, HALF.y), CLOTH.lightened(0.12), 2.0)
	for pocket: Vector2 in _pockets:
		draw_circle(pocket, POCKET, Color("0b0d12"), true, -1.0, true)
	for cushion: PackedVector2Array in _cushions:
		draw_colored_polygon(cushion, CLOTH.darkened(0.3))


## Its nose runs from a corner pocket to [param to], where the jaw leans by [param slant].
func _add_cushion(from: Vector2, to: Vector2, outward: Vector2, slant: float) -> void:
	var along := from.direction_to(to)
	var collider := CollisionPolygon2D.new()
	collider.polygon = [from, to, to + (outward + along * slant) * CUSHION, from + (outward - along) * CUSHION]
	add_child(collider)
	_cushions.append(collider.polygon)


## A ball drops once its centre is over the hole.
func _add_pocket(at: Vector2) -> void:
	var collider := CollisionShape2D.new()
	collider.shape = Bodies.ball(POCKET - Ball.RADIUS)
	var pocket := Area2D.new()
	pocket.position = at
	pocket.add_child(collider)
	pocket.body_entered.connect(_on_pocket_entered)
	add_child(pocket)
	_pockets.append(at)


func _on_pocket_entered(body: Node2D) -> void:
	if body != self:
		potted.emit(body)
