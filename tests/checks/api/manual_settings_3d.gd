extends "res://api/manual/rig.gd"
## The script of `docs/settings.md`, which tells the engines apart.


func engines() -> Array[String]:
	return ALL_ENGINES


func check_another_engine_is_noticed() -> void:
	await expect_error("tuned for Impetus", add_child.bind(sample("engine_check")), 0 if on_impetus else 1)
