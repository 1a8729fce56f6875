extends "res://lib/check.gd"
## What the harness promises to API tests.

const PROBE_SETTING := "harness/probe"


func engines() -> Array[String]:
	return ALL_ENGINES


func settings() -> Dictionary:
	return {PROBE_SETTING: Vector2(1, 2), "autoload/HarnessProbe": "*res://lib/rig.gd"}


func check_the_engine_is_known() -> void:
	same("on_impetus", on_impetus, engine_name == IMPETUS)
	same("addon loaded", ClassDB.class_exists("ImpetusPhysicsServer3D"), true)


func check_settings_and_autoloads_apply() -> void:
	same("setting", ProjectSettings.get_setting(PROBE_SETTING), Vector2(1, 2))
	same("autoload", get_tree().root.has_node("HarnessProbe"), true)


func check_messages_can_be_expected() -> void:
	await expect_error("mass is NaN", push_error.bind("the mass is NaN"))
	await expect_warning("scale", push_warning.bind("scale is ignored"))
	var later := func() -> void:
		await ticks(2)
		push_error("late")
	var messages := await errors_during(later)
	same("collected", "|".join(messages), "ERROR: late")
