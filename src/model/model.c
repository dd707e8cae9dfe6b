#include "model/model.h"

bool model_open(const char *path, struct model **out, struct error *error)
{
    struct capture *capture;
    if (!capture_open(path, &capture, error))
        return false;
    *out = NEW(struct model);
    (*out)->capture = capture;
    return true;
}

static void drop_parts(struct model *model)
{
    // Newest first: a part may point into those that it was built from.
    while (model->parts.count) {
        struct built_part part = model->parts.items[--model->parts.count];
        part.kind->free(part.data);
        free(part.data);
    }
}

void model_close(struct model *model)
{
    drop_parts(model);
    array_free(&model->parts);
    capture_close(model->capture);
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
        drop_parts(model);
    return succeeded;
}
