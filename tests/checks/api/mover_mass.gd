extends "res://api/motion/mover.gd"
## A mover as a body of its mass: it weighs, is pushed and is crushed.


## A spring of stiffness k gives by m g / k.
func check_a_raft_sinks_by_the_weight_and_sleeps() -> void:
	for rate: int in [60, 240]:
		await set_rate(rate)
		for mask: int in [1, 0]:
			var options := {"mass": 50.0, "gravity_scale": 0.0, "lock_rotation": true, "collision_mask": mask}
			var raft := rigid(box(3, 0.4), xy(0, -0.2), options)
			var spring := spawn(make("SpringAnchor"), null, xy(0, -0.2), {"body": raft})
			spring.set_stiffness(7000, 1500)
			var body := walker("capsule", Vector3.ZERO)
			await march(body, Vector3.ZERO, 3)
			within("depth at %d Hz, mask %d" % [rate, mask], -0.2 - position_of(raft).y, 70 * G / 7000, 0.03)
			near("feet", feet_of(body).y, position_of(raft).y + 0.2, 0.003)
			if mask:
				same("asleep", raft.sleeping, true)
			clear()


func check_a_seesaw_tips_under_a_walker() -> void:
	ground()
	for mass: float in [2.0, 40.0]:
		var tilt := asin(0.4 / 3)
		var plank := rigid(box(6, 0.1, 2), xy(4, 0.45), {"mass": mass, "angle": tilt})
		var pin := join("PinJoint", post(xy(4, 0.45)), plank, xy(4, 0.45)) if flat else _hinge(plank)
		var body := walker("capsule", Vector3.ZERO)
		await march(body, xy(1.5, 0), 2.3)
		near("tilt before the middle", angle_of(plank), tilt, 0.01)
		var airborne := 0
		for tick in 100:
			await march(body, xy(1.5, 0), DT)
			airborne += int(not body.is_on_floor())
		near("tilt beyond it", angle_of(plank), -tilt, 0.01)
		same("ticks in the air on %s kg" % mass, airborne, 0)
		await march(body, Vector3.ZERO, 0.5)
		var place := position_of(body)
		await march(body, Vector3.ZERO, 1)
		near_vector("it stands still", position_of(body), place, 0.002)
		for node: Node in [pin, plank, body]:
			node.free()


func check_a_walker_on_a_light_thing_flings_nothing() -> void:
	ground()
	for shape: Resource in [box(0.6, 0.1), ball(0.05)]:
		var thing := rigid(shape, xy(0.1, 0.05), {"mass": 0.1})
		var body := walker("box", xy(0, 0.3))
		var fastest := 0.0
		for tick in 90:
			await march(body, xy(1.5 * int(tick > 45), 0), DT)
			fastest = peak(fastest, velocity_of(thing).length())
		at_most(shape.get_class() + ": top speed", fastest, 3.0)
		near("feet", feet_of(body).y, 0, 0.005)
		thing.free()
		body.free()


func check_a_rigid_barge_carries_it() -> void:
	ground()
	var barge := rigid(box(6, 0.5), xy(0, 0.25), {"mass": 500.0, "friction": 0.0, "velocity": xy(3, 0)})
	var body := walker("capsule", xy(0, 0.5))
	await march(body, Vector3.ZERO, 0.2)
	var seat := position_of(body) - position_of(barge)
	var speed := velocity_of(barge).x
	await march(body, Vector3.ZERO, 2)
	near_vector("seat", position_of(body) - position_of(barge), seat, 0.01)
	within("the barge", velocity_of(barge).x, speed, 0.01)


func check_a_lift_crushes_it_against_the_ceiling() -> void:
	fixed(box(4, 0.05), xy(0, 2.525))
	var lift := animatable(box(3, 2), xy(0, -1))
	var body := walker("capsule", Vector3.ZERO)
	var highest := 0.0
	for tick in 150:
		lift.position = to_engine(xy(0, -1 + pingpong(tick / 60.0, 1.1) * int(tick < 132)))
		await march(body, Vector3.ZERO, DT)
		highest = peak(highest, feet_of(body).y)
	same("crushers", crushers, [lift] as Array[Node])
	near("highest", highest, 0.7, 0.02)
	near("afterwards", feet_of(body).y, 0, 0.01)


func check_a_top_down_walker_pushes_and_is_pushed() -> void:
	var body := walker("ball", xy(0, -0.4))
	body.motion_mode = 1
	var crate := floating(box(1, 1), xy(0, 1.5), {"mass": 20.0})
	for tick in 60:
		body.velocity = to_engine(xy(0, 2))
		body.get_node("Mover").move()
		await ticks(1)
	near_vector("the crate", velocity_of(crate), xy(0, 2), 0.05)
	crate.mass = 2000.0
	crate.linear_velocity = to_engine(xy(0, -5))
	for tick in 60:
		body.velocity = to_engine(Vector3.ZERO)
		body.get_node("Mover").move()
		await ticks(1)
	between("the crate coming back", -velocity_of(crate).y, 4.5, 5 * 2000.0 / 2070)
	near("lead", position_of(crate).y - position_of(body).y, 0.9, 0.01)


func check_a_can_bounces_off() -> void:
	ground()
	var body := walker("box", Vector3.ZERO)
	var can := floating(ball(0.05), xy(-2, 1), {"mass": 0.4, "velocity": xy(8, 0), "bounce": 0.5})
	await march(body, Vector3.ZERO, 0.5)
	within("the can", velocity_of(can).x, 8 * (0.4 - 0.5 * 70) / 70.4, 0.03)
	near("the walker", position_of(body).x, 0, 0.005)
	same("collider", pushes[0][0], can)
	within("impulse", pushes[0][1].x, 0.4 * 8 * 1.5, 0.03)
	same("crushers", crushers.size(), 0)


## It is the blow between two free bodies, whichever of them finds the other.
func check_its_walk_counts_in_a_bounce() -> void:
	ground()
	for speeds: Array in [[3, -8], [3, -1], [3, 0], [3, 1], [-3, -10], [1, -30]]:
		for start: float in [2.0, 2.013, 2.031, 2.077]:
			var body := walker("box", Vector3.ZERO)
			await march(body, xy(speeds[0], 0), 0.1)
			var options := {"mass": 0.4, "velocity": xy(speeds[1], 0), "bounce": 0.6}
			var football := floating(ball(0.11), xy(position_of(body).x + start, 1), options)
			await march(body, xy(speeds[0], 0), 1)
			var leaving: float = speeds[1] + 1.6 * (speeds[0] - speeds[1]) * 70 / 70.4
			near("the ball after %s from %s m" % [speeds, start], velocity_of(football).x, leaving, 0.25)
			football.free()
			body.free()


## They share the momentum, and then the walker's soles brake both.
func check_a_heavy_crate_carries_it_along() -> void:
	ground()
	for kind: String in ["capsule", "box"]:
		for speed: float in [0.0, 3.0, -3.0]:
			var body := walker(kind, Vector3.ZERO)
			var crate := rigid(box(2, 2), xy(-2, 1), {"mass": 2000.0, "velocity": xy(5, 0), "friction": 0.0})
			var least := INF
			for tick in 75:
				go(body, xy(speed, 0))
				least = minf(least, position_of(body).x - position_of(crate).x)
				await ticks(1)
			var label := "%s walking at %s m/s" % [kind, speed]
			between(label + ": the crate", velocity_of(crate).x, 4.2 if speed < 0 else 4.55, 5 * 2000.0 / 2070)
			near(label + ": least lead", least, 1.4, 0.01)
			near(label + ": lead", position_of(body).x - position_of(crate).x, 1.4, 0.03)
			near(label + ": feet", feet_of(body).y, 0, 0.005)
			same(label + ": crushers", crushers.size(), 0)
			crate.free()
			await march(body, Vector3.ZERO, 1.2)
			same(label + ": at rest", from_engine(body.get_node("Mover").push_velocity), Vector3.ZERO)
			body.free()


func check_one_that_is_not_pushable_stops_a_crate() -> void:
	ground()
	var body := walker("box", Vector3.ZERO, {"pushable": false})
	var crate := rigid(box(1, 1), xy(-2, 0.5), {"mass": 2000.0, "velocity": xy(5, 0), "friction": 0.0})
	await march(body, Vector3.ZERO, 0.7)
	near("the walker", position_of(body).x, 0, 0.01)
	near("the crate", position_of(crate).x, -0.9, 0.02)


func check_a_crate_crushes_it_against_a_thin_wall() -> void:
	ground()
	fixed(box(0.05, 4, 6), xy(2.025, 2))
	for kind: String in ["capsule", "box"]:
		for speed: float in [1.5, 5.0, 20.0]:
			var body := walker(kind, xy(1, 0))
			var crate := rigid(box(2, 2), xy(-1, 1), {"mass": 2000.0, "velocity": xy(speed, 0), "friction": 0.0})
			crate.constant_force = to_engine(xy(3000, 0))
			await march(body, Vector3.ZERO, 1.5)
			same("%s at %s m/s: crushers" % [kind, speed], crushers, [crate] as Array[Node])
			near_vector("the walker", feet_of(body), xy(1.6, 0), 0.01)
			near("the crate", position_of(crate).x, 0.2, 0.02)
			crate.free()
			body.free()


func check_only_a_heavy_load_crushes() -> void:
	ground()
	for mass: float in [10.0, 1000.0]:
		var body := walker("box", Vector3.ZERO)
		var crate := rigid(box(0.6, 0.6), xy(0, 2.11), {"mass": mass})
		await march(body, Vector3.ZERO, 1)
		same("crushers under %s kg" % mass, crushers.size(), int(mass > 100))
		near("feet", feet_of(body).y, 0, 0.005)
		near("the load", position_of(crate).y, 2.1, 0.01)
		crate.free()
		body.free()


func check_a_press_crushes_once_for_each_stroke() -> void:
	fixed(box(9, 0.05), xy(0, -0.025))
	fixed(box(0.05, 9, 9), xy(0.43, 0))
	for kind: String in ["capsule", "box"]:
		for way: Vector3 in [Vector3.DOWN, Vector3.RIGHT]:
			var start := xy(0, 0.9) - way * (2.0 if way.y else 1.5)
			var press := animatable(box(2, 2), start)
			var body := walker(kind, Vector3.ZERO)
			var strayed := 0.0
			for tick in 130:
				press.position = to_engine(start + way * pingpong(tick / 30.0, 1) * (1.7 if way.y else 0.8))
				go(body, Vector3.ZERO)
				strayed = peak(strayed, feet_of(body).length())
				await ticks(1)
				if tick == 115:
					same("%s, %s: crushers" % [kind, way], crushers, [press, press] as Array[Node])
			at_most("%s, %s: strayed" % [kind, way], strayed, 0.03)
			press.free()
			body.free()


func check_a_crate_pushes_a_row_of_walkers() -> void:
	ground()
	var row := [walker("box", Vector3.ZERO), walker("box", xy(1.2, 0))]
	var crate := rigid(box(2, 2), xy(-2, 1), {"mass": 2000.0, "velocity": xy(5, 0), "friction": 0.0})
	for tick in 60:
		row.map(go.bind(Vector3.ZERO))
		await ticks(1)
	between("the crate", velocity_of(crate).x, 4.2, 5 * 2000.0 / 2140)
	near("their distance", position_of(row[1]).x - position_of(row[0]).x, 0.8, 0.02)


func check_a_knock_back_slides_as_friction_says() -> void:
	ground()
	var body := walker("capsule", Vector3.ZERO)
	await march(body, Vector3.ZERO, 0.1)
	body.get_node("Mover").push_velocity = to_engine(xy(4, 0))
	await march(body, Vector3.ZERO, 1)
	within("distance", position_of(body).x, 4 * 4 / (2 * 0.6 * G), 0.05)


func _hinge(plank: Node) -> Node:
	return join("HingeJoint", post(position_of(plank)), plank, position_of(plank))
