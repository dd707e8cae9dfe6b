#version 450 core
// Goes in front of every shader.

layout(std140, binding = 0) uniform View {
    vec3 eye;
    float aspect;
    vec3 towards_light;
};

layout(binding = 0) uniform sampler2DShadow shadow;

const vec3 UP = vec3(0, 1, 0);
const vec3 LOOKED_AT = vec3(0, 1.6, 0);
const float ZOOM = 4.5;
const float NEAR = 1;

// Its columns point right, up and backwards.
mat3 facing(vec3 backwards)
{
    vec3 right = normalize(cross(UP, backwards));
    return mat3(right, cross(backwards, right), backwards);
}

mat3 camera()
{
    return facing(normalize(eye - LOOKED_AT));
}

vec2 lens()
{
    return ZOOM * min(vec2(1 / aspect, 1), vec2(1, aspect));
}

// The far plane is at infinity, so the depth that results is 1 - NEAR / distance.
vec4 project(vec3 position)
{
    vec3 seen = (position - eye) * camera();
    return vec4(seen.xy * lens(), -seen.z - 2 * NEAR, -seen.z);
}

// Where a point lies as the lamp sees it, from -1 to 1.
vec3 project_from_lamp(vec3 position)
{
    return (position - vec3(0, 0.8, 0)) * facing(towards_light) / vec3(2.4, 2.4, -8);
}

// From 0 to 1, and unlike that of the pixels nearby.
float dither(vec2 pixel)
{
    return fract(dot(pixel, vec2(0.7548777, 0.5698403)));
}

// How much of the lamp a point sees, averaged over a spiral of this radius.
float lamp_share(vec3 position, float radius, vec2 pixel)
{
    const int TAPS = 12;
    const float GOLDEN_ANGLE = 2.39996;
    const vec2 AXIS = vec2(cos(GOLDEN_ANGLE), sin(GOLDEN_ANGLE));
    const mat2 TURN = mat2(AXIS.x, AXIS.y, -AXIS.y, AXIS.x);
    vec3 place = project_from_lamp(position) * 0.5 + 0.5;
    float angle = 6.28319 * dither(pixel);
    vec2 arm = radius * vec2(cos(angle), sin(angle));
    float sum = 0;
    for (int tap = 0; tap < TAPS; tap++, arm = TURN * arm)
        sum += textureLod(shadow, place + vec3(arm * sqrt((tap + 0.5) / TAPS), 0), 0);
    return sum / TAPS;
}

// From light to what a screen shows, with the brightest rolled off.
vec3 develop(vec3 light)
{
    return pow(1 - exp(-light), vec3(1 / 2.2));
}

vec3 undevelop(vec3 color)
{
    return -log(max(1 - pow(color, vec3(2.2)), 1e-3));
}
