// Follows each pixel's ray through the smoke, and lays what it gathers over the scene.
layout(binding = 1) uniform sampler3D smoke;
layout(binding = 2) uniform sampler2D scene_color;
layout(binding = 3) uniform sampler2D scene_depth;

in vec3 ray;

out vec4 color;

// Placed so that SPOUT in fluid.cl lies at the tip of the spout.
const vec3 BOX_CORNER = vec3(-1.3, 1.3, -1.25);
const vec3 BOX_SIZE = vec3(3.75, 2.5, 2.5);
const float THICKNESS = 11;

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 behind = undevelop(texelFetch(scene_color, pixel, 0).rgb);
    float scene_distance = NEAR / max(1 - texelFetch(scene_depth, pixel, 0).r, 1e-6);

    vec3 to_low = (BOX_CORNER - eye) / ray, to_high = (BOX_CORNER + BOX_SIZE - eye) / ray;
    vec3 entries = min(to_low, to_high), exits = max(to_low, to_high);
    float first = max(max(entries.x, entries.y), entries.z);
    float last = min(min(min(exits.x, exits.y), exits.z), scene_distance);

    // A sample for each cell. Starting each pixel elsewhere hides the layers that they make.
    float stride = BOX_SIZE.y / textureSize(smoke, 0).y;
    vec3 gathered = vec3(0);
    float clearness = 1;
    for (float t = first + stride * dither(gl_FragCoord.xy); t < last; t += stride) {
        vec4 texel = textureLod(smoke, (eye + t * ray - BOX_CORNER) / BOX_SIZE, 0);
        float blocked = 1 - exp(-THICKNESS * stride * texel.a);
        gathered += clearness * blocked * texel.rgb / max(texel.a, 1e-6);
        clearness *= 1 - blocked;
    }
    color = vec4(develop(gathered + clearness * behind), 1);
}
