#include "os/floating_point.h"

#include <fenv.h>

void bt_reset_floating_point(void)
{
    fesetenv(FE_DFL_ENV);
    bt_enter_default_floating_point();
}
