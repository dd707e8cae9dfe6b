#include "record/facts.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/words.h"
#include "capture/run_tables.h"
#include "record/launch.h"
#include "record/rank.h"

#include <inttypes.h>
#include <sys/timex.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <xxhash.h>

// The only variables that a capture keeps: others may hold secrets.
static const char *const opencl_settings[] = {
    "OCL_ICD_VENDORS",      "OCL_ICD_FILENAMES",  "OPENCL_VENDOR_PATH", "OPENCL_LAYERS",
    "POCL_DEVICES",         "RUSTICL_ENABLE",     "GPU_DEVICE_ORDINAL", "CUDA_VISIBLE_DEVICES",
    "ROCR_VISIBLE_DEVICES", "CUDA_CACHE_DISABLE", "POCL_KERNEL_CACHE",  "PYOPENCL_CTX",
};

static void record_command_line(struct capture_writer *writer, char **command)
{
    AUTO(buffer_free) struct buffer line = {0};
    for (char **word = command; *word; word++) {
        if (word != command)
            buffer_append_byte(&line, ' ');
        words_append_quoted(&line, *word);
    }
    capture_add_fact(writer, "command", "%s", buffer_text(&line));
}

static void record_running_command(struct capture_writer *writer, pid_t pid)
{
    AUTO_FREE char *path = memory_format("/proc/%d/cmdline", pid);
    AUTO(buffer_free) struct buffer words = {0};
    AUTO(array_free) ARRAY(char *) command = {0};
    file_read(path, 1 << 20, &words, &(struct error){0});
    for (size_t offset = 0; offset < words.size; offset += strlen(words.data + offset) + 1)
        array_push(&command, words.data + offset);
    array_push(&command, NULL);
    record_command_line(writer, command.items);
    capture_add_fact(writer, "attached", "yes");
}

static void record_processor_name(struct capture_writer *writer)
{
    // Only the first processor's lines are read: the kernel is slow to write the rest.
    AUTO_FCLOSE FILE *stream = fopen("/proc/cpuinfo", "re");
    char line[256];
    char name[200];
    while (stream && fgets(line, sizeof line, stream)) {
        if (sscanf(line, "model name : %199[^\n]", name) == 1) {
            capture_add_fact(writer, "processor", "%s", name);
            return;
        }
    }
}

void facts_record_start(struct recording *recording)
{
    struct capture_writer *writer = recording->writer;
    struct utsname system;
    uname(&system);
    capture_add_fact(writer, "hetscope_version", HETSCOPE_VERSION);
    if (recording->settings->command)
        record_command_line(writer, recording->settings->command);
    else if (recording->settings->pid)
        record_running_command(writer, (pid_t)recording->settings->pid);
    capture_add_fact(writer, "host", "%s", system.nodename);
    capture_add_fact(writer, "kernel", "%s %s", system.sysname, system.release);
    capture_add_fact(writer, "architecture", "%s", system.machine);
    record_processor_name(writer);
    capture_add_fact(writer, "processor_count", "%ld", sysconf(_SC_NPROCESSORS_ONLN));
    capture_add_fact(writer, "memory_bytes", "%ld",
                     sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    for (size_t index = 0; index < LENGTH(opencl_settings); index++) {
        const char *value = getenv(opencl_settings[index]);
        if (value)
            capture_add_fact(writer, opencl_settings[index], "%s", value);
    }
}

void facts_record_place(struct recording *recording)
{
    struct capture_writer *writer = recording->writer;
    struct rank rank = rank_find();
    if (rank.number >= 0)
        capture_add_fact(writer, "rank", "%" PRId64, rank.number);
    if (rank.number >= 0 && rank.count)
        capture_add_fact(writer, "rank_count", "%" PRId64, rank.count);
    if (rank.number >= 0 && *rank.job)
        capture_add_fact(writer, "job", "%s", rank.job);
    // A time namespace shifts the clock of those inside it.
    AUTO(buffer_free) struct buffer clock = {0};
    if (file_read("/proc/sys/kernel/random/boot_id", 64, &clock, &(struct error){0})) {
        file_read("/proc/self/timens_offsets", 256, &clock, &(struct error){0});
        capture_add_fact(writer, "clock_id", "%016" PRIx64, XXH3_64bits(clock.data, clock.size));
        capture_add_fact(writer, "clock_origin_ns", "%" PRId64, recording->origin_ns);
    }
    struct ntptimeval time;
    int state = ntp_gettime(&time);
    if (state >= 0 && state != TIME_ERROR)
        capture_add_fact(writer, "real_time_error_ns", "%ld", time.maxerror * NS_PER_US);
}

void facts_record_anchor(struct recording *recording)
{
    CAPTURE_APPEND(recording->writer, &anchors_table, {clock_now_ns() - recording->origin_ns},
                   {clock_read_ns(CLOCK_REALTIME)});
}

void facts_record_exit(struct recording *recording, int wait_status)
{
    capture_add_fact(recording->writer, "exit_status", "%d", launch_exit_status(wait_status));
    if (WIFSIGNALED(wait_status))
        capture_add_fact(recording->writer, "exit_signal", "%s", strsignal(WTERMSIG(wait_status)));
}
