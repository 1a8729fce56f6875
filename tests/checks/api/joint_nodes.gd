extends "res://lib/check.gd"
## What all subclasses of ImpetusJoint have in common.

const KINDS: Array[String] = ["Weld", "Distance", "Wheel", "Gear", "Pulley"]


func engines() -> Array[String]:
	return ALL_ENGINES


func check_the_defaults() -> void:
	var defaults := {
		"Weld": {"frequency": 0.0, "damping_ratio": 1.0},
		"Distance": {"min_length": 0.0, "max_length": -1.0, "frequency": 0.0, "reel_speed": 0.0, "max_reel_force": INF},
		"Wheel": {"frequency": 3.0, "damping_ratio": 0.7, "travel": 0.3 * unit, "max_motor_torque": 0.0},
		"Gear": {"ratio": 1.0},
		"Pulley": {"ratio": 1.0},
	}
	for kind in KINDS:
		var joint: Node = make("Impetus%sJoint" % kind)
		same(kind, [joint.is_class("ImpetusJoint2D" if flat else "ImpetusJoint3D"), joint.enabled], [true, true])
		for property: String in defaults[kind]:
			same(property, is_equal_approx(joint.get(property), defaults[kind][property]), true)
		joint.free()


func check_bad_values_are_refused() -> void:
	var ratios := [["Gear", "ratio", INF], ["Pulley", "ratio", 0.0]]
	for bad: Array in ratios + [["Weld", "frequency", -1.0], ["Distance", "max_length", NAN]]:
		var joint: Node = make("Impetus%sJoint" % bad[0])
		var before: float = joint.get(bad[1])
		await expect_error(bad[1], func() -> void: joint.set(bad[1], bad[2]))
		same(bad[1], joint.get(bad[1]), before)
		joint.free()


func check_it_holds_to_the_world_until_it_is_disabled() -> void:
	var weight := rigid(box(1, 1), xy(2, 0))
	var weld: Node = make("ImpetusWeldJoint")
	weld.node_a = weight.get_path()
	if not on_impetus:
		await expect_error("needs Impetus", func() -> void: add_child(weld))
		return
	add_child(weld)
	await seconds(1)
	near_vector("held", position_of(weight), xy(2, 0), 0.002)
	var force: Variant = ClassDB.class_call_static("Impetus2D" if flat else "Impetus3D", "joint_get_force", weld.get_rid())
	near_vector("force on its only body", from_engine(force), xy(0, G), 0.1)
	weld.enabled = false
	await seconds(0.5)
	var caught := position_of(weight)
	at_most("fallen", caught.y, -1)
	weld.enabled = true
	await seconds(0.5)
	near_vector("held where it then was", position_of(weight), caught, 0.002)
