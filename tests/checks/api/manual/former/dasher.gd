extends Node3D


## How far a ball can go along `motion`.
func free_distance(ball: SphereShape3D, motion: Vector3) -> float:
	var query := PhysicsShapeQueryParameters3D.new()
	query.shape = ball
	query.transform = global_transform
	query.motion = motion
	return motion.length() * get_world_3d().direct_space_state.cast_motion(query)[0]
