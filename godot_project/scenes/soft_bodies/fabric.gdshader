shader_type spatial;
render_mode cull_disabled;

uniform vec3 color : source_color;
uniform vec3 stripe_color : source_color = vec3(0.91, 0.93, 0.95);
// How many stripes run across each direction. With both, it is a check.
uniform vec2 stripes;

void fragment() {
	vec2 wave = abs(fract(UV * stripes) - 0.5);
	vec2 edge = fwidth(UV * stripes) + 1e-4;
	vec2 band = 1.0 - smoothstep(0.25 - edge, 0.25 + edge, wave);
	ALBEDO = mix(color, stripe_color, (band.x + band.y) / max(sign(stripes.x) + sign(stripes.y), 1.0));
	ROUGHNESS = 0.8;
}
