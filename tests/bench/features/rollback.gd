extends "res://lib/by_hand_3d.gd"
## A save and a restore of 1,000 awake bodies.

const BASELINE := "one step"


func tick(_n: int) -> void:
	if is_baseline:
		time_only(step)
	else:
		time_rollback()
		step()
