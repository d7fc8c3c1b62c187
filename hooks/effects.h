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

/* What a wrapper must know of its effect before the call. */
enum trait {
	/* It waits for the device or for other ranks, so the trace must show that it began. */
	MAY_BLOCK = 1,
	/* The callbacks that it runs are the program's, and so are their calls. */
	CALLS_BACK = 2,
	/* Even inside another call, as from a finalizer, it may be given what a mode handed out. */
	FREES = 4,
};

/* SECOND(TRAITS_##effect, 0, ) gives an effect's traits, or none when it is not listed. */
#define TRAITS_frees(...) , FREES
#define TRAITS_runs_callbacks() , CALLS_BACK
#define TRAITS_syncs_stream(...) , MAY_BLOCK
#define TRAITS_syncs_context(...) , MAY_BLOCK
#define TRAITS_syncs_event(...) , MAY_BLOCK
#define TRAITS_frees_after_sync(...) , MAY_BLOCK
#define TRAITS_destroys_stream(...) , MAY_BLOCK
#define TRAITS_destroys_context(...) , MAY_BLOCK
#define TRAITS_resets(...) , MAY_BLOCK
#define TRAITS_joins(...) , MAY_BLOCK
#define TRAITS_leaves(...) , MAY_BLOCK
#define TRAITS_collects(...) , MAY_BLOCK
#define TRAITS_exchanges(...) , MAY_BLOCK

#endif
