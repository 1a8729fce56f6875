@tool
extends CollisionShape2D
## A collision shape that shows itself: a rectangle, circle, capsule, polygon or segments.

const Palette := preload("res://shared/palette.gd")
const RIM := 2.0
const ARC_POINTS := 16

@export var color := Palette.AMBER:
	set(value):
		color = value
		queue_redraw()


func _draw() -> void:
	var rim_color := color.darkened(0.3)
	if shape is RectangleShape2D:
		draw_rect(shape.get_rect(), rim_color)
		draw_rect(shape.get_rect().grow(-RIM).abs(), color)
	elif shape is CircleShape2D:
		draw_circle(Vector2.ZERO, shape.radius - 0.5, rim_color, true, -1.0, true)
		draw_circle(Vector2.ZERO, maxf(shape.radius - RIM, 0.0), color, true, -1.0, true)
		# A spoke shows that it turns.
		draw_line(Vector2.ZERO, Vector2(shape.radius - RIM, 0), rim_color, RIM, true)
	elif shape is CapsuleShape2D:
		_draw_polygon(_capsule_outline(shape), rim_color)
	elif shape is ConvexPolygonShape2D:
		_draw_polygon(shape.points, rim_color)
	elif shape is ConcavePolygonShape2D:
		draw_multiline(shape.segments, color, RIM * 2.0, true)
	elif shape is SegmentShape2D:
		draw_line(shape.a, shape.b, color, RIM * 2.0, true)


func _draw_polygon(outline: PackedVector2Array, rim_color: Color) -> void:
	draw_colored_polygon(outline, color)
	draw_polyline(outline + outline.slice(0, 1), rim_color, RIM, true)


func _capsule_outline(capsule: CapsuleShape2D) -> PackedVector2Array:
	var outline: PackedVector2Array = []
	var centre := Vector2(0, capsule.height / 2.0 - capsule.radius)
	for end: float in [1.0, -1.0]:
		for index: int in ARC_POINTS:
			outline.append((centre + Vector2.from_angle(PI * (index + 0.5) / ARC_POINTS) * capsule.radius) * end)
	return outline
