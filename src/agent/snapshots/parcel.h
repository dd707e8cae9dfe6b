// The sending end of protocol/parcels.h.
#pragma once

#include "protocol/parcels.h"

#include <stddef.h>
#include <sys/types.h>

// All zeros is none.
struct parcel {
    char *data;
    size_t size_bytes;
    int fd;
    ino_t inode; // the program may close the descriptor, and open something else in its place
};

bool parcel_create(struct parcel *parcel, size_t size_bytes, struct error *error);
int parcel_fd(const struct parcel *parcel); // or -1
void parcel_close(struct parcel *parcel);   // it stays mapped
void parcel_destroy(struct parcel *parcel);

// Returns once the recorder has dealt with it, has died, or has stood still for some seconds.
bool parcel_hand_over(const struct parcel *parcel, enum message_kind kind);
