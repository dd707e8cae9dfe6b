#include "agent/call_stack.h"

#include "agent/library.h"
#include "agent/manners.h"
#include "agent/thunks.h"

#include <limits.h>

#define COPY_LIMIT_BYTES ((uint64_t)1 << 20)

static __thread struct {
    uint64_t bottom, top; // of the thread's own stack; `top` is 0 until they are known
    uint64_t library_changes;
    unsigned link_number;
} told;

static RARELY_CALLED void find_stack_bounds(void)
{
    MIND_MANNERS;
    pthread_attr_t attributes;
    void *bottom = NULL;
    size_t size_bytes = 1;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &bottom, &size_bytes);
        pthread_attr_destroy(&attributes);
    }
    told.bottom = (uintptr_t)bottom;
    told.top = told.bottom + size_bytes;
}

static int count_changes(struct dl_phdr_info *info, UNUSED size_t size, void *count)
{
    *(uint64_t *)count = info->dlpi_adds + info->dlpi_subs;
    return 1;
}

struct listing {
    struct ring *ring;
    char *path;
    uint32_t count;
};

static int write_library(struct dl_phdr_info *info, UNUSED size_t size, void *context)
{
    struct listing *listing = context;
    struct library library = library_from(info);
    library_find_path(&library, listing->path);
    for (size_t index = 0; index < library.segment_count; index++) {
        const ElfW(Phdr) *segment = &library.segments[index];
        struct code_record code = {library.bias + segment->p_vaddr, segment->p_memsz,
                                   segment->p_offset};
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) &&
            !ring_write(listing->ring, &(struct record){RECORD_CODE,
                                                        .value = listing->count++,
                                                        RECORD_WORDS(code),
                                                        {text_of(listing->path)}}))
            return 1;
    }
    return 0;
}

// The program may be gone by the time the recorder reads the stack, and its maps with it.
static RARELY_CALLED bool write_libraries(struct thread *thread)
{
    MIND_MANNERS;
    AUTO_FREE char *path = calloc(1, PATH_MAX);
    return path && dl_iterate_phdr(write_library, &(struct listing){&thread->ring, path}) == 0;
}

bool call_stack_write(struct thread *thread, int site, const uint64_t *frame)
{
    uint64_t changes = 0;
    dl_iterate_phdr(count_changes, &changes);
    if (UNLIKELY(changes != told.library_changes || thread->link_number != told.link_number)) {
        if (!write_libraries(thread))
            return ring_has_room(&thread->ring);
        told.library_changes = changes;
        told.link_number = thread->link_number;
    }
    if (UNLIKELY(!told.top))
        find_stack_bounds();
    const uint64_t *above = frame + FRAME_RETURN_ADDRESS + 1;
    struct stack_record stack = {frame[FRAME_RETURN_ADDRESS], (uintptr_t)above,
                                 frame[FRAME_BASE_REGISTER]};
    // Of a fiber's stack, only the present page is sure to be there.
    uint64_t end = stack.stack_pointer >= told.bottom && stack.stack_pointer < told.top
                       ? told.top
                       : ((stack.stack_pointer - 1) | (PAGE_BYTES - 1)) + 1;
    struct text copy = {(const char *)above, LESSER(end - stack.stack_pointer, COPY_LIMIT_BYTES)};
    ring_write(
        &thread->ring,
        &(struct record){RECORD_STACK, .value = (uint32_t)site, RECORD_WORDS(stack), {copy}});
    return ring_has_room(&thread->ring);
}

bool call_stack_names_maker(const char *function)
{
    static const char *const words[] = {"Create", "Alloc", "Clone", "clLink", "glGen"};
    for (size_t index = 0; index < LENGTH(words); index++)
        if (strstr(function, words[index]))
            return true;
    return false;
}
