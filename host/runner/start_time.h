/* How long CUDA takes to start here, which differs threefold between machines with one kind of GPU.
 * It is kept in the user's cache, under the machine's name, since a cluster shares one home. */
#ifndef RUNNER_START_TIME_H
#define RUNNER_START_TIME_H

/* In milliseconds. Until one is recorded it is that of a quick machine, so that one will be. */
double start_time_expected(void);

void start_time_record(double ms);

#endif
