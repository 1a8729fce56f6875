extends Node
## The frame around the gallery: a menu of the scenes, and a title, controls and read-out over each.
##
## Arguments after "--": a scene's name, then optionally "--self-play", "--screenshot FILE" or "--thumbnail FILE".

const Catalogue := preload("res://shell/catalogue.gd")
const EngineChoice := preload("res://shell/engine_choice.gd")
const Unattended := preload("res://shell/unattended.gd")

var _scene_name := Catalogue.MENU
var _scene: Node

@onready var _menu: Control = %Menu
@onready var _overlay: Control = %Overlay
@onready var _engines: OptionButton = %Engines


func _ready() -> void:
	EngineChoice.confirm()
	for engine: String in EngineChoice.ENGINES:
		_engines.add_item(engine)
		if engine == EngineChoice.current():
			_engines.select(_engines.item_count - 1)
	var arguments := OS.get_cmdline_user_args()
	open(arguments[0] if arguments else Catalogue.MENU)
	if arguments.size() > 1:
		var picture := arguments[2] if arguments.size() > 2 else ""
		Unattended.run(_scene if _scene else _menu, picture, arguments[1] == "--thumbnail")


func _unhandled_key_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if key.pressed and key.keycode == KEY_ESCAPE:
		open(Catalogue.MENU)
	elif key.pressed and not key.echo and key.keycode == KEY_R:
		reset()


func open(scene_name: String) -> void:
	if _scene:
		remove_child(_scene)
		_scene.queue_free()
		_scene = null
	var left := _scene_name
	_scene_name = scene_name
	_menu.visible = scene_name == Catalogue.MENU
	_overlay.visible = not _menu.visible
	if _menu.visible:
		_show_menu(left)
		return
	var packed := Catalogue.load_scene(scene_name)
	if packed:
		var about := Catalogue.describe(packed)
		(%Title as Label).text = about.title
		(%Summary as Label).text = about.summary
		(%Controls as Label).text = about.controls
		if "needs_impetus" in about and EngineChoice.current() != EngineChoice.IMPETUS:
			(%Summary as Label).text = "This scene runs only on Impetus, because " + about.needs_impetus
			(%Controls as Label).text = "Pick Impetus at the top right"
			return
		_scene = packed.instantiate()
		add_child(_scene)


func reset() -> void:
	open(_scene_name)


func _fill_menu() -> void:
	for scene_name: String in Catalogue.names():
		var about := Catalogue.describe(Catalogue.load_scene(scene_name))
		var card := preload("res://shell/card.tscn").instantiate() as Button
		card.name = scene_name
		(card.get_node(^"%Title") as Label).text = about.title
		(card.get_node(^"%Picture") as TextureRect).texture = Catalogue.thumbnail(scene_name)
		card.mouse_entered.connect(card.grab_focus)
		card.focus_entered.connect((%Caption as Label).set_text.bind(about.summary))
		card.pressed.connect(open.bind(scene_name))
		%Cards.add_child(card)


## Puts the keyboard on the card of the scene that was just left, or else on the first.
func _show_menu(left: String) -> void:
	if %Cards.get_child_count() == 0:
		_fill_menu()
	var card: Button = %Cards.get_node(left) if %Cards.has_node(left) else %Cards.get_child(0)
	card.grab_focus()


func _on_engine_selected(index: int) -> void:
	EngineChoice.relaunch(_engines.get_item_text(index), [_scene_name])
	get_tree().quit()
