#include "agent/snapshots/runs.h"

#include "agent/manners.h"
#include "agent/properties.h"
#include "agent/snapshots/survey.h"

// Of all kernels of one name. It lives as long as their program.
struct kernel_runs {
    struct kernel_runs *next;
    char *name;
    atomic_ullong count;
};

struct program_runs {
    struct kernel_runs *kernels;
    cl_device_id device; // each has variables of its own
    bool is_unknown;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void runs_reset_after_fork(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

void runs_free(struct program_runs *runs)
{
    for (struct kernel_runs *kernel; runs && (kernel = runs->kernels); free(kernel)) {
        runs->kernels = kernel->next;
        free(kernel->name);
    }
    free(runs);
}

void runs_follow_build(struct object *program)
{
    struct notes *notes = tracking_notes(program);
    pthread_mutex_lock(&lock);
    if (notes && !notes->program_runs)
        notes->program_runs = calloc(1, sizeof *notes->program_runs);
    else if (notes)
        notes->program_runs->is_unknown |= notes->program_runs->kernels != NULL;
    pthread_mutex_unlock(&lock);
}

static struct program_runs *runs_of(struct object *program)
{
    const struct notes *notes = tracking_notes(program);
    return notes ? notes->program_runs : NULL;
}

// Takes the name if it is new.
static struct kernel_runs *find_kernel(struct program_runs *runs, char **name)
{
    struct kernel_runs *kernel = runs->kernels;
    while (kernel && strcmp(kernel->name, *name) != 0)
        kernel = kernel->next;
    if (!kernel && (kernel = malloc(sizeof *kernel))) {
        *kernel = (struct kernel_runs){runs->kernels, TAKE(*name)};
        runs->kernels = kernel;
    }
    return kernel;
}

static RARELY_CALLED struct kernel_runs *introduce(const struct call *call)
{
    MIND_MANNERS;
    struct object *program;
    survey_build(call, &program);
    struct program_runs *runs = runs_of(program);
    if (!runs)
        return NULL;
    cl_device_id device = survey_device_of(call);
    AUTO_FREE char *name =
        properties_ask_text(call_driver(call)->clGetKernelInfo,
                            (void *)call_known(call, KNOWN_KERNEL, 0), CL_KERNEL_FUNCTION_NAME);
    pthread_mutex_lock(&lock);
    struct kernel_runs *kernel = name ? find_kernel(runs, &name) : NULL;
    runs->is_unknown |= !kernel || (runs->device && runs->device != device);
    runs->device = device;
    pthread_mutex_unlock(&lock);
    return kernel;
}

void runs_follow_dispatch(const struct call *call, struct notes *kernel_notes)
{
    uint64_t queue = object_number(object_find(call_known(call, KNOWN_QUEUE, 0), OBJECT_QUEUE));
    if (!queue || queue != kernel_notes->latest_queue)
        kernel_notes->runs = introduce(call);
    kernel_notes->latest_queue = queue;
    struct kernel_runs *runs = kernel_notes->runs;
    if (runs)
        runs->count++;
}

void runs_describe(struct object *program, cl_device_id device, struct pool *pool,
                   struct snapshot *snapshot)
{
    const struct program_runs *runs = tracking_knows_history() ? runs_of(program) : NULL;
    if (!runs)
        return;
    uint64_t identity = tracking_identity(program, 0, 0);
    pthread_mutex_lock(&lock);
    if (!runs->is_unknown && (!runs->device || runs->device == device)) {
        snapshot->program_identity = identity;
        for (const struct kernel_runs *kernel = runs->kernels; kernel; kernel = kernel->next)
            POOL_PUSH(pool, &snapshot->earlier_runs,
                      (struct snapshot_runs){pool_format(pool, "%s", kernel->name), kernel->count});
    }
    pthread_mutex_unlock(&lock);
}
