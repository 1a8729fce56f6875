@tool
extends CollisionShape3D
## A collision shape that shows itself: a box, sphere, capsule, cylinder, convex hull or triangle mesh.

const Palette := preload("res://shared/palette.gd")
const BOX_MATERIAL := preload("res://shared/box_material.tres")
const SEGMENTS := 24
const SPHERE_RINGS := 12

@export var color := Palette.AMBER:
	set(value):
		color = value
		if _material:
			_material.albedo_color = value

var _material: StandardMaterial3D


func _ready() -> void:
	_material = BOX_MATERIAL.duplicate() if shape is BoxShape3D else StandardMaterial3D.new()
	_material.albedo_color = color
	_material.roughness = 0.6
	var picture := MeshInstance3D.new()
	picture.mesh = mesh_of(shape)
	picture.material_override = _material
	add_child(picture)


## A mesh with the surface of [param solid], for a MultiMesh for instance.
static func mesh_of(solid: Shape3D) -> Mesh:
	if solid is BoxShape3D:
		var box := BoxMesh.new()
		box.size = solid.size
		return box
	if solid is SphereShape3D:
		var sphere := SphereMesh.new()
		sphere.radius = solid.radius
		sphere.height = solid.radius * 2.0
		sphere.radial_segments = SEGMENTS
		sphere.rings = SPHERE_RINGS
		return sphere
	if solid is CapsuleShape3D:
		var capsule := CapsuleMesh.new()
		capsule.height = solid.height
		capsule.radius = solid.radius
		capsule.radial_segments = SEGMENTS
		return capsule
	if solid is CylinderShape3D:
		var cylinder := CylinderMesh.new()
		cylinder.top_radius = solid.radius
		cylinder.bottom_radius = solid.radius
		cylinder.height = solid.height
		cylinder.radial_segments = SEGMENTS
		return cylinder
	return _faceted(solid) if solid else null


static func _faceted(solid: Shape3D) -> Mesh:
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	surface.set_smooth_group(-1)
	for corner: Vector3 in solid.get_faces() if solid is ConcavePolygonShape3D else solid.get_debug_mesh().get_faces():
		surface.add_vertex(corner)
	surface.generate_normals()
	return surface.commit()
