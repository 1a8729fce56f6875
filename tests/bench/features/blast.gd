extends "res://lib/scene_3d.gd"
## One blast a tick on a cloud of weightless balls, pushing and pulling by turns so that they stay in reach.

const BASELINE := "a shape query and a loop in GDScript"
const BASELINE_ENGINE := "Jolt Physics"
const IMPULSE := 0.5

var _blast := RadialImpulse3D.new()
var _query := PhysicsShapeQueryParameters3D.new()
var _force := 0.0


func build() -> void:
	warmup_ticks = 10
	timed_ticks = 101  # An odd number of blasts in all leaves the balls moving.
	var side := scaled(10, 3)
	for i: int in side ** 3:
		var place := grid(i, side, PITCH, PITCH) + Vector3.UP
		add_rigid_node(mixed[0], Transform3D(Basis.IDENTITY, place)).gravity_scale = 0.0
		nodes[i].can_sleep = false
		nodes[i].linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	_blast.radius = side * PITCH * 2.0
	add_child(_blast)
	_query.shape = ball(_blast.radius)


func tick(n: int) -> void:
	_force = IMPULSE if n % 2 == 0 else -IMPULSE
	_blast.force = _force
	time_only(_blast_by_script if is_baseline else _blast.apply_impulse)


func check_outcome() -> void:
	for body in nodes:
		close_to("outward speed", body.linear_velocity.dot(body.position.normalized()), IMPULSE, 0.01)


func _blast_by_script() -> void:
	for hit in PhysicsServer3D.space_get_direct_state(space).intersect_shape(_query, nodes.size()):
		var body: RigidBody3D = hit.collider
		body.apply_central_impulse(body.global_position.normalized() * _force)
