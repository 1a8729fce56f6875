extends RefCounted
## Makes random calls, which it learns from ClassDB: every method of the server, of its direct states and of each
## class of Impetus. Callbacks and signals make further calls.

const Values := preload("res://api/fuzz/values.gd")
const Bystander := preload("res://lib/bystander.gd")

## Godot's nodes that give the others something to act on.
const STOCK: Array[String] = [
	"RigidBody", "RigidBody", "StaticBody", "AnimatableBody", "CharacterBody", "Area", "PinJoint", "Skeleton"
]
const STOCK_SIGNALS: Array[String] = ["body_entered", "body_exited", "area_entered", "sleeping_state_changed"]
## They would rightly disturb the bystander if they were given its space.
const NOT_AT_HOME: Array[String] = [
	"free_rid", "space_set_active", "space_set_param", "area_set_param", "space_restore"
]
const KINDS: Array[String] = ["soft_body", "space", "shape", "joint", "area", "body"]
## By a word in a class's name, the parent that it needs.
const PARENTS := {"Joint": "Joint", "Bone": "Skeleton", "Blend": "RigidBody", "Fracture": "RigidBody"}
const MOST_NODES := 40
const MOST_RIDS := 6
const MAX_DEPTH := 3

var values := Values.new()
## Each entry has a class and the description of one of its methods.
var methods: Array[Array] = []
## The names of the methods that have been called.
var called := {}
var calls := 0
var nested_calls := 0

var _rig: Bystander
var _suffix: String
var _classes: Array[String] = []
var _deck: Array[Array] = []
## By kind. Freed ones stay until they are replaced.
var _rids := {}
var _made: Array[RID] = []
var _foreign: Array[RID] = []
var _shapes: Array[Resource] = []
var _mesh := BoxMesh.new()
## Nodes, direct states and reference-counted objects, alive or not.
var _objects: Array = []
## The objects that are being called or are emitting, which Godot does not let a script free.
var _busy: Array = []
var _depth := 0
var _nested_left := 0
var _traces := OS.has_environment("FUZZ_TRACE")


func _init(rig: Bystander, seed_value: int) -> void:
	_rig = rig
	_suffix = "2D" if rig.flat else "3D"
	values.rng.seed = seed_value
	values.hostility = [0.02, 0.1, 0.3][seed_value % 3]
	values.unit = rig.unit
	for name in ClassDB.get_class_list():
		var is_ours := ClassDB.class_get_api_type(name) == ClassDB.API_EXTENSION
		if is_ours and not name.ends_with("3D" if rig.flat else "2D") and not name.begins_with("ImpetusPhysics"):
			_classes.append(name)
	for name: String in _classes + ["PhysicsServer", "PhysicsDirectBodyState", "PhysicsDirectSpaceState"].map(_named):
		for method in ClassDB.class_get_method_list(name, true):
			if not method.flags & METHOD_FLAG_VIRTUAL:
				methods.append([name, method])
	methods.sort_custom(func(a: Array, b: Array) -> bool: return a[0] + a[1].name < b[0] + b[1].name)
	_shapes = [rig.prism([rig.xy(0, 0), rig.xy(1, 0), rig.xy(0, 1)]), rig.level_strip(-1, 1), rig.box(1, 1), rig.ball(1)]
	for name in ClassDB.get_inheriters_from_class(_named("Shape")):
		_shapes.append(ClassDB.instantiate(name))
	_foreign = [RID(), _mesh.get_rid(), rig.get_viewport().get_viewport_rid(), rid_from_int64(-1)]
	for kind in KINDS:
		_rids[kind] = []
	for i in 12:
		_add_server_objects()
		_add_node(_named(values.pick(STOCK)))


## Makes [param count] calls, and lets callbacks make as many until the next time.
func act(count: int) -> void:
	_nested_left = count
	_rig.server.set_active(true)
	for i in count:
		_act_once()
	# Godot no longer steps a world that has a history.
	for history: Variant in _rig.find_children("*", _named("ImpetusHistory"), true, false):
		if is_instance_valid(history):
			_busy.append(history)
			history.step(_rig.DT)
			_busy.erase(history)


func free_everything() -> void:
	_nested_left = 0
	_rig.server.set_active(true)
	for object: Variant in _objects:
		if is_instance_valid(object) and object is Node:
			object.free()
	while _made:
		_rig.server.free_rid(_made.pop_at(values.rng.randi() % _made.size()))
	_objects.clear()


func _named(stem: String) -> String:
	return stem + _suffix


func _trace(parts: Array) -> void:
	if _traces:
		print("\t".repeat(_depth), parts)


func _act_once() -> void:
	calls += 1
	if values.one_in(6):
		_change_scene()
		return
	if _deck.is_empty():
		_deck = methods.duplicate()
	var entry: Array = _deck.pop_at(values.rng.randi() % _deck.size())
	_call(entry[0], entry[1])


func _call(owner: String, method: Dictionary) -> void:
	var is_static: bool = method.flags & METHOD_FLAG_STATIC
	var target: Object = null if is_static else _target(owner)
	if target == null and not is_static:
		return
	var arguments := []
	for argument: Dictionary in method.args:
		arguments.append(_argument(method.name, argument, arguments))
	_trace([owner, target, method.name, arguments])
	called[owner + "." + method.name] = true
	_busy.append(target)
	var result: Variant
	if is_static:
		result = ClassDB.callv("class_call_static", [owner, method.name] + arguments)
	else:
		result = target.callv(method.name, arguments)
	_busy.pop_back()
	if result is RID and method.name.ends_with("_create"):
		_made.append(_remember(result, method.name))
	elif typeof(result) == TYPE_OBJECT and is_instance_valid(result) and result.get_class().begins_with("Impetus"):
		_objects.append(result)


func _target(owner: String) -> Object:
	var server := _rig.server
	if owner == _named("PhysicsServer"):
		return server
	if owner == _named("PhysicsDirectSpaceState"):
		return server.space_get_direct_state(_rid("space"))
	if owner == _named("PhysicsDirectBodyState") and not values.one_in(4):
		return server.body_get_direct_state(_rid("body"))
	var found := _find(owner)
	if found and not values.one_in(12) or not ClassDB.can_instantiate(owner):
		return found
	return _add_node(owner) if ClassDB.is_parent_class(owner, "Node") else _parameters(owner)


func _find(kind: String) -> Object:
	_objects = _objects.filter(is_instance_valid)
	return values.pick(_objects.filter(func(object: Object) -> bool: return object.is_class(kind)))


func _argument(method: String, argument: Dictionary, earlier: Array) -> Variant:
	var name: String = argument.name
	var value: Variant
	match argument.type:
		TYPE_NIL:
			value = _variant(method, name, earlier)
		TYPE_RID:
			value = _rid("soft_body" if method.begins_with("soft_body") and earlier.is_empty() else name)
			if value == _rig.space and method in NOT_AT_HOME:
				value = RID()
		TYPE_INT:
			value = _integer(method, argument)
		TYPE_OBJECT:
			value = null if values.is_odd() else _object(argument.class_name)
		TYPE_CALLABLE:
			value = Callable() if values.is_odd() else _callback
		TYPE_ARRAY when argument.hint_string == "RID":
			value = Array(range(values.pick([0, 1, 3, 3])).map(_rid.bind("body").unbind(1)), TYPE_RID, &"", null)
		TYPE_ARRAY when argument.hint_string:
			value = []
		_:
			value = values.of_type(argument.type)
	return value


func _integer(method: String, argument: Dictionary) -> int:
	var name: String = argument.name
	if "layer" in method + name or "mask" in method + name:
		return values.pick([1, 1, 3, 0, ~Bystander.LAYER])
	if name == "id":
		var node := _find("Node")
		return node.get_instance_id() if node and not values.is_odd() else values.integer(1)
	# Godot allocates the results before Impetus is asked.
	if name.begins_with("max_") and method in ["intersect_point", "intersect_shape", "collide_shape"]:
		return values.pick([0, 1, 32])
	var enumeration: PackedStringArray = argument.class_name.split(".")
	if enumeration.size() == 2:
		return values.integer(ClassDB.class_get_enum_constants(enumeration[0], enumeration[1]).size())
	return values.integer(3)


## A setter mostly gets the type that its getter returns.
func _variant(method: String, name: String, earlier: Array) -> Variant:
	var server := _rig.server
	if method == "shape_set_data":
		var type: int = server.shape_get_type(earlier[0])
		var alike := _shapes.filter(func(shape: Resource) -> bool: return server.shape_get_type(shape.get_rid()) == type)
		return values.like(server.shape_get_data(values.pick(alike).get_rid()) if alike else null)
	if "_set_" in method and server.has_method(method.replace("_set_", "_get_")):
		return values.like(server.callv(method.replace("_set_", "_get_"), earlier))
	if name == "body" and not values.is_odd():
		return values.pick([_find("Node"), _rid("body")])
	return values.anything()


func _object(kind: String) -> Object:
	if ClassDB.is_parent_class(kind, "Resource"):
		return values.pick(_shapes) if kind.begins_with("Shape") else null
	var is_made_here := kind.begins_with("Physics") and ClassDB.is_parent_class(kind, "RefCounted")
	return _parameters(kind) if is_made_here else _find(kind)


## One of the objects that carry a query's arguments.
func _parameters(kind: String) -> Object:
	var object: Object = ClassDB.instantiate(kind)
	for property in ClassDB.class_get_property_list(kind):
		if property.type != TYPE_NIL and property.name != "script" and not values.one_in(4):
			var value: Variant = _argument(property.name, property, [])
			_trace([kind, property.name, value])
			object.set(property.name, value)
	return object


func _rid(name: String) -> RID:
	var kinds := KINDS.filter(func(kind: String) -> bool: return kind in name)
	if name == "mesh" or values.is_odd() and values.one_in(2):
		return _mesh.get_rid() if values.one_in(2) else values.pick(_foreign)
	var kind: String = kinds[0] if kinds and not values.is_odd() else values.pick(KINDS)
	if kind == "space" and values.one_in(2):
		return _rig.space
	# The newest is the least likely to have been freed.
	return RID() if _rids[kind].is_empty() else _rids[kind].back() if values.one_in(3) else values.pick(_rids[kind])


## [param name] has the RID's kind in it.
func _remember(rid: RID, name: String) -> RID:
	var list: Array = _rids[KINDS.filter(func(kind: String) -> bool: return kind in name)[0]]
	list.append(rid)
	if list.size() > MOST_RIDS:
		var old: RID = list.pop_at(values.rng.randi() % MOST_RIDS)
		if old in _made:
			_made.erase(old)
			_rig.server.free_rid(old)
	return rid


func _add_server_objects() -> void:
	var server := _rig.server
	var at := Vector3(values.number(-2, 2, false), values.number(0, 2, false), 0)
	var shape := _remember(_rig.server_ball(), "shape")
	var other := _rid("body")
	var body := _remember(_rig.server_body(shape, at, _rid("space")), "body")
	var area := _remember(_rig.server_area(shape, at, _rid("space")), "area")
	server.body_set_max_contacts_reported(body, 4)
	server.body_set_force_integration_callback(body, _callback)
	server.area_set_monitor_callback(area, _callback)
	_made.append_array([shape, body, area, _remember(_rig.server_pin(body, other, at), "joint")])
	if values.one_in(4):
		var space := _remember(server.space_create(), "space")
		server.space_set_active(space, values.one_in(2))
		_made.append(space)
	if not _rig.flat and values.one_in(4):
		var soft := _remember(server.soft_body_create(), "soft_body")
		server.soft_body_set_mesh(soft, _mesh.get_rid())
		server.soft_body_set_space(soft, _rid("space"))
		_made.append(soft)


func _add_node(kind: String) -> Node:
	var node: Node = ClassDB.instantiate(kind)
	var is_ours := kind in _classes
	if node.is_class(_named("CollisionObject")):
		_rig.attach(node, values.pick(_shapes.slice(0, 4) if values.one_in(2) else _shapes))
		_remember(node.get_rid(), "area" if kind.begins_with("Area") else "body")
	if node.is_class(_named("Node")) and not is_ours:
		node.transform = _rig.pose(Vector3(values.number(-2, 2, false), values.number(0, 3, false), 0))
	for setting: Array in [["contact_monitor", true], ["max_contacts_reported", 4]]:
		node.set(setting[0], setting[1])
	if node is Skeleton3D:
		_add_bones(node)
	for description in node.get_signal_list():
		if description.name in STOCK_SIGNALS or is_ours and not ClassDB.class_has_signal(_named("Node"), description.name):
			node.connect(description.name, _on_signal.bind(node.get_instance_id(), is_ours))
	var parent: Node = _parent_for(kind) if is_ours else _rig
	_trace(["add", node, parent])
	_objects.append(node)
	_busy.append(node)
	parent.add_child(node)
	if is_ours and is_instance_valid(node) and node.get_parent() is Skeleton3D:
		parent.move_child(node, 0)
	_busy.pop_back()
	for end: String in ["node_a", "node_b"]:
		var body: Node = _find(_named("PhysicsBody"))
		if end in node and body and body.is_inside_tree():
			node.set(end, body.get_path())
	return node


func _add_bones(skeleton: Skeleton3D) -> void:
	var simulator := PhysicalBoneSimulator3D.new()
	skeleton.add_child(simulator)
	for index in 2:
		skeleton.add_bone(str(index))
		skeleton.set_bone_parent(index, index - 1)
		var bone := PhysicalBone3D.new()
		bone.set("bone_name", str(index))
		bone.joint_type = PhysicalBone3D.JOINT_TYPE_CONE
		_rig.attach(bone, _shapes[3])
		simulator.add_child(bone)
		_objects.append(bone)


func _add_tile_map() -> TileMapLayer:
	var map := TileMapLayer.new()
	var atlas := TileSetAtlasSource.new()
	atlas.texture = GradientTexture2D.new()
	atlas.create_tile(Vector2i.ZERO)
	map.tile_set = TileSet.new()
	map.tile_set.add_physics_layer()
	map.tile_set.add_source(atlas)
	var tile := atlas.get_tile_data(Vector2i.ZERO, 0)
	tile.add_collision_polygon(0)
	tile.set_collision_polygon_points(0, 0, [Vector2(-8, -8), Vector2(8, -8), Vector2(8, 8), Vector2(-8, 8)])
	for x in range(-4, 4):
		map.set_cell(Vector2i(x, values.integer(3) % 8), 0, Vector2i.ZERO)
	_rig.add_child(map)
	_objects.append(map)
	return map


func _parent_for(kind: String) -> Node:
	if "Tile" in kind and not values.one_in(4):
		return _add_tile_map()
	var words := PARENTS.keys().filter(func(word: String) -> bool: return word in kind)
	var parent: Node = _find("Node" if values.one_in(6) else _named(PARENTS[words[0]] if words else "PhysicsBody"))
	return parent if parent and not values.one_in(8) else _rig


func _change_scene() -> void:
	var node: Node = _find("Node")
	var is_full := _objects.size() > MOST_NODES
	var action: String = values.pick(["server", "stock", "stock", "move", "move", "set", "set", "leave", "free", "queue"])
	if is_full and action == "stock":
		action = "free"
	if is_full and _objects[0] is not Node:
		_objects.pop_front()
	_trace([action, node])
	if action == "server":
		_add_server_objects()
	elif action == "stock" or node == null:
		_add_node(_named(values.pick(STOCK)))
	elif action == "move":
		_move(node)
	elif action == "set":
		_set_property(node)
	elif action == "queue" or _is_busy(node):
		node.queue_free()
	elif action == "free":
		_busy.append("leaving")
		node.free()
		_busy.pop_back()
	else:
		_busy.append("leaving" if node.get_parent() else node)
		if node.get_parent():
			node.get_parent().remove_child(node)
		elif node.get_class() != "PhysicalBone3D":
			_rig.add_child(node)
		_busy.pop_back()


## Unlike a call, this lets a value of any type through to the setter.
func _set_property(node: Node) -> void:
	var property: Variant = values.pick(ClassDB.class_get_property_list(node.get_class(), true))
	if property and node.get_class() in _classes:
		var value: Variant = _argument(property.name, property, []) if property.type != TYPE_NIL else null
		if values.is_odd() and not ("mask" in property.name or "layer" in property.name):
			value = values.anything()
		_trace([property.name, value])
		_busy.append(node)
		node.set(property.name, value)
		_busy.pop_back()


func _move(node: Node) -> void:
	_busy.append(node)
	if node.is_class(_named("CharacterBody")) and node.is_inside_tree():
		node.velocity = values.of_type(typeof(node.velocity))
		node.move_and_slide()
	elif node.is_class(_named("Node")):
		node.transform = values.of_type(typeof(node.transform))
	_busy.pop_back()


## Godot's own nodes walk their lists while they emit or lose a child, so then nothing may leave the tree at once.
func _is_busy(node: Node) -> bool:
	var holds := func(other: Variant) -> bool:
		if typeof(other) == TYPE_STRING:
			return true
		return is_instance_valid(other) and other is Node and (node == other or node.is_ancestor_of(other))
	return _busy.any(holds)


func _on_signal(...arguments: Array) -> void:
	_busy.append(instance_from_id(arguments[-2]) if arguments[-1] else "stock")
	_callback()
	_busy.pop_back()


func _callback(..._arguments: Array) -> void:
	if _depth < MAX_DEPTH and _nested_left > 0 and values.one_in(2):
		_nested_left -= 1
		nested_calls += 1
		_depth += 1
		_act_once()
		_depth -= 1
