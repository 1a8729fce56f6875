extends "res://lib/by_hand_2d.gd"
## A save and a restore of 1,000 awake bodies beside 20,000 static ones. The ratio should be 1.

const BASELINE := "the same without the static bodies"


func build() -> void:
	super()
	for i in 0 if is_baseline else scaled(20000):
		add_static(mixed[i % 3], tumbled(grid(i, 150, 100.0, 100.0) + Vector2(0, 20000)))


func tick(_n: int) -> void:
	time_rollback()
	step()
