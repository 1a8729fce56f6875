extends "res://lib/by_hand_3d.gd"
## 1,000 rays a tick into the last second of 1,000 awake bodies. The ratio should be at least a third.

const BASELINE := "the same rays in the present"

var _history := ImpetusHistory3D.new()
var _rays: Array[PhysicsRayQueryParameters3D] = []
var _hits := 0


func build() -> void:
	super()
	timed_ticks = 100
	add_child(_history)
	for i: int in 1000:
		var from := Vector3(rng.randf_range(-7, 7), 12, rng.randf_range(-7, 7))
		_rays.append(PhysicsRayQueryParameters3D.create(from, from + Vector3(rng.randf_range(-3, 3), -14, 0)))


func tick(n: int) -> void:
	_history.step(DT)
	if n >= warmup_ticks:
		_hits = 0
		time_only(_cast)
		at_least("rays that hit", share(_hits, _rays.size()), 0.9)


func _cast() -> void:
	var now := PhysicsServer3D.space_get_direct_state(space)
	var tick_now := _history.tick
	for i: int in _rays.size():
		var hit := now.intersect_ray(_rays[i]) if is_baseline else _history.intersect_ray_at(tick_now - 0.06 * i, _rays[i])
		_hits += int(not hit.is_empty())
