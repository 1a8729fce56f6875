## Makes the figure's animations from formulas, so that the scene needs no model file.

const Anatomy := preload("res://scenes/humanoid/anatomy.gd")
const RUN_SECONDS := 0.7
const RISE_SECONDS := 1.8
const KEYS := 28


static func library() -> AnimationLibrary:
	var clips := AnimationLibrary.new()
	clips.add_animation(&"run", _clip(RUN_SECONDS, _running))
	clips.get_animation(&"run").loop_mode = Animation.LOOP_LINEAR
	clips.add_animation(&"get_up", _clip(RISE_SECONDS, _rising))
	return clips


## Samples [param pose], which gives for a share of the clip the hips' height and each bone's pitch.
static func _clip(length: float, pose: Callable) -> Animation:
	var clip := Animation.new()
	clip.length = length
	for title: String in pose.call(0.0):
		var is_height := title == "height"
		var track := clip.add_track(Animation.TYPE_POSITION_3D if is_height else Animation.TYPE_ROTATION_3D)
		clip.track_set_path(track, "Skeleton:" + ("Hips" if is_height else title))
		for key: int in KEYS + 1:
			var value: float = pose.call(float(key) / KEYS)[title]
			if is_height:
				clip.position_track_insert_key(track, length * key / KEYS, Vector3.UP * value)
			else:
				clip.rotation_track_insert_key(track, length * key / KEYS, Quaternion(Vector3.RIGHT, value))
	return clip


static func _running(share: float) -> Dictionary[String, float]:
	var pose: Dictionary[String, float] = {
		"height": Anatomy.HIP_HEIGHT + 0.02 - 0.02 * cos(2.0 * TAU * share), "Chest": -0.2, "Head": 0.15
	}
	for side: String in ["L", "R"]:
		var phase := TAU * share + (PI if side == "R" else 0.0)
		pose["Thigh" + side] = 0.2 + 0.65 * sin(phase)
		pose["Shin" + side] = -0.85 - 0.65 * cos(phase + 0.5)
		pose["Arm" + side] = -0.7 * sin(phase)
		pose["Forearm" + side] = 1.4 - 0.2 * sin(phase)
	return pose


## From a deep squat to standing, with the feet under the hips.
static func _rising(share: float) -> Dictionary[String, float]:
	var squat := lerpf(1.2, 0.1, smoothstep(0.3, 1.0, share))
	var pose: Dictionary[String, float] = {"height": 0.06 + 0.94 * cos(squat), "Chest": -0.5 * squat, "Head": 0.3 * squat}
	for side: String in ["L", "R"]:
		pose["Thigh" + side] = squat
		pose["Shin" + side] = -2.0 * squat
		pose["Arm" + side] = 0.7 * squat
		pose["Forearm" + side] = 0.4
	return pose
