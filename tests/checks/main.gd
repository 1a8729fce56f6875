extends SceneTree
## Lists or runs checks for `cargo xtask`, which reads the lines starting with "@@".
##
## Arguments after "--": the dimension, then "list" or the "group/name" of each check to run.

const Check := preload("res://lib/check.gd")
## Folders of groups, and what the names of their groups begin with.
const FOLDERS: Dictionary[String, String] = {"res://groups": "", "res://extra": "", "res://api": "api/"}
const BUILT_IN: Array[String] = ["GodotPhysics2D", "GodotPhysics3D", "Jolt Physics", "Dummy"]
const PREFIX := "check_"

var _dim: int


func _initialize() -> void:
	var args := OS.get_cmdline_user_args()
	_dim = int(args[0])
	var problem := _engine_problem()
	if problem:
		_say({"event": "fatal", "message": problem})
	elif args[1] == "list":
		_list()
	else:
		for id in args.slice(1):
			await _run(id)
	quit()


## Godot falls back to its default engine without a word when the chosen one is missing.
func _engine_problem() -> String:
	var setting := "physics/%dd/physics_engine" % _dim
	var wanted: String = ProjectSettings.get_setting(setting)
	var known: PackedStringArray = []
	for property in ProjectSettings.get_property_list():
		if property.name == setting:
			known = String(property.hint_string).split(",").slice(1)
	if wanted not in known:
		return 'no %dD engine "%s" is registered (known: %s)' % [_dim, wanted, ", ".join(known)]
	var server := Engine.get_singleton("PhysicsServer%dD" % _dim)
	if wanted not in BUILT_IN and not server.is_class("PhysicsServer%dDExtension" % _dim):
		return '"%s" is registered, but Godot fell back to %s' % [wanted, server.get_class()]
	return ""


func _groups() -> Dictionary[String, String]:
	var paths: Dictionary[String, String] = {}
	for folder in FOLDERS:
		if DirAccess.dir_exists_absolute(folder):
			for file in DirAccess.get_files_at(folder):
				if file.get_extension() == "gd":
					paths[FOLDERS[folder] + file.get_basename()] = folder.path_join(file)
	return paths


func _list() -> void:
	var groups := _groups()
	var other_dim := "_%dd" % (5 - _dim)
	for group in groups:
		if group.ends_with(other_dim):
			continue
		var script: GDScript = load(groups[group])
		if script == null or not script.can_instantiate():
			# Running this stand-in fails with the compiler's message, and leaves other groups alone.
			_offer(group + "/compiles", Check.new(), Check.ALL_ENGINES)
			continue
		for method in script.get_script_method_list():
			var title: String = method.name
			if title.begins_with(PREFIX) and not title.ends_with(other_dim):
				_offer(group + "/" + title.trim_prefix(PREFIX), script.new())


func _offer(id: String, check: Check, engines: Array[String] = []) -> void:
	check.flat = _dim == 2
	var settings := check.settings().duplicate()
	for key: String in settings:
		settings[key] = var_to_str(settings[key])
	engines = engines if engines else check.engines()
	_say({"event": "check", "id": id, "alone": check.runs_alone(), "engines": engines, "settings": settings})
	check.free()


func _run(id: String) -> void:
	_say({"event": "begin", "id": id})
	await physics_frame
	var script: GDScript = load(_groups()[id.get_base_dir()])
	var check := _stage(script)
	var world := SubViewport.new()
	world.own_world_3d = true
	world.add_child(check)
	root.add_child(world)
	await check.before()
	await check.call(PREFIX + id.get_file())
	await check.after()
	var measures := check.measures
	world.free()
	await physics_frame
	await physics_frame
	_say({"event": "end", "id": id, "measures": measures})


## Unless it is to run at the origin, a check becomes a spatial node that carries its scene away.
func _stage(script: GDScript) -> Check:
	var distance: float = ProjectSettings.get_setting("checks/distance", 0.0)
	var node: Node = ClassDB.instantiate("Node%dD" % _dim if distance else "Node")
	node.set_script(script)
	var check: Check = node
	check.flat = _dim == 2
	if distance:
		check.set("position", check.to_engine(Vector3(1, 1, _dim - 2).normalized() * distance))
	return check


func _say(message: Dictionary) -> void:
	print("@@", JSON.stringify(message))
