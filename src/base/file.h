#pragma once

#include "base/buffer.h"
#include "base/error.h"

// Appends a file's contents, those of /proc and /sys included. Refuses more than `limit_bytes`.
bool file_read(const char *path, size_t limit_bytes, struct buffer *out, struct error *error);

// The same for all of an open file, from its start.
bool file_read_back(int fd, size_t limit_bytes, struct buffer *out, struct error *error);

// A path that opens the descriptor's file anew, one in memory too. The caller frees it.
char *file_descriptor_path(int fd);

// Reads a one-line setting, as in /proc/sys and /sys, without its newline.
bool file_read_line(const char *path, char *line, size_t size);

// Writes all the bytes, or leaves the cause in errno.
bool file_write_all(int fd, const void *data, size_t size);

// The path without doubled slashes and without parts that are ".", which compilers drop in some
// places and keep in others. The caller frees it.
char *file_plain_path(const char *path);

// The first STEM-N.EXTENSION that this folder does not hold. The caller frees it.
char *file_unused_name(const char *stem, const char *extension);

// Finds one of the files that ship with hetscope: beside the executable in a build or a copied
// folder, or in ../lib/hetscope once installed. The caller frees the path.
bool file_find_companion(const char *name, char **path, struct error *error);

// A path in hetscope's part of the user's cache folder; NULL without a home. The caller frees it.
char *file_cache_path(const char *name);

// Replaces a private file in one step, and makes the folders that lead to it.
bool file_replace(const char *path, const void *data, size_t size, struct error *error);
