extends SceneTree
## Plays a family of scenes, or reads the defaults, and writes the results over the file that held the job.
##
## The argument after "--" is that file.

const Scene := preload("scene.gd")
const Defaults := preload("defaults.gd")


func _initialize() -> void:
	var file := OS.get_cmdline_user_args()[0]
	var job: Dictionary = FileAccess.open(file, FileAccess.READ).get_var()
	await physics_frame
	var results: Dictionary
	if job.family:
		results = await Scene.run_all(load(job.family), root, job.flat, job.seeds)
	else:
		results = Defaults.new().read_all(job.flat)
	FileAccess.open(file, FileAccess.WRITE).store_var(results)
	quit()
