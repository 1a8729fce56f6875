## Makes coloured 3D bodies from code.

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
