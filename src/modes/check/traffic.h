/* Which streams have work that the host has not seen end. It decides how sure a blame can be. */
#ifndef NPUINJECT_MODES_CHECK_TRAFFIC_H
#define NPUINJECT_MODES_CHECK_TRAFFIC_H

#include "modes/check/order.h"

/* Notes work that has just been queued, or with no serial a copy. Answers as traffic_spares(). */
bool traffic_note(struct stream *stream, struct order_mark mark, uint64_t serial);

/* Whether work has gone to another stream since that with this serial. */
bool traffic_crossed(uint64_t serial);

/* Whether no stream has work that may still run, but for this one unless it is NULL. */
bool traffic_spares(const struct stream *stream);

/* Whether the stream, or any if it is NULL, has had work since this was last asked about it. */
bool traffic_take_news(const struct stream *stream);

#endif
