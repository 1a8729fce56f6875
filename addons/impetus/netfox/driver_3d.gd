@icon("../icons/ImpetusHistory3D.svg")
extends "driver.gd"
## Steps and rolls back the 3D physics of its world with netfox's ticks. Needs Impetus.


func _make_history() -> Node:
	return ImpetusHistory3D.new()
