#include "record/rank.h"

#include "base/buffer.h"
#include "base/cleanup.h"
#include "base/memory.h"

#include <inttypes.h>
#include <sys/utsname.h>

// MPI's own launchers come first: one that runs inside a Slurm job inherits Slurm's variables.
static const struct launcher {
    const char *rank;
    const char *count;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
};

// -1 where it is unset, or no number.
static int64_t number_in(const char *variable)
{
    const char *text = getenv(variable) ?: "";
    char *end;
    int64_t number = strtoll(text, &end, 10);
    return end != text && !*end && number >= 0 && number <= INT32_MAX ? number : -1;
}

struct rank rank_find(void)
{
    struct rank rank = {-1};
    // sbatch gives its script a SLURM_PROCID too, but only srun starts a step.
    size_t launcher_count = LENGTH(launchers) - !getenv("SLURM_STEP_NUM_TASKS");
    for (size_t index = 0; index < launcher_count && rank.number < 0; index++)
        rank = (struct rank){number_in(launchers[index].rank),
                             GREATER(number_in(launchers[index].count), 0)};
    if (getenv("PMIX_NAMESPACE"))
        snprintf(rank.job, sizeof rank.job, "%s", getenv("PMIX_NAMESPACE"));
    else if (getenv("SLURM_JOB_ID"))
        snprintf(rank.job, sizeof rank.job, "%s.%s", getenv("SLURM_JOB_ID"),
                 getenv("SLURM_STEP_ID") ?: "");
    return rank;
}

bool rank_expand_path(const char *pattern, bool may_replace, char **path, struct error *error)
{
    struct rank rank = rank_find();
    struct utsname system;
    uname(&system);
    AUTO_FREE char *number = memory_format("%" PRId64, rank.number);
    AUTO(buffer_free) struct buffer text = {0};
    for (const char *next = pattern; *next; next++) {
        char letter = *next == '%' && next[1] && strchr("rh%", next[1]) ? *++next : '\0';
        if (letter == 'r' && rank.number < 0)
            return FAIL_AS(error, true, "start it as in `mpirun -n 4 hetscope record ...`",
                           "-o has %%r, but no launcher such as mpirun or srun gave a rank");
        if (letter == 'r' || letter == 'h')
            buffer_append_text(&text, letter == 'r' ? number : system.nodename);
        else
            buffer_append_byte(&text, *next);
    }
    // A script may have put the rank into the name by itself.
    if (may_replace && rank.number > 0 && !strstr(buffer_text(&text), number) &&
        strncmp(buffer_text(&text), "/dev/null", sizeof "/dev/null") != 0)
        return FAIL_AS(error, true, "put %r into the name, as in -o run.%r.hets",
                       "every rank would replace %s", buffer_text(&text));
    *path = memory_copy_text(buffer_text(&text));
    return true;
}
