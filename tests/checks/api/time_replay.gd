extends "res://api/time/fair.gd"
## Restore, then step, repeats the original run: hashes, node transforms and signals.

const TICKS := 8 * ROUND

var _original: Array[String] = []
var _snapshots: Array[ImpetusSnapshot] = []
var _starts: Array[int] = [0]


func before() -> void:
	await ticks(1)
	build_fair()
	for tick in TICKS:
		_snapshots.append(save())
		_original.append_array(play(tick, tick + 1))
	var random := RandomNumberGenerator.new()
	random.seed = 8
	for i in 8:
		_starts.append(random.randi_range(0, 6) * ROUND + random.randi_range(16, ROUND - 1))


func check_the_scene_has_everything_in_play() -> void:
	for event: String in ["touches", "impact", "enters", "exits", "broken"]:
		same(event, _original.any(func(tick: String) -> bool: return event in tick), true)
	same("a sleeper", _bodies.any(func(body: Node) -> bool: return body.sleeping), true)


func check_a_world_that_has_moved_on() -> void:
	for from in _starts:
		same("result", restore(_snapshots[from]), OK)
		same_ticks("from tick %d" % from, play(from, from + ROUND), _original.slice(from))


func check_a_replay_over_several_frames() -> void:
	restore(ImpetusSnapshot.from_bytes(_snapshots[20].to_bytes()))
	var replay: Array[String] = []
	for tick in range(20, 100):
		await ticks(1)
		replay.append_array(play(tick, tick + 1))
	same_ticks("from tick 20", replay, _original.slice(20))


func check_a_fresh_process() -> void:
	var job := {"ticks": ROUND, "snapshots": {}}
	_starts.reverse()
	for from in _starts:
		job.snapshots[from] = _snapshots[from].to_bytes()
	var file := ProjectSettings.globalize_path("user://replay_%d.bin" % OS.get_process_id())
	FileAccess.open(file, FileAccess.WRITE).store_var(job)
	var project := ProjectSettings.globalize_path("res://")
	var engine := ["--headless", "--quit-after", "600", "--fixed-fps", "60", "--path", project]
	var script := ["--script", "res://api/time/fresh_process.gd", "--", "2" if flat else "3", file]
	var output := []
	same("exit status", OS.execute(OS.get_executable_path(), engine + script, output, true), 0)
	same("complaints", Array(output[0].split("\n")).filter(func(line: String) -> bool: return "ERROR" in line), [])
	var replays: Dictionary = FileAccess.open(file, FileAccess.READ).get_var()
	DirAccess.remove_absolute(file)
	for from in _starts:
		same_ticks("from tick %d" % from, replays[from], _original.slice(from))
