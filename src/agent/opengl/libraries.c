#include "agent/opengl/libraries.h"

#include "agent/manners.h"
#include "agent/opengl/attaching.h"
#include "agent/opengl/call.h"
#include "agent/opengl/dispatch.h"

// Told at the first context: a library's start-up is no place for that.
static const char *_Atomic unhooked_library;

_Atomic enum opengl_hooking opengl_hooking;

// Drivers and wrappers such as libepoxy export the same functions, so the file's name decides.
static const struct front {
    const char *file;
    const char *function; // one that it has for sure
} fronts[] = {
    {"libGL.so", "glGetError"},       {"libOpenGL.so", "glGetError"},
    {"libGLESv2.so", "glGetError"},   {"libGLESv1_CM.so", "glGetError"},
    {"libGLX.so", "glXQueryVersion"}, {"libEGL.so", "eglGetError"},
};

static const struct front *front_of(const struct library *library)
{
    const char *file = basename(library->name);
    for (size_t index = 0; index < LENGTH(fronts); index++)
        if (strncmp(file, fronts[index].file, strlen(fronts[index].file)) == 0)
            return &fronts[index];
    return NULL;
}

const struct opengl_binding *opengl_binding_in(const struct library *library, const char *name)
{
    const ElfW(Sym) *symbol = library_function(library, name);
    return symbol ? opengl_binding_of((void *)(library->bias + symbol->st_value)) : NULL;
}

static void rebind_import(const char *name, uint64_t *place, void *front)
{
    const struct opengl_binding *binding =
        opengl_owns_name(name) ? opengl_binding_in(front, name) : NULL;
    if (binding && *place == (uint64_t)binding->real &&
        !library_patch(place, (uint64_t)opengl_thunks[binding - opengl_bindings]))
        unhooked_library = front_of(front)->file;
}

static int rebind_library(struct dl_phdr_info *info, UNUSED size_t size, void *front)
{
    struct library library = library_from(info);
    if (!front_of(&library))
        library_each_import(&library, rebind_import, front);
    return false;
}

static bool redirect_symbols(const struct library *library, const ElfW(Sym) * any_symbol,
                             bool to_hooks)
{
    if (!library_set_writable(library, any_symbol, true))
        return false;
    bool is_whole = true;
    uint64_t key = library_key(library);
    for (size_t index = 0; index < opengl_function_count; index++) {
        const char *name = opengl_function_name(&opengl_functions[index]);
        ElfW(Sym) *symbol = library_function(library, name);
        if (!symbol)
            continue;
        void *address = (void *)(library->bias + symbol->st_value);
        const struct opengl_binding *binding = opengl_binding_of(address);
        if (to_hooks == (binding != NULL))
            continue;
        address =
            binding ? binding->real : opengl_bind(&opengl_functions[index], name, address, key);
        if (address)
            __atomic_store_n(&symbol->st_value, (uint64_t)address - library->bias,
                             __ATOMIC_RELEASE);
        is_whole &= address != NULL;
    }
    library_set_writable(library, any_symbol, false);
    return is_whole;
}

static int hook_library(struct dl_phdr_info *info, UNUSED size_t size, UNUSED void *context)
{
    struct library library = library_from(info);
    const struct front *front = front_of(&library);
    const ElfW(Sym) *symbol = front ? library_function(&library, front->function) : NULL;
    if (!symbol || opengl_binding_in(&library, front->function))
        return false;
    if (!redirect_symbols(&library, symbol, true))
        unhooked_library = front->file;
    dl_iterate_phdr(rebind_library, &library);
    return false;
}

void opengl_hook_libraries(void)
{
    if (!recorder_link.is_attached)
        opengl_hooking = HOOKING_SINCE_LAUNCH;
    if (opengl_hooking)
        dl_iterate_phdr(hook_library, NULL);
}

struct redirection {
    const struct library *library;
    const ElfW(Sym) * any_symbol;
    bool to_hooks;
};

static void apply_redirection(void *context)
{
    const struct redirection *wanted = context;
    if (!redirect_symbols(wanted->library, wanted->any_symbol, wanted->to_hooks))
        unhooked_library = front_of(wanted->library)->file;
}

bool opengl_redirect_library(const struct library *library, bool to_hooks)
{
    const struct front *front = front_of(library);
    const ElfW(Sym) *symbol = front ? library_function(library, front->function) : NULL;
    if (symbol)
        library_run_locked(apply_redirection, &(struct redirection){library, symbol, to_hooks});
    return symbol;
}

void opengl_tell_of_unhooked(struct thread *thread)
{
    if (!unhooked_library)
        return;
    char reason[128];
    snprintf(reason, sizeof reason, "some functions of %s could not be hooked", unhooked_library);
    opengl_write_gap(thread, reason, "run outside any sandbox that forbids mprotect");
}

struct search {
    const char *name;
    void *real;
};

static int search_library(struct dl_phdr_info *info, UNUSED size_t size, void *context)
{
    struct search *search = context;
    struct library library = library_from(info);
    const struct opengl_binding *binding =
        front_of(&library) ? opengl_binding_in(&library, search->name) : NULL;
    search->real = binding ? binding->real : NULL;
    return binding != NULL;
}

void *opengl_exported(const char *name)
{
    struct search search = {name};
    dl_iterate_phdr(search_library, &search);
    return search.real;
}

static void hook_answer(struct opengl_call *call)
{
    const char *name = (const char *)opengl_argument(call, 0);
    void *real = (void *)call->result.word;
    if (!real || opengl_binding_of(real) || !opengl_owns_name(name))
        return;
    void *hook = opengl_bind(opengl_function_named(name), name, real, 0);
    if (hook)
        call->result.word = (uint64_t)hook;
    else
        opengl_write_gap(call->thread, "an OpenGL function was not traced: all hooks are in use",
                         "report this to hetscope's maintainers");
}

const struct opengl_duty_steps opengl_look_up_duty = {.after = hook_answer,
                                                      .needs_no_context = true};

void opengl_reset_after_fork(void)
{
    if (!opengl_hooking && !opengl_is_attached)
        return;
    opengl_bindings_reset_after_fork();
    opengl_dispatch_reset_after_fork();
    opengl_objects_reset_after_fork();
    opengl_contexts_reset_after_fork();
}
