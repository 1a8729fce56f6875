extends SceneTree
## Loads the scripts and scenes named after "--", so that Godot reports whatever does not compile.


func _initialize() -> void:
	for path: String in OS.get_cmdline_user_args():
		if load(path) == null:
			push_error("cannot load " + path)
	quit()
