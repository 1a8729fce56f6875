extends Node

var damage := 0.0


func take_damage(amount: float) -> void:
	damage += amount
