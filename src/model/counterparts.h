// Which threads of one run stand for those of another, whose ids are not the same.
#pragma once

#include "model/run.h"

// Appends the thread of `other` that has the same name and is as many-th by id among those of that
// name, for each of `tids`. Fails where one has none.
bool counterparts_find(const struct run *run, const struct id_list *tids, const struct run *other,
                       struct id_list *found, struct error *error);
