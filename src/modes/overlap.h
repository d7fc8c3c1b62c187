/*
 * Marks samples that may have run beside work for which we have no device times. Only synchronizes
 * and events prove that such work was out of the way. The report compares timed work by its times.
 */
#ifndef NPUINJECT_MODES_OVERLAP_H
#define NPUINJECT_MODES_OVERLAP_H

#include "core/streams.h"

/* Marks the sample if need be, and hands it to the collector. */
void overlap_queue_sample(struct stream *stream, struct sample *sample);

void overlap_note_untimed(struct stream *stream);

/* For an accepted record of an event, or wait for one, on the stream. */
void overlap_note_event(struct stream *stream, const struct operation *operation);

mode_hook overlap_forget_event;
mode_hook overlap_before_sync;
mode_hook overlap_after_sync;
mode_hook overlap_check_elapsed_time;

#endif
