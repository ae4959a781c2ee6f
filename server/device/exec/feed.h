// Takes a client's batches and issues their instructions, as far as the client is not held.
#pragma once

#include "server/device/state/machine.h"

namespace vnpu::device {

// Throws InvalidArgument or ResourceExhausted, having changed nothing, if the batch is malformed.
void Enqueue(Machine& machine, Client& client, Batch batch, int64_t max_sites);

// Returns true when the client has issued its last instruction.
bool IssueFromFeed(Machine& machine, Core& core, Client& client);

// Takes back a call that has not been issued yet; false if the feed does not have it.
bool WithdrawFromFeed(Client& client, Ticket ticket);

// Drops all that has not been issued, and aborts its calls.
void DropFeed(Machine& machine, Client& client, const std::string& message);

}  // namespace vnpu::device
