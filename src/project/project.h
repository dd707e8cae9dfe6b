// A project file, hetscope.ini: what to run, and how to record it. Reading one runs nothing.
#pragma once

#include "base/error.h"
#include "base/words.h"

#define PROJECT_FILE_NAME "hetscope.ini"
#define PROJECT_LIMIT_BYTES (1 << 20)
#define PROJECT_LINE_LIMIT_BYTES 65536
#define PROJECT_ENTRY_LIMIT 4096

enum project_key_kind {
    KEY_TEXT,
    KEY_WORDS, // split as a shell would
    KEY_FLAG,
    KEY_CHOICE,    // one of the words of `value_name`
    KEY_LIST,      // may be on many lines
    KEY_VARIABLES, // stands for every key of its section
};

struct project_key {
    const char *section;
    const char *name;
    enum project_key_kind kind;
    const char *value_name; // may be NULL
    const char *help;

    // Where set, tells a good value from a bad one.
    bool (*check)(const void *context, const char *value, struct error *error);
    const void *context;
};

typedef ARRAY(struct project_key) project_keys;

struct project_entry {
    const struct project_key *key;
    const char *name;    // as it is written
    const char *written; // the value as it is written, without any comment
    const char *value;   // and without the quotes around it
    int line;
    size_t line_start; // these are places in the text
    size_t written_start;
    size_t line_end; // after its line break
};

struct project_section {
    const char *name;
    size_t header_end; // after its line break
};

struct project {
    const char *path;
    const project_keys *keys;
    struct buffer text;
    ARRAY(struct project_entry) entries;
    ARRAY(struct project_section) sections;
    struct arena texts;
};

// These two fill a project that has its path and keys, which must outlast it. Free it either way.
// A missing file is an empty project, if it may be missing.
bool project_read(struct project *project, bool may_be_missing, struct error *error);
bool project_parse(struct project *project, struct error *error); // its `text`
void project_free(struct project *project);

// Ignores case, and takes _ for -. NULL where there is none.
const struct project_key *project_find_key(const project_keys *keys, const char *section,
                                           const char *name);

// NULL where the key is not set.
const struct project_entry *project_find(const struct project *project, const char *section,
                                         const char *name);

// A path from the file, which may start with ~/ or be relative to the file's folder.
const char *project_resolve(struct project *project, const char *path);

// Where the project's captures are.
const char *project_capture_folder(struct project *project);

// The file's text with a key set to these lines, which are NAME=VALUE for KEY_VARIABLES. No line
// unsets it. Comments and all other lines stay as they are. Fails where the result would be
// refused.
bool project_edit(const struct project *project, const struct project_key *key, const char *lines,
                  struct buffer *text, struct error *error);

// Replaces the file in one step, keeping its permissions.
bool project_save(const char *path, const struct buffer *text, struct error *error);
