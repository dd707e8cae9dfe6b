// One triangle that covers the screen.
out vec3 ray; // from the eye, to one unit of depth

void main()
{
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4 - 1;
    ray = camera() * vec3(corner / lens(), -1);
    gl_Position = vec4(corner, 0, 1);
}
