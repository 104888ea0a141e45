/* Built twice, with different names for its busy function. */
#include "busy.h"

OWN_FRAME static void NAME(void) { BUSY(0.03); }

void run(void) {
  NAME();
  STAY();
}
