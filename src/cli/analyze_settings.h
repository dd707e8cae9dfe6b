// The options of `hetscope analyze`, and the job that they ask for.
#pragma once

#include "analysis/compare.h"
#include "cli/print_options.h"

struct analyze_settings {
    struct text_list targets;
    struct text_list defines;
    struct text_list include_folders;
    struct text_list cl_options; // without their -c
    struct text_list levels;
    struct text_list option_strings;
    struct text_list arguments;
    struct text_list conditions;
    const char *global_size;
    const char *local_size;
    const char *card;
    const char *kernel;
    const char *view;
    const char *old_path;
    const char *binary_path;
    bool lists_targets;
    bool wants_dot;
    bool may_replace;
    bool skips_cache;
    int64_t memory_limit_mib;
    struct job_settings job;
    struct print_settings print;
};

extern const struct option_group analyze_compile_options, analyze_launch_options,
    analyze_result_options;

struct analyze_request {
    struct job wishes; // without a source
    struct analysis_query query;
    const struct analysis_view *view;
    struct conditions conditions;
    struct arena texts;
};

bool analyze_request_make(const struct analyze_settings *settings, struct analyze_request *request,
                          struct error *error);
void analyze_request_free(struct analyze_request *request);
