extends PixelSolid2D
## Goes out and back, and rests at each end: a moving platform, or a crusher.

@export var travel := Vector2.ZERO
## Seconds for each leg.
@export var out_time := 1.0
@export var back_time := 1.0
@export var rest_time := 0.5

var _time := 0.0

@onready var _home := position


func _physics_process(delta: float) -> void:
	_time = fmod(_time + delta, out_time + back_time + 2.0 * rest_time)
	var out := clampf((_time - rest_time) / out_time, 0.0, 1.0)
	var back := clampf((_time - 2.0 * rest_time - out_time) / back_time, 0.0, 1.0)
	move(_home + travel * (out - back) - position - remainder)


func _draw() -> void:
	draw_rect(rect, Color(debug_color, 1.0))


## From 0 at home to 1 at the far end.
func progress() -> float:
	return position.distance_to(_home) / travel.length()
