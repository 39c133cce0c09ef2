// Impulse C's log windows. In simulation, what a software process writes to one goes to standard error.
#pragma once

#include <co.h>

typedef struct __co_window* cosim_logwindow;

#if __FPGA || defined(__CO_LOGIC)
#define cosim_logwindow_init() 0
#define cosim_logwindow_create(name) ((void)(name), (cosim_logwindow)0)
#define cosim_logwindow_write(window, text) ((void)(window), (void)(text))
#define cosim_logwindow_fwrite(window, ...) ((void)(window))
#else
int cosim_logwindow_init(void);
cosim_logwindow cosim_logwindow_create(const char* name);
int cosim_logwindow_write(cosim_logwindow window, const char* text);
int cosim_logwindow_fwrite(cosim_logwindow window, const char* format, ...);
#endif
