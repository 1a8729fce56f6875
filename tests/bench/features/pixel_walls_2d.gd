extends "res://lib/rooms_2d.gd"
## 100 pixel actors among 20,000 walls. A ratio of one means that the extra walls cost nothing.

const BASELINE := "2,000 walls"


func build() -> void:
	build_rooms(scaled(2000 if is_baseline else 20000), false)
