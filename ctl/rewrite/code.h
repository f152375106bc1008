/* Finds the calls to Spark in Python or Scala, and repoints the strings given to them. */
#pragma once

#include "ctl/rewrite/source.h"

void code_repoint(const char *text, Language language, const Repointer *repointer,
                  Findings *findings);
