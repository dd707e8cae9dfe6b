#include "views/view.h"

bool view_run(const struct view *view, struct model *model, const struct filter *filter,
              struct table *table, struct error *error)
{
    return view->fill(model, filter, table, error) && capture_check(model->capture, error);
}
