// Writes the rows on stdin as a capture on stdout. The input is JSON: [["table", {"column":
// value}]]. A text's characters are its bytes. Columns left out are 0 or empty.
#include "base/memory.h"
#include "capture/cpu_tables.h"
#include "capture/marker_tables.h"
#include "capture/opencl_tables.h"
#include "capture/opengl_tables.h"
#include "capture/replay_tables.h"
#include "capture/run_tables.h"
#include "capture/sensor_tables.h"
#include "capture/snapshot_tables.h"

#include <err.h>
#include <jansson.h>
#include <math.h>

static const struct stored_table *const tables[] = {
    &facts_table,
    &anchors_table,
    &pauses_table,
    &thread_names_table,
    &gaps_table,
    &processes_table,
    &functions_table,
    &calls_table,
    &commands_table,
    &timings_table,
    &objects_table,
    &properties_table,
    &builds_table,
    &markers_table,
    &cpu_events_table,
    &samples_table,
    &stack_nodes_table,
    &frames_table,
    &frame_symbols_table,
    &code_functions_table,
    &modules_table,
    &source_files_table,
    &source_texts_table,
    &sensors_table,
    &readings_table,
    &counter_devices_table,
    &counter_slots_table,
    &counter_samples_table,
    &releases_table,
    &stalls_table,
    &cpu_totals_table,
    &code_table,
    &code_lines_table,
    &switches_table,
    &waits_table,
    &tasks_table,
    &sensor_faults_table,
    &work_table,
    &work_times_table,
    &snapshots_table,
    &snapshot_blocks_table,
    &ceilings_table,
    &replays_table,
    &replay_files_table,
    &line_counts_table,
    &kernel_faults_table,
};

static struct bytes bytes_of(const json_t *text)
{
    const unsigned char *encoded = (const unsigned char *)json_string_value(text);
    unsigned char *bytes = memory_allocate(json_string_length(text) + 1, 1);
    size_t size = 0;
    for (size_t index = 0; index < json_string_length(text); index++) {
        unsigned first = encoded[index];
        bytes[size++] = first < 0x80 ? first : first << 6 | (encoded[++index] & 0x3f);
    }
    return (struct bytes){bytes, size};
}

static void write_row(struct capture_writer *writer, const struct stored_table *table, json_t *row)
{
    union stored_value values[STORED_COLUMN_LIMIT] = {0};
    size_t found = 0;
    for (size_t column = 0; column < table->column_count; column++) {
        const json_t *value = json_object_get(row, table->columns[column].name);
        found += value != NULL;
        if (table->columns[column].type == STORED_BYTES)
            values[column].bytes = bytes_of(value);
        else if (table->columns[column].type == STORED_REAL)
            values[column].real = json_is_null(value) ? NAN : json_number_value(value);
        else
            values[column].integer = json_is_null(value) ? NULL_INTEGER : json_integer_value(value);
    }
    if (found != json_object_size(row))
        errx(1, "%s lacks a column of %s", table->name, json_dumps(row, 0));
    capture_append(writer, table, values);
    for (size_t column = 0; column < table->column_count; column++)
        if (table->columns[column].type == STORED_BYTES)
            free((void *)values[column].bytes.data);
}

int main(void)
{
    json_t *rows = json_loadf(stdin, JSON_ALLOW_NUL, NULL);
    AUTO(capture_writer_free_at_exit) struct capture_writer *writer = capture_writer_new(1, "");
    for (size_t index = 0; index < json_array_size(rows); index++) {
        const char *name = json_string_value(json_array_get(json_array_get(rows, index), 0));
        size_t table = 0;
        while (strcmp(tables[table]->name, name) != 0)
            if (++table == LENGTH(tables))
                errx(1, "there is no table %s", name);
        write_row(writer, tables[table], json_array_get(json_array_get(rows, index), 1));
    }
    json_decref(rows);
    return !rows || !capture_writer_finish(writer, &(struct error){0});
}
