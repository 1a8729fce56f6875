extends "res://api/server_threads.gd"
## With "Run on Separate Thread" switched on.


func settings() -> Dictionary:
	return {"physics/2d/run_on_separate_thread": true, "physics/3d/run_on_separate_thread": true}


func check_bodies_fall_and_signal() -> void:
	ground()
	var body := rigid(ball(0.5), xy(0, 5))
	var zone := area(box(4, 1), xy(0, 3))
	var entered := []
	zone.body_entered.connect(entered.append)
	await seconds(0.5)
	near("height in the air", position_of(body).y, 5 - G / 8, 0.1)
	await seconds(1.5)
	near("height at rest", position_of(body).y, 0.5, 0.02)
	same("entered", entered, [body])
