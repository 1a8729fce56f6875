## Makes coloured 2D bodies, and joints between them, from code.

const PaintedShape := preload("res://shared/painted_shape_2d.gd")


static func box(size: Vector2) -> RectangleShape2D:
	var shape := RectangleShape2D.new()
	shape.size = size
	return shape


static func ball(radius: float) -> CircleShape2D:
	var shape := CircleShape2D.new()
	shape.radius = radius
	return shape


static func capsule(radius: float, height: float) -> CapsuleShape2D:
	var shape := CapsuleShape2D.new()
	shape.height = height
	shape.radius = radius
	return shape


## Gives a body a visible shape.
static func attach(body: CollisionObject2D, shape: Shape2D, color: Color) -> PaintedShape:
	var painted := PaintedShape.new()
	painted.shape = shape
	painted.color = color
	body.add_child(painted)
	return painted


## A part that only shows.
static func decorate(body: CollisionObject2D, shape: Shape2D, color: Color) -> PaintedShape:
	var painted := PaintedShape.new()
	painted.shape = shape
	painted.color = color
	painted.disabled = true
	body.add_child(painted)
	return painted


static func add_rigid(parent: Node, shape: Shape2D, at: Vector2, color: Color) -> RigidBody2D:
	return add(parent, RigidBody2D.new(), shape, at, color)


static func add_static(parent: Node, shape: Shape2D, at: Vector2, color: Color) -> StaticBody2D:
	return add(parent, StaticBody2D.new(), shape, at, color)


static func add(parent: Node, body: CollisionObject2D, shape: Shape2D, at: Vector2, color: Color) -> CollisionObject2D:
	attach(body, shape, color)
	body.position = at
	parent.add_child(body)
	return body


## Adds a joint between two bodies that are in the tree.
static func join(parent: Node, joint: Joint2D, a: PhysicsBody2D, b: PhysicsBody2D, at: Vector2) -> void:
	joint.position = at
	joint.node_a = a.get_path()
	joint.node_b = b.get_path()
	parent.add_child(joint)
