// Gets an object's work done, on whichever kind of core calls it, and waits for the result.
#pragma once

#include <cstdint>

#include "client/ascendc/kernel/matmul/session.h"

namespace vnpu::ascendc::matmul {

using Turn = Request::Turn;

Progress& ProgressOf(const Object& object);

// Performs the work on a cube core, and hands it over on a vector core.
void Issue(const Object& object, const Work& work, Line line, Turn turn = Turn::kAlone);
// The number of this core's last request; 0 on a cube core, which makes none.
int64_t LastRequest();
void Await(int64_t request, Line line);

// Where the cube core can write a C that a vector core gave: itself, or room in the staging area.
Target Writable(Target c, int64_t elements, Line line);

// Stops the launch if `call` came before SetWorkspace.
const Place& WorkspaceOf(const Object& object, const char* call, Line line);
// Notes a result in that workspace, which the last request will write.
void ExpectResult(const Object& object, const Target& at, int64_t elements);

// Tiles that follow each other reveal their order, which the manual gives only for steps of 1.
void RequireKnownOrder(const Object& object, const Product& product, Line line);

}  // namespace vnpu::ascendc::matmul
