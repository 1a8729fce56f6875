extends RigidBody2D
## A pool ball, seen from above.

const Bodies := preload("res://shared/bodies_2d.gd")
const Palette := preload("res://shared/palette.gd")
const RADIUS := 13.0
## Pixels a second squared, by which the cloth slows it.
const ROLLING_RESISTANCE := 60.0
const EIGHT := 8

## Zero for the cue ball. Those above eight are striped.
var number := 0


func _ready() -> void:
	var collider := CollisionShape2D.new()
	collider.shape = Bodies.ball(RADIUS)
	add_child(collider)
	gravity_scale = 0.0
	linear_damp = 0.4
	continuous_cd = CCD_MODE_CAST_SHAPE
	physics_material_override = PhysicsMaterial.new()
	physics_material_override.friction = 0.0
	# Godot adds the bounces of two bodies.
	physics_material_override.bounce = 0.48


func _integrate_forces(state: PhysicsDirectBodyState2D) -> void:
	state.linear_velocity = state.linear_velocity.move_toward(Vector2.ZERO, ROLLING_RESISTANCE * state.step)


func _draw() -> void:
	var color := Color("14161c") if number == EIGHT else Palette.cycle(number % EIGHT)
	draw_circle(Vector2(2, 3), RADIUS, Color(0, 0, 0, 0.25), true, -1.0, true)
	draw_circle(Vector2.ZERO, RADIUS - 0.5, color if number in range(1, EIGHT + 1) else Palette.WHITE, true, -1.0, true)
	if number > EIGHT:
		var band: PackedVector2Array = []
		for angle: float in [-0.7, -0.35, 0.0, 0.35, 0.7, PI - 0.7, PI - 0.35, PI, PI + 0.35, PI + 0.7]:
			band.append(Vector2.from_angle(angle) * RADIUS)
		draw_colored_polygon(band, color)
	if number > 0:
		draw_circle(Vector2.ZERO, 6.5, Palette.WHITE, true, -1.0, true)
		draw_string(ThemeDB.fallback_font, Vector2(-10, 3.5), str(number), HORIZONTAL_ALIGNMENT_CENTER, 20, 10, Color.BLACK)
