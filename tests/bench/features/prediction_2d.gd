extends "res://lib/by_hand_2d.gd"
## 120 predicted steps of a ball that is thrown onto a pile of 1,000 awake bodies, and bounces over it.

const BASELINE := "one step"

var _ball: RID
var _path := PackedVector2Array()


func build() -> void:
	super()
	_ball = add_static(mixed[0], at(9000, 0))
	PhysicsServer2D.body_set_param(_ball, PhysicsServer2D.BODY_PARAM_BOUNCE, 0.6)


func tick(_n: int) -> void:
	if is_baseline:
		time_only(step)
	else:
		step()
		time_only(_predict)


func check_outcome() -> void:
	_predict()
	at_least("points", _path.size(), 120)
	at_least("height at the end", _path[-1].dot(Vector2.UP), 0)


func _predict() -> void:
	_path = Impetus2D.body_predict_path(_ball, at(0, -900), Vector2(500, 200), 120)
