extends "res://lib/chains_3d.gd"
## Chains of four balls that are held out by welds.

const BASELINE := "HingeJoint3D"


func make_joint() -> Node3D:
	return ImpetusWeldJoint3D.new()
