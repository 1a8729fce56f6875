extends "res://lib/stairs_3d.gd"
## 200 movers on stairs.

const BASELINE := "move_and_slide on a ramp"
