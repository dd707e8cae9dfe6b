// Glazed porcelain and gold, in a photographer's studio.
layout(location = 0) uniform float mirror;

in vec3 position;
in vec3 surface_normal;
flat in float gilding;

out vec4 color;

const vec3 GOLD = vec3(1, 0.58, 0.16);
const vec3 THIN_GLAZE = vec3(0.012, 0.25, 0.28);
const vec3 THICK_GLAZE = vec3(0.002, 0.04, 0.11);

// 1 where a ray meets a rectangular lamp with soft edges.
float softbox(vec3 ray, vec3 direction, vec2 size)
{
    vec3 seen = ray * facing(normalize(direction));
    vec2 inside = 1 - smoothstep(0.55 * size, 1.1 * size, abs(seen.xy) / max(seen.z, 1e-3));
    return inside.x * inside.y;
}

// The light that comes from a direction.
vec3 studio(vec3 ray, float lit)
{
    vec3 room = mix(vec3(0.05, 0.05, 0.06), vec3(0.5, 0.56, 0.66), smoothstep(-0.3, 0.9, ray.y));
    return room + vec3(44, 41, 36) * lit * softbox(ray, towards_light, vec2(0.36, 0.26)) +
           vec3(3, 4.5, 7) * softbox(ray, camera() * vec3(1, 0.3, -0.5), vec2(0.25, 0.9)) +
           vec3(2.4, 2, 1.6) * softbox(ray, camera() * vec3(0.8, 0.1, 0.7), vec2(0.16, 0.6));
}

void main()
{
    vec3 normal = normalize(surface_normal);
    vec3 towards_eye = normalize(eye * vec3(1, mirror, 1) - position);
    float lit = lamp_share(position + 0.05 * normal, 0.008, gl_FragCoord.xy);
    float openness = mix(0.25, 1, smoothstep(0, 0.8, position.y + 0.3 * normal.y));
    vec3 diffuse = vec3(1.7, 1.55, 1.35) * lit * max(dot(normal, towards_light), 0) +
                   vec3(0.3, 0.37, 0.48) * openness * (0.7 + 0.3 * normal.y);
    vec3 reflected = studio(reflect(-towards_eye, normal), lit) * openness;
    float fresnel = pow(1 - clamp(dot(normal, towards_eye), 0, 1), 5);

    // Glaze runs in the kiln, and gathers low down.
    vec3 glaze = mix(THICK_GLAZE, THIN_GLAZE, smoothstep(0.1, 1.4, position.y));
    vec3 porcelain = mix(glaze * diffuse, reflected, 0.05 + 0.7 * fresnel);
    vec3 metal = mix(GOLD, vec3(1), fresnel) * (0.9 * reflected + 0.3 * diffuse);
    vec3 light = mix(porcelain, metal, gilding);

    // The reflection dims with its depth.
    color = vec4(develop(light) * (mirror < 0 ? exp(-0.9 * position.y) : 1), 1);
}
