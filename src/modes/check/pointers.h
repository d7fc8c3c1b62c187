/*
 * Arguments that point where they must not. Nothing says which words are pointers, so evidence
 * does.
 */
#ifndef NPUINJECT_MODES_CHECK_POINTERS_H
#define NPUINJECT_MODES_CHECK_POINTERS_H

#include "modes/check/view.h"

/* False for a word that is as likely to be an integer which happens to fall in the block. */
bool seems_a_pointer(const struct view *view, const struct buffer *buffer);

/* Before the launch. Words that point at nothing known are only kept, until the stream's end. */
void pointers_check(const struct view *view);

/* A synchronize of the stream, or of all if it is NULL, has ended with this result. */
void pointers_judge_strays(const struct stream *stream, int result);

/* From now on a kernel may rightly be given another device's memory. */
void pointers_allow_peers(void);

#endif
