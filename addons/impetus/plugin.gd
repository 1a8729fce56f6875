@tool
extends EditorPlugin
## Adds the autoload that samples previous velocities on other physics engines.

const AUTOLOAD := "ImpetusVelocities"


func _enable_plugin() -> void:
	if not ProjectSettings.has_setting("autoload/" + AUTOLOAD):
		var folder := (get_script() as Script).resource_path.get_base_dir()
		add_autoload_singleton(AUTOLOAD, folder.path_join("velocity_tracker.tscn"))


func _disable_plugin() -> void:
	if ProjectSettings.has_setting("autoload/" + AUTOLOAD):
		remove_autoload_singleton(AUTOLOAD)
