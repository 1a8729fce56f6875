extends RefCounted
## Plays one side with random keys that the other cannot know, and checks that both worlds agree.

const Autoplay := preload("res://shared/autoplay.gd")
const Link := preload("res://scenes/netplay_2d/link.gd")
const TESTED_TICKS := 1000
const FEWEST_ROLLBACKS := 20
## In real time, for the whole game.
const PATIENCE_MSEC := 90_000
## Of pressing other keys, in each tick.
const CHANCE := 0.08
const ALL_KEYS := 0b11111

var _link: Link
var _random := RandomNumberGenerator.new()
var _keys := 0
var _deadline_msec := Time.get_ticks_msec() + PATIENCE_MSEC


func _init(link: Link) -> void:
	_link = link
	_random.seed = 2 if link.is_guest else 1


## The host starts the guest, which plays itself too. [param count_rollbacks] gives this side's number so far.
func play(count_rollbacks: Callable) -> void:
	_link.launch_guest(["--headless", "--fixed-fps", "60"], ["netplay_2d", "--self-play"])
	block_until(func() -> bool: return _link.is_linked)
	await _play_until(func() -> bool: return _link.compared >= TESTED_TICKS)
	if _link.is_guest:
		_link.send_tally(count_rollbacks.call())
		await _play_until(func() -> bool: return false)
		return

	await _play_until(func() -> bool: return not _link.their_tally.is_empty())
	_judge(_link.compared, _link.desyncs, count_rollbacks.call())
	Autoplay.expect(not _link.their_tally.is_empty(), "the guest sends its tally")
	if _link.their_tally:
		_judge.callv(_link.their_tally)
	_link.close()
	block_until(func() -> bool: return not _link.is_guest_running())


## Favours the key that leads [param inward], so that the balls meet.
func choose_keys(inward: int) -> int:
	if _random.randf() < CHANCE:
		_keys = inward if _random.randf() < 0.5 else _random.randi_range(0, ALL_KEYS)
	return _keys


## A headless game runs as fast as it can, so waiting for the other process must not take frames.
func block_until(is_done: Callable) -> void:
	while not is_done.call():
		if Time.get_ticks_msec() > _deadline_msec:
			Autoplay.expect(false, "the other process answers in time")
			_link.close()
			return
		OS.delay_msec(1)
		_link.multiplayer.poll()


func _play_until(is_done: Callable) -> void:
	while _link.is_linked and not is_done.call():
		await _link.get_tree().physics_frame


func _judge(compared: int, desyncs: int, rollbacks: int) -> void:
	print("Hashes compared, hashes that differed, rollbacks: ", [compared, desyncs, rollbacks])
	Autoplay.expect(compared >= TESTED_TICKS, "both sides compare every confirmed tick")
	Autoplay.expect(desyncs == 0, "both sides have the same bits")
	Autoplay.expect(rollbacks > FEWEST_ROLLBACKS, "both sides roll back")
