#include "exchange/export.h"

#include "base/file.h"
#include "model/profile.h"
#include "views/view.h"

#include <ctype.h>
#include <errno.h>

void export_flush(struct export_job *job)
{
    if (!job->write_errno && !file_write_all(job->output->fd, job->pending.data, job->pending.size))
        job->write_errno = errno;
    buffer_truncate(&job->pending, 0);
}

bool export_run(struct export_job *job, bool (*format)(struct export_job *, struct error *),
                struct error *error)
{
    bool succeeded = format(job, error) && capture_check(job->model->capture, error);
    if (succeeded)
        export_flush(job);
    buffer_free(&job->pending);
    buffer_free(&job->scrubbed);
    return succeeded &&
           (!job->write_errno ||
            fail_with_remedy(error, "free some space, or choose another place with -o",
                             "cannot write %s: %s", job->output->path, strerror(job->write_errno)));
}

#define WORD_ENDS " \t\r\n;,()<>\"'`="

// `package-0/core` and `operator/` are no paths; `-I/opt`, `~/x`, `src/a.c` and `a/b/c` are.
static bool is_path(const char *word, size_t length)
{
    const char *slash = memchr(word, '/', length);
    if (!slash || slash == word + length - 1)
        return slash && slash != memrchr(word, '/', length);
    return slash == word || !isalnum((unsigned char)slash[-1]) || *word == '-' ||
           slash != memrchr(word, '/', length) || memchr(word, '.', length);
}

// A folder's name may hold spaces, so all from the first path to the end of the last goes, unless
// a semicolon parts them, as it does frames.
static void scrub(struct buffer *out, const char *text)
{
    size_t path_end = 0; // in `out`, where a "[path]" ends that a later one would join
    while (*text) {
        size_t length = strcspn(text, WORD_ENDS);
        if (is_path(text, length) || (path_end && memchr(text, '/', length))) {
            if (path_end)
                buffer_truncate(out, path_end);
            else
                buffer_append_text(out, "[path]");
            path_end = out->size;
        } else {
            length = GREATER(length, (size_t)1);
            buffer_append(out, text, length);
            path_end = *text == ';' ? 0 : path_end;
        }
        text += length;
    }
}

const char *export_name(struct export_job *job, const char *name)
{
    if (!job->redacts || !strchr(name, '/'))
        return name;
    buffer_truncate(&job->scrubbed, 0);
    scrub(&job->scrubbed, name);
    return buffer_text(&job->scrubbed);
}

void export_note_gaps(struct export_job *job, const char *subject)
{
    view_add_notes(&(struct view){.gap_subject = subject}, job->model, job->notes);
}

bool export_profile(struct export_job *job, struct profile *profile, struct error *error)
{
    export_note_gaps(job, "cpu");
    export_note_gaps(job, "symbols");
    return profile_build(job->model, job->filter, profile, error) &&
           (profile->whole.samples ||
            fail_with_remedy(error,
                             "record for longer and without --no-cpu, or use --to chrome or sqlite",
                             "this format holds CPU samples, and there are none to export in %s",
                             job->model->capture->path));
}
