extends "res://lib/rig.gd"
## The base of a family of random scenes. A method `play_NAME` builds one from [member random], lets it run, and
## notes coarse measures of it. A name ending in `_2d` or `_3d` is for that dimension only.
##
## The parameters stay where no row of the manual's page on switching applies, and a comment names the rows nearby.

const PREFIX := "play_"
const RATES: Array[int] = [30, 60, 120, 240]

var random := RandomNumberGenerator.new()
## Each measure's value, and how far another engine's may be from it.
var measures := {}
var is_over := false


## Plays every scene of a family at every tick rate, each in a world of its own below [param parent].
static func run_all(family: GDScript, parent: Node, is_flat: bool, seeds: Array) -> Dictionary:
	var results := {}
	var tree := parent.get_tree()
	for rate in RATES:
		Engine.physics_ticks_per_second = rate
		for i in 4:
			await tree.physics_frame
		var scenes := {}
		for method in family.get_script_method_list():
			var title: String = method.name
			if title.begins_with(PREFIX) and not title.ends_with("_3d" if is_flat else "_2d"):
				for number: int in seeds:
					var id := "%s %d at %d ticks" % [title.trim_prefix(PREFIX), number, rate]
					var world := SubViewport.new()
					world.own_world_3d = true
					world.size = Vector2i(2, 2)
					parent.add_child(world)
					scenes[id] = family.new()
					world.add_child(scenes[id])
					scenes[id].begin(title, is_flat, id.hash())
		for id: String in scenes:
			while not scenes[id].is_over:
				await tree.physics_frame
			for measure: String in scenes[id].measures:
				results["%s: %s" % [id, measure]] = scenes[id].measures[measure]
			scenes[id].get_parent().queue_free()
	Engine.physics_ticks_per_second = 60
	return results


func begin(method: String, is_flat: bool, seed_number: int) -> void:
	flat = is_flat
	random.seed = seed_number
	await call(method)
	is_over = true


## Another engine may differ by a [param share] of the value, and by [param margin] more.
func note(what: String, value: float, share: float, margin := 0.0) -> void:
	measures[what] = [value, absf(value) * share + margin]


## The length of a tick.
func tick() -> float:
	return 1.0 / Engine.physics_ticks_per_second


func seconds(time: float) -> void:
	await ticks(roundi(time / tick()))


func any(low: float, high: float) -> float:
	return random.randf_range(low, high)


## Evenly spread over the orders of magnitude.
func any_size(low: float, high: float) -> float:
	return exp(any(log(low), log(high)))


func one_of(choices: Array) -> Variant:
	return choices[random.randi() % choices.size()]


func any_damping() -> Dictionary:
	return {
		"linear_damp": any(0, 1),
		"linear_damp_mode": one_of([0, 1]),
		"angular_damp": any(0, 1),
		"angular_damp_mode": one_of([0, 1]),
	}


## The values of [param sample] in each tick of so many seconds.
func record(sample: Callable, time: float) -> Array[float]:
	var values: Array[float] = []
	for i in roundi(time / tick()):
		await ticks(1)
		values.append(sample.call())
	return values


## Seconds from the first rise of [param values] through zero to the second.
func period_in(values: Array[float]) -> float:
	var rises: Array[float] = []
	for i in range(1, values.size()):
		if values[i - 1] < 0 and values[i] >= 0:
			rises.append((i + values[i - 1] / (values[i - 1] - values[i])) * tick())
	return rises[1] - rises[0] if rises.size() > 1 else NAN
