extends "res://lib/stairs_3d.gd"
## 200 movers on stairs, against plain walkers on Jolt.

const BASELINE := "move_and_slide on a ramp"
const BASELINE_ENGINE := "Jolt Physics"
