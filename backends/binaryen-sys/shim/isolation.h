// Runs code in a copy of the process, where Binaryen may exit or abort without harm.

#pragma once

#include <functional>
#include <optional>
#include <string>

#ifndef _WIN32
#include <csignal>
#include <ctime>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

#include "support/threads.h"

namespace reed {

#ifdef _WIN32

inline std::optional<std::string> isolate(const std::function<void()>&) { return std::nullopt; }

#else

constexpr int stuckStatus = 75;
constexpr int maxAttempts = 20;

// The copy has one thread, so a lock that another thread held when it was made is never released. That shows as a
// second in which the copy got no work done.
inline void exitIfStuck(int) {
  static clock_t before = 0;
  clock_t now = clock();
  if (now - before < CLOCKS_PER_SEC / 2000) {
    _exit(stuckStatus);
  }
  before = now;
}

[[noreturn]] inline void runCopy(int report, const std::function<void()>& work) {
  dup2(report, STDERR_FILENO);
  dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
  for (int crash : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV}) {
    signal(crash, SIG_DFL);
  }
  rlimit noCore{0, 0};
  setrlimit(RLIMIT_CORE, &noCore);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  signal(SIGALRM, exitIfStuck);
  itimerval everySecond{{1, 0}, {1, 0}};
  setitimer(ITIMER_REAL, &everySecond, nullptr);
  // The pool's threads were not copied; a pool without threads works on the caller's.
  new (wasm::ThreadPool::get()) wasm::ThreadPool();
  try {
    work();
  } catch (...) {
    _exit(EXIT_FAILURE);
  }
  _exit(EXIT_SUCCESS);
}

// Returns what `work` wrote to its standard error, however it ended, or nothing if no copy could be made to run.
inline std::optional<std::string> isolate(const std::function<void()>& work) {
  for (int attempt = 0; attempt < maxAttempts; attempt++) {
    int ends[2];
    if (pipe(ends) != 0) {
      break;
    }
    for (int end : ends) {
      fcntl(end, F_SETFD, FD_CLOEXEC);
    }
    pid_t copy = fork();
    if (copy == 0) {
      runCopy(ends[1], work);
    }
    close(ends[1]);
    std::string report;
    char buffer[65536];
    for (ssize_t count; (count = read(ends[0], buffer, sizeof buffer)) > 0 || (count < 0 && errno == EINTR);) {
      report.append(buffer, std::max<ssize_t>(count, 0));
    }
    close(ends[0]);
    if (copy < 0) {
      break;
    }
    int status = 0;
    while (waitpid(copy, &status, 0) < 0 && errno == EINTR) {
    }
    if (!WIFEXITED(status) || WEXITSTATUS(status) != stuckStatus) {
      return report;
    }
  }
  return std::nullopt;
}

#endif

} // namespace reed
