## Makes coloured 3D bodies, and joints between them, from code.

const PaintedShape := preload("res://shared/painted_shape_3d.gd")


static func box(size: Vector3) -> BoxShape3D:
	var shape := BoxShape3D.new()
	shape.size = size
	return shape


static func ball(radius: float) -> SphereShape3D:
	var shape := SphereShape3D.new()
	shape.radius = radius
	return shape


static func capsule(radius: float, height: float) -> CapsuleShape3D:
	var shape := CapsuleShape3D.new()
	shape.height = height
	shape.radius = radius
	return shape


static func cylinder(radius: float, height: float) -> CylinderShape3D:
	var shape := CylinderShape3D.new()
	shape.height = height
	shape.radius = radius
	return shape


## The look of a shape, without its collisions.
static func picture(shape: Shape3D, color: Color) -> MeshInstance3D:
	var paint := StandardMaterial3D.new()
	paint.albedo_color = color
	var instance := MeshInstance3D.new()
	instance.mesh = PaintedShape.mesh_of(shape)
	instance.material_override = paint
	return instance


## Scenery that nothing hits.
static func decorate(parent: Node, shape: Shape3D, at: Vector3, color: Color) -> MeshInstance3D:
	var instance := picture(shape, color)
	instance.position = at
	parent.add_child(instance)
	return instance


## Words that face +z. [param height] is that of a line.
static func label(parent: Node, words: String, at: Vector3, height: float) -> Label3D:
	var text := Label3D.new()
	text.text = words
	text.font_size = 64
	text.outline_size = 0
	text.pixel_size = height / text.font_size
	text.position = at
	parent.add_child(text)
	return text


## Gives a body a visible shape.
static func attach(body: CollisionObject3D, shape: Shape3D, color: Color) -> PaintedShape:
	var painted := PaintedShape.new()
	painted.shape = shape
	painted.color = color
	body.add_child(painted)
	return painted


static func add_rigid(parent: Node, shape: Shape3D, at: Vector3, color: Color) -> RigidBody3D:
	return add(parent, RigidBody3D.new(), shape, at, color)


static func add_static(parent: Node, shape: Shape3D, at: Vector3, color: Color) -> StaticBody3D:
	return add(parent, StaticBody3D.new(), shape, at, color)


static func add(parent: Node, body: CollisionObject3D, shape: Shape3D, at: Vector3, color: Color) -> CollisionObject3D:
	attach(body, shape, color)
	body.position = at
	parent.add_child(body)
	return body


## Adds a joint between two bodies that are in the tree.
static func join(parent: Node, joint: Joint3D, a: PhysicsBody3D, b: PhysicsBody3D, at: Vector3) -> void:
	joint.position = at
	joint.node_a = a.get_path()
	joint.node_b = b.get_path()
	parent.add_child(joint)
