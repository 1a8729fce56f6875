// A chequered floor of 2 m tiles.
shader_type spatial;

uniform vec3 light_tile : source_color = vec3(0.33, 0.39, 0.5);
uniform vec3 dark_tile : source_color = vec3(0.3, 0.355, 0.46);

void fragment() {
	vec2 wave = sin(UV * 40.0 * PI);
	vec2 side = clamp(wave / max(fwidth(wave), 1e-5), -1.0, 1.0);
	ALBEDO = mix(dark_tile, light_tile, 0.5 + 0.5 * side.x * side.y);
}
