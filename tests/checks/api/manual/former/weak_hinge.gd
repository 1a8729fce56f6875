extends HingeJoint3D


func _ready() -> void:
	var breaker := JointBreaker3D.new()
	breaker.max_force = 2000.0
	breaker.broken.connect(_on_broken)
	add_child(breaker)


func _physics_process(_delta: float) -> void:
	if Impetus3D.joint_get_force(get_rid()).length() > 1500.0:
		print("Creak")


func _on_broken(force: float, _torque: float) -> void:
	print("The door came off at %.0f N" % force)
