@tool
extends Node
## Gives tooltips to Impetus's rows in Project Settings, which Godot does only for its own settings.

const TOOLTIPS: Dictionary[String, String] = {
	"physics/impetus/threads":
	(
		"The most threads that a step uses, the main thread included. 0 picks a number that suits the machine.\n"
		+ "Small scenes use fewer. The results are the same on any number."
	),
	"physics/impetus/substeps":
	(
		"The least solver sweeps in each physics tick. More make deep heaps firmer, and cost more time.\n"
		+ "Groups of bodies that need more get more by themselves."
	),
	"physics/impetus/2d/pixels_per_metre":
	(
		"Scales the 2D tolerances, such as the contact margin and the lips that are ignored at seams.\n"
		+ "Set it to about half the height of a person in your game. It changes no position, mass or gravity."
	),
}
## A row's own tooltip is a key into Godot's help: this, and the setting's path.
const HELP_KEY := "property|ProjectSettings|"
## Of a row's width. The rest holds the value.
const NAME_SHARE := 0.5


func _enter_tree() -> void:
	get_tree().node_added.connect(_on_node_added)


func _exit_tree() -> void:
	get_tree().node_added.disconnect(_on_node_added)


func _on_node_added(node: Node) -> void:
	if node is EditorProperty:
		# The inspector fills a row in after adding it, and may free it in the same frame.
		_explain.call_deferred(node.get_instance_id())


## Covers a row's name with a control that has a plain tooltip, and that passes the mouse on to the row.
func _explain(row_id: int) -> void:
	var row := instance_from_id(row_id) as Control
	var setting := row.tooltip_text.trim_prefix(HELP_KEY) if row else ""
	if setting not in TOOLTIPS:
		return
	var cover := Control.new()
	cover.tooltip_text = "%s\n%s" % [setting, TOOLTIPS[setting]]
	cover.mouse_filter = Control.MOUSE_FILTER_PASS
	var fit := func() -> void: cover.size = row.size * Vector2(NAME_SHARE, 1.0)
	fit.call()
	row.resized.connect(fit)
	# The row would lay out a control that is its own child as an editor of the value.
	var holder := Node2D.new()
	holder.add_child(cover)
	row.add_child(holder, false, Node.INTERNAL_MODE_BACK)
