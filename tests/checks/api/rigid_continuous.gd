extends "res://lib/check.gd"
## Fast bodies: 400 m/s in 3D and 25,000 px/s in 2D, against 2 cm or 2 px.

const PHASES := 10


func _top_speed() -> float:
	return 250.0 if flat else 400.0


func _start(phase: int) -> Vector3:
	return xy(-8 - _top_speed() * DT * phase / PHASES, 2 * phase - PHASES + 0.3)


func check_scenery_stops_any_body_by_default() -> void:
	var walls := [fixed(box(0.02, 60, 60), xy(0.01, 0)), fixed(level_strip(-30, 30), xy(50, 0), {"angle": PI / 2})]
	for shape: Resource in [ball(0.04), box(0.1, 0.1), capsule(0.04, 0.3)]:
		for wall: Node in walls:
			var shots := []
			for phase in PHASES:
				var at := position_of(wall) + _start(phase)
				shots.append(floating(shape, at, {"velocity": xy(_top_speed(), 0)}))
			await ticks(12)
			for shot: Node in shots:
				between("rest", position_of(shot).x - position_of(wall).x, -2, 0)
				shot.free()


func check_a_bullet_keeps_its_bounce_signals_and_speed() -> void:
	var options := {"velocity": xy(_top_speed(), 0), "bounce": 0.5, "contact_monitor": true, "max_contacts_reported": 2}
	var shots := []
	for phase in PHASES:
		var shot := bullet(ball(0.05), _start(phase), options)
		var target := floating(box(0.02, 1, 1), xy(0, _start(phase).y), {"velocity": xy(-20, 0)})
		var sensor: Node = make("ImpactSensor")
		shot.add_child(sensor)
		shots.append([shot, target, watch_overlaps(shot), sensor])
	await ticks(10)
	var closing := _top_speed() + 20
	for shot: Array in shots:
		within("parting speed", velocity_of(shot[1]).x - velocity_of(shot[0]).x, 0.5 * closing, 0.02)
		within("momentum", velocity_of(shot[1]).x + velocity_of(shot[0]).x, _top_speed() - 20, 0.001)
		same("signals", shot[2], ["+" + shot[1].name, "-" + shot[1].name])
		within("impact speed", shot[3].get_impact().speed / unit, closing, 0.02)


func check_two_bullets_meet_head_on() -> void:
	var shots := []
	for phase in PHASES:
		shots.append(bullet(ball(0.05), _start(phase), {"velocity": xy(_top_speed(), 0)}))
		shots.append(bullet(box(0.1, 0.1), xy(9, _start(phase).y), {"velocity": xy(-_top_speed(), 0)}))
	await ticks(10)
	for shot: Node in shots:
		near("speed", velocity_of(shot).x, 0, 0.01 * _top_speed())


func check_a_ricochet_leaves_at_the_mirrored_angle() -> void:
	ground({"friction": 0.0})
	var velocity := xy(0.8, -0.6) * _top_speed()
	var shot := bullet(ball(0.05), xy(-8, 5), {"velocity": velocity, "bounce": 1.0})
	await ticks(8)
	near_vector("velocity", velocity_of(shot), velocity * xy(1, -1), 1)


func check_a_flipper_hits_a_ball() -> void:
	var flipper := animatable(null, Vector3.ZERO)
	attach(flipper, box(1, 0.04, 1), xy(0.5, 0))
	var shot := bullet(ball(0.03), xy(0.8, 0).rotated(Vector3.BACK, 0.45))
	await ticks(2)
	for i in 5:
		flipper.transform = pose(Vector3.ZERO, 0.3 * (i + 1))
		await ticks(1)
	# From the speed of the point that hits it, to that of a bead which slides on to the tip.
	between("speed of the ball", velocity_of(shot).length(), 0.8 * 0.3 / DT, sqrt(2 - 0.8 * 0.8) * 0.3 / DT)
