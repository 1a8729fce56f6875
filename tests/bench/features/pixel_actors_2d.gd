extends "res://lib/rooms_2d.gd"
## 100 pixel actors among 2,000 walls.

const BASELINE := "move_and_slide"
const BASELINE_ENGINE := "GodotPhysics"


func build() -> void:
	build_rooms(scaled(2000), is_baseline)
