extends SceneTree
## The second player of the random shooter. It writes what it saw to a file.
##
## Arguments after "--": the dimension, the port, the seed, the number of ticks and the file.


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	await physics_frame
	var game: Node = load("res://api/time/game.gd").new()
	game.flat = arguments[0] == "2"
	game.keeps = true
	root.add_child(game)
	var seed_value := int(arguments[2])
	await game.begin(seed_value)
	var peer: RefCounted = load("res://api/time/peer.gd").new(game, int(arguments[1]))
	if await peer.play(seed_value, int(arguments[3])):
		peer.linger(seed_value, peer.has_delivered)
		FileAccess.open(arguments[4], FileAccess.WRITE).store_var([game.records, peer.rollbacks])
	quit()
