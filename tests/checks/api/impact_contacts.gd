extends "res://api/support/materials.gd"
## What a sensor tells of lasting contacts, and of blows that its body gives way to.


func check_a_slide_a_roll_and_a_flight() -> void:
	var floor_body := ground({"physics_material_override": material_of(&"stone", 0.2)})
	var crate := rigid(box(1, 1), xy(-10, 0.5), {"mass": 3.0, "velocity": xy(5, 0)})
	var rolling := rigid(ball(0.25), xy(0, 0.25), {"velocity": xy(2, 0), "spin": -8.0})
	var sensors := [crate, rolling, floating(ball(0.25), xy(0, 5))].map(sensor_on)
	await seconds(0.5)
	var slide: RefCounted = sensors[0].get_contact()
	within("load", slide.load / unit, 3 * G, 0.01)
	within("slide speed", slide.slide_speed / unit, velocity_of(crate).x, 0.01)
	near("roll speed of the crate", slide.roll_speed / unit, 0, 0.01)
	near_vector("normal", direction(slide.normal), Vector3.UP, 0.001)
	near_vector("position", from_engine(slide.position), position_of(crate) + xy(0.1, -0.5), 0.02)
	same("collider", [slide.touching, slide.collider, slide.collider_material.surface], [true, floor_body, &"stone"])
	within("roll speed", sensors[1].get_contact().roll_speed / unit, 2, 0.01)
	near("slide speed of the ball", sensors[1].get_contact().slide_speed / unit, 0, 0.01)
	same("in the air", [sensors[2].get_contact().touching, sensors[2].get_contact().load], [false, 0.0])
	await seconds(4)
	within("load while asleep", sensors[0].get_contact().load / unit, 3 * G, 0.01)


func check_a_rail_of_boxes_is_one_scrape() -> void:
	for index in 36:
		var angle := 0.02 * index
		fixed(box(2, 1), xy(0, 100) + on_slope(angle, 0, -100.5), {"angle": angle, "friction": 0.05})
	var car := floating(box(4, 1.8), xy(1, 1), {"mass": 1000.0, "velocity": xy(20, -1)})
	var sensor := sensor_on(car)
	var impacts := heard_by(sensor)
	var scraping := 0
	for tick in 180:
		car.apply_central_force(to_engine((position_of(car) - xy(0, 100)).normalized() * 3000))
		await ticks(1)
		scraping += int(sensor.get_contact().slide_speed > 10 * unit)
	between("impacts", impacts.size(), 1, 2)
	at_least("ticks of scraping", scraping, 160)


func check_a_ram_goes_on_through_what_gives_way() -> void:
	var panes := in_lanes(Vector3.UP, func(lane: Vector3, _phase: float) -> Node: return wall(lane))
	var rams := in_lanes(Vector3.UP, launch.bind(20.0, {"mass": 100.0}))
	var breaks := []
	for pane: Node in panes:
		sensor_on(pane, {"break_impulse": 200 * unit}).gave_way.connect(func(hit: RefCounted) -> void: breaks.append(hit))
	await seconds(0.5)
	all_within("speed", rams.map(func(ram: Node) -> float: return velocity_of(ram).x), 18, 0.002)
	all_within("the blow", breaks.map(func(hit: RefCounted) -> float: return hit.value / unit), 2000, 0.01)
	for ram: Node in rams:
		ram.linear_velocity = to_engine(xy(-1.9, 0))
		teleport(ram, position_of(ram) * xy(0, 1) + xy(2.6, 0))
	await seconds(0.5)
	all_near("once they have parted", rams.map(func(ram: Node) -> float: return velocity_of(ram).x), 0, 0.01)


func check_a_blow_through_a_resting_crate_breaks_and_the_floor_still_holds() -> void:
	var breaks := []
	sensor_on(wall(xy(1, 20)), {"break_impulse": 50 * unit}).gave_way.connect(breaks.append)
	floating(box(1, 1), xy(0.5, 20))
	var ram := launch(xy(0, 20), 0.5, 10.0, {"mass": 99.0})
	ground()
	var vase := rigid(box(0.5, 0.5), xy(0, 3))
	sensor_on(vase, {"break_impulse": 2 * unit}).gave_way.connect(breaks.append)
	await seconds(1.5)
	same("breaks, by the crate, the ram and the floor", breaks.size(), 3)
	at_least("the ram's speed", velocity_of(ram).x, 8.5)
	near("the vase's height", position_of(vase).y, 0.25, 0.005)
