extends RefCounted
## Reads every getter of the server on a new object of each kind.

## The kinds of joint, with what their makers take after the joint.
const JOINTS_2D := {"pin": "vab", "groove": "vvvab", "damped_spring": "vvab"}
const JOINTS_3D := {"pin": "avbv", "hinge": "atbt", "slider": "atbt", "cone_twist": "atbt", "generic_6dof": "atbt"}

var _class: String
var _server: Object
var _answers := {}


## Some getters log errors.
func read_all(flat: bool) -> Dictionary:
	_class = "PhysicsServer2D" if flat else "PhysicsServer3D"
	_server = Engine.get_singleton(_class)
	var space: RID = _server.space_create()
	var made: Array[RID] = [space]
	_read("space", "space_", space)
	_read("space", "area_get_param", space)
	for method in ClassDB.class_get_method_list(_class, true):
		var kind: String = method.name.trim_suffix("_create")
		if method.name.ends_with("_create") and kind not in ["space", "custom_shape"]:
			made.append(_server.call(method.name))
			_read(kind, "shape_" if kind.ends_with("_shape") else kind + "_", made[-1])
	var arguments := {"a": _server.body_create(), "b": _server.body_create()}
	made.append_array(arguments.values())
	for body: RID in arguments.values():
		_server.body_set_space(body, space)
	arguments.merge({"v": Vector2.ONE} if flat else {"v": Vector3.ONE, "t": Transform3D.IDENTITY})
	var joints := JOINTS_2D if flat else JOINTS_3D
	for kind: String in joints:
		made.append(_server.joint_create())
		var given := Array(joints[kind].split()).map(func(letter: String) -> Variant: return arguments[letter])
		_server.callv("joint_make_" + kind, [made[-1]] + given)
		for prefix: String in ["joint_", kind + "_joint_"]:
			_read(kind + " joint", prefix, made[-1])
			_read("no joint", prefix, RID())
	made.reverse()
	made.map(_server.free_rid)
	return _answers


func _read(subject: String, prefix: String, rid: RID) -> void:
	for method in ClassDB.class_get_method_list(_class, true):
		var title: String = method.name
		if title.begins_with(prefix) and ("_get_" in title or "_is_" in title):
			for choice: Array in _choices(method.args.slice(1)):
				var answer: Variant = _server.callv(title, [rid] + choice.map(func(pair: Array) -> int: return pair[1]))
				var names := choice.map(func(pair: Array) -> String: return pair[0])
				if answer is RID:
					answer = answer.is_valid()
				elif answer == null or answer is Object:
					answer = "null" if answer == null else "object"
				_answers["%s: %s(%s)" % [subject, title, ", ".join(names)]] = answer


## Every list of names and values for these arguments. There is none unless all are enums.
func _choices(arguments: Array) -> Array:
	if arguments.is_empty():
		return [[]]
	var values := []
	var enum_name: String = arguments[0].class_name
	if enum_name == "Vector3.Axis":
		values = [["X", 0], ["Y", 1], ["Z", 2]]
	elif enum_name.begins_with(_class):
		for constant in ClassDB.class_get_enum_constants(_class, enum_name.get_extension()):
			if not constant.ends_with("_MAX"):
				values.append([constant, ClassDB.class_get_integer_constant(_class, constant)])
	var lists := []
	for value: Array in values:
		lists.append_array(_choices(arguments.slice(1)).map(func(rest: Array) -> Array: return [value] + rest))
	return lists
