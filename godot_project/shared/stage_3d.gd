extends Node3D
## A lit floor at y = 0, 80 m across, and a camera.

const REACH := 200.0

@export var camera_position := Vector3(0, 6, 14)
@export var camera_target := Vector3(0, 2, 0)

@onready var camera: Camera3D = $Camera


func _ready() -> void:
	camera.look_at_from_position(camera_position, camera_target)


## What lies under a point of the screen, as `intersect_ray` gives it; empty for the sky.
func pick(screen_point: Vector2) -> Dictionary:
	var from := camera.project_ray_origin(screen_point)
	var query := PhysicsRayQueryParameters3D.create(from, from + camera.project_ray_normal(screen_point) * REACH)
	return get_world_3d().direct_space_state.intersect_ray(query)
