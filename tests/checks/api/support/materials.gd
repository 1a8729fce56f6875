extends "res://api/support/impacts.gd"
## What the tests of surfaces share.


func material_of(surface: StringName, friction := 1.0, rolling_resistance := 0.0) -> Resource:
	var material: Resource = ClassDB.instantiate("ImpetusMaterial")
	material.surface = surface
	material.friction = friction
	material.rolling_resistance = rolling_resistance
	return material


## [param options] holds its properties.
func surface_on(parent: Node, options: Dictionary) -> Node:
	var surface: Node = make("ImpetusSurface")
	for key: String in options:
		assert(key in surface, "no property " + key)
		if key == "face_materials":
			surface.face_materials.assign(options[key])
		else:
			surface.set(key, options[key])
	parent.add_child(surface)
	return surface


## Calls a static function of Impetus2D or Impetus3D.
func impetus(method: String, arguments: Array) -> Variant:
	return ClassDB.class_call_static.callv(["Impetus2D" if flat else "Impetus3D", method] + arguments)


func material_name(material: Resource) -> StringName:
	return material.surface if material else &""


func material_at(body: RID, shape: int, face := -1) -> StringName:
	return material_name(impetus("body_get_material", [body, shape, face]))


## A floor from x = -20 to 20 in one concave shape: [param left] before x = 0, and [param right] after it.
func two_sided_floor(left: Resource, right: Resource) -> Node:
	var floor_body := fixed(level_strip(-20, 20), Vector3.ZERO)
	var indices := PackedByteArray()
	for face in 40 * (1 if flat else 8):
		indices.append(int(face >= 20 * (1 if flat else 8)))
	surface_on(floor_body.get_child(0), {"face_materials": [left, right], "face_indices": indices})
	return floor_body
