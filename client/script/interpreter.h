#pragma once

#include <vector>

#include "client/lib/issuer.h"
#include "client/script/script.h"

namespace vnpu::script {

// Posts what `section` says for the issuer's client. `tensors` are the script's, with GM allocated.
// Throws ScriptError for a mistake that shows only now, and whatever the issuer throws.
void PlaySection(const Script& script, const Section& section, int blocks,
                 const std::vector<Tensor>& tensors, Issuer& issuer);

}  // namespace vnpu::script
