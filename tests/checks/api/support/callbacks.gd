extends Node
## Hands its process callbacks to a check.

signal physics_processing
signal processing


func _physics_process(_delta: float) -> void:
	physics_processing.emit()


func _process(_delta: float) -> void:
	processing.emit()
