// What vnpu has of this header is in acl/acl.h.
#pragma once

#include "acl/acl.h"
