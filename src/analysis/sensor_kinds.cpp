#include "analysis/sensor_kinds.hpp"
