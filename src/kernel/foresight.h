/* Fetches what the next step will need, for at most LOCKSTEP words. These are hints to the
 * processor, and change no result. */
#pragma once

#include "model.h"

void foresee_readings(const Model *model, const Text *words, size_t count);
void foresee_tokens(const Model *model, const Reading *readings, size_t count);
