// A team takes one run through some steps. It is a block for a large system, and otherwise one thread.
#if KS_TEAM > 1
#define KS_EACH_NEURON for (int i = threadIdx.x; i < size; i += KS_TEAM)
#define KS_RUN_INDEX ((long long)blockIdx.x)
#define KS_MEET() __syncthreads()
#define KS_TEAM_MEMORY __shared__
#else
#define KS_EACH_NEURON for (int i = 0; i < size; ++i)
#define KS_RUN_INDEX KS_THREAD_INDEX
#define KS_MEET()
#define KS_TEAM_MEMORY
#endif

// In the order of snp::Ending. A run that is still going has the second.
enum { KS_HALTED, KS_GOING, KS_OVERFLOWED };

// `history` and `sent` have a row for each step of this launch, if they are kept. `firsts` has the step of each
// output's first spike, from 1.
__global__ void ks_run(KS_SYSTEM_PARAMETERS, unsigned* states, long long run_stride, long long stride, int* endings,
                       int* steps, long long* totals, int* firsts, int* intervals, int outputs, int* history,
                       int keeps_history, int* sent, int keeps_trains, long long first_run, int first_step, int count,
                       unsigned seed_low, unsigned seed_high) {
  KS_TEAM_MEMORY int active_at, overflowed_at;
  const long long run = first_run + KS_RUN_INDEX;
  unsigned* state = states + run * run_stride;
  int ending = endings[run], done = steps[run];
  active_at = overflowed_at = -1;
  KS_MEET();
  // The last turn only looks whether the run has halted.
  for (int turn = 0; turn <= count && (ending == KS_GOING || keeps_history); ++turn) {
    if (ending == KS_GOING) {
      KS_EACH_NEURON {
        int rule = -1;
        const int choices = KS_IS_CLOSED(i) ? 0 : ks_applicable(KS_SYSTEM, i, KS_SPIKES(i), -1, &rule);
        if (choices > 0 || KS_IS_CLOSED(i)) active_at = turn;
        if (turn == count) continue;
        if (choices > 1) {
          const unsigned long long word = ks_philox(first_step + turn, i, (unsigned)run, 0, seed_low, seed_high).a;
          ks_applicable(KS_SYSTEM, i, KS_SPIKES(i), (int)(word * choices >> 32), &rule);
        }
        ks_begin_step(KS_SYSTEM, state, stride, i, rule);
      }
    }
    KS_MEET();
    if (ending == KS_GOING && active_at != turn) ending = KS_HALTED;
    if (turn == count) break;
    const bool moves = ending == KS_GOING;
    KS_EACH_NEURON {
      if (moves && neurons[i].output >= 0) KS_SPIKES(i) = 0;
    }
    KS_MEET();
    KS_EACH_NEURON {
      if (moves && ks_end_step(KS_SYSTEM, state, stride, i, true)) overflowed_at = turn;
    }
    KS_MEET();
    done += moves;
    if (overflowed_at == turn) ending = KS_OVERFLOWED;
    KS_EACH_NEURON {
      if (overflowed_at == turn && KS_IS_PAST(i)) KS_SPIKES(i) = ~0U;
      const int spikes = (int)KS_SPIKES(i), output = neurons[i].output;
      if (keeps_history) history[(run * count + turn) * size + i] = spikes;
      if (output < 0 || !moves || spikes == 0) continue;
      const long long at = run * outputs + output;
      if (keeps_trains) sent[(run * count + turn) * outputs + output] = spikes;
      totals[at] += max(spikes, 0);
      if (firsts[at] > 0 && intervals[at] < 0) intervals[at] = done - firsts[at];
      if (firsts[at] == 0) firsts[at] = done;
    }
  }
  endings[run] = ending, steps[run] = done;
}
