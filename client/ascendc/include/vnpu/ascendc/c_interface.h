// The runtime, for a process that is not a compiled program of its own, such as an interpreter.
//
// From the first vnpu_open on, vnpu prints nothing, never ends the process, and takes no signal
// unless asked to. Libraries built by `vnpu cc` that are loaded afterwards use the open runtime,
// through <<<...>>> and acl. Any thread may call. Not yet a stable interface.
#pragma once

// NOLINTBEGIN(modernize-use-using, readability-identifier-naming): this is a C header.
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Numbered as a program's exit statuses.
typedef enum vnpu_status {
  VNPU_OK = 0,
  VNPU_ERROR_FOUND = 1,  // An error finding, or a mistake of host code.
  VNPU_BAD_INPUT = 2,
  VNPU_SERVER_FAILED = 3,  // It was lost, or it refused, as when GM is full.
} vnpu_status;

typedef struct vnpu_runtime vnpu_runtime;

// Why this thread's last call failed.
const char* vnpu_last_error(void);

// Takes its settings from the VNPU_* variables. A process has at most one open at a time.
vnpu_status vnpu_open(vnpu_runtime** runtime);
// Frees its memory, and writes the files of VNPU_RECORD, VNPU_HTML and VNPU_TRACE.
vnpu_status vnpu_close(vnpu_runtime* runtime);

// Closes the device in the same way, and joins a fresh one, which is recorded in `record_file`
// unless that is null. Allocations keep their addresses and bytes, which all count as written.
// The runtime does this itself when a library asks for another chip.
vnpu_status vnpu_restart(vnpu_runtime* runtime, const char* record_file);
// Whether findings and problems from now on also go to VNPU_REPORT and `vnpu exec`. At first, not.
vnpu_status vnpu_set_reporting(vnpu_runtime* runtime, int reports);

vnpu_status vnpu_allocate(vnpu_runtime* runtime, size_t bytes, void** address);
vnpu_status vnpu_free(vnpu_runtime* runtime, void* address);
// Each address may be the host's or the device's.
vnpu_status vnpu_copy(vnpu_runtime* runtime, void* to, const void* from, size_t bytes);

// Calls host code, which may launch kernels, and returns its worst problem or finding since the
// last vnpu_take_findings. It makes no call while a status above 1 is pending, as after loading a
// library that must be recompiled. No exception gets past it.
vnpu_status vnpu_call(vnpu_runtime* runtime, void (*host_code)(void* context), void* context);

// Of a pointer, the last three describe what it points to.
typedef struct vnpu_parameter {
  const char* name;  // May be empty.
  int is_pointer;
  int is_const;
  const char* family;  // "int", "uint", "float", "bfloat", "bool", or empty for what is no number.
  size_t bytes;        // 0 for void.
} vnpu_parameter;

typedef struct vnpu_kernel {
  const char* name;
  const vnpu_parameter* parameters;
  size_t parameter_count;
  const void* code;  // For vnpu_launch.
} vnpu_kernel;

// Loads a library that `vnpu cc` built, for good, and lists its kernels: not templates, nor two of
// one name. It needs no open runtime.
vnpu_status vnpu_load(const char* path, const vnpu_kernel** kernels, size_t* count);

typedef struct vnpu_launch_request {
  const void* code;
  int64_t blocks;
  uint64_t tiling_key;
  const void* const* values;  // For each parameter, the address of a value of its type.
  const char* file;           // Where the launch is made.
  uint32_t line;
} vnpu_launch_request;

// Host code for vnpu_call, whose context is a vnpu_launch_request.
void vnpu_launch(void* request);

// Gives, and forgets, what launches and host code have met so far: all of it as `text`, and the
// findings as a report in `json`. Both last until this thread's next call.
vnpu_status vnpu_take_findings(vnpu_runtime* runtime, const char** text, const char** json);

// Stops the launches of the vnpu_call in progress, with a `timeout` finding. A signal handler may
// call it.
void vnpu_interrupt(vnpu_runtime* runtime);

// Has SIGINT stop the launch or the vnpu_call in progress, and then reach the handler that it has
// now. Does nothing if it has none. Call it again if that handler may have been put back.
void vnpu_catch_interrupts(void);

// Takes the signals that make a kernel's crash a finding, and that end its endless loop. Other
// crashes go to the handlers before. Without them, a core in such a loop is left running.
void vnpu_catch_signals(void);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-use-using, readability-identifier-naming)
