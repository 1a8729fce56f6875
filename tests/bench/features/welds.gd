extends "res://features/ropes.gd"
## The chains of `ropes`, held out by welds.


func make_joint() -> Node3D:
	return ImpetusWeldJoint3D.new()
