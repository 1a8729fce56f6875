extends SceneTree
## Builds the fair, restores each snapshot of a file into it, and writes back what the next ticks were like.
##
## Arguments after "--": the dimension and the file.


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	var job: Dictionary = FileAccess.open(arguments[1], FileAccess.READ).get_var()
	await physics_frame
	var fair: Node = load("res://api/time/fair.gd").new()
	fair.flat = arguments[0] == "2"
	root.add_child(fair)
	fair.build_fair()
	var replays := {}
	for from: int in job.snapshots:
		fair.restore(ImpetusSnapshot.from_bytes(job.snapshots[from]))
		replays[from] = fair.play(from, from + job.ticks)
	FileAccess.open(arguments[1], FileAccess.WRITE).store_var(replays)
	quit()
