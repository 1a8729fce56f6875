extends RefCounted
## Builds the scene of a guide page from its tables, as a reader does in the editor.

## A path, a type unless the node is already there, and its properties.
const ROW := r"(?m)^\| ([\w/]+) \| (?:`(\w+)` )?\| (`.*` .*)?\|$"
const SETTING := r"`([\w:]+)` (\(.*?\)|[^,]+)"


static func build(page: String, root: Node) -> Node:
	for row in RegEx.create_from_string(ROW).search_all(FileAccess.get_file_as_string("res://manual/" + page)):
		var path := row.get_string(1)
		if row.get_string(2):
			var node: Node = ClassDB.instantiate(row.get_string(2))
			node.name = path.get_file()
			root.get_node("./" + path.get_base_dir()).add_child(node)
			node.owner = root
		for setting in RegEx.create_from_string(SETTING).search_all(row.get_string(3)):
			var node := root.get_node(path)
			var property := setting.get_string(1)
			assert(property.get_slice(":", 0) in node, "%s has no %s" % [path, property])
			node.set_indexed(property, _value(node, property, setting.get_string(2).strip_edges()))
	return root


static func _value(node: Node, property: String, text: String) -> Variant:
	var type := typeof(node.get_indexed(property))
	var value: Variant = float(text)
	if text.begins_with("("):
		value = str_to_var(type_string(type) + text)
	elif type == TYPE_COLOR:
		value = Color(text)
	elif text.begins_with("New "):
		value = ClassDB.instantiate(text.trim_prefix("New "))
	elif property == "script":
		value = load("res://manual/" + text)
	elif type == TYPE_BOOL:
		value = text == "on"
	elif type == TYPE_NODE_PATH:
		value = node.get_path_to(node.owner.get_node(text))
	elif not text.is_valid_float():
		value = ClassDB.class_get_integer_constant(node.get_class(), text.to_upper().replace(" ", "_"))
	# The inspector shows degrees.
	return value * PI / 180 if property == "rotation" else value
