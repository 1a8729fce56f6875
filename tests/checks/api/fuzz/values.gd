extends RefCounted
## Random values of any type: mostly what a game would pass, and sometimes anything but.

const INT32_TOP := 0x7fffffff
const INT64_TOP := 0x7fffffffffffffff
const ODD_FLOATS: Array[float] = [NAN, INF, 1e300, 1e30, 1e18, 1e12, 1e9, 9e8, 1e6, 1e4, 0.0, 2e-6, 1e-9, 1e-42]
const ODD_INTS: Array[int] = [-1, 23, 99, 1 << 24, INT32_TOP, -INT32_TOP - 1, 1 << 32, INT64_TOP, -INT64_TOP]

var rng := RandomNumberGenerator.new()
## The share of values that are odd.
var hostility := 0.1
## Engine units per metre.
var unit := 1.0


func is_odd() -> bool:
	return rng.randf() < hostility


func one_in(count: int) -> bool:
	return rng.randi() % count == 0


func pick(choices: Array) -> Variant:
	return choices[rng.randi() % choices.size()] if choices else null


func number(low: float, high: float, odd := is_odd()) -> float:
	if odd:
		return pick(ODD_FLOATS) * pick([1, 1, -1])
	return lerpf(low, high, rng.randf() if one_in(2) else rng.randi() % 9 / 8.0)


func integer(end: int) -> int:
	return pick(ODD_INTS) if is_odd() else rng.randi() % maxi(end, 1)


func vector(size := 2.0 * unit) -> Vector3:
	var odd := is_odd()
	var component := func() -> float: return number(-size, size, odd and not one_in(3))
	return Vector3(component.call(), component.call(), component.call())


func flat_vector(size := 2.0 * unit) -> Vector2:
	var solid := vector(size)
	return Vector2(solid.x, solid.y)


## Any value at all, of a type that needs no other object.
func anything() -> Variant:
	return of_type(rng.randi() % TYPE_MAX)


func of_type(type: int) -> Variant:
	var many := func(element: int) -> Array: return range(pick([0, 1, 2, 3, 3, 6])).map(of_type.bind(element).unbind(1))
	var value: Variant = type_convert(null, type)
	match type:
		TYPE_BOOL:
			value = one_in(2)
		TYPE_INT:
			value = integer(3)
		TYPE_FLOAT:
			value = number(0, pick([1, 1, 4 * unit]))
		TYPE_STRING, TYPE_STRING_NAME:
			value = type_convert(pick(["", "0", "1", "nothing"]), type)
		TYPE_VECTOR2:
			value = flat_vector()
		TYPE_VECTOR2I:
			value = Vector2i(integer(40) - 20, integer(40) - 20)
		TYPE_RECT2:
			value = Rect2(flat_vector(), flat_vector())
		TYPE_RECT2I:
			value = Rect2i(of_type(TYPE_VECTOR2I), Vector2i(integer(60), integer(60)))
		TYPE_VECTOR3:
			value = vector()
		TYPE_PLANE:
			value = Plane(vector(), number(-2, 2))
		TYPE_TRANSFORM2D:
			var scale := flat_vector(2) if one_in(5) else Vector2.ONE
			value = Transform2D(number(-PI, PI, false), scale, 0, flat_vector())
		TYPE_TRANSFORM3D:
			var basis := Basis(vector(), vector(), vector()) if one_in(5) else Basis(Vector3.BACK, number(-PI, PI, false))
			value = Transform3D(basis, vector())
		TYPE_ARRAY:
			value = many.call(rng.randi() % TYPE_ARRAY)
		TYPE_PACKED_BYTE_ARRAY, TYPE_PACKED_INT32_ARRAY, TYPE_PACKED_INT64_ARRAY:
			value = type_convert(many.call(TYPE_INT), type)
		TYPE_PACKED_FLOAT32_ARRAY, TYPE_PACKED_FLOAT64_ARRAY:
			value = type_convert(many.call(TYPE_FLOAT), type)
		TYPE_PACKED_VECTOR2_ARRAY:
			value = PackedVector2Array(many.call(TYPE_VECTOR2))
		TYPE_PACKED_VECTOR3_ARRAY:
			value = PackedVector3Array(many.call(TYPE_VECTOR3))
	return value


## Mostly of the same form as [param model], down to the keys of a dictionary.
func like(model: Variant) -> Variant:
	if model == null or is_odd():
		return anything()
	if model is Array:
		return model.map(like)
	if model is Dictionary:
		var copy := {}
		for key: Variant in model:
			if not is_odd():
				copy[key] = model[key] if one_in(2) else like(model[key])
		return copy
	return of_type(typeof(model))
