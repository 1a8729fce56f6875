extends "res://api/pixel/level.gd"
## PixelHitbox2D, and how every box follows changes to the scene.

const CLASSES: Array[String] = ["PixelHitbox2D", "PixelActor2D", "PixelSolid2D"]


func check_classes_and_defaults() -> void:
	for title in CLASSES:
		var made: PixelHitbox2D = put(ClassDB.instantiate(title), 0, 0)
		same(title, made.get_class(), title)
		same("defaults", [made.rect, made.enabled], [Rect2i(0, 0, 16, 16), true])
		same("layer and mask", [made.collision_layer, made.collision_mask], [1, 1])
	same("parents", CLASSES.map(ClassDB.get_parent_class), [&"Node2D", &"PixelHitbox2D", &"PixelHitbox2D"])
	same("one_way", solid_at(0, 0).one_way, false)
	same("remainders", [actor_at(0, 0).remainder, solid_at(0, 0).remainder], [Vector2.ZERO, Vector2.ZERO])


func check_properties_survive_packing_and_duplication() -> void:
	var solid := ledge_at(3, 4, 40)
	solid.collision_layer = 0x80000002
	solid.debug_color = Color.RED
	var packed := PackedScene.new()
	packed.pack(solid)
	for copy: PixelSolid2D in [packed.instantiate(), solid.duplicate()]:
		same("box", [copy.get_global_rect(), copy.one_way], [Rect2i(3, 4, 40, 4), true])
		same("layer and colour", [copy.collision_layer, copy.debug_color], [0x80000002, Color.RED])
		copy.free()


func check_sides_are_global_and_round_halves_up() -> void:
	var hitbox: PixelHitbox2D = put(PixelHitbox2D.new(), 0.25, -0.25, put(Node2D.new(), 100.25, -50.25))
	hitbox.rect = Rect2i(-4, -8, 10, 20)
	same("rect", hitbox.get_global_rect(), Rect2i(97, -58, 10, 20))
	same("sides", [hitbox.left, hitbox.right, hitbox.top, hitbox.bottom], [97, 107, -58, -38])
	hitbox.set(&"left", 0)
	same("left is read-only", hitbox.left, 97)


func check_intersects_is_half_open_geometry() -> void:
	var actor := actor_at(0, 0)
	var other := solid_at(16, 0)
	other.enabled = false
	other.collision_layer = 0
	same("touching", actor.intersects(other), false)
	same("one pixel in", actor.intersects(other, Vector2i.RIGHT), true)
	same("the offset moves this box", other.intersects(actor, Vector2i.RIGHT), false)
	same("through a dynamic call", actor.call(&"intersects", other, Vector2(1, 0)), true)
	other.rect = Rect2i(-8, 8, 0, 0)
	same("an empty box inside", actor.intersects(other), false)


func check_overlapping_lists_what_the_mask_scans() -> void:
	var hitbox: PixelHitbox2D = put(PixelHitbox2D.new(), 0, 0)
	var others: Array[PixelHitbox2D] = [solid_at(15, 0), actor_at(0, -15), put(PixelHitbox2D.new(), 1, 1)]
	var beside := solid_at(-16, 0)
	same("all roles, in order", hitbox.get_overlapping(), others)
	same("typed", hitbox.get_overlapping().get_typed_class_name(), &"PixelHitbox2D")
	same("with an offset", hitbox.get_overlapping(Vector2i(-15, 1)), [beside])
	others[0].collision_layer = 2
	others[1].enabled = false
	others[2].collision_mask = 0
	same("filtered", hitbox.get_overlapping(), [others[2]])
	hitbox.collision_mask = 2
	same("another mask", hitbox.get_overlapping(), [others[0]])
	hitbox.enabled = false
	same("disabled", hitbox.get_overlapping(), [])


func check_boxes_meet_only_in_their_own_world() -> void:
	var viewport := SubViewport.new()
	add_child(viewport)
	var actor := actor_at(0, 0)
	solid_at(0, 16, 16, 16, viewport)
	same("another world", actor.is_on_floor(), false)
	viewport.world_2d = actor.get_world_2d()
	same("a shared world", actor.is_on_floor(), true)


func check_each_change_is_seen_by_the_next_call() -> void:
	var actor := actor_at(0, 0)
	var grandparent := put(Node2D.new(), 0, 0)
	var parent := put(Node2D.new(), 0, 0, grandparent)
	var solid := solid_at(0, 16, 16, 16, parent)
	var changes: Array[Array] = [
		[solid, &"position", Vector2(500, 16)],
		[parent, &"position", Vector2(0, 1)],
		[grandparent, &"position", Vector2(9000, 0)],
		[solid, &"rect", Rect2i(0, 1, 16, 16)],
		[solid, &"enabled", false],
		[solid, &"collision_layer", 2],
		[actor, &"collision_mask", 2],
		[actor, &"position", Vector2(16, 0)],
	]
	for change in changes:
		var was: Variant = change[0].get(change[1])
		same("before %s" % change[1], actor.is_on_floor(), true)
		change[0].set(change[1], change[2])
		same("after %s" % change[1], actor.is_on_floor(), false)
		change[0].set(change[1], was)
	grandparent.position.x = 100
	same("moved away", actor.is_on_floor(), false)
	solid.top_level = true
	same("top level", actor.is_on_floor(), true)
	solid.top_level = false
	solid.reparent(self, false)
	same("reparented", actor.is_on_floor(), true)
	remove_child(solid)
	same("removed", actor.is_on_floor(), false)
	add_child(solid)
	same("back", actor.is_on_floor(), true)
	solid.free()
	same("freed", actor.is_on_floor(), false)


func check_random_edits_match_a_scan() -> void:
	var rng := RandomNumberGenerator.new()
	rng.seed = 7
	var parents: Array[Node2D] = [put(Node2D.new(), 0, 0)]
	var boxes: Array[PixelHitbox2D] = []
	for i in 30:
		boxes.append(put(ClassDB.instantiate(CLASSES[i % 3]), 0, 0, parents[i % parents.size()]))
		parents.append(boxes[i] if i % 2 else put(Node2D.new(), 0, 0, parents[i / 2]))
	var wrong := 0
	var found := 0
	for turn in 1500:
		var edited := boxes[rng.randi() % 30]
		var parent := parents[rng.randi() % parents.size()]
		[edited, parent][turn % 2].position = Vector2(rng.randi_range(-2, 2), rng.randi_range(-2, 2)) * 6.25
		if turn % 5 == 0:
			edited.collision_layer = rng.randi() % 4
			edited.collision_mask = rng.randi() % 4
		if turn % 7 == 0 and parent != edited and not edited.is_ancestor_of(parent):
			edited.reparent(parent, false)
		var asking := boxes[rng.randi() % 30]
		var overlapping := asking.get_overlapping()
		found += overlapping.size()
		for other in boxes:
			var scans := other != asking and other.collision_layer & asking.collision_mask != 0
			var meets := scans and asking.get_global_rect().intersects(other.get_global_rect())
			wrong += int(meets != (other in overlapping))
	same("wrong answers", wrong, 0)
	at_least("overlaps", found, 1000)


func check_rotation_and_scale_are_ignored_with_one_warning() -> void:
	var parent := put(Node2D.new(), 0, 0)
	parent.transform = Transform2D(PI / 2, Vector2(3, 3), 0, Vector2.ZERO)
	var actor := actor_at(0, 0, parent)
	solid_at(30, 0)
	await expect_warning("rotated or scaled", actor.move_x.bind(100))
	same("box", actor.get_global_rect(), Rect2i(14, 0, 16, 16))


func check_bad_input_is_refused() -> void:
	var actor := actor_at(0, 0)
	await expect_error("negative", func() -> void: actor.rect = Rect2i(0, 0, -1, 4))
	same("rect", actor.rect, Rect2i(0, 0, 16, 16))
	await expect_error("null, freed or not", func() -> void: actor.intersects(null))
	await expect_error("null, freed or not", func() -> void: actor.call(&"intersects", self))
	same("a freed box is not used", (await errors_during(_intersect.bind(actor))).size(), 1)
	solid_at(NAN, 0)
	same("a box that is nowhere", actor.get_overlapping(), [])
	remove_child(actor)
	await expect_error("not in the scene tree", func() -> void: same("outside", actor.get_overlapping(), []))
	actor.free()


func check_boxes_can_be_built_on_another_thread() -> void:
	var thread := Thread.new()
	thread.start(_build_floor)
	add_child(thread.wait_to_finish())
	same("stands", actor_at(0, 0).is_on_floor(), true)


func _intersect(actor: PixelActor2D) -> void:
	var other: PixelHitbox2D = solid_at(0, 0)
	other.free()
	actor.intersects(other)


func _build_floor() -> PixelSolid2D:
	var solid := PixelSolid2D.new()
	solid.rect = Rect2i(0, 16, 8, 8)
	return solid
