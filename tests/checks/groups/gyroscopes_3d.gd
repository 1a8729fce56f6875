extends "res://lib/check.gd"
## Bodies that spin fast, and whose moments of inertia differ.


## The axis of a free disc circles its momentum, on a cone of the angle that lies between them.
func check_thrown_disc_keeps_its_wobble() -> void:
	var disc := floating(cylinder(0.15, 0.02), Vector3.ZERO, {"angular_velocity": Vector3(1.2, 40, 0)})
	await ticks(2)
	var momentum: Vector3 = disc.get_inverse_inertia_tensor().inverse() * disc.angular_velocity
	var cone := momentum.angle_to(disc.global_basis.y)
	at_most("change of the cone", await _strays(disc, momentum, cone, 10), 0.5 * cone)


## A thin disc that rolls faster than sqrt(g r / 3) does not fall.
func check_leaning_wheel_rolls_on() -> void:
	fixed(box(400, 2, 400), xy(0, -1))
	var lean := 0.15
	var facing := Basis(Vector3.BACK, PI / 2 + lean)
	var options := {"basis": facing, "velocity": Vector3(0, 0, 6), "angular_velocity": -facing.y * 20}
	var wheel := rigid(cylinder(0.3, 0.02), xy(0, 0.3 * cos(lean) + 0.01 * sin(lean)), options)
	at_most("change of the lean", await _strays(wheel, Vector3.UP, PI / 2 + lean, 5), 0.04)


## Bearings do no work.
func check_skewed_rotor_keeps_its_speed() -> void:
	var options := {"angle": 0.5, "angular_velocity": Vector3(0, 10, 0)}
	var rotor := floating(cylinder(0.5, 0.1), Vector3.ZERO, options)
	join("HingeJoint", post(Vector3.ZERO), rotor, Vector3.ZERO, {"basis": Basis(Vector3.RIGHT, PI / 2)})
	await seconds(5)
	within("spin", rotor.angular_velocity.y, 10, 0.03)


## A top stays up while I3^2 w^2 > 4 I1 m g h. This one needs 7.2 rad/s.
func check_top_stays_up() -> void:
	fixed(box(400, 2, 400), xy(0, -1))
	for spin: float in [20.0, 45.0, 150.0]:
		var facing := Basis(Vector3.BACK, 0.15)
		var options := {"basis": facing, "angular_velocity": facing.y * spin, "center_of_mass_mode": 1}
		var top := rigid(cylinder(0.5, 0.05), facing.y * 0.2 + xy(0, 0.02), options)
		attach(top, ball(0.02), xy(0, -0.2))
		at_most("tilt at %s rad/s" % spin, await _strays(top, Vector3.UP, 0, 10), 0.25)
		top.free()


## The most by which a body's own y leaves the given angle from an axis.
func _strays(body: RigidBody3D, axis: Vector3, angle: float, time: float) -> float:
	var most := 0.0
	for i in roundi(time / DT):
		await ticks(1)
		most = peak(most, absf(body.global_basis.y.angle_to(axis) - angle))
	return most
