extends "res://api/support/impacts.gd"
## VelocityTracker, with the autoload that other engines need.

const Callbacks := preload("res://api/support/callbacks.gd")


func engines() -> Array[String]:
	return ALL_ENGINES


func settings() -> Dictionary:
	return {"autoload/ImpetusVelocities": "*res://addons/impetus/velocity_tracker.tscn"}


func check_every_callback_reads_the_speed_before_the_hit() -> void:
	var callbacks := Callbacks.new()
	add_child(callbacks)
	var read := {"_integrate_forces": {}, "body_entered": {}, "_physics_process": {}, "_process": {}}
	var build := func(lane: Vector3, phase: float) -> Node:
		wall(lane)
		var body := launch(lane, phase, 10)
		var note := func(callback: String) -> void:
			if body.get_contact_count() > 0:
				read[callback].get_or_add(phase, previous(body).x)
		body.integrating.connect(func(_state: Object) -> void: note.call("_integrate_forces"))
		body.body_entered.connect(func(_other: Node) -> void: note.call("body_entered"))
		callbacks.physics_processing.connect(note.bind("_physics_process"))
		callbacks.processing.connect(note.bind("_process"))
		return body
	var bodies := in_lanes(Vector3.UP, build)
	await ticks(12)
	for callback: String in read:
		all_within(callback, read[callback].values(), 10, 0.001)
	all_near("once it has stopped", bodies.map(func(body: Node) -> float: return previous(body).x), 0, 0.5)


func check_the_classic_damage_script() -> void:
	var closing := {}
	var build := func(lane: Vector3, phase: float) -> void:
		floating(ball(0.5), lane + xy(0.5 + 4 * DT * (3 + phase), 0), {"velocity": xy(-4, 0)})
		var body := launch(lane, phase, 6)
		var integrate := func(state: Object) -> void:
			for i: int in state.get_contact_count():
				var other: Object = state.get_contact_collider_object(i)
				var relative: Variant = (
					VelocityTracker.get_previous_velocity(body) - VelocityTracker.get_previous_velocity(other)
				)
				closing.get_or_add(phase, relative.length() / unit)
		body.integrating.connect(integrate)
	in_lanes(Vector3.UP, build)
	await ticks(10)
	all_within("closing speed", closing.values(), 10, 0.001)


func check_it_follows_impulses_and_precedes_gravity_and_forces() -> void:
	var body := rigid(ball(0.5), Vector3.ZERO, {"mass": 2.0})
	await ticks(2)
	body.linear_velocity = to_engine(xy(2, 0))
	body.apply_central_impulse(to_engine(xy(16, 0)))
	body.apply_central_force(to_engine(xy(600, 0)))
	near_vector("before the step", previous(body), xy(0, -G * DT), 0.001)
	await ticks(1)
	near_vector("after it", previous(body), xy(10, 0), 0.001)
	near_vector("by RID", previous(body.get_rid()), xy(10, 0), 0.001)
	near_vector("linear_velocity", velocity_of(body), xy(15, -G * DT), 0.001)


func check_spin_and_the_velocity_of_a_point() -> void:
	var body := floating(ball(0.5), xy(3, 1), {"velocity": xy(1, 0), "spin": 2.0})
	await ticks(3)
	var spin: Variant = VelocityTracker.get_previous_angular_velocity(body)
	near("spin", -spin if flat else spin.z, 2, 0.001)
	var top: Variant = to_engine(position_of(body) + xy(0, 2))
	near_vector("above it", from_engine(VelocityTracker.get_previous_velocity_at(body, top)), xy(-3, 0), 0.001)
	await get_tree().process_frame
	near_vector("between ticks", from_engine(VelocityTracker.get_previous_velocity_at(body, top)), xy(-3, 0), 0.001)


func check_kinematic_bodies_give_their_motion() -> void:
	var frozen := {"freeze": true, "freeze_mode": RigidBody3D.FREEZE_MODE_KINEMATIC}
	var bodies := [animatable(box(1, 1), xy(0, 0)), character(box(1, 1), xy(0, 3)), rigid(box(1, 1), xy(0, 6), frozen)]
	await ticks(2)
	for tick in 4:
		for body: Node in bodies:
			body.global_position += to_engine(xy(3 * DT, 0))
		await ticks(1)
	for body: Node in bodies:
		near_vector(body.get_class(), previous(body), xy(3, 0), 0.01)
	await ticks(1)
	for body: Node in bodies:
		near_vector(body.get_class() + " at rest", previous(body), Vector3.ZERO, 0.001)


func check_static_sleeping_and_new_bodies() -> void:
	var belt := fixed(box(1, 1), xy(0, 5), {"constant_linear_velocity": to_engine(xy(2, 0))})
	ground()
	var sleeper := rigid(box(1, 1), xy(0, 0.5))
	await seconds(1.5)
	near_vector("conveyor", previous(belt), xy(2, 0), 0.001)
	same("asleep", sleeper.sleeping, true)
	near_vector("sleeper", previous(sleeper), Vector3.ZERO, 0.0)
	var newcomer := rigid(ball(0.5), xy(5, 5), {"velocity": xy(0, 7)})
	near_vector("not yet stepped", previous(newcomer), xy(0, 7), 0.001)
	await get_tree().process_frame
	near_vector("not yet synced", previous(newcomer), xy(0, 7), 0.001)


func check_what_is_no_body_stands_still() -> void:
	var freed := rigid(ball(0.5), Vector3.ZERO, {"velocity": xy(1, 0)})
	var dead_rid: RID = freed.get_rid()
	freed.free()
	for thing: Variant in [null, freed, self, "text", RID(), dead_rid]:
		same("untyped", VelocityTracker.get_previous_velocity(thing), Vector3.ZERO)
		same("3D", VelocityTracker.get_previous_velocity_3d(thing), Vector3.ZERO)
		same("2D", VelocityTracker.get_previous_velocity_2d(thing), Vector2.ZERO)
	var zone := area(ball(1), Vector3.ZERO)
	same("an area", VelocityTracker.get_previous_velocity(zone), to_engine(Vector3.ZERO))


func check_the_typed_twins() -> void:
	var body := floating(ball(0.5), Vector3.ZERO, {"velocity": xy(1, 2)})
	await ticks(2)
	var twins: Array[Callable] = [
		func() -> Variant: return VelocityTracker.get_previous_velocity_2d(body),
		func() -> Variant: return VelocityTracker.get_previous_velocity_3d(body),
	]
	near_vector("velocity", from_engine(twins[int(not flat)].call()), xy(1, 2), 0.001)
	await expect_error("the body is a", twins[int(flat)])


func check_the_autoload_answers_by_its_own_name() -> void:
	var body := floating(ball(0.5), Vector3.ZERO, {"velocity": xy(4, 0)})
	await ticks(2)
	var autoload := get_node("/root/ImpetusVelocities")
	near_vector("velocity", from_engine(autoload.get_previous_velocity(body)), xy(4, 0), 0.001)
