extends "res://lib/check.gd"
## Runs the scripts of the manual, which the runner copies to `res://manual`.

const Transcript := preload("res://api/manual/transcript.gd")

var _transcript := Transcript.new()


func before() -> void:
	OS.add_logger(_transcript)


func after() -> void:
	OS.remove_logger(_transcript)
	for action: StringName in InputMap.get_actions():
		Input.action_release(action)


func sample(script: String) -> Node:
	return load("res://manual/%s.gd" % script).new()


## A script that an earlier manual had. Games are built on those, so they never change.
func former(script: String) -> Node:
	return load("res://api/manual/former/%s.gd" % script).new()


## The lines that were printed with [param words] in them.
func printed(words: String) -> Array[String]:
	return _transcript.lines.filter(func(line: String) -> bool: return words in line)


## The number after [param words] in the first such line, or NaN.
func printed_number(words: String) -> float:
	return printed(words)[0].get_slice(words, 1).to_float() if printed(words) else NAN


func hold(action: StringName, time: float) -> void:
	Input.action_press(action)
	await seconds(time)
	Input.action_release(action)


func set_key(key: Key, pressed: bool) -> void:
	var event := InputEventKey.new()
	event.keycode = key
	event.pressed = pressed
	Input.parse_input_event(event)
	Input.flush_buffered_events()


func named(node: Node, node_name: String) -> Node:
	node.name = node_name
	return node
