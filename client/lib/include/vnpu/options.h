// Settings. Each FromEnvironment starts from the defaults below, applies the VNPU_* variables named
// beside them, and throws InvalidArgument, naming the variable, if one cannot be read.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "vnpu/types.h"

namespace vnpu {

using Duration = std::chrono::nanoseconds;

struct ConnectOptions {
  std::string server;    // HOST:PORT. VNPU_SERVER
  std::string token;     // VNPU_TOKEN
  std::string tls_ca;    // PEM file of whom to trust; turns TLS on. VNPU_TLS_CA
  std::string tls_cert;  // PEM files for mutual TLS. VNPU_TLS_CERT
  std::string tls_key;   // VNPU_TLS_KEY
  // How long to wait for a server that is still starting. VNPU_CONNECT_TIMEOUT
  Duration connect_timeout = std::chrono::seconds(5);
  // How long a link may stay broken before both sides give up. VNPU_LEASE
  Duration lease = std::chrono::seconds(5);

  static ConnectOptions FromEnvironment();
};

// A run is `ranks` processes that play one program on one device.
struct RunOptions {
  // Empty: a fresh device for a lone rank; several ranks meet by their fingerprint. VNPU_DEVICE
  std::string device;
  std::string chip;  // Empty: a2. VNPU_CHIP
  int cores = 0;     // Blocks that fit at once; 0 for as many as on the chip. VNPU_CORES
  int rank = 0;      // VNPU_RANK
  int ranks = 1;     // VNPU_RANKS
  // Identifies the program; a rank that brings another is refused.
  std::string fingerprint;
  // Files that rank 0 writes when it closes the device.
  std::string record_file;  // VNPU_RECORD
  std::string html_file;    // VNPU_HTML
  std::string trace_file;   // VNPU_TRACE
  // How long to wait for another rank's host operation; zero for ever. Unset: as long as the server
  // lets a launch make no progress. VNPU_TIMEOUT
  std::optional<Duration> timeout;
  // Tells two jobs of one program apart: without a device name, only ranks with the same arguments
  // meet. FromEnvironment gives it this process's.
  std::optional<std::vector<std::string>> arguments;

  static RunOptions FromEnvironment();
};

struct LaunchOptions {
  int blocks = 1;
  KernelType kernel = KernelType::kAiv;
  // The clients that will attach. Unset: a core client on every core.
  std::optional<std::vector<Role>> roster;
  // Has no roster, and takes anonymous calls until it is ended.
  bool open = false;
  bool autosync = false;  // VNPU_AUTOSYNC
  // How long the launch may make no progress; zero for ever. Unset: 30 s on a server, for ever
  // when embedded. VNPU_TIMEOUT
  std::optional<Duration> timeout;
  int queue_depth = 1024;           // VNPU_QUEUE_DEPTH
  std::vector<std::string> allow;   // KIND or KIND@FILE:LINE. VNPU_ALLOW, separated by commas
  std::vector<std::string> checks;  // "uninit", "redundant". VNPU_CHECK, separated by commas
  std::string schedule;             // "eager", "lazy" or "random". VNPU_SCHEDULE
  std::optional<uint64_t> seed;     // VNPU_SEED
  // For vnpu's own front ends: the report's message is to say what the launch touched.
  bool footprint = false;

  static LaunchOptions FromEnvironment();
  // The same, starting from other defaults.
  static LaunchOptions FromEnvironment(LaunchOptions defaults);
};

}  // namespace vnpu
