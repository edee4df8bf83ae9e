/* Ctrl-C during a run. Python only notes a signal, and acts on it when the call has returned. */
#ifndef PYTHON_CORE_INTERRUPT_H
#define PYTHON_CORE_INTERRUPT_H

#include <imgfilter/imgfilter.h>

/* While this lives, SIGINT cancels the run and then reaches the handler that was there before. It
 * does nothing outside the main thread, since Python interrupts no other. */
class interrupt_scope
{
  public:
    explicit interrupt_scope(imgfilter_run *run);
    ~interrupt_scope();
    interrupt_scope(const interrupt_scope &) = delete;
    interrupt_scope &operator=(const interrupt_scope &) = delete;

    bool was_interrupted() const;

  private:
    bool is_active = false;
};

#endif
