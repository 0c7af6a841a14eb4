// Copies of this operating-system process, which do jobs and answer with some bytes. A worker has
// the launched program for the price of a fork. It begins every job as it was when it was forked,
// and a crash ends only the worker.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace elision {

class Workers {
public:
  struct Answer {
    std::size_t job;
    /// Nothing if the job killed its worker.
    std::optional<std::string> bytes;
  };

  /// Make it before anything that a job may free.
  explicit Workers(std::size_t count);
  Workers(const Workers&) = delete;
  /// Ends the workers, busy or not.
  ~Workers();

  bool hasRoom() const;
  /// There must be room. `request` is what the worker gets.
  void submit(std::size_t job, std::string request);
  /// Hands out the submitted jobs, and forks the workers that this takes. The original gets
  /// nothing. In a worker it returns once for each job, with the request. Throws InputError if the
  /// system refuses a fork.
  std::optional<std::string> dispatch();
  /// The next job to end, unless that takes too long or a job must be dispatched again.
  std::optional<Answer> wait(std::chrono::milliseconds patience);
  /// Later jobs go to new forks, which have this process as it is then.
  void renew();

  bool isWorker() const { return toOriginal_ >= 0; }
  /// Ends a worker's job.
  [[noreturn]] void answer(const std::string& bytes) const;

private:
  struct Worker {
    /// Zero until it is forked.
    pid_t id = 0;
    int socket = -1;
    bool hasAnswered = false;
    bool isStale = false;
    std::optional<std::size_t> job{};
    /// Until the job has ended.
    std::string request{};
    bool hasRequest = false;
  };

  void start(Worker& worker);
  static void end(Worker& worker);

  std::vector<Worker> workers_;
  int toOriginal_ = -1;
};

} // namespace elision
