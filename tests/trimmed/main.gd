extends SceneTree
## Plays in a Godot of which stand_in.rs hides a part. Any error or warning is a failure.
##
## The arguments after "--" are the dimensions that are left: "2D", "3D" or both.

const MANIFEST := "res://addons/impetus/impetus.gdextension"
const PIXELS_PER_METRE := 100.0
## For the nodes that do not belong under a rigid body.
const PARENTS: Dictionary[String, String] = {
	"ImpetusFluidVolume2D": "Area2D",
	"ImpetusFluidVolume3D": "Area3D",
	"ImpetusMover2D": "CharacterBody2D",
	"ImpetusMover3D": "CharacterBody3D",
	"JointBreaker2D": "PinJoint2D",
	"JointBreaker3D": "PinJoint3D",
	"PhysicalBoneBlend3D": "Skeleton3D",
	"PixelTileSolid2D": "TileMapLayer",
}


func _initialize() -> void:
	for dimension: String in ["2D", "3D"]:
		var is_left := dimension in OS.get_cmdline_user_args()
		var server := Engine.get_singleton("PhysicsServer" + dimension)
		_expect(server.is_class("ImpetusPhysicsServer" + dimension) == is_left, "Impetus runs only what is left")
		if is_left:
			await (_drop_a_crate_2d if dimension == "2D" else _drop_a_crate_3d).call()
			await _add_every_node(dimension)
	print("@@done")
	quit()


func _drop_a_crate_2d() -> void:
	var ground := _box("StaticBody2D")
	var crate: RigidBody2D = _box("RigidBody2D")
	crate.position.y = -2.0 * PIXELS_PER_METRE
	await _ticks(180)
	_expect(absf(crate.position.y + PIXELS_PER_METRE) < 1.0 and crate.sleeping, "the crate rests on the ground")
	var ray := PhysicsRayQueryParameters2D.create(Vector2.UP * 5.0 * PIXELS_PER_METRE, Vector2.ZERO)
	_expect(root.world_2d.direct_space_state.intersect_ray(ray).get("collider") == crate, "a ray finds it")
	crate.free()
	ground.free()


func _drop_a_crate_3d() -> void:
	var ground := _box("StaticBody3D")
	var crate: RigidBody3D = _box("RigidBody3D")
	crate.position.y = 2.0
	await _ticks(180)
	_expect(absf(crate.position.y - 1.0) < 0.01 and crate.sleeping, "the crate rests on the ground")
	var ray := PhysicsRayQueryParameters3D.create(Vector3.UP * 5.0, Vector3.ZERO)
	_expect(root.world_3d.direct_space_state.intersect_ray(ray).get("collider") == crate, "a ray finds it")
	crate.free()
	ground.free()


func _add_every_node(dimension: String) -> void:
	var manifest := ConfigFile.new()
	manifest.load(MANIFEST)
	var other := "3D" if dimension == "2D" else "2D"
	for title in manifest.get_section_keys("icons"):
		if title.ends_with(other):
			continue
		_expect(ClassDB.class_exists(title), title + " exists")
		if ClassDB.is_parent_class(title, "Node") and ClassDB.can_instantiate(title):
			var holder := _box(PARENTS.get(title, "RigidBody" + dimension))
			var node: Node = ClassDB.instantiate(title)
			if title.begins_with("RigidBodyBlend"):
				node.target = holder.get_child(0)
			holder.add_child(node)
			if holder is Skeleton3D:
				holder.add_child(PhysicalBoneSimulator3D.new())
			await _ticks(5)
			holder.free()


## A node of that class in the tree, with a shape that is a metre across.
func _box(title: String) -> Node:
	var body: Node = ClassDB.instantiate(title)
	var shape: Node = ClassDB.instantiate("CollisionShape2D" if body is Node2D else "CollisionShape3D")
	if body is Node2D:
		shape.shape = RectangleShape2D.new()
		shape.shape.size = Vector2.ONE * PIXELS_PER_METRE
	else:
		shape.shape = BoxShape3D.new()
	body.add_child(shape)
	root.add_child(body)
	return body


func _ticks(count: int) -> void:
	for tick in count:
		await physics_frame


func _expect(holds: bool, claim: String) -> void:
	if not holds:
		push_error("It does not hold that ", claim)
