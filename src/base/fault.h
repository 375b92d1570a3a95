/* Named steps at which a test can kill the process. */
#ifndef IL_BASE_FAULT_H
#define IL_BASE_FAULT_H

/* INTERLACE_CRASH_AT=n raises SIGKILL at the nth step that the process reaches, and
 * INTERLACE_CRASH_AT=name at the first step of that name. */
void il_crash_point(const char *name);

#endif
