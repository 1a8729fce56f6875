@icon("../icons/ImpetusHistory2D.svg")
extends "driver.gd"
## Steps and rolls back the 2D physics of its world with netfox's ticks. Needs Impetus.


func _make_history() -> Node:
	return ImpetusHistory2D.new()
