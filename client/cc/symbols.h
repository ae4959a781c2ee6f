// Keeps apart what C++ would merge: code of one name that was compiled in different ways.
#pragma once

#include <filesystem>
#include <vector>

namespace vnpu::cc {

// Joins the objects of one source's variants into `output`, using up the files. Throws StepFailed.
//
// - Each variant calls its own functions and reads its own constants.
// - Variables with external linkage are shared.
// - Only the first variant runs static initialisers, since they belong to the host code.
//
// The first variant's inline functions are its own too, though other objects may still call them.
// The vendor links each source's kernels by themselves, so projects reuse the names of classes.
void MergeVariants(const std::vector<std::filesystem::path>& objects,
                   const std::filesystem::path& output);

}  // namespace vnpu::cc
