extends "res://lib/check.gd"
## What the tests of fluids share.

const Waves := preload("res://api/support/waves.gd")


## A pool, 200 m across, whose surface is at [param level]. [param options] holds the volume's properties.
func pool(options := {}, level := 0.0, volume: Node = make("ImpetusFluidVolume")) -> Node:
	for key: String in options:
		assert(key in volume, "no property " + key)
		volume.set(key, options[key])
	area(box(200, 100), xy(0, level - 50)).add_child(volume)
	return volume


## [param height] takes the x of a point, and gives the waves' height there.
func wavy_pool(height: Callable, options := {}) -> Node:
	var heights := func(positions: Variant) -> PackedFloat32Array:
		return PackedFloat32Array(Array(positions).map(func(at: Variant) -> float: return height.call(at.x / unit) * unit))
	return pool(options, 0.0, Waves.volume("2D" if flat else "3D", heights))
