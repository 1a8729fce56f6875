extends RigidBody3D
## A ball that the player rolls, and that takes damage from how hard it is hit.

signal hurt(report: String)

const Palette := preload("res://shared/palette.gd")
const PaintedShape := preload("res://shared/painted_shape_3d.gd")
const ACCELERATION := 14.0
## Health lost for each m/s that a hit takes from the ball or gives to it.
const DAMAGE_PER_SPEED := 4.0
const FULL_HEALTH := 100.0

var health := FULL_HEALTH

@onready var _shape: PaintedShape = $Shape


func _physics_process(_delta: float) -> void:
	var steer := Input.get_vector(&"move_left", &"move_right", &"move_up", &"move_down")
	if steer:
		apply_central_force(Vector3(steer.x, 0, steer.y) * ACCELERATION * mass)


func _on_impacted(impact: ImpetusImpact3D) -> void:
	var damage := impact.value / mass * DAMAGE_PER_SPEED
	health = maxf(health - damage, 0.0)
	_shape.color = Palette.RED.lerp(Palette.TEAL, health / FULL_HEALTH)
	# By now linear_velocity is the velocity after the hit.
	var speed := VelocityTracker.get_previous_velocity_3d(self).length()
	hurt.emit("Impact of %.1f N·s while moving at %.1f m/s: %.0f damage" % [impact.value, speed, damage])
