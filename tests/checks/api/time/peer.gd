extends RefCounted
## One side of the random shooter over ENet. Each packet holds all inputs that the other side may lack, and is
## delayed or lost on purpose.

const Game := preload("res://api/time/game.gd")
const LOOPBACK := "127.0.0.1"
const WINDOW := 30
const LOSS := 0.25
## In this side's ticks.
const LONGEST_DELAY := 10
## The ticks that an input is late at least, so that the slower process has to guess too.
const LEAST_LAG := 2
const PATIENCE_MSEC := 60_000

var rollbacks := 0

var _game: Game
var _side: int
var _host := ENetConnection.new()
var _link: ENetPacketPeer
var _random := RandomNumberGenerator.new()
var _theirs := PackedByteArray()
var _guesses := {}
## How many of this side's inputs the other has.
var _acknowledged := 0
## Each packet that is held back, after the turn in which it leaves.
var _held: Array[Array] = []
var _turn := 0
var _deadline_msec := Time.get_ticks_msec() + PATIENCE_MSEC


## The keys that a player holds, which change every few ticks.
static func input_of(seed_value: int, side: int, tick: int) -> int:
	@warning_ignore("integer_division")
	return hash(str([seed_value, side, (tick + 3 * side) / 9])) >> 4 & 15


## With a [param port] it joins the process that listens there.
func _init(game: Game, port := 0) -> void:
	_game = game
	_side = int(port != 0)
	_random.seed = _side
	_host.create_host_bound(LOOPBACK, 0, 1)
	if port:
		_host.connect_to_host(LOOPBACK, port)


func port() -> int:
	return _host.get_local_port()


## Plays until all of [param count] ticks are confirmed. Returns false if the other side falls silent.
func play(seed_value: int, count: int) -> bool:
	var confirmed := 0
	while confirmed < count and Time.get_ticks_msec() < _deadline_msec:
		var now: int = _game.history.tick
		_exchange(seed_value, now)
		var known := mini(_theirs.size(), now - LEAST_LAG if now < count else count)
		while confirmed < known and _guesses[confirmed] == _theirs[confirmed]:
			confirmed += 1
		if confirmed < known:
			_game.rewind(confirmed)
			rollbacks += 1
		var goal := mini(now + 1, mini(count, _theirs.size() + WINDOW))
		if goal == now:
			OS.delay_usec(500)
		for tick in range(_game.history.tick, goal):
			_guesses[tick] = _theirs[mini(tick, known - 1)] if known > 0 else 0
			var own := input_of(seed_value, _side, tick)
			_game.play([_guesses[tick], own] if _side else [own, _guesses[tick]])
		if goal > now:
			await _game.ticks(1)
	return confirmed == count


## Goes on sending inputs, which the other side may still need, until [param is_done] says so.
func linger(seed_value: int, is_done: Callable) -> void:
	while not is_done.call() and Time.get_ticks_msec() < _deadline_msec:
		_exchange(seed_value, _game.history.tick)
		OS.delay_usec(500)
	_host.flush()


func has_delivered() -> bool:
	return _acknowledged >= _game.history.tick


func _exchange(seed_value: int, now: int) -> void:
	var event := _host.service()
	while event[0] > ENetConnection.EVENT_NONE:
		_link = event[1] if event[0] != ENetConnection.EVENT_DISCONNECT else null
		if event[0] == ENetConnection.EVENT_RECEIVE:
			var packet: Array = bytes_to_var(_link.get_packet())
			_acknowledged = maxi(_acknowledged, packet[0])
			_theirs.append_array(packet[2].slice(mini(_theirs.size() - packet[1], packet[2].size())))
		event = _host.service()
	_turn += 1
	var inputs := PackedByteArray()
	for tick in range(_acknowledged, now):
		inputs.append(input_of(seed_value, _side, tick))
	if _random.randf() > LOSS:
		_held.append([_turn + _random.randi_range(1, LONGEST_DELAY), var_to_bytes([_theirs.size(), _acknowledged, inputs])])
	for packet: Array in _held.filter(func(held: Array) -> bool: return held[0] <= _turn):
		_held.erase(packet)
		if _link:
			_link.send(0, packet[1], ENetPacketPeer.FLAG_UNSEQUENCED)
