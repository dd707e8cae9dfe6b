// A polished table in a pool of light, which fades into the wall behind.
in vec3 ray;

out vec4 color;

const float OPACITY = 0.62;

void main()
{
    vec3 direction = normalize(ray);
    float glow = pow(max(dot(direction, normalize(vec3(0, 1.2, 0) - eye)), 0), 26);
    vec3 light = mix(vec3(0.003, 0.005, 0.011), vec3(0.022, 0.036, 0.062), glow);

    vec3 position = eye + direction * eye.y / max(-direction.y, 1e-3);
    float from_pot = length(position.xz);
    if (from_pot < 8) {
        float lit = lamp_share(position, 0.004 + 0.016 * from_pot, gl_FragCoord.xy);
        float pool = exp(-0.13 * from_pot * from_pot);
        light += vec3(0.05, 0.06, 0.08) * pool * mix(0.15, 1, lit);
        light *= mix(0.1, 1, smoothstep(0.45, 1.35, from_pot));
    }
    float grain = (dither(gl_FragCoord.xy) - 0.5) / 255; // against bands
    color = vec4((develop(light) + grain) / OPACITY, OPACITY);
}
