extends Node
## Watches the README's game for a few seconds, says which engines ran it and what became of the crates, and quits.

const TICKS := 240
## Metres. No crate of a standing stack gets this far.
const THROWN := 2.0

var _ticks := 0
var _starts: Dictionary[Node3D, Vector3] = {}


func _physics_process(_delta: float) -> void:
	_ticks += 1
	if _ticks == 1:
		for crate: Node3D in get_tree().root.find_children("*", "RigidBody3D", true, false):
			_starts[crate] = crate.global_position
	elif _ticks == TICKS:
		print("@@witness %s %s %s" % [PhysicsServer2D.get_class(), PhysicsServer3D.get_class(), _outcome()])
		get_tree().quit()


func _outcome() -> String:
	var thrown := 0
	for crate: Node3D in _starts:
		if crate.global_position.distance_to(_starts[crate]) > THROWN and crate.global_position.y > 0.0:
			thrown += 1
	return "scattered" if thrown * 2 > _starts.size() else "threw %d of %d crates" % [thrown, _starts.size()]
