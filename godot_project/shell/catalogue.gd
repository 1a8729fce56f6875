## Finds the scenes. Each is `scenes/NAME/NAME.tscn`, and describes itself in its root's metadata.

## Stands for the menu where a scene's name is expected.
const MENU := "menu"
const FOLDER := "res://scenes"
const THUMBNAILS := "res://shell/thumbnails"


## The 3D scenes, then the 2D ones.
static func names() -> PackedStringArray:
	var spatial: PackedStringArray = []
	var flat: PackedStringArray = []
	for scene_name: String in DirAccess.get_directories_at(FOLDER):
		(flat if describe(load_scene(scene_name)).title.ends_with("(2D)") else spatial).append(scene_name)
	return spatial + flat


## Read from its file, so that the gallery starts without an import. Null if the scene has none.
static func thumbnail(scene_name: String) -> Texture2D:
	var path := THUMBNAILS.path_join(scene_name + ".jpg")
	var image := Image.new()
	if FileAccess.file_exists(path) and image.load_jpg_from_buffer(FileAccess.get_file_as_bytes(path)) == OK:
		return ImageTexture.create_from_image(image)
	return null


static func load_scene(scene_name: String) -> PackedScene:
	return load(FOLDER.path_join(scene_name).path_join(scene_name + ".tscn"))


## The title, summary and controls, and `needs_impetus` if the scene has it, read without building the scene.
static func describe(scene: PackedScene) -> Dictionary[String, String]:
	var about: Dictionary[String, String] = {"title": "", "summary": "", "controls": ""}
	if scene == null:
		return about
	var state := scene.get_state()
	for index: int in state.get_node_property_count(0):
		var key := state.get_node_property_name(0, index).trim_prefix("metadata/")
		if key in about or key == "needs_impetus":
			about[key] = state.get_node_property_value(0, index)
	if "" in about.values():
		push_error("%s needs the metadata title, summary and controls on its root" % scene.resource_path)
	return about
