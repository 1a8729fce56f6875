extends ImpetusFluidVolume3D
## Two trains of waves, for the bodies and for the picture.

@export var swell := 0.16
@export var picture: MeshInstance3D

var _time := 0.0


func _physics_process(delta: float) -> void:
	_time += delta
	var paint := picture.material_override as ShaderMaterial
	paint.set_shader_parameter(&"time", _time)
	paint.set_shader_parameter(&"swell", swell)


func _get_heights(positions: PackedVector3Array) -> PackedFloat32Array:
	var heights := PackedFloat32Array()
	for at: Vector3 in positions:
		var long := sin(0.7 * at.x + 0.3 * at.z - 1.6 * _time)
		heights.append(swell * (long + 0.5 * sin(-0.4 * at.x + 1.1 * at.z - 2.3 * _time)))
	return heights
