extends MultiMeshInstance3D

var _bodies: Array[RID] = []
var _shape := SphereShape3D.new()


func _ready() -> void:
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.mesh = SphereMesh.new()
	multimesh.instance_count = 10_000
	for index: int in multimesh.instance_count:
		var body := PhysicsServer3D.body_create()
		var where := Transform3D(Basis.IDENTITY, Vector3(index % 100, 5.0, floorf(index / 100.0)) * 1.2)
		PhysicsServer3D.body_add_shape(body, _shape.get_rid())
		PhysicsServer3D.body_set_state(body, PhysicsServer3D.BODY_STATE_TRANSFORM, where)
		PhysicsServer3D.body_set_space(body, get_world_3d().space)
		_bodies.append(body)


func _physics_process(_delta: float) -> void:
	multimesh.buffer = Impetus3D.bodies_get_transforms(_bodies)


func _exit_tree() -> void:
	for body: RID in _bodies:
		PhysicsServer3D.free_rid(body)
