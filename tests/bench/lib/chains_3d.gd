extends "res://lib/scene_3d.gd"
## Chains of four balls hang from the world, on the joint that a scene makes or else on hinges.

const LINKS := 4
const LINK := Vector3(0.3, -0.9, 0)

var _tops: Array[Vector3] = []


func build() -> void:
	var side := scaled(24, 2)
	var shape := ball(0.2)
	for i in side * side:
		_tops.append(grid(i, side, 5.0))
		for link in LINKS:
			var body := add_rigid_node(shape, Transform3D(Basis.IDENTITY, _tops[i] + LINK * (link + 1)))
			body.can_sleep = false
			var joint: Node3D = HingeJoint3D.new() if is_baseline else make_joint()
			joint.position = _tops[i] + LINK * link
			joint.node_a = nodes[-2].get_path() if link > 0 else NodePath()
			joint.node_b = body.get_path()
			add_child(joint)


func make_joint() -> Node3D:
	return HingeJoint3D.new()


func check(_n: int) -> void:
	for i in nodes.size():
		var upper := nodes[i - 1].position if i % LINKS > 0 else _tops[i / LINKS]
		at_most("stretch", nodes[i].position.distance_to(upper) / LINK.length(), 1.01)
