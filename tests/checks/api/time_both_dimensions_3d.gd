extends "res://api/time/rig.gd"
## A snapshot belongs to its dimension.


func settings() -> Dictionary:
	return {"physics/2d/physics_engine": IMPETUS}


func check_the_other_dimension_is_refused() -> void:
	var other := ImpetusSnapshot.from_bytes(Impetus2D.space_save(get_viewport().find_world_2d().space).to_bytes())
	await refuses("the snapshot is 2D, not 3D", ERR_INVALID_PARAMETER, restore.bind(other))
