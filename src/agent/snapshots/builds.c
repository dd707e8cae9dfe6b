#include "agent/snapshots/builds.h"

#include "agent/manners.h"
#include "agent/snapshots/runs.h"
#include "snapshot/includes.h"

#include <inttypes.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

void builds_free(struct noted_build *builds)
{
    while (builds) {
        struct noted_build *build = builds;
        builds = build->older;
        pool_free(&build->pool);
        free(build);
    }
}

const struct noted_build *builds_find(struct object *program, cl_device_id device)
{
    const struct notes *notes = tracking_notes(program);
    for (const struct noted_build *build = notes ? notes->builds : NULL; build;
         build = build->older) {
        bool is_for_device = !device || !build->device_count;
        for (size_t index = 0; index < build->device_count; index++)
            is_for_device |= build->devices[index] == device;
        if (is_for_device)
            return build;
    }
    // A sub-device runs what was built for its parent.
    return notes ? notes->builds : NULL;
}

bool build_has_source(const struct noted_build *build)
{
    if (!build)
        return false;
    FOR_EACH (unit, &build->units)
        if (!unit->source.size)
            return false;
    return build->units.count;
}

static struct snapshot_file ask_source(const struct call *call, struct pool *pool, uint64_t program,
                                       const char *name)
{
    const char *text =
        pool_adopt_text(pool, properties_ask_text(call_driver(call)->clGetProgramInfo,
                                                  (void *)program, CL_PROGRAM_SOURCE));
    return (struct snapshot_file){name, text, strlen(text)};
}

static void add_given_headers(const struct call *call, struct pool *pool,
                              struct snapshot_unit *unit)
{
    const uint64_t *programs = (const uint64_t *)call_known(call, KNOWN_OPTIONS, 2);
    const char *const *names = (const char *const *)call_known(call, KNOWN_OPTIONS, 3);
    cl_uint count = programs && names ? (cl_uint)call_known(call, KNOWN_OPTIONS, 1) : 0;
    for (cl_uint index = 0; index < count; index++)
        POOL_PUSH(pool, &unit->headers,
                  ask_source(call, pool, programs[index], pool_format(pool, "%s", names[index])));
}

static void add_unit(const struct call *call, struct noted_build *build,
                     const struct object *program, const char *options, bool has_given_headers)
{
    struct pool *pool = &build->pool;
    const char *name = pool_format(pool, "program-%" PRIu64 ".cl", object_number(program));
    struct snapshot_unit unit = {ask_source(call, pool, program->handle, name),
                                 pool_format(pool, "%s", options ? options : "")};
    if (has_given_headers)
        add_given_headers(call, pool, &unit);
    if (!includes_gather(&unit, pool))
        thread_write_gap(call->thread,
                         "a program's headers are over the limit of 2,048 files or 48 MiB, and "
                         "only some were kept",
                         "include fewer headers");
    FOR_EACH (header, &unit.headers)
        properties_write(call->thread, program, 0,
                         pool_format(pool, HEADER_PROPERTY "%s", header->name),
                         (struct text){header->text, strlen(header->text)});
    POOL_PUSH(pool, &build->units, unit);
}

static struct snapshot_file copy_file(struct pool *pool, const struct snapshot_file *file)
{
    return (struct snapshot_file){pool_format(pool, "%s", file->name),
                                  pool_copy(pool, file->text, file->size), file->size};
}

// They are copied, since a program may release what it has linked.
static void add_linked_units(const struct call *call, struct noted_build *build)
{
    struct pool *pool = &build->pool;
    const uint64_t *programs = (const uint64_t *)call_known(call, KNOWN_OPTIONS, 2);
    for (cl_uint index = 0; programs && index < (cl_uint)call_known(call, KNOWN_OPTIONS, 1);
         index++) {
        const struct noted_build *input =
            builds_find(object_find(programs[index], OBJECT_PROGRAM), build->devices[0]);
        if (!input) {
            POOL_PUSH(pool, &build->units, (struct snapshot_unit){{"", ""}, ""});
            continue;
        }
        FOR_EACH (unit, &input->units) {
            struct snapshot_unit copy = {copy_file(pool, &unit->source),
                                         pool_format(pool, "%s", unit->options)};
            FOR_EACH (header, &unit->headers)
                POOL_PUSH(pool, &copy.headers, copy_file(pool, header));
            POOL_PUSH(pool, &build->units, copy);
        }
    }
}

static void keep(struct noted_build *build, struct object *program)
{
    struct notes *notes = link_has_option(LINK_TRACKS_OBJECTS) ? tracking_notes(program) : NULL;
    if (notes && (!build->device_count || build->pool.has_failed))
        builds_free(TAKE(notes->builds));
    if (!notes || build->pool.has_failed) {
        builds_free(build);
        return;
    }
    FOR_EACH (unit, &build->units) {
        uint64_t seed =
            XXH3_64bits_withSeed(unit->options, strlen(unit->options), build->fingerprint);
        build->fingerprint = XXH3_64bits_withSeed(unit->source.text, unit->source.size, seed);
    }
    build->older = notes->builds;
    notes->builds = build;
}

void builds_follow(const struct call *call, struct object *program)
{
    MIND_MANNERS;
    struct noted_build *build = program ? calloc(1, sizeof *build) : NULL;
    if (!build)
        return;
    const cl_device_id *devices = (const cl_device_id *)call_known(call, KNOWN_OPTIONS, -1);
    cl_uint count = devices ? (cl_uint)call_known(call, KNOWN_OPTIONS, -2) : 0;
    for (; build->device_count < LESSER(count, (cl_uint)DEVICE_LIMIT); build->device_count++)
        build->devices[build->device_count] = devices[build->device_count];
    const char *step = call->binding->row->label;
    if (strcmp(step, "link") != 0)
        add_unit(call, build, program, (const char *)call_known(call, KNOWN_OPTIONS, 0),
                 strcmp(step, "compile") == 0);
    else if (link_has_option(LINK_TRACKS_OBJECTS))
        add_linked_units(call, build);
    keep(build, program);
    if (link_has_option(LINK_TRACKS_OBJECTS))
        runs_follow_build(program);
    thread_write_overhead(call->thread, call->end_ticks);
}

void builds_adopt(const struct call *call, struct object *program)
{
    const cl_icd_dispatch *driver = call_driver(call);
    cl_program handle = (cl_program)program->handle;
    cl_device_id devices[DEVICE_LIMIT];
    size_t count = properties_program_devices(driver, handle, devices, DEVICE_LIMIT);
    for (size_t index = 0; index < count; index++) {
        cl_build_status status = CL_BUILD_NONE;
        driver->clGetProgramBuildInfo(handle, devices[index], CL_PROGRAM_BUILD_STATUS,
                                      sizeof status, &status, NULL);
        struct noted_build *build = status == CL_BUILD_SUCCESS ? calloc(1, sizeof *build) : NULL;
        if (!build)
            continue;
        AUTO_FREE char *options = properties_ask_device_text(
            driver->clGetProgramBuildInfo, handle, devices[index], CL_PROGRAM_BUILD_OPTIONS);
        build->devices[build->device_count++] = devices[index];
        add_unit(call, build, program, options, false);
        keep(build, program);
    }
}
