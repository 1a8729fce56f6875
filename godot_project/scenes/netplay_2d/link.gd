extends Node
## The ENet connection between two players. It carries inputs, and hashes to check that the worlds agree.
##
## A process listens on 127.0.0.1, or on the "address:port" in the environment variable IMPETUS_LISTEN.
## With IMPETUS_JOIN set to an "address:port", it joins the process that listens there.

signal started
signal ended
signal input_arrived(input: int)

const LOOPBACK := "127.0.0.1"

## Inputs are held back by this many ticks, to stand in for a slow network.
@export var lag_ticks := 6

var is_guest := OS.has_environment("IMPETUS_JOIN")
var is_linked := false
## Confirmed ticks whose hashes both sides have compared, and those that differed.
var compared := 0
var desyncs := 0
## The other side's `compared`, `desyncs` and number of rollbacks, once it has sent them.
var their_tally: Array[int] = []

var _peer := ENetMultiplayerPeer.new()
var _held: Array[int] = []
var _delivered := 0
## By tick: the hash of whichever side confirmed it first.
var _hashes: Dictionary[int, int] = {}
var _guest_process := -1


func _exit_tree() -> void:
	close()
	if is_guest_running():
		OS.kill(_guest_process)


func open() -> Error:
	var given := OS.get_environment("IMPETUS_JOIN" if is_guest else "IMPETUS_LISTEN")
	var place := (given if given else LOOPBACK + ":0").rsplit(":", true, 1)
	if not is_guest:
		_peer.set_bind_ip(place[0])
	var port := int(place[-1])
	var error := _peer.create_client(place[0], port) if is_guest else _peer.create_server(port, 1)
	if error == OK:
		multiplayer.peer_connected.connect(_on_linked.unbind(1))
		multiplayer.peer_disconnected.connect(_on_unlinked.unbind(1))
		multiplayer.multiplayer_peer = _peer
	return error


func close() -> void:
	is_linked = false
	_peer.close()
	multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new()


## Starts a second process on this machine, which joins this one.
func launch_guest(engine_arguments: PackedStringArray, scene_arguments: PackedStringArray) -> void:
	if is_guest or is_linked or is_guest_running():
		return
	var project: PackedStringArray = ["--path", ProjectSettings.globalize_path("res://"), "--"]
	OS.set_environment("IMPETUS_JOIN", "%s:%d" % [LOOPBACK, _peer.host.get_local_port()])
	_guest_process = OS.create_process(OS.get_executable_path(), engine_arguments + project + scene_arguments)
	OS.unset_environment("IMPETUS_JOIN")


func is_guest_running() -> bool:
	if _guest_process > 0 and not OS.is_process_running(_guest_process):
		_guest_process = -1
	return _guest_process > 0


func send_input(input: int) -> void:
	_take_input.rpc(input)


## Hands over the inputs that have been held back for long enough, when this side is at [param tick].
func deliver(tick: int) -> void:
	while not _held.is_empty() and _delivered + lag_ticks <= tick:
		_delivered += 1
		input_arrived.emit(_held.pop_front())


func send_hash(tick: int, state_hash: int) -> void:
	_take_hash.rpc(tick, state_hash)
	_take_hash(tick, state_hash)


func send_tally(rollbacks: int) -> void:
	_take_tally.rpc(compared, desyncs, rollbacks)


func _on_linked() -> void:
	is_linked = true
	_held.clear()
	_delivered = 0
	_hashes.clear()
	started.emit()


func _on_unlinked() -> void:
	is_linked = false
	ended.emit()


@rpc("any_peer", "reliable")
func _take_input(input: int) -> void:
	_held.append(input)


@rpc("any_peer", "reliable")
func _take_hash(tick: int, state_hash: int) -> void:
	if tick in _hashes:
		compared += 1
		desyncs += int(_hashes[tick] != state_hash)
		_hashes.erase(tick)
	else:
		_hashes[tick] = state_hash


@rpc("any_peer", "reliable")
func _take_tally(their_compared: int, their_desyncs: int, rollbacks: int) -> void:
	their_tally = [their_compared, their_desyncs, rollbacks]
