## What a scene's `self_play()` uses to act as a player would. Times are game time.

const BRAKING_SECONDS := 0.15


static func wait(scene: Node, seconds: float) -> void:
	for tick: int in roundi(seconds * Engine.physics_ticks_per_second):
		await scene.get_tree().physics_frame


## Holds an input action down.
static func hold(scene: Node, action: StringName, seconds: float) -> void:
	Input.action_press(action)
	await wait(scene, seconds)
	Input.action_release(action)


## Runs a character body to the right until it passes [param x]. Returns whether it stayed on the floor all the way.
static func run_to(player: Node, x: float) -> bool:
	var grounded := true
	Input.action_press(&"move_right")
	while player.position.x < x:
		await player.get_tree().physics_frame
		grounded = grounded and player.is_on_floor()
	Input.action_release(&"move_right")
	await wait(player, BRAKING_SECONDS)
	return grounded


## Presses and releases a mouse button at a point of the 1280 x 720 screen.
static func click(scene: Node, at: Vector2, button := MOUSE_BUTTON_LEFT) -> void:
	set_button(scene, at, button, true)
	set_button(scene, at, button, false)


static func set_button(scene: Node, at: Vector2, button: MouseButton, pressed: bool) -> void:
	var event := InputEventMouseButton.new()
	event.button_index = button
	event.position = at
	event.pressed = pressed
	scene.get_viewport().push_input(event, true)


## Fails the run unless the scene did what it is there to show.
static func expect(holds: bool, what: String) -> void:
	if not holds:
		push_error("self_play() expected that " + what)
