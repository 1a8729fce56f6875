@tool
extends ConfirmationDialog
## Offers to select Impetus for 2D and for 3D, and then to restart the editor.

const ENGINE := "Impetus"
const DIMENSIONS: Array[String] = ["2d", "3d"]
const SETTING := "physics/%s/physics_engine"
const RESTART_NOTICE := (
	"Restart the editor to finish switching to Impetus. Your game already runs on it, but until then"
	+ " the editor may warn that a node needs Impetus."
)
const WIDTH := 440.0

var _boxes: Dictionary[String, CheckBox] = {}


func _init() -> void:
	ok_button_text = "Select"
	cancel_button_text = "Not Now"
	var rows := VBoxContainer.new()
	var question := Label.new()
	question.text = "Make Impetus this project's physics engine?"
	rows.add_child(question)
	for dimension: String in DIMENSIONS:
		var box := CheckBox.new()
		box.text = "For %s (now %s)" % [dimension.to_upper(), ProjectSettings.get_setting(SETTING % dimension)]
		box.button_pressed = true
		box.disabled = is_selected(dimension)
		rows.add_child(box)
		_boxes[dimension] = box
	add_child(rows)
	confirmed.connect(_select)


static func is_selected(dimension: String) -> bool:
	return ProjectSettings.get_setting(SETTING % dimension) == ENGINE


## Godot picks its physics engines once, as it starts.
static func needs_restart() -> bool:
	var running: Dictionary[String, String] = {"2d": PhysicsServer2D.get_class(), "3d": PhysicsServer3D.get_class()}
	for dimension: String in DIMENSIONS:
		if is_selected(dimension) and not running[dimension].begins_with(ENGINE):
			return true
	return false


## Shows a dialog over whichever one is open, and frees it once it is answered.
static func show_once(dialog: AcceptDialog) -> void:
	dialog.title = ENGINE
	dialog.dialog_autowrap = true
	dialog.get_label().custom_minimum_size.x = WIDTH * EditorInterface.get_editor_scale()
	dialog.confirmed.connect(dialog.queue_free)
	dialog.canceled.connect(dialog.queue_free)
	EditorInterface.popup_dialog_centered(dialog)


## [param host] is the window that the offer was made in, such as Project Settings.
static func _restart(host: Window) -> void:
	# Godot may have to ask about a scene, and cannot while another dialog is open.
	if host is AcceptDialog:
		host.hide()
	# Saving a scene that has no file yet would open a second dialog beside that question.
	EditorInterface.restart_editor("" not in EditorInterface.get_open_scenes())


func _select() -> void:
	for dimension: String in DIMENSIONS:
		if _boxes[dimension].button_pressed:
			ProjectSettings.set_setting(SETTING % dimension, ENGINE)
	ProjectSettings.save()
	if needs_restart():
		var notice := ConfirmationDialog.new()
		notice.dialog_text = RESTART_NOTICE
		notice.ok_button_text = "Save & Restart"
		notice.cancel_button_text = "Later"
		notice.confirmed.connect(_restart.bind(get_parent().get_window()))
		# Only once this dialog is gone, or the notice would be its child and go with it.
		tree_exited.connect(show_once.bind(notice), CONNECT_DEFERRED)
