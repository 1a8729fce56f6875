extends Node2D
## An evening sky, clouds and two ranges of hills.

const SCREEN := Rect2(0, 0, 640, 384)
const SKY: Array[Color] = [Color("27305c"), Color("f0a07c")]
const BANDS := 16
const CLOUDS: Array[Vector2] = [Vector2(70, 130), Vector2(230, 95), Vector2(350, 150), Vector2(520, 100)]


func _draw() -> void:
	var band := SCREEN.size.y / BANDS
	for index: int in BANDS:
		draw_rect(Rect2(0, band * index, SCREEN.size.x, band), SKY[0].lerp(SKY[1], pow(index / (BANDS - 5.0), 1.5)))
	for cloud: Vector2 in CLOUDS:
		for puff: Rect2 in [Rect2(0, 0, 56, 6), Rect2(8, -6, 34, 6), Rect2(16, -10, 16, 4)]:
			draw_rect(Rect2(cloud + puff.position, puff.size), Color(1.0, 0.85, 0.85, 0.25))
	_draw_range(215.0, 0.013, Color("7a6690"))
	_draw_range(262.0, 0.021, Color("4b4c74"))


func _draw_range(level: float, pace: float, color: Color) -> void:
	for x: int in range(0, int(SCREEN.size.x), 4):
		var top := snappedf(level + 26.0 * sin(x * pace + level) + 9.0 * sin(x * pace * 3.1), 2.0)
		draw_rect(Rect2(x, top, 4, SCREEN.size.y - top), color)
