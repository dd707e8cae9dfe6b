#include "model/model.h"

#include "model/merge.h"

bool model_open(const char *path, struct model **out, struct error *error)
{
    struct capture *capture;
    if (!capture_open(path, &capture, error))
        return false;
    *out = NEW(struct model);
    (*out)->capture = capture;
    return true;
}

void model_drop_parts(struct model *model, size_t count)
{
    // Newest first: a part may point into those that it was built from.
    while (model->parts.count > count) {
        struct built_part part = model->parts.items[--model->parts.count];
        part.kind->free(part.data);
        free(part.data);
    }
}

void model_close(struct model *model)
{
    model_drop_parts(model, 0);
    array_free(&model->parts);
    capture_close(model->capture);
    if (model->merge)
        merge_free(model->merge);
    free(model);
}

void *model_get(struct model *model, const struct model_part *kind)
{
    FOR_EACH (part, &model->parts)
        if (part->kind == kind)
            return part->data;
    void *data = memory_allocate(1, kind->size_bytes);
    kind->build(model, data);
    array_push(&model->parts, (struct built_part){kind, data});
    return data;
}

bool model_follow(struct model *model, struct error *error)
{
    uint64_t indexed_bytes = model->capture->indexed_bytes;
    bool succeeded = capture_follow(model->capture, error);
    if (model->capture->indexed_bytes != indexed_bytes)
        model_drop_parts(model, 0);
    return succeeded;
}
