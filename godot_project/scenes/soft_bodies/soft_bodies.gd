extends Node3D
## Flags, a net, a tablecloth and inflated balls, all of them plain SoftBody3D nodes.

const Autoplay := preload("res://shared/autoplay.gd")
const Bodies := preload("res://shared/bodies_3d.gd")
const Palette := preload("res://shared/palette.gd")
const Stage := preload("res://shared/stage_3d.gd")
const FABRIC := preload("res://scenes/soft_bodies/fabric.gdshader")
const NET_CENTRE := Vector3(-3.2, 1.9, 0.5)
const NET_SIZE := 3.0
const THROW_SPEED := 14.0

var _net: SoftBody3D
var _catch: Array[RigidBody3D] = []
var _flags: Array[SoftBody3D] = []
var _balloons: Array[SoftBody3D] = []
var _time := 0.0

@onready var _stage: Stage = $Stage
@onready var _wind: Area3D = $Wind


func _ready() -> void:
	for index: int in 3:
		_raise_flag(Vector3(index * 3.6 - 5.6, 0, -4.5), [Palette.RED, Palette.AMBER, Palette.PURPLE][index])
	_hang_net()
	_lay_table(Vector3(1.2, 0, -0.8))
	_add_balloon(Vector3(4.4, 3.0, 0.2), 0.8, 120.0, Palette.ORANGE)
	_add_balloon(Vector3(0.4, 2.0, 3.0), 0.6, 14.0, Palette.GREEN)
	_add_balloon(Vector3(3.0, 6.0, 2.6), 0.5, 60.0, Palette.PURPLE)


func _physics_process(delta: float) -> void:
	_time += delta
	var gust := Vector3(1.0, 0.25, 0.35 * sin(_time * 5.0) + 0.2 * sin(_time * 8.3)).normalized()
	PhysicsServer3D.area_set_param(_wind.get_rid(), PhysicsServer3D.AREA_PARAM_WIND_DIRECTION, gust)
	# Wind only presses on a surface. What streams a flag out is the friction of the air along it.
	for flag: SoftBody3D in _flags:
		flag.apply_central_force(gust * 16.0 * flag.total_mass)
	if Input.is_action_just_pressed(&"jump"):
		PhysicsServer3D.soft_body_remove_all_pinned_points(_net.get_physics_rid())


func _unhandled_input(event: InputEvent) -> void:
	var click := event as InputEventMouseButton
	if click and click.pressed and click.button_index == MOUSE_BUTTON_LEFT:
		var aim := _stage.camera.project_ray_normal(click.position)
		var ball := Bodies.add_rigid(self, Bodies.ball(0.2), _stage.camera.position + aim * 2.0, Palette.WHITE)
		ball.linear_velocity = aim * THROW_SPEED + Vector3.UP * 2.5
		get_tree().create_timer(15.0).timeout.connect(ball.queue_free)


func self_play() -> void:
	await Autoplay.wait(self, 2.2)
	Autoplay.click(self, _stage.camera.unproject_position(Vector3(4.4, 0.8, 0.2)))
	await Autoplay.wait(self, 1.0)
	for body: RigidBody3D in _catch:
		Autoplay.expect(body.position.y > 0.8, "the net holds what fell into it")
	for flag: SoftBody3D in _flags:
		Autoplay.expect(_bounds(flag).size.x > 1.5, "the flags fly")
	for balloon: SoftBody3D in _balloons:
		Autoplay.expect(_bounds(balloon).size.y > 0.5 and _bounds(balloon).position.y > -0.06, "the balls stay inflated")
	await Autoplay.hold(self, &"jump", 1.2)
	Autoplay.expect(_catch[0].position.y < 0.8, "the released net falls")


func _raise_flag(foot: Vector3, color: Color) -> void:
	Bodies.add_static(self, Bodies.capsule(0.05, 5.2), foot + Vector3(-0.07, 2.5, 0), Palette.WHITE)
	var sheet := _sheet(Vector2(2.4, 1.5), 0.1)
	sheet.orientation = PlaneMesh.FACE_Z
	var flag := _add_soft(sheet, foot + Vector3(1.2, 4.2, 0), color, Vector2(0, 2))
	flag.simulation_precision = 10
	flag.drag_coefficient = 0.5
	_pin(flag, func(vertex: Vector3) -> bool: return vertex.x < -1.19)
	_flags.append(flag)


func _hang_net() -> void:
	_net = _add_soft(_sheet(Vector2.ONE * NET_SIZE, 0.125), NET_CENTRE, Palette.BLUE, Vector2(6, 0))
	_net.total_mass = 2.0
	_net.shrinking_factor = -0.06
	_net.damping_coefficient = 0.03
	_pin(_net, func(vertex: Vector3) -> bool: return minf(absf(vertex.x), absf(vertex.z)) > NET_SIZE / 2 - 0.13)
	for corner: Vector3 in [Vector3(1, 0, 1), Vector3(1, 0, -1), Vector3(-1, 0, 1), Vector3(-1, 0, -1)]:
		var top := NET_CENTRE + corner * (NET_SIZE / 2 + 0.03)
		Bodies.add_static(self, Bodies.capsule(0.09, top.y + 0.4), top * Vector3(1, 0.5, 1), Palette.SLATE)
	for index: int in 5:
		var shape: Shape3D = Bodies.ball(0.28)
		if index % 2 == 1:
			shape = Bodies.box(Vector3.ONE * 0.45)
		var above := Vector3(0.45, 0.5 + index * 0.35, 0).rotated(Vector3.UP, index * 2.4)
		_catch.append(Bodies.add_rigid(self, shape, NET_CENTRE + above, Palette.cycle(index)))


func _lay_table(foot: Vector3) -> void:
	Bodies.add_static(self, Bodies.cylinder(0.9, 0.2), foot + Vector3(0, 1.4, 0), Palette.TEAL)
	Bodies.add_static(self, Bodies.capsule(0.15, 1.7), foot + Vector3(0, 0.55, 0), Palette.SLATE)
	var cloth := _add_soft(_sheet(Vector2.ONE * 3.0, 0.07), foot + Vector3(0, 2.4, 0), Palette.TEAL, Vector2(8, 8))
	cloth.simulation_precision = 10
	cloth.drag_coefficient = 0.2


func _add_balloon(at: Vector3, radius: float, pressure: float, color: Color) -> void:
	var sphere := SphereMesh.new()
	sphere.radius = radius
	sphere.height = 2 * radius
	sphere.radial_segments = 32
	sphere.rings = 16
	var balloon := _add_soft(sphere, at, color, Vector2(4, 0))
	balloon.total_mass = 2.0
	balloon.pressure_coefficient = pressure
	_balloons.append(balloon)


func _sheet(size: Vector2, spacing: float) -> PlaneMesh:
	var sheet := PlaneMesh.new()
	sheet.size = size
	sheet.subdivide_width = roundi(size.x / spacing) - 1
	sheet.subdivide_depth = roundi(size.y / spacing) - 1
	return sheet


func _add_soft(mesh: Mesh, at: Vector3, color: Color, stripes: Vector2) -> SoftBody3D:
	var fabric := ShaderMaterial.new()
	fabric.shader = FABRIC
	fabric.set_shader_parameter(&"color", color)
	fabric.set_shader_parameter(&"stripes", stripes)
	var body := SoftBody3D.new()
	body.mesh = mesh
	body.material_override = fabric
	body.position = at
	add_child(body)
	return body


## Pins the vertices of the mesh that [param holds] accepts.
func _pin(body: SoftBody3D, holds: Callable) -> void:
	var vertices: PackedVector3Array = body.mesh.surface_get_arrays(0)[Mesh.ARRAY_VERTEX]
	for index: int in vertices.size():
		if holds.call(vertices[index]):
			body.set_point_pinned(index, true)


func _bounds(body: SoftBody3D) -> AABB:
	return PhysicsServer3D.soft_body_get_bounds(body.get_physics_rid())
