#include "agent/drivers.h"

#include "agent/binding.h"
#include "agent/manners.h"
#include "agent/thread.h"

#include <dlfcn.h>

// With cl_khr_icd 2.0 two slots hold this, and the loader keeps the real table. An older loader
// keeps none, and calls through the driver's own.
#define LOADER_MANAGED_TAG 0x4F50454E434C3331
#define PLATFORM_LIMIT 32
#define DRIVER_LIMIT 32

typedef cl_int (*list_platforms_function)(cl_uint, cl_platform_id *, cl_uint *);
typedef void *(*look_up_function)(const char *);

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static struct route *hooked_tables[PLATFORM_LIMIT];
static size_t hooked_count;

void drivers_report_unhooked(const char *library_name)
{
    if (link_mode() == MODE_UNLINKED)
        link_connect_once();
    struct thread *thread = thread_current();
    char reason[400];
    snprintf(
        reason, sizeof reason,
        "the OpenCL driver %.300s was loaded but could not be hooked, so its calls are missing",
        library_name);
    if (thread)
        thread_write_gap(thread, reason,
                         "link the program against libOpenCL.so, and let it make memory writable");
}

static uint64_t *table_of(struct thread *thread, cl_platform_id platform)
{
    uint64_t *const *words = (uint64_t *const *)platform;
    if (!thread_can_read(thread, (uint64_t)words, 2 * sizeof *words) ||
        !thread_can_read(thread, (uint64_t)words[0], sizeof **words))
        return NULL;
    return words[0][0] == LOADER_MANAGED_TAG && words[1] ? words[1] : words[0];
}

// An older driver's table is shorter than ours, and other data follows it.
static size_t slots_of_version(const uint64_t *table, cl_platform_id platform)
{
    const cl_icd_dispatch *driver = (const cl_icd_dispatch *)table;
    char version[256] = "";
    if (driver->clGetPlatformInfo)
        driver->clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof version - 1, version, NULL);
    static const struct {
        const char *version;
        size_t end_bytes;
    } ends[] = {
        {"OpenCL 1.0", offsetof(cl_icd_dispatch, clCreateFromGLBuffer)},
        {"OpenCL 1.1", offsetof(cl_icd_dispatch, clCreateSubDevicesEXT)},
        {"OpenCL 1.2", offsetof(cl_icd_dispatch, clGetDeviceIDsFromD3D11KHR)},
        {"OpenCL 2.0", offsetof(cl_icd_dispatch, clGetKernelSubGroupInfoKHR)},
        {"OpenCL 2.1", offsetof(cl_icd_dispatch, clSetProgramReleaseCallback)},
        {"OpenCL 2.2", offsetof(cl_icd_dispatch, clCreateBufferWithProperties)},
        {"OpenCL ", sizeof(cl_icd_dispatch)},
    };
    for (size_t index = 0; index < LENGTH(ends); index++)
        if (strncmp(version, ends[index].version, strlen(ends[index].version)) == 0)
            return ends[index].end_bytes / sizeof *table;
    return 0;
}

// Every real function is noted before any hook is set: the first call may need them all.
static bool hook_slots(struct route *route, uint64_t *table, size_t slot_count)
{
    void *hooks[SLOT_COUNT] = {0};
    bool is_whole = true;
    for (const struct api_call *row = opencl_calls; row < opencl_calls + opencl_call_count; row++) {
        void *real = (size_t)row->slot < slot_count ? (void *)table[row->slot] : NULL;
        if (real && row->slot != 0 && (uint64_t)real != LOADER_MANAGED_TAG &&
            !binding_is_hook(real))
            is_whole &= (hooks[row->slot] = binding_for_slot(route, row, real)) != NULL;
    }
    for (size_t slot = 0; slot < slot_count; slot++)
        if (hooks[slot])
            is_whole &= library_patch(&table[slot], (uint64_t)hooks[slot]);
    return is_whole;
}

static bool hook_table(struct thread *thread, cl_platform_id platform)
{
    uint64_t *table = table_of(thread, platform);
    size_t slot_count = table ? slots_of_version(table, platform) : 0;
    struct route *route = slot_count ? route_with_key((uint64_t)table, true) : NULL;
    if (!route)
        return false;
    pthread_mutex_lock(&table_lock);
    size_t index = 0;
    while (index < hooked_count && hooked_tables[index] != route)
        index++;
    hooked_tables[index] = route;
    hooked_count += index == hooked_count;
    bool is_hooked = hook_slots(route, table, slot_count);
    pthread_mutex_unlock(&table_lock);
    return is_hooked;
}

// Such a platform may get its table from the loader later, and is hooked then.
static bool awaits_table(struct thread *thread, cl_platform_id platform)
{
    uint64_t *const *words = (uint64_t *const *)platform;
    return thread_can_read(thread, (uint64_t)words, 2 * sizeof *words) &&
           thread_can_read(thread, (uint64_t)words[0], sizeof **words) &&
           words[0][0] == LOADER_MANAGED_TAG && !words[1];
}

static void hook_platforms(const void *driver_function, const cl_platform_id *platforms,
                           size_t count)
{
    MIND_MANNERS;
    struct thread *thread = thread_current();
    AS_AGENT(thread);
    library_pin(driver_function);
    struct library library = {.name = ""};
    library_containing((uint64_t)driver_function, &library);
    for (size_t index = 0; thread && index < count; index++)
        if (!hook_table(thread, platforms[index]) && !awaits_table(thread, platforms[index]))
            drivers_report_unhooked(library.name);
}

// Inside a hook, the loader that asks is one that we trace already.
static bool should_hook(void)
{
    return !(current_thread && current_thread->depth) && !link_has_option(LINK_SKIPS_OPENCL) &&
           (link_mode() == MODE_UNLINKED || link_is_live());
}

static uint64_t intercept_platform_list(const struct binding *binding, uint64_t *frame)
{
    cl_platform_id *platforms = (cl_platform_id *)frame[1];
    uint64_t status = binding_call_real(binding, frame, 3);
    cl_uint count = 0;
    if ((cl_int)status == CL_SUCCESS && platforms && should_hook() &&
        ((list_platforms_function)binding->real)(0, NULL, &count) == CL_SUCCESS)
        hook_platforms(binding->real, platforms, LESSER(count, (cl_uint)frame[0]));
    return status;
}

static uint64_t intercept_dispatch_data(const struct binding *binding, uint64_t *frame)
{
    uint64_t status = binding_call_real(binding, frame, 2);
    if ((cl_int)status == CL_SUCCESS && should_hook())
        hook_platforms(binding->real, &(cl_platform_id){(cl_platform_id)frame[0]}, 1);
    return status;
}

static uint64_t intercept_look_up(const struct binding *binding, uint64_t *frame)
{
    void *real = (void *)binding_call_real(binding, frame, 1);
    return (uint64_t)(real && should_hook() ? drivers_intercept((const char *)frame[0], real)
                                            : real);
}

static const struct binding interceptors[] = {
    {.name = "clIcdGetPlatformIDsKHR", .intercept = intercept_platform_list},
    {.name = "clIcdSetPlatformDispatchDataKHR", .intercept = intercept_dispatch_data},
    {.name = "clGetExtensionFunctionAddress", .intercept = intercept_look_up},
};

void *drivers_intercept(const char *name, void *real)
{
    for (size_t index = 0; !binding_is_hook(real) && index < LENGTH(interceptors); index++) {
        if (strcmp(name, interceptors[index].name) == 0) {
            void *hook =
                binding_for_name(&(struct binding){.real = real,
                                                   .name = interceptors[index].name,
                                                   .intercept = interceptors[index].intercept});
            return hook ? hook : real;
        }
    }
    return real;
}

bool drivers_watch(const struct library *library)
{
    bool is_whole = true;
    for (size_t index = 0; index < LENGTH(interceptors); index++) {
        ElfW(Sym) *symbol = library_function(library, interceptors[index].name);
        void *real = symbol ? (void *)(library->bias + symbol->st_value) : NULL;
        void *hook = real ? drivers_intercept(interceptors[index].name, real) : NULL;
        if (hook != real)
            is_whole &= library_patch(&symbol->st_value, (uint64_t)hook - library->bias);
    }
    return is_whole;
}

struct candidates {
    char *names[DRIVER_LIMIT];
    size_t count;
};

static int note_candidate(struct dl_phdr_info *info, UNUSED size_t size, void *context)
{
    struct candidates *found = context;
    struct library library = library_from(info);
    if (*library.name && found->count < DRIVER_LIMIT &&
        (library_function(&library, "clGetExtensionFunctionAddress") ||
         library_function(&library, "clIcdGetPlatformIDsKHR")))
        found->count += (found->names[found->count] = strdup(library.name)) != NULL;
    return false;
}

// A loader answers this look-up with NULL, after loading its drivers if it had not; so it is asked
// only of libraries that do not look like loaders.
static void hook_driver_named(const char *name)
{
    // Waits for a dlopen that is under way, and keeps the library for good.
    void *library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    if (!library || strstr(basename(name), "libOpenCL") == basename(name))
        return;
    look_up_function look_up = dlsym(library, "clGetExtensionFunctionAddress");
    list_platforms_function list = dlsym(library, "clIcdGetPlatformIDsKHR");
    if (!list && look_up)
        list = look_up("clIcdGetPlatformIDsKHR");
    cl_platform_id platforms[PLATFORM_LIMIT];
    cl_uint count = 0;
    if (!list)
        drivers_report_unhooked(name);
    else if (list(PLATFORM_LIMIT, platforms, &count) == CL_SUCCESS)
        hook_platforms(binding_is_hook(list) ? binding_of_hook(list)->real : list, platforms,
                       LESSER(count, (cl_uint)PLATFORM_LIMIT));
}

void drivers_hook_loaded(void)
{
    struct candidates found = {0};
    AS_AGENT(thread_current());
    dl_iterate_phdr(note_candidate, &found);
    for (size_t index = 0; index < found.count; index++) {
        hook_driver_named(found.names[index]);
        free(found.names[index]);
    }
}

void drivers_unhook(void)
{
    pthread_mutex_lock(&table_lock);
    for (; hooked_count; hooked_count--) {
        const struct route *route = hooked_tables[hooked_count - 1];
        uint64_t *table = (uint64_t *)route->key;
        for (size_t slot = 0; slot < SLOT_COUNT; slot++)
            if (route->slots[slot] && binding_is_hook((void *)table[slot]))
                library_patch(&table[slot], (uint64_t)route->slots[slot]);
    }
    pthread_mutex_unlock(&table_lock);
}
