extends "scene.gd"
## Joints, with random values of the parameters that tune Godot's own solver.


func _any_solver() -> void:
	server.space_set_param(space, server.SPACE_PARAM_SOLVER_ITERATIONS, one_of([16, 16, 8, 25, 64]))


## Godot Physics loses more of a swing: see "Energy".
func play_pendulum() -> void:
	var length := any(0.5, 1.5)
	var options := {"mass": any_size(0.1, 100), "can_sleep": false}
	var bob := rigid(ball(any(0.1, 0.3)), on_slope(any(0.1, 0.5), 0, -length), options)
	var tuning := {"bias": any(0, 0.9)} if flat else {"params/bias": any(0.1, 0.9)}
	join("PinJoint" if flat else one_of(["PinJoint", "HingeJoint"]), post(xy(0, 0)), bob, xy(0, 0), tuning)
	note("period", period_in(await record(func() -> float: return position_of(bob).x, 5)), 0.02)
	note("length", position_of(bob).length(), 0, 0.01 + tick())


func play_spring_2d() -> void:
	var mass := any_size(0.2, 20)
	var omega := any(4, 9)
	var weight := rigid(ball(0.2), xy(0, -2), {"mass": mass, "can_sleep": false})
	var options := {"length": 200.0, "rest_length": any(100, 160), "stiffness": mass * omega * omega}
	join("DampedSpringJoint", post(xy(0, 0)), weight, xy(0, 0), options.merged({"damping": mass * any_size(0.01, 0.06)}))
	_any_solver()
	var speeds := await record(func() -> float: return velocity_of(weight).y, 3.5)
	note("period", period_in(speeds), 0.03)
	note("decay", speeds.slice(roundi(1.6 / tick())).max() / speeds.max(), 0.1, 0.01)


func play_shock_absorber_2d() -> void:
	var mass := any_size(1, 20)
	var weight := floating(ball(0.2), xy(0, -2), {"mass": mass})
	var options := {"length": 200.0, "rest_length": 150.0, "stiffness": mass * any(10, 40), "damping": mass * any(0.5, 2)}
	join("DampedSpringJoint", post(xy(0, 0)), weight, xy(0, 0), options)
	await seconds(0.5)
	note("travel", position_of(weight).y + 2, 0.05, 2 * tick())


func play_soft_pin_2d() -> void:
	var weight := rigid(ball(0.2), xy(0, 0), {"mass": any(1, 10), "can_sleep": false, "linear_damp": 3.0})
	var options := {"softness": any(0.5, 16), "bias": one_of([0.0, any(0.1, 0.9)])}
	join("PinJoint", post(xy(0, 0)), weight, xy(0, 0), options)
	server.space_set_param(space, server.SPACE_PARAM_CONSTRAINT_DEFAULT_BIAS, any(0.1, 0.5))
	await seconds(4)
	note("sag", position_of(weight).y, 0.03)


## Slower ones are stronger here: see "`PinJoint2D`'s motor".
func play_racing_motor_2d() -> void:
	var wheel := floating(ball(any(0.3, 0.6)), xy(0, 0), {"mass": any(20, 80)})
	var base := post(xy(0, 0))
	var options := {"motor_enabled": true, "motor_target_velocity": any(101, 500) * one_of([1, -1])}
	var joint := join("PinJoint", base, wheel, xy(0, 0), options)
	_any_solver()
	await seconds(0.5)
	note("spin", spin_of(wheel), 0.05)
	joint.motor_target_velocity = 0.0
	await seconds(0.5)
	note("spin after coasting", spin_of(wheel), 0.05)


func play_car_2d() -> void:
	ground()
	var body := rigid(box(3, 0.3), xy(0, 0.7), {"mass": any(150, 300)})
	var speed := any(1000, 3000) * 60 * tick()
	for side: float in [-1.2, 1.2]:
		var wheel := rigid(ball(0.4), xy(side, 0.4), {"mass": 30.0, "can_sleep": false})
		join("PinJoint", body, wheel, xy(side, 0.4), {"motor_enabled": true, "motor_target_velocity": speed})
	await seconds(2)
	note("distance", position_of(body).x, 0.1)


## Each wheel is on a groove and a spring, or on a soft pin.
func play_suspension_2d() -> void:
	ground()
	var mass := any(2, 10)
	var body := rigid(box(3, 0.3), xy(0, 1.5), {"mass": mass, "can_sleep": false})
	var spring := {"length": 100.0, "stiffness": mass * any(15, 40), "damping": mass * any(0.05, 0.3)}
	var softness: float = one_of([0.0, any(4, 16)])
	for side: float in [-1.2, 1.2]:
		var wheel := rigid(ball(0.3), xy(side, 0.5), {"mass": any(1, 2)})
		if softness:
			join("PinJoint", body, wheel, xy(side, 0.5), {"softness": softness})
		else:
			join("GrooveJoint", body, wheel, xy(side, 1.5), {"length": 120.0, "initial_offset": 100.0})
			join("DampedSpringJoint", body, wheel, xy(side, 1.5), spring)
	var heights := await record(func() -> float: return position_of(body).y, 3)
	note("lowest", heights.min(), 0, 0.02 + 2 * tick())
	note("ride height", heights[-1], 0, 0.03)


func play_slider() -> void:
	var slope := any(-1.2, -0.3)
	var reach := any(0.5, 2)
	var bead := rigid(ball(0.2), xy(0, 0), {"mass": any_size(0.1, 100)})
	if flat:
		var groove := {"angle": PI / 2 + slope, "length": reach * unit, "initial_offset": 0.0, "bias": any(0, 0.9)}
		join("GrooveJoint", post(xy(0, 0)), bead, xy(0, 0), groove)
	else:
		var limits := {"linear_limit/upper_distance": reach, "linear_limit/softness": any(0.5, 1)}
		join("SliderJoint", post(xy(0, 0)), bead, xy(0, 0), limits.merged({"angle": slope}))
	await seconds(0.3)
	note("early", position_of(bead).length(), 0.02)
	await seconds(3)
	note("at the end", position_of(bead).length(), 0, 0.01 + 3 * tick())


func play_damped_slider_3d() -> void:
	var bead := rigid(ball(0.3), xy(0, 0), {"mass": any_size(0.1, 100), "can_sleep": false})
	bead.constant_torque = Vector3.DOWN * 0.03 * bead.mass
	join("SliderJoint", post(xy(0, 0)), bead, xy(0, 0), {
		"angle": -PI / 2,
		"linear_limit/upper_distance": 50.0,
		"linear_motion/damping": any_size(0.001, 0.1),
		"linear_motion/softness": any(0.5, 1),
		"angular_limit/lower_angle": -3.0,
		"angular_limit/upper_angle": 3.0,
		"angular_motion/damping": one_of([1.0, 0.0, 0.002]),
	})
	_any_solver()
	await seconds(1)
	note("distance", position_of(bead).y, 0.02, 0.001)
	note("spin", bead.angular_velocity.y, 0.02, 0.001)


func play_hinge_motor_3d() -> void:
	var wheel := floating(ball(1), xy(0, 0), {"mass": any(20, 100)})
	var options := {"motor/enable": true, "motor/target_velocity": any(-9, 9), "motor/max_impulse": any_size(0.005, 1)}
	join("HingeJoint", post(xy(0, 0)), wheel, xy(0, 0), options)
	_any_solver()
	await seconds(0.5)
	note("spin", spin_of(wheel), 0.02)


func play_clamped_pin_3d() -> void:
	var weight := rigid(ball(0.3), xy(0, 0), {"mass": any(1, 10)})
	join("PinJoint", post(xy(0, 0)), weight, xy(0, 0), {"params/impulse_clamp": any_size(0.002, 0.2)})
	await seconds(1)
	note("slip", position_of(weight).y, 0.03, 0.01)


func play_limits_3d() -> void:
	var arm := rigid(box(1, 0.3, 0.3), xy(0.5, 0), {"angular_damp": 2.0, "mass": any_size(0.5, 5)})
	var low := any(-1, -0.2)
	# Godot Physics throws a body out of a narrower cone: see "Cone twist swing".
	var high := any(0.5, 1)
	var kind: String = one_of(["HingeJoint", "ConeTwistJoint", "Generic6DOFJoint"])
	var options := {
		"HingeJoint": {
			"angular_limit/enable": true,
			"angular_limit/lower": low,
			"angular_limit/upper": high,
			"angular_limit/bias": any(0.1, 0.9),
			"angular_limit/relaxation": any(0.5, 1),
		},
		"ConeTwistJoint": {"swing_span": high, "bias": any(0.1, 0.3), "softness": any(0.5, 1)},
		"Generic6DOFJoint": {
			"angular_limit_z/lower_angle": low,
			"angular_limit_z/upper_angle": high,
			"angular_limit_z/erp": any(0.2, 0.8),
			"angular_limit_z/softness": any(0.3, 1),
		},
	}
	join(kind, post(xy(0, 0)), arm, xy(0, 0), options[kind])
	await seconds(2)
	# Godot Physics may hop off the limit, and its arctangent is up to 0.07 off: see "Limits".
	var angles := await record(func() -> float: return angle_of(arm), 1)
	note("angle of the " + kind, angles.min(), 0, 0.08)


func play_six_dof_linear_limits_3d() -> void:
	var weight := rigid(ball(0.3), xy(0, 0), {"mass": any_size(0.1, 100)})
	join("Generic6DOFJoint", post(xy(0, 0)), weight, xy(0, 0), {
		"linear_limit_y/lower_distance": any(-1, -0.2),
		"linear_limit_y/upper_distance": any(0, 1),
		"linear_limit_y/softness": any(0.3, 1),
		"linear_limit_y/restitution": any(0.2, 0.8),
	})
	await seconds(3)
	note("height", position_of(weight).y, 0, 0.03)
