extends RefCounted
## Runs a space for two players, of whom one is heard late. It knows nothing of the network.

## The state after [param tick] is final: both players' inputs up to it are known.
signal confirmed(tick: int, state_hash: int)

const DELTA := 1.0 / 60.0
## Ticks that the game may run ahead of the other player's last input.
const WINDOW := 20

## The next tick to simulate.
var tick := 0
var rollbacks := 0

var _space: RID
var _apply_inputs: Callable
## Each player's inputs, by tick.
var _own := PackedByteArray()
var _theirs := PackedByteArray()
## For each tick that is not confirmed yet: the state before it, the guess it used, and the hash after it.
var _history: Dictionary[int, Moment] = {}
var _unconfirmed := 0


class Moment:
	var before: ImpetusSnapshot
	var guess: int
	var state_hash: int


## [param apply_inputs] gets this player's input and the other's, just before each step.
func _init(space: RID, apply_inputs: Callable) -> void:
	_space = space
	_apply_inputs = apply_inputs


func can_advance() -> bool:
	return tick < _theirs.size() + WINDOW


## Takes the other player's next input.
func receive(input: int) -> void:
	_theirs.append(input)


func advance(input: int) -> void:
	_correct_guesses()
	_own.append(input)
	_simulate(tick)
	tick += 1
	while _unconfirmed < mini(tick, _theirs.size()):
		confirmed.emit(_unconfirmed, _history[_unconfirmed].state_hash)
		_history.erase(_unconfirmed)
		_unconfirmed += 1


func _correct_guesses() -> void:
	for wrong: int in range(_unconfirmed, mini(tick, _theirs.size())):
		if _history[wrong].guess != _theirs[wrong]:
			Impetus2D.space_restore(_space, _history[wrong].before)
			for again: int in range(wrong, tick):
				_simulate(again)
			rollbacks += 1
			return


## A player whose input is missing is guessed to hold the same keys still.
func _simulate(number: int) -> void:
	var moment := Moment.new()
	moment.before = Impetus2D.space_save(_space)
	moment.guess = 0 if _theirs.is_empty() else _theirs[mini(number, _theirs.size() - 1)]
	_apply_inputs.call(_own[number], moment.guess)
	Impetus2D.space_step(_space, DELTA)
	moment.state_hash = Impetus2D.space_get_hash(_space)
	_history[number] = moment
