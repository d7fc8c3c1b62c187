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
#include "effects_collective.h"
#include "effects_launch.h"
#include "effects_memory.h"
#include "effects_stream.h"
#include "effects_tensor.h"

/*
 * Calls that wait for the device or for other ranks are announced in every mode, so that the trace
 * shows where a killed process stood.
 */
#define BLOCKS_syncs_stream(...) , true
#define BLOCKS_syncs_context(...) , true
#define BLOCKS_syncs_event(...) , true
#define BLOCKS_frees_after_sync(...) , true
#define BLOCKS_destroys_stream(...) , true
#define BLOCKS_destroys_context(...) , true
#define BLOCKS_resets(...) , true
#define BLOCKS_joins(...) , true
#define BLOCKS_leaves(...) , true
#define BLOCKS_collects(...) , true
#define BLOCKS_exchanges(...) , true

#endif
