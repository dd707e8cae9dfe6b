#include "model/run.h"
#include "probes/probe.h"
#include "record/facts.h"

static void write_facts(struct capture_writer *writer)
{
    facts_record_start(&(struct recording){&(struct record_settings){0}, writer});
}

// The rest of the first line in a file that starts with `prefix`, less any quotes.
static bool find_line(const char *path, const char *prefix, char value[static 256])
{
    AUTO_FCLOSE FILE *stream = fopen(path, "re");
    char line[256];
    while (stream && fgets(line, sizeof line, stream))
        if (strncmp(line, prefix, strlen(prefix)) == 0)
            return sscanf(line + strlen(prefix) + strspn(line + strlen(prefix), "\" \t"),
                          "%255[^\"\n]", value) == 1;
    return false;
}

void probe_system(void)
{
    static const struct {
        const char *name;
        int setting;
    } caches[] = {{"l1_data_cache_bytes", _SC_LEVEL1_DCACHE_SIZE},
                  {"l2_cache_bytes", _SC_LEVEL2_CACHE_SIZE},
                  {"l3_cache_bytes", _SC_LEVEL3_CACHE_SIZE}};
    char value[256];
    if (find_line("/etc/os-release", "PRETTY_NAME=", value))
        probe_tell("System", "distribution", "%s", value);
    AUTO(model_close_at_exit) struct model *model = NULL;
    if (probe_record(write_facts, &model, &(struct error){0}))
        FOR_EACH (fact, &model_run(model)->facts)
            probe_tell("System", fact->name, "%s", fact->value);
    if (find_line("/proc/meminfo", "MemAvailable:", value))
        probe_tell("System", "available_memory_bytes", "%lld", strtoll(value, NULL, 10) * 1024);
    for (size_t index = 0; index < LENGTH(caches); index++)
        if (sysconf(caches[index].setting) > 0)
            probe_tell("System", caches[index].name, "%ld", sysconf(caches[index].setting));
}
