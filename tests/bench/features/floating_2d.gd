extends "res://lib/scene_2d.gd"
## 2,000 mixed bodies that float and may not sleep.

const BASELINE := "the same bodies awake on a floor"


func build() -> void:
	var count := scaled(2000)
	var ground: CollisionObject2D = StaticBody2D.new()
	if not is_baseline:
		ground.free()
		ground = Area2D.new()
		ground.add_child(ImpetusFluidVolume2D.new())
	add_node(ground, box(Vector2((count + 20) * 2.0 * PITCH, 2000)), Transform2D(0, Vector2(0, 1000)))
	for i: int in count:
		var place := Transform2D(rng.randf() * TAU, Vector2((2 * i - count) * PITCH, -0.5 * PITCH))
		add_rigid_node(mixed[i % mixed.size()], place).can_sleep = false


func check(_n: int) -> void:
	for body: RigidBody2D in nodes:
		at_most("height", absf(body.position.y), 2.0 * PITCH)
