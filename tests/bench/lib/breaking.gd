extends RefCounted
## A wall of 100 pieces with a picture, in either dimension, and the same pieces as a script would make them.

const PIECES := 100

var body: Node
var fracture: Node
var pieces: Array = []

var _is_flat: bool
## For each piece, copies of its nodes.
var _models: Array[Node] = []


func _init(is_flat: bool) -> void:
	_is_flat = is_flat


## Replaces the wall and its pieces with a new wall, which is not cut yet.
func rebuild(scene: Node, seed_value: int) -> void:
	clear()
	body = _make("StaticBody")
	var holder: Node = _make("CollisionShape")
	var look: Node = Sprite2D.new() if _is_flat else MeshInstance3D.new()
	if _is_flat:
		holder.shape = RectangleShape2D.new()
		holder.shape.size = Vector2(400, 300)
		look.texture = ImageTexture.create_from_image(Image.create_empty(400, 300, false, Image.FORMAT_L8))
	else:
		holder.shape = BoxShape3D.new()
		holder.shape.size = Vector3(4, 3, 0.5)
		look.mesh = BoxMesh.new()
		look.mesh.size = holder.shape.size
	fracture = _make("ImpetusFracture")
	fracture.piece_count = PIECES
	fracture.seed = seed_value
	fracture.fractured.connect(func(freed: Array, _at: Variant) -> void: pieces.assign(freed))
	for child: Node in [holder, look, fracture]:
		body.add_child(child)
	scene.add_child(body)


func clear() -> void:
	for node: Node in pieces + ([body] if body else []):
		node.free()
	pieces.clear()
	body = null


## Cuts the wall now, and frees all its pieces.
func shatter() -> void:
	fracture.shatter()


## Keeps the pieces that there are as the models for [method copy_models].
func keep_models(scene: Node) -> void:
	for piece: Node in pieces:
		_models.append(piece.duplicate())
	scene.tree_exiting.connect(func() -> void: _models.map(func(model: Node) -> void: model.free()))


## What a game does with pieces that were made beforehand.
func copy_models() -> void:
	for model in _models:
		pieces.append(model.duplicate())
		body.get_parent().add_child(pieces[-1])


func _make(kind: String) -> Object:
	return ClassDB.instantiate(kind + ("2D" if _is_flat else "3D"))
