extends "res://lib/chains_3d.gd"
## Chains of four balls that swing on ropes.

const BASELINE := "HingeJoint3D"


func make_joint() -> Node3D:
	return ImpetusDistanceJoint3D.new()
