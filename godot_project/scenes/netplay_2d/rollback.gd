extends RefCounted
## Runs the game for two players, of whom one is heard late. It knows nothing of the network.

## The state before the step of [param tick] is final: both players' inputs up to it are known.
signal confirmed(tick: int, state_hash: int)

const Arena := preload("res://scenes/netplay_2d/arena.gd")
## Ticks that the game may run ahead of the other player's last input.
const WINDOW := 20

var rollbacks := 0

var _arena: Arena
var _history: ImpetusHistory2D
var _is_guest: bool
## Each player's inputs, by tick.
var _own := PackedInt32Array()
var _theirs := PackedInt32Array()
## For each tick that is not confirmed yet: the game's variables before it, and the guess that it used.
var _states: Dictionary[int, Arena.State] = {}
var _guesses: Dictionary[int, int] = {}
var _unconfirmed := 0


func _init(arena: Arena, is_guest: bool) -> void:
	_arena = arena
	_history = arena.history
	_is_guest = is_guest


## How many ticks of the other player's are only guessed.
func lag() -> int:
	return maxi(_history.tick - _theirs.size(), 0)


func can_advance() -> bool:
	return lag() < WINDOW


## Takes the other player's next input.
func receive(input: int) -> void:
	_theirs.append(input)


func advance(input: int) -> void:
	_own.append(input)
	for tick: int in range(_unconfirmed, mini(_history.tick, _theirs.size())):
		if _differs(_guesses[tick], _theirs[tick]):
			_history.rewind(tick)
			_arena.state = _states[tick]
			rollbacks += 1
			break
	while _history.tick < _own.size():
		_simulate(_history.tick)
	while _unconfirmed < mini(_history.tick, _theirs.size()):
		confirmed.emit(_unconfirmed, _history.get_hash(_unconfirmed))
		_states.erase(_unconfirmed)
		_guesses.erase(_unconfirmed)
		_unconfirmed += 1


## The lag in an input matters only to a beam.
func _differs(guess: int, input: int) -> bool:
	return guess != input if input & Arena.Keys.BEAM else (guess ^ input) % (1 << Arena.LAG_SHIFT) != 0


## A player whose input is missing is guessed to hold the same keys still.
func _simulate(tick: int) -> void:
	_states[tick] = _arena.state.copy()
	_guesses[tick] = 0 if _theirs.is_empty() else _theirs[mini(tick, _theirs.size() - 1)]
	var inputs: Array[int] = [_own[tick], _guesses[tick]]
	if _is_guest:
		inputs.reverse()
	_arena.play(inputs)
