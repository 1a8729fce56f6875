@tool
extends EditorPlugin
## Sets a project up for Impetus. It names no class of the library, so that it can say when that is missing.

const EngineDialog := preload("editor/engine_dialog.gd")
const SettingTooltips := preload("editor/setting_tooltips.gd")
## Samples previous velocities on other physics engines, and idles on Impetus.
const AUTOLOAD := "ImpetusVelocities"
const MENU_ITEM := "Select Impetus as the Physics Engine..."
const NO_LIBRARY := (
	"Impetus could not be loaded on %s (%s). Download a release that has a library for this platform, or build one"
	+ " with `cargo xtask install`. Then reload the project and enable the plugin again."
)


func _enter_tree() -> void:
	add_child(SettingTooltips.new())
	add_tool_menu_item(MENU_ITEM, _offer_engine)
	if _has_library() and EngineDialog.needs_restart():
		EditorInterface.get_editor_toaster().push_toast(EngineDialog.RESTART_NOTICE)


func _exit_tree() -> void:
	remove_tool_menu_item(MENU_ITEM)


func _enable_plugin() -> void:
	if _has_library() and not ProjectSettings.has_setting("autoload/" + AUTOLOAD):
		var folder := (get_script() as Script).resource_path.get_base_dir()
		add_autoload_singleton(AUTOLOAD, folder.path_join("velocity_tracker.tscn"))
	if not (EngineDialog.is_selected("2d") and EngineDialog.is_selected("3d") and _has_library()):
		_offer_engine.call_deferred()


func _disable_plugin() -> void:
	if ProjectSettings.has_setting("autoload/" + AUTOLOAD):
		remove_autoload_singleton(AUTOLOAD)


func _has_library() -> bool:
	return ClassDB.class_exists(&"ImpetusPhysicsServer3D")


func _offer_engine() -> void:
	if _has_library():
		EngineDialog.show_once(EngineDialog.new())
		return
	var notice := AcceptDialog.new()
	notice.dialog_text = NO_LIBRARY % [OS.get_name(), Engine.get_architecture_name()]
	EngineDialog.show_once(notice)
