layout(location = 0) uniform float mirror;

layout(location = 0) in vec3 vertex_position;
layout(location = 1) in vec3 vertex_normal;
layout(location = 2) in float vertex_gilding;

out vec3 position;
out vec3 surface_normal;
flat out float gilding;

void main()
{
    position = vertex_position;
    surface_normal = vertex_normal;
    gilding = vertex_gilding;
    gl_Position = project(position * vec3(1, mirror, 1));
}
