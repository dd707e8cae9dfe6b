// Writes a capture in another tool's format. Each format is one file.
#pragma once

#include "capture/output.h"
#include "model/filter.h"
#include "model/model.h"

struct export_job {
    struct model *model;
    const struct filter *filter;
    bool redacts; // leave out sources, code, paths, arguments and the command line
    const struct output *output;
    struct table *notes; // what the reader of the export must know; it takes no rows

    struct buffer pending; // for formats that stream: see export_flush
    int write_errno;
    struct buffer scrubbed;
};

bool export_chrome(struct export_job *job, struct error *error);
bool export_pprof(struct export_job *job, struct error *error);
bool export_folded(struct export_job *job, struct error *error);
bool export_sqlite(struct export_job *job, struct error *error);

// Runs one of those, writes what is pending, and frees what the job holds.
bool export_run(struct export_job *job, bool (*format)(struct export_job *, struct error *),
                struct error *error);

// The rest is for the formats.

void export_flush(struct export_job *job);

// Call it between records. False means that a write failed, so that there is no use in going on.
static inline bool export_goes_on(struct export_job *job)
{
    if (job->pending.size >= (size_t)1 << 17)
        export_flush(job);
    return !job->write_errno;
}

// A name as it may be exported: when redacting, with "[path]" for any path in it. It holds until
// the next call.
const char *export_name(struct export_job *job, const char *name) NEVER_NULL;

// Notes the capture's gaps with this subject, or with any for "*".
void export_note_gaps(struct export_job *job, const char *subject);

struct profile;

// The samples that the filter chooses. Fails where there are none.
bool export_profile(struct export_job *job, struct profile *profile, struct error *error);
