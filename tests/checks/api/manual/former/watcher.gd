extends Node3D

var body: RID
var _heard := 0


func watch() -> void:
	Impetus3D.body_set_impact_sensor(body, true, 0.5)  # The last argument is min_value.


func _physics_process(_delta: float) -> void:
	var impact := Impetus3D.body_get_impact(body)
	if impact.sequence != _heard:
		_heard = impact.sequence
		print(impact.value)
