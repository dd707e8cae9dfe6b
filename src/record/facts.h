// What a capture says about the machine and the command that made it.
#pragma once

#include "record/source.h"

void facts_record_start(struct recording *recording);
// What places this capture among others: its rank, and its clock.
void facts_record_place(struct recording *recording);
void facts_record_anchor(struct recording *recording);
void facts_record_exit(struct recording *recording, int wait_status);
