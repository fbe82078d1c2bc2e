#include "scheduler/graph/observer.h"

const struct bt_observer *bt_observer;
