/* The switch between the host's stack and the one that translated code runs on. */
#ifndef OL_NATIVE_STACK_H
#define OL_NATIVE_STACK_H

#include "native/plugin.h"

/* Calls the entry on the stack that ends at top. */
OlStop ol_native_enter(OlNativeContext *context, uint64_t r1, OlImageEntry *entry, uint8_t *top);

/* The context's two ways out. */
void ol_native_stop(OlNativeContext *context, uint64_t stop, uint64_t fuel);
void ol_native_system_call(void);

/* What ol_native_system_call calls on the host's stack. The run goes on after OL_STOP_RETURNED. */
OlStop ol_native_answer(OlNativeContext *context);

#endif
