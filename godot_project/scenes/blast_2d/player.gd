extends RigidBody2D
## A ball that the player rolls, and that takes damage from how hard it is hit.

signal hurt(report: String)

const Palette := preload("res://shared/palette.gd")
const PaintedShape := preload("res://shared/painted_shape_2d.gd")
const ACCELERATION := 1100.0
## Health lost for each px/s that a hit takes from the ball or gives to it.
const DAMAGE_PER_SPEED := 0.04
const FULL_HEALTH := 100.0

var health := FULL_HEALTH

@onready var _shape: PaintedShape = $Shape


func _physics_process(_delta: float) -> void:
	var steer := Input.get_axis(&"move_left", &"move_right")
	if steer:
		apply_central_force(Vector2(steer * ACCELERATION * mass, 0))


func _on_impacted(impact: ImpetusImpact2D) -> void:
	var damage := impact.value / mass * DAMAGE_PER_SPEED
	health = maxf(health - damage, 0.0)
	_shape.color = Palette.RED.lerp(Palette.TEAL, health / FULL_HEALTH)
	# By now linear_velocity is the velocity after the hit.
	var speed := VelocityTracker.get_previous_velocity_2d(self).length()
	hurt.emit("Impact of %.0f kg·px/s while moving at %.0f px/s: %.0f damage" % [impact.value, speed, damage])
