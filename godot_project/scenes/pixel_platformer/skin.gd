@tool
extends Node2D
## Draws its parent, a pixel box, as a crate or a block of metal.

@export var color := Color.GRAY
@export var is_crate := false


func _draw() -> void:
	var box := Rect2((get_parent() as PixelHitbox2D).rect)
	draw_rect(box, color.darkened(0.5))
	draw_rect(box.grow(-1), color)
	draw_rect(Rect2(box.position + Vector2.ONE, Vector2(box.size.x - 2, 1)), color.lightened(0.35))
	if is_crate:
		draw_rect(box.grow(-3), color.darkened(0.3))
		for along: int in int(box.size.x) - 7:
			draw_rect(Rect2(box.position + Vector2(3 + along, 3 + along), Vector2(2, 2)), color)
		return
	for y: int in range(3, int(box.size.y) - 2, 8):
		for x: float in [3.0, box.size.x - 5.0]:
			draw_rect(Rect2(box.position + Vector2(x, y), Vector2(2, 2)), color.darkened(0.35))
