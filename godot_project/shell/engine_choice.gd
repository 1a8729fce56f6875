## Which physics engine runs. Godot picks it at start-up, so changing it takes a relaunch.

const IMPETUS := "Impetus"
## Each choice's 2D and 3D engine.
const ENGINES: Dictionary[String, Array] = {
	IMPETUS: [IMPETUS, IMPETUS],
	"Godot Physics": ["GodotPhysics2D", "GodotPhysics3D"],
	"Jolt (3D only)": ["GodotPhysics2D", "Jolt Physics"],
}
const OVERRIDE_SETTING := "application/config/project_settings_override"


static func current() -> String:
	for choice: String in ENGINES:
		if ENGINES[choice][1] == ProjectSettings.get_setting("physics/3d/physics_engine"):
			return choice
	return "another engine"


## Reports a fall-back, which Godot makes without a word, and lets a relaunch's choice last only this run.
static func confirm() -> void:
	for server: Object in [PhysicsServer2D, PhysicsServer3D]:
		if current() == IMPETUS and not server.get_class().begins_with(IMPETUS):
			push_error("Impetus is selected, but Godot runs its own %s" % server.get_class())
	var path: String = ProjectSettings.get_setting(OVERRIDE_SETTING)
	if FileAccess.file_exists(path):
		DirAccess.remove_absolute(path)


## Has Godot start again on another engine once it quits.
static func relaunch(choice: String, arguments: PackedStringArray) -> void:
	var settings := ConfigFile.new()
	settings.set_value("physics", "2d/physics_engine", ENGINES[choice][0])
	settings.set_value("physics", "3d/physics_engine", ENGINES[choice][1])
	settings.save(ProjectSettings.get_setting(OVERRIDE_SETTING))
	var command: PackedStringArray = []
	if OS.has_feature("editor"):
		command = ["--path", ProjectSettings.globalize_path("res://")]
	command.append("--")
	OS.set_restart_on_exit(true, command + arguments)
