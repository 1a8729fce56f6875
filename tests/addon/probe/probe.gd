@tool
extends EditorPlugin
## Uses the editor as a new user of Impetus would, logs an error for whatever is amiss, and quits.

const ADDON := "res://addons/impetus/"
const AUTOLOAD := "autoload/ImpetusVelocities"
## How a line of an example begins. A help page shows a script no markup.
const CODE := r"^\s*(var \w+ :?=|func \w+\(|\$?[\w/]+\.\w+(\(| [-+*]?= ))"
## Some of Godot's nodes that talk to the physics server in the editor too.
const STOCK_NODES: Array[String] = [
	"RigidBody2D", "RigidBody3D", "Area2D", "Area3D", "SoftBody3D", "HingeJoint3D", "PinJoint2D", "CSGBox3D"
]


func _ready() -> void:
	await EditorInterface.get_resource_filesystem().sources_changed
	await _frames(10)
	get_tree().root.size = Vector2i(1600, 900)
	var restarted := PhysicsServer3D.get_class().begins_with("Impetus")
	if not restarted:
		await _enable_plugin()
	await _play()
	var classes := _classes()
	_expect(classes.size() >= 20, "the library's classes are listed")
	await _inspect_nodes(classes)
	if restarted:
		await _toggle_plugin()
	else:
		await _hover_over_settings()
		_look_for_icons(classes)
		_look_for_clashes(classes)
		for type: String in classes:
			await _read_help(type)
	print("@@probed ", "restart" if restarted else "set-up")
	_close_editor()


func _enable_plugin() -> void:
	EditorInterface.set_plugin_enabled("impetus", true)
	await _frames(3)
	_expect(ProjectSettings.has_setting(AUTOLOAD), "enabling the plugin adds the autoload")
	_expect(_saved_engines() == ["DEFAULT", "DEFAULT"], "no engine is selected unasked")
	var offer := _open_dialog()
	if not _expect(offer != null, "the plugin offers to select Impetus"):
		return
	offer.get_ok_button().pressed.emit()
	await _frames(3)
	_expect(_saved_engines() == ["Impetus", "Impetus"], "accepting the offer saves both settings")
	var notice := _open_dialog() as ConfirmationDialog
	if _expect(notice != null and "Restart" in notice.dialog_text, "the plugin says that a restart is needed"):
		notice.get_cancel_button().pressed.emit()
	await _frames(3)


func _toggle_plugin() -> void:
	EditorInterface.set_plugin_enabled("impetus", false)
	_expect(not ProjectSettings.has_setting(AUTOLOAD), "disabling the plugin removes the autoload")
	EditorInterface.set_plugin_enabled("impetus", true)
	await _frames(3)
	_expect(_open_dialog() == null, "there is no offer once Impetus is selected")


func _hover_over_settings() -> void:
	var dialog: Window = _find(get_tree().root, "ProjectSettingsEditor")[0]
	var search: LineEdit = _find(dialog, "LineEdit")[0]
	dialog.popup_centered()
	dialog.size = Vector2i(1000, 700)  # A headless screen has no size to follow.
	search.text = "physics/impetus"
	search.text_changed.emit(search.text)
	await _frames(3)
	var tooltips := ""
	get_tree().root.notify_mouse_entered()
	for page: TreeItem in _pages(_find(dialog, "Tree")[0].get_root()):
		page.select(0)
		await _frames(10)
		for row: Control in _find(dialog, "EditorProperty"):
			var motion := InputEventMouseMotion.new()
			motion.position = Vector2(dialog.position) + row.global_position + row.size * Vector2(0.25, 0.5)
			get_tree().root.push_input(motion)
			if row.is_visible_in_tree() and dialog.gui_get_hovered_control():
				tooltips += dialog.gui_get_hovered_control().tooltip_text + "\n"
	dialog.hide()
	var manual := FileAccess.get_file_as_string(ADDON + "docs/settings.md")
	for setting: Dictionary in ProjectSettings.get_property_list():
		if setting.name.begins_with("physics/impetus/"):
			_expect(setting.name + "\n" in tooltips, setting.name + " has a tooltip")
			_expect(setting.name in manual, setting.name + " is in docs/settings.md")


func _look_for_icons(classes: Array[String]) -> void:
	var manifest := ConfigFile.new()
	manifest.load(ADDON + "impetus.gdextension")
	for type: String in classes:
		if _expect(manifest.has_section_key("icons", type), type + " has an icon"):
			var icon := load(ADDON + manifest.get_value("icons", type)) as Texture2D
			_expect(icon != null and icon.get_size() == Vector2(16, 16), type + "'s icon is 16 pixels across")


func _look_for_clashes(classes: Array[String]) -> void:
	var clashes := FileAccess.get_file_as_string(ADDON + "docs/switching.md").get_slice("## Class-name clashes", 1)
	for type: String in classes:
		var stem := type.trim_suffix("2D").trim_suffix("3D")
		_expect(type.begins_with("Impetus") or stem in clashes, type + " is in docs/switching.md")


## Reads the page that F1 shows, where Godot marks each member that has no text.
func _read_help(type: String) -> void:
	var scripts := EditorInterface.get_script_editor()
	scripts.goto_help("class_name:" + type)
	await _frames(2)
	var pages := _find(scripts, "EditorHelp").filter(func(page: Node) -> bool: return page.name == type)
	if not _expect(pages.size() == 1, type + " has a help page"):
		return
	var page_text: String = _find(pages[0], "RichTextLabel")[0].get_parsed_text()
	var lines := page_text.replace("\u00a0", " ").split("\n", false)
	_expect(lines.size() > 3, type + "'s help page is filled in")
	_expect(Array(lines).any(RegEx.create_from_string(CODE).search), type + "'s help page has an example")
	for index: int in lines.size():
		if "no description" in lines[index]:
			_expect(false, "%s has help for: %s" % [type, lines[index - 1].strip_edges()])
	for constant: String in ClassDB.class_get_integer_constant_list(type, true):
		for index: int in lines.size() - 1:
			if constant + " = " in lines[index]:
				var text := lines[index + 1].strip_edges()
				_expect(text.ends_with(".") and not text.begins_with("●"), "%s.%s has help" % [type, constant])

	for property: Dictionary in ClassDB.class_get_property_list(type, true):
		if property.hint == PROPERTY_HINT_ENUM:
			var enums := "|".join(ClassDB.class_get_enum_list(type, true))
			var row := RegEx.create_from_string(r"\b(%s) *%s\b" % [enums, property.name])
			_expect(enums and row.search("\n".join(lines)), "%s.%s shows its enum by name" % [type, property.name])


## Each node goes into a scene and the inspector once, which also draws its gizmo and asks for its warnings.
func _inspect_nodes(classes: Array[String]) -> void:
	EditorInterface.open_scene_from_path("res://main.tscn")
	await _frames(3)
	var root := EditorInterface.get_edited_scene_root()
	for type: String in classes + STOCK_NODES:
		if ClassDB.is_parent_class(type, &"Node") and ClassDB.can_instantiate(type):
			var node: Node = ClassDB.instantiate(type)
			root.add_child(node)
			node.owner = root
			EditorInterface.edit_node(node)
			await _frames(2)
			EditorInterface.edit_node(root)
			await _frames(1)
			node.free()
	# Playing saves an open scene, with a preview that a headless editor cannot draw.
	if EditorInterface.has_method(&"close_scene"):
		EditorInterface.call(&"close_scene")


func _play() -> void:
	EditorInterface.play_custom_scene("res://main.tscn")
	await _frames(3)
	while EditorInterface.is_playing_scene():
		await _frames(1)


func _close_editor() -> void:
	EditorInterface.get_base_control().get_parent().notification(NOTIFICATION_WM_CLOSE_REQUEST)
	# Adding an autoload counts as an unsaved change.
	for question: ConfirmationDialog in _find(get_tree().root, "ConfirmationDialog"):
		if question.visible:
			question.custom_action.emit(&"discard")


func _classes() -> Array[String]:
	var classes: Array[String] = []
	for type: String in ClassDB.get_class_list():
		if ClassDB.class_get_api_type(type) == ClassDB.API_EXTENSION:
			classes.append(type)
	return classes


func _saved_engines() -> Array:
	var saved := ConfigFile.new()
	saved.load("res://project.godot")
	return ["2d/physics_engine", "3d/physics_engine"].map(
		func(key: String) -> String: return saved.get_value("physics", key, "DEFAULT")
	)


func _open_dialog() -> AcceptDialog:
	for dialog: AcceptDialog in _find(get_tree().root, "AcceptDialog"):
		if dialog.visible and dialog.title == "Impetus":
			return dialog
	return null


func _pages(section: TreeItem) -> Array[TreeItem]:
	var pages: Array[TreeItem] = []
	for item: TreeItem in section.get_children():
		if item.is_selectable(0):
			pages.append(item)
		pages.append_array(_pages(item))
	return pages


func _find(parent: Node, type: String) -> Array[Node]:
	return parent.find_children("*", type, true, false)


func _frames(count: int) -> void:
	for frame: int in count:
		await get_tree().process_frame


func _expect(holds: bool, what: String) -> bool:
	if not holds:
		push_error("expected that " + what)
	return holds
