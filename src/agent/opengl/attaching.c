#include "agent/opengl/attaching.h"

#include "agent/manners.h"
#include "agent/opengl/call.h"
#include "agent/opengl/dispatch.h"
#include "agent/opengl/libraries.h"

#include <dlfcn.h>

#define LIBRARY_LIMIT 2048

// Of each segment. Any more is the program's arrays, which may never have been touched.
#define SEARCH_LIMIT_BYTES ((uint64_t)64 << 20)

atomic_bool opengl_is_attached;

// libGLdispatch, which hooks call into until the detach.
static void *dispatch_library;

// The libraries, kept from being unloaded. None of them is still being relocated.
struct pinned_libraries {
    size_t count;
    struct pinned {
        char *name;
        void *handle; // NULL for one that has gone meanwhile
        struct library library;
    } all[LIBRARY_LIMIT];
};

// By rising `from`.
struct replacements {
    size_t count;
    struct replacement {
        uint64_t from, to;
    } all[OPENGL_THUNK_COUNT];
};

static int note_name(struct dl_phdr_info *info, UNUSED size_t size, void *context)
{
    struct pinned_libraries *libraries = context;
    if ((libraries->all[libraries->count].name = strdup(info->dlpi_name)))
        libraries->count++;
    return libraries->count == LIBRARY_LIMIT;
}

// Each dlopen waits for any other that is under way.
static struct pinned_libraries *pin_libraries(void)
{
    struct pinned_libraries *libraries = calloc(1, sizeof *libraries);
    if (!libraries)
        return NULL;
    dlclose(dlopen(NULL, RTLD_LAZY));
    dl_iterate_phdr(note_name, libraries);
    for (struct pinned *one = libraries->all; one < libraries->all + libraries->count; one++) {
        struct link_map *map;
        one->handle = dlopen(*one->name ? one->name : NULL, RTLD_LAZY | RTLD_NOLOAD);
        if (one->handle && (dlinfo(one->handle, RTLD_DI_LINKMAP, &map) != 0 ||
                            !library_containing((uint64_t)map->l_ld, &one->library)))
            dlclose(TAKE(one->handle));
    }
    return libraries;
}

static void unpin_libraries(struct pinned_libraries *libraries)
{
    for (struct pinned *one = libraries->all; one < libraries->all + libraries->count; one++) {
        if (one->handle)
            dlclose(one->handle);
        free(one->name);
    }
    free(libraries);
}

DEFINE_CLEANUP(struct pinned_libraries, unpin_libraries)

static void add_replacement(struct replacements *replacements, const void *from, const void *to)
{
    if (from && to && replacements->count < LENGTH(replacements->all))
        replacements->all[replacements->count++] =
            (struct replacement){(uint64_t)from, (uint64_t)to};
}

static int compare_replacements(const void *first, const void *second)
{
    return COMPARE(*(const uint64_t *)first, *(const uint64_t *)second);
}

// Besides ourselves, those that OpenGL is made of: their pointers are how they call each other.
static bool is_left_alone(const struct library *library)
{
    static const char *const prefixes[] = {"libGL.",        "libGLX",     "libGLES",
                                           "libGLdispatch", "libOpenGL.", "libEGL",
                                           "libglapi",      "libgallium", "libnvidia-"};
    struct library own;
    bool is_inner =
        strstr(library->name, "_dri.so") ||
        (library_containing((uint64_t)opengl_thunks, &own) && own.segments == library->segments);
    for (size_t index = 0; index < LENGTH(prefixes); index++)
        is_inner |= !strncmp(basename(library->name), prefixes[index], strlen(prefixes[index]));
    return is_inner;
}

// It reads between the program's variables too, while other threads write them.
__attribute__((no_sanitize("address", "thread"))) static void
replace_in_range(const struct library *library, uint64_t *place, const uint64_t *end,
                 const struct replacements *replacements)
{
    uint64_t least = replacements->all[0].from;
    uint64_t most = replacements->all[replacements->count - 1].from;
    for (; place < end; place++) {
        uint64_t word = *(volatile uint64_t *)place;
        const struct replacement *found =
            word - least > most - least ? NULL
                                        : bsearch(&word, replacements->all, replacements->count,
                                                  sizeof *found, compare_replacements);
        if (found)
            library_exchange(library, place, word, found->to);
    }
}

// The dynamic linker's bindings lie in a library's writable segments, and so do the pointers that
// GLFW, glad, GLEW and libepoxy have looked up.
static void replace_in_library(struct thread *thread, const struct library *library,
                               const struct replacements *replacements)
{
    for (size_t index = 0; index < library->segment_count; index++) {
        const ElfW(Phdr) *segment = &library->segments[index];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W))
            continue;
        uint64_t start = (library->bias + segment->p_vaddr + 7) & ~UINT64_C(7);
        uint64_t end =
            (library->bias + segment->p_vaddr + LESSER(segment->p_memsz, SEARCH_LIMIT_BYTES)) &
            ~UINT64_C(7);
        for (uint64_t next; start < end; start = next) {
            next = LESSER(start - start % PAGE_BYTES + PAGE_BYTES, end);
            if (thread_can_read(thread, start, next - start))
                replace_in_range(library, (uint64_t *)start, (uint64_t *)next, replacements);
        }
    }
}

static void replace_everywhere(struct thread *thread, const struct pinned_libraries *libraries,
                               struct replacements *replacements)
{
    qsort(replacements->all, replacements->count, sizeof *replacements->all, compare_replacements);
    memset(thread->readable_pages, 0, sizeof thread->readable_pages);
    for (size_t index = 0; index < libraries->count && replacements->count; index++)
        if (libraries->all[index].handle && !is_left_alone(&libraries->all[index].library))
            replace_in_library(thread, &libraries->all[index].library, replacements);
}

static void *find_function(const struct library *library, const char *name)
{
    const ElfW(Sym) *symbol = library_function(library, name);
    return symbol ? (void *)(library->bias + symbol->st_value) : NULL;
}

// With libglvnd, GetProcAddress answers with stubs in libGLdispatch, which exports none of them.
static void bind_functions(const struct library *library, struct replacements *replacements)
{
    void *(*look_up)(const char *) = find_function(library, "__glDispatchGetProcAddress");
    bool is_front = opengl_redirect_library(library, true);
    for (size_t index = 0; (look_up || is_front) && index < opengl_function_count; index++) {
        const char *name = opengl_function_name(&opengl_functions[index]);
        const struct opengl_binding *binding = is_front ? opengl_binding_in(library, name) : NULL;
        void *stub = look_up && opengl_needs_context(name) ? look_up(name) : NULL;
        if (binding)
            add_replacement(replacements, binding->real, opengl_thunks[binding - opengl_bindings]);
        if (!stub)
            continue;
        add_replacement(replacements, stub, opengl_bind(&opengl_functions[index], name, stub, 0));
        opengl_dispatch_note_stub(index, stub);
    }
    if (look_up && !dispatch_library) {
        dispatch_library = dlopen(library->name, RTLD_LAZY | RTLD_NOLOAD);
        opengl_dispatch_begin(find_function(library, "_glapi_get_current"));
    }
}

void opengl_attach(struct thread *thread)
{
    if (!link_has_option(LINK_TRACES_OPENGL) || opengl_hooking == HOOKING_SINCE_LAUNCH || !thread)
        return;
    opengl_is_attached = true;
    opengl_objects_forget(NULL, true);
    opengl_plans_follow_options();
    opengl_hooking = HOOKING_UNTIL_DETACH;
    AUTO(unpin_libraries_at_exit) struct pinned_libraries *libraries = pin_libraries();
    AUTO_FREE struct replacements *replacements = calloc(1, sizeof *replacements);
    if (!libraries || !replacements)
        return;
    for (size_t index = 0; index < libraries->count; index++)
        if (libraries->all[index].handle)
            bind_functions(&libraries->all[index].library, replacements);
    replace_everywhere(thread, libraries, replacements);
    opengl_tell_of_unhooked(thread);
}

void opengl_detach(struct thread *thread)
{
    if (opengl_hooking != HOOKING_UNTIL_DETACH || !thread)
        return;
    opengl_hooking = HOOKING_NOT;
    opengl_dispatch_end();
    if (dispatch_library)
        dlclose(TAKE(dispatch_library));
    AUTO(unpin_libraries_at_exit) struct pinned_libraries *libraries = pin_libraries();
    AUTO_FREE struct replacements *replacements = calloc(1, sizeof *replacements);
    if (!libraries || !replacements)
        return;
    for (size_t index = 0; index < libraries->count; index++)
        if (libraries->all[index].handle)
            opengl_redirect_library(&libraries->all[index].library, false);
    for (size_t index = 0; index < OPENGL_THUNK_COUNT && opengl_bindings[index].real; index++)
        add_replacement(replacements, opengl_thunks[index], opengl_bindings[index].real);
    replace_everywhere(thread, libraries, replacements);
}
