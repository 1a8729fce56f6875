extends "res://lib/by_hand_2d.gd"
## A rewind of 8 ticks and their replay, with 1,000 awake bodies. The ratio should be at least 1.

const BASELINE := "ten steps without a history"
const DEPTH := 8

var _history: ImpetusHistory2D


func build() -> void:
	super()
	timed_ticks = 40
	if not is_baseline:
		_history = ImpetusHistory2D.new()
		add_child(_history)


func step() -> void:
	if is_baseline:
		super()
	else:
		_history.step(DT)


func tick(n: int) -> void:
	step()
	if n >= warmup_ticks:
		var before := Impetus2D.space_get_hash(space)
		var saved := Impetus2D.space_save(space)
		time_only(_replay)
		if is_baseline:
			Impetus2D.space_restore(space, saved)
		at_most("replays that change the hash", int(Impetus2D.space_get_hash(space) != before), 0)


func _replay() -> void:
	if not is_baseline:
		_history.rewind(_history.tick - DEPTH)
	for i: int in 10 if is_baseline else DEPTH:
		step()
