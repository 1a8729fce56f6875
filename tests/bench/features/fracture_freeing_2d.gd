extends "res://lib/scene_2d.gd"
## Frees the 100 pieces of a wall in each tick. The wall was cut in the tick before.

const Breaking := preload("res://lib/breaking.gd")
const BASELINE := "duplicating ready-made pieces in GDScript"

var _wall := Breaking.new(true)


func build() -> void:
	warmup_ticks = 4
	timed_ticks = 40
	_wall.rebuild(self, 0)


func tick(n: int) -> void:
	time_only(_wall.copy_models if is_baseline and n > 0 else _wall.shatter)
	close_to("pieces", _wall.pieces.size(), Breaking.PIECES, 0)
	if n == 0:
		_wall.keep_models(self)
	_wall.rebuild(self, n)
