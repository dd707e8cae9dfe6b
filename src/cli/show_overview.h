#pragma once

#include "table/kept.h"

#include <stdio.h>

// Prints the rows of views/overview.h for people, fitted to the terminal's width.
void show_overview(const struct kept_table *rows, FILE *stream);
