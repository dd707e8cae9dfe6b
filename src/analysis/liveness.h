// Registers that hold a value which is still needed, at each instruction.
#pragma once

#include "analysis/listing.h"

// From the operands of AMD's instructions. Those that an instruction writes count as live in it.
void liveness_compute_amd(struct listing *listing);

// From nvdisasm's table of the same code.
void liveness_read_sass(struct listing *listing, const char *ranges);

// The first instruction with the most live vector registers and a source line; NULL if uncounted.
const struct statement *liveness_peak(const struct routine *routine);
