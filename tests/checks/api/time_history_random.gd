extends "res://api/time/rig.gd"
## However a random game is rolled back, each tick ends up as in one straight run.
##
## HISTORY_SEEDS=0..100 picks the games, HISTORY_TICKS their length, and HISTORY_WITHOUT=tile,joint leaves events out.

const Game := preload("res://api/time/game.gd")
const Peer := preload("res://api/time/peer.gd")
## Now and then a rollback goes as far as the history does.
const DEEP_SHARE := 0.02

var _ticks := int(_asked("HISTORY_TICKS", "300"))
## Of the last straight run, by tick.
var _snapshots := {}


func check_random_rollbacks() -> void:
	var seeds := _asked("HISTORY_SEEDS", "0..4").split("..")
	var totals := {"rollbacks": 0}
	var desyncs: Array[String] = []
	for seed_value in range(int(seeds[0]), int(seeds[1])):
		var saves_early := seed_value % 2 == 1
		var straight := await _play_straight(seed_value, saves_early)
		var game := await _begin(seed_value, saves_early)
		game.keeps = seed_value % 4 >= 2
		var desync := await _play_with_rollbacks(game, seed_value, straight, totals)
		if desync:
			desyncs.append("seed %d, %s" % [seed_value, desync])
		for event: String in game.counts:
			totals[event] = totals.get(event, 0) + game.counts[event]
		game.free()
	same("desyncs", desyncs, [] as Array[String])
	for event in ["rollbacks", "hit", "broken", "fractured", "kept"]:
		at_least(event, totals.get(event, 0), 1)


func check_two_processes() -> void:
	const SEED := 11
	var straight := await _play_straight(SEED, false)
	var game := await _begin(SEED, false)
	var peer := Peer.new(game)
	var file := ProjectSettings.globalize_path("user://guest_%d.bin" % OS.get_process_id())
	var engine := ["--headless", "--fixed-fps", "60", "--path", ProjectSettings.globalize_path("res://")]
	var script := ["--script", "res://api/time/guest.gd", "--", 2 if flat else 3, peer.port(), SEED, _ticks, file]
	var guest := OS.create_process(OS.get_executable_path(), engine + script)
	same("the host finishes", await peer.play(SEED, _ticks), true)
	peer.linger(SEED, func() -> bool: return not OS.is_process_running(guest))
	var report: Array = FileAccess.open(file, FileAccess.READ).get_var()
	DirAccess.remove_absolute(file)
	for side: Array in [["host", game.records, peer.rollbacks], ["guest"] + report]:
		var differing := range(_ticks).filter(func(tick: int) -> bool: return side[1][tick] != straight[tick])
		same("the first ticks in which the %s differs" % side[0], differing.slice(0, 3), [])
		at_least("rollbacks of the " + side[0], side[2], _ticks / 30.0)


func _asked(variable: String, usual: String) -> String:
	return OS.get_environment(variable) if OS.has_environment(variable) else usual


func _begin(seed_value: int, saves_early: bool) -> Game:
	var game := Game.new()
	game.flat = flat
	game.saves_early = saves_early
	game.without = _asked("HISTORY_WITHOUT", "").split(",")
	add_child(game)
	await game.begin(seed_value)
	return game


func _inputs(seed_value: int, tick: int) -> Array:
	return [Peer.input_of(seed_value, 0, tick), Peer.input_of(seed_value, 1, tick)]


func _play_straight(seed_value: int, saves_early: bool) -> Dictionary:
	var game := await _begin(seed_value, saves_early)
	for tick in _ticks:
		game.play(_inputs(seed_value, tick))
		_snapshots[tick] = game.history.get_snapshot(tick)
		await ticks(1)
	var records := game.records
	game.free()
	return records


## Each round runs ahead on wrong inputs, goes back, and plays the right ones. Returns the first desync, if any.
func _play_with_rollbacks(game: Game, seed_value: int, straight: Dictionary, totals: Dictionary) -> String:
	var random := RandomNumberGenerator.new()
	random.seed = seed_value
	var reached := 0
	while reached < _ticks:
		for ahead in random.randi_range(1, 4):
			game.play(_inputs(seed_value + random.randi() % 2, game.history.tick))
		var most := 59 if random.randf() < DEEP_SHARE else 3
		var from := maxi(reached - random.randi_range(0, most), 0)
		if game.rewind(from) != OK:
			return "refused at %d" % reached
		totals.rollbacks += 1
		reached += 1
		for tick in range(from, reached):
			game.play(_inputs(seed_value, tick))
			if game.records[tick] != straight[tick]:
				var difference: Dictionary = game.history.get_snapshot(tick).find_difference(_snapshots[tick])
				return "tick %d from %d: %s %s" % [tick, from, difference, _unlike(game.records[tick][1], straight[tick][1])]
		if random.randf() < 0.5:
			await ticks(1)
	return ""


func _unlike(ours: Variant, theirs: Variant) -> Array:
	if ours is Array:
		for place: int in ours.size():
			if ours[place] != theirs[place]:
				return [place] + _unlike(ours[place], theirs[place])
		return []
	return [ours, theirs]
