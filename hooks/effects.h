/*
 * The vocabulary of the table's last column. An effect fills in `operation` from the parameters.
 *
 * It is evaluated after the call, and also before it when the mode wants that. `ok` is true only
 * after a call that the runtime accepted; until then any pointer may be wild, and is read through
 * fetch() or not at all.
 */
#ifndef NPUINJECT_HOOKS_EFFECTS_H
#define NPUINJECT_HOOKS_EFFECTS_H

#include "effects_binary.h"
#include "effects_launch.h"
#include "effects_memory.h"
#include "effects_stream.h"
#include "effects_tensor.h"

#endif
