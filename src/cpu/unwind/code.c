#include "cpu/unwind/code.h"

#include "base/macros.h"

#include <sys/uio.h>

size_t code_read_process(int pid, uint64_t address, void *out, size_t size)
{
    ssize_t count = process_vm_readv(pid, &(struct iovec){out, size}, 1,
                                     &(struct iovec){(void *)address, size}, 1, 0);
    return count > 0 ? (size_t)count : 0;
}

static void read_page(const struct code_cache *cache, struct code_page *page)
{
    const struct module *module = page->module;
    page->size = 0;
    if (module->kind == MODULE_GENERATED && cache->is_live)
        page->size = code_read_process(module->pid, page->start, page->bytes, sizeof page->bytes);
    else if (module->kind == MODULE_ELF || module->kind == MODULE_PE)
        page->size = module_read(module, page->start, page->bytes, sizeof page->bytes);
}

bool code_decode(struct code_cache *cache, const struct module *module, uint64_t address,
                 struct instruction *out)
{
    uint64_t start = address - address % CODE_PAGE_BYTES;
    // A segment may begin inside the page.
    FOR_EACH (segment, &module->segments)
        if (segment->address > start && segment->address <= address)
            start = segment->address;
    struct code_page *page =
        module->kind == MODULE_GENERATED
            ? &cache->generated
            : &cache->pages[map_hash(start ^ (uintptr_t)module) % LENGTH(cache->pages)];
    if (page->module != module || page->start != start) {
        page->module = module;
        page->start = start;
        read_page(cache, page);
    }
    size_t offset = address - start;
    return offset < page->size &&
           instruction_decode(page->bytes + offset, page->size - offset, out);
}
