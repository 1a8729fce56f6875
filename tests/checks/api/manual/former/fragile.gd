extends RigidBody3D

var health := 100.0


func _ready() -> void:
	var sensor := ImpactSensor3D.new()
	sensor.min_speed = 1.0
	sensor.impacted.connect(_on_impacted)
	add_child(sensor)


func _on_impacted(impact: ImpetusImpact3D) -> void:
	health -= 4.0 * impact.value / mass
	if health <= 0.0:
		queue_free()
