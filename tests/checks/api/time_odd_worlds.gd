extends "res://lib/bystander.gd"
## Worlds whose own snapshot bytes are hard to write.


func runs_alone() -> bool:
	return false


func _reloads() -> bool:
	var snapshot: Object = ClassDB.class_call_static("Impetus2D" if flat else "Impetus3D", "space_save", space)
	return ImpetusSnapshot.from_bytes(snapshot.to_bytes()) != null


func check_a_joint_whose_second_end_is_the_world_2d() -> void:
	var joint: RID = server.joint_create()
	var body: RID = rigid(ball(0.5), xy(0, 5)).get_rid()
	server.joint_make_groove(joint, to_engine(xy(0, 5)), to_engine(xy(0, 6)), to_engine(xy(0, 5)), body)
	await ticks(2)
	same("the bytes load", _reloads(), true)
	server.free_rid(joint)


func check_a_huge_load() -> void:
	rigid(box(1, 1), xy(0, 0.5), {"mass": 1e18, "gravity_scale": 100.0})
	await ticks(3)
	same("the bytes load", _reloads(), true)
