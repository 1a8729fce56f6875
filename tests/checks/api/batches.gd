extends "res://lib/check.gd"
## The batch and ray functions of Impetus2D and Impetus3D, on every engine.

var _impetus: Variant:
	get:
		return Impetus2D if flat else Impetus3D


func engines() -> Array[String]:
	return ALL_ENGINES


func _vectors(values: Array) -> Variant:
	if flat:
		return PackedVector2Array(values.map(to_engine))
	return PackedVector3Array(values)


func _rids(bodies: Array) -> Array[RID]:
	var rids: Array[RID] = []
	rids.assign(bodies.map(func(body: Node) -> RID: return body.get_rid()))
	return rids


func _dead() -> RID:
	var body: RID = server.body_create()
	server.free_rid(body)
	return body


## As the class reference of RenderingServer.multimesh_set_buffer lays them out.
func _floats(transform: Variant) -> Array:
	var origin: Variant = transform.origin
	if flat:
		return [transform.x.x, transform.y.x, 0, origin.x, transform.x.y, transform.y.y, 0, origin.y]
	var floats := []
	for row in 3:
		floats += [transform.basis.x[row], transform.basis.y[row], transform.basis.z[row], origin[row]]
	return floats


func check_transforms() -> void:
	var bodies := []
	var expected := []
	for i in 70:
		bodies.append(floating(ball(0.2), xy(i, 1), {"velocity": xy(0, i * 0.1), "spin": 0.1 * i}))
	bodies.append(fixed(ball(0.2), xy(-3, 2), {"angle": 1.0}))
	await ticks(10)
	for body: Node in bodies:
		expected += _floats(server.body_get_state(body.get_rid(), PhysicsServer3D.BODY_STATE_TRANSFORM))
	same("buffer", _impetus.bodies_get_transforms(_rids(bodies)) == PackedFloat32Array(expected), true)
	same("no bodies", _impetus.bodies_get_transforms([]), PackedFloat32Array())


func check_velocities_and_impulses() -> void:
	var bodies := [rigid(ball(0.2), xy(0, 0), {"gravity_scale": 0.0}), floating(ball(0.2), xy(3, 0), {"mass": 4.0})]
	var rids := _rids(bodies)
	await seconds(1)
	_impetus.bodies_set_velocities(rids, _vectors([xy(1, 0), xy(0, 2)]))
	_impetus.bodies_apply_impulses(rids, _vectors([xy(0, 1), xy(2, 0)]))
	var read: Variant = _impetus.bodies_get_velocities(rids)
	await ticks(1)
	for i in 2:
		var expected: Vector3 = [xy(1, 1), xy(0.5, 2)][i]
		near_vector("read %d" % i, from_engine(read[i]), expected, 1e-4)
		near_vector("node %d" % i, velocity_of(bodies[i]), expected, 1e-4)


func check_dead_bodies_keep_their_places() -> void:
	var body := floating(ball(0.2), xy(1, 2))
	await ticks(2)
	var rids: Array[RID] = [_dead(), body.get_rid(), RID()]
	var ones: Variant = _vectors([xy(1, 0), xy(1, 0), xy(1, 0)])
	var results := []
	await expect_error("index 0", func() -> void: _impetus.bodies_set_velocities(rids, ones))
	await expect_error("index 0", func() -> void: _impetus.bodies_apply_impulses(rids, ones))
	await expect_error("index 0", func() -> void: results.append(_impetus.bodies_get_velocities(rids)))
	await expect_error("index 0", func() -> void: results.append(_impetus.bodies_get_transforms(rids)))
	same("velocities", results[0], _vectors([Vector3.ZERO, xy(2, 0), Vector3.ZERO]))
	var identity := _floats(Transform2D.IDENTITY if flat else Transform3D.IDENTITY)
	same("transforms", results[1], PackedFloat32Array(identity + _floats(body.global_transform) + identity))


func check_bad_batches_change_nothing() -> void:
	var rids := _rids([floating(ball(0.2), Vector3.ZERO), floating(ball(0.2), xy(3, 0))])
	await ticks(2)
	var calls: Array[Callable] = [
		func(values: Array) -> void: _impetus.bodies_set_velocities(rids, _vectors(values)),
		func(values: Array) -> void: _impetus.bodies_apply_impulses(rids, _vectors(values)),
	]
	for write in calls:
		await expect_error("length", write.bind([xy(1, 0)]))
		await expect_error("not finite", write.bind([xy(1, 0), xy(NAN, 0)]))
	same("velocities", _impetus.bodies_get_velocities(rids), _vectors([Vector3.ZERO, Vector3.ZERO]))


func check_rays_meet_geometry() -> void:
	var wall := fixed(box(2, 2), xy(4, 0))
	var screen := fixed(ball(0.5), xy(1.5, 0), {"collision_layer": 2})
	area(box(0.2, 4), xy(0.5, 0))
	await ticks(2)
	var from: Variant = _vectors([Vector3.ZERO, xy(0, 5), xy(4, 5)])
	var to: Variant = _vectors([xy(10, 0), xy(10, 5), xy(4, -5)])
	var hits: Dictionary = _impetus.space_intersect_rays(space, from, to)
	same("colliders", hits.collider_id, PackedInt64Array([screen.get_instance_id(), 0, wall.get_instance_id()]))
	same("rid", rid_from_int64(hits.rid[2]), wall.get_rid())
	for i in 3:
		near("fraction %d" % i, hits.fraction[i], [0.1, -1.0, 0.4][i], 1e-4)
		near_vector("position %d" % i, from_engine(hits.position[i]), [xy(1, 0), xy(10, 5), xy(4, 1)][i], 1e-3)
		near_vector("normal %d" % i, direction(hits.normal[i]), [xy(-1, 0), Vector3.ZERO, xy(0, 1)][i], 1e-3)
	near("masked", _impetus.space_intersect_rays(space, from, to, 1).fraction[0], 0.3, 1e-4)
	near("excluded", _impetus.space_intersect_rays(space, from, to, 3, [screen.get_rid()]).fraction[0], 0.3, 1e-4)


## Enough rays for several threads.
func check_rays_equal_single_rays() -> void:
	var random := RandomNumberGenerator.new()
	random.seed = 7
	var anywhere := func() -> Vector3: return xy(random.randf_range(-9, 9), random.randf_range(-9, 9))
	for i in 30:
		fixed(ball(0.5) if i % 2 else box(1, 1), anywhere.call(), {"angle": float(i)})
	await ticks(2)
	var starts := range(2000).map(anywhere.unbind(1))
	var ends := range(2000).map(anywhere.unbind(1))
	var hits: Dictionary = _impetus.space_intersect_rays(space, _vectors(starts), _vectors(ends))
	var wrong := 0
	for i in starts.size():
		var single := ray(starts[i], ends[i])
		var is_same: bool = single.get("collider_id", 0) == hits.collider_id[i]
		wrong += int(not is_same or (not single.is_empty() and single.position != hits.position[i]))
	same("rays that differ", wrong, 0)
	between("misses", hits.fraction.count(-1.0), 200, 1500)


func check_bad_rays() -> void:
	fixed(box(2, 2), xy(4, 0))
	await ticks(2)
	var from: Variant = _vectors([xy(NAN, 0), Vector3.ZERO])
	var results := []
	var cast := func(ends: Array) -> void: results.append(_impetus.space_intersect_rays(space, from, _vectors(ends)))
	await expect_error("length", cast.bind([xy(10, 0)]))
	same("no result", results[0], {})
	await expect_error("index 0", cast.bind([xy(10, 0), xy(10, 0)]))
	near("the bad ray misses", results[1].fraction[0], -1, 0)
	near("the other hits", results[1].fraction[1], 0.3, 1e-4)
	await expect_error("null", func() -> void: _impetus.space_intersect_ray_all(space, null))


func check_a_ray_through_everything() -> void:
	var far := fixed(box(1, 1), xy(8, 0))
	attach(far, box(1, 1), xy(-2, 0))
	var close := fixed(ball(0.5), xy(2, 0))
	var zone := area(box(1, 1), xy(4, 0))
	var around := fixed(ball(0.5), Vector3.ZERO)
	await ticks(2)
	var query: RefCounted = make("PhysicsRayQueryParameters")
	query.to = to_engine(xy(10, 0))
	var colliders := func() -> Array:
		return _impetus.space_intersect_ray_all(space, query).map(func(hit: Dictionary) -> Node: return hit.collider)
	var hits: Array[Dictionary] = _impetus.space_intersect_ray_all(space, query)
	same("the first is that of intersect_ray", hits[0] == space_state().intersect_ray(query), true)
	same("bodies", colliders.call() == [close, far], true)
	near_vector("each is hit once, where it is nearest", hit_point(hits[1]), xy(5.5, 0), 1e-3)
	same("shape", hits[1].shape, 1)
	query.collide_with_areas = true
	query.hit_from_inside = true
	query.exclude = [close.get_rid()]
	same("with options", colliders.call() == [around, zone, far], true)
	same("the query is unchanged", query.exclude.size(), 1)
