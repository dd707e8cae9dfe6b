#include "agent/loaders.h"

#include "agent/binding.h"
#include "base/macros.h"

#include <string.h>

struct rebinding {
    const struct library *loader;
    bool is_whole;
    size_t count;
    void *hooks[2 * SLOT_COUNT];
};

bool loaders_is_loader(const struct library *library)
{
    return library_function(library, "clGetPlatformIDs") &&
           !library_function(library, "clIcdGetPlatformIDsKHR");
}

bool loaders_is_hooked(const struct library *library)
{
    const ElfW(Sym) *symbol = library_function(library, "clGetPlatformIDs");
    return binding_is_hook((void *)(library->bias + symbol->st_value));
}

static void rebind_import(const char *name, uint64_t *place, void *context)
{
    struct rebinding *rebinding = context;
    if (name[0] != 'c' || name[1] != 'l' || name[2] < 'A' || name[2] > 'Z')
        return;
    for (size_t index = 0; index < rebinding->count; index++) {
        const struct binding *binding = binding_of_hook(rebinding->hooks[index]);
        if (*place == (uint64_t)binding->real && strcmp(name, binding->name) == 0)
            rebinding->is_whole &= library_patch(place, (uint64_t)rebinding->hooks[index]);
    }
}

static int rebind_library(struct dl_phdr_info *info, UNUSED size_t size, void *context)
{
    struct rebinding *rebinding = context;
    struct library library = library_from(info);
    if (library.segments != rebinding->loader->segments)
        library_each_import(&library, rebind_import, rebinding);
    return false;
}

bool loaders_hook(const struct library *library)
{
    // A loader that is loaded again takes over its old route, so the hooks do not run out.
    struct route *route = route_with_key(library_key(library), false);
    // Static for its size. The dynamic linker's lock keeps other threads out.
    static struct rebinding rebinding;
    rebinding.loader = library;
    rebinding.is_whole = route;
    rebinding.count = 0;
    for (size_t index = 0; route && index < opencl_call_count; index++) {
        const struct api_call *row = &opencl_calls[index];
        ElfW(Sym) *symbol = library_function(library, row->name);
        if (!symbol)
            continue;
        void *real = (void *)(library->bias + symbol->st_value);
        void *hook = row->slot != NO_SLOT
                         ? binding_for_slot(route, row, real)
                         : binding_for_name(&(struct binding){
                               .real = real, .route = route, .row = row, .name = row->name});
        if (hook && library_patch(&symbol->st_value, (uint64_t)hook - library->bias))
            rebinding.hooks[rebinding.count++] = hook;
        else
            rebinding.is_whole = false;
    }
    dl_iterate_phdr(rebind_library, &rebinding);
    return rebinding.is_whole;
}
