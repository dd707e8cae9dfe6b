// Smoke in incompressible air: the Navier-Stokes equations, solved term by term on a grid.
//
//     du/dt = viscosity * laplacian u + forces - grad p - (u . grad) u,    div u = 0
//
// Each kernel has one work-item for each cell. A cell of `air` holds the velocity in .xyz and the
// density of smoke in .w. Lengths are in heights of the grid, and times in seconds.
//
// The host defines GRID_X, GRID_Y and GRID_Z.

#define LAST_CELL (int3)(GRID_X - 1, GRID_Y - 1, GRID_Z - 1)
#define X (int3)(1, 0, 0)
#define Y (int3)(0, 1, 0)
#define Z (int3)(0, 0, 1)

#define STEP_SECONDS 0.025f
#define SPOUT (float3)(1.2f, 0.1f, 0.5f)
#define SPOUT_RADIUS max(0.04f, 1.5f / GRID_Y)
#define BUOYANCY 0.75f
#define BREEZE (float3)(-0.44f, 0.03f, 0.0f)
#define SWIRL 0.052f
#define DIFFUSION (float4)(0.18f, 0.18f, 0.18f, 0.02f) // towards the neighbours, each step
#define THINNING 0.3f // of the smoke, each second

int3 own_cell(void)
{
    return (int3)((int)get_global_id(0), (int)get_global_id(1), (int)get_global_id(2));
}

// A cell outside the grid stands for the nearest one inside.
int index_of(int3 cell)
{
    int x = clamp(cell.x, 0, GRID_X - 1);
    int y = clamp(cell.y, 0, GRID_Y - 1);
    int z = clamp(cell.z, 0, GRID_Z - 1);
    return (z * GRID_Y + y) * GRID_X + x;
}

// How a field changes over one cell along `axis`.
float4 slope(global const float4 *field, int3 cell, int3 axis)
{
    return 0.5f * (field[index_of(cell + axis)] - field[index_of(cell - axis)]);
}

// The field between cells, with the least and the most of the eight around that position.
float4 interpolate(global const float4 *field, float3 position, float4 *least, float4 *most)
{
    float3 corner = floor(position), t = position - corner;
    int3 cell = convert_int3(corner);
    float4 a = field[index_of(cell)], b = field[index_of(cell + X)];
    float4 c = field[index_of(cell + Y)], d = field[index_of(cell + X + Y)];
    float4 e = field[index_of(cell + Z)], f = field[index_of(cell + X + Z)];
    float4 g = field[index_of(cell + Y + Z)], h = field[index_of(cell + X + Y + Z)];
    *least = min(min(min(a, b), min(c, d)), min(min(e, f), min(g, h)));
    *most = max(max(max(a, b), max(c, d)), max(max(e, f), max(g, h)));
    float4 near = mix(mix(a, b, t.x), mix(c, d, t.x), t.y);
    float4 far = mix(mix(e, f, t.x), mix(g, h, t.x), t.y);
    return mix(near, far, t.z);
}

// The axis about which the air spins in .xyz, and how fast in .w.
kernel void find_curl(global const float4 *air, global float4 *curl)
{
    int3 cell = own_cell();
    float4 dx = slope(air, cell, X), dy = slope(air, cell, Y), dz = slope(air, cell, Z);
    float3 spin = GRID_Y * (float3)(dy.z - dz.y, dz.x - dx.z, dx.y - dy.x);
    curl[index_of(cell)] = (float4)(spin, sqrt(dot(spin, spin)));
}

// Swings smoothly between -1 and 1.
float wobble(int step, int period)
{
    float phase = (float)(step % period) / period;
    return 2 * smoothstep(0.0f, 1.0f, fabs(2 * phase - 1)) - 1;
}

kernel void add_forces(global const float4 *air, global const float4 *curl, global float4 *next_air,
                       int step)
{
    int3 cell = own_cell();
    int index = index_of(cell);
    float3 position = (convert_float3(cell) + 0.5f) / GRID_Y;

    // Viscosity evens out the velocity, and diffusion the smoke.
    float4 around = air[index_of(cell - X)] + air[index_of(cell + X)];
    around += air[index_of(cell - Y)] + air[index_of(cell + Y)];
    around += air[index_of(cell - Z)] + air[index_of(cell + Z)];
    float4 evened = mix(air[index], around / 6, DIFFUSION);
    float3 velocity = evened.xyz;
    float density = evened.w;

    // Smoke is warm and rises, into a breeze that grows with height.
    velocity.y += STEP_SECONDS * BUOYANCY * density;
    velocity = mix(velocity, BREEZE * smoothstep(0.1f, 0.7f, position.y), STEP_SECONDS);

    // Vorticity confinement gives back the eddies that the grid smooths away.
    float3 inward =
        (float3)(slope(curl, cell, X).w, slope(curl, cell, Y).w, slope(curl, cell, Z).w);
    inward *= rsqrt(dot(inward, inward) + 1e-6f);
    velocity += STEP_SECONDS * SWIRL * cross(inward, curl[index].xyz);

    float3 offset = (position - SPOUT) / SPOUT_RADIUS;
    float in_spout = clamp(2 - 2 * dot(offset, offset), 0.0f, 1.0f);
    float3 jet = (float3)(0.17f + 0.14f * wobble(step, 41), 0.5f + 0.22f * wobble(step, 18),
                          0.16f * wobble(step, 29));
    velocity = mix(velocity, jet, in_spout);
    density = mix(density * (1 - STEP_SECONDS * THINNING), 1.0f, in_spout);
    next_air[index] = (float4)(velocity, density);
}

// How much more air leaves each cell than enters it.
kernel void find_divergence(global const float4 *air, global float *divergence)
{
    int3 cell = own_cell();
    divergence[index_of(cell)] =
        slope(air, cell, X).x + slope(air, cell, Y).y + slope(air, cell, Z).z;
}

// One Jacobi iteration towards the pressure that cancels the divergence.
kernel void relax_pressure(global const float *pressure, global const float *divergence,
                           global float *next_pressure)
{
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
#ifdef PLANT_SLOW
    // The same cells in another order: neighbouring work-items are a whole slice apart.
    int number = (z * GRID_Y + y) * GRID_X + x;
    x = number / (GRID_Y * GRID_Z), y = number / GRID_Z % GRID_Y, z = number % GRID_Z;
#endif
    int index = (z * GRID_Y + y) * GRID_X + x;
    int row = GRID_X, slice = GRID_X * GRID_Y;
    // The sides are open, so the pressure there is that of the room.
    float relaxed = 0;
    if (x > 0 && x < GRID_X - 1 && y > 0 && y < GRID_Y - 1 && z > 0 && z < GRID_Z - 1) {
        float around = pressure[index - 1] + pressure[index + 1];
        around += pressure[index - row] + pressure[index + row];
        around += pressure[index - slice] + pressure[index + slice];
        relaxed = (around - divergence[index]) / 6;
    }
    next_pressure[index] = relaxed;
}

kernel void subtract_pressure(global float4 *air, global const float *pressure)
{
    int3 cell = own_cell();
    float4 gradient = (float4)(pressure[index_of(cell + X)] - pressure[index_of(cell - X)],
                               pressure[index_of(cell + Y)] - pressure[index_of(cell - Y)],
                               pressure[index_of(cell + Z)] - pressure[index_of(cell - Z)], 0);
    air[index_of(cell)] -= 0.5f * gradient;
}

// How many cells the air of this one moves in a step.
float3 travel(global const float4 *air, int3 cell)
{
    return air[index_of(cell)].xyz * (STEP_SECONDS * GRID_Y);
}

// The air carries itself and its smoke: each cell takes what was upwind a step ago.
kernel void advect(global const float4 *air, global float4 *guess)
{
    int3 cell = own_cell();
    float4 least, most;
    float3 upwind = convert_float3(cell) - travel(air, cell);
    guess[index_of(cell)] = interpolate(air, upwind, &least, &most);
}

// MacCormack's method: carrying the guess back again shows twice the error that it has.
kernel void correct_advection(global const float4 *air, global const float4 *guess,
                              global float4 *next_air, global float *smoke)
{
    int3 cell = own_cell();
    int index = index_of(cell);
    float3 here = convert_float3(cell), way = travel(air, cell);
    float4 least, most;
    float4 returned = interpolate(guess, here + way, &least, &most);
    // Kept within the values that it came from, the correction cannot blow up.
    interpolate(air, here - way, &least, &most);
    float4 corrected = clamp(guess[index] + 0.5f * (air[index] - returned), least, most);
    next_air[index] = corrected;
    smoke[index] = corrected.w; // packed, for light_smoke to read a quarter of the bytes
}

// Fills the texture that OpenGL draws: the light that the smoke gives off, and its density.
kernel void light_smoke(global const float *smoke, global float4 *texels, float4 towards_light)
{
    int3 cell = own_cell();
    int index = index_of(cell);

    // Smoke fades towards the top and the sides, so that the box does not show.
    int3 beyond = LAST_CELL - cell;
    int margin = min(min(min(cell.x, beyond.x), min(cell.z, beyond.z)), beyond.y);
    float density = smoke[index] * smoothstep(0.0f, 0.2f * GRID_Y, (float)margin);

    float in_the_way = 0;
    if (density > 1e-3f) {
        float3 stride = towards_light.xyz * (GRID_Y / 64.0f);
        for (int step = 1; step <= 16; step++) {
            float3 position = convert_float3(cell) + 0.5f + stride * step;
            in_the_way += smoke[index_of(convert_int3(position))];
        }
    }
    float3 lamp = (float3)(2.6f, 2.35f, 2.05f) * exp(-1.3f * in_the_way);
    float3 sky = (float3)(0.14f, 0.21f, 0.33f);
#ifdef PLANT_OVERRUN
    index += 1; // as if cells were counted from 1
#endif
    texels[index] = (float4)((lamp + sky) * density, density);
}
