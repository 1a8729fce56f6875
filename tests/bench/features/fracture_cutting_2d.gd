extends "res://lib/scene_2d.gd"
## Cuts a new wall into 100 pieces in each tick, and frees them.

const Breaking := preload("res://lib/breaking.gd")
const BASELINE := "freeing pieces that are cut already"

var _wall := Breaking.new(true)


func build() -> void:
	warmup_ticks = 4
	timed_ticks = 40
	_wall.rebuild(self, 0)


func tick(n: int) -> void:
	if not is_baseline:
		_wall.rebuild(self, n)
	time_only(_wall.shatter)
	close_to("pieces", _wall.pieces.size(), Breaking.PIECES, 0)
	_wall.rebuild(self, n)
