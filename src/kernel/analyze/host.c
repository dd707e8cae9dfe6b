#include "kernel/analyze/object.h"

bool host_finish(const struct step *step, struct buffer *assembly, struct error *error)
{
    return step_write(step, PART_ISA, assembly->data, assembly->size, error) &&
           object_finish(step, error);
}
