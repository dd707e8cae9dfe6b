#pragma once

// Prints the overview of a capture that has just been saved, on stderr. Neither a failure nor a
// Ctrl-C, which cuts a long one short, changes the exit status from the program's.
void show_recording(char *path, int exit_status);
