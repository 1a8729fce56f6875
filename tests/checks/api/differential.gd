extends "res://lib/check.gd"
## The same random scenes on Impetus and on Godot Physics, which runs in a process of its own.
##
## DIFFERENTIAL_SEEDS=10..20 tries other scenes.

const Scene := preload("differential/scene.gd")
const Defaults := preload("differential/defaults.gd")
const FOLDER := "api/differential"

## Patterns of the getters whose answers may differ, each with its reason.
const EXPLAINED := {
	"no joint: joint_get_type*": "Godot Physics calls it a pin.",
	"body: *BODY_PARAM_INERTIA*": "Godot Physics has not worked it out yet.",
	"slider joint: slider_joint_get_param*": "Godot Physics refuses the call, as it takes sliders for another type.",
	"soft_body: *_ANGULAR_VELOCITY*": "Both refuse the call.",
	"soft_body: *_CAN_SLEEP*": "Godot Physics refuses the call.",
}


## Godot's default damping, which the other checks leave out.
func settings() -> Dictionary:
	return {
		"physics/2d/default_linear_damp": 0.1,
		"physics/2d/default_angular_damp": 1.0,
		"physics/3d/default_linear_damp": 0.1,
		"physics/3d/default_angular_damp": 0.1,
	}


func runs_alone() -> bool:
	return true


## Runs a job in a new project that has only the scenes.
func _on_godot_physics(job: Dictionary) -> Dictionary:
	var project := DirAccess.create_temp("differential")
	var root := project.get_current_dir()
	var files := Array(DirAccess.get_files_at("res://" + FOLDER)).map(FOLDER.path_join)
	for file: String in files + ["lib/rig.gd", "lib/probe_2d.gd", "lib/probe_3d.gd"]:
		project.make_dir_recursive(file.get_base_dir())
		project.copy("res://" + file, root.path_join(file))
	var config := ConfigFile.new()
	config.set_value("", "config_version", 5)
	config.set_value("debug", "file_logging/enable_file_logging.pc", false)
	for dim: int in [2, 3]:
		config.set_value("physics", "%dd/physics_engine" % dim, "GodotPhysics%dD" % dim)
	config.save(root.path_join("project.godot"))
	var exchange := root.path_join("exchange.bin")
	FileAccess.open(exchange, FileAccess.WRITE).store_var(job.merged({"flat": flat}))
	var engine := ["--headless", "--quit-after", "3000", "--fixed-fps", "60", "--path", root]
	var script := ["--script", "res://%s/on_godot_physics.gd" % FOLDER, "--", exchange]
	same("exit status", OS.execute(OS.get_executable_path(), engine + script, [], true), 0)
	return FileAccess.open(exchange, FileAccess.READ).get_var()


func _compare(family: String) -> void:
	var span := OS.get_environment("DIFFERENTIAL_SEEDS") if OS.has_environment("DIFFERENTIAL_SEEDS") else "0..4"
	var seeds := range(span.get_slice("..", 0).to_int(), span.get_slice("..", 1).to_int())
	var path := "res://%s/%s.gd" % [FOLDER, family]
	var ours := {}
	var logged := await errors_during(func() -> void: ours.merge(await Scene.run_all(load(path), self, flat, seeds)))
	same("logged", logged.filter(func(message: String) -> bool: return "weak motor" not in message), [])
	var theirs := _on_godot_physics({"family": path, "seeds": seeds})
	same("measures", ours.size(), theirs.size())
	for measure: String in theirs:
		near(measure, ours[measure][0], theirs[measure][0], theirs[measure][1])


func check_bodies() -> void:
	await _compare("bodies")


func check_controls() -> void:
	await _compare("controls")


func check_joints() -> void:
	await _compare("joints")


func check_the_getters_of_new_objects() -> void:
	var ours := {}
	await errors_during(func() -> void: ours.merge(Defaults.new().read_all(flat)))
	var theirs := _on_godot_physics({"family": ""})
	same("getters", ours.size(), theirs.size())
	for getter: String in theirs:
		if not EXPLAINED.keys().any(getter.match):
			same(getter, ours[getter], theirs[getter])
