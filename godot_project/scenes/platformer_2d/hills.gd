extends Parallax2D
## A distant ridge.

const WIDTH := 3000
const HORIZON := 720.0

@export var color := Color.BLACK
@export var height := 200.0


func _draw() -> void:
	var outline: PackedVector2Array = [Vector2(WIDTH, HORIZON), Vector2(0, HORIZON)]
	for x: int in range(0, WIDTH + 1, 20):
		var swell := 0.25 * sin(x * 0.005 + height) + 0.1 * sin(x * 0.013) + 0.03 * sin(x * 0.041)
		outline.append(Vector2(x, HORIZON - height * (1.0 + swell)))
	draw_colored_polygon(outline, color)
