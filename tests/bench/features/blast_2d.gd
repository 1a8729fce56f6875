extends "res://lib/scene_2d.gd"
## One blast a tick on a cloud of weightless discs, pushing and pulling by turns so that they stay in reach.

const BASELINE := "a shape query and a loop in GDScript"
const BASELINE_ENGINE := "GodotPhysics"
const IMPULSE := 20.0

var _blast := RadialImpulse2D.new()
var _query := PhysicsShapeQueryParameters2D.new()


func build() -> void:
	warmup_ticks = 10
	timed_ticks = 101  # An odd number of blasts in all leaves the discs moving.
	for i: int in scaled(1000):
		var disc_node := add_rigid_node(mixed[0], Transform2D(0, grid(i, 40, PITCH, PITCH) + Vector2.UP * PITCH))
		disc_node.gravity_scale = 0.0
		disc_node.can_sleep = false
		disc_node.linear_damp_mode = RigidBody2D.DAMP_MODE_REPLACE
	_blast.radius = nodes[-1].position.length() * 2.0
	add_child(_blast)
	_query.shape = disc(_blast.radius)


func tick(n: int) -> void:
	_blast.force = IMPULSE if n % 2 == 0 else -IMPULSE
	time_only(_blast_by_script if is_baseline else _blast.apply_impulse)


func check_outcome() -> void:
	for body in nodes:
		close_to("outward speed", body.linear_velocity.dot(body.position.normalized()), IMPULSE, 0.01)


func _blast_by_script() -> void:
	var force := _blast.force
	for hit in PhysicsServer2D.space_get_direct_state(space).intersect_shape(_query, nodes.size()):
		var body: RigidBody2D = hit.collider
		body.apply_central_impulse(body.global_position.normalized() * force)
