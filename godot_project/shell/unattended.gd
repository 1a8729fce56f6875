## Lets a scene play itself, takes a picture on the way if asked to, and quits.

const Autoplay := preload("res://shared/autoplay.gd")
const EngineChoice := preload("res://shell/engine_choice.gd")
## Seconds of game time. A script error can leave `self_play()` waiting for ever.
const LONGEST_PLAY := 60.0
const DEFAULT_SCREENSHOT_AT := 2.0
## Enough for a card in a large window, and for the manual.
const THUMBNAIL_SIZE := Vector2i(640, 360)
const QUALITY := 0.85


static func run(scene: Node, screenshot: String, is_thumbnail: bool) -> void:
	var tree := scene.get_tree()
	print("%s on %s" % [scene.get_meta(&"title", scene.name), EngineChoice.current()])
	var watchdog := Timer.new()
	watchdog.timeout.connect(push_error.bind("self_play() did not end in %d s" % LONGEST_PLAY))
	watchdog.timeout.connect(tree.quit.bind(1))
	scene.add_child(watchdog, false, Node.INTERNAL_MODE_BACK)
	watchdog.start(LONGEST_PLAY)

	var began := Engine.get_physics_frames()
	var screenshot_at: float = scene.get_meta(&"screenshot_at", DEFAULT_SCREENSHOT_AT)
	if screenshot:
		_photograph(scene, screenshot, screenshot_at, is_thumbnail)
	await tree.physics_frame
	if scene.has_method(&"self_play"):
		await scene.call(&"self_play")
	elif scene.scene_file_path:
		push_error("%s has no self_play() on its root" % scene.scene_file_path)
	if screenshot:
		var played := float(Engine.get_physics_frames() - began) / Engine.physics_ticks_per_second
		await Autoplay.wait(scene, screenshot_at + 0.5 - played)
	print("@@finished")
	tree.quit()


## Draws only the frames it needs, since a software renderer is slow.
static func _photograph(scene: Node, path: String, time: float, is_thumbnail: bool) -> void:
	RenderingServer.render_loop_enabled = false
	await Autoplay.wait(scene, time)
	if is_thumbnail:
		for layer: CanvasLayer in scene.get_tree().root.find_children("*", "CanvasLayer", true, false):
			layer.visible = layer.layer <= 0
	RenderingServer.render_loop_enabled = true
	for frame: int in 3:
		await RenderingServer.frame_post_draw
	RenderingServer.render_loop_enabled = false
	var image := scene.get_viewport().get_texture().get_image()
	if is_thumbnail:
		image.resize(THUMBNAIL_SIZE.x, THUMBNAIL_SIZE.y, Image.INTERPOLATE_LANCZOS)
	var savers: Dictionary[String, Callable] = {
		"png": image.save_png, "jpg": image.save_jpg.bind(QUALITY), "webp": image.save_webp.bind(true, QUALITY)
	}
	if path.get_extension() not in savers or savers[path.get_extension()].call(path) != OK:
		push_error("cannot save %s as a .png, .jpg or .webp file" % path)
