## Finds the scenes. Each is `scenes/NAME/NAME.tscn`, and describes itself in its root's metadata.

## Stands for the menu where a scene's name is expected.
const MENU := "menu"
const FOLDER := "res://scenes"


static func names() -> PackedStringArray:
	return DirAccess.get_directories_at(FOLDER)


static func load_scene(scene_name: String) -> PackedScene:
	return load(FOLDER.path_join(scene_name).path_join(scene_name + ".tscn"))


## The title, summary and controls, read without building the scene.
static func describe(scene: PackedScene) -> Dictionary[String, String]:
	var about: Dictionary[String, String] = {"title": "", "summary": "", "controls": ""}
	if scene == null:
		return about
	var state := scene.get_state()
	for index: int in state.get_node_property_count(0):
		var key := state.get_node_property_name(0, index).trim_prefix("metadata/")
		if key in about:
			about[key] = state.get_node_property_value(0, index)
	if "" in about.values():
		push_error("%s needs the metadata title, summary and controls on its root" % scene.resource_path)
	return about
