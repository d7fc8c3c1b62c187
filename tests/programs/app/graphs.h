#ifndef NPUINJECT_TESTS_GRAPHS_H
#define NPUINJECT_TESTS_GRAPHS_H

#include "app.h"

void capture(aclrtStream stream);
aclmdlRI captured(aclrtStream stream);
void replay(aclmdlRI graph, aclrtStream stream, uint64_t times);

#endif
