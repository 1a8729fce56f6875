extends VelocityTracker
## An autoload that extends the tracker and has callbacks of its own.

var ticks := 0


func _enter_tree() -> void:
	ticks = 0


func _physics_process(_delta: float) -> void:
	ticks += 1
