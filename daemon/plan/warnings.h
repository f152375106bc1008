/* What a checksum cannot see, because both sides would be misread alike. */
#pragma once

#include "daemon/base/object.h"

/* Raises or withdraws each warning that follows from the facts and the strategy. */
void warnings_review(Object *object);

/* Whether some timestamps are stored as text, whose meaning depends on the reader's time zone. */
bool facts_depend_on_zone(const Facts *facts);
