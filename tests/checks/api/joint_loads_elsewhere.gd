extends "res://lib/check.gd"
## On other engines, joint loads and breaking give an error rather than a guess.


func engines() -> Array[String]:
	return [GODOT_PHYSICS, JOLT]


func check_they_need_impetus() -> void:
	var joint := join("PinJoint", post(Vector3.ZERO), rigid(ball(0.2), xy(0, -1)), Vector3.ZERO)
	var read: Callable = Impetus2D.joint_get_force if flat else Impetus3D.joint_get_force
	var read_force := func() -> void: near_vector("force", from_engine(read.call(joint.get_rid())), Vector3.ZERO, 0)
	await expect_error("needs Impetus", read_force)
	await expect_error("needs Impetus", func() -> void: joint.add_child(make("JointBreaker")))
