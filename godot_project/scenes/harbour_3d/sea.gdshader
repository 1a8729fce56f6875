shader_type spatial;

// The same waves as in sea.gd.
uniform float time;
uniform float swell;

float height(vec2 at) {
	return swell * (sin(0.7 * at.x + 0.3 * at.y - 1.6 * time) + 0.5 * sin(-0.4 * at.x + 1.1 * at.y - 2.3 * time));
}

varying float crest;

void vertex() {
	crest = height(VERTEX.xz);
	NORMAL = normalize(vec3(crest - height(VERTEX.xz + vec2(0.1, 0.0)), 0.1, crest - height(VERTEX.xz + vec2(0.0, 0.1))));
	VERTEX.y += crest;
}

void fragment() {
	ALBEDO = mix(vec3(0.03, 0.2, 0.42), vec3(0.12, 0.5, 0.68), clamp(0.5 + 1.6 * crest, 0.0, 1.0));
	ALPHA = 0.85;
	ROUGHNESS = 0.2;
}
