extends "res://lib/bystander.gd"
## Random calls to everything, next to a bystander. Errors are expected; a panic, a crash or a hang is not.
##
## FUZZ_SEEDS=0..100 picks the sequences, FUZZ_TICKS their length, and FUZZ_TRACE=1 prints each call.

const Driver := preload("res://api/fuzz/driver.gd")

const CALLS_PER_TICK := 25


func _asked(variable: String, usual: String) -> String:
	return OS.get_environment(variable) if OS.has_environment(variable) else usual


## An integer that a parameter cannot hold is only an error here, but a panic when the call is typed.
func _is_panic(message: String) -> bool:
	return "panic" in message or "failed internally" in message or "cannot store the given value" in message


func check_random_calls() -> void:
	var seeds := _asked("FUZZ_SEEDS", "0..3").split("..")
	var called := {}
	var totals := {"calls": 0, "nested": 0}
	var play := func(seed_value: int) -> void:
		var driver := Driver.new(self, seed_value)
		for tick in int(_asked("FUZZ_TICKS", "60")):
			driver.act(CALLS_PER_TICK)
			await ticks(1)
		driver.free_everything()
		await ticks(2)
		called.merge(driver.called)
		totals.merge({"methods": driver.methods.size()})
		totals.calls += driver.calls
		totals.nested += driver.nested_calls
	for seed_value in range(int(seeds[0]), int(seeds[1])):
		print("seed ", seed_value)
		var messages := await errors_during(play.bind(seed_value))
		same("panics of seed %d" % seed_value, messages.filter(_is_panic), [])
		near_vector("bystander after seed %d" % seed_value, position_of(_bystander), HOME, 0.05)
	at_least("methods called", called.size(), 0.95 * totals.methods)
	at_least("calls from callbacks", totals.nested, 0.05 * totals.calls)
