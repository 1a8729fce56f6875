extends "res://lib/by_hand_3d.gd"
## 120 predicted steps of a ball that is thrown onto a pile of 1,000 awake bodies, and bounces over it.

const BASELINE := "one step"

var _ball: RID
var _path := PackedVector3Array()


func build() -> void:
	super()
	_ball = add_static(mixed[0], at(100, 0, 0))
	PhysicsServer3D.body_set_param(_ball, PhysicsServer3D.BODY_PARAM_BOUNCE, 0.6)


func tick(_n: int) -> void:
	if is_baseline:
		time_only(step)
	else:
		step()
		time_only(_predict)


func check_outcome() -> void:
	_predict()
	at_least("points", _path.size(), 120)
	at_least("height at the end", _path[-1].dot(Vector3.UP), 0)


func _predict() -> void:
	_path = Impetus3D.body_predict_path(_ball, at(0, 14, 0), Vector3(7, -4, 3), 120)
