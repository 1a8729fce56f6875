extends Node
## Watches the README's game for a few seconds, says which engines ran it and what became of the crates, and quits.

const SECONDS := 4.0
## Metres. No crate of a standing stack gets this far.
const THROWN := 2.0


func _ready() -> void:
	await get_tree().physics_frame
	var starts: Dictionary[Node3D, Vector3] = {}
	for crate: Node3D in get_tree().root.find_children("*", "RigidBody3D", true, false):
		starts[crate] = crate.global_position
	await get_tree().create_timer(SECONDS, true, true).timeout
	var thrown := 0
	for crate: Node3D in starts:
		if crate.global_position.distance_to(starts[crate]) > THROWN and crate.global_position.y > 0.0:
			thrown += 1
	var outcome := "scattered" if thrown * 2 > starts.size() else "threw %d of %d crates" % [thrown, starts.size()]
	print("@@witness %s %s %s" % [PhysicsServer2D.get_class(), PhysicsServer3D.get_class(), outcome])
	get_tree().quit()
