extends RefCounted
## Rows of the growth table. A method `grow_NAME(count)` sets a job up and returns the part of it to time.
##
## A row serves both dimensions, in metres. It has a space of its own, which only [method step] advances.

const PREFIX := "grow_"
## Of these runs the quickest counts, since noise only adds.
const RUNS := 5

var flat: bool
var server: Object
var space: RID
var cube: RID
var rng := RandomNumberGenerator.new()

var _owned: Array[RID] = []
var _is_valid := true


## By row: the count, the milliseconds for that and for four times as much, and whether the results were right.
func measure(dim: int, count: int, wanted: Array) -> Dictionary:
	flat = dim == 2
	server = Engine.get_singleton("PhysicsServer%dD" % dim)
	var rows := {}
	for method in get_method_list():
		var title: String = method.name
		var row := title.trim_prefix(PREFIX)
		if title.begins_with(PREFIX) and (wanted.is_empty() or row in wanted):
			var least: Array[float] = [INF, INF]
			_is_valid = true
			for run in 2 * RUNS:
				least[run % 2] = minf(least[run % 2], _time(title, count * (4 if run % 2 else 1)))
			rows[row] = {"count": count, "ms": least, "is_valid": _is_valid}
	return rows


func expect(holds: bool) -> void:
	_is_valid = _is_valid and holds


## Has a RID freed after the run.
func own(rid: RID) -> RID:
	_owned.append(rid)
	return rid


## [param count] results of [param make], which gets their number.
func several(count: int, make: Callable) -> Array[RID]:
	var made: Array[RID] = []
	for i in count:
		made.append(make.call(i))
	return made


## The work of calling [param action] with each number below [param count].
func repeat(count: int, action: Callable) -> Callable:
	return func() -> void:
		for i in count:
			action.call(i)


func step(count := 1) -> void:
	for i in count:
		ClassDB.class_call_static("Impetus2D" if flat else "Impetus3D", "space_step", space, 1.0 / 60.0)


func vector(x: float, y: float, z := 0.0) -> Variant:
	if flat:
		return Vector2(x, -y) * 100.0
	return Vector3(x, y, z)


func pose(at: Variant) -> Variant:
	if flat:
		return Transform2D(0.0, at)
	return Transform3D(Basis.IDENTITY, at)


## A place in a row of things that do not touch.
func in_row(number: int, height := 0.0) -> Variant:
	return pose(vector(number * 1.5, height))


## It is not owned.
func box(width := 1.0, height := 1.0) -> RID:
	var shape: RID = server.call("rectangle_shape_create" if flat else "box_shape_create")
	server.shape_set_data(shape, vector(width, -height if flat else height, 1.0) / 2.0)
	return shape


## It is not owned. Without a shape, it has none.
func body(mode: int, at: Variant, shape := RID()) -> RID:
	var rid: RID = server.body_create()
	server.body_set_mode(rid, mode)
	server.body_set_state(rid, server.BODY_STATE_TRANSFORM, at)
	if shape.is_valid():
		server.body_add_shape(rid, shape)
	server.body_set_space(rid, space)
	return rid


func crate(at: Variant) -> RID:
	return own(body(server.BODY_MODE_RIGID, at, cube))


## A static slab under so many places of a row.
func floor_under(count: int) -> RID:
	return own(body(server.BODY_MODE_STATIC, pose(vector(count * 0.75, -1.0)), own(box(count * 1.5 + 2.0))))


## Whether a ray from above finds anything at a place of the row.
func is_hit(number: int) -> bool:
	var query: RefCounted = ClassDB.instantiate("PhysicsRayQueryParameters%s" % ("2D" if flat else "3D"))
	query.from = vector(number * 1.5, 5.0)
	query.to = vector(number * 1.5, -0.2)
	query.collide_with_areas = true
	return not server.space_get_direct_state(space).intersect_ray(query).is_empty()


func _time(method: String, count: int) -> float:
	rng.seed = count
	space = own(server.space_create())
	cube = own(box())
	server.area_set_param(space, server.AREA_PARAM_GRAVITY_VECTOR, vector(0, -1))
	var work: Callable = call(method, count)
	var began := Time.get_ticks_usec()
	work.call()
	var elapsed := Time.get_ticks_usec() - began
	while _owned:
		server.free_rid(_owned.pop_back())
	return elapsed / 1000.0
