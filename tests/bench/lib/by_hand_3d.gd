extends "res://lib/scene_3d.gd"
## A pile of 1,000 awake server bodies in a space that the scene steps by hand.


func build() -> void:
	warmup_ticks = 150
	add_floor(20)
	add_walls(7.5, 12)
	for i in scaled(1000):
		add_body(mixed[rng.randi() % mixed.size()], tumbled(grid(i, 12, PITCH, PITCH) + Vector3.UP))
	PhysicsServer3D.space_set_active(space, false)


func step() -> void:
	Impetus3D.space_step(space, DT)


## Times a save and a restore, with an untimed step between them for the restore to undo.
func time_rollback() -> void:
	var kept: Array[ImpetusSnapshot] = []
	var before := Impetus3D.space_get_hash(space)
	time_only(func() -> void: kept.append(Impetus3D.space_save(space)))
	step()
	time_only(func() -> void: Impetus3D.space_restore(space, kept.pop_back()))
	at_most("restores that change the hash", int(Impetus3D.space_get_hash(space) != before), 0)


func check_last(_n: int) -> void:
	at_least("awake bodies", Impetus3D.space_get_stats(space).awake_bodies, bodies.size())
