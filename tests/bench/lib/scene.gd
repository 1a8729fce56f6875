extends Node
## What every scene provides. Only build() and tick() are on the clock.

const DT := 1.0 / 60.0

var size_scale := 1.0
var warmup_ticks := 60
var timed_ticks := 300
var rng := RandomNumberGenerator.new()
## Label -> the worst value seen, its limit, and whether it was within the limit.
var checks: Dictionary[String, Dictionary] = {}
## In a feature benchmark, whether this run is to do the job the baseline's way.
var is_baseline := false
## Microseconds spent in [method time_only] during this tick; negative if the scene never calls it.
var clocked_usec := -1


func _init() -> void:
	rng.seed = 20240229


func build() -> void:
	pass


## Drives the scene before step number `_n`.
func tick(_n: int) -> void:
	pass


## Checks what must always hold. Called every half second of game time and after the last tick.
func check(_n: int) -> void:
	pass


## Checks too costly to repeat. Called after the last tick, even if the time cap cut the run short.
func check_last(_n: int) -> void:
	pass


## Checks what must have happened by the end. Called only after a complete run.
func check_outcome() -> void:
	pass


## Calls `work`. A scene that uses this in tick() is timed on such calls alone, not on whole ticks.
func time_only(work: Callable) -> void:
	var began := Time.get_ticks_usec()
	work.call()
	clocked_usec = maxi(clocked_usec, 0) + Time.get_ticks_usec() - began


## `amount` under --scale. For one side of a square or cube of things, pass 2 or 3 as `sides`.
func scaled(amount: int, sides := 1) -> int:
	return maxi(1, roundi(amount * pow(size_scale, 1.0 / sides)))


func at_most(label: String, value: float, limit: float) -> void:
	_record(label, value, limit, 1.0)


func at_least(label: String, value: float, limit: float) -> void:
	_record(label, value, limit, -1.0)


## Checks that `value` is within the fraction `tolerance` of `expected`.
func close_to(label: String, value: float, expected: float, tolerance: float) -> void:
	at_most(label + " error", absf(value - expected) / maxf(absf(expected), 1.0), tolerance)


func share(part: int, whole: int) -> float:
	return float(part) / maxi(whole, 1)


## The numbers below `count` in a fixed random order.
func shuffled(count: int) -> PackedInt32Array:
	var order := PackedInt32Array(range(count))
	for i in range(count - 1, 0, -1):
		var j := rng.randi_range(0, i)
		var swapped := order[i]
		order[i] = order[j]
		order[j] = swapped
	return order


func _record(label: String, value: float, limit: float, worse: float) -> void:
	if not is_finite(value):
		value = worse * 1e30
	if not checks.has(label) or (value - checks[label].value) * worse > 0.0:
		checks[label] = {"value": value, "limit": limit, "ok": (value - limit) * worse <= 0.0}
