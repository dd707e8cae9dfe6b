// One ssh connection, in which a shell is asked about its machine, is given the recorder, and makes
// way for the relay. So a password is asked for once, and no argument meets a login shell.
#pragma once

#include "base/error.h"
#include "remote/wire.h"

#include <sys/types.h>

struct remote_settings {
    const char *host; // as ssh takes it
    const char *ssh;  // the command, with any options; NULL for ssh
};

struct connection {
    const char *host;
    pid_t ssh_pid;
    struct wire wire;
};

// Close it either way.
bool connection_open(const struct remote_settings *settings, struct connection *connection,
                     struct error *error);
void connection_close(struct connection *connection);
