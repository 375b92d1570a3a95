/* DuckDB guesses the form of each file of a source by itself, and joins the files by their columns'
 * names. A file that it misreads would so become rows of NULLs, or dates in the wrong month. */
#ifndef IL_EXEC_CSV_SOURCES_H
#define IL_EXEC_CSV_SOURCES_H

#include "exec/task.h"

/* Refuses such files among those that the model reads. Each source is looked at once in a run. */
il_status il_examine_csv_sources(il_work *work, const il_model *reader, il_error *err);

#endif
