extends "res://lib/check.gd"
## What the tests of fractures share.

const FRAME := 2

## The pieces of each `fractured` signal.
var breaks: Array[Array] = []
var pieces: Array[Node]:
	get:
		var all: Array[Node] = []
		breaks.map(all.append_array)
		return all


## [param options] holds node properties, with the strength in N·s.
func breakable(body: Node, options := {}) -> Node:
	var fracture: Node = make("ImpetusFracture")
	for key: String in options:
		fracture.set(key, options[key] * unit if key == "strength" else options[key])
	fracture.fractured.connect(func(freed: Array, _at: Variant) -> void: breaks.append(freed))
	body.add_child(fracture)
	return fracture


## A static wall across the x axis, 3 m high and wide, that stands on the origin.
func wall(thickness: float, options := {}) -> Node:
	return breakable(fixed(box(thickness, 3, 3), xy(0, 1.5)), options)


func damage(fracture: Node, at: Vector3, impulse: Vector3) -> void:
	fracture.damage(to_engine(at), to_engine(impulse))


## Gives a body a textured picture of a box.
func dress(body: Node, size: Vector3) -> Node:
	var look: Node
	if flat:
		look = Sprite2D.new()
		look.texture = ImageTexture.create_from_image(Image.create(64, 32, false, Image.FORMAT_RGB8))
		look.scale = Vector2(size.x / 64, size.y / 32) * unit
	else:
		look = MeshInstance3D.new()
		look.mesh = BoxMesh.new()
		look.mesh.size = size
		look.mesh.material = StandardMaterial3D.new()
	body.add_child(look)
	return look


func state_of(body: Node) -> Object:
	return server.body_get_direct_state(body.get_rid())


func centre_of(body: Node) -> Vector3:
	return from_engine(state_of(body).transform.origin + state_of(body).center_of_mass)


func mass_of(bodies: Array) -> float:
	return bodies.reduce(func(sum: float, body: Node) -> float: return sum + body.mass, 0.0)


func momentum_of(bodies: Array) -> Vector3:
	var sum := Vector3.ZERO
	for body: Node in bodies:
		sum += from_engine(state_of(body).linear_velocity) * body.mass
	return sum


## About the origin.
func angular_momentum_of(bodies: Array) -> Vector3:
	var sum := Vector3.ZERO
	for body: Node in bodies:
		var state := state_of(body)
		sum += centre_of(body).cross(momentum_of([body]))
		if flat:
			sum.z -= state.angular_velocity / state.inverse_inertia / (unit * unit)
		else:
			sum += state.inverse_inertia_tensor.inverse() * state.angular_velocity
	return sum


func looks_of(body: Node) -> Array[Node]:
	var looks := body.find_children("*", "Polygon2D" if flat else "MeshInstance3D", true, false)
	return looks.filter(func(look: Node) -> bool: return look.is_visible_in_tree())


## The volume, or in 2D the area, that the meshes or polygons of some bodies show.
func shown_volume(bodies: Array) -> float:
	var volume := 0.0
	for body: Node in bodies:
		for look in looks_of(body):
			if flat:
				var outlines: Array = look.polygons if look.polygons else [range(look.polygon.size())]
				for outline: Variant in outlines:
					var area := 0.0
					for i: int in outline.size():
						area += look.polygon[outline[i - 1]].cross(look.polygon[outline[i]]) / 2
					volume += absf(area * look.global_transform.determinant()) / (unit * unit)
				continue
			for surface: int in look.mesh.get_surface_count():
				var arrays: Array = look.mesh.surface_get_arrays(surface)
				var corners: PackedVector3Array = Transform3D(look.global_basis) * arrays[Mesh.ARRAY_VERTEX]
				var order: PackedInt32Array = arrays[Mesh.ARRAY_INDEX]
				for i in range(0, order.size(), 3):
					volume += corners[order[i]].dot(corners[order[i + 2]].cross(corners[order[i + 1]])) / 6
	return volume


func is_solid_at(body: Node, at: Vector3) -> bool:
	return at_point(at).any(func(hit: Dictionary) -> bool: return hit.collider == body)
