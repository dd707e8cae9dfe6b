// How the agent gets into a program that the recorder launched, and follows it through dlopen and
// fork. It starts no OpenCL of its own here: that would break children that fork.
#include "agent/describe.h"
#include "agent/drivers.h"
#include "agent/harvest.h"
#include "agent/loaders.h"
#include "agent/manners.h"
#include "agent/opengl/libraries.h"
#include "agent/service.h"
#include "agent/sites.h"
#include "agent/snapshots/dispatch.h"

// A library that could not be hooked. Told later: a library's start-up is no place for more.
static char unhooked_name[256];

// The dynamic linker's lock guards these, but ThreadSanitizer cannot see that one.
static atomic_ullong seen_loads;
static atomic_ullong seen_unloads;

// A library that a hooked call loads is a driver, whatever it exports.
static bool is_inside_call(void)
{
    return current_thread && current_thread->depth;
}

static bool is_watched(const struct library *library)
{
    const ElfW(Sym) *symbol = library_function(library, "clGetExtensionFunctionAddress");
    return symbol && binding_is_hook((void *)(library->bias + symbol->st_value));
}

static int hook_library(struct dl_phdr_info *info, UNUSED size_t size, UNUSED void *context)
{
    struct library library = library_from(info);
    if (is_watched(&library))
        return false;
    bool is_whole = true;
    if (!loaders_is_loader(&library) || is_inside_call() || recorder_link.is_attached)
        is_whole = drivers_watch(&library);
    else if (!loaders_is_hooked(&library))
        is_whole = loaders_hook(&library);
    if (!is_whole)
        strncpy(unhooked_name, *library.name ? library.name : "in the program",
                sizeof unhooked_name - 1);
    return false;
}

static int notice_changes(struct dl_phdr_info *info, UNUSED size_t size, void *has_new)
{
    *(bool *)has_new = info->dlpi_adds != seen_loads;
    seen_loads = info->dlpi_adds;
    if (info->dlpi_subs != seen_unloads)
        site_generation++;
    seen_unloads = info->dlpi_subs;
    return true;
}

// The start-up code of every library calls this, for gprof's sake, if anything defines it. That is
// after the library and all loaded with it are relocated, before their constructors, and under the
// dynamic linker's lock: just when hooks can be set, and with no need to stand in for dlopen or
// dlsym, whose results depend on who calls them.
EXPORTED void __gmon_start__(void)
{
    bool is_launched = link_read_environment() && !link_has_option(LINK_SKIPS_OPENCL);
    bool traces_opencl = is_launched || recorder_link.is_attached;
    if (!traces_opencl && !link_has_option(LINK_TRACES_OPENGL))
        return;
    int saved_errno = errno;
    bool has_new = false;
    dl_iterate_phdr(notice_changes, &has_new);
    if (has_new && traces_opencl)
        dl_iterate_phdr(hook_library, NULL);
    if (has_new && link_has_option(LINK_TRACES_OPENGL))
        opengl_hook_libraries();
    errno = saved_errno;
}

// AddressSanitizer refuses to run behind a preloaded library, in case it replaces malloc.
EXPORTED const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}

// The child must neither write to its parent's rings nor repeat its records.
static void start_afresh_in_child(void)
{
    int saved_errno = errno;
    link_forget_after_fork();
    threads_forget_after_fork();
    bindings_reset_after_fork();
    objects_reset_after_fork();
    describe_reset_after_fork();
    queues_reset_after_fork();
    harvest_reset_after_fork();
    service_reset_after_fork();
    snapshots_reset_after_fork();
    opengl_reset_after_fork();
    errno = saved_errno;
}

__attribute__((constructor)) static void start(void)
{
    pthread_atfork(NULL, NULL, start_afresh_in_child);
    __gmon_start__();
}

static int find_missed_loader(struct dl_phdr_info *info, UNUSED size_t size, UNUSED void *context)
{
    struct library library = library_from(info);
    if (library_function(&library, "clGetExtensionFunctionAddress") && !is_watched(&library))
        strncpy(unhooked_name, library.name, sizeof unhooked_name - 1);
    return false;
}

// A program built for gprof defines __gmon_start__ itself, and then we hear of no dlopen.
__attribute__((destructor)) static void report_what_was_missed(void)
{
    if (!link_read_environment() || link_has_option(LINK_SKIPS_OPENCL))
        return;
    if (link_mode() == MODE_UNLINKED)
        dl_iterate_phdr(find_missed_loader, NULL);
    if (*unhooked_name)
        drivers_report_unhooked(unhooked_name);
}
