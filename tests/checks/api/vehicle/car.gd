extends "res://lib/check.gd"
## A box on four tyres, for the checks of ImpetusVehicle3D.

const MASS := 1000.0
const WHEELBASE := 2.6
const SAG := G / (1.5 * TAU * 1.5 * TAU)
## Of the centre of mass, at rest.
const HEIGHT := 0.4 + 0.35 - SAG

var car: RigidBody3D
var vehicle: ImpetusVehicle3D
## Front left, front right, rear left, rear right.
var tires: Array[ImpetusTire3D] = []


func after() -> void:
	Engine.physics_ticks_per_second = 60


func road(friction := 1.0, at := Vector3.ZERO, size := Vector2(2000, 2000)) -> Node:
	return fixed(box(size.x, 2, size.y), at + Vector3.DOWN, {"friction": friction})


func build(at := Vector3.ZERO, options := {}) -> void:
	car = rigid(box(1.7, 0.5, 4), at + Vector3.UP * HEIGHT, options.merged({"mass": MASS}))
	tires.clear()
	for corner: Vector2 in [Vector2(1, 1), Vector2(-1, 1), Vector2(1, -1), Vector2(-1, -1)]:
		var tire := ImpetusTire3D.new()
		tire.position = Vector3(0.8 * corner.x, -0.4, WHEELBASE / 2 * corner.y)
		tire.max_steering = 0.5 if corner.y > 0 else 0.0
		tire.handbrake_torque = 0.0 if corner.y > 0 else 3000.0
		car.add_child(tire)
		tires.append(tire)
	vehicle = ImpetusVehicle3D.new()
	car.add_child(vehicle)


## Seconds at any tick rate.
func drive(time: float) -> void:
	await ticks(roundi(time * Engine.physics_ticks_per_second))


## Returns once the wheels roll at that speed.
func cruise(speed: float) -> void:
	for tick in Engine.physics_ticks_per_second / 2:
		car.linear_velocity.z = speed
		await ticks(1)


## The angle between where the car points and where it goes.
func drift() -> float:
	return car.basis.z.angle_to(car.linear_velocity)


## A height map, or the same as a mesh, 40 m by 1 km, with swells of some height.
func swells(height: float, as_mesh: bool) -> void:
	var heights: Array[float] = []
	var faces := PackedVector3Array()
	var point := func(x: int, z: int) -> Vector3: return Vector3(x, height * sin(z * 0.08) * cos(x * 0.1), z)
	for z in range(-500, 501):
		for x in range(-20, 21):
			heights.append(point.call(x, z).y)
			if as_mesh and x % 2 == 0 and z % 2 == 0:
				for corner: int in [0, 1, 2, 1, 3, 2]:
					faces.append(point.call(x + 2 * (corner & 1), z + (corner & 2)))
	var shape: Shape3D = ConcavePolygonShape3D.new() if as_mesh else HeightMapShape3D.new()
	if as_mesh:
		shape.set_faces(faces)
	else:
		shape.map_width = 41
		shape.map_depth = 1001
		shape.map_data = heights
	fixed(shape, Vector3.ZERO)
