#include "probes/benchmark.h"

#include "api/names.h"
#include "base/clock.h"
#include "base/sort.h"
#include "inspection/ceilings.h"
#include "probes/probe.h"

#include <math.h>

#define MIB ((size_t)1 << 20)
// A ceiling is the best of this many runs, each long enough to hide its launch.
#define RUN_COUNT 10
#define LONG_ENOUGH_NS (15 * NS_PER_MS)
#define LAUNCH_COUNT 201
#define TRANSFER_BYTES (128 * MIB)

// These are in the kernels too.
#define CHAINS 12
#define STEPS_IN_ROUND 8
#define LOADS_BY_ITEM 16
#define GROUP_LIMIT 256

// Independent chains keep the pipelines full. Results are stored, so that nothing is optimized
// away.
static const char arithmetic_source[] =
    "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n"
    "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n"
    "#define CHAINS(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9) F(10) F(11)\n"
    "#define START(n) VECTOR x##n = data[n] + (VECTOR)(get_local_id(0));\n"
    "#define STEP(n) x##n = x##n * scale + shift;\n"
    "#define STEPS CHAINS(STEP) CHAINS(STEP) CHAINS(STEP) CHAINS(STEP)\n"
    "#define ADD(n) + x##n\n"
    "kernel void arithmetic(global VECTOR *data, uint rounds) {\n"
    "    VECTOR scale = data[12], shift = data[13];\n"
    "    CHAINS(START)\n"
    "    for (uint round = 0; round < rounds; round++) { STEPS STEPS }\n"
    "    data[16 + get_global_id(0)] = CHAINS(ADD);\n"
    "}\n";

static const char memory_source[] =
    "#define FOUR(F, n) F(n) F(n + 1) F(n + 2) F(n + 3)\n"
    "#define SIXTEEN(F) FOUR(F, 0) FOUR(F, 4) FOUR(F, 8) FOUR(F, 12)\n"
    "#define OWN(n) ((get_group_id(0) * 16 + (n)) * get_local_size(0) + get_local_id(0))\n"
    "#define FILL(n) data[OWN(n)] = (VECTOR)((uint)OWN(n) * 2654435761u) + lanes;\n"
    "#define READ(n) sum += data[OWN(n)];\n"
    "#define READ_LOCAL(n) sum += own[(n) * 8];\n"
    "#define KEEP if (all(sum == (VECTOR)(rounds + 1))) data[0] = sum;\n"
    "kernel void fill(global VECTOR *data, uint rounds) {\n"
    "    VECTOR lanes = 0; lanes.even = 40503; lanes.hi += 77;\n"
    "    SIXTEEN(FILL)\n"
    "}\n"
    "kernel void read_global(global VECTOR *data, uint rounds) {\n"
    "    VECTOR sum = 0;\n"
    "    SIXTEEN(READ) KEEP\n"
    "}\n"
    "kernel void read_local(global VECTOR *data, uint rounds) {\n"
    "    local VECTOR tile[256 + 128];\n"
    "    for (uint at = get_local_id(0); at < 256 + 128; at += get_local_size(0))\n"
    "        tile[at] = (VECTOR)(at * 2);\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    volatile local VECTOR *own = tile + get_local_id(0);\n"
    "    VECTOR sum = 0;\n"
    "    for (uint round = 0; round < rounds; round++) { SIXTEEN(READ_LOCAL) }\n"
    "    KEEP\n"
    "}\n"
    "kernel void empty(global VECTOR *data, uint rounds) {}\n";

// Its objects last until the process ends.
struct benchmark {
    const cl_icd_dispatch *cl;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_mem buffer;
    size_t buffer_bytes;
    size_t item_count;   // enough to fill the device
    size_t vector_bytes; // of the memory kernels
    cl_program memory_program;
};

struct launch {
    cl_kernel kernel;
    size_t item_count;
    size_t group_size;
};

static bool succeeds(cl_int status, const char *what, struct error *error)
{
    return status == CL_SUCCESS ||
           fail_with_remedy(error, "try again while nothing else uses the device",
                            "the driver cannot %s (%s)", what,
                            opencl_status_name(status) ?: "an unknown error");
}

static uint64_t device_number(const cl_icd_dispatch *cl, cl_device_id device, cl_uint query)
{
    uint64_t number = 0;
    cl->clGetDeviceInfo(device, query, sizeof number, &number, NULL);
    return number;
}

static bool build(const struct benchmark *bench, const char *source, const char *type, size_t width,
                  cl_program *program, struct error *error)
{
    AUTO_FREE char *options = memory_format("-w -DVECTOR=%s%.0zu", type, width > 1 ? width : 0);
    cl_int status;
    *program = bench->cl->clCreateProgramWithSource(bench->context, 1, &source, NULL, &status);
    return succeeds(status ?: bench->cl->clBuildProgram(*program, 0, NULL, options, NULL, NULL),
                    "build the benchmark", error);
}

static bool prepare_launch(const struct benchmark *bench, cl_program program, const char *name,
                           size_t item_count, struct launch *launch, struct error *error)
{
    const cl_icd_dispatch *cl = bench->cl;
    cl_int status;
    size_t largest = 1;
    *launch = (struct launch){cl->clCreateKernel(program, name, &status), item_count, GROUP_LIMIT};
    status = status ?: cl->clSetKernelArg(launch->kernel, 0, sizeof(cl_mem), &bench->buffer);
    status = status
                 ?: cl->clGetKernelWorkGroupInfo(launch->kernel, bench->device,
                                                 CL_KERNEL_WORK_GROUP_SIZE, sizeof largest,
                                                 &largest, NULL);
    while (launch->group_size > GREATER(LESSER(largest, item_count), (size_t)1))
        launch->group_size /= 2;
    return succeeds(status, "make the benchmark's kernel", error);
}

// The time from one of a run's stamps to another.
static bool run_once(const struct benchmark *bench, const struct launch *launch, cl_uint rounds,
                     cl_uint from, cl_uint to, int64_t *time_ns, struct error *error)
{
    const cl_icd_dispatch *cl = bench->cl;
    cl_event event = NULL;
    cl_ulong stamps[2] = {0};
    cl_int status = cl->clSetKernelArg(launch->kernel, 1, sizeof rounds, &rounds);
    status = status
                 ?: cl->clEnqueueNDRangeKernel(bench->queue, launch->kernel, 1, NULL,
                                               &launch->item_count, &launch->group_size, 0, NULL,
                                               &event);
    status = status ?: cl->clFinish(bench->queue);
    status = status ?: cl->clGetEventProfilingInfo(event, from, sizeof *stamps, &stamps[0], NULL);
    status = status ?: cl->clGetEventProfilingInfo(event, to, sizeof *stamps, &stamps[1], NULL);
    if (event)
        cl->clReleaseEvent(event);
    *time_ns = (int64_t)(stamps[1] - stamps[0]);
    return succeeds(status, "run the benchmark", error) &&
           (opencl_stamp_is_real(stamps[1]) ||
            fail_with_remedy(error, "update the driver", "the driver gives no device times"));
}

// `work` is that of one round. A kernel that has rounds is given more until it runs long enough.
static bool best_rate(const struct benchmark *bench, const struct launch *launch, double work,
                      bool has_rounds, double *rate, struct error *error)
{
    cl_uint rounds = 1;
    for (int run = 0; run < RUN_COUNT;) {
        int64_t time_ns;
        if (!run_once(bench, launch, rounds, CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END,
                      &time_ns, error))
            return false;
        if (has_rounds && time_ns < LONG_ENOUGH_NS && rounds < 1 << 16) {
            rounds *= 2;
            continue;
        }
        if (time_ns <= 0)
            return fail_with_remedy(error, "update the driver",
                                    "the driver's timer did not advance");
        *rate = fmax(*rate, work * rounds * 1e9 / (double)time_ns);
        run++;
    }
    return true;
}

static bool measure_arithmetic(const struct benchmark *bench, enum ceiling ceiling, double *rate,
                               struct error *error)
{
    static const struct {
        const char *type;
        cl_uint width_query;
    } precisions[] = {
        [CEILING_FLOAT] = {"float", CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT},
        [CEILING_DOUBLE] = {"double", CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE},
        [CEILING_HALF] = {"half", CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF},
    };
    const char *type = precisions[ceiling].type;
    size_t width = device_number(bench->cl, bench->device, precisions[ceiling].width_query);
    if (!width)
        return fail_with_remedy(error, "use float on it", "the device has no %s arithmetic", type);
    // GPUs work on halves in pairs, whatever width they tell.
    width = LESSER(GREATER(width, (size_t)(ceiling == CEILING_HALF ? 2 : 1)), (size_t)16);
    cl_program program;
    struct launch launch;
    return build(bench, arithmetic_source, type, width, &program, error) &&
           succeeds(bench->cl->clEnqueueWriteBuffer(bench->queue, bench->buffer, CL_TRUE, 0,
                                                    sizeof(cl_double16[16]), (cl_double16[16]){0},
                                                    0, NULL, NULL),
                    "write a buffer", error) &&
           prepare_launch(bench, program, "arithmetic", bench->item_count, &launch, error) &&
           best_rate(bench, &launch,
                     2.0 * CHAINS * STEPS_IN_ROUND * (double)(width * bench->item_count), true,
                     rate, error);
}

// The better of writing and reading. What is written varies, so that it cannot be compressed.
static bool measure_global(const struct benchmark *bench, UNUSED enum ceiling ceiling, double *rate,
                           struct error *error)
{
    static const char *const names[] = {"fill", "read_global"};
    size_t item_count = bench->buffer_bytes / bench->vector_bytes / LOADS_BY_ITEM;
    for (size_t index = 0; index < LENGTH(names); index++) {
        struct launch launch;
        if (!prepare_launch(bench, bench->memory_program, names[index], item_count, &launch,
                            error) ||
            !best_rate(bench, &launch, (double)bench->buffer_bytes, false, rate, error))
            return false;
    }
    return true;
}

static bool measure_local(const struct benchmark *bench, UNUSED enum ceiling ceiling, double *rate,
                          struct error *error)
{
    struct launch launch;
    return prepare_launch(bench, bench->memory_program, "read_local", bench->item_count, &launch,
                          error) &&
           best_rate(bench, &launch,
                     (double)(bench->item_count * bench->vector_bytes) * LOADS_BY_ITEM, true, rate,
                     error);
}

// From pinned memory, which is the fastest way.
static bool measure_transfer(const struct benchmark *bench, enum ceiling ceiling, double *rate,
                             struct error *error)
{
    const cl_icd_dispatch *cl = bench->cl;
    size_t size_bytes = LESSER(bench->buffer_bytes, TRANSFER_BYTES);
    cl_int status;
    cl_mem pinned =
        cl->clCreateBuffer(bench->context, CL_MEM_ALLOC_HOST_PTR, size_bytes, NULL, &status);
    void *host =
        status ? NULL
               : cl->clEnqueueMapBuffer(bench->queue, pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                        0, size_bytes, 0, NULL, NULL, &status);
    if (host)
        memset(host, 1, size_bytes);
    for (int run = 0; run < RUN_COUNT && !status; run++) {
        int64_t start_ns = clock_now_ns();
        status = ceiling == CEILING_TO_DEVICE
                     ? cl->clEnqueueWriteBuffer(bench->queue, bench->buffer, CL_TRUE, 0, size_bytes,
                                                host, 0, NULL, NULL)
                     : cl->clEnqueueReadBuffer(bench->queue, bench->buffer, CL_TRUE, 0, size_bytes,
                                               host, 0, NULL, NULL);
        status = status ?: cl->clFinish(bench->queue);
        *rate = fmax(*rate, (double)size_bytes * 1e9 / (double)(clock_now_ns() - start_ns));
    }
    return succeeds(status, "transfer a buffer", error);
}

// The median time from enqueuing an empty kernel on an idle device to its start.
static bool measure_launch(const struct benchmark *bench, UNUSED enum ceiling ceiling,
                           double *latency_ns, struct error *error)
{
    struct launch launch;
    struct keyed times[LAUNCH_COUNT];
    if (!prepare_launch(bench, bench->memory_program, "empty", 1, &launch, error))
        return false;
    for (size_t run = 0; run < LAUNCH_COUNT; run++)
        if (!run_once(bench, &launch, 0, CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_START,
                      &times[run].key, error))
            return false;
    sort_keyed(times, LAUNCH_COUNT);
    int64_t median_ns = times[LAUNCH_COUNT / 2].key;
    *latency_ns = (double)median_ns;
    return (median_ns > 0 && median_ns < NS_PER_SECOND) ||
           fail_with_remedy(error, "update the driver",
                            "the driver does not tell when a command was queued");
}

static bool set_up(struct benchmark *bench, struct error *error)
{
    const cl_icd_dispatch *cl = bench->cl;
    cl_device_id device = bench->device;
    bool is_cpu = device_number(cl, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU;
    // Far more than the cache holds, as far as the device has room.
    uint64_t wanted =
        GREATER(8 * device_number(cl, device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE), 512 * MIB);
    uint64_t room = LESSER(device_number(cl, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                           device_number(cl, device, CL_DEVICE_GLOBAL_MEM_SIZE) / 4);
    bench->buffer_bytes = LESSER(is_cpu ? wanted : 2 * wanted, room) / MIB * MIB;
    bench->vector_bytes = is_cpu ? sizeof(cl_uint16) : sizeof(cl_uint4);
    size_t group_count = device_number(cl, device, CL_DEVICE_MAX_COMPUTE_UNITS) * 48;
    bench->item_count =
        GROUP_LIMIT * LESSER(group_count, bench->buffer_bytes / sizeof(cl_double16) / 512);
    cl_int status;
    bench->context = cl->clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    if (!status)
        bench->queue =
            cl->clCreateCommandQueue(bench->context, device, CL_QUEUE_PROFILING_ENABLE, &status);
    if (!status)
        bench->buffer = cl->clCreateBuffer(bench->context, 0, bench->buffer_bytes, NULL, &status);
    return succeeds(status, "set the device up", error) &&
           build(bench, memory_source, "uint", bench->vector_bytes / sizeof(cl_uint),
                 &bench->memory_program, error);
}

struct identity {
    char name[1024];
    int64_t unit_count;
};

static struct identity identify(const cl_icd_dispatch *cl, cl_device_id device)
{
    struct identity identity = {"",
                                (int64_t)device_number(cl, device, CL_DEVICE_MAX_COMPUTE_UNITS)};
    cl->clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof identity.name - 1, identity.name, NULL);
    return identity;
}

void benchmark_device(const cl_icd_dispatch *cl, cl_device_id device, const char *section)
{
    static bool (*const measures[CEILING_COUNT])(const struct benchmark *, enum ceiling, double *,
                                                 struct error *) = {
        [CEILING_FLOAT] = measure_arithmetic,     [CEILING_DOUBLE] = measure_arithmetic,
        [CEILING_HALF] = measure_arithmetic,      [CEILING_GLOBAL] = measure_global,
        [CEILING_LOCAL] = measure_local,          [CEILING_TO_DEVICE] = measure_transfer,
        [CEILING_FROM_DEVICE] = measure_transfer, [CEILING_LAUNCH] = measure_launch,
    };
    struct identity identity = identify(cl, device);
    probe_tell(section, "name", "%s", identity.name);
    struct benchmark bench = {cl, device};
    struct ceilings ceilings = ceilings_unknown();
    struct error error;
    if (!set_up(&bench, &error)) {
        probe_tell_failure(section, "ceilings", &error);
        return;
    }
    for (enum ceiling ceiling = 0; ceiling < CEILING_COUNT; ceiling++) {
        double value = 0;
        if (measures[ceiling](&bench, ceiling, &value, &error))
            probe_tell(section, ceiling_names[ceiling], "%.0f", ceilings.values[ceiling] = value);
        else
            probe_tell_failure(section, ceiling_names[ceiling], &error);
    }
    if (!ceilings_keep(identity.name, identity.unit_count, &ceilings, &error)) {
        snprintf(error.remedy, sizeof error.remedy, "set XDG_CACHE_HOME to a folder of yours");
        probe_tell_failure(section, "use_in_captures", &error);
    }
}

void benchmark_recall(const cl_icd_dispatch *cl, cl_device_id device, const char *section)
{
    struct identity identity = identify(cl, device);
    struct ceilings ceilings = ceilings_recall(identity.name, identity.unit_count);
    for (size_t index = 0; index < CEILING_COUNT; index++)
        if (isfinite(ceilings.values[index]))
            probe_tell(section, ceiling_names[index], "%.0f", ceilings.values[index]);
}
