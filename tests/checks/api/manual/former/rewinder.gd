extends Node3D

var _past: Array[ImpetusSnapshot] = []

@onready var _space := get_world_3d().space


func _ready() -> void:
	PhysicsServer3D.space_set_active(_space, false)


func _physics_process(delta: float) -> void:
	if not Input.is_key_pressed(KEY_BACKSPACE):
		_past.append(Impetus3D.space_save(_space))
		Impetus3D.space_step(_space, delta)
	elif not _past.is_empty():
		Impetus3D.space_restore(_space, _past.pop_back())
